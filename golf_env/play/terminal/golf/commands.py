"""Golf moves as people type them."""

import re
from collections.abc import Sequence

from golf_env.games.golf.core.state import DISCARD, DRAW, KNOCK, REPLACE, TAKE
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.rules import GolfRules
from golf_env.play.presenters.card_words import cell_name, spoken
from golf_env.plumbing.errors import InputError, brief

_SPELLINGS = {
    "draw": "draw stock",
    "take": "t take pile",
    "knock": "k knock",
    "put": "p put place r replace swap keep",
    "flip": "f flip turn",
    "discard": "x discard toss",
}
_VERBS = {spelling: verb for verb, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_FILLERS = {"and", "at", "card", "from", "it", "on", "over", "the", "then", "to", "up", "with"}


def parse(rules: GolfRules, view: GolfView, words: Sequence[str]) -> list[int]:
    verbs, cell = _read(rules, view, words)
    if view.phase == "choose":
        return _choose(rules, view, verbs, cell)
    if verbs & {"draw", "take", "knock"}:
        raise InputError(
            "Flip your opening cards first." if view.phase == "opening" else "You already hold a card."
        )
    if view.phase == "opening":
        if cell is None or verbs - {"flip"}:
            raise InputError("Name a card to flip.")
        return [_flip(rules, view, cell)]
    if not verbs & {"flip", "discard"}:
        if cell is None:
            raise InputError("Say where to put it.")
        return [_replace(rules, view, cell)]
    if "put" in verbs:
        raise InputError("Either put it in your grid or discard it.")
    if view.phase == "taken":
        raise InputError("A card taken from the discards must go in your grid.")
    if cell is not None:
        return [_flip(rules, view, cell)]
    flips = [action for action in view.legal_actions if action >= REPLACE + rules.cells]
    if DISCARD in view.legal_actions and "flip" not in verbs:
        return [DISCARD]
    if len(flips) == 1:
        return flips
    if not flips:
        raise InputError("There is nothing to flip. Type x to discard.")
    raise InputError(f"Say which card to flip as you discard, such as {command(rules, view, flips[0])}.")


def _read(rules: GolfRules, view: GolfView, words: Sequence[str]) -> tuple[set[str], int | None]:
    """The verbs and the cell, also from `fb2`, `b 2` and `2b`."""
    text = " ".join(word for word in words if word not in _FILLERS)
    text = re.sub(r"\b([a-f]) (\d)\b", lambda found: _joined(rules, found), text)
    text = re.sub(r"\b(\d)([a-z])\b", r"\2\1", text)
    text = re.sub(r"\b([a-z]+)([a-z]\d)\b", r"\1 \2", text)
    cells = {cell_name(rules, cell): cell for cell in range(rules.cells)}
    verbs, named = set(), []
    for word in text.split():
        if word in cells:
            named.append(cells[word])
        elif word in _VERBS or word == "d":
            verbs.add(_VERBS.get(word, "draw" if view.phase == "choose" else "discard"))
        elif re.fullmatch(r"[a-z]?\d+", word):
            last = cell_name(rules, rules.cells - 1)
            raise InputError(f"There is no cell {brief(word)}. They run from a1 to {last}.")
        else:
            raise InputError(f"{brief(word, 30)} is not a command.")
    if len(named) > 1:
        raise InputError("Name one cell at a time.")
    return verbs, named[0] if named else None


def _joined(rules: GolfRules, found: re.Match[str]) -> str:
    return found[1] + found[2] if ord(found[1]) - ord("a") < rules.columns else found[0]


def _choose(rules: GolfRules, view: GolfView, verbs: set[str], cell: int | None) -> list[int]:
    if verbs - {"put", "discard"} == {"take"}:
        return [TAKE] if cell is None else [TAKE, _replace(rules, view, cell)]
    if verbs == {"draw"} and cell is None:
        return [DRAW]
    if verbs == {"knock"} and cell is None:
        if KNOCK not in view.legal_actions:
            raise InputError("You cannot knock now.")
        return [KNOCK]
    if not rules.flip_turn:
        raise InputError("First draw a card, or take the discard.")
    if verbs == {"flip"} and cell is not None:
        return [_flip(rules, view, cell)]
    example = command(rules, view, view.legal_actions[-1])
    raise InputError(f"Draw a card, take the discard, or flip a card, such as {example}.")


def _replace(rules: GolfRules, view: GolfView, cell: int) -> int:
    if rules.replace == "face-down" and view.face_up[view.seat][cell]:
        raise InputError(f"{cell_name(rules, cell)} is face up, and only a face-down card can be replaced.")
    return REPLACE + cell


def _flip(rules: GolfRules, view: GolfView, cell: int) -> int:
    if view.face_up[view.seat][cell]:
        raise InputError(f"{cell_name(rules, cell)} is already face up.")
    if (action := REPLACE + rules.cells + cell) not in view.legal_actions:
        raise InputError("Discarding flips nothing in these rules. Type x to discard.")
    return action


def command(rules: GolfRules, view: GolfView, action: int) -> str:
    if action < REPLACE:
        return "dtxk"[action]
    flips, cell = divmod(action - REPLACE, rules.cells)
    return "f " * (flips and view.phase != "opening") + cell_name(rules, cell)


def prompt(rules: GolfRules, view: GolfView) -> str:
    legal = view.legal_actions
    flips = [action for action in legal if action >= REPLACE + rules.cells]
    down = [cell for cell, up in enumerate(view.face_up[view.seat]) if not up]
    example = cell_name(rules, down[0] if down else 0)
    if view.phase == "opening":
        left = rules.opening_flips - sum(view.face_up[view.seat])
        return f"Flip {'a card' if left == 1 else f'{left} cards, one at a time'} [{example}]."
    if view.phase == "choose":
        choices = ["Draw [d]", f"take the {spoken(view.discards[-1])} [t]"]
        choices += [f"flip a card [f {example}]"] * bool(flips) + ["knock [k]"] * (KNOCK in legal)
    else:
        place = "a face-down cell" if rules.replace == "face-down" else "a cell"
        choices = [f"Put the {spoken(view.held)} on {place} [{example}]"]
        choices += [f"discard it and flip [f {example}]"] * bool(flips)
        choices += ["just discard [x]" if flips else "discard it [x]"] * (DISCARD in legal)
    return ", or ".join(filter(None, [", ".join(choices[:-1]), choices[-1]])) + "."


def explained(rules: GolfRules) -> list[tuple[str, str]]:
    cell = cell_name(rules, rules.cells - 1)
    commands = [
        ("d", "draw from the stock", True),
        ("t", f"take the discard; t {cell} also puts it on {cell}", True),
        (f"f {cell}", "instead of drawing, flip that cell as your whole turn", rules.flip_turn),
        (cell, "put the card that you hold on that cell", True),
        (f"f {cell}", "discard the drawn card and flip that cell", rules.flip_after_discard != "never"),
        ("x", "discard the drawn card", rules.flip_after_discard != "always"),
        ("k", "knock", rules.knock),
    ]
    return [(typed, meaning) for typed, meaning, applies in commands if applies]
