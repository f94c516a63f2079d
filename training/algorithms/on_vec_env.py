"""What the learners share that hand their work to a MaskablePPO of sb3-contrib, on `GolfVecEnv`.

Such a one learns from one seat of each game. In self-play, its network samples the moves of the others.
"""

from abc import abstractmethod
from typing import Any, ClassVar

from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from golf_env import InputError, Positions
from golf_env.batch import MAX_BYTES
from golf_env.plumbing.arrays import Indices
from golf_training.agents.torch_agent import TorchAgent
from golf_training.algorithms.base import Learner
from golf_training.experience.opponents import Opponents
from golf_training.experience.vec_env import GolfVecEnv
from golf_training.networks.scorers import sample_actions

_METRICS = {
    "loss": "policy_gradient_loss",
    "value_loss": "value_loss",
    "kl": "approx_kl",
    "clipped": "clip_fraction",
}


class OnVecEnv(Learner):
    can_shorten = True
    scratch = ("model", "_first_deal", "_progress")
    Env: ClassVar[type[GolfVecEnv]] = GolfVecEnv
    _first_deal: int

    @abstractmethod
    def make_model(self) -> MaskablePPO: ...

    def make_games(self) -> Any:
        """They are saved and restored as `Games` are."""
        options = {"reward": self.reward, "shaping": self.basics.shaping, "encoding": self.encoding}
        self.env = self.problem.environment(self.Env, self.basics.games, self.seed, **options)
        if (size := 4 * self.basics.games * self.settings.rollout * self.env.layout.size) > MAX_BYTES:
            raise InputError(f"A rollout needs {size / 2**30:.0f} GiB, and the limit is 8 GiB. Lower games.")
        return self.env.games

    def make_optimizer(self) -> Any:
        self._progress = 0.0
        self.model = self.make_model()
        self.model.set_logger(Logger(None, []))
        if self._leaves_one(self.settings.rollout):
            raise InputError("games times rollout must not leave a last minibatch of a single step.")
        return self.model.policy.optimizer

    def use_opponents(self, opponents: Opponents) -> None:
        seated = opponents if opponents.agents else Opponents(self.rules, [_Mirror(self)])
        self.env.games.use_opponents(seated)
        self.env.games.reset(self._first_deal)

    def update(self, progress: float) -> dict[str, float]:
        model, games, self._progress = self.model, self.env.games, progress
        rollout = self.settings.rollout + self._leaves_one(self.settings.rollout)
        model.n_steps = model.rollout_buffer.buffer_size = rollout
        # Without a last observation, `learn` would reset the games, restored ones too.
        model._last_obs, model._last_episode_starts = games.observe()[0], games.hole_ended
        model.num_timesteps = self.steps
        model.learn(self.basics.games * rollout, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        logged = model.logger.name_to_value
        metrics = {name: float(logged[f"train/{theirs}"]) for name, theirs in _METRICS.items()}
        return metrics | {"entropy": -float(logged["train/entropy_loss"])}

    def _leaves_one(self, rollout: int) -> bool:
        """A lone advantage in the last minibatch has no spread to be divided by."""
        return self.basics.games * rollout % (self.model.batch_size or 1) == 1


class _Mirror(TorchAgent):
    """The learner as its own opponent, drawing its moves just as it does in its own seat."""

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner.network, learner.rules, learner.encoding, "self")
        self._random = learner.random
        self._spend = learner.games.before_steps if learner.problem.counts_every_seat else None

    def act_batch(self, positions: Positions) -> Indices:
        if self._spend:
            self._spend(len(positions))
        return sample_actions(self.scores(positions), positions.action_masks(), 1, self._random)
