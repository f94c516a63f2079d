"""The solver and the exact best response, against naive searches of the plain-Python rules."""

import dataclasses
import pickle
import sys
import types
from pathlib import Path

import numpy as np
import pytest

from golf_env import BatchEnv, Game, InputError, Positions, evaluate, exploit, load_agent, load_rules, solve
from golf_env.evaluation import best_response as responses
from golf_env.evaluation.best_response import NotExact, best_response
from golf_env.games import engine_for, tree_for
from golf_env.games.tree import Sight
from golf_env.scoring import score
from golf_env.solver import solution, store
from tests.reference.search import naive_value
from tests.support.cli import golf, golf_json, refusal

PAIR = {"rows": 2, "columns": 1, "deck": {"K": 2, "9": 6}, "max_turns": 2}
ONE_TURN = {"max_turns": 1, "deck": {"K": 2, "9": 7}}
BLOCKS = {"max_turns": 1, "deck": {"K": 2, "2": 12}, "block_bonus": -7, "block_penalty": 3}
SMALL_GAMES = {
    "pair": PAIR,
    "three ranks": PAIR | {"deck": {"K": 1, "4": 4, "X": 2}, "never_cancel": "X", "points": {"K": 7}},
    "one rank": PAIR | {"deck": {"9": 8}, "cancel": "none"},
    "one row": PAIR | {"rows": 1, "columns": 2, "flip_after_discard": "except-last"},
    "knock": PAIR | {"knock": True, "flip_after_discard": "never"},
    "sudden end": PAIR | {"knock": True, "final_turn": False, "flip_after_discard": "optional"},
    "opening": PAIR | {"opening_flips": 1, "max_turns": 3, "deck": {"K": 2, "9": 5}},
    "stock that lasts": PAIR | {"empty_stock": "reshuffle", "deck": {"K": 2, "9": 7}},
    "three rows": ONE_TURN | {"rows": 3, "columns": 1},
    "two flips": ONE_TURN | {"rows": 1, "columns": 3, "opening_flips": 2, "deck": {"K": 1, "9": 7}},
    "full column": ONE_TURN | {"rows": 3, "columns": 1, "cancel": "full-column"},
    "square": ONE_TURN | {"block_bonus": -9, "deck": {"K": 2, "9": 9}},
    "wide blocks": BLOCKS | {"rows": 2, "columns": 3},
    "tall blocks": BLOCKS | {"rows": 3, "columns": 2},
    "flip turn": PAIR | {"flip_turn": True, "replace": "face-down", "flip_after_discard": "never"},
    "going out": PAIR
    | {"knock": True, "out_penalty": 4, "out_tie": "loses", "out_double": True, "out_bonus": -6},
    "any pair": ONE_TURN | {"rows": 1, "columns": 3, "cancel": "any-pair"},
    "lines and sets": ONE_TURN
    | {"cancel": "full-line-diagonal", "set_bonus": [-5], "deck": {"K": 2, "9": 9}},
}
TINY = load_rules("mini", **PAIR)
SHORT = load_rules("mini", max_turns=3, deck={"K": 5, "4": 4, "9": 4}, block_bonus=-5)
SETTINGS = ["--rules", "mini", "--set", "columns=1", "--set", "deck={K=2,9=6}", "--set", "max_turns=2"]


def played(rules, games=400):
    """A batch after each of many random moves."""
    batch = BatchEnv(rules, games, seed=3)
    for _ in range(24):
        yield batch
        batch.step(batch.positions().random_actions(1))


@pytest.mark.parametrize("name", SMALL_GAMES)
def test_the_value_is_that_of_a_naive_search(name):
    rules = load_rules("mini", **SMALL_GAMES[name])
    assert solve(rules).value == pytest.approx(naive_value(rules), abs=1e-9)
    assert exploit("optimal", rules, method="exact").exploitability == 0


@pytest.mark.parametrize("shape", [(2, 3), (3, 2)])
def test_grids_that_stand_for_each_other_score_alike(shape):
    rules = load_rules("mini", **BLOCKS, rows=shape[0], columns=shape[1])
    twins = tree_for(rules)._radices.twins[Sight.ESSENCE]
    cells = np.arange(len(twins))[:, None] // 3 ** np.arange(6) % 3
    full = np.flatnonzero(cells.all(axis=1))
    grids = {grid: np.array(rules.ranks)[cells[grid] - 1].reshape(shape).tolist() for grid in full}
    assert len(set(twins[full])) < len(full) / 2
    for grid in full:
        first, second = score(rules, [grids[grid], grids[twins[grid]]])
        assert first == second


class Quirky:
    """A lopsided stochastic agent that is swayed by every feature of an encoding."""

    def __init__(self, rules, encoding, sharp=False):
        size = engine_for(rules).encoding(encoding).layout.size
        self.rules, self.encoding, self.sharp = rules, encoding, sharp
        self.weights = np.random.default_rng(0).normal(size=(size, rules.num_actions))

    def probabilities(self, positions):
        observations, masks = positions.observe(self.encoding)
        odds = (1.1 + np.sin(observations @ self.weights)) * masks
        odds = odds == odds.max(axis=1, keepdims=True) if self.sharp else odds
        return odds / odds.sum(axis=1, keepdims=True)

    def act(self, view):
        raise AssertionError("The exact method needs only the probabilities.")


class PileReader:
    """Plays by the order of the whole discard pile, which no observation shows."""

    def act(self, view):
        sway = sum(place * (card == "K") for place, card in enumerate(view.discards, 1))
        return view.legal_actions[sway % len(view.legal_actions)]


@pytest.mark.parametrize(
    ("name", "kind"),
    [("pair", kind) for kind in ("greedy", "random", "features", "raw", "views")]
    + [("knock", "sharp"), ("knock", "afterstates"), ("square", "afterstates"), ("square", "greedy")]
    + [("flip turn", "afterstates"), ("any pair", "afterstates"), ("going out", "raw")],
)
def test_the_best_response_is_that_of_a_naive_search(name, kind):
    rules = load_rules("mini", **SMALL_GAMES[name])
    own = {encoding: Quirky(rules, encoding) for encoding in ("features", "afterstates", "raw")}
    own |= {"sharp": Quirky(rules, "features", sharp=True), "views": PileReader()}
    agent = load_agent(own.get(kind, kind), rules)

    def policy(view):
        return agent.probabilities(agent.position(view))[0]

    expected = naive_value(rules, {1: policy}), -naive_value(rules, {0: policy})
    result = exploit(agent, rules, method="exact")
    assert result.exact and result.by_seat == pytest.approx(expected, abs=1e-5)
    assert result.exploitability == pytest.approx(sum(expected) / 2, abs=1e-5)


def test_positions_that_share_a_key_share_an_observation():
    """In a game with room for the sorting of `afterstates` to meet ties."""
    tree, engine = tree_for(SHORT), engine_for(SHORT)
    for encoding in filter(tree.sight_of, engine.encodings):
        sight, random = tree.sight_of(encoding), np.random.default_rng(0)
        coarse = whole = tree.deals()[0]
        merged = 0
        while len(whole):
            if tree.movers(whole)[0] == 1:
                alike = tree.lookalikes(coarse, sight)
                merged += np.count_nonzero(whole != alike)
                seen = [Positions(engine, tree.states(keys), np.arange(len(keys))) for keys in (whole, alike)]
                np.testing.assert_array_equal(*(positions.observe(encoding)[0] for positions in seen))
            # Both come from the same parents, since a coarser key may turn a grid round.
            coarse, whole = (
                tree.moves(whole, None, how, 1, payoffs=False).children for how in (sight, Sight.VIEW)
            )
            picks = random.permutation(len(whole))[:3000]
            coarse, whole = coarse[picks], whole[picks]
        assert merged > 100


def test_values_and_scores_agree_in_every_phase_and_seat():
    rules = load_rules(SHORT, holes=3, opening_flips=1, knock=True, max_turns=2)
    optimal = load_agent("optimal", rules)
    for batch in played(rules):
        movers, others = batch.positions(), batch.positions(seats=1 - batch.players)
        scores, values = optimal.scores(movers), optimal.values(movers)
        np.testing.assert_array_equal(np.isfinite(scores), movers.action_masks())
        np.testing.assert_allclose(scores.max(axis=1), values, atol=1e-12)
        assert np.isneginf(optimal.scores(others)).all()
        open_hand = np.array([view.phase != "drawn" for view in movers.views()])
        np.testing.assert_allclose(optimal.values(others)[open_hand], -values[open_hand], atol=1e-12)


def test_a_drawn_card_is_hidden_from_the_other_seat_and_the_end_has_its_margin():
    optimal, engine = load_agent("optimal", SHORT), engine_for(SHORT)
    game = Game(SHORT, seed=5)
    drawing = optimal.scores(optimal.position(game.view(0)))[0, 0]
    game.step(0)
    assert optimal.values(Positions.from_view(engine, game.view(1)))[0] == pytest.approx(-drawing)
    while not game.over:
        game.step(optimal.act(game.view(game.player)))
    assert optimal.values(Positions.from_view(engine, game.view(0)))[0] == game.totals[1] - game.totals[0]


def test_its_values_take_all_the_luck_out_of_real_play():
    result = evaluate("optimal", "optimal", SHORT, games=600, luck="optimal")
    leading = result.by_seat[0]
    assert leading.raw_margin.half_width > 0.3
    assert leading.margin.mean == pytest.approx(solve(SHORT).value, abs=1e-4)


def test_made_up_positions_and_other_rules_are_refused():
    optimal, view = load_agent("optimal", SHORT), Game(SHORT, seed=1).view(0)
    for turn in (2, 4):
        with pytest.raises(InputError, match="reaches this position"):
            optimal.act(dataclasses.replace(view, turn=turn))
    with pytest.raises(InputError, match="only for the rules that were solved"):
        optimal.scores(BatchEnv("mini", 1).positions())


def test_the_cache_is_used_and_damage_to_it_is_not(tmp_path, monkeypatch):
    value, uncached = solve(TINY).value, lambda rules: store._solve.__wrapped__(rules, 1)
    monkeypatch.setenv("GOLF_CACHE_DIR", str(tmp_path))
    assert uncached(TINY).value == value
    (file,) = tmp_path.glob("*.solution")
    whole = file.read_bytes()
    for damaged in (b"", whole[:-8], whole[:-1] + bytes([whole[-1] ^ 1])):
        file.write_bytes(damaged)
        assert uncached(TINY).value == value and file.read_bytes() == whole
    monkeypatch.setattr(solution, "Walk", None)
    assert uncached(load_rules(TINY, holes=9)).value == value
    assert pickle.loads(pickle.dumps(load_agent("optimal", TINY))).solution.value == value
    monkeypatch.undo()
    monkeypatch.setenv("GOLF_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(store, "_CODE", bytes(32))
    assert uncached(TINY).value == value and file.read_bytes() != whole


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "too large"),
        (["--rules", "mini", "--set", "deck=52"], "too large"),
        (["--rules", "mini", "--set", "max_turns=1e5"], "too large"),
        (["--rules", "mini", "--players", "3"], "two players"),
        (["--rules", "mini", "--set", "peek=true"], "information states"),
        (["--rules", "four-card"], "over 1,000,000,000,000,000 information states"),
        (["--rules", "bluff", "--set", "deck={A=2,2=4}", "--set", "empty_stock=reshuffle"], "reshuffle"),
        (["--rules", "mini", "--set", "empty_stock=reshuffle"], "reshuffle"),
        (["--rules", "skip-bo"], "Only Golf"),
    ],
)
def test_rules_that_cannot_be_solved_are_refused(arguments, reason):
    for command in (["solve"], ["eval", "optimal"], ["exploit", "random", "--method", "exact"]):
        message = refusal(*command, *arguments)
        assert reason in message and message.count("\n") == 1


class Copycat:
    def act(self, view):
        last = view.last_turns[1 - view.seat]
        return view.legal_actions[-1 if last and last.took else 0]


class Dice:
    def __init__(self):
        self.random = np.random.default_rng(0)

    def act(self, view):
        return self.random.choice(view.legal_actions)


def test_no_answer_is_called_exact_unless_it_is(monkeypatch):
    seeded = types.SimpleNamespace(act=print, act_batch=lambda positions: positions[:].random_actions(0))
    two_holes = load_rules(TINY, holes=2)
    for player, rules, reason in [
        (Dice(), TINY, "at random"),
        (seeded, TINY, "at random"),
        (Quirky(TINY, "table"), TINY, "last turns in the table encoding"),
        (Copycat(), TINY, "last turns in its view"),
        (PileReader(), load_rules("mini"), "order of the discards"),
        (Quirky(TINY, "features"), two_holes, "which hole"),
        ("greedy", load_rules(two_holes, lead="loser"), "who leads"),
    ]:
        with pytest.raises(NotExact, match=reason):
            best_response(load_agent(player, rules), rules)
    assert exploit("greedy", two_holes).exploitability == exploit("greedy", TINY).exploitability
    monkeypatch.setattr(responses, "MAX_STAGE", 10)
    with pytest.raises(NotExact, match="too many positions"):
        best_response(load_agent("greedy", TINY), TINY)
    assert exploit("greedy", TINY, method="exact").exact


def test_the_commands():
    assert golf_json("solve", *SETTINGS)["value"] == solve(TINY).value
    assert f"{solve(TINY).value:+.4f}" in golf("solve", *SETTINGS).out
    report = golf_json("exploit", "random", *SETTINGS)
    assert report["exact"] is True and report["exploitability"] == exploit("random", TINY).exploitability > 0
    assert "0.0000 points per hole, exactly" in golf("exploit", "Optimal", *SETTINGS).out
    assert "Did you mean 'exact'" in refusal("exploit", "greedy", "--method", "exakt")
    assert "not both" in refusal("exploit", "greedy", "--seconds", 1, "--steps", 1)
    assert "games must" in refusal("exploit", "greedy", "--games", 0)
    assert "is not empty" in refusal("exploit", "greedy", "--out", Path(__file__).parent)


def test_only_the_trained_method_needs_torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert golf_json("exploit", "greedy", *SETTINGS)["exact"]
    assert "`train` extra" in refusal("exploit", "greedy")
