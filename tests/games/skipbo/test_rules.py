"""The Skip-Bo engine against the plain-Python reference, step for step."""

import dataclasses
import random
from collections import Counter
from functools import cache
from itertools import chain

import numpy as np
import pytest

import golf_env
from golf_env import Game, IllegalAction, InputError
from tests.reference import skipbo as reference
from tests.reference.skipbo import PACK, PASS, STOCK, discard, play, play_from_hand

MIXES = range(40)


def rules_with(**options):
    return golf_env.load_rules("skip-bo", **options)


def assert_whole_pack(views):
    """What the seats see between them, and the number of cards that none sees, make up the pack."""
    table = views[0]
    piles = [*table.building, table.set_aside, *chain(*table.discards), *(view.hand for view in views)]
    seen = Counter(chain(*piles, filter(None, table.stock_tops)))
    assert seen <= PACK
    assert seen.total() + table.draw_size + sum(max(size - 1, 0) for size in table.stock_sizes) == 162


def assert_same(game, model):
    assert (game.over, game.legal_actions()) == (model.over, model.legal_actions())
    assert (game.holes, game.totals, len(game.shuffles)) == (model.holes, model.totals, model.shuffles_used)
    assert game.player == model.player
    views = [game.view(seat) for seat in model.seats]
    assert [dataclasses.asdict(view) for view in views] == [model.view(seat) for seat in model.seats]
    assert_whole_pack(views)
    assert game.engine.are_valid(game.state[None])  # which counts the hidden cards too, rank by rank


def lockstep(options, seed, greedy_share, hoarding=0.0, deck=None):
    """Play one game in both, and return what happened in it. A hoarder discards or passes at once."""
    rules, rng = rules_with(**options), random.Random(seed)
    game, greedy = Game(rules, seed=seed, deck=deck), golf_env.load_agent("greedy", rules)
    model = reference.Game(reference.load_rules("skip-bo", **options), lambda number: game.shuffles[number])
    assert_same(game, model)
    while not model.over:
        legal = model.legal_actions()
        if rng.random() < hoarding:
            action = rng.choice([action for action in legal if action >= reference.FIRST_DISCARD])
        elif rng.random() < greedy_share:
            action = greedy.act(game.view(game.player))
        else:
            action = rng.choice([action for action in legal if action < reference.FIRST_DISCARD] or legal)
        game.step(action)
        model.step(action)
        assert_same(game, model)
    return model.events


@cache
def play_mix(seed):
    """Huge stock piles leave a thin draw pile, and tiny ones make many rounds."""
    rng, players = random.Random(seed), 2 + seed % 5
    most = 162 // players - 5
    options = [
        {"stock_cards": most - rng.randint(0, 1), "max_turns": rng.choice([12, 20])},
        {"stock_cards": most - rng.randint(2, 4), "max_turns": 20},
        {
            "stock_cards": rng.randint(1, 2),
            "target": rng.choice([1, 60, 90]),
            "max_turns": rng.choice([3, 9]),
        },
        {"stock_cards": rng.randint(2, 8), "max_turns": rng.choice([1, 2, 30])},
    ][seed % 4]
    options |= {"players": players, "deck": rng.choice(["skip-bo", "54"])}
    return lockstep(options, seed, greedy_share=rng.choice([0, 0.5, 0.9]), hoarding=rng.choice([0, 0, 0.3]))


def test_the_preset():
    options = rules_with().to_dict()
    assert options == reference.PRESETS["skip-bo"] | {"game": "skip-bo", "stock_cards": 30}
    assert dict(rules_with().pack) == PACK


@pytest.mark.parametrize("players", range(2, 7))
def test_a_standard_game_in_lockstep(players):
    assert lockstep({"players": players}, seed=players, greedy_share=0.9)["game to 0"]


@pytest.mark.parametrize("options", [{"players": 4}, {"players": 6, "stock_cards": 10}])
def test_a_game_to_500_in_lockstep(options):
    assert lockstep(options | {"target": 500}, seed=0, greedy_share=0.9)["game to 500"]


@pytest.mark.parametrize("seed", MIXES)
def test_random_mix_in_lockstep(seed):
    play_mix(seed)


@pytest.mark.parametrize(
    "event",
    [
        "reshuffle",
        "reshuffle in a refill",
        "nothing to draw",
        "refill",
        "short refill",
        "discard of the last card",
        "pile set aside with an empty hand",
        "pass",
        "pass with plays left",
        "turn limit",
    ],
)
def test_the_mixes_reach(event):
    assert any(play_mix(seed)[event] for seed in MIXES)


@pytest.mark.parametrize(
    ("event", "options"),
    [
        ("win that completes a pile", {}),
        ("target met exactly", {"target": 85}),
        ("turn limit in a later round", {"target": 86, "max_turns": 1}),
    ],
)
def test_rare_endings_in_lockstep(event, options):
    """Seat 0's stock pile runs from 1 to 12, so it wins 85 points in its first turn."""
    assert lockstep({"stock_cards": 12} | options, seed=0, greedy_share=1, deck=range(1, 13))[event]


def test_a_deck_lists_each_stock_pile_and_then_the_draw_pile():
    deck = ["1", "S", "9", "8", "12", "2", "wild", 10, "2", "7"]
    game = Game(rules_with(stock_cards=2), seed=0, deck=deck)
    assert (game.view(0).stock_tops, game.view(0).hand) == (("1", "9"), ("2", "2", "10", "12", "S"))
    game.step(play(STOCK, 3))
    assert game.view(1).stock_tops == ("S", "9")
    game.step(discard("12", 0))
    assert "7" in game.view(1).hand


def test_five_plays_draw_five_more_and_the_turn_goes_on():
    deck = ["12", "12", *"12345", *"99997"]
    game = Game(rules_with(stock_cards=1), seed=0, deck=deck)
    for rank in "12345":
        game.step(play_from_hand(rank, 0))
    view = game.view(0)
    assert (view.player, view.turn, view.hand) == (0, 0, tuple("79999"))


def test_the_winner_scores_the_other_stock_piles_and_the_lead_rotates():
    game = Game(rules_with(players=3, stock_cards=2, target=46), seed=0, deck=["1", "2"])
    game.step(play(STOCK, 0))
    game.step(play(STOCK, 0))
    assert (game.holes, game.over, game.player) == ([[45, 0, 0]], False, 1)
    assert [game.rewards(kind) for kind in (None, "score", "margin")] == [
        [0, 0, 0],
        [45, 0, 0],
        [45, -22.5, -22.5],
    ]


def test_the_faces_change_nothing_but_what_is_shown():
    deck = ["12", "11", "1", "S", "5", "5", "5"]
    plain, faces = (Game(rules_with(stock_cards=1, deck=name), 0, deck=deck) for name in ("skip-bo", "54"))
    assert plain.view(0) == faces.view(0)
    assert "stock [12] of 1, hand 1 5 5 5 S" in plain.render(0)
    assert "stock [ Q] of 1, hand A 5 5 5 K" in faces.render(0)
    assert not np.array_equal(*(game.engine.picture(game.view(0)) for game in (plain, faces)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"players": 1}, "players"),
        ({"players": 7}, "players"),
        ({"deck": "52"}, "deck"),
        ({"stock_cards": 0}, "stock_cards"),
        ({"stock_cards": 1.5}, "stock_cards"),
        ({"stock_cards": 77}, "at most 76"),
        ({"stock_cards": 23, "players": 6}, "at most 22"),
        ({"target": -1}, "target"),
        ({"target": 10**9}, "target"),
        ({"max_turns": 0}, "max_turns"),
        ({"max_turns": True}, "max_turns"),
        ({"stock_card": 5}, "Did you mean 'stock_cards'"),
        ({"holes": 9}, "holes"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        rules_with(**options)


def test_options_as_people_write_them(tmp_path):
    (tmp_path / "house.toml").write_text('game = "Skip_Bo"\ndeck = 54\nTarget = 5e2\n')
    assert golf_env.load_rules(tmp_path / "house.toml") == rules_with(deck="54", target=500)
    assert golf_env.load_rules(rules_with(), players=5).stock_cards == 20
    assert golf_env.load_rules(rules_with(stock_cards=7), players=5).stock_cards == 7


@pytest.mark.parametrize("deck", [["13"], ["K"], ["S"] * 19, ["1"] * 13, "123"])
def test_a_bad_deck_is_refused(deck):
    with pytest.raises(InputError):
        Game("skip-bo", deck=deck)


def test_every_illegal_action_is_refused_and_changes_nothing():
    game = Game("skip-bo", seed=0)
    before = game.state.copy()
    assert PASS not in game.legal_actions()
    for action in {*range(-1, 130)} - {*game.legal_actions()}:
        with pytest.raises(IllegalAction):
            game.step(action)
    assert np.array_equal(game.state, before)


@pytest.mark.parametrize(
    "change",
    [
        {"seat": 2},
        {"hand": ("1",) * 6},
        {"hand": ("S",) * 4, "draw_size": 97},
        {"hand_sizes": (5, 9)},
        {"stock_sizes": (30, 99)},
        {"stock_tops": (None, "1")},
        {"building": (("1",) * 13, (), (), ())},
        {"discards": (((),) * 4,)},
        {"set_aside": ("S",) * 19},
        {"draw_size": 0},
        {"turn": -1},
        {"turn": 2**40},
        {"totals": (0, 2**40)},
    ],
    ids=str,
)
def test_an_impossible_view_is_refused(change):
    view = dataclasses.replace(Game("skip-bo", seed=0).view(0), **change)
    with pytest.raises(InputError):
        golf_env.encode(view, "skip-bo")


@pytest.mark.parametrize(("own", "other"), [("skip-bo", "mini"), ("mini", "skip-bo")])
def test_a_view_of_the_other_game_is_refused(own, other):
    with pytest.raises(InputError):
        golf_env.encode(Game(other, seed=0).view(0), own)
