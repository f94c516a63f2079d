"""A position as the page draws it. Everything in it comes from one seat's view, or is public."""

from golf_env.play.history import History
from golf_env.play.seating import agent_seat
from golf_env.play.titles import game_title
from golf_env.play.web.drawings import drawing_for
from golf_env.play.web.drawings.base import Json

LOG_LINES = 40


class Frames:
    def __init__(self, history: History) -> None:
        self.history, self.record = history, history.record
        rules = self.record.rules
        self.drawing, self.title = drawing_for(rules), game_title(rules)
        self._lines: dict[tuple[int, int], str] = {}
        self._unchanging = {
            "game": rules.game,
            "title": self.title,
            "about": rules.explain(),
            "legend": self.drawing.legend,
            "lowest_wins": rules.lowest_wins,
            "seats": [
                {"name": seat.name, "human": seat.human, "agent": seat.agent and agent_seat(seat.agent).name}
                for seat in self.record.seats
            ],
        }

    def at(self, position: int, seat: int, *, scored: bool = False, public: bool = False) -> Json:
        """After that many moves, as `seat` knows it. If `scored`, the hole that the last of them ended."""
        history, game = self.history, self.record.game
        view = history.view(seat, position)
        holes = [hole.scores for end, hole in history.hole_ends.items() if end <= position]
        if scored:
            before, action = history.view(seat, position - 1), self.record.moves[position - 1]
            table = self.drawing.scored_table(history.hole_ends[position], before, action)
        else:
            table = self.drawing.table(view, public=public)
        return self._unchanging | {
            "table": table,
            "moves": position,
            "viewer": seat,
            "player": view.player,
            "legal": [],
            "last": None,
            "recent": [] if scored else self._recent(position, seat),
            "round": {
                "noun": history.presenter.hole_word.capitalize(),
                "number": len(holes) + (not scored),
                "of": self.drawing.rounds,
            },
            "holes": holes,
            "totals": view.totals,
            "winners": game.winners if position == len(self.record.moves) else [],
        }

    def unguarded(self, position: int, *, scored: bool = False) -> Json:
        """As the seat to act knows it, with every hand. For a review, or a game that no person plays."""
        frame = self.at(position, self.history.players[position], scored=scored)
        if not scored:
            views = (self.history.view(seat, position) for seat in range(len(self.record.seats)))
            frame["table"] |= self.drawing.open_hands(views)
        return frame

    def story(self, position: int, listener: int | None) -> Json:
        """The `last` move and the `log` up to it. With no listener, each as the other seats saw it."""
        numbers = range(max(position - LOG_LINES, 0) + 1, position + 1)
        if not (log := [self.line(number, listener) for number in numbers]):
            return {"log": [], "last": None}
        mover, action = self.history.players[position - 1], self.record.moves[position - 1]
        return {"log": log, "last": {"seat": mover, "action": action, "text": log[-1]}}

    def _recent(self, position: int, seat: int) -> list[Json]:
        """The others' moves in this hole since `seat` last finished a turn."""
        players, recent = self.history.players, list[Json]()
        dealt = max((end for end in self.history.hole_ends if end <= position), default=0)
        for at in reversed(range(dealt, position)):
            if players[at] != seat:
                recent.append({"seat": players[at], "action": self.record.moves[at]})
            elif players[at + 1] != seat:
                break
        return recent

    def line(self, number: int, listener: int | None) -> str:
        if listener is None:
            listener = (self.history.players[number - 1] + 1) % len(self.record.seats)
        if (number, listener) not in self._lines:
            self._lines[number, listener] = self.history.narrate(listener, number).text
        return self._lines[number, listener]
