"""Each baseline with its hyperparameters. docs/suite.md says how they were chosen."""

from collections.abc import Iterator, Sequence
from typing import Any

from torch import nn

from golf_env import load_agent
from golf_env.settings import validate
from golf_env.suite import TrainingTask
from golf_env.suite.protocol import OPPONENT
from golf_training.agents.torch_agent import TorchAgent
from golf_training.algorithms.base import Learner, between
from golf_training.algorithms.dqn import DQN
from golf_training.algorithms.ppo import PPO
from golf_training.baselines.cells import CellPPO
from golf_training.baselines.gru import RecurrentPPO
from golf_training.experience.opponents import Opponents
from golf_training.precision import matmul_precision

Models = Iterator[Any]


def _train(kind: type[Learner], task: TrainingTask, seed: int, **params: Any) -> Models:
    """A built-in learner keeps its own batch of the task's games, and the task counts its steps."""
    settings: Any = validate(
        kind.Settings, params | {"encoding": task.encoding, "reward": task.reward}, "parameter"
    )
    learner = kind(task.variants, settings, seed)
    learner.use_opponents(Opponents(task.rules, [load_agent(OPPONENT, task.rules)]))
    learner.rollout.before_steps = task.spend
    agent = TorchAgent(
        learner.network, task.rules, task.encoding, kind.__name__, state_size=params.get("memory")
    )
    while task.spent + settings.games * settings.rollout <= task.steps:
        with matmul_precision("medium"):
            learner.update(task.progress)
        yield agent


def ppo(
    task: TrainingTask,
    seed: int,
    games: int = 512,
    rollout: int = 16,
    epochs: int = 2,
    minibatch: int = 1024,
    hidden: Sequence[int] = (128, 64),
    value_hidden: Sequence[int] = (64,),
    trace: float = 0.8,
    entropy: float = 0.04,
    final_entropy: float = 0.002,
    learning_rate: float = 6e-3,
) -> Models:
    yield from _train(PPO, **locals())


def ppo_gru(
    task: TrainingTask,
    seed: int,
    games: int = 512,
    rollout: int = 16,
    epochs: int = 2,
    minibatch: int = 1024,
    hidden: Sequence[int] = (128, 64),
    value_hidden: Sequence[int] = (64,),
    memory: int = 64,
    trace: float = 0.5,
    entropy: float = 0.04,
    final_entropy: float = 0.002,
    learning_rate: float = 6e-3,
) -> Models:
    yield from _train(RecurrentPPO, **locals())


def ppo_cells(
    task: TrainingTask,
    seed: int,
    games: int = 512,
    rollout: int = 16,
    epochs: int = 1,
    minibatch: int = 512,
    hidden: Sequence[int] = (128, 64),
    value_hidden: Sequence[int] = (64,),
    trace: float = 0.8,
    entropy: float = 0.02,
    final_entropy: float = 0.002,
    learning_rate: float = 3e-3,
) -> Models:
    yield from _train(CellPPO, **locals())


def dqn(
    task: TrainingTask,
    seed: int,
    games: int = 512,
    rollout: int = 8,
    replay: int = 64,
    minibatch: int = 512,
    minibatches: int = 8,
    hidden: Sequence[int] = (128, 64),
    n_step: int = 3,
    target_rate: float = 0.5,
    temperature: float = 0.3,
    learning_rate: float = 4e-3,
) -> Models:
    yield from _train(DQN, **locals())


def maskable_ppo(
    task: TrainingTask,
    seed: int,
    games: int = 512,
    n_steps: int = 16,
    n_epochs: int = 1,
    batch_size: int = 512,
    net_arch: Sequence[int] = (128, 64),
    gae_lambda: float = 0.5,
    ent_coef: float = 0.02,
    vf_coef: float = 0.05,
    learning_rate: float = 3e-3,
) -> Models:
    """sb3-contrib's, with its own policy and buffer."""
    from sb3_contrib import MaskablePPO

    from golf_training.experience.vec_env import GolfVecEnv

    model = MaskablePPO(
        "MlpPolicy",
        task.build(GolfVecEnv, games),
        learning_rate=lambda _: between(learning_rate, 0, task.progress),
        n_steps=n_steps,
        batch_size=batch_size,
        n_epochs=n_epochs,
        gamma=1.0,
        gae_lambda=gae_lambda,
        ent_coef=ent_coef,
        vf_coef=vf_coef,
        policy_kwargs={"net_arch": list(net_arch), "activation_fn": nn.ReLU},
        seed=seed,
        device="cpu",
    )
    while task.spent + games * n_steps <= task.steps:
        with matmul_precision("medium"):
            model.learn(games * n_steps, reset_num_timesteps=False)
        yield model
