"""Imagined games. The conformance tests also hold `resample` to what its seat knows."""

import dataclasses
from collections import Counter

import numpy as np
import pytest

import golf_env
from golf_env import BatchEnv, Game, InputError, Positions
from tests.support.cases import THIN_STOCK

RULES = {
    "public": golf_env.load_rules("six-card", **THIN_STOCK, holes=2, max_turns=8),
    "private": golf_env.load_rules("four-card", **THIN_STOCK, holes=2, knock=False, max_turns=12),
    "skip-bo": golf_env.load_rules("skip-bo", players=4),
}


@pytest.fixture(params=RULES)
def rules(request):
    return RULES[request.param]


def moments(rules, every):
    """Skip-Bo gets to a reshuffle only by sound play, and Golf by aimless play."""
    game, agent = (
        Game(rules, 0),
        golf_env.load_agent("greedy" if rules.game == "skip-bo" else "random", rules),
    )
    while not game.over:
        if len(game.history) % every == 0:
            yield game
        game.step(agent.act(game.view(game.player)))
    yield game


def as_positions(game, seat):
    return Positions(game.engine, game.state[None], np.zeros(1, np.int64), np.array([seat]))


def hidden(batch):
    """All that any seat knows, and what the next moves would show."""
    views = [batch.view(row, seat) for row in range(len(batch)) for seat in range(batch.rules.players)]
    return views, [batch.engine.hidden_cards(state) for state in batch.states], batch.seeds.tolist()


def test_worlds_look_the_same_to_their_seat_and_follow_from_its_view_alone(rules):
    for number, game in enumerate(moments(rules, 23 if rules.game == "skip-bo" else 3)):
        view = game.view(seat := number % rules.players)
        worlds = as_positions(game, seat).imagine(3, seed=7)
        assert game.engine.are_valid(worlds.states)
        assert [worlds.view(row, seat) for row in range(3)] == [view] * 3
        other = Game.from_view(rules, view, seed=number + 100)
        assert (other.view(seat), other.player, other.over) == (view, game.player, game.over)
        assert hidden(as_positions(other, seat).imagine(3, seed=7)) == hidden(worlds)
        assert (Game.from_view(rules, view, seed=7).state == game.resample(seat, 7).state).all()
        assert len({*worlds.seeds.tolist(), game.seed, 7}) == 5


def test_after_a_reshuffle_only_its_cards_are_drawn(rules):
    checked = 0
    for game in moments(rules, 5 if rules.game == "skip-bo" else 1):
        if game.engine.fields(game.state)["shuffles"] < 2:
            continue
        recycled, checked = Counter(map(rules.ranks.index, game.shuffles[-1])), checked + 1
        worlds = as_positions(game, 1).imagine(8, seed=0)
        for pile, start in zip(
            worlds.field("pile"), worlds.field("draw" if rules.game == "skip-bo" else "stock"), strict=True
        ):
            assert Counter(pile[start:].tolist()) <= recycled
    assert checked > 5


def test_a_card_placed_in_secret_since_the_reshuffle_stays_secret():
    rules = golf_env.load_rules(RULES["private"], deck={"A": 4, "2": 4, "7": 1, "8": 1, "9": 1, "10": 1})
    game = Game(rules, 0, deck=[*"AAAA2222", "7", "8", "9", "10"])
    for action in (0, 2, 0, 2, 0, 2, 0, 4):  # the stock runs out, and seat 1 keeps a card of the new one
        game.step(action)
    assert game.view(0).outlasted_ranks == ("A", "A", "2", "2", "2")
    worlds = as_positions(game, 0).imagine(300, seed=0)
    kept = Counter(worlds.view(row, 1).grids[1][0] for row in range(300))
    assert kept.keys() == {"7", "8", "9"} and min(kept.values()) > 70


@pytest.mark.parametrize("preset", ["nine-card", "skip-bo"])
def test_each_hidden_place_gets_each_unseen_card_equally_often(preset):
    game = Game(preset, 0)
    view, worlds = game.view(0), as_positions(game, 0).imagine(3000, seed=0)
    seen = [*view.hand, *view.stock_tops] if preset == "skip-bo" else view.discards
    unseen = Counter(game.rules.pack) - Counter(seen)
    expected = np.array([unseen[rank] for rank in game.rules.ranks]) * len(worlds) / unseen.total()
    for place in np.array([game.engine.hidden_cards(state) for state in worlds.states]).T:
        assert ((np.bincount(place) - expected) ** 2 / expected).sum() < 45  # chi-squared, at 1 in 50,000


def test_worlds_lie_by_position_and_keep_their_rules():
    batch = BatchEnv([golf_env.load_rules(block_bonus=bonus) for bonus in (0, -5, -10)], 6, seed=0)
    before = batch.get_state()
    worlds = batch.positions([4, 1, 2]).imagine(copies=5, seed=0)
    for row, game in enumerate(np.repeat([4, 1, 2], 5).tolist()):
        assert (worlds.view(row), worlds.rules_of(row)) == (batch.view(game), batch.rules_of(game))
    assert (batch.get_state() == before).all()
    with pytest.raises(InputError, match="copies"):
        batch.positions().imagine(0)


def test_the_history_lists_each_move_and_belongs_to_one_game():
    game = Game("nine-card", 0)
    for action in (0, 4, 1):
        game.step(action)
    with pytest.raises(golf_env.IllegalAction):
        game.step(0)
    for twin in (game.copy(), game.resample(1, 0)):
        twin.step(5)
        assert twin.history == [*game.history, (1, 5)]
    assert game.history == [(0, 0), (0, 4), (1, 1)]


def test_a_view_that_no_game_gives_is_refused():
    view = Game("nine-card", 0).view(0)
    with pytest.raises(InputError, match="not from these rules"):
        Game.from_view("six-card", view)
    for changes in ({"outlasted_ranks": ("K",)}, {"outlasted": ((True,) * 9,) * 2}):
        with pytest.raises(InputError, match="No game"):
            Game.from_view("nine-card", dataclasses.replace(view, **changes))
