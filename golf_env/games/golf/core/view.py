"""What a seat knows as a plain value, and back from that to a state."""

import functools
from collections import Counter
from dataclasses import InitVar, dataclass
from typing import Any, NamedTuple

import numpy as np

from golf_env.compiled import kernel, struct_in
from golf_env.games.base import Rules, check_view, legal_actions
from golf_env.games.cards import as_bits, as_flags, cards_left
from golf_env.games.golf.core.history import PastMove, read_history, write_history
from golf_env.games.golf.core.moves import find_legal, resurvey
from golf_env.games.golf.core.state import GAME, NOBODY, OWNER, PHASES, PUBLIC, RULES, SYMBOLS, UNKNOWN, Phase
from golf_env.games.golf.rules import GolfRules
from golf_env.plumbing.arrays import Bytes
from golf_env.plumbing.errors import InputError


class LastTurn(NamedTuple):
    """A seat's latest turn in this hole, as everybody saw it."""

    action: int  # the one that ended it
    took: bool  # the top discard, rather than a card from the stock or none
    discarded: str | None


@dataclass(frozen=True)
class GolfView:
    """Ranks are strings, and None where the seat does not know the card. Cells run row by row."""

    seat: int
    player: int
    leader: int
    grids: tuple[tuple[str | None, ...], ...]
    face_up: tuple[tuple[bool, ...], ...]
    known_by: tuple[tuple[tuple[int, ...], ...], ...]
    placed: tuple[tuple[bool, ...], ...]  # put there by its owner, rather than the deal
    discards: tuple[str, ...]  # bottom first
    held: str | None
    phase: Phase
    stock_size: int
    hole: int  # holes finished
    turn: int  # turns finished in this hole, by all players together
    totals: tuple[int, ...]
    went_out: int | None
    legal_actions: tuple[int, ...]
    last_turns: tuple[LastTurn | None, ...] = ()  # by seat; None before its first turn
    # A reshuffle tells which cards are not in the stock. Both of these are empty until there is one.
    outlasted: tuple[tuple[bool, ...], ...] = ()  # the card has lain there since before the last reshuffle
    outlasted_ranks: tuple[str, ...] = ()  # of those that the seat does not know, sorted
    rules: InitVar[Rules | None] = None  # of its game, for an agent to play by. It is no field
    # Of this hole, from the leader on, where the rules keep one. None is a move that is not known.
    history: tuple[PastMove | None, ...] = ()

    def __post_init__(self, rules: Rules | None) -> None:
        object.__setattr__(self, "rules", rules)


@functools.cache
def _names(ranks: tuple[str, ...]) -> tuple[Any, ...]:
    """By card, with None for UNKNOWN."""
    return ranks + (None,) * (SYMBOLS - len(ranks))


@functools.lru_cache(maxsize=4096)
def _read_grid(ranks: tuple[str, ...], players: int, owner: int, known: bytes) -> tuple[Any, Any, Any]:
    """Its cards as PUBLIC and as OWNER, and who knows each. Few grids change from view to view."""
    names, public, own = _names(ranks), known[: len(known) // 2], known[len(known) // 2 :]
    everybody, pairs = tuple(range(players)), zip(public, own, strict=True)
    knowers = [everybody if shown != UNKNOWN else (owner,) * (card != UNKNOWN) for shown, card in pairs]
    return tuple([names[card] for card in public]), tuple([names[card] for card in own]), tuple(knowers)


def read_view(rules: GolfRules, game: Any, seat: int) -> GolfView:
    names, players, cells = _names(rules.ranks), rules.players, rules.cells
    player, phase, went_out = int(game["player"]), PHASES[game["phase"]], int(game["went_out"])

    def flags(field: str) -> tuple[tuple[bool, ...], ...]:
        return tuple([as_flags(bits, cells) for bits in game[field].tolist()[:players]])

    known = game["known"][:, :, :cells]
    read = [_read_grid(rules.ranks, players, owner, known[owner].tobytes()) for owner in range(players)]
    grids = tuple([grid[OWNER if owner == seat else PUBLIC] for owner, grid in enumerate(read)])
    outlasted: tuple[tuple[bool, ...], ...] = ()
    outlasting: list[int] = []
    if any(game["outlasted"].tolist()):
        outlasted = flags("outlasted")
        unknown = np.array(outlasted) & [[rank is None for rank in grid] for grid in grids]
        outlasting = sorted(game["grids"][: rules.players, : rules.cells][unknown].tolist())
    return GolfView(
        seat=seat,
        player=player,
        leader=int(game["leader"]),
        grids=grids,
        face_up=flags("face_up"),
        known_by=tuple([knowers for _, _, knowers in read]),
        placed=flags("placed"),
        discards=tuple([names[card] for card in game["pile"][: game["discards"]].tolist()]),
        held=names[int(game["held"])] if phase == "taken" or player == seat else None,
        phase=phase,
        stock_size=len(game["pile"]) - int(game["stock"]),
        hole=int(game["hole"]),
        turn=int(game["turn"]),
        totals=tuple(game["totals"][: rules.players].tolist()),
        went_out=None if went_out == NOBODY else went_out,
        legal_actions=tuple(legal_actions(game)) if player == seat else (),
        last_turns=tuple(
            LastTurn(action, bool(took), names[card]) if action else None
            for action, took, card in game["last_turns"][: rules.players].tolist()
        ),
        outlasted=outlasted,
        outlasted_ranks=tuple([names[card] for card in outlasting]),
        rules=rules,
        history=read_history(rules, game),
    )


def write_view(rules: GolfRules, view: GolfView, game: Any) -> None:
    """Fill a zeroed state from a view, up to `derive_the_rest`."""
    _check_fits(rules, view)
    index = {rank: card for card, rank in enumerate(rules.ranks)}
    seen = [rank for rank in (*sum(view.grids, ()), *view.discards, view.held) if rank is not None]
    pack = [index[rank] for rank in Counter(rules.pack).elements()]
    outlasting = [index[rank] for rank in view.outlasted_ranks]
    hidden = cards_left(pack, [index[rank] for rank in seen] + outlasting, rules.ranks)

    def card_or_hidden(rank: str | None, outlasted: bool = False) -> int:
        return (outlasting if outlasted else hidden).pop() if rank is None else index[rank]

    public = [index[rank] for rank in view.discards]
    game["pile"][: len(public)] = public
    game["grids"] = game["known"] = game["held"] = UNKNOWN
    for owner, grid in enumerate(view.grids):
        outlasted = view.outlasted[owner] if view.outlasted else (False,) * rules.cells
        cards = [card_or_hidden(*each) for each in zip(grid, outlasted, strict=True)]
        knowers = view.known_by[owner]
        game["outlasted"][owner] = as_bits(outlasted)
        game["grids"][owner, : rules.cells] = cards
        for whose, needed in ((OWNER, 1), (PUBLIC, 2)):
            known = [card if len(by) >= needed else UNKNOWN for card, by in zip(cards, knowers, strict=True)]
            game["known"][owner, whose, : rules.cells] = known
        public += [card for card in known if card != UNKNOWN]
        game["face_up"][owner] = as_bits(view.face_up[owner])
        game["placed"][owner] = as_bits(view.placed[owner])
    for owner, last in enumerate(view.last_turns):
        if last is not None:
            action, took, discarded = last
            game["last_turns"][owner] = action, took, UNKNOWN if discarded is None else index[discarded]
    write_history(rules, view.history, game)
    if view.phase in ("drawn", "taken"):
        game["held"] = held = card_or_hidden(view.held)
        public += [held] * (view.phase == "taken")
    game["stock"] = len(pack) - len(hidden)
    game["pile"][len(pack) - len(hidden) :] = hidden
    game["unseen"] = np.bincount(pack, minlength=UNKNOWN + 1) - np.bincount(public, minlength=UNKNOWN + 1)
    game["discards"], game["phase"] = len(view.discards), PHASES.index(view.phase)
    for name in ("player", "leader", "hole", "turn"):
        game[name] = getattr(view, name)
    game["went_out"] = NOBODY if view.went_out is None else view.went_out
    game["totals"][: rules.players] = view.totals
    game["shuffles"], game["over"] = 1 + bool(view.outlasted), view.phase == "over"


def _check_fits(rules: GolfRules, view: GolfView) -> None:
    if not isinstance(view, GolfView):
        raise InputError(f"Expected a Golf view, not {type(view).__name__}.")
    tables = (view.grids, view.face_up, view.known_by, view.placed)
    seats = (view.seat, view.player, view.leader, view.went_out or 0)
    in_hand = view.phase in ("drawn", "taken")
    cards = rules.players * rules.cells + len(view.discards) + in_hand + view.stock_size
    check_view(
        players_and_grid=all([*map(len, table)] == [rules.cells] * rules.players for table in tables),
        seats=len(view.totals) == rules.players and all(seat in range(rules.players) for seat in seats),
        ranks={*sum(view.grids, ()), view.held} - {None} | {*view.discards} <= {*rules.ranks},
        number_of_cards=view.stock_size >= 0 and cards == sum(rules.pack.values()),
        phase=view.phase in PHASES and (in_hand or view.held is None),
    )


@kernel
def derive_the_rest(packed: Bytes, state: Bytes) -> None:
    rules, game = struct_in(packed, RULES), struct_in(state, GAME)
    find_legal(rules, game)
    for seat in range(rules.players):
        resurvey(rules, game, seat)
