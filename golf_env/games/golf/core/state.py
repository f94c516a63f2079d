"""Golf's rules and state as the kernels read them. A card is its rank's index in `rules.ranks`."""

from typing import Any, Literal, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from golf_env.games.cards import as_bits
from golf_env.games.golf.rules import HISTORY_EACH, MAX_CARDS, MAX_COLUMNS, MAX_ROWS, Cancel, GolfRules
from golf_env.games.kernels import GAME_FIELDS, MAX_PLAYERS, RULES_FIELDS
from golf_env.plumbing.arrays import Bytes

# UNKNOWN also pads a grid to three rows. It scores nothing and matches nothing.
SYMBOLS, UNKNOWN = 16, 15
MAX_CELLS = MAX_ROWS * MAX_COLUMNS
NOBODY = -1

DRAW, TAKE, DISCARD, KNOCK, REPLACE = range(5)  # REPLACE + cell, then REPLACE + cells + cell flips
Phase = Literal["opening", "choose", "drawn", "taken", "over"]
PHASES: tuple[Phase, ...] = get_args(Phase)
OPENING, CHOOSE, DRAWN, TAKEN, OVER = range(5)
FLIPS = ("always", "except-last", "optional", "never")
ALWAYS, EXCEPT_LAST, OPTIONAL, NEVER = range(4)
PUBLIC, OWNER = range(2)  # whose knowledge of a grid
COST, CANCELLED, MATCHED = range(3)  # of a survey: `known_cost`, then two sets of cells as bits
ACTION, TOOK, DISCARDED = range(3)  # of a last turn. Its action is 0 until the seat has had one
CANCELS: tuple[Cancel, ...] = get_args(Cancel)  # `raw-rules` shows the index, so new kinds go last
MAX_LINES = MAX_ROWS + MAX_COLUMNS

Grid = NDArray[np.int8]
BY_RANK = np.dtype([("cards", "i8", SYMBOLS)])  # room to count cards in

_WHOLE_OPTIONS = [name for name, kind in get_type_hints(GolfRules).items() if kind in (int, bool)]
_COPIED = ["cells", "history_length", *_WHOLE_OPTIONS]

RULES = np.dtype(
    [
        *RULES_FIELDS,
        *((name, "i4") for name in _COPIED if name != "players"),
        ("ranks", "i4"),
        ("cards", "i4"),
        ("flip_after_discard", "i4"),
        ("cancel", "i4"),
        ("never_cancel", "i4"),  # a bit per rank
        ("loser_leads", "?"),
        ("reshuffle", "?"),
        ("keeps_face_up", "?"),  # a face-up card cannot be replaced
        ("scores_going_out", "?"),
        ("out_tie_loses", "?"),
        ("across_columns", "?"),  # whether pairs anywhere, lines or sets count. The tables below lack them
        ("any_pair", "?"),
        ("copies", "i2", SYMBOLS),
        ("per_copy", "f4", SYMBOLS),  # 1 / copies
        ("points", "i2", SYMBOLS),
        # By the cards of a column, from the top: which cells would cancel in the first, and what it scores.
        ("cancelled", "i2", (SYMBOLS,) * 3),
        ("column_points", "i2", (SYMBOLS,) * 3),
        # The same by [row, the two other cards, the card in that row], to try every rank at once.
        ("points_with", "i2", (MAX_ROWS, *(SYMBOLS,) * 3)),
        ("lines", "i4", MAX_LINES),  # each as a bit per cell
        ("set_bonus", "i4", MAX_COLUMNS + 1),  # by the number of whole columns of one rank
        ("partners", "i4", MAX_CELLS),  # see `_partners`
    ],
    align=True,
)


_ADDED = ("outlasted", "last_turns")  # since the first release, whose saved states still open


def state_type(cards: int, history_length: int = 0, first_release: bool = False) -> np.dtype[np.void]:
    """The pile and the history come last, so that a state is only as long as its rules need."""
    fields: list[Any] = [
        *GAME_FIELDS,
        ("turn", "i4"),
        ("discards", "i2"),  # pile[:discards] is the discard pile, bottom first
        ("stock", "i2"),  # pile[stock:] is the stock, top first
        ("phase", "i1"),
        ("leader", "i1"),
        ("went_out", "i1"),
        ("held", "i1"),
        ("unseen", "i2", SYMBOLS),  # by rank, the cards whose place is not public
        ("face_up", "i4", MAX_PLAYERS),  # a bit per cell
        ("placed", "i4", MAX_PLAYERS),  # a bit per cell
        ("outlasted", "i4", MAX_PLAYERS),  # a bit per cell whose card has lain there since a reshuffle
        ("known", "i1", (MAX_PLAYERS, 2, MAX_CELLS)),  # [seat, PUBLIC or OWNER]: all that observers read
        ("surveys", "i4", (MAX_PLAYERS, 2, 3)),  # of each known grid, since it is read more than changed
        ("grids", "i1", (MAX_PLAYERS, MAX_CELLS)),
        ("last_turns", "i1", (MAX_PLAYERS, 3)),  # in this hole, as everybody saw them
        ("pile", "i1", (cards,)),
        *[("history", "i1", (2, history_length))] * bool(history_length),
    ]
    return np.dtype([field for field in fields if not (first_release and field[0] in _ADDED)], align=True)


GAME = state_type(MAX_CARDS + 2 * MAX_PLAYERS * HISTORY_EACH)


def pack_rules(rules: GolfRules) -> Bytes:
    packed = np.zeros(1, RULES)
    struct = packed[0]
    for name in _COPIED:
        struct[name] = getattr(rules, name)
    ranks = len(rules.ranks)
    struct["actions"], struct["point_value"] = rules.num_actions, -1
    struct["ranks"], struct["cards"] = ranks, sum(rules.pack.values())
    struct["flip_after_discard"] = FLIPS.index(rules.flip_after_discard)
    struct["cancel"] = CANCELS.index(rules.cancel)
    struct["never_cancel"] = as_bits(rank in rules.never_cancel for rank in rules.ranks)
    struct["loser_leads"], struct["reshuffle"] = rules.lead == "loser", rules.empty_stock == "reshuffle"
    struct["copies"][:ranks] = list(rules.pack.values())
    struct["per_copy"][:ranks] = 1 / struct["copies"][:ranks]
    struct["points"][:ranks] = list(rules.card_points.values())
    columns = np.indices((SYMBOLS,) * 3)
    for row, cancelled in enumerate(_cancelled_rows(rules, *columns)):
        struct["cancelled"] += cancelled << row * rules.columns
        struct["column_points"] += struct["points"][columns[row]] * ~cancelled
    struct["points_with"] = [np.moveaxis(struct["column_points"], row, -1) for row in range(MAX_ROWS)]
    struct["keeps_face_up"], struct["any_pair"] = rules.replace == "face-down", rules.cancel == "any-pair"
    struct["scores_going_out"], struct["out_tie_loses"] = rules.scores_going_out, rules.out_tie == "loses"
    struct["lines"][: len(rules.lines)] = [sum(1 << cell for cell in line) for line in rules.lines]
    struct["set_bonus"] = [rules.bonus_for_set(count) for count in range(MAX_COLUMNS + 1)]
    struct["partners"][: rules.cells] = [_partners(rules, cell) for cell in range(rules.cells)]
    struct["across_columns"] = struct["partners"].any()
    return packed.view(np.uint8)


def _partners(rules: GolfRules, cell: int) -> int:
    """Cells, as bits. A card in `cell` joins no pair, line or set unless it matches one of them."""
    column = range(cell % rules.columns, rules.cells, rules.columns)
    groups = [line for line in (*rules.lines, *[column] * any(rules.set_bonus)) if cell in line]
    partners = {min({*group} - {cell}, default=cell) for group in groups}
    anywhere = rules.cancel == "any-pair"
    return as_bits((anywhere or other in partners) and other != cell for other in range(rules.cells))


def _cancelled_rows(rules: GolfRules, top: Any, middle: Any, bottom: Any) -> tuple[Any, Any, Any]:
    """Whether each card of a column cancels, under the kinds that look no further than a column."""
    cancelling = [card for card, rank in enumerate(rules.ranks) if rank not in rules.never_cancel]
    cancels = np.isin(middle, cancelling) & (rules.cancel in ("adjacent-pair", "full-column"))
    upper, lower = cancels & (top == middle), cancels & (middle == bottom)
    if rules.cancel == "full-column" and rules.rows == 3:
        return upper & lower, upper & lower, upper & lower
    return upper, upper | lower, lower & ~upper
