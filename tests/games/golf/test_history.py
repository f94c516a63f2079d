"""The `history` encoding: its recall, and states saved without it. test_conformance.py looks for leaks."""

import dataclasses
import pickle
import random

import numpy as np
import pytest

import golf_env
from golf_env import BatchEnv, Game, InputError, load_rules
from tests.support import FIXTURES

TINY = {"rows": 1, "columns": 2, "deck": {"A": 4, "2": 5}, "max_turns": 3}
RULES = {
    "bluff": load_rules("bluff"),
    "face up": load_rules("mini", **TINY, flip_after_discard="optional", flip_turn=True),
    "opening": load_rules("bluff", opening_flips=1, flip_after_discard="optional", peek=False),
    "reshuffles": load_rules(
        "bluff", deck={"A": 3, "2": 3}, knock=False, max_turns=3, empty_stock="reshuffle"
    ),
    "three": load_rules("bluff", players=3, columns=1, final_turn=True),
}


@pytest.mark.parametrize("rules", RULES.values(), ids=RULES)
def test_two_decisions_look_alike_just_if_their_seat_has_seen_and_done_the_same(rules):
    """The past is made without the history: from `raw` after every move, and the moves, which all can see."""
    batch, seats = BatchEnv(rules, 1500, seed=0), range(rules.players)
    games, pasts, pairs, decisions = batch.all_games, [[b""] * 1500 for _ in seats], set(), 0
    while len(games):
        for seat, past in zip(seats, pasts, strict=True):
            seen = batch.positions(games, np.full(len(games), seat)).observe("raw")[0]
            for game, row in zip(games, seen, strict=True):
                past[game] += row.tobytes()
        positions = batch.positions(games)
        actions, shown = positions.random_actions(1), positions.observe("history")[0]
        for game, seat, action, row in zip(games, positions.seats, actions, shown, strict=True):
            pairs.add((pasts[seat][game], row.tobytes()))
            for past in pasts:
                past[game] += bytes([action])
        decisions += len(games)
        games = games[~batch.advance(games, actions).done]
    by_past, by_history = (set(side) for side in zip(*pairs, strict=True))
    assert len(by_past) == len(pairs) == len(by_history) < 0.8 * decisions


def test_the_tokens_and_the_view_of_a_hole_played_by_hand():
    rules = load_rules("mini", opening_flips=1, flip_turn=True, max_turns=2, holes=2)
    game = Game(rules, 0, deck=list("KKKK44449K"), encoding="history")
    for action in (8, 9, 1, 5, 0, 10, 11):
        game.step(action)
    seen = game.engine.encoding("history").layout.split(game.observe(1)["observation"])
    assert rules.ranks == ("4", "9", "K")
    assert seen["offered"].tolist() == [2, 2, 2, 3, 3, 0, 0, 0, 0, 0]
    assert seen["played"].tolist() == [16, 17, 13, 10, 19, 0, 0, 0, 0, 0]
    moves = ("9", None, 8), ("9", None, 9), ("9", "discards", 5), ("K", "stock", 10), ("K", None, 11)
    assert game.view(0).history == game.view(1).history == moves
    assert np.array_equal(game.observe(1)["observation"][:26], game.observe(1, "raw")["observation"])
    for wrong in ((("9", "discards", 8),), moves * 3):
        with pytest.raises(InputError, match="No game of these rules"):
            Game.from_view(rules, dataclasses.replace(game.view(0), history=wrong))
    game.step(8)
    assert game.view(0).history == () and game.view(0).hole == 1


def test_imagined_worlds_keep_the_history():
    batch = BatchEnv("bluff", 20, seed=0, knock=False)
    for _ in range(5):
        batch.step(batch.positions().random_actions(0))
    worlds = batch.positions().imagine(3, encoding="history").observe().observation
    assert np.array_equal(worlds, batch.positions().observe("history")[0].repeat(3, axis=0))


def test_rules_that_can_outlast_it_are_refused_and_keep_none():
    long, short = load_rules("bluff", max_turns=6), load_rules("bluff", max_turns=5)
    for make in (Game, golf_env.env, golf_env.SingleSeatEnv, lambda it, **kw: BatchEnv([short, it], 2, **kw)):
        with pytest.raises(InputError, match=r"holds 5 .* can have 6\. Lower max_turns"):
            make(long, encoding="history")
    assert Game(long).state.size < Game(short).state.size
    assert Game(short, encoding="history").engine.encoding("history").layout.size == 38


def test_a_hole_fits_if_it_runs_out_of_face_down_cards_in_time():
    rules = load_rules("mini", max_turns=50, replace="face-down", empty_stock="reshuffle")
    for seed in range(5):
        game, rng = Game(rules, seed, encoding="history"), random.Random(seed)
        while not game.over:
            game.step(rng.choice(game.legal_actions()))
        assert len(game.view(0).history) == game.view(0).turn == 8


@pytest.mark.parametrize("name", ["3b76439", "6dddf78", "6dddf78 mixed"])
def test_states_saved_without_it_play_on_as_they_did(name):
    saved = np.load(FIXTURES / "batch-states-mini.npz")
    batch = BatchEnv(["mini", load_rules("mini", max_turns=9)] if "mixed" in name else "mini", 4)
    batch.set_state(saved[name])
    assert batch.view(0).history == ()
    for step in range(40):
        out = batch.step(batch.positions().greedy_actions())
        assert batch.engine.are_valid(batch.states)
        if step == 2 and "mixed" not in name:
            assert batch.view(0).history[0] is None and batch.view(0).history[-1] is not None
    assert np.array_equal(out.observation, saved[f"{name} later"])


def test_a_game_pickled_with_a_shorter_state_gets_room_for_it():
    game = Game("mini", 0)
    whole, game.state = game.state, game.state[: game.engine.size_without_history]
    assert np.array_equal(pickle.loads(pickle.dumps(game)).state, whole)


def test_a_damaged_history_is_refused():
    batch = BatchEnv("bluff", 2, seed=0)
    batch.engine.fields(states := batch.get_state())["history"][0, :, 0] = 3, 2
    with pytest.raises(InputError, match="damaged"):
        batch.set_state(states)
