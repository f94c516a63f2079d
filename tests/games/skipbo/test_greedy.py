"""Skip-Bo's `greedy` does what a sensible person would."""

from functools import cache

import pytest

import golf_env
from tests.reference.skipbo import (
    FIRST_DISCARD,
    FIRST_IN_HAND,
    PASS,
    RANKS,
    STOCK,
    discard,
    play,
    play_from_hand,
)
from tests.support.skipbo_views import RULES, position, views_in_play

NO_CHAIN = (999, 0)


def move(*arguments, **table):
    return golf_env.load_agent("greedy", RULES).act(position(*arguments, **table))


def plays(hand, piles, heights):
    """Each play but the stock card's: its action, its card and what it leaves."""
    for pile, height in enumerate(heights):
        raised = (*heights[:pile], (height + 1) % 12, *heights[pile + 1 :])
        for card in (RANKS[height], "S"):
            if card in hand:
                place = hand.index(card)
                yield play_from_hand(card, pile), card, (hand[:place] + hand[place + 1 :], piles, raised)
            for origin, cards in enumerate(piles):
                if cards[-1:] == (card,):
                    left = (*piles[:origin], cards[:-1], *piles[origin + 1 :])
                    yield play(1 + origin, pile), card, (hand, left, raised)


def after(card, cost):
    return cost if cost == NO_CHAIN else (cost[0] + (card == "S"), cost[1] + 1)


@cache
def cheapest(top, hand, piles, heights):
    """By brute force, the fewest (wild cards, cards) to be played before `top` can be."""
    if top == "S" or int(top) - 1 in heights:
        return (0, 0)
    ways = plays(hand, piles, heights)
    costs = (after(card, cheapest(top, *rest[:2], tuple(sorted(rest[2])))) for _, card, rest in ways)
    return min(costs, default=NO_CHAIN)


def test_it_frees_its_stock_card_whenever_it_can_and_as_cheaply_as_it_can():
    rules, views = views_in_play(2, 6)
    greedy, lengths = golf_env.load_agent("greedy", rules), []
    for view in views:
        top, action = view.stock_tops[view.seat], greedy.act(view)
        cards = (view.hand, view.discards[view.seat], tuple(map(len, view.building)))
        best = cheapest(top, *cards)
        if best == (0, 0):
            assert action // 4 == STOCK
        elif best != NO_CHAIN:
            costs = {way: after(card, cheapest(top, *rest)) for way, card, rest in plays(*cards)}
            assert costs.get(action) == best, view
            lengths.append(best[1])
        else:
            assert action // 4 != FIRST_IN_HAND + RANKS.index("S"), "a wild card was played for nothing"
    cheapest.cache_clear()
    assert len(lengths) > 200
    assert max(lengths) >= 6


def test_a_chain_runs_through_the_hand_the_discards_and_past_12():
    assert move("12 7 7", "3", heights=(10, 4, 4, 4), discards="2 11/1") == play(1, 0)


def test_it_digs_for_a_buried_discard_even_if_that_helps_the_next_player():
    assert move("11 11", "2", heights=(0, 5, 8, 8), discards="1 6", rival="7") == play(1, 1)


def test_it_takes_a_longer_chain_to_save_a_wild_card():
    assert move("S 3 4 9", "5", heights=(0, 0, 2, 0)) == play_from_hand("3", 2)
    assert move("S 11 12 9", "1", heights=(10, 5, 5, 5), discards="12") == play_from_hand("11", 0)


def test_it_spends_a_wild_card_on_its_stock_card_and_on_nothing_else():
    assert move("S 9 9", "2") == play_from_hand("S", 0)
    assert move("S 9", "6") == discard("9", 0)


@pytest.mark.parametrize(
    ("rival", "rival_discards", "plays_it"), [("9", "", True), ("2", "", False), ("5", "4 3 2", False)]
)
def test_it_holds_back_a_card_that_would_set_up_the_next_player(rival, rival_discards, plays_it):
    assert (move("1 8 8", "11", rival=rival, rival_discards=rival_discards) < FIRST_DISCARD) == plays_it


def test_it_plays_past_the_next_players_stock_card():
    assert move("4 9", "11", heights=(3, 0, 0, 0), rival="4") == play_from_hand("4", 0)


def test_a_wild_stock_card_goes_where_it_helps_the_next_player_least():
    assert move("9", "S", heights=(4, 4, 7, 4), rival="6") == play(STOCK, 2)


@pytest.mark.parametrize(
    ("hand", "discards", "expected"),
    [
        ("7 10", "3/8/7/", discard("7", 2)),  # on its like
        ("7 10", "3/8/4/", discard("7", 1)),  # on the next higher
        ("5 10", "3/8/4/", discard("10", 3)),  # a high card starts a pile
        ("6", "S/S/3/S", discard("6", 2)),  # never on a wild card
    ],
)
def test_it_keeps_its_discard_piles_in_order(hand, discards, expected):
    assert move(hand, "12", discards=discards, rival="2") == expected


def test_it_discards_on_the_nearest_higher_card_unless_that_leads_to_its_stock_card():
    assert move("6", "3", discards="3/12/8/4", rival="2") == discard("6", 2)
    assert move("6", "10", discards="3/12/8/4", rival="2") == discard("6", 1)


def test_it_passes_with_nothing_to_play():
    assert move("", "9") == PASS


def test_it_beats_random():
    assert golf_env.evaluate("greedy", "random", RULES, games=2000).win_rate.mean >= 0.95


@pytest.mark.parametrize("players", [2, 4, 6])
def test_its_games_seldom_stall(players):
    result = golf_env.evaluate("greedy", "greedy", golf_env.load_rules(RULES, players=players), games=120)
    assert result.holes_at_turn_limit < 0.05 * result.games
