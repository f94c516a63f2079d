"""What holds for all learners alike."""

import math

import pytest
import torch
from torch.overrides import TorchFunctionMode

from golf_env import Game, load_rules
from golf_training.algorithms import learner_class
from golf_training.runs.config import resolve
from tests.support.runs import TINY


def make(algo, seed=0):
    config = resolve({"algo": algo, "rules": "mini", "params": TINY})
    return learner_class(algo)(config.problem, config.learner_settings(), seed)


@pytest.mark.parametrize("algo", ["td", "ppo", "dqn", "sb3-ppo"])
def test_neighbouring_seeds_share_no_deals(algo):
    deals = []
    for seed in range(3):
        learner = make(algo, seed)
        seen = set(learner.games.batch.seeds.tolist())
        for _ in range(3):  # until some games have been dealt anew
            learner.update(0)
        deals += seen | set(learner.games.batch.seeds.tolist())
    assert len(set(deals)) == len(deals) > 3 * TINY["games"]
    assert min(deals) > 2**32  # nor any with a seed that somebody would type


@pytest.mark.parametrize("algo", ["td", "ppo", "dqn", "sb3-ppo"])
def test_it_trains_on_house_rules(algo):
    rules = load_rules("mini", flip_turn=True, replace="face-down", cancel="any-pair", out_double=True)
    config = resolve({"algo": algo, "rules": rules, "params": TINY})
    assert math.isfinite(learner_class(algo)(config.problem, config.learner_settings(), 0).update(0)["loss"])


def test_td_values_the_discard_by_its_legal_replacements_alone():
    rules = load_rules("mini", replace="face-down", opening_flips=1)
    config, game = resolve({"algo": "td", "rules": rules, "params": TINY}), Game(rules, 0)
    learner = learner_class("td")(config.problem, config.learner_settings(), 0)
    learner.network.head[-1].bias.data -= 5  # so that every move scores less than a blank row's 0
    for _ in range(2):
        game.step(game.legal_actions()[0])
    seen = game.observe(0, learner.encoding)
    scores, _ = learner.network(*(torch.tensor(seen[key])[None] for key in ("observation", "action_mask")))
    assert -1000 < scores[0, 1] < 0


class NoDoubles(TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), keywords=None):
        result = function(*arguments, **keywords or {})
        assert getattr(result, "dtype", None) != torch.float64, function
        return result


@pytest.mark.parametrize("algo", ["td", "ppo", "dqn", "sb3-ppo"])
def test_it_needs_nothing_that_an_apple_gpu_lacks(algo, monkeypatch):
    """That is float64, and the `foreach` kernels."""
    for check in ("_has_foreach_support", "_device_has_foreach_support"):
        monkeypatch.setattr(torch.nn.utils.clip_grad, check, lambda *_: False)
    learner = make(algo)
    with NoDoubles():
        assert learner.update(0)["loss"] != 0
