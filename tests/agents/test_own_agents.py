"""A user's agent can do the same however it is named, and is named in its own errors."""

import sys

import numpy as np
import pytest

import golf_env
from golf_env import AgentError, BatchEnv, InputError
from golf_env.play.coach import Coach
from tests.support import FIXTURES
from tests.support.cli import refusal

HERE = "tests.agents.test_own_agents"
FILE = FIXTURES / "agent-v1.onnx"


class Copycat:
    """The champion, with no `act`."""

    def __init__(self, rules, seed):
        champion = golf_env.load_agent("champion", rules)
        self.act_batch, self.scores, self.values = champion.act_batch, champion.scores, champion.values


def from_a_file(rules, seed):
    return golf_env.load_agent(FILE, rules)


class Quitter:
    def __init__(self, rules, seed):
        pass

    def act(self, view):
        sys.exit(0)


class Faulty(Quitter):
    def act(self, view):
        return np.stack([])


def test_a_factorys_agent_keeps_its_scores_and_its_value():
    rules, name = golf_env.load_rules("mini"), f"{HERE}:Copycat"
    own, shipped = (golf_env.evaluate(it, "greedy", rules, games=20, luck=it) for it in (name, "champion"))
    assert own.margin.mean == pytest.approx(shipped.margin.mean, abs=1e-4) != own.raw_margin.mean
    view = golf_env.Game(rules, seed=0).view(0)
    assert Coach(rules, name).rank(view) == Coach(rules, "champion").rank(view)
    wrapped = golf_env.load_agent(f"{HERE}:from_a_file", rules)
    assert (wrapped.has_scores, wrapped.scores_are_points, wrapped.has_value) == (True, False, False)
    assert wrapped.trained_rules == rules


def test_an_agent_that_exits_or_raises_is_named_with_its_line():
    for name, kind, words in [("Quitter", Quitter, "sys.exit(0)"), ("Faulty", Faulty, "ValueError")]:
        message = " ".join(refusal("eval", f"{HERE}:{name}", "--rules", "mini", "--games", 2).split())
        assert f"Agent {HERE}:{name} failed" in message and words in message
        assert f"test_own_agents.py, line {kind.act.__code__.co_firstlineno + 1})" in message


def test_bad_scores_and_values_are_the_agents_fault():
    player, positions = Copycat("mini", 0), BatchEnv("mini", 2).positions()
    player.scores = player.values = lambda positions: np.full(2, np.nan)
    agent = golf_env.load_agent(player, "mini")
    for method in (agent.scores, agent.values):
        with pytest.raises(AgentError, match="Agent Copycat must give"):
            method(positions)


def test_rules_take_options_and_default_to_the_agents_own():
    assert golf_env.load_agent("greedy", "six-card", players=3).rules == golf_env.load_rules(
        "six-card", players=3
    )
    assert golf_env.load_agent(FILE, holes=3).rules == golf_env.load_rules("mini", holes=3)
    assert golf_env.own_rules(FILE) == golf_env.load_rules("mini")
    assert golf_env.own_rules("champion") is golf_env.own_rules(f"{HERE}:Copycat") is None
    with pytest.raises(InputError, match="Did you mean 'seed'"):
        golf_env.load_agent("greedy", "mini", sede=1)


def test_a_view_gives_the_same_move_whether_or_not_it_is_the_latest():
    class Dice(golf_env.Agent):
        def act_batch(self, positions):
            return positions.random_actions(3)

    for rules in map(golf_env.load_rules, ("four-card", "skip-bo")):
        game, agents = golf_env.Game(rules, 5), [Dice("dice", rules), golf_env.load_agent("champion", rules)]
        for _ in range(30):
            earlier, latest = game.view(game.player), game.view(game.player)
            game.step(int(np.random.default_rng(len(game.history)).choice(latest.legal_actions)))
            assert [agent.act(latest) for agent in agents] == [agent.act(earlier) for agent in agents]


class Broken:
    def __init__(self, answer):
        self.answer = answer

    def act(self, view):
        return self.answer()


class BrokenInBatches(Broken):
    def act_batch(self, positions):
        return np.full(len(positions), self.answer())


@pytest.mark.parametrize("kind", [Broken, BrokenInBatches])
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: 3, "illegal action 3"),
        (lambda: float("nan"), "integer"),
    ],
)
def test_a_users_broken_agent_is_named(kind, answer, cause):
    with pytest.raises(golf_env.AgentError, match=f"Agent {kind.__name__} .*{cause}"):
        golf_env.evaluate("greedy", kind(answer), "mini", games=2)
