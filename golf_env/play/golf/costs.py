"""The costs that `greedy` compares, as a score for every move."""

from golf_env.compiled import Record, inline, kernel, record_in
from golf_env.compiled.lanes import lane, total
from golf_env.games.golf.bots import KNOCK_LEAD, _best_replacement, _cost, _Unseen
from golf_env.games.golf.grid import cost_change
from golf_env.games.golf.knowledge import known_grid, rank_points, top_discard, unseen_copies
from golf_env.games.golf.state import CHOOSE, DRAW, GAME, KNOCK, OPENING, REPLACE, RULES, TAKE, UNKNOWN, Grid
from golf_env.games.kernels import Bytes, Floats


@inline
def _gain_from_drawing(rules: Record, grid: Grid, unseen: _Unseen) -> float:
    gain = 0.0
    for card in range(rules.ranks):
        gain -= lane(unseen.copies, card) * min(_best_replacement(rules, grid, card, unseen)[1], 0)
    return float(gain / max(unseen.cards, 1) ** 2)


@kernel
def write_greedy_scores(packed: Bytes, state: Bytes, scores: Floats) -> None:
    """The others' mean cost less the player's own after each move. It reads only what the player knows."""
    rules, game = record_in(packed, RULES), record_in(state, GAME)
    seat = game.player
    copies = unseen_copies(rules, game, seat)
    unseen = _Unseen(copies, int(total(copies)), int(total(copies * rank_points(rules))))
    grid, scale = known_grid(game, seat, seat), max(unseen.cards, 1)
    own, margin, nearest = _cost(rules, grid, unseen), 0.0, 1e18
    for other in range(rules.players):
        if other != seat:
            lead = (_cost(rules, known_grid(game, seat, other), unseen) - own) / scale
            margin, nearest = margin + lead / (rules.players - 1), min(nearest, lead)
    for action in range(rules.actions):
        scores[action] = margin
    if game.phase == CHOOSE:
        scores[DRAW] += _gain_from_drawing(rules, grid, unseen)
        scores[TAKE] -= _best_replacement(rules, grid, top_discard(game), unseen)[1] / scale
        # Costs do not price a knock, so it is rated by how far the lead exceeds the one that greedy needs.
        scores[KNOCK] = max(scores[DRAW], scores[TAKE]) + nearest - KNOCK_LEAD
    elif game.phase != OPENING:
        for cell in range(rules.cells):
            change = cost_change(rules, grid, cell % rules.columns, cell // rules.columns, game.held)
            scores[REPLACE + cell] += unseen.points / scale * (grid[cell] == UNKNOWN) - change
