"""A game, move by move."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tests.reference.golf.rules import DISCARD, DRAW, KNOCK, REPLACE, TAKE, Rules
from tests.reference.golf.scoring import blocks, score, set_bonus


@dataclass
class Card:
    rank: str
    origin: tuple[int, int]  # which shuffle it last came from, and its place there
    known_by: set[int] = field(default_factory=set)
    face_up: bool = False
    placed: bool = False


class Game:
    """A whole game. `shuffle(k)` gives its k-th deal or reshuffle; `events` counts what happened."""

    def __init__(self, rules: Rules, shuffle: Callable[[int], Sequence[str]]) -> None:
        self.rules = rules
        self.seats = range(rules.players)
        self.shuffle = shuffle
        self.shuffles_used = 0
        self.holes: list[list[int]] = []
        self.revealed: list[list[list[str]]] = []
        self.events: Counter[str] = Counter()
        self._deal(leader=0)

    @property
    def over(self) -> bool:
        return self.phase == "over"

    @property
    def totals(self) -> list[int]:
        return [sum(scores[seat] for scores in self.holes) for seat in self.seats]

    def legal_actions(self) -> list[int]:
        rules = self.rules
        if self.phase == "over":
            return []
        face_down = [i for i, card in enumerate(self.grids[self.player]) if not card.face_up]
        flips = [rules.first_flip + i for i in face_down]
        replacements = [REPLACE + i for i in (range(rules.cells) if rules.replace == "any" else face_down)]
        if self.phase == "choose":
            knocks = [KNOCK] if rules.knock and self.went_out is None else []
            return [DRAW, TAKE, *knocks, *(flips if rules.flip_turn else [])]
        if self.phase == "opening":
            return flips
        if self.phase == "taken":
            return replacements
        discards = {
            "always": flips,
            "except-last": [DISCARD, *flips] if len(flips) == 1 else flips,
            "optional": [DISCARD, *flips],
            "never": [DISCARD],
        }[rules.flip_after_discard]
        return sorted(replacements + discards)

    def step(self, action: int) -> None:
        assert action in self.legal_actions()
        rules, grid = self.rules, self.grids[self.player]
        if self.phase == "opening":
            self._turn_up(grid[action - rules.first_flip])
            if sum(card.face_up for card in grid) == rules.opening_flips:
                self._pass_play()
                if self.player == self.leader:
                    self.phase = "choose"
        elif action == DRAW:
            self.held, self.phase = self.stock.pop(0), "drawn"
            self.held.known_by = {self.player}
        elif action == TAKE:
            self.held, self.phase = self.discards.pop(), "taken"
        elif action == KNOCK:
            self.events["knock"] += 1
            self._end_turn(knocked=True)
        elif self.phase == "choose":
            self.events["flip turn"] += 1
            self._turn_up(grid[action - rules.first_flip])
            self._end_turn(knocked=False)
        else:
            card, self.held = self.held, None
            assert card is not None
            if action >= rules.first_flip:
                self._turn_up(grid[action - rules.first_flip])
            elif action >= REPLACE:
                card.placed, card.face_up = True, False
                if rules.place_face_up:
                    self._turn_up(card)
                card, grid[action - REPLACE] = grid[action - REPLACE], card
            self.discards.append(self._turn_up(card))
            self._end_turn(knocked=False)

    def view(self, seat: int) -> dict[str, Any]:
        def shown(card: Card | None) -> str | None:
            return card.rank if card is not None and seat in card.known_by else None

        def each_cell(fact: Callable[[Card], Any]) -> tuple[tuple[Any, ...], ...]:
            return tuple(tuple(map(fact, grid)) for grid in self.grids)

        return {
            "seat": seat,
            "player": self.player,
            "leader": self.leader,
            "grids": each_cell(shown),
            "face_up": each_cell(lambda card: card.face_up),
            "known_by": each_cell(lambda card: tuple(sorted(card.known_by))),
            "placed": each_cell(lambda card: card.placed),
            "discards": tuple(card.rank for card in self.discards),
            "held": shown(self.held),
            "phase": self.phase,
            "stock_size": len(self.stock),
            "hole": len(self.holes),
            "turn": sum(self.turns),
            "totals": tuple(self.totals),
            "went_out": self.went_out,
            "legal_actions": tuple(self.legal_actions()) if seat == self.player else (),
        }

    def unknown_cards(self, seat: int) -> list[Card]:
        cards = [card for grid in self.grids for card in grid] + self.stock + [self.held]
        return [card for card in cards if card is not None and seat not in card.known_by]

    def _shuffled(self, cards: Counter[str]) -> list[Card]:
        number = self.shuffles_used
        self.shuffles_used += 1
        ranks = self.shuffle(number)
        assert Counter(ranks) == cards, f"shuffle {number} holds the wrong cards"
        return [Card(rank, (number, place)) for place, rank in enumerate(ranks)]

    def _turn_up(self, card: Card) -> Card:
        card.face_up, card.known_by = True, set(self.seats)
        return card

    def _pass_play(self) -> None:
        self.player = (self.player + 1) % self.rules.players

    def _deal(self, leader: int) -> None:
        rules = self.rules
        self.stock = self._shuffled(rules.pack)
        self.grids = [[self.stock.pop(0) for _ in range(rules.cells)] for _ in self.seats]
        self.discards = [self._turn_up(self.stock.pop(0))]
        if rules.peek:
            for seat, grid in enumerate(self.grids):
                for card in grid[-rules.columns :]:
                    card.known_by = {seat}
        self.leader: int = leader
        self.player: int = leader
        self.held: Card | None = None
        self.went_out: int | None = None
        self.owed_a_turn: set[int] = set()
        self.turns = [0] * rules.players
        self.phase: str = "opening" if rules.opening_flips else "choose"

    def _end_turn(self, knocked: bool) -> None:
        rules = self.rules
        self.turns[self.player] += 1
        self.owed_a_turn.discard(self.player)
        if self.went_out is None and (knocked or all(card.face_up for card in self.grids[self.player])):
            self.went_out = self.player
            if rules.final_turn:
                self.owed_a_turn = set(self.seats) - {self.player}

        if self.went_out is not None and not self.owed_a_turn:
            self._end_hole("went out")
        elif min(self.turns) == rules.max_turns:
            self._end_hole("turn limit")
        elif not self.stock and rules.empty_stock == "end-hole":
            self._end_hole("empty stock")
        else:
            if not self.stock:
                self.events["reshuffle"] += 1
                self.stock = self._shuffled(Counter(card.rank for card in self.discards[:-1]))
                self.discards = self.discards[-1:]
            self._pass_play()
            self.phase = "choose"

    def _end_hole(self, cause: str) -> None:
        rules = self.rules
        grids = [[self._turn_up(card).rank for card in grid] for grid in self.grids]
        scores = score(rules, grids, self.went_out)
        self.events["scored for going out"] += scores != score(rules, grids)
        self.events["set"] += any(set_bonus(rules, grid) for grid in grids)
        self.revealed.append(grids)
        self.holes.append(scores)
        self.events[f"{cause} in the final turns" if self.owed_a_turn else cause] += 1
        self.events["block"] += sum(blocks(rules, grid) for grid in grids)

        order = [(self.leader + i) % rules.players for i in self.seats]
        if len(self.holes) == rules.holes:
            self.phase = "over"
        elif rules.lead == "rotate":
            self._deal(order[1])
        else:
            losers = [seat for seat in order if scores[seat] == max(scores)]
            self.events["lead tie"] += len(losers) > 1
            self.events["lead tie not won by the lowest seat"] += losers[0] != min(losers)
            self._deal(losers[0])
