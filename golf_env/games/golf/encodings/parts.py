"""Writing only the part of an observation that a network reads, for `afterstates` and `general`."""

from types import ModuleType
from typing import Any

from golf_env.compiled import kernel, struct_at, struct_in
from golf_env.games.encoding import PartWriters
from golf_env.games.golf.core.state import GAME, RULES, TAKE
from golf_env.games.golf.encodings.afterstates import moves_to_score
from golf_env.games.golf.encodings.shortlist import shortlist
from golf_env.games.kernels import named, rules_for_game
from golf_env.plumbing.arrays import Bytes, Floats, Indices


def part_writers(encoding: ModuleType) -> PartWriters:
    write_context, write_move, write_now = encoding.write_context, encoding.write_move, encoding.write_now
    entry = named(encoding.__name__.rpartition(".")[2], kernel)

    @entry
    def moves(packed: Bytes, states: Bytes, rows: Indices, hurried: bool, *move_rows: Any) -> int:
        contexts, out, owners, actions = move_rows
        count = 0
        for index, row in enumerate(rows):
            game = struct_at(states, row, GAME)
            rules = struct_in(rules_for_game(packed, game.seed), RULES)
            scene = write_context(rules, game, game.player, contexts[index])
            wanted = moves_to_score(rules, game)
            if hurried:
                wanted = shortlist(rules, game, wanted)
            for action in range(rules.actions):
                if wanted >> action & 1:
                    write_move(rules, game, scene, action, out[count])
                    owners[count], actions[count] = index, action
                    count += 1
        return count

    @entry
    def now(
        packed: Bytes, states: Bytes, context_size: int, rows: Indices, seats: Indices, out: Floats
    ) -> None:
        for index, row in enumerate(rows):
            game = struct_at(states, row, GAME)
            rules = struct_in(rules_for_game(packed, game.seed), RULES)
            scene = write_context(rules, game, seats[index], out[index])
            write_now(rules, game, seats[index], scene, out[index, context_size:])

    return PartWriters(moves, now, detour=TAKE)
