"""Why a move of Skip-Bo is good or bad: plain facts of the position, as the seat to act knows it."""

from collections.abc import Sequence

from golf_env.games.skipbo.core.state import NUMBERS, PASS
from golf_env.games.skipbo.core.view import SkipBoView
from golf_env.games.skipbo.rules import SkipBoRules
from golf_env.play.presenters.card_words import a_card, counted, listed, spoken
from golf_env.play.presenters.skipbo_actions import RANKS, WILD, Move, read_move

_FACTS_TOLD = 3


def card_name(rules: SkipBoRules, rank: str | None) -> str:
    return "wild card" if rank == WILD else spoken(rank and rules.face(rank))


def a_card_name(rules: SkipBoRules, rank: str | None) -> str:
    return "a wild card" if rank == WILD else a_card(rank and rules.face(rank))


def _cards_short(rank: str | None, heights: Sequence[int]) -> int:
    """How many cards the nearest building pile needs before it takes this one."""
    if rank is None or rank == WILD:
        return 0
    return min((RANKS.index(rank) - height) % NUMBERS for height in heights)


class SkipBoReasons:
    def __init__(self, rules: SkipBoRules, view: SkipBoView, names: Sequence[str]) -> None:
        self.rules, self.view, self.names = rules, view, names
        self._heights = [len(pile) for pile in view.building]
        self._others = [(view.player + step) % rules.players for step in range(1, rules.players)]

    def of(self, action: int) -> str:
        """Words that follow "This move"."""
        move = None if action == PASS else read_move(self.view, action)
        if move is not None and move.kind != "discard":
            return listed(self._play(move)[:_FACTS_TOLD])
        playable = not _cards_short(self.view.stock_tops[self.view.player], self._heights)
        facts = ["ends the turn" if move is None else self._discard(move)]
        return listed([*["leaves the stock card unplayed"] * playable, *facts])

    def _play(self, move: Move) -> list[str]:
        view, heights = self.view, self._heights.copy()
        heights[move.target] = (heights[move.target] + 1) % NUMBERS
        facts = []
        if move.kind == "stock":
            if not (left := view.stock_sizes[view.player] - 1):
                return ["wins the round"]
            facts.append(f"leaves {counted(left, 'card')} in stock")
        else:
            facts += self._own_stock(heights)
        for seat in self._others:
            top = view.stock_tops[seat]
            was, now = _cards_short(top, self._heights), _cards_short(top, heights)
            if bool(was) != bool(now):
                verb = "gives" if was else "denies"
                facts.append(f"{verb} {self.names[seat]} a place for {self._a(top)} from stock")
        if move.kind == "hand":
            facts += ["spends a wild card"] * (move.card == WILD)
            facts += ["empties the hand"] * (len(view.hand) == 1)
        if move.origin is not None:
            under = view.discards[view.player][move.origin][-2:-1]
            facts.append(f"uncovers {self._a(under[0])}" if under else "frees a discard pile")
        facts += ["completes the pile"] * (not heights[move.target])
        return facts or ["makes room in the hand"]

    def _own_stock(self, heights: Sequence[int]) -> list[str]:
        top = self.view.stock_tops[self.view.player]
        was, now = _cards_short(top, self._heights), _cards_short(top, heights)
        card = f"the stock {card_name(self.rules, top)}"
        if now < was:
            return [f"comes within {counted(now, 'card')} of {card}" if now else f"makes a place for {card}"]
        return [f"takes the only place for {card}"] * (now > was)

    def _discard(self, move: Move) -> str:
        pile = self.view.discards[self.view.player][move.target]
        if pile[-1:] == (move.card,):
            return f"keeps {card_name(self.rules, move.card)}s together"
        if not pile:
            return "uses an empty pile"
        in_order = pile[-1] != WILD and move.card == RANKS[RANKS.index(pile[-1]) - 1] != WILD
        return f"{'runs down from' if in_order else 'buries'} {self._a(pile[-1])}"

    def _a(self, rank: str | None) -> str:
        return a_card_name(self.rules, rank)
