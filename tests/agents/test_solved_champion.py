"""On `bluff` the champion is the solution, and the generalist stands in under its own name."""

import dataclasses

import numpy as np
import pytest

import golf_env
from golf_env import BatchEnv, Game, evaluate, exploit, load_agent, load_rules
from golf_env.agents.base import file_digest
from golf_env.agents.players.generalist import GENERALIST
from golf_env.play.coach import Coach
from golf_env.play.history import History
from golf_env.play.review import review
from golf_env.play.seating import champion_caveat
from tests.support.records import played

BLUFF = load_rules("bluff")
LONG = load_rules(BLUFF, holes=40)
STAND_IN = {"generalist": file_digest(GENERALIST)}


def test_it_cannot_be_exploited_and_plays_by_no_file():
    found = exploit("champion", LONG)
    assert found.exact and found.exploitability < 0.002 and found.provenance["agents"] == {}
    assert load_agent(load_agent("champion", BLUFF), BLUFF, max_turns=1).digests()
    assert champion_caveat(BLUFF) is None and "unsure" in champion_caveat(load_rules(BLUFF, max_turns=1))


def test_its_draws_follow_its_seed():
    positions = BatchEnv(BLUFF, 500, seed=0).positions()
    first, again, other = (load_agent("champion", BLUFF, seed).act_batch(positions) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_the_levels_misjudge_the_solutions_points():
    positions = BatchEnv(BLUFF, 50, seed=0).positions()
    scores, expert = golf_env.solve(BLUFF).scores(positions), load_agent("expert", BLUFF)
    assert ((expert.probabilities(positions) > 0) == (scores >= scores.max(axis=1)[:, None] - 1.3)).all()
    assert expert.digests() == []


@pytest.mark.parametrize("luck", [True, "champion"])
def test_the_generalist_judges_luck(luck):
    assert evaluate("champion", "greedy", BLUFF, games=4, luck=luck).provenance["agents"] == STAND_IN


def test_advice_names_its_judge():
    game = Game(BLUFF, seed=0)
    for action in (0, 2):
        game.step(action)
    view, coach = game.view(game.player), Coach(BLUFF)
    exact = golf_env.advise(view, coach=coach)
    assert (exact.description, exact.provenance["agents"]) == ("Judged by champion, in expected points.", {})
    first, again = (golf_env.advise(view, coach=coach, rollouts=20, seed=1) for _ in range(2))
    assert first.moves == again.moves and "by champion, with the luck taken out by gen" in first.description
    typed = golf_env.advise(["(A) (2)", "? ?"], coach=coach, discard="2", turn=2)
    assert (typed.coach, typed.provenance["agents"]) == ("generalist", STAND_IN)
    assert "unsure" in typed.description and "unsure" in Coach(BLUFF, "search").description


def test_without_a_history_it_plays_as_the_generalist_and_says_so():
    view = dataclasses.replace(Game(BLUFF, seed=0).view(0), turn=2)
    champion = load_agent("champion", BLUFF)
    assert champion.act(view) == load_agent("generalist", BLUFF).act(view)
    assert dict(champion.digests()) == STAND_IN


def test_a_review_excuses_what_the_solution_mixes_in_and_no_more():
    record = played(LONG, ["champion", "random"], seed=0)
    rated, history, champion = review(record), History(record), load_agent("champion", LONG)
    assert (rated.coach, rated.luck_judged_by) == ("champion", "generalist")
    costly = [each for each in rated.decisions if each.loss >= rated.unit.mistake]
    assert {each.mistake for each in costly if each.seat == 0} == {False}
    # After a move that it never makes, its chances are noise, and excuse nothing.
    mistakes = [each for each in costly if each.mistake]
    chances = champion.probabilities(history.positions([each.number - 1 for each in mistakes]))
    assert chances[np.arange(len(mistakes)), [each.played.action for each in mistakes]].max() > 0.3
