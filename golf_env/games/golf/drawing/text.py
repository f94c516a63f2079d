"""A Golf view as plain text, 80 columns wide at most."""

from collections.abc import Sequence
from itertools import zip_longest

from golf_env.games.golf.core.state import REPLACE
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.rules import GolfRules

WIDTH = 80
_SIMPLE_ACTIONS = ("draw", "take the discard", "discard", "knock")
_PROMPTS = {"opening": "to flip a card", "choose": "to play", "drawn": "drew", "taken": "took"}


def describe_action(rules: GolfRules, action: int) -> str:
    if action < REPLACE:
        return _SIMPLE_ACTIONS[action]
    flips, cell = divmod(action - REPLACE, rules.cells)
    return f"{'flip' if flips else 'replace'} cell {cell}"


def render(rules: GolfRules, view: GolfView, names: Sequence[str]) -> str:
    """`[ 7]` is face up, `( 7)` face down but known to this seat, and `[##]` unknown."""
    top = view.discards[-1] if view.discards else "none"
    hole = min(view.hole + 1, rules.holes)
    lines = [f"Hole {hole} of {rules.holes}, turn {view.turn}. Stock: {view.stock_size}. Discard: {top}."]
    panels = [_panel(rules, view, seat, name) for seat, name in enumerate(names)]
    width = max(len(line) for panel in panels for line in panel) + 3
    abreast = max(WIDTH // width, 1)
    for first in range(0, len(panels), abreast):
        rows = zip_longest(*panels[first : first + abreast], fillvalue="")
        lines += ["", *("".join(part.ljust(width) for part in row).rstrip() for row in rows)]
    return "\n".join([*lines, "", status(view, names)])


def _panel(rules: GolfRules, view: GolfView, seat: int, name: str) -> list[str]:
    faces = [
        "[##]" if rank is None else f"[{rank:>2}]" if up else f"({rank:>2})"
        for rank, up in zip(view.grids[seat], view.face_up[seat], strict=True)
    ]
    rows = [" ".join(faces[first : first + rules.columns]) for first in range(0, rules.cells, rules.columns)]
    return [f"{name}: {view.totals[seat]}{' (out)' * (seat == view.went_out)}", *rows]


def status(view: GolfView, names: Sequence[str]) -> str:
    if view.phase == "over":
        return "Game over."
    card = f" {view.held or 'a card'}" * (view.phase in ("drawn", "taken"))
    return f"{names[view.player]} {_PROMPTS[view.phase]}{card}."
