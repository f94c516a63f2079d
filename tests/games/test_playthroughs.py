"""Committed games with every seat's view, so that a changed rule or a leak shows up in a diff.

After a deliberate change, rewrite them with `python -m tests.games.test_playthroughs` and read the diff.
"""

import random
from pathlib import Path

import pytest

import golf_env
from tests.support.cases import PLAYTHROUGHS, Case

FOLDER = Path(__file__).with_name("playthroughs")
SEED = 1


def playthrough(case: Case) -> str:
    rules = case.rules
    game = golf_env.Game(rules, seed=SEED)
    greedy, rng = golf_env.load_agent("greedy", rules), random.Random(SEED)
    lines = [
        f"# {case.preset} {case.options}, seed {SEED}: greedy, with one move in five at random.",
        "# Regenerate with: python -m tests.games.test_playthroughs",
        "# A seat's view is its own line plus `everyone`, the fields on which all the views agree.",
        f"# {case.legend}",
    ]
    shuffles = holes = 0
    while True:
        lines += [f"shuffle: {' '.join(cards)}" for cards in game.shuffles[shuffles:]]
        lines += [f"scores: {list(scores)}" for scores in game.holes[holes:]]
        shuffles, holes = len(game.shuffles), len(game.holes)
        views = [case.describe(game.view(seat)) for seat in range(rules.players)]
        shared = {name: text for name, text in views[0].items() if all(v[name] == text for v in views)}
        lines.append("  everyone: " + " ".join(f"{name}={text}" for name, text in shared.items()))
        for seat, view in enumerate(views):
            own = " ".join(f"{name}={text}" for name, text in view.items() if name not in shared)
            lines.append(f"  seat {seat}: {own}".rstrip())
        if game.over:
            return "\n".join(lines) + "\n"
        legal = game.legal_actions()
        action = greedy.act(game.view(game.player))
        if rng.random() < 0.2:
            action = legal[int(rng.random() * len(legal))]  # only random() is stable across Python versions
        lines.append(f"seat {game.player} plays {action}")
        game.step(action)


def test_every_preset_has_one() -> None:
    assert {case.preset for case in PLAYTHROUGHS} == set(golf_env.presets())


@pytest.mark.parametrize("case", PLAYTHROUGHS, ids=lambda case: case.name)
def test_playthrough_is_unchanged(case: Case) -> None:
    assert playthrough(case).splitlines() == (FOLDER / f"{case.name}.txt").read_text().splitlines()


if __name__ == "__main__":
    for each in PLAYTHROUGHS:
        (FOLDER / f"{each.name}.txt").write_text(playthrough(each))
