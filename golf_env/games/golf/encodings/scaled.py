"""The `scaled` encoding: `general` for points of any size, with the race to go out and the chances of sets.

Rules with unusually large or small points are described as if they had usual ones, and every number is then
multiplied by the unit. A ReLU network's output grows as its input does, so it still comes out in points.
"""

from typing import Any, NamedTuple

import numpy as np

from golf_env.compiled import Struct, inline, local, subroutine
from golf_env.compiled.bits import count_bits
from golf_env.compiled.lanes import counting, equal, lanes_of, larger, total
from golf_env.compiled.transfers import load
from golf_env.games.encoding import Layout, offsets, put
from golf_env.games.golf.core.grid import block_cost, column_of
from golf_env.games.golf.core.knowledge import known_grid, rank_points
from golf_env.games.golf.core.moves import replaceable, went_out_after
from golf_env.games.golf.core.state import ALWAYS, DRAW, NEVER, NOBODY, OPENING, SYMBOLS, UNKNOWN, Grid
from golf_env.games.golf.encodings import afterstates, general
from golf_env.games.golf.encodings.general import CONTEXT, OPTIONS, PER_MOVE, PER_NOW, STANDING
from golf_env.games.golf.rules import GolfRules
from golf_env.plumbing.arrays import Floats

ADDED = offsets(
    "secret outstayed last_word spare_turns can_go_out rival_can_go_out ahead first_out own_price "
    "rivals_price set_of_2 set_of_3 price_of_a_card price_of_a_turn"
)
_WIDER = len(ADDED)
_SMALLEST, _USUAL_FROM, _USUAL_TO = 0.25, 3.5, 7.0  # sizes of a game's points
_LARGEST_USUAL, _KEPT_OF_THE_REST = np.float32(8), np.float32(1 / 32)  # of any number
_NEVER_OUT = 1 << 30  # turns


class Scene(NamedTuple):
    general: general.Scene
    unit: Any  # in points
    rival_out: int  # the fewest turns of the table before another player can have gone out, without knocking
    is_race: bool  # whether anybody is out or still can be. If not, the price of going out is left at 0


def layout(rules: GolfRules) -> Layout:
    return Layout(context=(CONTEXT,), now=(PER_NOW + _WIDER,), moves=(rules.num_actions, PER_MOVE + _WIDER))


@inline
def _fits_a_block(rules: Struct) -> bool:
    return bool(rules.rows > 1 and rules.columns > 1)


@inline
def _unit(rules: Struct, is_race: bool) -> Any:
    """1 under usual rules. A bonus comes less often than a card, and a fine can be avoided."""
    share, points = load(rules.copies, 0, SYMBOLS) * (1 / rules.cards), rank_points(rules)
    mean = total(share * points)
    cards = np.sqrt(total(share * points * points) - 0.75 * mean * mean)
    block = abs(block_cost(rules)) * _fits_a_block(rules)
    often = max(total(share * share), 1 / 8)  # as two cards match
    shapes = max(block, abs(rules.set_bonus[min(rules.columns, 2)]), abs(rules.set_bonus[rules.columns]))
    prize, fine = -min(rules.out_bonus, rules.out_penalty), max(rules.out_bonus, rules.out_penalty)
    size = max(cards, shapes * often, is_race * max(prize / 4, fine / 8), _SMALLEST)
    return np.float32(size / min(max(size, _USUAL_FROM), _USUAL_TO))


@inline
def _in_points(unit: Any, size: int, out: Floats) -> None:
    """A pack of very few ranks gives numbers a hundred times the usual, which would upset training."""
    for index in range(size):
        usual = min(max(out[index], -_LARGEST_USUAL), _LARGEST_USUAL)
        out[index] = (usual + (out[index] - usual) * _KEPT_OF_THE_REST) * unit


@inline
def _turns_until_out(rules: Struct, game: Struct, next_turn: int, face_up: int) -> int:
    """For a seat that turns up a card in each turn. Turns are the table's, and the present one is 0."""
    if not (rules.place_face_up or rules.flip_turn or rules.flip_after_discard != NEVER):
        return _NEVER_OUT
    up = max(count_bits(face_up), rules.opening_flips * (game.phase == OPENING))
    return int(next_turn + (rules.cells - up - 1) * rules.players)


@inline
def _next_turn(rules: Struct, game: Struct, seat: int) -> int:
    return int((seat - (game.leader if game.phase == OPENING else game.player)) % rules.players)


@subroutine
def write_context(rules: Struct, game: Struct, observer: int, out: Floats) -> Scene:
    first_out = rival_out = _NEVER_OUT
    for seat in range(rules.players):
        turns = _turns_until_out(rules, game, _next_turn(rules, game, seat), game.face_up[seat])
        first_out, rival_out = min(first_out, turns), rival_out if seat == observer else min(rival_out, turns)
    in_time = game.turn + first_out < rules.max_turns * rules.players
    is_race = bool(in_time or rules.knock or game.went_out != NOBODY)
    unit = _unit(rules, is_race)
    scene = general.write_scene(rules, game, observer, np.float32(1) / unit, out)
    if not is_race:
        out[OPTIONS.out_penalty : OPTIONS.out_bonus + 1] = 0
    out[OPTIONS.block] *= _fits_a_block(rules)
    out[OPTIONS.set_bonus] *= rules.columns > 1
    _in_points(unit, CONTEXT, out)
    return Scene(scene, unit, rival_out, is_race)


@inline
def _write_sets(rules: Struct, grid: Grid, face_up: int, scene: general.Scene, out: Floats) -> None:
    """Roughly, the chances of two and of three whole columns of a rank, times what each adds."""
    ones = twos = threes = lanes_of(0)
    to_come = 0.7 - larger(0.7 - scene.odds.chance * 2.5, 0)
    for column in range(rules.columns * (rules.set_bonus[2] != 0 or rules.set_bonus[3] != 0)):
        cards, whole = column_of(rules, grid, column), 1 - equal(counting(), UNKNOWN)
        for row in range(rules.rows):
            is_open = replaceable(rules, face_up) >> row * rules.columns + column & 1
            whole = whole * larger(equal(counting(), cards[row]), to_come * is_open)
        threes, twos, ones = larger(threes, twos * whole), larger(twos, ones * whole), larger(ones, whole)
    scale = scene.odds.scale * 0.1
    put(out, ADDED.set_of_2, np.sqrt(total(twos * twos)) * rules.set_bonus[2] * scale)
    put(
        out,
        ADDED.set_of_3,
        np.sqrt(total(threes * threes)) * (rules.set_bonus[3] - rules.set_bonus[2]) * scale,
    )


@subroutine
def _write_race(
    rules: Struct, game: Struct, scene: Scene, next_turn: int, face_up: int, price: Any, out: Floats
) -> None:
    """Who has turns enough to go out, who would be first, and whose turns the limit cuts off.

    What usually holds is written as 0, which costs a network nothing to read.
    """
    turns, is_open = general.turns_to_come(rules, game), game.went_out == NOBODY
    own_out, others = _turns_until_out(rules, game, next_turn, face_up), rules.players - 1
    can, rival_can = is_open and own_out < turns, is_open and scene.rival_out < turns
    ahead = min(max((scene.rival_out - own_out) / (3 * rules.players), -1), 1) * (can or rival_can)
    first = can * (min(max(0.5 + 1.5 * ahead, 0), 1) if rival_can else 1)
    own_turns, outstayed = divmod(max(turns - next_turn - 1, 0), rules.players)
    put(out, ADDED.outstayed, outstayed / others / (1 + own_turns))  # by those who move after its last turn
    put(out, ADDED.last_word, next_turn >= turns)
    put(out, ADDED.spare_turns, min(max((turns - own_out) / (4 * rules.players), -1), 1) - 1)
    put(out, ADDED.can_go_out, can - 1)
    put(out, ADDED.rival_can_go_out, rival_can - 1)
    put(out, ADDED.ahead, ahead)
    put(out, ADDED.first_out, first)
    put(out, ADDED.own_price, first * price * 2)
    bonus = rules.out_bonus * scene.general.odds.scale * 0.1
    put(out, ADDED.rivals_price, (1 - first) * rival_can * bonus / others)
    on_last_card = can and count_bits(face_up) == rules.cells - 1
    cornered = on_last_card and rules.place_face_up and count_bits(replaceable(rules, face_up)) == 1
    put(out, ADDED.price_of_a_card, cornered * price * 2)  # which it cannot use without going out
    put(out, ADDED.price_of_a_turn, (cornered and rules.flip_after_discard == ALWAYS) * price * 2)


@inline
def _correct_prices(scene: Scene, is_anybody_out: bool, out: Floats) -> None:
    """`general` charges for going out even where a limit ends the hole."""
    if not is_anybody_out:
        out[STANDING.final_lead] += out[STANDING.is_final] * out[STANDING.out_cost] * 2
    if not scene.is_race:
        out[STANDING.out_risk] = out[STANDING.out_cost] = 0


@inline
def write_move(rules: Struct, game: Struct, scene: Scene, action: int, out: Floats) -> None:
    general.write_move(rules, game, scene.general, action, out)
    _correct_prices(scene, went_out_after(rules, game, action) != NOBODY, out)
    grid, added = local(afterstates.DRAFT).grid, out[PER_MOVE:]
    _, face_up, secret = afterstates.draft_move(rules, game, action, grid)
    ends_turn = action != DRAW and game.phase != OPENING
    next_turn = _next_turn(rules, game, game.player) + rules.players * ends_turn
    put(added, ADDED.secret, count_bits(secret) * 0.3)
    _write_race(rules, game, scene, next_turn, face_up, out[STANDING.out_cost], added)
    _write_sets(rules, grid, face_up, scene.general, added)
    _in_points(scene.unit, PER_MOVE + _WIDER, out)


@subroutine
def write_now(rules: Struct, game: Struct, observer: int, scene: Scene, out: Floats) -> None:
    general.write_now(rules, game, observer, scene.general, out)
    _correct_prices(scene, game.went_out != NOBODY, out)
    face_up, added = game.face_up[observer], out[PER_NOW:]
    put(added, ADDED.secret, count_bits(afterstates.secret_cells(rules, game, observer) & ~face_up) * 0.3)
    _write_race(rules, game, scene, _next_turn(rules, game, observer), face_up, out[STANDING.out_cost], added)
    _write_sets(rules, known_grid(game, observer, observer), face_up, scene.general, added)
    _in_points(scene.unit, PER_NOW + _WIDER, out)


encode_scaled = general.whole_writer(write_context, write_now, write_move, _WIDER)
