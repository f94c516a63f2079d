"""From the views that a seat was shown in a hole, back to the steps that could have made it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from golf_env.games.base import Engine
from golf_env.games.golf.core.state import DRAW, REPLACE, TAKE
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.luck.moments import shown_by_deal


@dataclass
class _Card:
    """One that somebody has seen. `rank` is None until this seat has too."""

    source: int  # 0 for the pack, and then each reshuffled stock
    rank: str | None = None


class Recollection:
    """It follows each card from its deal, since a seat may learn only later what another drew."""

    def __init__(self, engine: Engine) -> None:
        self._ranks, self._cells = engine.rules.ranks, (engine.num_actions - REPLACE) // 2
        self._sources = [Counter(engine.rules.pack)]
        self._lying = {place: _Card(0) for place in shown_by_deal(engine)[:-1]}  # by seat * cells + cell
        self._top = self._held = _Card(0)
        self._steps: list[int | _Card] = [*self._lying.values(), self._top]
        self._view: GolfView | None = None

    def follow(self, player: int, action: int, view: GolfView) -> None:
        """A move that did not end the hole, and the view after it."""
        before = self._view
        self._steps.append(action)
        if action == DRAW:
            self._held = self._deal(len(self._sources) - 1)
        elif action == TAKE:
            self._held = self._top
        elif action >= REPLACE:
            flips, cell = divmod(action - REPLACE, self._cells)
            if (place := player * self._cells + cell) not in self._lying:
                self._lying[place] = self._deal(0)
            if not flips:
                self._lying[place], self._held = self._held, self._lying[place]
        if before is not None and before.phase in ("drawn", "taken"):
            self._top = self._held
            if not before.stock_size:
                self._sources.append(Counter(before.discards))
        self.see(view)

    def see(self, view: GolfView) -> None:
        self._view, cards = view, sum(view.grids, ())
        for place, card in self._lying.items():
            card.rank = cards[place]
        if view.held is not None:
            self._held.rank = view.held
        if view.phase != "taken":
            self._top.rank = view.discards[-1]

    def sample(self, random: np.random.Generator) -> list[int]:
        """The steps from the start of the hole, with the cards that only others have seen dealt afresh."""
        left = [source.copy() for source in self._sources]
        for step in self._steps:
            if isinstance(step, _Card) and step.rank is not None:
                left[step.source][step.rank] -= 1
        spare = [random.permutation(list(cards.elements())).tolist() for cards in left]
        return [
            self._ranks.index(step.rank or spare[step.source].pop()) if isinstance(step, _Card) else step
            for step in self._steps
        ]

    def _deal(self, source: int) -> _Card:
        self._steps.append(card := _Card(source))
        return card
