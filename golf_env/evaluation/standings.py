"""A tournament's result, and what follows from it beyond doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from golf_env.evaluation.provenance import Provenance
from golf_env.evaluation.statistics import ROUNDING, Estimate, t_95
from golf_env.games.base import Rules
from golf_env.plumbing.display import Table, Tabular


class Regression(NamedTuple):
    earlier: str
    later: str
    margin: Estimate  # by which the earlier wins


@dataclass(frozen=True, repr=False)
class Standings(Tabular):
    """Agents are in order of rating, best first."""

    rules: Rules
    names: tuple[str, ...]
    ratings: tuple[Estimate, ...]  # the difference of two predicts their cross-table entry
    cross_table: tuple[tuple[Estimate, ...], ...]  # the row's agent against copies of the column's
    head_to_head: tuple[tuple[Estimate, ...], ...]  # the same, less the reverse, halved
    behind_leader: dict[str, Estimate] = field(hash=False)
    steps: dict[str, int] = field(hash=False)  # of a run's checkpoints, in their order
    unit: str
    anchor: str | None  # the agent rated 0. With none, the ratings have a mean of 0
    games: int  # per match
    luck_corrected_by: str | None
    provenance: Provenance = field(compare=False)
    failed: dict[str, str] = field(default_factory=dict, hash=False)  # the entrants left out, and why

    @property
    def leader(self) -> str:
        """The highest rated of those that nobody beats. A rating also rewards beating the weak by more."""
        unbeaten = (name for name in self.names if all(name not in losers for losers in self.beaten.values()))
        return next(unbeaten, self.names[0])

    @property
    def level_with_leader(self) -> list[str]:
        """The others that cannot be told from it."""
        others = (name for name in self.names if name != self.leader and self.leader not in self.beaten[name])
        return [name for name in others if not self._beyond_doubt(self.behind_leader[name])]

    @cached_property
    def beaten(self) -> dict[str, dict[str, Estimate]]:
        """Whom each entrant beats head to head beyond doubt, and by how much."""
        return {
            name: {rival: lead for rival, lead in self._by_name(row).items() if self._beyond_doubt(lead)}
            for name, row in self._by_name(self.head_to_head).items()
        }

    @property
    def regressions(self) -> list[Regression]:
        """Each checkpoint that loses to an earlier one, with the one that beats it by most."""
        order, found = list(self.steps), []
        for place, later in enumerate(order):
            losses = [
                Regression(earlier, later, self.beaten[earlier][later])
                for earlier in order[:place]
                if later in self.beaten[earlier]
            ]
            found += sorted(losses, key=lambda loss: loss.margin.mean)[-1:]
        return found

    @property
    def cycles(self) -> list[list[str]]:
        """Each name beats the next, and the last the first. An entrant that is in any cycle is in one."""
        found: list[list[str]] = []
        for name in self.names:
            if not any(name in cycle for cycle in found) and (cycle := self._shortest_cycle(name)):
                found.append(cycle)
        return found

    def _shortest_cycle(self, start: str) -> list[str] | None:
        chains, reached = [[start]], {start}
        for chain in chains:  # which grows, breadth first
            if start in (losers := self.beaten[chain[-1]]):
                return chain
            chains += [[*chain, loser] for loser in losers if loser not in reached]
            reached.update(losers)
        return None

    def _beyond_doubt(self, lead: Estimate) -> bool:
        """Any entrant could have come top, so every pair counts: by its ratings, and by its own match."""
        count, freedom = len(self.names), max(self.games // self.rules.players - 1, 1)
        comparisons = count * (count - 1) if count > 2 else 1
        return lead.mean > lead.half_width * t_95(freedom, comparisons) / t_95(freedom) + ROUNDING

    def _by_name(self, cells: Sequence[Any]) -> dict[str, Any]:
        return dict(zip(self.names, cells, strict=True))

    def findings(self) -> list[str]:
        level = "; ".join(self.level_with_leader)
        rest = f"These cannot be told from it: {level}." if level else "Every other is behind, beyond doubt."
        if winners := [name for name in self.names if self.leader in self.beaten[name]]:
            rest = f"Everybody loses to somebody, and it to {'; '.join(winners)}."
        lines = [f"The leader is {self.leader}. {rest}"]
        lines += [f"Regression: {b} loses to {a}, by {lead.brief()}." for a, b, lead in self.regressions]
        lines += [f"Cycle: {' beats '.join([*cycle, cycle[0]])}." for cycle in self.cycles]
        return lines + ["No regression or cycle shows."] * (len(lines) == 1 and len(self.steps) > 1)

    def as_table(self) -> Table:
        zero = f"{self.anchor} is 0" if self.anchor else "the mean is 0"
        title = [
            *self.findings(),
            *[f"Left out after failing: {', '.join(self.failed)}."] * bool(self.failed),
            f"Ratings in {self.unit} ({zero}), and gaps to the leader with paired 95% intervals.",
            f"Then each row against each column, over {self.games:,} games.",
        ]
        rows = []
        for index, (name, rating) in enumerate(self._by_name(self.ratings).items()):
            cells = [f"{cell.mean:+.2f}" for cell in self.cross_table[index]]
            cells[index] = "-"
            gap = self.behind_leader[name].brief() if name != self.leader else "-"
            rows.append([f"{index + 1}. {name}", f"{rating.mean:+.2f}", gap, *cells])
        ranks = (str(rank + 1) for rank in range(len(rows)))
        return Table("\n".join(title), ["", "rating", "behind by", *ranks], rows)

    def to_dict(self) -> dict[str, Any]:
        def figures(cells: Sequence[Estimate], ci: bool = False) -> dict[str, Any]:
            return self._by_name([list(cell.interval) if ci else cell.mean for cell in cells])

        def margin(lead: Estimate) -> dict[str, Any]:
            return {"margin": lead.mean, "margin_ci": list(lead.interval)}

        plain = "leader level_with_leader cycles steps unit anchor games luck_corrected_by failed provenance"
        return {
            "ratings": figures(self.ratings),
            "ratings_ci": figures(self.ratings, ci=True),
            "cross_table": self._by_name([figures(row) for row in self.cross_table]),
            "cross_table_ci": self._by_name([figures(row, ci=True) for row in self.cross_table]),
            "behind_leader": {name: margin(gap) for name, gap in self.behind_leader.items()},
            "regressions": [found._asdict() | margin(found.margin) for found in self.regressions],
            **{key: getattr(self, key) for key in plain.split()},
            "rules": self.rules.to_dict(),
        }
