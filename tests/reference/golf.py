"""Golf stated a second time, in slow plain Python, for the engine to be checked against.

It imports nothing from the product, not even the presets. It has no randomness of its own: it is handed
each shuffle, and checks that the shuffle holds the right cards.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

DRAW, TAKE, DISCARD, KNOCK, REPLACE = range(5)

_PRESET_TABLE: dict[str, tuple[Any, ...]] = {
    "name": ("nine-card", "eight-card", "six-card", "four-card", "mini"),
    "players": (2, 2, 2, 2, 2),
    "holes": (9, 9, 9, 9, 1),
    "rows": (3, 2, 2, 2, 2),
    "columns": (3, 4, 3, 2, 2),
    "deck": ("54", "54", "52", "52", {"K": 6, "4": 6, "9": 6}),
    "players_per_deck": (3, 2, 4, 8, 2),
    "points": ({}, {}, {"2": -2}, {}, {}),
    "opening_flips": (0, 2, 2, 0, 0),
    "peek": (False, False, False, True, False),
    "place_face_up": (True, True, True, False, True),
    "flip_after_discard": ("always", "except-last", "never", "never", "always"),
    "knock": (False, False, False, True, False),
    "final_turn": (False, True, False, True, True),
    "cancel": ("adjacent-pair", "adjacent-pair", "adjacent-pair", "none", "adjacent-pair"),
    "never_cancel": ([], ["X"], [], [], []),
    "block_bonus": (-10, 0, 0, 0, 0),
    "block_penalty": (0, 20, 0, 0, 0),
    "lead": ("loser", "rotate", "rotate", "rotate", "rotate"),
    "empty_stock": ("reshuffle", "reshuffle", "reshuffle", "reshuffle", "end-hole"),
    "max_turns": (50, 50, 50, 50, 5),
}
PRESETS = {
    name: {option: values[i] for option, values in _PRESET_TABLE.items() if option != "name"}
    for i, name in enumerate(_PRESET_TABLE["name"])
}
PRESETS["skip-bo-golf"] = PRESETS["nine-card"] | {"deck": "skip-bo", "players_per_deck": 8}
PRESETS["crazy-nines"] = PRESETS["nine-card"] | {
    "deck": "52",
    "decks": 2,
    "points": {"2": -2},
    "opening_flips": 3,
    "flip_after_discard": "never",
    "cancel": "full-column",
    "block_bonus": 0,
    "lead": "rotate",
}
PRESETS["play-nine"] = PRESETS["eight-card"] | {
    "deck": "play-nine",
    "players_per_deck": 6,
    "block_penalty": 0,
    "set_bonus": [-10, -15, -20],
}

SUIT = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"]
DECKS = {
    "52": dict.fromkeys(SUIT, 4),
    "54": dict.fromkeys(SUIT, 4) | {"X": 2},
    "skip-bo": {str(n): 12 for n in range(1, 13)} | {"S": 18},
    "play-nine": {str(n): 8 for n in range(13)} | {"X": 4},
}
POINTS = {str(n): n for n in range(13)} | {"A": 1, "J": 10, "Q": 10, "K": 0, "X": -2, "S": 0}

Grid = Sequence[str | None]  # cell by cell; None is a card that is not known


@dataclass
class Rules:
    players: int
    holes: int
    rows: int
    columns: int
    deck: str | dict[str, int]
    players_per_deck: int
    points: dict[str, int]
    opening_flips: int
    peek: bool
    place_face_up: bool
    flip_after_discard: str
    knock: bool
    final_turn: bool
    cancel: str
    never_cancel: list[str]
    block_bonus: int
    block_penalty: int
    lead: str
    empty_stock: str
    max_turns: int
    decks: int | None = None
    flip_turn: bool = False
    replace: str = "any"
    set_bonus: list[int] = field(default_factory=list)
    out_penalty: int = 0
    out_penalty_each: bool = False
    out_double: bool = False
    out_tie: str = "safe"
    out_bonus: int = 0

    def __post_init__(self) -> None:
        deck = DECKS[self.deck] if isinstance(self.deck, str) else self.deck
        decks = self.decks or ceil(self.players / self.players_per_deck)
        self.pack = Counter({rank: copies * decks for rank, copies in deck.items()})
        usual = POINTS | ({"X": -5} if self.deck == "play-nine" else {})
        self.card_points = {rank: self.points.get(rank, usual[rank]) for rank in deck}
        self.cells = self.rows * self.columns
        self.first_flip = REPLACE + self.cells
        self.stock_after_deal = self.pack.total() - self.players * self.cells - 1


def load_rules(preset: str, **options: Any) -> Rules:
    return Rules(**(PRESETS[preset] | options))


# Scoring


def column_points(rules: Rules, column: Grid) -> int:
    """The points of the known cards that do not cancel."""
    cards = list(column)
    if rules.cancel == "adjacent-pair":
        for row in range(len(cards) - 1):
            if cards[row] == cards[row + 1] and cards[row] not in rules.never_cancel:
                cards[row] = cards[row + 1] = None
    if rules.cancel == "full-column":
        all_alike = len(cards) >= 2 and len(set(cards)) == 1
        if all_alike and cards[0] not in rules.never_cancel:
            return 0
    return sum(rules.card_points[card] for card in cards if card is not None)


def blocks(rules: Rules, grid: Grid) -> int:
    width = rules.columns
    count = column = 0
    while column < width - 1:
        corners = [row * width + column for row in range(rules.rows - 1)]
        if any(None is not grid[c] == grid[c + 1] == grid[c + width] == grid[c + width + 1] for c in corners):
            count += 1
            column += 1
        column += 1
    return count


def cells_in_full_lines(rules: Rules, grid: Grid) -> set[int]:
    rows, columns = range(rules.rows), range(rules.columns)
    lines = [[(row, column) for column in columns] for row in rows]
    lines += [[(row, column) for row in rows] for column in columns]
    if rules.cancel == "full-line-diagonal":
        lines += [list(zip(rows, columns, strict=True)), list(zip(rows, reversed(columns), strict=True))]
    found = set()
    for line in lines:
        cells = [row * rules.columns + column for row, column in line]
        if len(cells) >= 2 and len({grid[cell] for cell in cells}) == 1:
            found.update(cells)
    return found


def card_points(rules: Rules, grid: Grid) -> int:
    """The points of the known cards that do not cancel."""
    if rules.cancel == "any-pair":
        counts = Counter(card for card in grid if card is not None)
        left = [card for card, n in counts.items() for _ in range(n if card in rules.never_cancel else n % 2)]
    elif rules.cancel in ("full-line", "full-line-diagonal"):
        in_lines = cells_in_full_lines(rules, grid)
        left = [card for cell, card in enumerate(grid) if cell not in in_lines or card in rules.never_cancel]
    else:
        return sum(column_points(rules, grid[column :: rules.columns]) for column in range(rules.columns))
    return sum(rules.card_points[card] for card in left if card is not None)


def set_bonus(rules: Rules, grid: Grid) -> int:
    if rules.rows < 2 or not rules.set_bonus:
        return 0
    columns = [grid[column :: rules.columns] for column in range(rules.columns)]
    whole = Counter(column[0] for column in columns if len(set(column)) == 1 and column[0] is not None)
    return sum(rules.set_bonus[min(n - 2, len(rules.set_bonus) - 1)] for n in whole.values() if n >= 2)


def known_cost(rules: Rules, grid: Grid) -> int:
    per_block = rules.block_bonus - rules.block_penalty
    return card_points(rules, grid) + set_bonus(rules, grid) + per_block * blocks(rules, grid)


def score(rules: Rules, grids: Sequence[Grid], went_out: int | None = None) -> list[int]:
    counts = [blocks(rules, grid) for grid in grids]
    scores = [
        card_points(rules, grid)
        + set_bonus(rules, grid)
        + rules.block_bonus * own
        + rules.block_penalty * (sum(counts) - own)
        for grid, own in zip(grids, counts, strict=True)
    ]
    if went_out is not None:
        own, others = scores[went_out], scores[:went_out] + scores[went_out + 1 :]
        beaten_by = [other for other in others if other < own or (other == own and rules.out_tie == "loses")]
        if beaten_by and rules.out_double and own > 0:
            own *= 2
        own += rules.out_penalty * (len(beaten_by) if rules.out_penalty_each else bool(beaten_by))
        scores[went_out] = own + rules.out_bonus
    return scores


def rewards(kind: str, holes: Sequence[Sequence[int]], over: bool) -> list[float]:
    """What each seat is paid by the step that finished the last of `holes`."""
    scores = holes[-1]
    players = len(scores)
    if kind == "margin":
        return [(sum(scores) - own) / (players - 1) - own for own in scores]
    if kind == "score":
        return [-own for own in scores]
    assert kind == "win"
    totals = [sum(seat) for seat in zip(*holes, strict=True)]
    winners = totals.count(min(totals))
    if not over or winners == players:
        return [0] * players
    return [1 / winners if total == min(totals) else -1 / (players - winners) for total in totals]


# Play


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


# The greedy bot


def greedy(rules: Rules, view: dict[str, Any]) -> int:
    legal, grids, held = view["legal_actions"], view["grids"], view["held"]
    own = list(grids[view["seat"]])
    flips = [action for action in legal if action >= rules.first_flip]
    if view["phase"] == "opening":
        return min(flips)

    unseen = rules.pack - Counter([*(card for grid in grids for card in grid), *view["discards"], held])
    unseen_points = sum(rules.card_points[rank] * copies for rank, copies in unseen.items())
    scale = unseen.total() or 1  # costs are multiplied by this; with nothing unseen they are whole anyway

    def cost(grid: Grid) -> int:
        return known_cost(rules, grid) * scale + grid.count(None) * unseen_points

    face_up = view["face_up"][view["seat"]]
    cells = [cell for cell in range(rules.cells) if rules.replace == "any" or not face_up[cell]]

    def best_replacement(rank: str) -> tuple[int, int]:
        return min((cost([*own[:cell], rank, *own[cell + 1 :]]), cell) for cell in cells)

    now = cost(own)
    if view["phase"] == "choose":
        others = [grid for seat, grid in enumerate(grids) if seat != view["seat"]]
        if KNOCK in legal and all(now <= cost(grid) - 5 * scale for grid in others):
            return KNOCK
        all_draws = sum(min(now, best_replacement(rank)[0]) * copies for rank, copies in unseen.items())
        return TAKE if best_replacement(view["discards"][-1])[0] * unseen.total() < all_draws else DRAW

    replaced, cell = best_replacement(held)
    if view["phase"] == "taken" or replaced < now:
        return REPLACE + cell
    return min(flips, default=DISCARD)
