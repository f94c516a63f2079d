"""Seeded random mixes of every Golf option."""

import random
from typing import Any

from tests.reference import golf


def random_options(seed: int) -> dict[str, Any]:
    """`released_options`, with the later house rules on top for two seeds in three."""
    options = released_options(seed)
    if seed % 3 == 0:
        return options
    rng = random.Random(f"house rules {seed}")
    side = min(options["rows"], options["columns"])
    cancel = rng.choice(
        [options["cancel"], "any-pair", "full-line", *["full-line-diagonal"] * 2 * (side > 1)]
    )
    if cancel == "full-line-diagonal":
        options |= {"rows": side, "columns": side, "opening_flips": options["opening_flips"] % side**2}
    if options["deck"] in ("54", "52") and seed % 2 == 0:
        options["deck"] = "play-nine"
    return options | {
        "cancel": cancel,
        "flip_turn": rng.random() < 0.5,
        "replace": rng.choice(["any", "any", "face-down"]),
        "set_bonus": rng.choice([[], [-20], [-10, -15, -20], [4, 0, -7, 9, -30, 1]]),
        "out_penalty": rng.choice([0, 5, -3]),
        "out_penalty_each": rng.random() < 0.5,
        "out_double": rng.random() < 0.4,
        "out_tie": rng.choice(["safe", "loses"]),
        "out_bonus": rng.choice([0, 0, -5, 2]),
    }


def released_options(seed: int) -> dict[str, Any]:
    """The first release's options, leaning to few ranks and thin stocks, for many ties and reshuffles."""
    rng = random.Random(seed)
    ranks = [*golf.SUIT, "X"]
    players = 2 + seed % 7
    while True:
        rows, columns = rng.randint(1, 3), rng.randint(1, 6)
        chosen = rng.sample(ranks, rng.choice([1, 2, 2, 3, 5, 14]))
        table = {rank: rng.randint(1, 12) for rank in chosen}
        deck = rng.choice(["54", "52", "skip-bo", table, table, table])
        named = list(golf.DECKS["skip-bo"]) if deck == "skip-bo" else ranks
        options: dict[str, Any] = {
            "players": players,
            "holes": rng.randint(1, 4),
            "rows": rows,
            "columns": columns,
            "deck": deck,
            "players_per_deck": rng.randint(1, 8),
            "points": {rank: rng.randint(-5, 15) for rank in rng.sample(named, rng.choice([0, 1, 6]))},
            "opening_flips": rng.choice([0, rng.randrange(rows * columns), rows * columns - 1]),
            "peek": rng.random() < 0.5,
            "place_face_up": rng.random() < 0.6,
            "flip_after_discard": rng.choice(["always", "except-last", "optional", "never"]),
            "knock": rng.random() < 0.4,
            "final_turn": rng.random() < 0.6,
            "cancel": rng.choice(["adjacent-pair", "full-column", "none"]),
            "never_cancel": rng.sample(named, rng.choice([0, 1, 6])),
            "block_bonus": rng.choice([0, -10, -3, 7]),
            "block_penalty": rng.choice([0, 20, -4]),
            "lead": rng.choice(["loser", "rotate"]),
            "empty_stock": rng.choice(["reshuffle", "reshuffle", "end-hole"]),
            "max_turns": rng.choice([1, 2, 3, 5, 8]),
        }
        if rng.random() < 0.3:
            options["decks"] = rng.randint(1, 3)
        if seed % 5 == 0:  # scores lie close together, so the lead is often tied
            options |= {"points": {rank: rng.randint(0, 1) for rank in named}, "lead": "loser", "holes": 4}
        stock = golf.Rules(**options).stock_after_deal
        if 1 <= stock <= (8 if seed % 2 else 200):
            return options


def solvable_options(seed: int) -> dict[str, Any]:
    """`random_options`, made small and open enough to solve. Every other option is left as it fell."""
    rng, options = random.Random(seed), random_options(seed)
    rows, columns = rng.choice([(1, 2), (2, 1), (1, 3), (3, 1), (2, 2), (2, 2)])
    cells, turns = rows * columns, rng.randint(1, 3)
    stock = 2 * turns if options["empty_stock"] == "reshuffle" else rng.randint(1, 2 * turns)
    ranks = rng.sample(["K", "4", "9", "X"], 2 if cells == 4 else 3)
    cards = [*ranks, *rng.choices(ranks, k=2 * cells + 1 + stock - len(ranks))]
    if options["cancel"] == "full-line-diagonal" and rows != columns:
        options["cancel"] = "full-line"
    return options | {
        "players": 2,
        "rows": rows,
        "columns": columns,
        "deck": {rank: cards.count(rank) for rank in ranks},
        "decks": 1,
        "max_turns": turns,
        "opening_flips": options["opening_flips"] % cells,
        "peek": False,
        "place_face_up": True,
    }


def tiny_private_options(seed: int) -> dict[str, Any]:
    """`solvable_options` with private cards, and few enough histories for OpenSpiel to walk them all."""
    rng, options = random.Random(f"private {seed}"), solvable_options(seed)
    rows, columns, turns = rng.choice([(1, 1, 2), (1, 2, 1), (2, 1, 1), (2, 1, 1)])
    stock = 2 * turns if options["empty_stock"] == "reshuffle" else rng.randint(1, 3)
    peek, place_face_up = [(True, False), (True, True), (False, False)][seed % 3]
    return options | {
        "holes": 1,
        "rows": rows,
        "columns": columns,
        "deck": dict(zip(rng.sample("K49X", 2), (1, 2 * rows * columns + stock), strict=True)),
        "cancel": options["cancel"].removesuffix("-diagonal"),
        "max_turns": turns,
        "opening_flips": options["opening_flips"] % (rows * columns),
        "peek": peek,
        "place_face_up": place_face_up,
    }
