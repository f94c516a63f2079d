"""A recorded game with every decision rated and the luck measured, as plain data."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from golf_env.agents import AgentLike
from golf_env.evaluation.luck_correction import LuckMeter, ValueFunction
from golf_env.evaluation.provenance import Provenance, provenance
from golf_env.games.margin import margins
from golf_env.play.coach import Coach, RankedMove
from golf_env.play.history import History
from golf_env.play.units import POINTS, Unit, flags
from golf_env.plumbing.arrays import Doubles
from golf_env.plumbing.display import Table, Tabular
from golf_env.record import Record, TakenBack

_MOVES_AT_ONCE = 2048  # so that a long game is never unpacked whole


@dataclass(frozen=True)
class Decision:
    """A move that had an alternative, judged by what its player knew."""

    number: int  # of the move, from 1; `History.view(seat, number - 1)` is what its player saw
    hole: int  # from 1
    seat: int
    played: RankedMove
    best: RankedMove
    loss: float | None  # in the review's unit; None if the coach only ranks
    mistake: bool  # it lost as much as its unit's `mistake` or, if the coach only ranks, was not its choice
    options: list[RankedMove]  # best first
    reason: str = ""  # for a mistake, a sentence on what the two moves do

    def __repr__(self) -> str:
        advice = "" if self.played == self.best else f"; the coach would {self.best.text}"
        loss = f", losing {self.loss:.2f}" if self.loss else ""
        return f"<Decision at move {self.number}, seat {self.seat}: {self.played.text}{loss}{advice}>"


@dataclass(frozen=True)
class SeatReview:
    """`margin` and `luck` are summed over the finished holes, and higher is better."""

    seat: int
    name: str
    total: int
    decisions: int
    mistakes: int
    points_lost: float | None  # percentage points, if the review is in chances
    error_rate: float | None  # the same per decision
    margin: float  # over the mean of the other players
    luck: float | None  # how much of the margin came from the cards; None without a value network
    margin_without_luck: float | None


@dataclass(frozen=True, repr=False)
class Review(Tabular):
    """It tells what each seat knew, except for private cards of the hole in play."""

    coach: str
    coach_description: str
    unit: Unit | None  # None if the coach only ranks
    luck_judged_by: str | None
    why_no_luck: str | None  # a sentence
    finished: bool
    holes: list[list[int]]
    seats: list[SeatReview]
    decisions: list[Decision]
    take_backs: list[TakenBack]  # those after a new card was seen
    withheld: int  # moves of the hole in play that are left out, since they would tell of private cards
    provenance: Provenance  # with the game's seed only once it is over, since that fixes the hidden cards

    @property
    def in_chances(self) -> bool:
        return flags(self.unit)["in_chances"]

    @property
    def take_back_note(self) -> str | None:
        """A sentence, if moves were taken back after a new card was seen."""
        if not self.take_backs:
            return None
        names = " and ".join(dict.fromkeys(self.seats[each.seat].name for each in self.take_backs))
        numbers = ", ".join(map(str, sorted({each.move for each in self.take_backs})))
        count = "a move" if len(self.take_backs) == 1 else f"{len(self.take_backs)} moves"
        return f"{names} took back {count} after seeing a new card (at move {numbers})."

    @property
    def withheld_note(self) -> str | None:
        moves = "1 move is" if self.withheld == 1 else f"{self.withheld} moves are"
        return f"{moves} withheld while the private cards are in play." if self.withheld else None

    def worst(self, seat: int, count: int = 5) -> list[Decision]:
        """A seat's mistakes, the costliest first."""
        mistakes = [decision for decision in self.decisions if decision.seat == seat and decision.mistake]
        return sorted(mistakes, key=lambda each: -(each.loss or each.options.index(each.played)))[:count]

    def as_table(self) -> Table:
        """A column is left out where the coach cannot give it."""
        sign = self.unit.sign if self.unit else ""
        figures = {
            "Total": ("total", "{}"),
            **({} if self.unit else {"Decisions": ("decisions", "{}")}),
            "Mistakes" if self.unit else "Differences": ("mistakes", "{}"),
            **({} if self.in_chances else {"Lost": ("points_lost", "{:.1f}")}),  # chances do not add up
            "Error rate": ("error_rate", "{:.3f}" + sign),
            "Margin": ("margin", "{:+.1f}"),
            "Luck": ("luck", "{:+.1f}"),
            "Less luck": ("margin_without_luck", "{:+.1f}"),
        }
        columns = {"": [seat.name for seat in self.seats]}
        for heading, (name, form) in figures.items():
            values = [getattr(seat, name) for seat in self.seats]
            if any(value is not None for value in values):
                columns[heading] = ["-" if value is None else form.format(value) for value in values]
        title = " ".join(filter(None, [self.coach_description, self.take_back_note, self.withheld_note]))
        return Table(title, list(columns), list(zip(*columns.values(), strict=True)))

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. Each seat gains `worst`: the move numbers of its worst mistakes."""
        report = dataclasses.asdict(self)
        for seat in report["seats"]:
            seat["worst"] = [decision.number for decision in self.worst(seat["seat"])]
        del report["unit"]
        report |= flags(self.unit) | {"in_points": self.unit == POINTS}
        return report | {"take_back_note": self.take_back_note, "withheld_note": self.withheld_note}


def review(record: Record, coach: Coach | AgentLike | None = None) -> Review:
    """Rate every decision of a game, finished or not. To step through it, use `History(record)`."""
    coach, history = coach if isinstance(coach, Coach) else Coach(record.rules, coach), History(record)
    decisions = [each for span in _spans(len(record.moves)) for each in _rate_decisions(history, coach, span)]
    withheld = {at + 1 for at, seat in enumerate(history.players[:-1]) if seat not in history.open_seats(at)}
    decisions = [each for each in decisions if each.number not in withheld]
    value = coach.value_network
    luck = None if value is None else _measure_luck(history, value)
    seats = [_sum_up(record, seat, decisions, coach.unit, luck) for seat in range(len(record.seats))]
    judge, game = None if value is None else value.name, record.game
    no_luck = "Luck is not measured: no network with a value fits these rules."
    if game.engine.chance is None:
        no_luck = "Luck is not measured in this game."
    return Review(
        coach.name,
        coach.description,
        coach.unit,
        judge,
        None if judge else no_luck,
        game.over,
        game.holes,
        seats,
        decisions,
        list(record.take_backs),
        len(withheld),
        provenance(record.seed if game.over else None, [coach.agent, value]),
    )


def _spans(moves: int) -> list[range]:
    return [range(moves)[first : first + _MOVES_AT_ONCE] for first in range(0, moves, _MOVES_AT_ONCE)]


def _rate_decisions(history: History, coach: Coach, span: range) -> list[Decision]:
    record = history.record
    rows = span.start + np.flatnonzero(history.positions(span).action_masks().sum(axis=1) > 1)
    holes = np.searchsorted(list(history.hole_ends), rows, side="right") + 1
    all_scores = coach.scores_in(history, rows) if len(rows) else np.empty((0, 0), np.float32)
    decisions = []
    for row, hole, scores in zip(rows.tolist(), holes.tolist(), all_scores, strict=True):
        seat, action = history.players[row], record.moves[row]
        options = coach.ranked(view := history.view(seat, row), scores, action, record.names)
        played = next(option for option in options if option.action == action)
        differs = played != options[0] and scores[action] < scores.max()
        mistake = bool((played.loss or 0) >= coach.unit.mistake if coach.unit else differs)
        mistake, best = mistake and not coach.mixes_in(view, action), options[0]
        reason = _contrast(played, best) if mistake else ""
        decisions.append(Decision(row + 1, hole, seat, played, best, played.loss, mistake, options, reason))
    return decisions


def _contrast(played: RankedMove, best: RankedMove) -> str:
    if played.reason == best.reason:
        return f"Either move {best.reason}."
    return f"It {played.reason}. The coach's move {best.reason}."


def _measure_luck(history: History, value: ValueFunction) -> Doubles:
    """Each seat's, over the finished holes."""
    record, starts = history.record, [0, *history.hole_ends]
    meter, luck = LuckMeter(record.rules, value), np.zeros(record.rules.players)
    for span in _spans(starts[-1]):
        states, moves = history.states(span), np.array(record.moves[span.start : span.stop], np.int64)
        deals = np.array([start - span.start for start in starts if start in span], np.int64)
        luck += meter.of_moves(states, np.arange(len(span)), moves).sum(axis=0)
        luck += meter.of_deals(states, deals).sum(axis=0)
    return luck


def _sum_up(
    record: Record, seat: int, decisions: list[Decision], unit: Unit | None, luck: Doubles | None
) -> SeatReview:
    own, totals = [decision for decision in decisions if decision.seat == seat], record.game.totals
    lost = sum(decision.loss or 0.0 for decision in own)
    margin = float(margins(np.array(totals) * (-1 if record.rules.lowest_wins else 1))[seat])
    return SeatReview(
        seat=seat,
        name=record.seats[seat].name,
        total=totals[seat],
        decisions=len(own),
        mistakes=sum(decision.mistake for decision in own),
        points_lost=lost if unit else None,
        error_rate=lost / len(own) if unit and own else None,
        margin=margin,
        luck=None if luck is None else float(luck[seat]),
        margin_without_luck=None if luck is None else margin - float(luck[seat]),
    )
