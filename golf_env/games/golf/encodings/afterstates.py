"""The `afterstates` encoding: a row for the position that each move leads to, before any new card is seen.

What no move changes is written once, in `context`. docs/observations.md describes each slice.
"""

from typing import Any, NamedTuple

import numpy as np

from golf_env.compiled import Struct, inline, local, subroutine
from golf_env.compiled.lanes import counting, equal, lane, total
from golf_env.compiled.transfers import store
from golf_env.games.encoding import Layout, offsets, put
from golf_env.games.golf.core import moves
from golf_env.games.golf.core.card_gains import Gains, gains_of
from golf_env.games.golf.core.grid import cost_change
from golf_env.games.golf.core.knowledge import known_grid, known_held, rank_points, top_discard, unseen_copies
from golf_env.games.golf.core.state import (
    CHOOSE,
    DRAW,
    DRAWN,
    MAX_CELLS,
    OPENING,
    OWNER,
    PUBLIC,
    REPLACE,
    TAKE,
    TAKEN,
    UNKNOWN,
    Grid,
)
from golf_env.games.golf.encodings.grid_summary import PER_POINT, Odds, sketch_size, write_sketch
from golf_env.games.golf.rules import GolfRules
from golf_env.games.kernels import next_seat
from golf_env.plumbing.arrays import Floats

_TABLE = offsets("mean_card stock stock_low last_card turns_low last_turn turns_played opening")
_SEAT = offsets("went_out leader")
ROW = offsets(
    "in_use lead lead_over_best offer_unseen offer_points offer_on_unknown offer_on_known offer_best "
    "offer_chance"
)
_MOVE = offsets("draws goes_out ends_hole final_lead", after=ROW)
_NOW = offsets("to_act next_to_act last_turn seats_away", after=ROW)
_TRADE = offsets("next_on_unknown next_on_known extra_gift net net_of_half over_a_draw best_use copies_held")
_OUTCOME, _PER_TABLE, _PER_SEAT, TRADE_OFFS = len(ROW + _MOVE), len(_TABLE), len(_SEAT), len(_TRADE)
PHASE_COUNT = 4  # all but the end of the game
UNSCALED = np.float32(1)
DRAFT = np.dtype([("grid", "i1", MAX_CELLS)])


class Scene(NamedTuple):
    """What all the rows of one observation share."""

    odds: Odds
    rival: Gains  # of the next player, who can take the observer's discard
    rivals_cost: Any  # the mean over the other players
    rivals_best: Any


def layout(rules: GolfRules) -> Layout:
    sketch = sketch_size.py_func(rules)  # type: ignore[attr-defined]
    return Layout(
        context=((rules.players - 1) * sketch + len(rules.ranks) + _PER_TABLE + rules.players * _PER_SEAT,),
        now=(_OUTCOME + sketch + PHASE_COUNT + TRADE_OFFS,),
        moves=(rules.num_actions, _OUTCOME + sketch),
    )


@inline
def secret_cells(rules: Struct, game: Struct, seat: int) -> int:
    """The cells where `seat` put a card that the others did not see, as bits."""
    secret = 0
    if not rules.place_face_up:
        for cell in range(rules.cells):
            secret |= (game.known[seat, PUBLIC, cell] == UNKNOWN) << cell
    return int(secret & game.placed[seat])


@inline
def gains_of_seat(rules: Struct, game: Struct, observer: int, seat: int, odds: Odds) -> Gains:
    gains = gains_of(rules, known_grid(game, observer, seat), game.face_up[seat], odds.mean / odds.scale)
    return Gains(gains.on_unknown * odds.scale, gains.on_known * odds.scale, gains.best * odds.scale)


@inline
def gains_in_turn(
    rules: Struct, game: Struct, observer: int, odds: Odds, own: Gains, rival: Gains
) -> tuple[Gains, Gains]:
    """Of the player and of the seat after it. Those of the observer and the seat after that are given."""
    mover = taker = own
    for seat in (game.player + 0, next_seat(rules, game.player)):
        mover, taker = taker, own if seat == observer else rival
        if seat != observer and seat != next_seat(rules, observer):
            taker = gains_of_seat(rules, game, observer, seat, odds)
    return mover, taker


@inline
def odds_for(rules: Struct, game: Struct, observer: int, scale: Any) -> Odds:
    copies = unseen_copies(rules, game, observer)
    chance = copies * (np.float32(1) / max(total(copies), np.float32(1)))
    return Odds(chance, total(chance * rank_points(rules)) * scale, scale)


@inline
def card_on_offer(game: Struct, observer: int) -> int:
    return top_discard(game) if game.phase <= CHOOSE else known_held(game, observer)


@subroutine
def write_context(rules: Struct, game: Struct, observer: int, out: Floats) -> Scene:
    """Describe what no move of the observer changes."""
    odds, size, others = odds_for(rules, game, observer, UNSCALED), sketch_size(rules), rules.players - 1
    gains = gains_of_seat(rules, game, observer, observer, odds)
    costs, best = np.float32(0), np.float32(np.inf)
    for order in range(others, 0, -1):  # backwards, since each player's discards go to the next
        seat = (observer + order) % rules.players
        grid = known_grid(game, observer, seat)
        secret = secret_cells(rules, game, seat)
        at = (order - 1) * size
        cost, gains = write_sketch(rules, grid, game.face_up[seat], secret, odds, gains.best, out, at)
        costs, best = costs + cost, min(best, cost)

    at = others * size + rules.ranks
    store(out, at - rules.ranks, rules.ranks, odds.chance * 3)
    stock, turns_left = rules.cards - game.stock, rules.max_turns - game.turn // rules.players
    put(out, at + _TABLE.mean_card, odds.mean * PER_POINT * 2)
    put(out, at + _TABLE.stock, stock / rules.cards)
    put(out, at + _TABLE.stock_low, max(0, 1 - stock / (4 * rules.players)))
    put(out, at + _TABLE.last_card, stock <= 1)
    put(out, at + _TABLE.turns_low, max(0, 1 - turns_left / 8))
    put(out, at + _TABLE.last_turn, turns_left <= 1)
    put(out, at + _TABLE.turns_played, min(game.turn / (16 * rules.players), 2))
    put(out, at + _TABLE.opening, game.phase == OPENING)
    for order in range(rules.players):
        seat = (observer + order) % rules.players
        put(out, at + _PER_TABLE + order * _PER_SEAT + _SEAT.went_out, seat == game.went_out)
        put(out, at + _PER_TABLE + order * _PER_SEAT + _SEAT.leader, seat == game.leader)
    return Scene(odds, gains, costs / np.float32(others), best)


@inline
def _write_standing(scene: Scene, cost: float, out: Floats) -> None:
    put(out, ROW.in_use, 1)
    put(out, ROW.lead, (scene.rivals_cost - cost) * PER_POINT)
    put(out, ROW.lead_over_best, (scene.rivals_best - cost) * PER_POINT)


@inline
def write_offer(rules: Struct, odds: Odds, card: int, taker: Gains, on_offer: bool, out: Floats) -> None:
    """What a card is worth to the player who can use it next. An unknown one counts as the average."""
    weight = (odds.chance if card == UNKNOWN else equal(counting(), card)) * (0.2 * on_offer)
    put(out, ROW.offer_unseen, on_offer & (card == UNKNOWN))
    put(out, ROW.offer_points, total(weight * rank_points(rules)) * odds.scale)
    put(out, ROW.offer_on_unknown, total(weight * taker.on_unknown))
    put(out, ROW.offer_on_known, total(weight * taker.on_known))
    put(out, ROW.offer_best, total(weight * taker.best))
    put(out, ROW.offer_chance, lane(odds.chance, card) * 3 * on_offer)


@inline
def moves_to_score(rules: Struct, game: Struct) -> int:
    """The actions that get a row, as bits. Taking the discard is worth its best replacement."""
    if game.phase == CHOOSE:
        return int(game.legal[0] & ~(1 << TAKE) | moves.legal_in(rules, game, TAKEN))
    return int(game.legal[0])


@inline
def draft_move(rules: Struct, game: Struct, action: int, grid: Grid) -> tuple[int, int, int]:
    """Write the player's grid after `action`. Returns the top discard, and its face-up and secret cells."""
    seat = game.player & 7
    for cell in range(MAX_CELLS):
        grid[cell] = game.known[seat, OWNER, cell]
    card = card_on_offer(game, seat)
    discard, face_up = moves.change_grid(rules, grid, action, card), moves.face_up_after(rules, game, action)
    secret = secret_cells(rules, game, seat)
    if moves.replaces(rules, action):
        cell = action - REPLACE
        secret = secret & ~(1 << cell) | (game.phase == DRAWN) << cell
    return discard, face_up, secret & ~face_up


@inline
def write_move(rules: Struct, game: Struct, scene: Scene, action: int, out: Floats) -> None:
    """Describe the position after the player's `action`."""
    grid = local(DRAFT).grid
    discard, face_up, secret = draft_move(rules, game, action, grid)
    last = moves.ends_hole(rules, game, action)

    cost, _ = write_sketch(rules, grid, face_up, secret, scene.odds, scene.rival.best, out, _OUTCOME)
    _write_standing(scene, cost, out)
    write_offer(rules, scene.odds, discard, scene.rival, action != DRAW and not last, out)
    put(out, _MOVE.draws, action == DRAW)
    put(out, _MOVE.goes_out, moves.goes_out(rules, game, action))
    put(out, _MOVE.ends_hole, last)
    put(out, _MOVE.final_lead, last * (scene.rivals_cost - cost) * PER_POINT)


@inline
def write_trade_offs(
    rules: Struct, game: Struct, observer: int, card: int, odds: Odds, mover: Gains, taker: Gains, out: Floats
) -> None:
    """What the card on offer gains the player to act, set against what each use of it gives away."""
    grid = known_grid(game, observer, game.player)
    allowed = moves.replaceable(rules, game.face_up[game.player])
    usual_gift, gift = total(odds.chance * taker.best), lane(taker.best, card)
    net, net_of_half, copies = np.float32(-5), np.float32(-5), 0
    for row in range(rules.rows * (card != UNKNOWN)):
        for column in range(rules.columns):
            old = grid[row * rules.columns + column]
            if old != UNKNOWN and allowed >> row * rules.columns + column & 1:
                gain = np.float32(-cost_change(rules, grid, column, row, card)) * odds.scale
                given = max(lane(taker.best, old) - usual_gift, np.float32(0))
                net, net_of_half = max(net, gain - given), max(net_of_half, gain - given * np.float32(0.5))
            copies += old == card
    put(out, _TRADE.next_on_unknown, lane(taker.on_unknown, card) * 0.2)
    put(out, _TRADE.next_on_known, lane(taker.on_known, card) * 0.2)
    put(out, _TRADE.extra_gift, max(gift - usual_gift, 0) * 0.2)
    put(out, _TRADE.net, net * 0.2)
    put(out, _TRADE.net_of_half, net_of_half * 0.2)
    put(out, _TRADE.over_a_draw, max(lane(mover.best, card) - total(odds.chance * mover.best), 0) * 0.2)
    put(out, _TRADE.best_use, max(net, lane(mover.on_unknown, card), min(usual_gift - gift, 0)) * 0.2)
    put(out, _TRADE.copies_held, min(copies, 3))


@subroutine
def write_now(rules: Struct, game: Struct, observer: int, scene: Scene, out: Floats) -> None:
    """Describe the position as it stands, whoever is to act."""
    grid, secret = known_grid(game, observer, observer), secret_cells(rules, game, observer)
    face_up, odds = game.face_up[observer], scene.odds
    cost, own = write_sketch(rules, grid, face_up, secret, odds, scene.rival.best, out, _OUTCOME)
    _write_standing(scene, cost, out)
    card = card_on_offer(game, observer)
    mover, taker = gains_in_turn(rules, game, observer, odds, own, scene.rival)
    write_offer(rules, odds, card, mover, game.phase <= TAKEN, out)
    put(out, _NOW.to_act, game.player == observer)
    put(out, _NOW.next_to_act, game.player == next_seat(rules, observer))
    put(out, _NOW.last_turn, moves.is_last_turn(rules, game, game.went_out))
    put(out, _NOW.seats_away, (game.player - observer) % rules.players / rules.players)
    at = _OUTCOME + sketch_size(rules)
    store(out, at, PHASE_COUNT, equal(counting(), game.phase))
    write_trade_offs(rules, game, observer, card, odds, mover, taker, out[at + PHASE_COUNT :])


@subroutine
def encode_afterstates(rules: Struct, game: Struct, observer: int, out: Floats) -> None:
    row = _OUTCOME + sketch_size(rules)
    at_moves = len(out) - rules.actions * row
    scene = write_context(rules, game, observer, out)
    write_now(rules, game, observer, scene, out[at_moves - row - PHASE_COUNT - TRADE_OFFS :])
    out[at_moves:] = 0
    wanted = moves_to_score(rules, game) if observer == game.player else 0
    for action in range(rules.actions):
        if wanted >> action & 1:
            write_move(rules, game, scene, action, out[at_moves + action * row :])
