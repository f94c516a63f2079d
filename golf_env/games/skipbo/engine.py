"""Skip-Bo's parts, put together as an `Engine`."""

from collections.abc import Sequence

import numpy as np

from golf_env.games.base import Engine, Worst
from golf_env.games.encoding import Encoding
from golf_env.games.skipbo import bots
from golf_env.games.skipbo.core import validity, view, worlds
from golf_env.games.skipbo.core.moves import CARD_POINTS, KERNELS, ROUND_POINTS
from golf_env.games.skipbo.core.state import GAME, pack_rules
from golf_env.games.skipbo.core.view import SkipBoView, named
from golf_env.games.skipbo.drawing import text
from golf_env.games.skipbo.encodings import afterstates, chances, features, tokens
from golf_env.games.skipbo.rules import HAND, SkipBoRules
from golf_env.games.tree import Tree
from golf_env.plumbing.arrays import Bytes, Floats
from golf_env.plumbing.errors import InputError

_GREEDY = KERNELS.bot(bots.greedy)
_FEATURES = KERNELS.observers(features.encode_features)
_AFTERSTATES = KERNELS.observers(afterstates.encode_afterstates)
_CHANCES = KERNELS.observers(chances.encode_chances)
_RAW = KERNELS.observers(tokens.encode_raw)
_BOUND = 14.0  # the largest feature: a discard pile of the whole pack, in twelves


class SkipBoEngine(Engine):
    kernels = KERNELS
    views = view
    validity = validity
    text = text
    rules: SkipBoRules

    def __init__(self, rules: SkipBoRules) -> None:
        encodings = {
            "features": Encoding(features.layout(rules), _BOUND, _FEATURES),
            "afterstates": Encoding(afterstates.layout(rules), _BOUND, _AFTERSTATES),
            "raw": Encoding(tokens.raw_layout(rules), 255, _RAW),
            "chances": Encoding(chances.LAYOUT, _BOUND, _CHANCES),
        }
        super().__init__(rules, pack_rules(rules), GAME, encodings)
        self.greedy, self.play_greedy = _GREEDY
        self.write_worlds = worlds.imagine

    def progress(self, states: Bytes) -> Floats:
        left = self.fields(states)["stock_sizes"][:, : self.rules.players]
        return self.rules.stock_cards - left.astype(np.float32)

    def worst(self, hole: int) -> Worst:
        """The others all come to just short of the target, and one then wins the richest round."""
        rules, others = self.rules, self.rules.players - 1
        richest = ROUND_POINTS + CARD_POINTS * rules.stock_cards * others
        rounds = rules.players * (rules.target // ROUND_POINTS) + 1 - hole
        return Worst(margin=-rules.target - richest / others, score=0, lead=-rules.stock_cards * rounds)

    def tree(self) -> Tree:
        raise InputError("Only Golf can be solved: in skip-bo the players hold private cards.")

    def revealed(self, state: Bytes) -> list[list[str]]:
        """What is left of each stock pile is never turned up, so this is only its top card."""
        game = self.fields(state)
        sizes = game["stock_sizes"][: self.rules.players].tolist()
        return [list(named(game["stocks"][seat, :size][-1:])) for seat, size in enumerate(sizes)]

    def hidden_cards(self, state: Bytes) -> list[int]:
        """The card under each stock pile's top, and the next hand in the draw pile."""
        game = self.fields(state)
        sizes = game["stock_sizes"][: self.rules.players].tolist()
        under = [int(game["stocks"][seat, size - 2]) if size > 1 else -1 for seat, size in enumerate(sizes)]
        return [*under, *(game["pile"][int(game["draw"]) :].tolist() + [-1] * HAND)[:HAND]]

    def picture(self, view: SkipBoView, names: Sequence[str] | None = None) -> Bytes:
        from golf_env.games.skipbo.drawing.picture import picture  # only pictures need Pillow

        return picture(self.rules, view, self.names(names))
