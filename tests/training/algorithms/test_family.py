"""`td` on a family of rules, and from the generalist."""

import json
from random import Random

import numpy as np
import pytest
import torch

import golf_training
from golf_env import BatchEnv, InputError, load_agent, load_rules
from golf_env.games.mixed import MixedEngine
from golf_training.algorithms.settings import stated
from golf_training.algorithms.td.family import draw_family, draw_wild
from golf_training.algorithms.td.learner import TD
from golf_training.runs.config import resolve
from tests.support.runs import TINY, stop_at, tiny_run, weights, without_export  # noqa: F401

FAMILY = TINY | {
    "family": 16,
    "families": 3,
    "hard": 1,
    "steady": True,
    "encoding": "scaled",
    "shortlisted": 0.5,
}


@pytest.fixture(scope="module")
def family():
    return draw_family(24, seed=0, hard=0.5).rules


def test_a_family_follows_from_its_seed_and_varies(family):
    assert draw_family(5, seed=0).rules == family[:5] != draw_family(5, seed=1).rules
    assert not {*draw_family(5, seed=0, number=1).rules} & {*family}
    assert len({rules.brief() for rules in family}) > 12 and len({rules.cancel for rules in family}) > 3


def test_wild_rules_vary_every_option_that_bears_on_play_and_are_all_accepted():
    random = Random(0)
    drawn = [draw_wild(random) for _ in range(150)]
    assert all(len({str(it.play_options()[name]) for it in drawn}) > 1 for name in drawn[0].play_options())
    assert {(it.rows, it.columns) for it in drawn} >= {(1, 1), (3, 6)} and not any(
        it.idle_options() for it in drawn
    )
    assert min(it.out_bonus for it in drawn) < -30 and max(it.out_bonus for it in drawn) > 10


def test_games_of_many_shapes_play_in_one_batch_as_they_would_alone(family):
    mixed = BatchEnv(MixedEngine(family), 12, seed=0, encoding="general")
    alone = [BatchEnv(mixed.rules_of(game), 1, encoding="general") for game in range(len(mixed))]
    for batch, seed in zip(alone, mixed.seeds.tolist(), strict=True):
        batch.reset(seeds=[seed])
    playing, holes = set(range(len(mixed))), 0
    for _ in range(120):
        actions = mixed.positions().greedy_actions()
        out = mixed.step(actions)
        for game in sorted(playing):
            own = alone[game].step(actions[game : game + 1])
            assert (out.rewards[game, : own.rewards.shape[1]] == own.rewards[0]).all()
            holes += own.hole_ended[0]
            if own.done[0]:
                playing.remove(game)
            else:
                assert (out.observation[game, : own.observation.shape[1]] == own.observation[0]).all()
    assert holes > 10


def test_a_shortlist_drops_many_rows_and_seldom_the_best(family):
    kept, found, losses = 0, 0, []
    for rules in family[1:9]:
        batch, agent = BatchEnv(rules, 16, seed=0, encoding="general"), load_agent("generalist", rules)
        for _ in range(40):
            positions = batch.positions()
            scores, moves = agent.scores(positions), positions.observe_moves("general", hurried=True)
            found, kept = found + len(positions.observe_moves("general").rows), kept + len(moves.rows)
            listed = np.full_like(scores, -np.inf)
            listed[moves.owners, moves.actions] = scores[moves.owners, moves.actions]
            drawn = batch.field("phase") == 2
            losses += (scores.max(axis=1) - listed.max(axis=1))[drawn].tolist()
            batch.step(scores.argmax(axis=1))
    assert kept < 0.85 * found and np.mean(losses) < 0.05


@pytest.mark.usefixtures("without_export")
def test_a_family_run_resumes_exactly_and_takes_no_opponents(tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    settings = {"params": FAMILY, "steps": 1200, "eval_games": 0}
    tiny_run(tmp_path / "whole", **settings)
    with pytest.raises(KeyboardInterrupt):
        tiny_run(tmp_path / "cut", report=stop_at(0.5, interrupt), **settings)
    tiny_run(tmp_path / "cut", resume=True, **settings)
    assert torch.equal(weights(tmp_path / "whole"), weights(tmp_path / "cut"))
    dealt = golf_training.find_checkpoint(tmp_path / "cut").read("training")["learner"]["curriculum"]
    assert dealt["number"] == 2 and json.loads(dealt["weak"])
    with pytest.raises(InputError, match="self-play"):
        tiny_run(tmp_path / "against", opponents="greedy", **settings)
    with pytest.raises(InputError, match="give family too"):
        tiny_run(tmp_path / "alone", params=FAMILY | {"family": 0})


@pytest.mark.parametrize(
    ("cancel", "encoding"),
    [("full-column", "afterstates"), ("any-pair", "general"), ("full-line", "general")],
)
def test_td_reads_general_where_afterstates_is_blind(cancel, encoding):
    config = resolve({"algo": "td", "cancel": cancel})
    assert TD.choose_encoding(config.problem, config.learner_settings()) == encoding
    later = {"encoding", "family", "families", "hard", "steady", "shortlisted", "lookahead", "bfloat16"}
    assert not stated(config.learner_settings()).keys() & later  # or jobs would rerun


@pytest.mark.usefixtures("without_export")
def test_training_from_the_generalist_starts_with_its_play(tmp_path):
    rules = load_rules("four-card", players=3, flip_turn=True)
    settings = {"rules": rules, "init": "generalist", "steps": 200, "evaluations": 0, "final_games": 0}
    golf_training.train(settings, out=tmp_path, params={"learning_rate": 0, "games": 4})
    started, positions = (
        golf_training.find_checkpoint(tmp_path).load_agent(),
        BatchEnv(rules, 8, 0).positions(),
    )
    expected = load_agent("generalist", rules).scores(positions)
    np.testing.assert_allclose(started.scores(positions), expected, atol=1e-3)
    assert not started.network.any_rules


@pytest.mark.usefixtures("without_export")
def test_a_network_on_scaled_gives_twice_the_points_for_twice_the_stakes(tmp_path):
    tiny_run(tmp_path, params=TINY | {"encoding": "scaled"}, steps=400, eval_games=0)
    network = golf_training.find_checkpoint(tmp_path).load_agent().network
    seen, masks = map(torch.from_numpy, BatchEnv("mini", 8, 0).positions().observe("scaled"))
    (scores, values), (doubled, doubled_values) = network(seen, masks), network(2 * seen, masks)
    assert torch.equal(doubled[masks == 1], 2 * scores[masks == 1]) and scores[masks == 1].abs().min() > 0
    assert torch.equal(doubled_values, 2 * values)


@pytest.mark.usefixtures("without_export")
@pytest.mark.parametrize("encoding", ["general", "scaled"])
def test_a_network_grows_into_a_wider_one_on_scaled_that_plays_as_it_would_without_biases(tmp_path, encoding):
    rules = load_rules("mini", points={"A": 9})  # of a usual size, where the unit is 1
    settings = {"steps": 200, "eval_games": 0, "rules": rules}
    tiny_run(tmp_path / "first", params=TINY | {"encoding": encoding}, **settings)
    wider = TINY | {"encoding": "scaled", "hidden": [40], "value_hidden": [130, 64], "learning_rate": 0}
    settings["init"] = tmp_path / "first"
    tiny_run(tmp_path / "second", params=wider, **settings)
    first, second = (golf_training.find_checkpoint(tmp_path / it).load_agent() for it in ("first", "second"))
    first.network.without_biases()
    positions = BatchEnv(rules, 8, 0).positions()
    assert second.encoding == "scaled"
    np.testing.assert_allclose(second.scores(positions), first.scores(positions), atol=1e-4)
    np.testing.assert_allclose(second.values(positions), first.values(positions), atol=1e-4)
    with pytest.raises(InputError, match="another shape"):
        tiny_run(tmp_path / "narrower", params=wider | {"hidden": [4]}, **settings)
