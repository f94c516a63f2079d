import numpy as np
import pytest

import golf_env
from golf_env import Game, InputError, advise
from golf_env.play.coach import Coach
from golf_env.play.typed_position import as_typed, typed_view
from tests.support.cli import golf, golf_json, refusal
from tests.support.records import played

MINE, THEIRS = "? 5 ?/K 5 ?/? ? ?", "? ? ?/? 9 ?/? ? ?"
MINI = golf_env.load_rules("mini")


@pytest.mark.parametrize(
    ("preset", "players", "options"),
    [
        ("nine-card", 2, {}),
        ("eight-card", 3, {}),
        ("four-card", 3, {}),
        ("play-nine", 4, {}),
        ("mini", 2, {}),
        ("nine-card", 3, {"replace": "face-down", "knock": True, "final_turn": True}),
        ("nine-card", 2, {"replace": "face-down", "opening_flips": 2, "flip_turn": True}),
        ("four-card", 2, {"opening_flips": 1, "flip_after_discard": "always"}),
    ],
)
def test_any_position_of_a_real_game_can_be_typed_in(preset, players, options):
    rules = golf_env.load_rules(preset, players=players, holes=1, **options)
    for agent in ("greedy", "random"):
        for game in played(rules, agent, moves=60).replay():
            if (view := game.view(game.player)).phase == "over":
                continue
            told = as_typed(view)
            typed = typed_view(rules, **told | {"turn": None})
            assert typed.turn <= view.turn and typed.grids[0] == view.grids[view.seat]
            for field in ("phase", "legal_actions", "stock_size", "held", "discards"):
                assert getattr(typed, field) == getattr(view, field)
            assert typed_view(rules, **told).leader == (view.leader - view.seat) % players


def test_golf_advise_ranks_the_moves_in_points():
    first, second = golf_json("advise", MINE, THEIRS, "--discard", "king")["moves"]
    assert (first["action"], first["text"], first["reason"]) == (
        1,
        "take the king",
        "can complete a pair of kings",
    )
    assert (
        first["margin"] - second["margin"] == pytest.approx(second["loss"], abs=2e-3)
        and "margin_ci" not in first
    )
    moves = golf_json("advise", MINE, THEIRS, "--drawn", "9h", "--seen", "q, 2", "--seen", "3")["moves"]
    assert len(moves) == 15 and [m["margin"] for m in moves] == sorted(
        (m["margin"] for m in moves), reverse=True
    )
    text = golf("advise", MINE, THEIRS, "--drawn", 9).out
    assert "gives Seat 1 a 9 for a pair" in " ".join(text.split()) and max(map(len, text.splitlines())) <= 80


def test_a_view_and_lists_of_cards_do_as_well():
    game = Game("six-card", 0, players=3)
    advice = advise(game.view(0), "six-card")
    assert [(m.action, m.margin) for m in advice.moves] == [
        (m.action, m.points) for m in Coach(game.rules).rank(game.view(0))
    ]
    assert "flip" in repr(advice)
    rows = advise([[[None, 4], ["k", "?"]], [None, None, 9, None]], "mini", discard=9)
    assert rows == advise(["? 4/K ?", "? ?/9 ?"], "mini", discard="9")
    assert advise(["? ?/3 K", "? ?/? ?"], "four-card", discard=9).view.face_up[0] == (False,) * 4
    assert advise(Game("skip-bo", 0).view(0), "skip-bo", coach="greedy").moves[0].margin is None
    with pytest.raises(InputError, match="takes no discard"):
        advise(game.view(0), "six-card", discard=7)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([MINE], "one grid for each"),
        ([MINE, THEIRS], "--discard"),
        ([MINE, "? ?/? ?", "--discard", 7], "rows of grid 2 have 2, 2"),
        ([MINE, THEIRS, "--discard", 5, "--seen", "5 5"], "Too many of rank 5: 5 given"),
        ([MINE, THEIRS, "--discard", "Z"], "Unknown rank 'Z'"),
        ([MINE, THEIRS, "--drawn", 2, "--taken", 3], "holds one card"),
        ([MINE, "(4) ? ?/? ? ?/? ? ?", "--discard", 7], "cannot be known"),
        ([MINE, "(?) ? ?/? 9 ?/? ? ?", "--discard", 7], "a new card lies face up"),
        (["(?) ?/3 K", "? ?/? ?", "--rules", "four-card", "--discard", 2], "you have seen, so name it"),
        (["? ?/3 K", "(drawn:5) ?/? ?", "--rules", "four-card", "--discard", 2], "cannot be known"),
        ([MINE, "A 2 3/4 6 7/8 9 J", "--discard", 7], "the hole is over"),
        ([MINE, THEIRS, "--discard", 7, "--turn", 2], "--turn must be a whole number from 6"),
        ([MINE, THEIRS, "--discard", 7, "--rollouts", -1], "rollouts must be"),
        ([MINE, THEIRS, "--discard", 7, "--rules", "skip-bo"], "Only a position of Golf"),
        (["K K/4 4", "? ?/? ?", "--discard", 9, "--rules", "mini"], "every card face up"),
        (["K ?/? ?", "4 ?/? ?", "--discard", 9, "--rules", "mini", "--went-out", 1], "nobody may knock"),
        (
            ["K ?/? ?", "? ?/? ?", "--discard", 9, "--rules", "mini", "--seen", "K K K 4 4 4 9 9 9"],
            "none is left",
        ),
        (["K 4 ?/? ? ?", "4 ? ?/? ? ?", "--discard", 9, "--rules", "six-card"], "grid 2 shows 1"),
        ([MINE, "? ? ?/? ? ?/? ? ?", "--discard", 7], "Grid 2 shows 0 cards"),
        ([MINE, THEIRS, "--discard", 7, "--set", "replace=face-down"], "must show 3 or more"),
        (["? ?/3 K", "5 6/7 4", "--rules", "four-card", "--discard", 2, "--turn", 2], "number from 7"),
    ],
)
def test_an_impossible_position_is_refused_with_the_cause(arguments, cause):
    assert cause in refusal("advise", *arguments)


def test_rollouts_agree_with_the_solver_within_their_intervals():
    optimal, inside, widths = golf_env.load_agent("optimal", MINI), [], []
    for seed in range(12):
        view = (game := played(MINI, "random", seed, moves=seed).game).view(game.player)
        exact, told = optimal.scores(optimal.position(view))[0], as_typed(view)
        for move in advise(told.pop("grids"), MINI, **told, rollouts=200, seed=seed).moves:
            inside.append(move.margin_ci[0] <= exact[move.action] <= move.margin_ci[1])
            widths.append(move.margin_ci[1] - move.margin_ci[0])
    assert np.mean(inside) > 0.85
    assert np.mean(widths) < 0.3  # which needs the luck taken out


def test_it_says_what_it_had_to_assume_and_who_went_out():
    assert "discard was not named, and is taken to be a" in advise([MINE, THEIRS], drawn=9).description
    assert "not named" not in advise([MINE, THEIRS], drawn=9, discard=3).description
    text = golf("advise", "? ?/3 K", "? ?/? ?", "--rules", "four-card", "--drawn", 2, "--went-out", 1).out
    assert "Last turn: Seat 1 went out" in text
    assert "in place of the 3" not in text  # the 2 would save more in place of an unknown card


def test_rollouts_of_skip_bo_stay_in_chances_of_winning():
    rules = golf_env.load_rules("skip-bo", stock_cards=2)
    advice = advise(Game(rules, 0).view(0), rules, rollouts=4, seed=0)
    assert advice.to_dict()["in_chances"] and "chances of winning" in advice.description
    assert {move.margin for move in advice.moves} <= {0, 25, 50, 75, 100} and advice.moves[0].margin > 0
    assert all(high - low > 70 for low, high in (move.margin_ci for move in advice.moves))


def test_rollouts_repeat_with_a_seed_and_tell_their_progress():
    arguments = [
        "advise",
        "? 4/K ?",
        "? ?/9 ?",
        "--discard",
        9,
        "--rules",
        "mini",
        "--rollouts",
        20,
        "--seed",
    ]
    assert golf_json(*arguments, 1) == golf_json(*arguments, 1) != golf_json(*arguments, 2)
    assert "+/-" in golf(*arguments, 1).out
    done = []
    advise(["? 4/K ?", "? ?/9 ?"], "mini", discard=9, coach="greedy", rollouts=300, progress=done.append)
    assert done == [256, 300]
