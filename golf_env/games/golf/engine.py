"""Golf's parts, put together as an `Engine`."""

from collections.abc import Sequence

from golf_env.games.base import Engine, Worst
from golf_env.games.encoding import Encoding
from golf_env.games.golf import bots, bounds
from golf_env.games.golf.core import validity, view, worlds
from golf_env.games.golf.core.moves import KERNELS
from golf_env.games.golf.core.state import pack_rules, state_type
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.drawing import text
from golf_env.games.golf.encodings import afterstates, features, general, scaled, tokens
from golf_env.games.golf.encodings.parts import part_writers
from golf_env.games.golf.luck.model import GolfChance
from golf_env.games.golf.rules import HISTORY_EACH, GolfRules
from golf_env.games.golf.solving.public_tree import GolfPublicTree
from golf_env.games.golf.solving.tree import GolfTree
from golf_env.plumbing.arrays import Bytes

_GREEDY = KERNELS.bot(bots.greedy)
_FEATURES = KERNELS.observers(features.encode_features)
_AFTERSTATES = KERNELS.observers(afterstates.encode_afterstates), part_writers(afterstates)
_GENERAL = KERNELS.observers(general.encode_general), part_writers(general)
_SCALED = KERNELS.observers(scaled.encode_scaled), part_writers(scaled)
_TOKENS = {
    "raw": (tokens.raw_layout, KERNELS.observers(tokens.encode_raw)),
    "raw-rules": (tokens.raw_rules_layout, KERNELS.observers(tokens.encode_raw_rules)),
    "table": (tokens.table_layout, KERNELS.observers(tokens.encode_table)),
}
_HISTORY = KERNELS.observers(tokens.encode_history)


class GolfEngine(Engine):
    kernels = KERNELS
    views = view
    validity = validity
    text = text
    rules: GolfRules

    def __init__(self, rules: GolfRules) -> None:
        self._lowest, self._highest = bounds.score_range(rules)
        encodings = {
            "features": Encoding(features.layout(rules), bounds.feature_bound(rules), _FEATURES),
            "afterstates": Encoding(afterstates.layout(rules), bounds.afterstate_bound(rules), *_AFTERSTATES),
            "general": Encoding(general.layout(rules), bounds.general_bound(rules), *_GENERAL),
            "scaled": Encoding(scaled.layout(rules), bounds.scaled_bound(rules), *_SCALED),
        } | {name: Encoding(layout(rules), 255, kernels) for name, (layout, kernels) in _TOKENS.items()}
        cards = sum(rules.pack.values())
        super().__init__(rules, pack_rules(rules), state_type(cards, rules.history_length), encodings)
        if rules.history_length:
            encodings["history"] = Encoding(tokens.history_layout(rules), 255, _HISTORY)
        else:
            self.refusals["history"] = (
                f"it holds {HISTORY_EACH} opening flips and turns for each player, and a hole can have "
                f"{rules.longest_hole}. Lower max_turns"
            )
        self.size_without_history = state_type(cards).itemsize
        self.first_state_type = state_type(cards, first_release=True)
        self.greedy, self.play_greedy = _GREEDY
        self.write_worlds = worlds.imagine
        self.chance = GolfChance(rules, self.packed, self.state_type)

    def tree(self) -> GolfTree | GolfPublicTree:
        return (GolfPublicTree if self.rules.has_private_cards else GolfTree)(self.rules, self)

    def worst(self, hole: int) -> Worst:
        left = self.rules.holes - hole
        return Worst(margin=left * (self._lowest - self._highest), score=left * -self._highest)

    def revealed(self, state: Bytes) -> list[list[str]]:
        ranks, grids = self.rules.ranks, self.fields(state)["grids"][: self.rules.players, : self.rules.cells]
        return [[ranks[card] for card in grid] for grid in grids.tolist()]

    def hidden_cards(self, state: Bytes) -> list[int]:
        """Every grid, and the top of the stock."""
        game = self.fields(state)
        top = game["pile"][int(game["stock"]) :][:1].tolist() or [-1]
        return [*game["grids"][: self.rules.players, : self.rules.cells].ravel().tolist(), *top]

    def picture(self, view: GolfView, names: Sequence[str] | None = None) -> Bytes:
        from golf_env.games.golf.drawing.picture import picture  # only pictures need Pillow

        return picture(self.rules, view, self.names(names))
