"""The `general` encoding: afterstates whose context and rows have the same width under all rules.

So one network can read any game of Golf. docs/observations.md describes each slice.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from golf_env.compiled import Struct, inline, local, subroutine
from golf_env.compiled.bits import count_bits
from golf_env.compiled.lanes import Lanes, bits_at, counting, equal, lane, lanes_of, larger, total
from golf_env.compiled.transfers import store
from golf_env.games.encoding import Layout, offsets, put
from golf_env.games.golf.core.card_gains import Gains
from golf_env.games.golf.core.grid import block_cost, column_of
from golf_env.games.golf.core.knowledge import known_grid, rank_points
from golf_env.games.golf.core.moves import ends_hole, goes_out, is_last_turn, went_out_after
from golf_env.games.golf.core.state import (
    CANCELS,
    CHOOSE,
    DRAW,
    FLIPS,
    KNOCK,
    NOBODY,
    OPENING,
    REPLACE,
    TAKEN,
    UNKNOWN,
    Grid,
)
from golf_env.games.golf.encodings import afterstates
from golf_env.games.golf.encodings.afterstates import DRAFT, PHASE_COUNT, ROW, TRADE_OFFS, UNSCALED
from golf_env.games.golf.encodings.grid_outlook import BRIEF_SIZE, CELLS, OUTLOOK_SIZE, Outlook, write_outlook
from golf_env.games.golf.encodings.grid_summary import PER_POINT, Odds
from golf_env.games.golf.rules import GolfRules
from golf_env.games.kernels import named, next_seat
from golf_env.plumbing.arrays import Floats

OPTIONS = offsets(
    "one_row three_rows columns cells share others peek placed_down knock final_turn flip_turn keeps_face_up "
    "never_cancel block set_bonus out_penalty out_penalty_each out_double out_tie_loses out_bonus"
)
_TABLE = offsets(
    "mean_card spread below_0 below_3 pair_chance stock stock_low turns_left turns_low last_turn "
    "turns_played opening flips_left somebody_out next_is_out still_to_move gain_to_come best_cost "
    "near_1 near_2 near_3",
    after=OPTIONS,
)
_AT_KINDS = len(OPTIONS + _TABLE)
_AT_NEXT = _AT_KINDS + len(FLIPS) + len(CANCELS)
_AT_MEAN, _AT_NEAREST = _AT_NEXT + OUTLOOK_SIZE, _AT_NEXT + 2 * OUTLOOK_SIZE
CONTEXT = _AT_NEAREST + BRIEF_SIZE

STANDING = offsets("gift cast_offs next_discard out_risk out_cost final_lead is_final", after=ROW)
_MOVE = offsets(
    "draws knocks goes_out ends_hole gain flips flip_hope flip_matches hidden_in_column middle_row "
    "inner_column lines known_beside points_beside",
    after=ROW + STANDING,
)
_NOW = offsets("to_act next_to_act last_turn seats_away swing swing_over_a_draw", after=ROW + STANDING)
_AT_MOVED, _AT_PHASE = len(ROW + STANDING + _MOVE), len(ROW + STANDING + _NOW)
_AT_PRESENT = _AT_PHASE + PHASE_COUNT + TRADE_OFFS
PER_MOVE, PER_NOW = _AT_MOVED + OUTLOOK_SIZE, _AT_PRESENT + OUTLOOK_SIZE
_ZERO = np.float32(0)


class Scene(NamedTuple):
    """What all the rows of one observation share. Seats are counted on from the observer, at lane 0."""

    odds: Odds
    variance: Any  # of an unseen card's points
    own_cost: Any
    rival: Gains  # of the next player, who can take the observer's discard
    gift: Lanes  # by rank, what that is worth to the observer's margin, beyond a draw
    cast_offs: Lanes  # by rank, the chance that the previous player draws it and has no use for it
    next_discard: int  # the card that the previous player most wants rid of
    costs: Lanes  # by seat
    best_cost: Any
    to_come: Lanes  # by seat, the gain from a last turn, were the observer to go out or has somebody
    unknown: Lanes  # by seat


def layout(rules: GolfRules) -> Layout:
    return Layout(context=(CONTEXT,), now=(PER_NOW,), moves=(rules.num_actions, PER_MOVE))


@inline
def _write_options(rules: Struct, odds: Odds, out: Floats) -> None:
    put(out, OPTIONS.one_row, rules.rows == 1)
    put(out, OPTIONS.three_rows, rules.rows == 3)
    put(out, OPTIONS.columns, rules.columns * 0.5 - 1.5)
    put(out, OPTIONS.cells, rules.cells * 0.2 - 1.5)
    put(out, OPTIONS.share, 1 / (rules.players - 1))
    put(out, OPTIONS.others, (rules.players - 1) * 0.2)
    put(out, OPTIONS.peek, rules.peek)
    put(out, OPTIONS.placed_down, not rules.place_face_up)
    put(out, OPTIONS.knock, rules.knock)
    put(out, OPTIONS.final_turn, rules.final_turn)
    put(out, OPTIONS.flip_turn, rules.flip_turn)
    put(out, OPTIONS.keeps_face_up, rules.keeps_face_up)
    put(out, OPTIONS.never_cancel, total(odds.chance * bits_at(rules.never_cancel, counting())) * 3)
    put(out, OPTIONS.block, block_cost(rules) * odds.scale * 0.05)
    put(out, OPTIONS.set_bonus, rules.set_bonus[2] * odds.scale * PER_POINT)
    put(out, OPTIONS.out_penalty, rules.out_penalty * odds.scale * PER_POINT)
    put(out, OPTIONS.out_penalty_each, rules.out_penalty_each and rules.out_penalty != 0)
    put(out, OPTIONS.out_double, rules.out_double)
    put(out, OPTIONS.out_tie_loses, rules.out_tie_loses and rules.scores_going_out)
    put(out, OPTIONS.out_bonus, rules.out_bonus * odds.scale * 0.2)
    kinds = equal(counting(), rules.flip_after_discard) + equal(counting(), len(FLIPS) + rules.cancel)
    store(out, _AT_KINDS, len(FLIPS) + len(CANCELS), kinds)


@inline
def turns_to_come(rules: Struct, game: Struct) -> int:
    """The most that the whole table can still have, this one included, or about that if the stock decides."""
    turns = rules.max_turns * rules.players - game.turn
    if not rules.reshuffle:
        turns = min(turns, (rules.cards - game.stock) * 5 // 4 + (game.phase > CHOOSE))
    return int(turns)


@inline
def _write_table(rules: Struct, game: Struct, observer: int, scene: Scene, out: Floats) -> None:
    chance, points, stock = scene.odds.chance, rank_points(rules) * scene.odds.scale, rules.cards - game.stock
    turns_left = max((turns_to_come(rules, game) + rules.players - 1) // rules.players, 1)
    flips = count_bits(game.face_up[observer])
    put(out, _TABLE.mean_card, scene.odds.mean * 0.5 - 3)
    put(out, _TABLE.spread, np.sqrt(scene.variance) * 0.5 - 2)
    put(out, _TABLE.below_0, total(chance * larger(0 - points, 0)))
    put(out, _TABLE.below_3, total(chance * larger(3 - points, 0)))
    put(out, _TABLE.pair_chance, total(chance * chance) * 5)
    put(out, _TABLE.stock, stock / rules.cards)
    put(out, _TABLE.stock_low, max(0, 1 - stock / (4 * rules.players)))
    put(out, _TABLE.turns_left, min(turns_left, 30) * 0.04)
    put(out, _TABLE.turns_low, max(0, 1 - turns_left / 8) + 1 / turns_left)
    put(out, _TABLE.last_turn, turns_left == 1)
    put(out, _TABLE.turns_played, min(game.turn / (8 * rules.players), 2))
    put(out, _TABLE.opening, game.phase == OPENING)
    put(out, _TABLE.flips_left, (game.phase == OPENING) * min(rules.opening_flips - flips, 4) * 0.5)
    put(out, _TABLE.somebody_out, game.went_out != NOBODY)
    put(out, _TABLE.next_is_out, game.went_out == next_seat(rules, observer))
    put(out, _TABLE.gain_to_come, total(scene.to_come) * 0.3 / (rules.players - 1))
    put(out, _TABLE.best_cost, scene.best_cost * 0.05)


@inline
def _moves_again(rules: Struct, game: Struct, seat: int) -> bool:
    """Whether a seat has a last turn to come. While nobody is out, that is if the observer goes out."""
    if game.went_out == NOBODY:
        return bool(rules.final_turn)
    return bool((seat - game.player) % rules.players < (game.went_out - game.player) % rules.players)


@inline
def _gift(rules: Struct, taker: Gains, odds: Odds) -> Lanes:
    beyond_a_draw = larger(taker.best - total(odds.chance * taker.best), 0)
    return beyond_a_draw * (1 / (rules.players - 1))


@inline
def write_scene(rules: Struct, game: Struct, observer: int, scale: Any, out: Floats) -> Scene:
    """Describe what no move of the observer changes: the rules, the table and the other players."""
    odds, others, cells = afterstates.odds_for(rules, game, observer, scale), rules.players - 1, local(CELLS)
    own_grid, face_up = known_grid(game, observer, observer), game.face_up[observer]
    seen = write_outlook(rules, own_grid, face_up, 0, odds, lanes_of(0), cells, out, _AT_NEXT)
    own_cost, best_cost, fewest_down, moving = seen.cost, np.float32(np.inf), rules.cells, 0
    costs = to_come = unknown = cast_offs = near = lanes_of(0)
    next_discard = UNKNOWN
    out[_AT_MEAN:_AT_NEAREST] = 0
    for order in range(others, 0, -1):  # backwards, since each player's discards go to the next
        seat = (observer + order) % rules.players
        grid, face_up = known_grid(game, observer, seat), game.face_up[seat]
        secret, gift = afterstates.secret_cells(rules, game, seat), _gift(rules, seen.gains, odds)
        seen = write_outlook(rules, grid, face_up, secret, odds, gift, cells, out, _AT_NEXT)
        if order == others:
            cast_offs, worst = odds.chance * equal(seen.gains.best, 0), cells.known[0] & 31
            next_discard = grid[worst] & 15 if cells.hope[worst] > 1 else UNKNOWN
        place = equal(counting(), order)
        again = _moves_again(rules, game, seat)
        down = rules.cells - count_bits(face_up)
        costs, unknown = costs + place * seen.cost, unknown + place * seen.unknown
        to_come, moving = to_come + place * (seen.draw_gain * again), moving + again
        best_cost, near = min(best_cost, seen.cost), near + bits_at(-1 << down, counting() + 1)
        for index in range(OUTLOOK_SIZE):
            out[_AT_MEAN + index] += out[_AT_NEXT + index] * np.float32(1 / others)
        if seat == game.went_out or down <= fewest_down:
            fewest_down = -1 if seat == game.went_out else down
            for index in range(BRIEF_SIZE):
                out[_AT_NEAREST + index] = out[_AT_NEXT + index]

    deviations = rank_points(rules) * scale - odds.mean
    variance, gift = total(odds.chance * deviations * deviations), _gift(rules, seen.gains, odds)
    by_seat = costs, best_cost, to_come, unknown
    scene = Scene(odds, variance, own_cost, seen.gains, gift, cast_offs, next_discard, *by_seat)
    _write_options(rules, odds, out)
    _write_table(rules, game, observer, scene, out)
    put(out, _TABLE.still_to_move, moving / others)
    store(out, _TABLE.near_1, 3, near * 0.4)
    return scene


@subroutine
def write_context(rules: Struct, game: Struct, observer: int, out: Floats) -> Scene:
    return write_scene(rules, game, observer, UNSCALED, out)


@inline
def _price_of_going_out(
    rules: Struct, costs: Lanes, variances: Lanes, who: int, scale: Any
) -> tuple[Any, Any]:
    """Roughly, the chance that the seat in lane `who` is beaten, and what going out adds to its score."""
    cost, tie = lane(costs, who), np.float32(0.5 if rules.out_tie_loses else -0.5) * scale
    safe, beaten_by = np.float32(1), _ZERO
    for order in range(rules.players):
        gap = cost - lane(costs, order) + tie
        doubt = np.float32(1.2) * (lane(variances, who) + lane(variances, order)) + np.float32(1e-3)
        beats = np.float32(0.5 * (order != who)) * (np.float32(1) + gap / np.sqrt(gap * gap + doubt))
        safe, beaten_by = safe * (np.float32(1) - beats), beaten_by + beats
    risk = np.float32(1) - safe
    penalty = rules.out_penalty * scale * (beaten_by if rules.out_penalty_each else risk)
    return risk, np.float32(penalty + rules.out_double * risk * max(cost, _ZERO) + rules.out_bonus * scale)


@inline
def _write_standing(
    rules: Struct, scene: Scene, own: Outlook, gain: Any, out_seat: int, goes_on: bool, out: Floats
) -> Any:
    """Where the observer stands, and the margin that it could expect if it had no turn after this `gain`.

    `out_seat` counts on from the observer to the seat that is out, and is 0 if none is.
    """
    share, cost = np.float32(1 / (rules.players - 1)), own.cost - gain
    to_come, itself = scene.to_come * goes_on, equal(counting(), 0)
    risk = out_cost = _ZERO
    if rules.scores_going_out:
        variances = (scene.unknown + itself * own.unknown) * scene.variance + to_come * to_come * 1.5
        costs = scene.costs - to_come + itself * cost
        risk, price = _price_of_going_out(rules, costs, variances, out_seat, scene.odds.scale)
        out_cost = -price * share if out_seat else price
    put(out, ROW.in_use, 1)
    put(out, ROW.lead, (total(scene.costs) * share - own.cost) * PER_POINT)
    put(out, ROW.lead_over_best, (scene.best_cost - own.cost) * PER_POINT)
    put(out, STANDING.cast_offs, total(scene.cast_offs * own.gains.best) * 0.5)
    put(out, STANDING.next_discard, max(lane(own.gains.best, scene.next_discard) - own.draw_gain, 0) * 0.1)
    put(out, STANDING.out_risk, risk)
    put(out, STANDING.out_cost, out_cost * 0.05)
    return total(scene.costs - to_come) * share - cost - out_cost


@inline
def _out_seat(rules: Struct, game: Struct, observer: int) -> int:
    return int(0 if game.went_out == NOBODY else (game.went_out - observer) % rules.players)


@inline
def _write_place(rules: Struct, grid: Grid, action: int, cells: Struct, out: Floats) -> None:
    """Where the move's cell lies, and for a flip what may come of it."""
    has_cell, flips = action >= REPLACE, action >= REPLACE + rules.cells
    cell = (action - REPLACE - rules.cells * flips) * has_cell
    row, column = divmod(cell, rules.columns)
    top, middle, bottom = column_of(rules, grid, column)
    hidden, lines = (top == UNKNOWN) + (middle == UNKNOWN) + (bottom == UNKNOWN) + rules.rows - 3, 0
    for line in rules.lines:
        lines += line >> cell & 1
    put(out, _MOVE.flips, flips)
    put(out, _MOVE.flip_hope, flips * cells.hope[cell] * 0.3)
    put(out, _MOVE.flip_matches, flips * cells.matches[cell] * 0.5)
    put(out, _MOVE.hidden_in_column, has_cell * hidden * 0.5)
    put(out, _MOVE.middle_row, has_cell and rules.rows == 3 and row == 1)
    put(out, _MOVE.inner_column, has_cell and 0 < column < rules.columns - 1)
    put(out, _MOVE.lines, has_cell * lines * 0.3)
    known, points = 0, _ZERO
    for other in (cell - rules.columns, cell + rules.columns):
        if flips and 0 <= other < rules.cells and grid[other] != UNKNOWN:
            known, points = known + 1, max(points, cells.points[other])
    put(out, _MOVE.known_beside, known)
    put(out, _MOVE.points_beside, points * 0.2)


@inline
def write_move(rules: Struct, game: Struct, scene: Scene, action: int, out: Floats) -> None:
    """Describe the position after the player's `action`."""
    grid, cells, odds = local(DRAFT).grid, local(CELLS), scene.odds
    discard, face_up, _ = afterstates.draft_move(rules, game, action, grid)
    own = write_outlook(rules, grid, face_up, 0, odds, scene.gift, cells, out, _AT_MOVED)
    last, gain = ends_hole(rules, game, action), own.draw_gain * np.float32(action == DRAW)
    offered = action != DRAW and not last
    gift = offered * (total(odds.chance * scene.gift) if discard == UNKNOWN else lane(scene.gift, discard))
    is_final = last or went_out_after(rules, game, action) != NOBODY
    goes_on = not is_last_turn(rules, game, went_out_after(rules, game, action))
    final_lead = _write_standing(rules, scene, own, gain, _out_seat(rules, game, game.player), goes_on, out)
    afterstates.write_offer(rules, odds, discard, scene.rival, offered, out)
    _write_place(rules, grid, action, cells, out)
    put(out, STANDING.gift, gift * 0.3)
    put(out, STANDING.final_lead, is_final * (final_lead - gift) * PER_POINT)
    put(out, STANDING.is_final, is_final)
    put(out, _MOVE.draws, action == DRAW)
    put(out, _MOVE.knocks, action == KNOCK)
    put(out, _MOVE.goes_out, goes_out(rules, game, action))
    put(out, _MOVE.ends_hole, last)
    put(out, _MOVE.gain, (scene.own_cost - own.cost + gain) * 0.2)


@subroutine
def write_now(rules: Struct, game: Struct, observer: int, scene: Scene, out: Floats) -> None:
    """Describe the position as it stands, whoever is to act."""
    grid, face_up, odds = known_grid(game, observer, observer), game.face_up[observer], scene.odds
    own = write_outlook(rules, grid, face_up, 0, odds, scene.gift, local(CELLS), out, _AT_PRESENT)
    card, to_act = afterstates.card_on_offer(game, observer), game.player == observer
    mover = own.gains if to_act else afterstates.gains_of_seat(rules, game, observer, game.player, odds)
    taker = afterstates.gains_of_seat(rules, game, observer, next_seat(rules, game.player), odds)
    draw_gain, sign = total(odds.chance * mover.best), 1.0 if to_act else -1 / (rules.players - 1)
    gain = draw_gain if card == UNKNOWN else lane(mover.best, card)
    gain = max(gain, draw_gain) if game.phase <= CHOOSE else gain
    is_final = game.went_out != NOBODY
    has_last_turn = is_final and _moves_again(rules, game, observer)
    own_gain = gain if to_act else own.draw_gain * np.float32(has_last_turn)
    out_seat = _out_seat(rules, game, observer)
    final_lead = _write_standing(rules, scene, own, own_gain, out_seat, not game.over, out)
    afterstates.write_offer(rules, odds, card, mover, game.phase <= TAKEN, out)
    put(out, STANDING.gift, lane(scene.gift, card) * 0.3)
    put(out, STANDING.final_lead, is_final * final_lead * PER_POINT)
    put(out, STANDING.is_final, is_final)
    put(out, _NOW.to_act, to_act)
    put(out, _NOW.next_to_act, game.player == next_seat(rules, observer))
    put(out, _NOW.last_turn, is_last_turn(rules, game, game.went_out))
    put(out, _NOW.seats_away, (game.player - observer) % rules.players / rules.players)
    put(out, _NOW.swing, sign * gain * 0.2)
    put(out, _NOW.swing_over_a_draw, sign * (gain - draw_gain) * 0.2)
    store(out, _AT_PHASE, PHASE_COUNT, equal(counting(), game.phase))
    trade_offs = out[_AT_PHASE + PHASE_COUNT :]
    afterstates.write_trade_offs(rules, game, observer, card, odds, mover, taker, trade_offs)


def whole_writer(write_context: Any, write_now: Any, write_move: Any, added: int) -> Callable[..., None]:
    """An encoder of the whole observation, whose `now` and rows have `added` numbers more than these."""
    at_moves, per_move = CONTEXT + PER_NOW + added, PER_MOVE + added

    def encode(rules: Struct, game: Struct, observer: int, out: Floats) -> None:
        scene = write_context(rules, game, observer, out)
        write_now(rules, game, observer, scene, out[CONTEXT:])
        out[at_moves:] = 0
        moves = afterstates.moves_to_score(rules, game) if observer == game.player else 0
        for action in range(rules.actions):
            if moves >> action & 1:
                write_move(rules, game, scene, action, out[at_moves + action * per_move :])

    return named(write_move.__module__.rpartition(".")[2], inline)(encode)


encode_general = whole_writer(write_context, write_now, write_move, 0)
