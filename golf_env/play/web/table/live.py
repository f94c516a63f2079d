"""One game in the browser, which any number of pages may have open."""

import dataclasses
import hashlib
import threading
from typing import Literal

from golf_env.play.coach import Coach
from golf_env.play.seating import is_built_in
from golf_env.play.session import Session
from golf_env.play.units import flags
from golf_env.play.web.drawings.base import Json
from golf_env.play.web.table.frames import Frames
from golf_env.plumbing.errors import InputError

Waiting = Literal["move", "agent", "handover", "scoring", "over"]


class Untimely(InputError):
    """A request that was made for another moment of the game: stale, repeated or out of turn."""


class LiveGame:
    """It remembers nothing about any page, so no page can inherit another's lifted curtain.

    Each frame has a `step`, which names the moves so far and what that page is waiting for. A request quotes
    the step that it saw, which means the same after a restart or a take-back.
    """

    def __init__(self, session: Session, coach: Coach) -> None:
        self.session, self.coach = session, coach
        self.frames = Frames(session.history)
        self._lock = threading.RLock()
        self._shared = len(session.humans) > 1
        self._has_curtain = self._shared and session.rules.has_private_cards
        self._saved = self._stamp()

    @property
    def outdated(self) -> bool:
        """Whether the game's file has gained moves from elsewhere."""
        with self._lock:
            return self._stamp() != self._saved and not self.session.record.supersedes(self.session.path)

    def frame(self) -> Json:
        """For a page that is opened anew or catches up."""
        with self._lock:
            return self._frame(self._moments()[0])

    def move(self, step: str, action: int) -> Json:
        with self._lock:
            self._expect(step, "move")
            game = self.session.game
            looking = game.player
            self.session.play(action)
            self._saved = self._stamp()
            return self._frame("move") if game.player == looking and not game.hole_ended else self.frame()

    def proceed(self, step: str) -> Json:
        """Go on where nobody has a choice: an agent moves, the next hole is shown, or a person sits down."""
        with self._lock:
            if (waiting := self._expect(step, "agent", "scoring", "handover")) == "agent":
                self._play_agent()
                return self.frame()
            moments = self._moments()
            return self._frame(moments[moments.index(waiting) + 1])

    def skip(self, step: str) -> Json:
        """Let the bots, if only bots are playing, finish the hole."""
        with self._lock:
            if self.session.humans:
                raise Untimely("Only a game between bots can be skipped through.")
            self._expect(step, "agent")
            self._play_agent()
            while not self.session.game.hole_ended:
                self._play_agent()
            return self.frame()

    def take_back(self, step: str) -> Json:
        with self._lock:
            waiting = self._expect(step, "move", "agent", "scoring", "handover")
            looking = self.session.game.player if waiting == "move" else None
            seat = self.session.take_back().seat
            self._saved = self._stamp()
            self.frames = Frames(self.session.history)  # it remembers what it has told
            return self._frame("handover" if self._has_curtain and seat != looking else "move")

    def hint(self, step: str) -> Json:
        with self._lock:
            self._expect(step, "move" if self.session.humans else "agent")
            history, coach = self.session.history, self.coach
            view = history.view(self.session.game.player)
            best, *others = coach.rank(view, history)
            others = [move for move in others if not self.frames.drawing.changes_nothing(view, move.action)]
            moves = [dataclasses.asdict(move) for move in (best, *others)]
            return {"moves": moves, "source": coach.description} | flags(coach.unit)

    def _moments(self) -> list[Waiting]:
        """What a page waits for in this position, in order."""
        if self.session.game.over:
            return ["over"]
        moments: list[Waiting] = ["scoring"] if self.session.game.hole_ended else []
        if self.session.agent_to_act:
            return [*moments, "agent"]
        return [*moments, "handover", "move"] if self._has_curtain else [*moments, "move"]

    def _step(self, waiting: Waiting) -> str:
        """Made of the moves alone, since they are public. The record's checks depend on hidden cards."""
        return f"{hashlib.sha256(str(self.session.record.moves).encode()).hexdigest()[:16]}-{waiting}"

    def _expect(self, step: str, *allowed: Waiting) -> Waiting:
        """What the page that saw `step` is waiting for."""
        waiting = next((moment for moment in self._moments() if self._step(moment) == step), None)
        if waiting is None:
            raise Untimely("The game had moved on. This is how it stands.")
        if waiting not in allowed:
            raise Untimely("The game is not waiting for that.")
        return waiting

    def _viewer(self, waiting: Waiting) -> int:
        """The seat that the table is turned to: the person to act, or else the last one who did."""
        session = self.session
        if waiting in ("move", "handover"):
            return session.game.player
        movers = (seat for seat in reversed(session.history.players[:-1]) if seat in session.humans)
        trained = [index for index, seat in enumerate(session.seats) if not is_built_in(seat.agent or "")]
        return next(movers, next(iter(session.humans or trained), 0))

    def _frame(self, waiting: Waiting) -> Json:
        session, viewer, position = self.session, self._viewer(waiting), len(self.session.record.moves)
        scored, watching = waiting in ("scoring", "over"), not session.humans
        if watching:
            seen = self.frames.unguarded(position, scored=scored) | {"viewer": viewer}
        else:
            seen = self.frames.at(position, viewer, scored=scored, public=self._shared and waiting != "move")
        return {
            **seen,
            **self.frames.story(position, None if self._shared or watching else viewer),
            "watching": watching,
            "private": self._has_curtain and waiting == "move",
            "take_back": None if watching or waiting == "over" else session.take_back_terms._asdict(),
            "step": self._step(waiting),
            "waiting": waiting,
            "legal": session.history.view(viewer).legal_actions if waiting == "move" else [],
            "warning": session.warning,
        }

    def _play_agent(self) -> None:
        self.session.play_agent()
        self._saved = self._stamp()

    def _stamp(self) -> int | None:
        try:
            return self.session.path.stat().st_mtime_ns
        except OSError:
            return None
