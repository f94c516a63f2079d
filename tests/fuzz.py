"""Seeded fuzzing. Whatever goes in, the only errors allowed out are `InputError`s.

The tests run a few rounds. For more, with the kernels' bounds checked:

    NUMBA_BOUNDSCHECK=1 python -m tests.fuzz 2000
"""

import contextlib
import dataclasses
import random
import sys
import tempfile
from pathlib import Path

import numba
import numpy as np
import pytest

import golf_env
from golf_env import InputError
from golf_env.games import preset_path
from golf_env.games.kernels import choose_at_random

ODD_VALUES = [
    *(None, True, False, -1, 0, 1, 2, 3, 7, 255, 10**6, 2**63, 10**400, 1.5, float("nan"), float("inf")),
    *("", " ", "K", "x", "10h", "1e3", "1e999999", "\0", "é", "9" * 5000, "nine-card", "skip-bo", b"K"),
    *([], ["K"], [["K"]], [None], (), {}, {"K": 1}, {"K": -1}, {1: 2}, {"K": {}}, {"K": 10**9}, object()),
]
SPLINTERS = [
    '"',
    "=",
    "[",
    "]",
    "{",
    "}",
    ",",
    "\n",
    "\0",
    "-",
    "1e999",
    "9" * 30,
    "true",
    "null",
    "\\",
    "\\ud800",
]


def refusable():
    return contextlib.suppress(InputError)


def mangle(text, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice(["", *SPLINTERS]) + text[start + rng.choice([0, 1, 1, 5, 5000]) :]
    return text


def fuzz_rules(rng, folder):
    preset = rng.choice(golf_env.presets())
    options = [*golf_env.load_rules(preset).to_dict(), "preset", "version"]
    changes = {rng.choice(options): rng.choice(ODD_VALUES) for _ in range(rng.randint(1, 2))}
    (folder / "rules.toml").write_text(mangle(preset_path(preset).read_text(), rng))
    for source, extra in (
        (preset, changes),
        (changes, {}),
        (folder / "rules.toml", {}),
        (rng.choice(ODD_VALUES), {}),
    ):
        with refusable():
            rules = golf_env.load_rules(source, **extra)
            assert golf_env.load_rules(rules.to_dict()) == rules
            assert golf_env.Game(rules, 0).legal_actions()


def fuzz_cards(rng, folder):
    def some(good):
        return rng.choice(ODD_VALUES) if rng.random() < 0.1 else good

    with refusable():
        golf_env.score("mini", some([some([some([some("K"), "4"]), ["9", "9"]]) for _ in range(2)]))
    with refusable():
        golf_env.Game(rng.choice(["mini", "skip-bo"]), some(0), deck=some([some("4") for _ in range(7)]))
    with refusable():
        golf_env.Game("mini", 0, shuffles=some([some([some(rank) for rank in "K49" * 6])]))


def fuzz_records(rng, folder):
    record = golf_env.Record(rng.choice(["mini", "four-card", "skip-bo"]), [golf_env.Seat("Ann")] * 2, 1)
    while len(record.moves) < 30 and not record.game.over:
        record.play(rng.choice(record.game.legal_actions()))
    with refusable():
        read = golf_env.Record.from_json(mangle(record.to_json(), rng))
        assert read.moves == record.moves


def extreme_rules(rng):
    if rng.random() < 0.3:
        players = rng.randint(2, 6)
        stock = rng.choice([1, 5, 162 // players - 5])
        return golf_env.load_rules("skip-bo", players=players, stock_cards=stock, target=rng.choice([0, 500]))
    rows, columns, players = rng.choice([1, 2, 3, 3]), rng.choice([1, 2, 3, 6, 6]), rng.choice([2, 3, 8])
    tight = {"deck": {"K": players * rows * columns, "X": 2}, "decks": 1}
    return golf_env.load_rules(
        rng.choice(["nine-card", "eight-card", "four-card"]),
        **{
            "rows": rows,
            "columns": columns,
            "players": players,
            "opening_flips": rng.randrange(rows * columns),
        },
        **rng.choice([tight, {"decks": 3}, {"deck": "skip-bo", "decks": 61}]),
        points={"K": rng.choice([-1000, 0, 1000])},
        block_penalty=rng.choice([-1000, 0, 1000]),
        max_turns=rng.choice([1, 50]),
        holes=2,
    )


def exercise(batch, rng, steps):
    """Every entry point that takes a batch's states."""
    bound = batch.engine.encoding(batch.encoding).bound
    for step in range(steps):
        positions = batch.positions()
        actions = positions.greedy_actions() if step % 3 else positions.random_actions(step)
        if batch.engine.chance and not step % 4:
            batch.engine.chance.of_moves(batch.states, batch.all_games, actions)
        if not step % 8:
            seats = [rng.randrange(batch.rules.players) for _ in range(len(batch))]
            yield np.abs(batch.positions(None, seats).observe("afterstates")[0]).max() <= bound
        yield np.abs(batch.step(actions).observation).max() <= bound


def fuzz_engine(rng, folder):
    rules = extreme_rules(rng)
    batch = golf_env.BatchEnv(rules, 3, rng.randrange(2**64))
    if batch.engine.chance:
        batch.engine.chance.of_deals(batch.states, batch.all_games)
    assert all(exercise(batch, rng, rng.choice([5, 60, 400])))
    saved, view = batch.get_state(), batch.view(0)
    batch.set_state(saved)

    for _ in range(20):
        with refusable():
            batch.step([rng.choice([*ODD_VALUES[:16], *range(130)]) for _ in range(3)])
        with refusable():
            batch.positions([rng.choice(ODD_VALUES)], [rng.choice(ODD_VALUES)]).views()
        with refusable():
            field = rng.choice(dataclasses.fields(view)).name
            odd = dataclasses.replace(view, **{field: rng.choice(ODD_VALUES)})
            golf_env.encode(odd, rules)
            golf_env.load_agent("greedy", rules).act(odd)
        with refusable():
            damaged = saved.copy()
            damaged[0, rng.randrange(min(damaged.shape[1], rng.choice([250, 900])))] = rng.randrange(256)
            batch.set_state(damaged)
            list(exercise(batch, rng, 9))
            batch.view(0)


TARGETS = (fuzz_rules, fuzz_cards, fuzz_records, fuzz_engine)


def run(target, rounds):
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(rounds):
            try:
                target(random.Random(seed), Path(folder))
            except BaseException as error:
                error.add_note(f"{target.__name__}, seed {seed}")
                raise


def check_that_bounds_are_checked():
    assert numba.config.BOUNDSCHECK, "set NUMBA_BOUNDSCHECK=1"
    states = golf_env.BatchEnv("mini", 2, 0).states
    with pytest.raises(IndexError):
        choose_at_random(
            states[:1], np.uint64(0), np.zeros(0, np.uint64), np.array([1]), np.zeros(1, np.int64)
        )


if __name__ == "__main__":
    check_that_bounds_are_checked()
    for target in TARGETS:
        if target.__name__ in sys.argv[2:] or not sys.argv[2:]:
            run(target, int(sys.argv[1]))
