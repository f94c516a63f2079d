"""The self-play tasks: their games, their budgets, and what they ask of a policy."""

import copy

import numpy as np
import pettingzoo
import pytest

import golf_env
from golf_env import AgentError, IllegalAction, InputError, suite
from golf_env.evaluation.over_seeds import geometric_mean
from tests.support.cli import golf, golf_json

BLUFF = suite.task("bluff")


def uniform(observations, masks):
    return masks / masks.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("name", ["bluff", "bluff-long", "bluff-wide", "private"])
def test_a_tasks_table_and_batch_show_the_same_game(name):
    task = suite.task(name)
    assert name in suite.tasks("self-play") and name not in suite.tasks() and suite.task(task.id) is task
    batch, table = task.make_batch(1, seed=0), pettingzoo.make("aec", task.id)
    out = batch.reset()
    table.reset(seed=int(batch.seeds[0]))
    while not out.done[0]:
        assert np.array_equal(table.last()[0]["observation"], out.observation[0])
        assert out.observation.shape == (1, task.layout.size) and "played" in task.layout.shapes
        table.step(action := int(out.action_mask[0].argmax()))
        out = batch.step([action])
    assert list(table.rewards.values()) == out.rewards[0].tolist()


def test_a_task_is_fixed():
    for make in (lambda **it: BLUFF.make_batch(2, **it), lambda **it: pettingzoo.make("aec", BLUFF.id, **it)):
        with pytest.raises(InputError, match="takes no encoding"):
            make(encoding="features")
    with pytest.raises(InputError, match="Did you mean 'self-play'"):
        suite.tasks("selfplay ")


def test_a_runs_batches_share_one_budget_and_no_deal():
    run = BLUFF.training(0)
    first, second = run.make_batch(4, seed=0), run.make_batch(4, seed=0)
    other, again = (BLUFF.training(seed).make_batch(4, seed=0) for seed in (1, 0))
    assert len({*first.seeds, *second.seeds, *other.seeds}) == 12 and (again.seeds == first.seeds).all()
    run.steps = 10
    first.step([0] * 4)
    copy.deepcopy(second).advance([1, 2, 3], [0] * 3)
    with pytest.raises(IllegalAction):
        second.advance([0], [4])
    before = second.get_state()
    with pytest.raises(suite.BudgetSpent):
        second.step([0] * 4)
    assert run.spent == 7 and np.array_equal(second.get_state(), before)


def test_a_policy_and_an_agent_are_measured_exactly():
    assert BLUFF.exploitability(uniform) == pytest.approx(4.3532, abs=1e-4)
    assert BLUFF.exploitability(golf_env.load_agent("greedy", "bluff")) == pytest.approx(2.5919, abs=1e-4)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda chances: chances.argmax(axis=1), "shape"),
        (lambda chances: chances * np.nan, "NaN"),
        (lambda chances: chances - 1, "negative"),
        (lambda chances: np.full_like(chances, 1 / 8), "illegal move"),
        (lambda chances: chances * 2, "sum to 1"),
        (lambda chances: chances.missing, "AttributeError"),
    ],
)
def test_what_is_no_distribution_over_the_legal_moves_is_refused(spoil, words):
    def spoilt(observations, masks):
        return spoil(uniform(observations, masks))

    with pytest.raises(AgentError, match=f"spoilt .*{words}"):
        BLUFF.exploitability(spoilt)


def test_the_geometric_means_interval_stays_above_zero_and_covers():
    random = np.random.default_rng(0)
    found = [
        geometric_mean(np.exp(random.normal([[-3], [0], [3]], [[2], [1], [0.1]], (3, 5)))) for _ in range(60)
    ]
    assert all(each.low > 0 for each in found)
    assert np.mean([each.low < 1 < each.high for each in found]) >= 0.9
    assert geometric_mean([[1, 4], [8, 8, 8]]).value == pytest.approx(4)


def test_the_bots_stand_beside_the_baselines():
    listed, printed = golf_json("suite"), golf("suite").out
    assert list(listed["bots"]["greedy"]) == suite.tasks() and "greedy" not in listed["overall"]
    assert list(listed["self_play"]) == suite.tasks("self-play") and "sees more" in printed
    greedy = suite.task("basic").score("greedy", games=2000)
    assert listed["bots"]["greedy"]["basic"]["score"] == pytest.approx(greedy.mean, abs=2 * greedy.half_width)
    for bot in ("random", "greedy"):
        figure = listed["self_play_bots"][bot]["bluff"]["exploitability"]
        assert figure == pytest.approx(BLUFF.exploitability(bot), abs=1e-5) and f"{figure:.4f}" in printed
