"""House rules drawn at random: the family that the generalist learns on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple, TypeVar

from golf_env import load_rules
from golf_env.games.cards import DECKS, STANDARD_RANKS
from golf_env.games.golf.rules import MAX_COLUMNS, MAX_ROWS, GolfRules
from golf_env.games.kernels import MAX_PLAYERS
from golf_training.algorithms.td.wild_rules import Options, vary

Choice = TypeVar("Choice")

# Listed here, since a new preset must not change what a seed draws.
_PRESETS = ("nine-card", "eight-card", "six-card", "four-card", "skip-bo-golf", "crazy-nines", "play-nine")
_CARDS_PER_GAME = 120  # dealt to the grids, over all its holes


def _one_of(random: Random, weights: Mapping[Choice, float]) -> Choice:
    return random.choices(list(weights), list(weights.values()))[0]


def _chance(random: Random, share: float) -> bool:
    return random.random() < share


def _grid(random: Random) -> Options:
    return {
        "rows": _one_of(random, {1: 3, 2: 52, 3: 45}),
        "columns": _one_of(random, {2: 27, 3: 36, 4: 29, 5: 5, 6: 3}),
    }


def _cards(random: Random) -> Options:
    deck: Any = _one_of(random, {"54": 30, "52": 25, "skip-bo": 15, "play-nine": 18, "": 12})
    if not deck:
        deck = dict.fromkeys(random.sample(STANDARD_RANKS, random.randint(3, 12)), random.randint(4, 8))
    return {"deck": deck, "points": {}, "never_cancel": []}


def _points(random: Random, ranks: list[str]) -> Options:
    changed = random.sample(ranks, _one_of(random, {0: 40, 1: 25, 2: 20, 3: 15}))
    points = {rank: random.choice((-5, -5, -3, -2, -2, -1, 0, 0, 5, 11, 13, 15, 20)) for rank in changed}
    if _chance(random, 0.1):
        points |= {rank: value for rank, value in {"J": 11, "Q": 12, "K": 13}.items() if rank in ranks}
    spared = ranks[-1] if _chance(random, 0.6) else random.choice(ranks)  # a joker, where there is one
    return {"points": points, "never_cancel": [spared] * _chance(random, 0.3)}


def _secrets(random: Random) -> Options:
    hidden = _chance(random, 0.2)
    return {
        "peek": _chance(random, 0.7 if hidden else 0.15),
        "place_face_up": not hidden,
        "knock": _chance(random, 0.95 if hidden else 0.15),
    }


def _flips(random: Random) -> Options:
    return {
        "opening_flips": _one_of(random, {0: 30, 1: 15, 2: 35, 3: 20}),
        "flip_after_discard": random.choice(("always", "except-last", "optional", "never")),
    }


def _turns(random: Random) -> Options:
    return {"flip_turn": _chance(random, 0.25), "replace": _one_of(random, {"any": 8, "face-down": 2})}


def _ending(random: Random) -> Options:
    return {
        "final_turn": _chance(random, 0.55),
        "empty_stock": _one_of(random, {"reshuffle": 85, "end-hole": 15}),
        "max_turns": _one_of(random, {50: 60, 25: 25, random.randint(4, 15): 15}),
    }


def _cancelling(random: Random) -> Options:
    by_column = {"adjacent-pair": 30, "full-column": 15, "none": 7}
    return {
        "cancel": _one_of(random, by_column | {"any-pair": 16, "full-line": 12, "full-line-diagonal": 20})
    }


def _bonuses(random: Random) -> Options:
    return {
        "block_bonus": random.choice((-5, -10, -10, -20, -25)) * _chance(random, 0.3),
        "block_penalty": random.choice((5, 10, 20)) * _chance(random, 0.15),
        "set_bonus": random.choice(([-10, -15, -20], [-5], [-10], [-5, -10], [-20])) * _chance(random, 0.2),
    }


def _going_out(random: Random) -> Options:
    if _chance(random, 0.6):
        return {}
    return {
        "out_penalty": random.choice((0, 5, 5, 10, 10, 20)),
        "out_penalty_each": _chance(random, 0.25),
        "out_double": _chance(random, 0.35),
        "out_tie": _one_of(random, {"safe": 65, "loses": 35}),
        "out_bonus": random.choice((-2, -5, -5, -10)) * _chance(random, 0.3),
    }


def draw_rules(random: Random, strangeness: float = 1.0, **fixed: Any) -> GolfRules:
    """A preset, with each group of its options drawn anew at the chance `strangeness`, and then `fixed`."""
    options = load_rules(random.choice(_PRESETS)).given_options()
    options["players"] = _one_of(random, {2: 34, 3: 16, 4: 16, 5: 10, 6: 9, 7: 7, 8: 8})
    for group in (_grid, _cards, _secrets, _flips, _turns, _ending, _cancelling, _bonuses, _going_out):
        if _chance(random, strangeness):
            options |= group(random)
    options |= fixed
    deck = DECKS[options["deck"]] if isinstance(options["deck"], str) else options["deck"]
    if _chance(random, strangeness):
        options |= _points(random, list(deck))

    cells = options["rows"] * options["columns"]
    options["opening_flips"] = min(options["opening_flips"], cells // 2)
    if options["cancel"] == "full-line-diagonal" and options["rows"] != options["columns"]:
        options["cancel"] = "full-line"
    wanted = options["players"] * cells * random.uniform(1.4, 2.6) + 2
    options["decks"] = max(options.get("decks", 1), math.ceil(wanted / sum(deck.values())))
    options["holes"] = (
        options["holes"] if "holes" in fixed else max(1, _CARDS_PER_GAME // (options["players"] * cells))
    )
    rules = load_rules(options)
    assert isinstance(rules, GolfRules)
    return rules


def draw_usual(random: Random) -> GolfRules:
    return draw_rules(random, random.choice((0.15, 0.5, 1, 1, 1)))


def draw_wild(random: Random) -> GolfRules:
    """Anything that the engine accepts can come, but most are a usual game with a few odd options."""
    return vary(draw_usual(random), random, random.choice((1, 2, 3, 5, 10)))


def _draw_bluffing(random: Random) -> GolfRules:
    return draw_rules(random, players=random.choice((2, 2, 2, 3, 4)), place_face_up=False, knock=True)


def _with_holes(rules: GolfRules) -> GolfRules:
    turns = rules.max_turns if rules.drags_on else min(rules.cells, rules.max_turns)
    return replace(rules, holes=max(1, _CARDS_PER_GAME // (rules.players * turns)))


class Family(NamedTuple):
    """All that a run deals for a while. Short holes are repeated, to get their share of the steps."""

    largest: GolfRules  # that any can be, since a batch takes its sizes from its first rules
    usual: list[GolfRules]
    wild: list[GolfRules]
    weak: list[GolfRules]  # played against `greedy`

    @property
    def rules(self) -> list[GolfRules]:
        return [self.largest, *self.usual, *self.wild, *self.weak]


def draw_family(
    count: int, seed: int, hard: float = 0, number: int = 0, weak: Sequence[GolfRules] = ()
) -> Family:
    """A run's families differ by their `number`.

    The share `hard` is in fifths: large tables, bluffing, wild rules, the `weak` ones, and their neighbours.
    """
    random, fifth = Random(seed + (number << 64)), int((count - 1) * hard / 5)
    largest = draw_rules(random, players=MAX_PLAYERS, rows=MAX_ROWS, columns=MAX_COLUMNS)
    usual = [draw_usual(random) for _ in range(count - 1 - 5 * fifth)]
    usual += [draw_rules(random, players=random.randint(4, MAX_PLAYERS)) for _ in range(fifth)]
    usual += [_draw_bluffing(random) for _ in range(fifth)]
    again = list(islice(cycle(map(_with_holes, weak)), fifth))
    wild = [vary(rules, random, 1) for rules in again]
    wild += [draw_wild(random) for _ in range(3 * fifth - 2 * len(again))]
    return Family(largest, usual, list(map(_with_holes, wild)), again)
