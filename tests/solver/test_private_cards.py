"""Solving and exploiting where players have private cards. tests/openspiel checks random rules too."""

import dataclasses
import pickle
import re

import numpy as np
import pytest

from golf_env import BatchEnv, Game, InputError, Positions, evaluate, exploit, load_agent, load_rules, solve
from golf_env.evaluation import best_response as responses
from golf_env.evaluation.best_response import NotExact, best_response
from golf_env.games import engine_for, tree_for
from golf_env.solver import solution, store
from tests.reference.golf_mixes import tiny_private_options
from tests.solver.test_solver import Copycat, Dice, Quirky
from tests.support.cli import golf, golf_json, refusal

BLUFF = load_rules("bluff")
SHORT = load_rules(BLUFF, max_turns=1)


@pytest.mark.parametrize(("agent", "figure"), [("random", 4.3532), ("greedy", 2.5919)])
def test_the_bots_figures(agent, figure):
    result = exploit(agent, BLUFF)
    assert result.exact and result.positions == 23_111
    assert result.exploitability == pytest.approx(figure, abs=5e-5)


@pytest.mark.parametrize("seed", range(8))
def test_an_agent_is_asked_about_just_what_it_sees_in_play(seed):
    rules = load_rules(**tiny_private_options(seed) | {"max_turns": 2, "empty_stock": "end-hole"})
    tree, engine = tree_for(rules), engine_for(rules)
    states = np.concatenate([states for states, _ in tree.information_states()])
    asked = Positions(engine, states, np.arange(len(states)))
    rows = {key: row for row, key in enumerate(asked.keys_in(tree)[0].tolist())}
    assert len(rows) == len(states) and engine.are_valid(states)
    batch = BatchEnv(rules, 20, seed=seed)
    for _ in range(12):
        played = batch.positions()
        twins = asked[np.array([rows[key] for key in played.keys_in(tree)[0].tolist()])]
        assert twins.views() == played.views()
        for encoding in engine.encodings:
            np.testing.assert_array_equal(twins.observe(encoding)[0], played.observe(encoding)[0])
        batch.step(played.random_actions(seed))


def test_optimal_is_as_near_as_its_solution_says():
    found = solve(BLUFF)
    assert found.value == pytest.approx(1.6242, abs=0.002) and 0 < found.exploitability < 0.002
    assert exploit("optimal", BLUFF).exploitability == pytest.approx(found.exploitability, abs=1e-9)
    margin = evaluate("optimal", "optimal", BLUFF, games=20_000, luck=False).by_seat[0].margin
    assert abs(margin.mean - found.value) < 2 * margin.half_width < 0.5


@pytest.mark.parametrize("rules", [BLUFF, load_rules(SHORT, peek=False, opening_flips=1, out_double=True)])
def test_scores_are_the_margins_that_the_best_moves_then_get_against_the_solution(rules):
    optimal, batch = load_agent("optimal", rules), BatchEnv(rules, 20_000, seed=0)
    rows, told = batch.all_games, []
    while len(rows):
        positions = batch.positions(rows)
        scores, responds = optimal.scores(positions), positions.seats == rows % 2
        told.append((rows[responds], scores[responds].max(axis=1)))
        actions = np.where(responds, scores.argmax(axis=1), optimal.act_batch(positions))
        rows = rows[~batch.advance(rows, actions).done]
    games, expected = map(np.concatenate, zip(*told, strict=True))
    got = ((batch.totals[:, 1] - batch.totals[:, 0]) * (1 - batch.all_games % 2 * 2))[games]
    assert np.polyfit(expected, got, 1) == pytest.approx([1, 0], abs=0.1)


def test_optimal_plays_every_hole_and_seat_from_views():
    rules = load_rules(BLUFF, holes=6)
    optimal, game = load_agent("optimal", rules), Game(rules, seed=0)
    assert pickle.loads(pickle.dumps(optimal)).solution is optimal.solution
    while not game.over:
        last = game.view(game.player)
        game.step(optimal.act(dataclasses.replace(last, rules=rules)))
    assert exploit(optimal, rules).exploitability == pytest.approx(solve(BLUFF).exploitability, abs=1e-9)
    with pytest.raises(InputError, match="by this history"):
        optimal.act(dataclasses.replace(last, history=(), turn=3))


def test_its_draws_follow_its_seed():
    positions = BatchEnv(BLUFF, 500, seed=0).positions()
    first, again, other = (load_agent("optimal", BLUFF, seed).act_batch(positions) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_a_solution_that_was_cut_short_says_so_and_is_not_taken_for_a_finished_one(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLF_CACHE_DIR", str(tmp_path))
    with pytest.warns(UserWarning, match="Solving stopped"):
        rough = solve(BLUFF, seconds=1e-9)
    finished = store._solve.__wrapped__(BLUFF, 60)
    assert finished.exploitability < 0.002 < rough.exploitability
    monkeypatch.setattr(solution, "improving_strategies", None)
    assert store._solve.__wrapped__(BLUFF, 1e-9).value == finished.value


class Remembering(Copycat):
    def reset(self):
        pass


def test_no_answer_is_called_exact_unless_it_is(monkeypatch):
    assert exploit(Copycat(), SHORT).exact
    monkeypatch.setattr(responses, "MAX_VIEWS", 10)
    for player, rules, reason in [
        (Dice(), SHORT, "at random"),
        (Remembering(), SHORT, "remembers"),
        (Copycat(), SHORT, "reads views"),
        (Quirky(SHORT, "history"), load_rules(SHORT, holes=2), "which hole"),
    ]:
        with pytest.raises(NotExact, match=reason):
            best_response(load_agent(player, rules), rules)


def test_rules_that_are_too_large_are_refused_with_their_size():
    message = refusal("solve", "--rules", "bluff", "--set", "max_turns=4", "--set", "deck={A=8,2=12}")
    size = re.search(r"about ([\d,]+) information states", message)[1]
    assert 1e8 < int(size.replace(",", "")) < 1e9
    with pytest.raises(InputError, match="ways to end"):
        solve(SHORT, rows=3, columns=3, deck={"A": 12, "2": 12}, peek=False)


def test_the_commands():
    report = golf_json("solve", "--rules", "bluff")
    assert (report["value"], report["exploitability"]) == (solve(BLUFF).value, solve(BLUFF).exploitability)
    assert "23,111 information states" in golf("solve", "--rules", "bluff").out
    assert "2.5919 points per hole, exactly" in golf("exploit", "greedy", "--rules", "bluff").out
