"""One game in the browser: whose eyes are on the screen, and what it is waiting for."""

import dataclasses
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
    """Each change counts one `step`, and a request must quote the step that it saw."""

    def __init__(self, session: Session, coach: Coach, step: int | None = None) -> None:
        self.session, self.coach = session, coach
        self.frames = Frames(session.history)
        self._lock = threading.RLock()
        self.step = len(session.record.moves) if step is None else step
        trained = [index for index, seat in enumerate(session.seats) if not is_built_in(seat.agent or "")]
        self._viewer = next(iter(session.humans or trained), 0)
        self._shared = len(session.humans) > 1
        self._take_turns_looking = self._shared and session.rules.has_private_cards
        self._looking = False  # the person to act has said that the screen is theirs
        self._scoring = session.game.hole_ended  # a finished hole is on show
        self._settle()

    @property
    def waiting(self) -> Waiting:
        if self.session.game.over:
            return "over"
        if self._scoring:
            return "scoring"
        if self.session.agent_to_act:
            return "agent"
        return "handover" if self._take_turns_looking and not self._looking else "move"

    @property
    def outdated(self) -> bool:
        """Whether the game's file has gained moves from elsewhere."""
        with self._lock:
            return self._stamp() != self._saved and not self.session.record.supersedes(self.session.path)

    def frame(self) -> Json:
        with self._lock:
            session, waiting, position = self.session, self.waiting, len(self.session.record.moves)
            scored, watching = waiting in ("scoring", "over"), not session.humans
            if watching:
                seen = self.frames.unguarded(position, scored=scored) | {"viewer": self._viewer}
            else:
                public = self._shared and waiting != "move"
                seen = self.frames.at(position, self._viewer, scored=scored, public=public)
            return {
                **seen,
                **self.frames.story(position, None if self._shared or watching else self._viewer),
                "watching": watching,
                "take_back": self._take_back_terms(),
                "step": self.step,
                "waiting": waiting,
                "legal": session.history.view(self._viewer).legal_actions if waiting == "move" else [],
                "warning": session.warning,
            }

    def move(self, step: int, action: int) -> Json:
        with self._lock:
            self._expect(step, "move")
            self.session.play(action)
            self._after_move()
            return self._next_frame()

    def proceed(self, step: int) -> Json:
        """Go on where nobody has a choice: an agent moves, the next hole is shown, or a person sits down."""
        with self._lock:
            self._expect(step, "agent", "scoring", "handover")
            if self.waiting == "agent":
                self.session.play_agent()
                self._after_move()
            elif self.waiting == "scoring":
                self._scoring = False
            else:
                self._looking = True
            return self._next_frame()

    def skip(self, step: int) -> Json:
        """Let the bots, if only bots are playing, finish the hole."""
        with self._lock:
            if self.session.humans:
                raise Untimely("Only a game between bots can be skipped through.")
            self._expect(step, "agent")
            while self.waiting == "agent":
                self.session.play_agent()
                self._after_move()
            return self._next_frame()

    def take_back(self, step: int) -> Json:
        with self._lock:
            self._expect(step, "move", "agent", "scoring", "handover")
            self.session.take_back()
            self.frames = Frames(self.session.history)  # it remembers what it has told
            self._looking &= self.session.game.player == self._viewer
            self._scoring = False
            return self._next_frame()

    def hint(self) -> Json:
        with self._lock:
            self._expect(self.step, "move" if self.session.humans else "agent")
            history, coach = self.session.history, self.coach
            view = history.view(self.session.game.player)
            best, *others = coach.rank(view, history)
            others = [move for move in others if not self.frames.drawing.changes_nothing(view, move.action)]
            moves = [dataclasses.asdict(move) for move in (best, *others)]
            return {"step": self.step, "moves": moves, "source": coach.description} | flags(coach.unit)

    def _take_back_terms(self) -> Json | None:
        """None until a person has moved, and once the game is over."""
        session = self.session
        if session.game.over or {*session.history.players[:-1]}.isdisjoint(session.humans):
            return None
        terms = session.take_back_terms
        return {"kind": terms.kind, "why": terms.why}

    def _stamp(self) -> int | None:
        try:
            return self.session.path.stat().st_mtime_ns
        except OSError:
            return None

    def _expect(self, step: int, *moments: Waiting) -> None:
        if step != self.step:
            raise Untimely("The game has moved on since then.")
        if self.waiting not in moments:
            raise Untimely("The game is not waiting for that.")

    def _after_move(self) -> None:
        game = self.session.game
        self._scoring = game.hole_ended
        self._looking &= game.player == self._viewer and not game.hole_ended

    def _settle(self) -> None:
        if self.waiting in ("move", "handover"):
            self._viewer = self.session.game.player
        self.session.curtain_down = self.waiting == "handover"
        self._saved = self._stamp()

    def _next_frame(self) -> Json:
        self.step += 1
        self._settle()
        return self.frame()
