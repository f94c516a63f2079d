"""A user's mistake raises a ValueError that names the cause, and changes nothing."""

import copy
import dataclasses
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import golf_env

RULES = golf_env.load_rules("nine-card")
GRID = [["A", "2", "3"], ["4", "5", "6"], ["7", "8", "9"]]
DRAW, KNOCK = 0, 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"colums": 3}, "colums"),
        ({"players": 1}, "players"),
        ({"players": 9}, "players"),
        ({"players": 2.5}, "players"),
        ({"players": "two"}, "players"),
        ({"holes": 0}, "holes"),
        ({"holes": True}, "holes"),
        ({"rows": 0}, "rows"),
        ({"rows": 4}, "rows"),
        ({"columns": 7}, "columns"),
        ({"deck": "53"}, "53"),
        ({"deck": {}}, "deck"),
        ({"deck": {"K": 30, "Z": 30}}, "Z"),
        ({"deck": {"K": 30, "S": 30}}, "S"),
        ({"deck": {"K": 30, "4": -1}}, "deck"),
        ({"deck": {"K": 30.5}}, "deck"),
        ({"decks": 0}, "decks"),
        ({"players_per_deck": 0}, "players_per_deck"),
        ({"points": {"Z": 1}}, "Z"),
        ({"points": {"K": 0.5}}, "points"),
        ({"points": [1]}, "points"),
        ({"points": {"K": 10**30}}, "points"),
        ({"never_cancel": ["Z"]}, "Z"),
        ({"opening_flips": -1}, "opening_flips"),
        ({"opening_flips": 9}, "opening_flips"),
        ({"peek": "maybe"}, "peek"),
        ({"flip_after_discard": "sometimes"}, "flip_after_discard"),
        ({"cancel": "rows"}, "cancel"),
        ({"block_bonus": 1.5}, "block_bonus"),
        ({"block_penalty": 10**30}, "block_penalty"),
        ({"lead": "winner"}, "lead"),
        ({"empty_stock": "wait"}, "empty_stock"),
        ({"max_turns": 0}, "max_turns"),
        ({"players": 8, "decks": 1}, "stock"),
        ({"deck": {"K": 19}}, "stock"),
    ],
    ids=str,
)
def test_bad_rules(options: dict[str, Any], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        golf_env.load_rules("nine-card", **options)


@pytest.mark.parametrize(
    "change", [{"rows": 4}, {"holes": 0}, {"cancel": "rows"}, {"max_turns": 2**40}], ids=str
)
def test_rules_made_by_replace_are_checked_before_a_kernel_sees_them(change: dict[str, Any]) -> None:
    with pytest.raises(golf_env.InputError, match=next(iter(change))):
        golf_env.Game(dataclasses.replace(RULES, **change))


def test_good_rules_made_by_replace_play() -> None:
    game = golf_env.Game(dataclasses.replace(RULES, points={"k": 3}))
    assert game.rules == golf_env.load_rules(points={"K": 3})


@pytest.mark.parametrize("kind", [golf_env.TableEnv, golf_env.SingleSeatEnv, golf_env.GolfVectorEnv])
def test_an_environment_suggests_its_own_arguments_and_the_rules(kind: Any) -> None:
    for typed, meant in (("rewards", "reward"), ("colums", "columns")):
        with pytest.raises(golf_env.InputError, match=f"Did you mean '{meant}'"):
            kind("mini", **{typed: 2})


@pytest.mark.parametrize("actions", [[True, KNOCK], [[0], [0, 1]]])
def test_a_vector_environment_replaces_only_integers(actions: Any) -> None:
    envs = golf_env.GolfVectorEnv("mini", 2)
    envs.reset(seed=0)
    with pytest.raises(golf_env.IllegalAction):
        envs.step(actions)


def test_an_agent_is_not_blamed_for_what_it_is_given() -> None:
    class First:
        def act(self, view: Any) -> Any:
            return view.legal_actions[0]

    game = golf_env.Game(RULES, seed=0)
    for agent in ("random", First()):
        with pytest.raises(golf_env.InputError, match=r"^An agent acts on a view"):
            golf_env.load_agent(agent, RULES).act(game.observe(0))
        with pytest.raises(golf_env.InputError, match=r"^Seat 1 has no move"):
            golf_env.load_agent(agent, RULES).act(game.view(1))


def test_an_agent_file_refuses_positions_of_another_grid_of_the_same_size() -> None:
    agent = golf_env.load_agent("champion", "mini")
    batch = golf_env.BatchEnv(golf_env.load_rules("mini", rows=1, columns=4), 2)
    with pytest.raises(golf_env.InputError, match="rows: 2 there, 1 here"):
        agent.act_batch(batch.positions())
    assert golf_env.NetworkAgent("copy", agent.model, "mini").rules == agent.rules


def test_bad_records() -> None:
    with pytest.raises(golf_env.InputError, match="must be a Seat"):
        golf_env.Record("mini", ["Ann", "Bo"])
    text = golf_env.Record("mini", [golf_env.Seat("Ann"), golf_env.Seat("Bo")], 1, moves=[DRAW]).to_json()
    with pytest.raises(golf_env.InputError, match="'holes' is given twice"):
        golf_env.Record.from_json(text.replace('"holes": 1', '"holes": 2, "holes": 1'))


def test_one_stock_card_is_enough() -> None:
    assert golf_env.Game(golf_env.load_rules("nine-card", deck={"K": 20}), seed=0).view(0).stock_size == 1


def test_unknown_names() -> None:
    with pytest.raises(ValueError, match="ten-card"):
        golf_env.load_rules("ten-card")
    with pytest.raises(ValueError, match="gready"):
        golf_env.load_agent("gready", RULES)
    with pytest.raises(ValueError, match="pixels"):
        golf_env.Game(RULES, seed=0, encoding="pixels")
    with pytest.raises(ValueError, match="pixels"):
        golf_env.Game(RULES, seed=0).observe(0, encoding="pixels")
    with pytest.raises(ValueError, match="fame"):
        golf_env.BatchEnv(RULES, 2, reward="fame")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('preset = "nine-card"\ncolums = 4', "colums"),
        ('preset = "ten-card"', "ten-card"),
        ('preset = "nine-card"\npoints = { Z = 1 }', "Z"),
        ("players = = 3", "house.toml"),
        (None, "house.toml"),
        (" \n", "house.toml is empty"),
        ("holes = 3\npreset = six-card", "line 2.*preset = six-card.*straight quotes"),
        ("preset = “six-card”", "straight quotes"),
        ('prest = "six-card"', "Did you mean 'preset'"),
        ('preset = "skip-bo"\ngame = "golf"', "for skip-bo"),
    ],
)
def test_bad_rule_file(tmp_path: Path, text: str | None, cause: str) -> None:
    path = tmp_path / "house.toml"
    if text is not None:
        path.write_text(text)
    with pytest.raises(ValueError, match=cause):
        golf_env.load_rules(str(path))


@pytest.mark.parametrize(
    ("grids", "cause"),
    [
        ([GRID], "grid"),
        ([GRID, GRID, GRID], "grid"),
        ([GRID, GRID[:2]], "row"),
        ([GRID, [*GRID[:2], ["7", "8"]]], "row"),
        ([GRID, [*GRID[:2], ["7", "8", "Z"]]], "Z"),
        ([GRID, [*GRID[:2], ["7", "8", "S"]]], "S"),
        ([GRID, [*GRID[:2], ["7", "8", None]]], "None"),
    ],
)
def test_bad_grids(grids: Any, cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        golf_env.score(RULES, grids)


@pytest.mark.parametrize(("deck", "cause"), [(["K", "Z"], "Z"), (["S"], "S"), (["X"] * 3, "X")])
def test_bad_stacked_deck(deck: list[str], cause: str) -> None:
    with pytest.raises(ValueError, match=cause):
        golf_env.Game(RULES, seed=0, deck=deck)


def test_bad_shuffles() -> None:
    with pytest.raises(ValueError, match="Shuffle 1"):
        golf_env.Game(RULES, shuffles=[("K",) * 54])


@pytest.mark.parametrize("action", [KNOCK, 2, 4, -1, 22, 2**32, 2**70], ids=str)
def test_illegal_action(action: int) -> None:
    game = golf_env.Game(RULES, seed=0)
    with pytest.raises(golf_env.IllegalAction, match=str(action)):
        game.step(action)
    assert_untouched(game)


@pytest.mark.parametrize("action", [0.0, 0.5, True, np.True_, np.float32(1), "0", None, [0]], ids=repr)
def test_non_integer_action(action: Any) -> None:
    game = golf_env.Game(RULES, seed=0)
    with pytest.raises(ValueError, match="integer"):
        game.step(action)
    assert_untouched(game)


def assert_untouched(game: golf_env.Game) -> None:
    fresh = golf_env.Game(RULES, seed=0)
    assert game.view(0) == fresh.view(0)
    for each in (game, fresh):
        each.step(np.int64(DRAW))
    assert game.view(0) == fresh.view(0)


def test_a_step_after_the_end() -> None:
    game = golf_env.Game(golf_env.load_rules("mini"), seed=0)
    while not game.over:
        game.step(game.legal_actions()[0])
    before = copy.deepcopy((game.view(0), game.holes))
    with pytest.raises(golf_env.IllegalAction, match="over"):
        game.step(DRAW)
    assert (game.view(0), game.holes) == before


@pytest.mark.parametrize("seat", [-1, 2, 0.5, True, "north"], ids=repr)
def test_bad_seat(seat: Any) -> None:
    game, batch = golf_env.Game(RULES, seed=0), golf_env.BatchEnv(RULES, 2)
    batch.reset()
    for call in (
        game.view,
        game.observe,
        game.render,
        lambda s: game.resample(s, 0),
        lambda s: batch.view(0, s),
    ):
        with pytest.raises(ValueError, match="seat"):
            call(seat)


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([0, 0], "shape"),
        ([0, 0, 0, 0], "shape"),
        ([[0], [0], [0]], "shape"),
        (0, "shape"),
        ([0.0, 0.0, 0.0], "integer"),
        ([True, False, True], "integer"),
        (["0", "0", "0"], "integer"),
        ([0, 0, KNOCK], "3"),
        ([0, 0, -1], "-1"),
        ([0, 0, 22], "22"),
        ([0, 0, 2**32], str(2**32)),
    ],
    ids=str,
)
def test_bad_batch_of_actions(actions: Any, cause: str) -> None:
    batch, fresh = golf_env.BatchEnv(RULES, 3, seed=0), golf_env.BatchEnv(RULES, 3, seed=0)
    batch.reset()
    fresh.reset()
    with pytest.raises(ValueError, match=cause):
        batch.step(np.array(actions))
    assert [batch.view(i, 0) for i in range(3)] == [fresh.view(i, 0) for i in range(3)]
    draws = np.full(3, DRAW)
    assert np.array_equal(batch.step(draws).observation, fresh.step(draws).observation)


def test_bad_batch_setup() -> None:
    with pytest.raises(ValueError, match="0"):
        golf_env.BatchEnv(RULES, 0)
    batch = golf_env.BatchEnv(RULES, 3)
    batch.reset()
    before = batch.view(0, 0)
    with pytest.raises(ValueError, match="seed"):
        batch.reset(seeds=[1, 2])
    with pytest.raises(ValueError, match="3"):
        batch.view(3, 0)
    assert batch.view(0, 0) == before


def test_a_waiting_seat_learns_nothing_of_the_movers_hand():
    positions = golf_env.BatchEnv("skip-bo", 2, seed=0).positions([0, 1], seats=[0, 1])
    assert positions.action_masks().any(axis=1).tolist() == [True, False]
    for choose in (positions.greedy_actions, lambda: positions.random_actions(0)):
        with pytest.raises(golf_env.InputError, match="Seat 1 has no move"):
            choose()


def test_an_agent_cannot_change_whose_cards_it_sees():
    positions = golf_env.BatchEnv("four-card", 2, seed=0).positions(seats=[0, 0])
    before = positions.views()
    positions.seats[:] = 1
    assert positions.views() == before


def test_positions_refuse_a_bad_seed_or_index():
    positions = golf_env.BatchEnv("mini", 2, seed=0).positions()
    with pytest.raises(golf_env.InputError, match="seed"):
        positions.random_actions(-1)
    with pytest.raises(golf_env.InputError, match="flat"):
        positions[np.array([[0, 1]])]


def test_a_rendering_needs_a_name_for_each_seat():
    with pytest.raises(golf_env.InputError, match="2 names"):
        golf_env.Game("mini").render(0, ["Ann"])


def test_a_bad_deck_leaves_a_vector_environment_as_it_was():
    envs = golf_env.GolfVectorEnv("mini", 2)
    envs.reset(seed=0)
    before = envs.games.batch.get_state()
    with pytest.raises(golf_env.InputError, match="no 'Q'"):
        envs.reset(options={"deck": ["Q"]})
    assert np.array_equal(envs.games.batch.get_state(), before)
    envs.step(envs.action_masks().argmax(axis=1))
