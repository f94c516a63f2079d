"""The one network for all rules of Golf, and what it gives every set of rules."""

import numpy as np
import pytest

import golf_env
from golf_env import InputError, load_agent, load_rules
from golf_env.agents.champions import champion_path
from golf_env.agents.players.generalist import GENERALIST, strange_options
from golf_env.evaluation.luck_correction import find_value_network
from golf_env.play.coach import Coach
from golf_env.play.review import review
from golf_env.play.seating import champion_caveat
from tests.reference.golf_mixes import random_options
from tests.support.records import played

pytestmark = pytest.mark.filterwarnings("error:.*trained on other rules")

JOKERS_FOR_FIVE = load_rules("six-card", players=5, deck="54", holes=1)


def test_it_is_one_small_file():
    assert GENERALIST.stat().st_size < 4_000_000
    assert f"`{GENERALIST.name}`" in (GENERALIST.parent / "README.md").read_text(encoding="utf-8")
    assert golf_env.own_rules(GENERALIST) is None


def test_the_champion_is_a_specialist_only_on_its_own_rules():
    assert champion_path(load_rules("six-card", holes=3, lead="loser")).name == "six-card-2p.onnx"
    for change in ({"final_turn": True}, {"players": 3}, {"deck": "54"}):
        assert champion_path(load_rules("six-card", **change)) == GENERALIST
    assert champion_path(load_rules("skip-bo", stock_cards=5)).name == "skip-bo-2p.onnx"


@pytest.mark.parametrize(
    "rules",
    [
        JOKERS_FOR_FIVE,
        load_rules("play-nine", holes=1, flip_turn=True, out_penalty=10),
        load_rules("crazy-nines", holes=1, players=3, cancel="full-line-diagonal", replace="face-down"),
        load_rules("four-card", holes=1, columns=3, cancel="any-pair"),
    ],
    ids=lambda rules: rules.brief(),
)
def test_it_beats_greedy_and_its_value_takes_out_luck(rules):
    result = golf_env.evaluate("generalist", "greedy", rules, games=80 * rules.players)
    assert result.verdict == "better" and result.luck_corrected_by == "champion"
    assert result.variance_cut > 2


@pytest.mark.parametrize(
    "rules",
    [
        load_rules("six-card", place_face_up=False, out_bonus=-14, max_turns=12),
        load_rules("nine-card", max_turns=5, out_bonus=-14),
        load_rules(
            "six-card", points={rank: 50 * it for rank, it in load_rules("six-card").card_points.items()}
        ),
    ],
    ids=["no card turns up", "too few turns", "high stakes"],
)
def test_neither_a_bonus_out_of_reach_nor_high_stakes_mislead_it(rules):
    assert golf_env.evaluate("champion", "greedy", rules, games=300, holes=1).verdict == "better"


def test_it_plays_any_rules_legally_with_finite_figures():
    agent = load_agent("generalist")
    extreme = load_rules(players=8, columns=6, points={"A": -1000, "K": 1000}, block_penalty=1000, decks=9)
    for rules in (extreme, *(load_rules(random_options(seed)) for seed in range(25))):
        agent, batch = load_agent(agent, rules), golf_env.BatchEnv(rules, 4, seed=0, encoding="scaled")
        for _ in range(40):
            assert np.isfinite(agent.values(batch.positions())).all()
            seen = batch.step(agent.act_batch(batch.positions())).observation  # which refuses an illegal move
            assert np.abs(seen).max() <= batch.engine.encoding("scaled").bound


def test_it_is_for_golf_alone():
    for agent in ("generalist", GENERALIST, load_agent("generalist")):
        with pytest.raises(InputError, match="skip-bo"):
            load_agent(agent, "skip-bo")


def test_any_rules_get_levels_hints_in_points_and_a_review_with_luck():
    coach = Coach(JOKERS_FOR_FIVE)
    assert coach.description == "Judged by champion, in expected points."
    rated = review(played(JOKERS_FOR_FIVE, ["random", *["casual"] * 3, "generalist"]), coach)
    careless, casual, *_, best = (seat.error_rate for seat in rated.seats)
    assert careless > casual > best == 0
    assert rated.luck_judged_by == "champion" and all(seat.luck for seat in rated.seats)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"columns": 1, "opening_flips": 0}, "a 3x1 grid"),
        ({"points": {"K": 100}}, "points"),
        ({"deck": dict.fromkeys("A234", 12)}, "few ranks"),
        ({"block_penalty": 200}, "blocks or sets"),
        ({"out_bonus": 30}, "going out"),
    ],
)
def test_where_it_is_weak_the_coach_is_unsure(change, cause):
    rules = load_rules("nine-card", **change)
    played_out = golf_env.advise(golf_env.Game(rules, 0).view(0), rules, rollouts=1).description
    for said in (
        Coach(rules).description,
        Coach(rules, "search").description,
        played_out,
        champion_caveat(rules),
    ):
        assert "unsure" in said and cause in said


def test_it_is_sure_of_every_recipe_and_every_preset_but_bluff():
    named = [load_rules(name) for name in golf_env.presets() if name not in ("skip-bo", "bluff")]
    named += [load_rules(recipe.preset, **recipe.options) for recipe in golf_env.RECIPES.values()]
    assert not any(map(strange_options, named)) and strange_options(load_rules("bluff"))


def test_where_it_is_unsure_luck_is_measured_by_an_agent_of_those_rules():
    rules = load_rules("mini", points={"K": 99})
    own = load_agent("champion", "mini")
    assert find_value_network(rules, [own]).info.any_rules
    own.trained_rules = rules
    assert find_value_network(rules, [own]) is own
