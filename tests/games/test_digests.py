"""Digests of every number that a released encoding gives. Trained agents depend on each of them.

`python -m tests.games.test_digests` adds those of a new preset or encoding, and never changes an old one.
"""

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


def digests_of(case):
    """`greedy`, with one move in four at random, watched from every seat."""
    preset, players, encoding = case.split()
    rules = golf_env.load_rules(preset, players=int(players))
    rules = golf_env.load_rules(rules, **({"stock_cards": 5} if rules.game == "skip-bo" else {"holes": 2}))
    batches = [
        golf_env.BatchEnv(rules, GAMES, seed=1, encoding=encoding, reward=reward)
        for reward in ("margin", "score", "win")
    ]
    hashes = {name: hashlib.sha256() for name in ("observations", "masks", "rewards")}
    games = np.arange(GAMES)
    for step in range(STEPS):
        positions = batches[0].positions()
        masks = positions.action_masks()
        nth_legal = (step * 7 + games * 3) % masks.sum(axis=1)
        wild = (masks.cumsum(axis=1) > nth_legal[:, None]).argmax(axis=1)
        actions = np.where((step + games) % 4 == 0, wild, positions.greedy_actions())
        outs = [batch.step(actions) for batch in batches]
        watched = batches[0].positions(games, (step + games) % rules.players).observe(encoding)
        hashes["observations"].update(outs[0].observation.tobytes() + watched[0].tobytes())
        hashes["masks"].update(outs[0].action_mask.tobytes() + watched[1].tobytes())
        hashes["rewards"].update(b"".join(out.rewards.tobytes() + out.done.tobytes() for out in outs))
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
