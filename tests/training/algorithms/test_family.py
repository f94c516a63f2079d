"""`td` on a family of rules, and from the generalist."""

import numpy as np
import pytest
import torch

import golf_training
from golf_env import BatchEnv, InputError, load_agent, load_rules
from golf_env.games.mixed import MixedEngine
from golf_training.algorithms.settings import stated
from golf_training.algorithms.td.family import draw_family
from golf_training.algorithms.td.learner import TD
from golf_training.runs.config import resolve
from tests.support.runs import TINY, stop_at, tiny_run, weights, without_export  # noqa: F401

FAMILY = TINY | {"family": 12, "shortlisted": 0.5}


@pytest.fixture(scope="module")
def family():
    return draw_family(24, seed=0)


def test_a_family_follows_from_its_seed_and_varies(family):
    assert draw_family(5, seed=0) == family[:5] != draw_family(5, seed=1)
    assert len({rules.brief() for rules in family}) > 12 and len({rules.cancel for rules in family}) > 3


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
    with pytest.raises(InputError, match="self-play"):
        tiny_run(tmp_path / "against", opponents="greedy", **settings)


@pytest.mark.parametrize(
    ("cancel", "encoding"),
    [("full-column", "afterstates"), ("any-pair", "general"), ("full-line", "general")],
)
def test_td_reads_general_where_afterstates_is_blind(cancel, encoding):
    config = resolve({"algo": "td", "cancel": cancel})
    assert TD.choose_encoding(config.problem, config.learner_settings()) == encoding
    later = {"encoding", "family", "shortlisted", "lookahead", "bfloat16"}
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
