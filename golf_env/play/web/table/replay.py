"""A reviewed game, to step through."""

import dataclasses
from typing import Any

from golf_env.play.coach import Coach
from golf_env.play.history import History
from golf_env.play.review import review
from golf_env.play.web.drawings.base import Json
from golf_env.play.web.table.frames import Frames
from golf_env.play.web.table.position import position_of
from golf_env.plumbing.settings import check_whole
from golf_env.record import Record


class Replay:
    """A step is the position before a move, as its player saw it, or a hole's scoring."""

    def __init__(self, record: Record, coach: Coach) -> None:
        self.record, self.coach, self._history = record, coach, History(record)
        self.frames, self.review = Frames(self._history), review(record, coach)
        self._decisions = {decision.number - 1: decision for decision in self.review.decisions}
        self._steps: list[tuple[int, bool]] = []  # each one's position, and whether it shows the scoring
        for position in range(len(record.moves) + 1):
            if position in self._history.hole_ends:
                self._steps.append((position, True))
            if position < len(record.moves) or not record.game.over:
                self._steps.append((position, False))

    def summary(self) -> Json:
        report = self.review.to_dict()
        step_of = {position + 1: step for step, (position, _) in enumerate(self._steps)}
        for decision in report["decisions"]:
            decision["step"] = step_of[decision["number"]]
            del decision["options"]
        return report | {"steps": len(self._steps), "winners": self.record.game.winners}

    def frame(self, step: object) -> Json:
        position, scored = self._steps[check_whole("step", step, 0, len(self._steps) - 1)]
        player = self._history.players[position]
        decision = None if scored else self._decisions.get(position)
        listener = self._listener(position, player)
        if scored or len(self._history.open_seats(position)) == len(self.record.seats):
            seen = self.frames.unguarded(position, scored=scored)
        else:
            seen = self.frames.at(position, listener or 0, public=listener is None)
        has_move = not scored and position < len(self.record.moves)
        move = self.frames.line(position + 1, self._listener(position + 1, player)) if has_move else None
        return {
            **seen,
            "last": self.frames.story(position, None)["last"],
            "scored": scored,
            "next": move,
            "decision": decision and dataclasses.asdict(decision),
            "position": decision and position_of(self.view_at(step)),
        }

    def view_at(self, step: object) -> Any:
        """What the mover knew, if the review judges a decision there."""
        position, _ = self._steps[check_whole("step", step, 0, len(self._steps) - 1)]
        decision = self._decisions.get(position)
        return decision and self._history.view(decision.seat, position)

    def _listener(self, position: int, player: int) -> int | None:
        """The seat through whose eyes a position is shown, or None for what all can see."""
        seats = self._history.open_seats(position)
        return player if player in seats else next(iter(seats), None)
