"""Skip-Bo, as the browser's table needs it."""

from collections.abc import Iterable

from golf_env.games.skipbo.core.view import SkipBoView
from golf_env.games.skipbo.rules import MAX_PLAYERS, PILES, SkipBoRules
from golf_env.play.presenters.base import HoleResult
from golf_env.play.presenters.skipbo_actions import read_move
from golf_env.play.web.drawings.base import Drawing, Json, Option, unless_blank


class SkipBoDrawing(Drawing):
    max_players = MAX_PLAYERS
    options = (
        Option("target", "Play to", choices={"0": "1 round", "200": "200", "500": "500"}, least=0, most=1000),
        Option("stock_cards", "Stock cards", example="The usual number", parse=unless_blank),
        Option("deck", "Faces", choices={"skip-bo": "Skip-Bo", "54": "Three ordinary decks"}),
        Option("max_turns", "Most turns each in a round", most=300),
    )

    def __init__(self, rules: SkipBoRules) -> None:
        self.rules, self.rounds, self.miniature = rules, None if rules.target else 1, (1, PILES)
        self.legend = ["A is 1, J 11 and Q 12. Kings and jokers (K) are wild."] * (rules.deck == "54")

    def table(self, view: SkipBoView, *, public: bool) -> Json:
        return {
            "faces": {rank: self.rules.face(rank) for rank in self.rules.ranks},
            "seat": view.seat,
            "hand": None if public else view.hand,
            "hand_sizes": view.hand_sizes,
            "stock_tops": view.stock_tops,
            "stock_sizes": view.stock_sizes,
            "discards": view.discards,
            "building": view.building,
            "set_aside": len(view.set_aside),
            "draw_size": view.draw_size,
            "scoring": None,
        }

    def open_hands(self, views: Iterable[SkipBoView]) -> Json:
        return {"hands": [view.hand for view in views]}

    def scored_table(self, hole: HoleResult, before: SkipBoView, action: int) -> Json:
        building = [list(pile) for pile in before.building]
        if any(hole.scores):  # the winning card is on the table
            move = read_move(before, action)
            building[move.target].append(str(move.card))
        return self.table(before, public=True) | {
            "stock_tops": [stock.top for stock in hole.details],
            "stock_sizes": [stock.size for stock in hole.details],
            "building": building,
            "scoring": hole.reasons,
        }
