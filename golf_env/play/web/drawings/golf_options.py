"""Golf's house rules, in a card player's words."""

import re

from golf_env.play.web.drawings.base import Option, unless_blank
from golf_env.plumbing.errors import InputError, brief

_CARDS, _TURN, _SCORING, _OUT, _HOLE = "The cards", "A turn", "Scoring", "Going out", "The hole"


def _parse_points(text: str) -> dict[str, str]:
    points: dict[str, str] = {}
    for entry in re.findall(r"[^\s,;]+", re.sub(r"\s*[=:]\s*", "=", text)):
        card, equals, worth = entry.partition("=")
        if not equals:
            raise InputError(f"points takes a card and its value, as in K=0, not {brief(entry)}.")
        if card.upper() in points:
            raise InputError(f"points: Rank {card.upper()} is given twice.")
        points[card.upper()] = worth
    return points


_DECKS = {"52": "52 cards", "54": "52 cards and 2 jokers", "skip-bo": "Skip-Bo", "play-nine": "Play Nine"}
_CANCELLING = {
    "adjacent-pair": "A pair in a column",
    "full-column": "A whole column",
    "any-pair": "A pair anywhere",
    "full-line": "A whole row or column",
    "full-line-diagonal": "A whole row, column or diagonal",
    "none": "Nothing",
}
_FLIPS = {"always": "Always", "except-last": "Except the last", "optional": "If you like", "never": "Never"}
_REPLACING = {"any": "Any", "face-down": "Only face-down ones"}
_TIES = {"safe": "Is safe", "loses": "Counts as beaten"}
_LEADS = {"loser": "The loser", "rotate": "The next player"}
_EMPTY_STOCKS = {"reshuffle": "Is reshuffled", "end-hole": "Ends the hole"}

OPTIONS = (
    Option("holes", "Holes", most=36),
    Option("rows", "Rows", _CARDS),
    Option("columns", "Columns", _CARDS),
    Option("deck", "Deck", _CARDS, choices=_DECKS),
    Option("decks", "Number of decks", _CARDS, "Enough for the players", parse=unless_blank, most=20),
    Option("players_per_deck", "Players per deck", _CARDS, most=8),
    Option("opening_flips", "Cards turned up to start", _CARDS),
    Option("peek", "Peek at your bottom row", _CARDS),
    Option("replace", "Cards that can be replaced", _TURN, choices=_REPLACING),
    Option("flip_after_discard", "Flip after discarding", _TURN, choices=_FLIPS),
    Option("place_face_up", "New cards lie face up", _TURN),
    Option("flip_turn", "You may just flip a card as your turn", _TURN),
    Option("points", "Card values", _SCORING, "e.g. K=5; others stay", parse=_parse_points),
    Option("cancel", "What cancels", _SCORING, choices=_CANCELLING),
    Option("never_cancel", "Cards that never cancel", _SCORING, "e.g. X, 2", parse=str),
    Option("set_bonus", "Points for 2, 3, 4 columns alike", _SCORING, "e.g. -10, -15", parse=str),
    Option("block_bonus", "Points for your square of four alike", _SCORING),
    Option("block_penalty", "Points for another's square of four", _SCORING),
    Option("knock", "Knock to go out", _OUT),
    Option("final_turn", "The others get one more turn", _OUT),
    Option("out_bonus", "Points for going out", _OUT),
    Option("out_penalty", "Penalty if you go out and are beaten", _OUT),
    Option("out_penalty_each", "That penalty for each who beats you", _OUT),
    Option("out_double", "Being beaten doubles your score", _OUT),
    Option("out_tie", "A tie after going out", _OUT, choices=_TIES),
    Option("lead", "Who leads the next hole", _HOLE, choices=_LEADS),
    Option("empty_stock", "An empty stock", _HOLE, choices=_EMPTY_STOCKS),
    Option("max_turns", "Most turns each in a hole", _HOLE, most=100),
)
