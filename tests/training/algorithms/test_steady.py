"""`td` with `steady`: less noise, and the same mean."""

import numpy as np
import pytest
import torch

from golf_env import BatchEnv
from golf_env.agents.networks.quick import move_network, td_weights
from golf_env.agents.players.generalist import GENERALIST
from golf_training.algorithms.td.actor import Actor, Played
from golf_training.algorithms.td.kernels import SURPRISES, write_luck
from golf_training.algorithms.td.noise import Noise
from golf_training.algorithms.td.settings import TDSettings
from golf_training.experience.games import Games
from golf_training.experience.returns import of_seats, seat_returns


def test_noisy_targets_count_for_less_and_a_lopsided_mean_is_still_the_best_prediction():
    torch.manual_seed(0)
    inputs, noise = torch.eye(2).repeat(50, 1), Noise(2)
    targets = torch.tensor([[0.9, 0.09]] * 5 + [[-0.1, -0.01]] * 45).flatten()  # both means are 0
    optimiser = torch.optim.Adam(noise.parameters(), 0.01)

    def slopes(guess):
        guesses = torch.full((2,), guess, requires_grad=True)
        optimiser.zero_grad()
        noise(inputs @ guesses - targets, torch.ones(100), inputs).backward()
        return guesses.grad

    for _ in range(150):
        assert slopes(0.0).abs().max() < 1e-6
        optimiser.step()
    noisy, calm = slopes(0.01)
    assert calm / noisy == pytest.approx(2 / 0.38, rel=0.1)  # their mean errors in points, plus 0.2


def test_an_input_far_longer_than_usual_counts_for_less():
    noise, errors = Noise(2), torch.ones(3, requires_grad=True)
    noise.log_size.weight.detach().zero_()
    noise(errors, torch.tensor([1, 50, 1]), torch.tensor([[3.0, 4], [600, 800], [120, 160]])).backward()
    assert (errors.grad / errors.grad[0]).tolist() == pytest.approx([1, 1, 0.01])


@pytest.mark.parametrize("players", [2, 5])
def test_the_luck_of_a_gift_is_the_next_player_s_and_has_a_mean_of_0(players):
    batch, gifts = BatchEnv("nine-card", 2000, 0, players=players, opening_flips=4), []
    surprises, luck = np.empty((2000, SURPRISES), np.float32), np.empty((2000, players), np.float32)
    for _ in range(6 * players):
        actions = batch.positions().greedy_actions()
        write_luck(batch.engine.packed, batch.states, actions, True, surprises, luck)
        gifts.append(of_seats(luck, (batch.players + 1) % players))
        assert np.count_nonzero(luck) == np.count_nonzero(gifts[-1])
        batch.step(actions)
    assert abs(np.mean(gifts)) <= 3 * np.std(gifts) / np.size(gifts) ** 0.5 and np.any(gifts) == (players > 2)


def test_refunding_it_takes_noise_out_of_the_targets_at_a_large_table():
    def noise(steady):
        settings = TDSettings(games=64, rollout=100, steady=steady, blunders=0)
        games = Games(BatchEnv("six-card", 1, players=5).rules, 64, 0, "margin", "scaled")
        played, rate = Played(games.batch, settings), move_network(td_weights(GENERALIST.read_bytes()))
        Actor(games, settings, np.random.default_rng(0)).play(played, rate, 0)
        returns = seat_returns(played.players, played.best, played.rewards, played.ends, 0)
        return np.nanvar(of_seats(returns, played.players) - played.best)

    assert noise(True) < 0.9 * noise(False)
