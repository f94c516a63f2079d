"""Copies of a user's agent never repeat each other's draws, and a seed repeats them all."""

import pickle
import random

import numpy as np
import pytest

import golf_env
from golf_env.evaluation import deals
from golf_env.parallel.jobs import SerialBackend

DRAWS = []


def torch_generator():
    return pytest.importorskip("torch").Generator()


class Forgetful:
    def __init__(self, generator):
        self.parts = {"deep": [generator]}

    def act(self, view):
        (generator,) = self.parts["deep"]
        if hasattr(generator, "random"):
            DRAWS.append(generator.random())
        else:
            DRAWS.append(pytest.importorskip("torch").rand(1, generator=generator, dtype=float).item())
        return view.legal_actions[int(DRAWS[-1] * len(view.legal_actions))]


class Resetting(Forgetful):
    def reset(self):
        pass


class Sending(SerialBackend):
    """Each job is a copy, as on a worker."""

    def run(self, function, jobs):
        return super().run(function, (pickle.loads(pickle.dumps(job)) for job in jobs))


@pytest.mark.parametrize(("kind", "backend"), [(Resetting, None), (Forgetful, Sending())])
@pytest.mark.parametrize(
    "make", [random.Random, np.random.default_rng, np.random.RandomState, torch_generator]
)
def test_copies_draw_apart(kind, backend, make, monkeypatch):
    monkeypatch.setattr(deals, "GAMES_PER_JOB", 4)

    def draws(seed):
        DRAWS.clear()
        agent = kind(make())
        golf_env.evaluate(agent, agent, "mini", games=8, seed=seed, luck=False, backend=backend)
        return DRAWS.copy()

    first, other = draws(0), draws(1)
    assert len({*first, *other}) == len(first) + len(other) > 32
    assert draws(0) == first


def heedless(rules, seed):
    return Resetting(random.Random(0))


def test_the_instances_of_a_factory_that_ignores_its_seed_draw_apart():
    DRAWS.clear()
    golf_env.evaluate(f"{__name__}:heedless", "greedy", "mini", games=8, luck=False)
    assert len(set(DRAWS)) == len(DRAWS) > 16
