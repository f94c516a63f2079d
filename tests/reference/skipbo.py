"""Skip-Bo stated a second time, in slow plain Python, for the engine to be checked against.

It imports nothing from the product. It has no randomness of its own: it is handed each shuffle, and checks
that the shuffle holds the right cards.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

RANKS = [*map(str, range(1, 13)), "S"]
PACK = Counter(dict.fromkeys(RANKS, 12) | {"S": 18})
PILES, FULL_HAND = range(4), 5
STOCK, FIRST_DISCARD_PILE, FIRST_IN_HAND = 0, 1, 5  # the sources of a play
FIRST_DISCARD, PASS = 72, 124

PRESETS = {"skip-bo": {"players": 2, "deck": "skip-bo", "target": 0, "max_turns": 300}}


def play(source: int, pile: int) -> int:
    return 4 * source + pile


def play_from_hand(rank: str, pile: int) -> int:
    return play(FIRST_IN_HAND + RANKS.index(rank), pile)


def discard(rank: str, pile: int) -> int:
    return FIRST_DISCARD + 4 * RANKS.index(rank) + pile


@dataclass
class Rules:
    players: int
    deck: str
    target: int
    max_turns: int
    stock_cards: int | None = None

    def __post_init__(self) -> None:
        self.stock_size = self.stock_cards or (30 if self.players <= 4 else 20)


def load_rules(preset: str, **options: Any) -> Rules:
    chosen: dict[str, Any] = PRESETS[preset] | options
    return Rules(**chosen)


def rewards(kind: str, rounds: Sequence[Sequence[int]], over: bool) -> list[float]:
    """What each seat is paid by the step that finished the last of `rounds`."""
    points = rounds[-1]
    players = len(points)
    if kind == "margin":
        return [own - (sum(points) - own) / (players - 1) for own in points]
    if kind == "score":
        return list(points)
    assert kind == "win"
    totals = [sum(seat) for seat in zip(*rounds, strict=True)]
    winners = totals.count(max(totals))
    if not over or winners == players:
        return [0] * players
    return [1 / winners if total == max(totals) else -1 / (players - winners) for total in totals]


class Card(NamedTuple):
    rank: str
    origin: tuple[int, int]  # which shuffle it last came from, and its place there


def ranks(cards: Sequence[Card]) -> tuple[str, ...]:
    return tuple(card.rank for card in cards)


def in_order(cards: Sequence[Card]) -> tuple[str, ...]:
    return tuple(sorted(ranks(cards), key=RANKS.index))


class Game:
    """A whole game. `shuffle(k)` gives its k-th deal or reshuffle; `events` counts what happened.

    The stock piles and the draw pile are listed from the top, and the other piles from the bottom.
    """

    def __init__(self, rules: Rules, shuffle: Callable[[int], Sequence[str]]) -> None:
        self.rules = rules
        self.seats = range(rules.players)
        self.shuffle = shuffle
        self.shuffles_used = 0
        self.holes: list[list[int]] = []
        self.over = False
        self.events: Counter[str] = Counter()
        self._deal()

    @property
    def totals(self) -> list[int]:
        return [sum(points[seat] for points in self.holes) for seat in self.seats]

    def legal_actions(self) -> list[int]:
        if self.over:
            return []
        held = set(ranks(self.hands[self.player]))
        offered = {STOCK: self.stocks[self.player][0].rank}
        offered |= {FIRST_DISCARD_PILE + i: p[-1].rank for i, p in enumerate(self.discards[self.player]) if p}
        offered |= {FIRST_IN_HAND + RANKS.index(rank): rank for rank in held}
        plays = [
            play(source, pile)
            for source, rank in offered.items()
            for pile in PILES
            if rank in ("S", str(len(self.building[pile]) + 1))
        ]
        endings = [discard(rank, pile) for rank in held for pile in PILES] if held else [PASS]
        return sorted(plays + endings)

    def step(self, action: int) -> None:
        legal = self.legal_actions()
        assert action in legal
        if action == PASS:
            self.events["pass" if legal == [PASS] else "pass with plays left"] += 1
            self._end_turn()
        elif action >= FIRST_DISCARD:
            rank, pile = divmod(action - FIRST_DISCARD, 4)
            self.discards[self.player][pile].append(self._from_hand(RANKS[rank]))
            self.events["discard of the last card"] += not self.hands[self.player]
            self._end_turn()
        else:
            self._play(*divmod(action, 4))

    def view(self, seat: int) -> dict[str, Any]:
        return {
            "seat": seat,
            "player": self.player,
            "hand": in_order(self.hands[seat]),
            "hand_sizes": tuple(map(len, self.hands)),
            "stock_tops": tuple(stock[0].rank if stock else None for stock in self.stocks),
            "stock_sizes": tuple(map(len, self.stocks)),
            "discards": tuple(tuple(map(ranks, piles)) for piles in self.discards),
            "building": tuple(map(ranks, self.building)),
            "set_aside": in_order(self.set_aside),
            "draw_size": len(self.draw_pile),
            "turn": sum(self.turns),
            "hole": len(self.holes),
            "over": self.over,
            "totals": tuple(self.totals),
            "legal_actions": tuple(self.legal_actions()) if seat == self.player else (),
            "reshuffled": self.reshuffled if self.draw_pile and not self.over else (),
        }

    def unknown_cards(self, seat: int) -> list[Card]:
        buried = [card for stock in self.stocks for card in stock[1:]]
        held = [card for other in self.seats if other != seat for card in self.hands[other]]
        return buried + held + self.draw_pile

    def _shuffled(self, cards: Counter[str]) -> list[Card]:
        number = self.shuffles_used
        self.shuffles_used += 1
        order = self.shuffle(number)
        assert Counter(order) == cards, f"shuffle {number} holds the wrong cards"
        return [Card(rank, (number, place)) for place, rank in enumerate(order)]

    def _deal(self) -> None:
        self.draw_pile = self._shuffled(PACK)
        self.stocks = [[self.draw_pile.pop(0) for _ in range(self.rules.stock_size)] for _ in self.seats]
        self.hands: list[list[Card]] = [[] for _ in self.seats]
        self.discards: list[list[list[Card]]] = [[[] for _ in PILES] for _ in self.seats]
        self.building: list[list[Card]] = [[] for _ in PILES]
        self.set_aside: list[Card] = []
        self.reshuffled: tuple[str, ...] = ()
        self.turns = [0] * self.rules.players
        self.player: int = len(self.holes) % self.rules.players
        self._fill_hand()

    def _fill_hand(self) -> None:
        hand = self.hands[self.player]
        while len(hand) < FULL_HAND:
            if not self.draw_pile:
                if not self.set_aside:
                    self.events["nothing to draw"] += 1
                    return
                self.events["reshuffle"] += 1
                self.reshuffled = in_order(self.set_aside)
                self.draw_pile, self.set_aside = self._shuffled(Counter(ranks(self.set_aside))), []
            hand.append(self.draw_pile.pop(0))

    def _from_hand(self, rank: str) -> Card:
        hand = self.hands[self.player]
        return hand.pop(ranks(hand).index(rank))

    def _play(self, source: int, pile: int) -> None:
        stock, hand, building = self.stocks[self.player], self.hands[self.player], self.building[pile]
        if source == STOCK:
            building.append(stock.pop(0))
        elif source < FIRST_IN_HAND:
            building.append(self.discards[self.player][source - FIRST_DISCARD_PILE].pop())
        else:
            building.append(self._from_hand(RANKS[source - FIRST_IN_HAND]))

        if not stock:
            self.events["win that completes a pile"] += len(building) == 12
            self._end_round(winner=self.player)
            return
        if len(building) == 12:
            self.events["pile set aside with an empty hand"] += source < FIRST_IN_HAND and not hand
            self.set_aside += building
            self.building[pile] = []
        if source >= FIRST_IN_HAND and not hand:
            reshuffles = self.events["reshuffle"]
            self._fill_hand()
            self.events["refill" if len(hand) == FULL_HAND else "short refill"] += 1
            self.events["reshuffle in a refill"] += self.events["reshuffle"] - reshuffles

    def _end_turn(self) -> None:
        self.turns[self.player] += 1
        if min(self.turns) == self.rules.max_turns:
            self._end_round(winner=None)
        else:
            self.player = (self.player + 1) % self.rules.players
            self._fill_hand()

    def _end_round(self, winner: int | None) -> None:
        won = 25 + 5 * sum(map(len, self.stocks))
        self.holes.append([won if seat == winner else 0 for seat in self.seats])
        if winner is None:
            self.events["turn limit" if len(self.holes) == 1 else "turn limit in a later round"] += 1
            self.over = True
        elif max(self.totals) >= self.rules.target:
            self.events[f"game to {self.rules.target}"] += 1
            self.events["target met exactly"] += max(self.totals) == self.rules.target
            self.over = True
        else:
            self._deal()
