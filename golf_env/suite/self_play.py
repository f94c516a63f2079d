"""A self-play task: the algorithm plays every seat, and its policy's exploitability is worked out exactly."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from golf_env.adapters import TableEnv
from golf_env.agents.policy import PolicyAgent, is_policy
from golf_env.evaluation.exploitability import exploit
from golf_env.games.rng import seed_within
from golf_env.plumbing.arrays import Indices
from golf_env.plumbing.settings import check_seed
from golf_env.positions import BatchEnv
from golf_env.suite.protocol import Allowance, BaseTask


@dataclass(frozen=True, repr=False, eq=False)
class SelfPlayTask(BaseTask):
    """A step is one decision of any seat."""

    family = "self-play"

    def make_batch(self, num_games: int, seed: int | None = None, **options: Any) -> BatchEnv:
        return BatchEnv(self.rules, num_games, seed, **self.settings(options, "threads"))

    def make_table(self, **options: Any) -> TableEnv:
        """What PettingZoo makes from the task's id."""
        return TableEnv(self.rules, **self.settings(options, "render_mode", "render_seat"))

    def exploitability(self, policy: Any) -> float:
        """What a best response wins from it, in points, as the mean over the two seats.

        `policy(observations, action_masks)` takes many rows, and returns each move's probability. It may
        also be whatever `load_agent` takes.
        """
        agent = PolicyAgent(policy, self.rules, self.encoding) if is_policy(policy) else policy
        return exploit(agent, self.rules, method="exact").exploitability

    def training(self, seed: int) -> "SelfPlayTraining":
        """What an algorithm is handed for one run."""
        return SelfPlayTraining(self, seed)


class _CountedBatch(BatchEnv):
    spend: Callable[[int], None]

    def _check(self, rows: Indices, actions: Indices) -> None:
        """Every move passes through here just before it is made."""
        super()._check(rows, actions)
        self.spend(len(rows))


class SelfPlayTraining(Allowance):
    """One run's share of a self-play task. Its batches count against one budget."""

    def make_batch(self, num_games: int, seed: int | None = 0, **options: Any) -> BatchEnv:
        """Its deals follow from the run's seed, and differ from those of the run's other batches."""
        deals = seed_within(self._next_deals(), check_seed(seed or 0))
        batch = _CountedBatch(self.rules, num_games, deals, **self._task.settings(options, "threads"))
        batch.spend = self.spend
        return batch
