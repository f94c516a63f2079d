"""Each learner really learns, from its own seat's rewards, on any rules."""

import copy
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytest
import torch

import golf_env
from golf_env.batch import Outcome
from golf_env.evaluation.match import evaluate
from golf_env.plumbing.settings import validate
from golf_training.agents.torch_agent import TorchAgent
from golf_training.algorithms.base import Learner
from golf_training.algorithms.dqn import DQN
from golf_training.algorithms.ppo import PPO
from golf_training.algorithms.td.actor import Actor, Played
from golf_training.algorithms.td.learner import TD
from golf_training.experience.games import Games
from golf_training.experience.opponents import Opponents
from golf_training.problems.on_rules import OnRules

LEARNERS = {"td": TD, "ppo": PPO, "dqn": DQN}
VARIANTS = [
    pytest.param("td", {}, id="td"),
    pytest.param("ppo", {}, id="ppo"),
    pytest.param("dqn", {}, id="dqn"),
    pytest.param("ppo", {"encoding": "features"}, id="ppo-features"),
    pytest.param("dqn", {"encoding": "features"}, id="dqn-features"),
]
TINY = {"games": 16, "rollout": 24, "minibatch": 64, "hidden": [16]}


@pytest.fixture(autouse=True)
def one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def make(algo: str, rules: golf_env.Rules, seed: int = 0, **params: Any) -> Learner:
    kind = LEARNERS[algo]
    return kind(OnRules(rules), validate(kind.Settings, params), seed)


def weights(learner: Learner) -> torch.Tensor:
    return torch.nn.utils.parameters_to_vector(learner.network.parameters()).detach().clone()


@functools.cache
def margin_over_random(agent: Any) -> float:
    return evaluate(agent, "random", "mini", games=4000).margin.mean


def skill_after_training(algo: str, params: dict[str, Any], steps: int = 80_000) -> float:
    """The margin over `random` on mini, as a share of `greedy`'s."""
    rules = golf_env.load_rules("mini")
    learner = make(algo, rules, minibatch=256, **params)
    while learner.steps < steps:
        learner.update(learner.steps / steps)
    agent = TorchAgent(learner.network, rules, learner.encoding)
    return margin_over_random(agent) / margin_over_random("greedy")


@pytest.mark.parametrize(("algo", "params"), VARIANTS)
def test_it_learns_mini(algo: str, params: dict[str, Any]) -> None:
    steps = 300_000 if params else 80_000  # flat features learn more slowly
    assert skill_after_training(algo, params, steps) > 0.8


@pytest.mark.parametrize("algo", LEARNERS)
def test_it_learns_to_lose_if_rewards_go_to_the_wrong_seat(
    algo: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    step = Games.step

    def rotated(rollout: Games, *moves: Any) -> Outcome:
        outcome = step(rollout, *moves)
        return outcome._replace(rewards=np.roll(outcome.rewards, 1, axis=1))

    monkeypatch.setattr(Games, "step", rotated)
    assert skill_after_training(algo, {}, 40_000) < 0


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_it_learns_from_wins_alone(algo: str) -> None:
    assert skill_after_training(algo, {"reward": "win"}) > 0.8


def test_looking_ahead_takes_more_noise_out_of_the_rewards_and_keeps_their_mean() -> None:
    rules = golf_env.load_rules("mini")
    network, results = make("td", rules, hidden=[128, 64], minibatch=256), {}
    for update in range(12):
        network.update(update / 12)
    for lookahead in (False, True):
        learner = make("td", rules, 1, games=2000, rollout=24, lookahead=lookahead)
        played = Played(learner.games.batch, learner.settings)
        actor = Actor(learner.games, learner.settings, np.random.default_rng(0))
        actor.play(played, network.network.frozen(), 0.01)
        in_first_hole = played.ends.cumsum(axis=0) - played.ends == 0
        rewards = np.take_along_axis(played.rewards, played.players[None, 0, :, None], axis=2)[..., 0]
        results[lookahead] = (rewards * in_first_hole).sum(axis=0)
    plain, ahead = results[False], results[True]  # of the same games
    assert ahead.var() < 0.9 * plain.var()
    assert abs((ahead - plain).mean()) < 4 * (ahead - plain).std() / len(plain) ** 0.5


@pytest.mark.parametrize("preset", ["mini", "four-card"])
def test_looking_ahead_copes_with_steps_that_show_no_card(preset: str) -> None:
    learner = make("td", golf_env.load_rules(preset), games=1, rollout=60, minibatch=8, lookahead=True)
    assert learner.update(0)["loss"] > 0 and weights(learner).isfinite().all()


@pytest.mark.parametrize(("players", "params"), [(3, {}), (2, {"family": 5})])
def test_looking_ahead_is_for_two_players(players: int, params: dict[str, Any]) -> None:
    with pytest.raises(golf_env.InputError, match="lookahead needs"):
        make("td", golf_env.load_rules("mini", players=players), lookahead=True, **params)


@pytest.mark.parametrize(("preset", "players"), [("nine-card", 3), ("four-card", 2), ("four-card", 5)])
@pytest.mark.parametrize(("algo", "params"), VARIANTS)
def test_it_trains_on_other_rules(algo: str, params: dict[str, Any], preset: str, players: int) -> None:
    learner = make(algo, golf_env.load_rules(preset, players=players), **TINY, **params)
    before = weights(learner)
    for update in range(4):
        metrics = learner.update(update / 4)
    assert metrics["loss"] != 0 and np.isfinite(list(metrics.values())).all()
    assert weights(learner).isfinite().all() and not weights(learner).equal(before)


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_an_update_with_no_finished_decision_changes_nothing(algo: str) -> None:
    learner = make(algo, golf_env.load_rules("nine-card"), games=1, rollout=1)
    before = weights(learner)
    learner.update(0)
    assert weights(learner).equal(before)


@pytest.mark.parametrize("opponents", [[], ["greedy"]], ids=["self-play", "greedy"])
@pytest.mark.parametrize(("algo", "params"), [("ppo", {}), ("dqn", {"replay": 60})])
@pytest.mark.parametrize("updates", [0, 1, 3])  # the replay is empty, part full, or has wrapped round
def test_a_restored_learner_goes_on_exactly(
    algo: str, params: dict[str, Any], opponents: list[str], updates: int
) -> None:
    rules = golf_env.load_rules("four-card", players=3, holes=2)
    first, second = (make(algo, rules, seed, **TINY, **params) for seed in (1, 2))
    for learner in (first, second):
        learner.use_opponents(Opponents(rules, [golf_env.load_agent(name, rules) for name in opponents]))
    for _ in range(updates):
        first.update(0.1)
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    for progress in (0.3, 0.5, 0.7):
        assert first.update(progress) == second.update(progress)
    assert first.steps == second.steps and weights(first).equal(weights(second))


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"encoding": "afterstate"}, "afterstates"),
        ({"reward": "points"}, "reward must be"),
        ({"games": 1000, "rollout": 100_000, "replay": 100_000}, "the limit is 8 GiB"),
    ],
)
def test_bad_settings_are_refused(algo: str, params: dict[str, Any], message: str) -> None:
    params = {key: value for key, value in params.items() if key != "replay" or algo == "dqn"}
    with pytest.raises(golf_env.InputError, match=message):
        make(algo, golf_env.load_rules("nine-card"), **params)
