"""What holds for all learners alike."""

import pytest
import torch
from torch.overrides import TorchFunctionMode

from golf_training.algorithms import ALGORITHMS, learner_class
from golf_training.runs.config import resolve
from tests.support.runs import TINY


def make(algo, seed=0):
    config = resolve({"algo": algo, "rules": "mini", "params": TINY})
    return learner_class(algo)(config.rules, config.learner_settings(), seed)


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_neighbouring_seeds_share_no_deals(algo):
    deals = []
    for seed in range(3):
        learner = make(algo, seed)
        seen = set(learner.rollout.batch.seeds.tolist())
        for _ in range(3):  # until some games have been dealt anew
            learner.update(0)
        deals += seen | set(learner.rollout.batch.seeds.tolist())
    assert len(set(deals)) == len(deals) > 3 * TINY["games"]
    assert min(deals) > 2**32  # nor any with a seed that somebody would type


class NoDoubles(TorchFunctionMode):
    def __torch_function__(self, function, types, arguments=(), keywords=None):
        result = function(*arguments, **keywords or {})
        assert getattr(result, "dtype", None) != torch.float64, function
        return result


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_it_needs_nothing_that_an_apple_gpu_lacks(algo, monkeypatch):
    """That is float64, and the `foreach` kernels."""
    for check in ("_has_foreach_support", "_device_has_foreach_support"):
        monkeypatch.setattr(torch.nn.utils.clip_grad, check, lambda *_: False)
    learner = make(algo)
    with NoDoubles():
        assert learner.update(0)["loss"] != 0
