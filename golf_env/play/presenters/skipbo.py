"""Skip-Bo's moves and scores in words. The building piles are 1 to 4, and a seat's discard piles p1 to p4."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from golf_env.games.skipbo.core.moves import CARD_POINTS, ROUND_POINTS
from golf_env.games.skipbo.core.state import NUMBERS, PASS
from golf_env.games.skipbo.core.view import SkipBoView
from golf_env.games.skipbo.rules import SkipBoRules
from golf_env.play.presenters.base import Chooser, HoleResult, Presenter
from golf_env.play.presenters.card_words import counted, listed
from golf_env.play.presenters.skipbo_actions import WILD, Move, read_move
from golf_env.play.presenters.skipbo_reasons import SkipBoReasons, a_card_name, card_name


@dataclass(frozen=True)
class StockLeft:
    """A stock pile at the end of a round."""

    top: str | None
    size: int


class SkipBoPresenter(Presenter):
    hole_word = "round"
    rules: SkipBoRules

    def describe(self, view: SkipBoView, action: int) -> str:
        return "pass" if action == PASS else self._phrase(view, read_move(view, action), "play", "discard")

    def reasons(
        self, view: SkipBoView, actions: Sequence[int], names: Sequence[str], choose: Chooser | None = None
    ) -> list[str]:
        return list(map(SkipBoReasons(self.rules, view, names).of, actions))

    def progress(self, view: SkipBoView) -> str:
        turn, stocks = view.turn // self.rules.players + 1, listed(map(str, view.stock_sizes))
        return f"round {view.hole + 1}, turn {turn}, stocks of {stocks}"

    def effect(self, view: SkipBoView, action: int) -> Hashable:
        if action == PASS:
            return action
        move, own = read_move(view, action), view.discards[view.player]
        onto = own[move.target] if move.kind == "discard" else len(view.building[move.target])
        return move.kind, move.card if move.origin is None else own[move.origin], onto

    def narrate(
        self, before: SkipBoView, action: int, after: SkipBoView, hole: HoleResult | None, name: str
    ) -> str:
        """Cards drawn are never named, so every seat is told the same."""
        move = None if action == PASS else read_move(before, action)
        text = f"{name} {'passed' if move is None else self._phrase(before, move, 'played', 'discarded')}"
        if hole is not None:
            won = any(hole.scores)
            return f"{text}, and won the round!" if won else f"{text}. That was the last turn allowed."
        notes, completed = [], False
        if move is not None and move.kind != "discard":
            seat, completed = before.player, len(before.building[move.target]) == NUMBERS - 1
            notes += ["pile complete"] * completed
            if move.kind == "stock":
                notes.append(f"{after.stock_sizes[seat]} left, {self._a(after.stock_tops[seat])} next")
            if move.kind == "hand" and before.hand_sizes[seat] == 1:
                drawn = after.hand_sizes[seat]
                notes.append(f"drew {counted(drawn, 'card')}" if drawn else "nothing to draw")
        if (before.set_aside or completed) and not after.set_aside:
            notes.append("new draw pile")
        return f"{text} ({'; '.join(notes)})." if notes else f"{text}."

    def shows_card(self, before: SkipBoView, action: int, after: SkipBoView) -> bool:
        kind = None if action == PASS else read_move(before, action).kind
        from_hand = kind in ("hand", "discard")
        if kind == "stock" or (from_hand and before.seat != before.player):
            return True
        return len(after.hand) > len(before.hand) - from_hand

    def _a(self, rank: str | None) -> str:
        return a_card_name(self.rules, rank)

    def _phrase(self, view: SkipBoView, move: Move, play: str, discard: str) -> str:
        if move.kind == "discard":
            return f"{discard} {self._a(move.card)} on p{move.target + 1}"
        number = str(len(view.building[move.target]) + 1)
        card = f"a wild {card_name(self.rules, number)}" if move.card == WILD else self._a(number)
        origin = (
            " from stock" * (move.kind == "stock") if move.origin is None else f" from p{move.origin + 1}"
        )
        return f"{play} {card}{origin} on pile {move.target + 1}"

    def explain_hole(
        self, scores: Sequence[int], revealed: list[list[str]], before: SkipBoView
    ) -> tuple[list[str], list[Any]]:
        stocks = [
            StockLeft(top[0], size) if top else StockLeft(None, 0)
            for top, size in zip(revealed, before.stock_sizes, strict=True)
        ]
        left = counted(sum(stock.size for stock in stocks), "card")
        won = f"{ROUND_POINTS} for the win, and {CARD_POINTS} a card for {left} left in stock"
        return [f"{counted(it.size, 'card')} left in stock" if it.size else won for it in stocks], stocks
