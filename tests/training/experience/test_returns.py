"""Each seat's returns, worked by hand: lambda-returns, n-step transitions, and DQN's target."""

from typing import Any

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import golf_env
from golf_env.batch import Outcome
from golf_training.algorithms.dqn import DQN, DQNSettings
from golf_training.experience.replay import Replay
from golf_training.experience.returns import of_seats, seat_returns
from golf_training.networks.scorers import FlatScorer
from golf_training.problems.on_rules import OnRules

NAN = float("nan")

# One game of three seats. An episode ends at step 4, and most rewards come on another seat's move.
PLAYERS = [0, 0, 1, 0, 2, 1, 0, 1]
REWARDS = [[0, 0, 0], [1, 2, 3], [4, 0, 0], [0, 0, 0], [8, 16, 32], [0, 0, 0], [0, 64, 0], [0, 0, 0]]
VALUES = [10, 20, 30, 40, 50, 60, 70, 80]
ENDS = [step == 4 for step in range(8)]


def lambda_returns(trace: float, discount: float = 1) -> Any:
    columns = zip((PLAYERS, VALUES, REWARDS, ENDS), (np.int64, np.float32, np.float32, bool), strict=True)
    players, values, rewards, ends = (np.array(column, kind)[:, None].copy() for column, kind in columns)
    return seat_returns(players, values, rewards, ends, trace, discount)[:, 0]


@pytest.mark.parametrize(
    ("trace", "discount", "expected"),
    [
        (1, 1, [13, 13, 16, 8, 32, 64 + 80, NAN, NAN]),
        (0, 1, [20, 5 + 40, 16, 8, 32, 64 + 80, NAN, NAN]),
        (0.5, 1, [(20 + 29) / 2, 5 + (40 + 8) / 2, 16, 8, 32, 64 + 80, NAN, NAN]),
        (1, 0.5, [4.5, 5 + 4, 16, 8, 32, 64 + 40, NAN, NAN]),
    ],
)
def test_the_movers_lambda_returns(trace: float, discount: float, expected: list[float]) -> None:
    assert_allclose(of_seats(lambda_returns(trace, discount), np.array(PLAYERS)), expected)


def test_a_seat_off_turn_leans_only_on_its_own_values() -> None:
    assert_allclose(lambda_returns(0)[:, 2], [3 + 50, 3 + 50, 50, 50, 32, NAN, NAN, NAN])


def filled(length: int) -> Replay:
    """The game above, second in a batch of two. Its step `n` is at place `n % length * 2 + 1`."""
    batch = golf_env.BatchEnv(golf_env.load_rules("nine-card", players=3), 2, seed=0)
    replay = Replay(batch, length, "win")
    for step, (player, rewards, ends) in enumerate(zip(PLAYERS, REWARDS, ENDS, strict=True)):
        outcome = Outcome.blank(2, 3)
        outcome.rewards[:], outcome.done[:] = [[999] * 3, rewards], [not ends, ends]
        replay.note_moves(np.zeros(2, np.int64))
        replay.players[step % length, 1] = player
        replay.note_outcome(outcome)
    return replay


@pytest.mark.parametrize("length", [7, 8, 20])
@pytest.mark.parametrize(
    ("decisions", "returns", "discounts", "nexts"),
    [
        (1, [0, 5, 16, 8, 32, 64, NAN, NAN], [0.5, 0.5, 0, 0, 0, 0.5, 0, 0], {0: 1, 1: 3, 5: 7}),
        (2, [2.5, 9, 16, 8, 32, 64, NAN, NAN], [0.25, 0, 0, 0, 0, 0.5, 0, 0], {0: 3, 5: 7}),
        (9, [4.5, 9, 16, 8, 32, 64, NAN, NAN], [0, 0, 0, 0, 0, 0.5, 0, 0], {5: 7}),
    ],
)
def test_n_step_transitions(
    length: int, decisions: int, returns: list[float], discounts: list[float], nexts: dict[int, int]
) -> None:
    replay, places = filled(length), np.arange(8) % length * 2 + 1
    for step in range(max(0, 8 - length), 8):
        found = replay.transitions(places[step : step + 1], decisions, 0.5)
        assert_allclose([found.returns[0], found.discounts[0]], [returns[step], discounts[step]])
        if step in nexts:
            assert found.nexts[0] == places[nexts[step]]


@pytest.mark.parametrize(("reward", "ends", "unit"), [("margin", True, 0.1), ("win", False, 1)])
def test_an_episode_is_a_hole_unless_the_reward_is_the_win(reward: str, ends: bool, unit: float) -> None:
    replay, outcome = Replay(golf_env.BatchEnv("nine-card", 1, seed=0), 2, reward), Outcome.blank(1, 2)
    outcome.hole_ended[:], outcome.rewards[:] = True, [1, -1]
    replay.note_outcome(outcome)
    assert replay.ends[0, 0] == ends
    assert_allclose(replay.rewards[0, 0], [unit, -unit])


def played() -> DQN:
    settings = DQNSettings(encoding="features", games=8, rollout=40, n_step=1, minibatch=16, hidden=(4,))
    learner = DQN(OnRules(golf_env.load_rules("six-card")), settings, seed=0)
    learner.update(0)
    return learner


def test_the_target_values_the_legal_move_that_the_trained_network_prefers() -> None:
    learner = played()
    order = torch.arange(learner.rules.num_actions + 1.0)
    for network, scores in ((learner.network, order), (learner.target, -order)):
        assert isinstance(network, FlatScorer)
        network.layers[-1].load_state_dict({"weight": torch.zeros(len(order), 4), "bias": scores})

    places = np.arange(len(learner.replay))
    found = learner.replay.transitions(places, 1, 1)
    observation, mask = learner.replay.observe(found.nexts)
    last_legal = np.array([np.flatnonzero(row)[-1] for row in mask])
    assert (last_legal < mask.shape[1] - 1).any()  # so an unmasked choice would differ
    worth = learner.target(torch.from_numpy(observation), torch.from_numpy(mask)).numpy()[places, last_legal]

    targets, known = (tensor.numpy() for tensor in learner.targets(places))
    assert_array_equal(known, ~np.isnan(found.returns))
    assert_allclose(targets[known], (found.returns + found.discounts * worth)[known], atol=1e-5)


def test_a_stored_position_is_observed_as_it_was() -> None:
    batch = golf_env.BatchEnv("four-card", 3, seed=0, encoding="afterstates")
    replay, seen = Replay(batch, 10, "margin"), []
    for _ in range(10):
        seen.append(batch.observe().observation.copy())
        replay.note_moves(actions := batch.positions().random_actions(0))
        replay.note_outcome(batch.advance(batch.all_games, actions))
    assert_array_equal(replay.observe(np.arange(30))[0], np.concatenate(seen))


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("written", lambda written: -1),
        ("written", lambda written: written + 1),
        ("players", lambda players: players + 2),
        ("actions", lambda actions: actions - 1),
        ("states", lambda states: ~states),
        ("rewards", lambda rewards: rewards[..., :1]),
    ],
)
def test_a_damaged_replay_is_refused(name: str, damage: Any) -> None:
    replay = played().replay
    state = replay.state_dict()
    with pytest.raises(golf_env.InputError, match="replay is damaged"):
        replay.load_state_dict(state | {name: damage(state[name])})
