"""A position of Golf as a person at the table would tell it, made into the view of the first grid's owner."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from golf_env.games import engine_for
from golf_env.games.base import Rules
from golf_env.games.cards import rank_indices, typed_rows
from golf_env.games.golf.core.state import Phase
from golf_env.games.golf.core.view import GolfView
from golf_env.games.golf.rules import GolfRules
from golf_env.play.presenters.card_words import counted
from golf_env.plumbing.errors import InputError, argument, brief
from golf_env.plumbing.settings import check_whole

_UNKNOWN = re.compile(r"[?#_*.-]+")
_FACE_DOWN = re.compile(r"\((?:(drawn|taken):)?(.+)\)", re.IGNORECASE)


class _Cell(NamedTuple):
    rank: str | None
    face_up: bool
    source: str | None = None  # "drawn" or "taken", for a card that its owner placed face down

    @property
    def placed(self) -> bool:
        return self.source is not None


def typed_view(
    rules: Rules,
    grids: Sequence[Any],
    *,
    discard: Any = None,
    drawn: Any = None,
    taken: Any = None,
    seen: Any = (),
    went_out: int | None = None,
    turn: int | None = None,
) -> GolfView:
    """Seat 0 is to act. A grid is text, as `? 5 (K)/K 5 ?`, or a list of rows or of cells.

    `?` or None is an unknown card, and `(?)` one that its owner placed face down. `(K)` is a known one that
    lies face down: in the first grid, it was peeked at if it can have been, and else drawn, unless it is
    written `(drawn:K)` or `(taken:K)`. `seen` are the discards under the top one. Every card that is not
    named is taken to be in the stock, and unless `turn` gives the number of turns finished, that is the
    fewest that could have led here.
    """
    if not isinstance(rules, GolfRules):
        raise InputError(f"Only a position of Golf can be typed in, and these rules are for {rules.game}.")
    if len(grids) != rules.players:
        raise InputError(
            f"The rules are for {rules.players} players, so give as many grids, not {len(grids)}."
        )
    if drawn is not None and taken is not None:
        raise InputError(f"Give {_name('drawn')} or {_name('taken')}: a player holds one card.")
    table = [_read_grid(rules, grid, seat) for seat, grid in enumerate(grids)]
    in_hand = taken if drawn is None else drawn
    held = None if in_hand is None else _rank(rules, in_hand)
    discards = [_rank(rules, card) for card in (*_cards(seen), *[discard] * (discard is not None))]
    unseen = _cards_left(rules, [*(cell.rank for grid in table for cell in grid), *discards, held])
    phase: Phase = "choose" if held is None else "taken" if drawn is None else "drawn"
    if phase == "choose" and discard is None:
        raise InputError(
            f"Give the top discard with {_name('discard')}, or the card in hand with {_name('drawn')}."
        )
    if phase == "drawn" and not discards:  # whatever it is, it is about to be covered
        discards = [unseen.most_common(1)[0][0]]
    stock = sum(rules.pack.values()) - rules.players * rules.cells - len(discards) - (held is not None)
    if stock < (phase != "drawn"):
        raise InputError(
            "So many cards have been seen that none is left in the stock, where a turn needs one."
        )
    went_out = _who_went_out(rules, table, went_out)
    draws = len(discards) - (phase != "taken")
    if (leader := _opening_leader(rules, table, begun=bool(draws or held or turn or went_out))) is not None:
        phase, turn = "opening", 0
    else:
        turn = _turns_finished(rules, table, draws, went_out, turn)
        leader = -turn % rules.players
    everybody, peeked = (
        tuple(range(rules.players)),
        range(rules.cells - rules.columns * rules.peek, rules.cells),
    )

    def knowers(owner: int, at: int, cell: _Cell) -> tuple[int, ...]:
        if cell.rank is None:
            return (owner,) * (owner != 0 and (at in peeked or cell.placed))
        return everybody if cell.face_up or cell.source == "taken" else (0,)

    view = GolfView(
        seat=0,
        player=0,
        leader=leader,
        grids=tuple(tuple(cell.rank for cell in grid) for grid in table),
        face_up=tuple(tuple(cell.face_up for cell in grid) for grid in table),
        known_by=tuple(
            tuple(knowers(owner, *each) for each in enumerate(grid)) for owner, grid in enumerate(table)
        ),
        placed=tuple(tuple(cell.placed for cell in grid) for grid in table),
        discards=tuple(discards),
        held=held,
        phase=phase,
        stock_size=stock,
        hole=0,
        turn=turn,
        totals=(0,) * rules.players,
        went_out=went_out,
        legal_actions=(),
    )
    engine = engine_for(rules)
    complete: GolfView = engine.view(engine.imagine(view), 0)
    return complete


def as_typed(view: GolfView) -> dict[str, Any]:
    """The arguments of `typed_view` that tell what the seat to act knows, from its view."""
    players = len(view.grids)
    seats = [(view.seat + step) % players for step in range(players)]

    def written(owner: int, at: int) -> str | None:
        rank, placed = view.grids[owner][at], view.placed[owner][at]
        if view.face_up[owner][at] or not (rank or placed):
            return rank
        source = "taken:" if len(view.known_by[owner][at]) > 1 else "drawn:"
        return f"({source * (placed and owner == view.seat)}{rank or '?'})"

    return {
        "grids": [[written(owner, at) for at in range(len(view.grids[owner]))] for owner in seats],
        "discard": view.discards[-1] if view.discards else None,
        "drawn": view.held if view.phase == "drawn" else None,
        "taken": view.held if view.phase == "taken" else None,
        "seen": list(view.discards[:-1]),
        "went_out": None if view.went_out is None else seats.index(view.went_out),
        "turn": view.turn,
    }


def _name(name: str) -> str:
    return argument(name).removesuffix("=")


def _rank(rules: GolfRules, card: object) -> str:
    return rules.ranks[rank_indices([card], rules.ranks)[0]]


def _cards(cards: object) -> list[Any]:
    if isinstance(cards, str):
        return list(itertools.chain(*typed_rows(cards)))
    return list(cards) if isinstance(cards, Iterable) else [] if cards is None else [cards]


def _read_grid(rules: GolfRules, grid: object, seat: int) -> list[_Cell]:
    if not isinstance(grid, Iterable):
        raise InputError(f"Grid {seat + 1} must be text or a list of rows, not {brief(grid)}.")
    items = typed_rows(grid) if isinstance(grid, str) else list(grid)
    rows = [[None] if row is None else _cards(row) for row in items]
    lengths = [len(row) for row in rows]
    if lengths not in ([rules.columns] * rules.rows, [rules.cells], [1] * rules.cells):
        raise InputError(
            f"These rules have {rules.rows} rows of {rules.columns} cards, and the rows of grid {seat + 1} "
            f"have {brief(lengths)[1:-1] or 'none'}. Write ? for an unknown card, and / between rows."
        )
    cells = [_read_cell(rules, card) for row in rows for card in row]
    return [_traced(rules, cell, seat, at) for at, cell in enumerate(cells)]


def _traced(rules: GolfRules, cell: _Cell, seat: int, at: int) -> _Cell:
    """With the source of a face-down card, where only that can have made it known."""
    peeked = rules.peek and not seat and at >= rules.cells - rules.columns
    if cell.rank and not (cell.face_up or cell.placed or peeked):
        cell = cell._replace(source="taken" if seat else "drawn")
    if not cell.placed:
        return cell
    card = f"({cell.rank or '?'}) of grid {seat + 1}"
    if rules.place_face_up:
        why = "cannot be known" if cell.rank else "cannot have been placed: a new card lies face up"
        raise InputError(f"In these rules, the face-down {card} {why}.")
    if (is_seen := not seat or cell.source == "taken") != bool(cell.rank):
        why = "is a card that you have seen, so name it" if is_seen else "was drawn, so it cannot be known"
        raise InputError(f"The {card} {why}.")
    return cell


def _read_cell(rules: GolfRules, card: object) -> _Cell:
    if card is None or (isinstance(card, str) and _UNKNOWN.fullmatch(card)):
        return _Cell(None, False)
    if isinstance(card, str) and (found := _FACE_DOWN.fullmatch(card)):
        source = found[1] and found[1].lower()
        if _UNKNOWN.fullmatch(found[2]):
            return _Cell(None, False, source or "drawn")
        return _Cell(_rank(rules, found[2]), False, source)
    turns_up = (
        rules.place_face_up or rules.opening_flips or rules.flip_turn or rules.flip_after_discard != "never"
    )
    return _Cell(_rank(rules, card), bool(turns_up))


def _cards_left(rules: GolfRules, named: Iterable[str | None]) -> Counter[str]:
    left = Counter(rules.pack)
    for rank, count in Counter(filter(None, named)).items():
        if count > left[rank]:
            raise InputError(f"Too many of rank {rank}: {count} given, and the pack has {left[rank]}.")
        left[rank] -= count
    return left


def _shown(grid: Sequence[_Cell]) -> int:
    return sum(cell.face_up for cell in grid)


def _who_went_out(rules: GolfRules, table: Sequence[Sequence[_Cell]], given: int | None) -> int | None:
    """Of those whose cards are all face up, the first to play after seat 0, unless somebody knocked."""
    first = next((seat for seat, grid in enumerate(table) if _shown(grid) == rules.cells), None)
    seat = first if given is None else check_whole(_name("went_out"), given, 0, rules.players - 1)
    if seat is None:
        return None
    if 0 in (seat, first):
        why = "grid 1 has every card face up" if first == 0 else "seat 0 is yours"
        raise InputError(f"You are to move, but {why}: who went out moves no more.")
    if not rules.final_turn:
        raise InputError(f"Seat {seat} has gone out, and with no final turn in these rules the hole is over.")
    if first is not None and first < seat:
        raise InputError(f"Seat {first} has every card face up, so it went out before seat {seat} could.")
    if first != seat and not rules.knock:
        raise InputError(f"Seat {seat} cannot have gone out: it has cards face down, and nobody may knock.")
    return seat


def _opening_leader(rules: GolfRules, table: Sequence[Sequence[_Cell]], begun: bool) -> int | None:
    """Who leads, if the opening flips are still being made."""
    flips, shown = rules.opening_flips, [_shown(grid) for grid in table]
    short = [seat for seat, count in enumerate(shown) if count < flips]
    waiting = len(short) - 1
    if short[:1] == [0] and not begun and shown[1:] == [0] * waiting + [flips] * (rules.players - len(short)):
        return len(short) % rules.players
    if short and rules.place_face_up:
        raise InputError(
            f"Each player turns up {flips} cards before the first turn, and grid {short[0] + 1} shows "
            f"{shown[short[0]]}."
        )
    return None


def _turns_finished(
    rules: GolfRules, table: Sequence[Sequence[_Cell]], draws: int, went_out: int | None, given: int | None
) -> int:
    """A turn shows or places at most one more card of a grid, and adds at most one to the discards."""
    players, limit = rules.players, rules.max_turns * rules.players
    knocked = [seat == went_out and _shown(grid) < rules.cells for seat, grid in enumerate(table)]
    had = [max(sum(cell.face_up or cell.placed for cell in grid) - rules.opening_flips, 0) for grid in table]
    least = max(draws, *((had[seat] + knocked[seat]) * players - seat for seat in range(players)))
    if least >= limit:
        raise InputError(f"It takes {least} turns to get here, and in these rules a hole ends after {limit}.")
    turn = least if given is None else check_whole(_name("turn"), given, least, limit - 1)
    for seat, grid in enumerate(table):
        turns = (turn + seat) // players - knocked[seat]
        if _shown(grid) < (fewest := _fewest_shown(rules, turns)):
            raise InputError(
                f"Grid {seat + 1} shows {counted(_shown(grid), 'card')}. In these rules it must show "
                f"{fewest} or more, since its player has had {counted(turns, 'turn')} by now."
            )
    return turn


def _fewest_shown(rules: GolfRules, turns: int) -> int:
    """Where every turn leaves a card face up, it may still be the same cell each time."""
    if not rules.place_face_up or rules.flip_after_discard != "always":
        return 0
    return min(rules.opening_flips + turns, rules.cells) if rules.replace == "face-down" else min(turns, 1)
