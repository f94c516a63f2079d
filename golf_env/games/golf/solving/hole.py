"""What both kinds of tree know of a hole of Golf, and need of its rules."""

import dataclasses

from golf_env.games.base import Engine
from golf_env.games.golf.rules import GolfRules
from golf_env.games.tree import Hole, Sight
from golf_env.plumbing.errors import InputError

# The options that keys, stages and symmetries are known to hold for. Any other must have its default.
_UNDERSTOOD = {
    *("players", "holes", "lead", "rows", "columns", "deck", "decks", "players_per_deck"),
    *("opening_flips", "peek", "place_face_up", "flip_after_discard", "knock", "final_turn"),
    *("empty_stock", "max_turns", "points", "cancel", "never_cancel", "block_bonus", "block_penalty"),
    *("flip_turn", "replace", "set_bonus"),
    *("out_penalty", "out_penalty_each", "out_double", "out_tie", "out_bonus"),
}


class GolfHole(Hole):
    def __init__(self, rules: GolfRules, engine: Engine) -> None:
        self._rules, self._engine = rules, engine
        self.holes_are_independent = rules.holes == 1 or rules.lead == "rotate"
        self._symbols, self._turns = len(rules.ranks) + 1, 2 * rules.max_turns
        self._stock = sum(rules.pack.values()) - 2 * rules.cells - 1
        self._deepest_pile = 1 + min(self._stock, self._turns)
        if rules.players != 2:
            raise InputError(f"Only games for two players can be solved, and this has {rules.players}.")
        for option in dataclasses.fields(rules):
            if option.name not in _UNDERSTOOD and getattr(rules, option.name) != option.default:
                raise InputError(f"These rules cannot be solved: the solver does not know {option.name}.")

    def sight_of(self, encoding: str) -> Sight | None:
        return {"afterstates": Sight.OUTLINE, "table": None, "history": None}.get(encoding, Sight.OBSERVATION)

    def same_in_every_hole(self, sight: Sight, reads_seats: bool) -> bool:
        return self._rules.holes == 1 or (sight < Sight.OBSERVATION and not reads_seats)

    def _check_no_reshuffle(self) -> None:
        if self._rules.empty_stock == "reshuffle" and self._stock < self._turns:
            raise InputError(
                "These rules cannot be solved, because after a reshuffle the odds depend on what a player "
                "remembers: set empty_stock=end-hole."
            )
