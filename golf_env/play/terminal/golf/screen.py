"""Golf in a terminal. Colour adds to what the characters already say, and never replaces it."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from rich.text import Text

from golf_env.games.golf.core.state import KNOCK, REPLACE
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.rules import GolfRules
from golf_env.games.golf.score import ScoredGrid, showing
from golf_env.play.presenters.base import HoleResult, Narration
from golf_env.play.presenters.golf import GolfPresenter
from golf_env.play.terminal.card_art import large_card, small_card
from golf_env.play.terminal.golf import commands
from golf_env.play.terminal.screen import Lines, Screen, fits, shortened, side_by_side

_NARROWEST = 14  # a panel has room for a name
_PILES_HEIGHT = 9  # with a card in hand


@dataclass(frozen=True)
class _Card:
    rank: str | None  # None: unknown
    face_up: bool = True
    cancelled: bool = False
    marked: bool = False  # just played, or in a block or a set


class GolfScreen(Screen):
    rules: GolfRules
    commands = commands

    def table(
        self, view: GolfView, recent: Sequence[Narration], width: int, height: int | None = None
    ) -> Lines:
        rules = self.rules
        played = {
            move.seat: (move.action - REPLACE) % rules.cells for move in recent if move.action >= REPLACE
        }
        others = [(view.seat + step) % rules.players for step in range(1, rules.players)]

        def panels(seats: Sequence[int], large: bool) -> list[Lines]:
            return [self._seat(view, seat, played.get(seat), large) for seat in seats]

        own = [*panels([view.seat], True), self._piles(view)]
        title = Text(f"Hole {min(view.hole + 1, rules.holes)} of {rules.holes}", "bold")
        if view.went_out is not None and view.phase != "over":
            title.append(f"   Last turn: {self.names[view.went_out]} went out", "bold yellow")
        for large in (True, False):
            if fits(row := [*own, *panels(others, large)], width):
                return [title, Text(), *side_by_side(row, width)]
        above = [title, *side_by_side(panels(others, False), width)]
        # The card in hand is always allowed for, so that the layout does not change in mid-turn.
        if height is not None and len(above) + max(len(own[0]), _PILES_HEIGHT) > height:
            own = [self._small_own(view, played.get(view.seat)), self._small_piles(view)]
        return [*above, *side_by_side(own, width)]

    def hole(self, result: HoleResult, width: int) -> Lines:
        def panels(large: bool) -> list[Lines]:
            return [self._scored(seat, grid, large) for seat, grid in enumerate(result.details)]

        return side_by_side(panels(fits(panels(True), width)), width)

    def _seat(self, view: GolfView, seat: int, played: int | None, large: bool) -> Lines:
        cancelled = showing(self.rules, view.grids[seat]).cancelled
        cards = [
            _Card(rank, view.face_up[seat][cell], cancelled[cell], cell == played)
            for cell, rank in enumerate(view.grids[seat])
        ]
        style = "bold cyan" if seat == view.seat else "bold"
        name = self._name(seat, f" ({view.totals[seat]})", style, large)
        letters = [Text(f"  {self._over_columns(ascii_lowercase, large).rstrip()}", "dim")] * large
        return [name, *letters, *self._grid(cards, large), self._showing(view, seat, 3 if large else 1)]

    def _over_columns(self, labels: Sequence[object], large: bool) -> str:
        return "".join(f"{it:>4}  " if large else f"{it:>3} " for it in labels[: self.rules.columns])

    def _small_own(self, view: GolfView, played: int | None) -> Lines:
        """Small cards, with the letters and numbers that commands use."""
        name, *rows, _ = self._seat(view, view.seat, played, large=False)
        return [
            Text.assemble("  ", name),
            Text(f"  {self._over_columns(ascii_lowercase, large=False)}", "dim"),
            *(Text.assemble((f"{number} ", "dim"), row) for number, row in enumerate(rows, 1)),
            self._showing(view, view.seat),
        ]

    def _showing(self, view: GolfView, seat: int, indent: int = 3) -> Text:
        points = GolfPresenter(self.rules).running_scores(view)[seat]
        return Text(f"{' ' * indent}{'known' if self.rules.has_private_cards else 'showing'} {points}", "dim")

    def _small_piles(self, view: GolfView) -> Lines:
        stock = self._small(_Card(None, False)) if view.stock_size else "    "
        lines = [
            Text(),
            Text.assemble(("Stock   ", "dim"), stock, (f" {view.stock_size}", "dim")),
            Text.assemble(("Discard ", "dim"), *(self._small(_Card(top)) for top in view.discards[-1:])),
        ]
        if view.phase in ("drawn", "taken"):
            lines.append(Text.assemble(("In hand ", "bold"), self._small(_Card(view.held, marked=True))))
        return lines

    def _scored(self, seat: int, grid: ScoredGrid, large: bool) -> Lines:
        cards = [
            _Card(rank, True, grid.cancelled[at], at in grid.starred) for at, rank in enumerate(grid.cards)
        ]
        sums = self._over_columns(grid.columns, large).rstrip()
        name = self._name(seat, f": {grid.score}", "bold", large)
        return [name, *self._grid(cards, large), Text("  " * large + sums, "dim")]

    def _name(self, seat: int, figure: str, style: str, large: bool) -> Text:
        room = max(self.rules.columns * (6 if large else 4), _NARROWEST) - len(figure)
        name = Text.assemble("  " * large, (shortened(self.names[seat], room), style), figure)
        name.pad_right(max(0, _NARROWEST - name.cell_len))
        return name

    def _grid(self, cards: Sequence[_Card], large: bool) -> Lines:
        lines, columns = [], self.rules.columns
        for row in range(self.rules.rows):
            drawn = [
                self._large(card) if large else [self._small(card)]
                for card in cards[row * columns :][:columns]
            ]
            margins = ["  ", f"{row + 1} ", "  "] if large else [""]
            lines += [
                Text.assemble((left, "dim"), *parts) for left, *parts in zip(margins, *drawn, strict=True)
            ]
        return lines

    def _piles(self, view: GolfView) -> Lines:
        top = self._large(_Card(view.discards[-1])) if view.discards else [Text()] * 3
        stock = self._large(_Card(None, False)) if view.stock_size else [Text(" " * 6)] * 3
        lines = [Text(), Text("Stock  Discard", "dim")]
        lines += [Text.assemble(left, "  ", right) for left, right in zip(stock, top, strict=True)]
        lines.append(Text(f"{view.stock_size:>4}", "dim"))
        if view.phase in ("drawn", "taken"):
            held = self._large(_Card(view.held, marked=True))
            labels = ("", "In hand", "")
            lines += [
                Text.assemble((f"{label:<8}", "bold"), part) for label, part in zip(labels, held, strict=True)
            ]
        return lines

    def _large(self, card: _Card) -> Lines:
        face = card.rank and (
            f"<{card.rank}>" if card.cancelled else card.rank if card.face_up else f"({card.rank})"
        )
        edge = "" if card.face_up else "blue"
        return large_card(face, self._colour(card), plain=self.plain, marked=card.marked, edge=edge)

    def _small(self, card: _Card) -> Text:
        sides = "{}" if card.marked else "<>" if card.cancelled else "[]"
        sides = "()" if card.rank and not card.face_up else sides
        return small_card(card.rank, self._colour(card), plain=self.plain, marked=card.marked, sides=sides)

    def _colour(self, card: _Card) -> str:
        if card.rank is None or card.cancelled:
            return "cyan" if card.rank else "blue"
        points = self.rules.card_points[card.rank]
        return "bold green" if points <= 2 else "bold red" if points >= 8 else "bold"

    def question(self, action: int) -> str | None:
        outcome = "Everyone else gets one more turn." if self.rules.final_turn else "That ends the hole."
        return f"Knock? {outcome}" if action == KNOCK else None

    def legend(self) -> str:
        notes = [
            "A cell is a column's letter and a row's number. The total so far follows each name.",
            "Under each grid is the score of the cards that you can see.",
            "X is a joker." * ("X" in self.rules.ranks),
            "<7> has cancelled." * (self.rules.cancel != "none"),
            "(7) lies face down, but you know it." * self.rules.has_private_cards,
            "A double edge, or { 7}, marks a card just played, and a block",
            "or a set" * bool(self.rules.set_bonus),
            "when the hole is scored.",
        ]
        return " ".join(filter(None, notes))
