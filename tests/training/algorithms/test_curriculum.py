"""How `td` finds the rules that it plays worst, and plays them against `greedy`."""

import numpy as np
import pytest

from golf_env import BatchEnv, load_rules
from golf_env.agents.networks.quick import move_network, td_weights
from golf_env.agents.players.generalist import GENERALIST
from golf_env.games.golf.encodings.general import OPTIONS
from golf_env.games.mixed import MixedEngine
from golf_training.algorithms.td import actor
from golf_training.algorithms.td.actor import Actor, Played
from golf_training.algorithms.td.curriculum import gains_over_greedy, weakest
from golf_training.algorithms.td.family import Family, draw_family
from golf_training.algorithms.td.settings import TDSettings
from golf_training.experience.games import Games


@pytest.fixture(scope="module")
def rate():
    return move_network(td_weights(GENERALIST.read_bytes()))


def test_the_gain_over_greedy_is_one_seat_s_on_the_same_deals(rate):
    def gains(rules, rate):
        return gains_over_greedy(BatchEnv(rules, 90, 0, reward="margin", encoding="scaled", holes=1), rate)

    rules = load_rules("six-card", players=3)
    assert gains(rules, rate).mean() > 0 > gains(rules, lambda *moves: -rate(*moves)).mean() + 10
    assert not gains(load_rules(rules, deck={"7": 30}, cancel="none"), rate).any()  # no move matters


def test_the_weakest_rules_are_those_that_it_plays_worst(rate):
    def worst_in_three_rows(rows, owners, contexts):
        return rate(rows, owners, contexts) * (1 - 2 * contexts[owners, OPTIONS.three_rows, None])

    usual = [load_rules("six-card", holes=1, points={"A": worth}, max_turns=6) for worth in range(11)]
    weak = load_rules("nine-card", holes=1, max_turns=6)
    family = Family(draw_family(1, 0).largest, [], [*usual[:5], weak, *usual[5:]], [])
    assert weakest(family, worst_in_three_rows, "scaled", seed=0, threads=2) == [weak]


def test_the_next_family_holds_the_weak_rules_and_their_neighbours():
    weak = [load_rules("six-card", points={"A": 77}), load_rules("six-card", out_bonus=77)]
    family = draw_family(51, 0, hard=1, weak=weak)
    assert len(family.rules) == 51 and min(rules.players for rules in family.usual[:10]) >= 4
    assert all(rules.knock and not rules.place_face_up for rules in family.usual[10:])
    assert [it.play_options() for it in family.weak] == [it.play_options() for it in weak] * 5
    assert 5 < sum(77 in (it.out_bonus, it.card_points.get("A")) for it in family.wild) <= 10


def test_under_weak_rules_all_seats_but_one_play_as_greedy_and_the_other_is_paid_for_that(rate):
    """Taking the discard aside, since the network places that."""
    rules = [load_rules(players=3, max_turns=turns) for turns in (50, 49)]
    games = Games(MixedEngine(rules), 32, 0, "margin", "scaled")
    settings = TDSettings(games=32, rollout=60)
    batch, step, agreed = games.batch, games.step, np.zeros((2, 2, 2))

    def watched(actions):
        is_weak = [batch.rules_of(game) == rules[1] for game in range(32)]
        kinds = [is_weak, batch.players != batch.seeds % 3, actions == batch.positions().greedy_actions()]
        np.add.at(agreed, tuple(np.array(kinds, int)[:, batch.field("phase") != 3]), 1)
        return step(actions)

    games.step, played = watched, Played(batch, settings)
    Actor(games, settings, np.random.default_rng(0), weak=1).play(played, rate, 0)
    share = agreed[..., 1] / agreed.sum(axis=2)
    assert share[1, 1] == 1 and max(share[1, 0], *share[0]) < 0.85
    surplus = played.rewards.sum(axis=(0, 2))  # the mistakes of `greedy` are refunded to it alone
    is_weak = np.array([batch.rules_of(game) == rules[1] for game in range(32)])
    assert surplus[is_weak].min() > 0.01 and np.abs(surplus[~is_weak]).max() < 1e-3


def test_games_played_in_chunks_on_two_threads_go_as_they_do_at_once(rate, monkeypatch):
    def rollout(threads):
        games, settings = Games("six-card", 20, 0, "margin", "scaled"), TDSettings(games=20, rollout=30)
        games.batch.threads, played = threads, Played(games.batch, settings)
        Actor(games, settings, np.random.default_rng(0)).play(played, rate, 0.1)
        return vars(played)

    at_once = rollout(1)
    monkeypatch.setattr(actor, "CHUNK", 3)
    np.testing.assert_equal(rollout(2), at_once)
