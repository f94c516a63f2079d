"""Skip-Bo in a terminal: a line for each other seat, the building piles, and then the viewer's own cards."""

from collections.abc import Sequence

from rich.text import Text

from golf_env.games.skipbo.core.state import DISCARDING, FROM_DISCARDS, FROM_HAND, PASS, STOCK
from golf_env.games.skipbo.core.view import Pile, SkipBoView
from golf_env.games.skipbo.rules import PILES, SkipBoRules
from golf_env.play.presenters.base import HoleResult, Narration
from golf_env.play.presenters.skipbo_actions import RANKS, WILD, targets
from golf_env.play.terminal.card_art import large_card, small_card
from golf_env.play.terminal.screen import Lines, Screen, abreast, padded, shortened, side_by_side
from golf_env.play.terminal.skipbo import commands

_CARD = 6  # columns
_NAME, _STOCK, _HAND, _PILE = 17, 9, 5, 12  # the columns of another seat's line
_BURIED_LINES = 3


def _ink(rank: str | None) -> str:
    """The colours of a Skip-Bo pack."""
    if rank is None or rank == WILD:
        return "bold yellow"
    return ("bold cyan", "bold green", "bold red")[RANKS.index(rank) // 4]


def _abreast(cards: Sequence[Lines]) -> Lines:
    return abreast(cards, [_CARD] * len(cards))


def _caption(text: str) -> Text:
    return Text(f"{text:>4}", "dim")


def _changed(recent: Sequence[Narration], seat: int) -> set[int]:
    """The sources that a seat has played from or discarded on."""
    moves = [divmod(move.action, PILES) for move in recent if move.seat == seat and move.action != PASS]
    return {FROM_DISCARDS + pile if source >= DISCARDING else source for source, pile in moves}


class SkipBoScreen(Screen):
    rules: SkipBoRules
    commands = commands
    long_turns = True
    own_words = frozenset({"s"})

    def table(
        self, view: SkipBoView, recent: Sequence[Narration], width: int, height: int | None = None
    ) -> Lines:
        rules = self.rules
        title = f"Round {view.hole + (not view.over)}"
        piles = "".join(f" p{pile + 1}".ljust(_PILE) for pile in range(PILES))
        heads = "Stock".ljust(_STOCK) + "Hand".ljust(_HAND) + piles
        header = Text.assemble((f"{title:<{_NAME}}", "bold"), (heads.rstrip(), "dim"))
        seats = [(view.seat + step) % rules.players for step in range(1, rules.players)]
        others = [self._other(view, seat, _changed(recent, seat)) for seat in seats]
        return [header, *others, Text(), *self._centre(view), Text(), *self._own(view, width)]

    def _name(self, view: SkipBoView, seat: int, style: str) -> Text:
        total = f" ({view.totals[seat]})" * bool(self.rules.target)
        return Text.assemble((shortened(self.names[seat], _NAME - 1 - len(total)), style), total)

    def _other(self, view: SkipBoView, seat: int, changed: set[int]) -> Text:
        stock = self._small(view.stock_tops[seat], STOCK in changed) + f" x{view.stock_sizes[seat]}"
        line = padded(self._name(view, seat, "bold"), _NAME) + padded(stock, _STOCK)
        line += f"{view.hand_sizes[seat]:>3}".ljust(_HAND)
        for source, pile in enumerate(view.discards[seat], FROM_DISCARDS):
            line += padded(self._spread(pile, _PILE - 1, source in changed), _PILE)
        line.rstrip()
        return line

    def _spread(self, pile: Pile, width: int, marked: bool = False) -> Text:
        """The top card, then as many of those under it as fit, then how many more there are."""
        buried = pile[-2::-1]
        for shown in range(len(buried), -1, -1):
            text = self._small(pile[-1] if pile else None, marked)
            text += " ".join(self.rules.face(rank) for rank in buried[:shown])
            text.append(f"+{len(buried) - shown}" * (shown < len(buried)), "dim")
            if text.cell_len <= width:
                break
        return text

    def _centre(self, view: SkipBoView) -> Lines:
        piles = [
            [*self._building(pile), _caption(str(index + 1))] for index, pile in enumerate(view.building)
        ]
        left = [Text(), Text("Building piles", "bold"), Text(), Text()]
        goal = f"   playing to {self.rules.target}" * bool(self.rules.target)
        right = [f"   {view.draw_size} to draw", f"   {len(view.set_aside)} set aside", goal, ""]
        return [
            padded(label, _NAME) + cards + Text(note, "dim")
            for label, cards, note in zip(left, _abreast(piles), right, strict=True)
        ]

    def _building(self, pile: Pile) -> Lines:
        if pile[-1:] != (WILD,):
            return self._large(pile[-1] if pile else None)
        face = f"{self.rules.face(WILD)}={self.rules.face(str(len(pile)))}"
        return large_card(face, _ink(WILD), plain=self.plain)

    def _own(self, view: SkipBoView, width: int) -> Lines:
        def card(rank: str | None, source: int) -> Lines:
            return self._large(rank, marked=bool(targets(view, source)))

        seat, piles = view.seat, []
        stock = [
            Text("Stock", "dim"),
            *card(view.stock_tops[seat], STOCK),
            _caption(f"x{view.stock_sizes[seat]}"),
        ]
        for index, pile in enumerate(view.discards[seat]):
            top = card(pile[-1] if pile else None, FROM_DISCARDS + index)
            piles.append([_caption(f"p{index + 1}"), *top, *self._buried(pile)])
        hand = _abreast([card(rank, FROM_HAND + RANKS.index(rank)) for rank in view.hand])
        label = Text.assemble(("Hand: ", "dim"), self._name(view, seat, "bold cyan"))
        return side_by_side(
            [stock, _abreast(piles), [label, *(hand or [Text(), Text("empty", "dim")])]], width
        )

    def _buried(self, pile: Pile) -> Lines:
        buried = pile[-2::-1]
        shown = buried if len(buried) <= _BURIED_LINES else buried[: _BURIED_LINES - 1]
        lines = [Text(f"{self.rules.face(rank):>4}") for rank in shown]
        return lines + [_caption(f"+{len(buried) - len(shown)}")] * (shown != buried)

    def _large(self, rank: str | None, marked: bool = False) -> Lines:
        face, edge = (self.rules.face(rank), "") if rank else ("", "dim")
        return large_card(face, _ink(rank), plain=self.plain, marked=marked, edge=edge)

    def _small(self, rank: str | None, marked: bool = False) -> Text:
        face, sides = self.rules.face(rank) if rank else "", "{}" if marked else "[]"
        return small_card(face, _ink(rank), plain=self.plain, marked=marked, sides=sides)

    def hole(self, result: HoleResult, width: int) -> Lines:
        panels = [
            [
                Text(shortened(name, 11), "bold"),
                *self._large(stock.top, marked=not stock.size),
                Text(f"{stock.size} left" if stock.size else "Out!", "dim"),
            ]
            for name, stock in zip(self.names, result.details, strict=True)
        ]
        return side_by_side(panels, width)

    def look_up(self, view: SkipBoView, word: str) -> Lines:
        if word not in ("piles", "discards"):
            return []
        lines = [Text("Discard piles, from the top down", "dim")]
        for name, piles in zip(self.names, view.discards, strict=True):
            lines.append(Text(name, "bold"))
            lines += [
                Text(f"  p{at + 1} ") + self._spread(pile, 10**6) for at, pile in enumerate(piles) if pile
            ]
        return lines

    def legend(self) -> str:
        wild = self.rules.face(WILD)
        return (
            f"{wild} is wild, and {wild}=5 stands for a 5. A double edge marks a card that you can play. "
            "x30 counts a stock pile. After or below a discard pile's top card come those under it, and +2 "
            "means two more. { 7} marks a pile that its owner changed in their last turn."
        )
