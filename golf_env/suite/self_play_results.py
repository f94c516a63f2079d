"""How runs on the self-play tasks become figures, and the baselines' runs that come with the package."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from golf_env.evaluation.over_seeds import Statistic, geometric_mean
from golf_env.plumbing.display import Table
from golf_env.suite.protocol import BaseTask
from golf_env.suite.results import SuiteResults

SHIPPED = Path(__file__).with_name("self_play.json")


class SelfPlayResults(SuiteResults):
    family, metric, better = "self-play", "exploitability", -1

    @staticmethod
    def file() -> Path:
        return SHIPPED

    def on_task(self, runs: ArrayLike, played: BaseTask) -> Statistic:
        return geometric_mean([runs])

    def comparable(self, runs: ArrayLike, played: BaseTask) -> Any:
        return np.divide(runs, self.bots["random"][played.id][0])

    def overall(self, strata: Sequence[ArrayLike], chosen: Sequence[BaseTask]) -> Statistic:
        """The geometric mean of each task's share of `random`'s exploitability."""
        return geometric_mean([self.comparable(*each) for each in zip(strata, chosen, strict=True)])

    def as_table(self) -> Table:
        names, lines = self._columns()
        rows = []
        for line, found in lines.items():
            rows.append([line, *(f"{each.value:.4f}" if each else "-" for each in found)])
            if any(
                ends := [
                    "{:.4f} to {:.4f}".format(*it[1:]) if it and it.low != it.high else "" for it in found
                ]
            ):
                rows.append(["", *ends])
        title = (
            "Exact exploitability in points, as geometric means over seeds with 95% intervals. Lower is "
            "better.\nOverall is the geometric mean of each task's share of random's."
        )
        return Table(title, ["", *names], rows)
