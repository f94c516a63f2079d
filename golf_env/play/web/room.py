"""One game in the browser: whose eyes are on the screen, and what it is waiting for."""

import dataclasses
import threading
from typing import Literal

from golf_env.errors import InputError
from golf_env.play.coach import Coach
from golf_env.play.session import Session
from golf_env.play.web.drawing import Json
from golf_env.play.web.frames import Frames

Waiting = Literal["move", "agent", "handover", "scoring", "over"]


class Untimely(InputError):
    """A request that was made for another moment of the game: stale, repeated or out of turn."""


class Table:
    """Each change counts one `step`, and a request must quote the step that it saw."""

    def __init__(self, session: Session, coach: Coach) -> None:
        self.session, self.coach = session, coach
        self.frames = Frames(session.history)
        self._lock = threading.RLock()
        self._step = len(session.record.moves)
        self._viewer = next(iter(session.humans), 0)
        self._shared = len(session.humans) > 1
        self._take_turns_looking = self._shared and self.frames.drawing.has_secrets
        self._looking = False  # the person to act has said that the screen is theirs
        self._scoring = False  # a finished hole is on show
        self._turn_to_player()

    @property
    def waiting(self) -> Waiting:
        if self.session.game.over:
            return "over"
        if self._scoring:
            return "scoring"
        if self.session.agent_to_act:
            return "agent"
        return "handover" if self._take_turns_looking and not self._looking else "move"

    def frame(self) -> Json:
        with self._lock:
            session, waiting, position = self.session, self.waiting, len(self.session.record.moves)
            public = self._shared and waiting != "move"
            return {
                **self.frames.at(
                    position, self._viewer, scored=waiting in ("scoring", "over"), public=public
                ),
                **self.frames.story(position, None if self._shared else self._viewer),
                "step": self._step,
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

    def hint(self) -> Json:
        with self._lock:
            self._expect(self._step, "move")
            history = self.session.history
            moves = map(dataclasses.asdict, self.coach.rank(history.view(self._viewer), history))
            return {"step": self._step, "moves": list(moves), "source": self.coach.description}

    def _expect(self, step: int, *moments: Waiting) -> None:
        if step != self._step:
            raise Untimely("The game has moved on since then.")
        if self.waiting not in moments:
            raise Untimely("The game is not waiting for that.")

    def _after_move(self) -> None:
        game = self.session.game
        self._scoring = game.hole_ended
        self._looking &= game.player == self._viewer and not game.hole_ended

    def _turn_to_player(self) -> None:
        if self.waiting in ("move", "handover"):
            self._viewer = self.session.game.player

    def _next_frame(self) -> Json:
        self._step += 1
        self._turn_to_player()
        return self.frame()
