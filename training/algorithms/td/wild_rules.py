"""Rules from all that the engine accepts, however unlike anybody's game, with small numbers the likeliest."""

import math
from random import Random
from typing import Any, get_args

from golf_env import load_rules
from golf_env.games.cards import DECKS, STANDARD_RANKS
from golf_env.games.golf.options import MAX_POINTS
from golf_env.games.golf.rules import MAX_COLUMNS, MAX_ROWS, Cancel, GolfRules
from golf_env.games.kernels import MAX_PLAYERS

Options = dict[str, Any]


def _amount(random: Random, usual: float, share_negative: float) -> int:
    """Within a factor of 3 of `usual` in two cases of three."""
    size = min(MAX_POINTS, math.ceil(random.lognormvariate(math.log(usual), 1.1)))
    return -size if random.random() < share_negative else size


def _flags(random: Random, *names: str) -> Options:
    return {name: random.random() < 0.5 for name in names}


def _table(random: Random, _: Options) -> Options:
    return {"players": random.choice((2, 2, *range(2, MAX_PLAYERS + 1)))}


def _grid(random: Random, _: Options) -> Options:
    return {"rows": random.randint(1, MAX_ROWS), "columns": random.randint(1, MAX_COLUMNS)}


def _pack(random: Random, _: Options) -> Options:
    ranks = random.sample(STANDARD_RANKS, random.randint(1, len(STANDARD_RANKS)))
    return {"deck": {rank: min(_amount(random, 4, 0), 30) for rank in ranks}, "decks": 1}


def _points(random: Random, options: Options) -> Options:
    ranks, usual = list(_copies(options)), _amount(random, 6, 0)
    negative = random.choice((0, 0.1, 0.3, 0.3, 0.9))
    changed = random.sample(ranks, random.randint(1, len(ranks)))
    return {"points": {rank: _amount(random, usual, negative) for rank in changed}}


def _cancelling(random: Random, options: Options) -> Options:
    spared = random.choice((0, 0, 0.1, 0.5))
    never = [rank for rank in _copies(options) if random.random() < spared]
    return {"cancel": random.choice(get_args(Cancel)), "never_cancel": never}


def _secrets(random: Random, _: Options) -> Options:
    return _flags(random, "peek", "place_face_up", "knock")


def _turns(random: Random, options: Options) -> Options:
    return _flags(random, "flip_turn") | {
        "opening_flips": int(random.random() ** 2 * options["rows"] * options["columns"]),
        "flip_after_discard": random.choice(("always", "except-last", "optional", "never")),
        "replace": random.choice(("any", "any", "face-down")),
    }


def _ending(random: Random, _: Options) -> Options:
    return _flags(random, "final_turn") | {
        "empty_stock": random.choice(("reshuffle", "end-hole")),
        "max_turns": min(_amount(random, 8, 0), 100),
    }


def _bonuses(random: Random, _: Options) -> Options:
    return {
        "block_bonus": _amount(random, 12, 0.8) * random.randint(0, 1),
        "block_penalty": _amount(random, 12, 0.2) * random.randint(0, 1),
        "set_bonus": [_amount(random, 12, 0.8) for _ in range(random.randint(0, 3))],
    }


def _going_out(random: Random, _: Options) -> Options:
    return _flags(random, "out_penalty_each", "out_double") | {
        "out_penalty": _amount(random, 10, 0.15) * random.randint(0, 1),
        "out_tie": random.choice(("safe", "loses")),
        "out_bonus": _amount(random, 10, 0.75) * (random.random() < 0.75),
    }


_GROUPS = _table, _grid, _pack, _points, _cancelling, _secrets, _turns, _ending, _bonuses, _going_out


def _copies(options: Options) -> dict[str, int]:
    return dict(DECKS[options["deck"]] if isinstance(options["deck"], str) else options["deck"])


def vary(rules: GolfRules, random: Random, groups: int) -> GolfRules:
    """`rules`, with so many of the ten groups of options drawn anew, and the others made to fit."""
    options = rules.to_dict()
    for group in sorted(random.sample(_GROUPS, groups), key=_GROUPS.index):
        options |= group(random, options)
    cells, copies = options["rows"] * options["columns"], _copies(options)
    options["opening_flips"] = min(options["opening_flips"], cells - 1)
    if options["cancel"] == "full-line-diagonal" and options["rows"] != options["columns"]:
        options["cancel"] = "full-line"
    options["points"] = {rank: points for rank, points in options["points"].items() if rank in copies}
    options["never_cancel"] = [rank for rank in options["never_cancel"] if rank in copies]
    if (needed := options["players"] * cells + 2) > options["decks"] * sum(copies.values()):
        options["decks"] = math.ceil(needed * random.uniform(1, 2.6) / sum(copies.values()))
    varied = load_rules(options)
    assert isinstance(varied, GolfRules)
    return varied
