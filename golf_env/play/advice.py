"""The coach's advice on one position, from a game or from a real table."""

import contextlib
import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from golf_env.agents import AgentLike, load_agent
from golf_env.agents.base import rules_of
from golf_env.evaluation.luck_correction import value_name
from golf_env.evaluation.playouts import play_out
from golf_env.evaluation.provenance import Provenance, provenance
from golf_env.evaluation.rule_choice import rules_to_play
from golf_env.evaluation.statistics import ROUNDING, Estimate
from golf_env.games import RulesLike, tree_for
from golf_env.games.base import Rules
from golf_env.games.kernels import MAX_PLAYERS
from golf_env.play.coach import Coach
from golf_env.play.presenters.card_words import a_card
from golf_env.play.typed_position import typed_view
from golf_env.play.units import POINTS, Unit, flags, headings
from golf_env.plumbing.arrays import Doubles
from golf_env.plumbing.display import Table, Tabular
from golf_env.plumbing.errors import InputError, brief
from golf_env.plumbing.settings import check_seed, check_whole

MAX_ROLLOUTS = 1_000_000

Interval = tuple[float, float]
OnProgress = Callable[[int], object]


@dataclass(frozen=True)
class AdvisedMove:
    """The figures are in points, and None where the coach only ranks. Only rollouts give 95% intervals."""

    action: int
    text: str
    reason: str  # facts of the position that follow "This move"
    margin: float | None  # over the mean of the others, from this hole; or the chance of winning, in %
    loss: float | None  # how much less that is than after the best move
    margin_ci: Interval | None = None
    loss_ci: Interval | None = None


@dataclass(frozen=True, repr=False)
class Advice(Tabular):
    moves: list[AdvisedMove]  # best first
    view: Any  # the position as it was understood
    coach: str
    description: str  # of how the moves were judged
    unit: Unit | None  # None if they were only ranked
    provenance: Provenance
    rollouts: int = 0  # of each move
    seed: int | None = None  # of the rollouts

    def as_table(self) -> Table:
        rows = [(move.text, *self._figures(move), move.reason) for move in self.moves]
        return Table(self.description, ("Move", *headings(self.unit), "It"), rows)

    def _figures(self, move: AdvisedMove) -> list[str]:
        if self.unit is None:
            return []
        worth = self.unit.worth.format(move.margin) + self._spread(move.margin_ci)
        loss = self.unit.of_loss(move.loss or 0) + self._spread(move.loss_ci)
        return [worth, "" if move is self.moves[0] else loss]

    def _spread(self, interval: Interval | None) -> str:
        return f" +/- {(interval[1] - interval[0]) / 2:.2f}" if interval and self.rollouts > 1 else ""

    def to_dict(self) -> dict[str, Any]:
        report = dataclasses.asdict(self)
        del report["unit"]
        for move in report["moves"] * (not self.rollouts):
            del move["margin_ci"], move["loss_ci"]
        return report | flags(self.unit)


def advise(
    position: Any,
    rules: RulesLike | None = None,
    *,
    discard: Any = None,
    drawn: Any = None,
    taken: Any = None,
    seen: Any = None,
    went_out: int | None = None,
    turn: int | None = None,
    coach: Coach | AgentLike | None = None,
    names: Sequence[str] | None = None,
    rollouts: int = 0,
    seed: int | None = None,
    progress: bool | OnProgress = False,
    **options: Any,
) -> Advice:
    """Rank the moves of the seat whose view `position` is, or of the first of a list of typed grids.

    `typed_view` tells how grids and cards are written. With `rollouts`, the coach plays each move out that
    many times: by default `optimal`, where the game can be solved. `progress` shows a bar, or is a function
    that is told how many are done. Without `rules`, they are those of the view's game, or else the coach's.
    """
    told = dict(discard=discard, drawn=drawn, taken=taken, seen=seen, went_out=went_out, turn=turn)  # noqa: C408
    rollouts = check_whole("rollouts", rollouts, 0, MAX_ROLLOUTS)
    seed = None if seed is None else check_seed(seed)
    if rules is None:
        rules = rules_of(position) or (coach.rules if isinstance(coach, Coach) else None)
    if hasattr(position, "legal_actions") and hasattr(position, "seat"):
        if extra := [name for name, given in told.items() if given is not None]:
            raise InputError(f"A view says all that its seat knows, so it takes no {extra[0]}.")
        rules = rules_to_play(advise, [coach], rules, {"players": len(position.totals)} | options)
        view = dataclasses.replace(position, rules=rules) if rules_of(position) else position
    elif isinstance(position, list | tuple) and 2 <= len(position) <= MAX_PLAYERS:
        rules = rules_to_play(advise, [coach], rules, {"players": len(position)} | options)
        view = typed_view(rules, position, **told)
    else:
        raise InputError(
            f"Give a view, or a grid for each of 2 to {MAX_PLAYERS} players, not {brief(position)}."
        )
    if names is not None and len(names) != rules.players:
        raise InputError(f"Expected {rules.players} names, one for each seat, not {brief(names)}.")
    judge = coach if isinstance(coach, Coach) else Coach(rules, coach)
    if judge.rules != rules:
        raise InputError("That coach is for other rules. Give its rules too.")
    judge = judge.judge_of(view)
    ranked = judge.rank(view, names=names)
    moves = [AdvisedMove(each.action, each.text, each.reason, each.points, each.loss) for each in ranked]
    guessed = drawn is not None and discard is None and not seen
    guess = f" The discard was not named, and is taken to be {a_card(view.discards[-1])}." if guessed else ""
    if not rollouts:
        made_by = provenance(seed, [judge.agent])
        return Advice(moves, view, judge.name, judge.description + guess, judge.unit, made_by)

    value, seed = judge.value_network, check_seed(seed)
    player = load_agent("optimal", rules) if coach is None and _is_solvable(rules) else judge.agent
    with _progress_bar(progress, rollouts) as tell:
        actions = [move.action for move in moves]
        results = play_out(player.seeded(seed), view, actions, rollouts, seed, value, tell)
    unit = judge.unit if judge.unit and value is None else POINTS  # a value network takes out luck in points
    luck = f", with the luck taken out by {value_name(value)}" * (value is not None)
    times = f"{rollouts:,} times" if rollouts > 1 else "once"
    description = (
        f"Each move was played out {times} by {player.name}{luck}. "
        f"Figures are {unit.basis}, and intervals are 95%."
        f"{judge.doubt * (player is judge.agent)}{guess}"
    )
    moves, made_by = _by_results(moves, results, unit), provenance(seed, [player, value])
    return Advice(moves, view, player.name, description, unit, made_by, rollouts, seed)


def _is_solvable(rules: Rules) -> bool:
    """A mixed strategy is no help: it needs the hole's history, which a typed position lacks."""
    with contextlib.suppress(InputError):
        return not rules.has_private_cards and bool(tree_for(rules))
    return False


@contextlib.contextmanager
def _progress_bar(progress: bool | OnProgress, total: int) -> Iterator[OnProgress]:
    from rich.console import Console  # these would slow down importing golf_env
    from rich.progress import Progress

    screen = Console(stderr=True)
    shown = progress is True and (screen.is_terminal or screen.is_jupyter)
    with Progress(console=screen, transient=True, disable=not shown) as bar:
        task = bar.add_task("Playing out", total=total)
        yield progress if callable(progress) else lambda done: bar.update(task, completed=done)


def _by_results(moves: Sequence[AdvisedMove], margins: Doubles, unit: Unit) -> list[AdvisedMove]:
    results = unit.of_margins(margins)
    order = (-results.mean(axis=1)).argsort(kind="stable").tolist()
    advised = []
    for index in order:
        move = moves[index]
        margin, margin_ci = _rounded(unit.estimate(results[index]))
        loss, loss_ci = _rounded(Estimate.of(results[order[0]] - results[index]))
        advised.append(AdvisedMove(move.action, move.text, move.reason, margin, loss, margin_ci, loss_ci))
    return advised


def _rounded(estimate: Estimate) -> tuple[float, Interval]:
    """To three places. An interval is rounded outwards, so that one without width still holds the truth."""
    mean, (low, high) = round(estimate.mean, 3) + 0.0, estimate.interval
    if math.isinf(low):
        return mean, (low, high)
    return mean, (math.floor((low - ROUNDING) * 1000) / 1000, math.ceil((high + ROUNDING) * 1000) / 1000)
