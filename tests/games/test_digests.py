"""Digests of every number that a released encoding gives. Trained agents depend on each of them.

`python -m tests.games.test_digests` adds those of a new preset or encoding, and never changes an old one.
"""

import functools
import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import golf_env

FILE = Path(__file__).with_name("digests.json")
DIGESTS = json.loads(FILE.read_text())
GAMES, STEPS = 16, 700


def cases():
    for preset in golf_env.presets():
        for players in (2, 3):
            rules = golf_env.load_rules(preset, players=players)
            for encoding in golf_env.Game(rules, 0).engine.encodings:
                yield f"{preset} {players} {encoding}"


@functools.cache
def line_of_play(preset, players):
    """`greedy`, with one move in four at random: its rules, its moves, and the digest of what they pay."""
    rules = golf_env.load_rules(preset, players=players)
    rules = golf_env.load_rules(rules, **({"stock_cards": 5} if rules.game == "skip-bo" else {"holes": 2}))
    batches = [
        golf_env.BatchEnv(rules, GAMES, seed=1, reward=reward) for reward in ("margin", "score", "win")
    ]
    games, moves, rewards = np.arange(GAMES), [], hashlib.sha256()
    for step in range(STEPS):
        positions = batches[0].positions()
        masks = positions.action_masks()
        nth_legal = (step * 7 + games * 3) % masks.sum(axis=1)
        wild = (masks.cumsum(axis=1) > nth_legal[:, None]).argmax(axis=1)
        moves.append(np.where((step + games) % 4 == 0, wild, positions.greedy_actions()))
        outs = [batch.step(moves[-1]) for batch in batches]
        rewards.update(b"".join(out.rewards.tobytes() + out.done.tobytes() for out in outs))
    return rules, moves, rewards


def digests_of(case):
    """Watched from every seat."""
    preset, players, encoding = case.split()
    rules, moves, rewards = line_of_play(preset, int(players))
    batch = golf_env.BatchEnv(rules, GAMES, seed=1, encoding=encoding)
    hashes = {"observations": hashlib.sha256(), "masks": hashlib.sha256(), "rewards": rewards}
    for step, actions in enumerate(moves):
        out = batch.step(actions)
        watched = batch.positions(batch.all_games, (step + batch.all_games) % rules.players).observe(encoding)
        hashes["observations"].update(out.observation.tobytes() + watched[0].tobytes())
        hashes["masks"].update(out.action_mask.tobytes() + watched[1].tobytes())
    return {name: digest.hexdigest()[:16] for name, digest in hashes.items()}


def test_every_preset_and_encoding_is_pinned():
    assert set(cases()) == set(DIGESTS)


@pytest.mark.parametrize("case", DIGESTS)
def test_the_numbers_are_unchanged(case):
    assert digests_of(case) == DIGESTS[case]


if __name__ == "__main__":
    pinned = {case: DIGESTS.get(case) or digests_of(case) for case in cases()}
    lines = (f"  {json.dumps(case)}: {json.dumps(digests)}" for case, digests in pinned.items())
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
