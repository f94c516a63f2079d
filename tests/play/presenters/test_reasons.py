"""Each phrase of a reason is checked against what the engine does, and none goes unchecked."""

import functools
import re
from collections import Counter

import pytest

import golf_env
from golf_env import Game
from golf_env.games.golf.core.state import REPLACE
from golf_env.play.coach import Coach
from golf_env.play.history import History
from golf_env.play.presenters import presenter_for
from golf_env.play.presenters.card_words import cell_name, spoken
from golf_env.play.review import review
from golf_env.play.terminal.screens import screen_for
from tests.support.records import played

NAMES = ["Ann", "Bob", "Cy"]
FEW_RANKS = {"deck": {"K": 9, "4": 9, "9": 9, "X": 6}, "decks": 1, "holes": 1, "max_turns": 8}
HOUSE_RULES = [
    ("nine-card", {"players": 3}),
    ("eight-card", {"set_bonus": [-10, -15], "replace": "face-down", "flip_turn": True}),
    ("four-card", {"cancel": "any-pair", "flip_after_discard": "optional", "out_penalty": 5}),
    ("nine-card", {"cancel": "full-line-diagonal"}),
    ("six-card", {"cancel": "full-column"}),
]


def checked(reason, checks, used):
    for pattern, holds in checks.items():
        for found in re.finditer(pattern, reason):
            assert holds(*found.groups()), f"{found[0]!r} is false in {reason!r}"
            used.add(pattern)
        reason = re.sub(pattern, "", reason)
    assert re.fullmatch(r"(,| |and)*", reason), f"{reason!r} is not checked"


def scorer(rules):
    """By `explain_score`, with each unknown card a rank of its own that is worth nothing."""
    spare = ["A", "2", "3", "5", "6", "7", "8", "10", "J", "Q"]
    deck = dict(rules.pack) | dict.fromkeys(spare, 1)
    padded = golf_env.load_rules(rules, players=2, deck=deck, points=dict.fromkeys(spare, 0))

    @functools.cache
    def score(grid):
        grids = [
            [rank or spare[cell] for cell, rank in enumerate(cards)] for cards in (grid, [None] * len(grid))
        ]
        rows = [
            [cards[at : at + rules.columns] for at in range(0, len(grid), rules.columns)] for cards in grids
        ]
        return golf_env.explain_score(padded, rows)[0]

    return score


def golf_checks(rules, score, game, action):
    seat, view, after = game.player, game.view(game.player), game.copy()
    after.step(action)
    grid, cell, points = view.grids[seat], (action - REPLACE) % rules.cells, rules.card_points
    card = view.held or view.discards[-1]
    rank_of = {spoken(rank): rank for rank in rules.ranks}
    unseen = Counter(rules.pack) - Counter([*sum(view.grids, ()), *view.discards])

    def put(grid, cell, rank):
        return (*grid[:cell], rank, *grid[cell + 1 :])

    def saved(cell):
        return score(grid).score - score(put(grid, cell, card)).score

    def forms(thing, grid, cell, rank):
        without, whole = score(put(grid, cell, None)), score(put(grid, cell, rank))
        if thing in ("block", "set"):
            return any(cell in cells for cells in (whole.blocks if thing == "block" else whole.sets))
        return thing in rules.cancel and sum(whole.cancelled) > sum(without.cancelled)

    def places(owner):
        return [at for at, up in enumerate(view.face_up[owner]) if rules.replace == "any" or not up]

    def can_form(thing, name, owner=seat):
        return any(forms(thing, view.grids[owner], at, rank_of[name]) for at in places(owner))

    def is_offered(name, rank):
        return (
            not after.hole_ended
            and NAMES[after.player] == name
            and after.view(0).discards[-1] == rank_of[rank]
        )

    return {
        r"passes up an? (\w+) that completes a (\w+)": lambda name, thing: can_form(thing, name),
        r"(?:can complete|passes up) a (\w+) of (\w+)s": can_form,
        r"passes up the (\w+), with (\d+) of (\d+) unseen cards lower": lambda name, lower, cards: (
            (rank_of[name], int(lower), int(cards))
            == (card, sum(n for rank, n in unseen.items() if points[rank] < points[card]), unseen.total())
        ),
        r"(?:can save|passes up) (\d+) points?,? in place of the (\w+)": lambda gain, name: any(
            grid[at] == rank_of[name] and saved(at) == int(gain) for at in places(seat)
        ),
        r", where unseen ones average (\S+)": lambda mean: (
            abs(sum(n * points[rank] for rank, n in unseen.items()) / unseen.total() - float(mean)) < 0.051
        ),
        r"(?:gets|throws away) a card worth (-?\d+)": lambda worth: points[card] == int(worth),
        r" for ([a-f]\d)": lambda name: name == cell_name(rules, max(places(seat))),
        r"completes a (\w+) of (\w+)s": lambda thing, name: forms(thing, grid, cell, rank_of[name]),
        r"breaks up a (\w+) of (\w+)s": lambda thing, name: (
            rank_of[name] == grid[cell] != card and forms(thing, grid, cell, grid[cell])
        ),
        r"keeps the same cards": lambda: grid[cell] == card,
        r"swaps an unknown card for one worth (-?\d+)": lambda worth: (
            not grid[cell] and points[card] == int(worth)
        ),
        r"saves (\d+|no) points?": lambda gain: grid[cell] and saved(cell) == int(gain.replace("no", "0")),
        r"adds (\d+) points?": lambda loss: grid[cell] and saved(cell) == -int(loss),
        r"stops at (-?\d+) known points?(?: with (\d+) cards? unknown)?": lambda known, cards: (
            (int(known), int(cards or 0)) == (score(grid).score, grid.count(None))
        ),
        r"turns up an? (\w+) that is no news": lambda name: grid[cell] == rank_of[name],
        r"turns up a card in an unknown column": lambda: not any(grid[cell % rules.columns :: rules.columns]),
        r"turns up a card in the column with an? (\w+)(?: and an? (\w+))?": lambda *names: (
            [rank_of[name] for name in names if name]
            == [*filter(None, grid[cell % rules.columns :: rules.columns])]
        ),
        r"ends the hole": lambda: after.hole_ended,
        r"goes out": lambda: after.view(0).went_out == seat,
        r"gives (\w+) an? (\w+) for a (\w+)": lambda who, name, thing: (
            is_offered(who, name) and can_form(thing, name, after.player)
        ),
        r"gives (\w+) an? (\w+), worth (-?\d+)": lambda who, name, worth: (
            is_offered(who, name) and points[rank_of[name]] == int(worth)
        ),
    }


def test_golfs_reasons_are_true():
    used = set()
    for preset, options in HOUSE_RULES:
        rules = golf_env.load_rules(preset, **FEW_RANKS, **options)
        presenter, score = presenter_for(rules), scorer(rules)
        for agent in ("greedy", "random"):
            for game in played(rules, agent, seed=1).replay():
                view = game.view(game.player)
                actions = view.legal_actions
                reasons = presenter.reasons(view, actions, NAMES, lambda taken: max(taken.legal_actions))
                for action, reason in zip(actions, reasons, strict=True):
                    checked(reason, checks := golf_checks(rules, score, game, action), used)
    assert used == set(checks)


def skipbo_checks(game, action):
    seat, view, after = game.player, game.view(game.player), game.copy()
    after.step(action)
    then, pile = after.view(seat), action % 4
    own, origin = view.discards[seat], action // 4 - 1

    def takes(view, rank, within=0):
        return rank == "S" or any((len(each) + within) % 12 + 1 == int(rank) for each in view.building)

    def opened(owner, rank):
        return view.stock_tops[owner] == rank and (takes(then, rank) - takes(view, rank))

    return {
        r"wins the round": lambda: after.winners == [seat],
        r"leaves (\d+) cards? in stock": lambda left: then.stock_sizes[seat] == int(left),
        r"leaves the stock card unplayed": lambda: view.legal_actions[0] < 4 and after.player != seat,
        r"comes within (\d+) cards? of the stock (\d+)": lambda gap, rank: (
            takes(then, rank, int(gap)) and not takes(view, rank, int(gap))
        ),
        r"makes a place for the stock (\d+)": lambda rank: opened(seat, rank) == 1,
        r"takes the only place for the stock (\d+)": lambda rank: opened(seat, rank) == -1,
        r"(gives|denies) (\w+) a place for an? (\d+) from stock": lambda verb, who, rank: (
            opened(NAMES.index(who), rank) == (1 if verb == "gives" else -1)
        ),
        r"spends a wild card": lambda: action // 4 == 17,
        r"empties the hand": lambda: len(view.hand) == 1 and len(then.hand) == 5,
        r"makes room in the hand": lambda: len(then.hand) == len(view.hand) - 1,
        r"uncovers an? (\d+|wild card)": lambda rank: (
            then.discards[seat][origin][-1] == rank.replace("wild card", "S")
        ),
        r"frees a discard pile": lambda: own[origin] and not then.discards[seat][origin],
        r"completes the pile": lambda: view.building[pile] and not then.building[pile],
        r"uses an empty pile": lambda: len(then.discards[seat][pile]) == 1,
        r"keeps (\d+|wild card)s together": lambda rank: (
            then.discards[seat][pile][-2:] == (rank.replace("wild card", "S"),) * 2
        ),
        r"runs down from an? (\d+)": lambda rank: (
            then.discards[seat][pile][-2:] == (rank, str(int(rank) - 1))
        ),
        r"buries an? (\d+|wild card)": lambda rank: (
            then.discards[seat][pile][-2] == rank.replace("wild card", "S")
        ),
    }


def test_skipbos_reasons_are_true():
    rules, used = golf_env.load_rules("skip-bo", players=3, stock_cards=14), set()
    for game in played(rules).replay():
        view = game.view(game.player)
        actions = view.legal_actions
        for action, reason in zip(actions, presenter_for(rules).reasons(view, actions, NAMES), strict=True):
            checked(reason, checks := skipbo_checks(game, action), used)
    assert used == set(checks)


def test_hints_and_mistakes_carry_reasons_with_the_players_names():
    deck = ["4", *"23567892", "4", *"3567892J", "Q", "K", "K", "4"]
    rules = golf_env.load_rules("nine-card", holes=1)
    seats = [golf_env.Seat("Ann"), golf_env.Seat("Ada")]
    record = golf_env.Record(
        rules, seats, 0, shuffles=Game(rules, 0, deck=deck).shuffles, moves=[0, 13, 0, 13, 0]
    )
    history = History(record)
    reasons = {move.action: move.reason for move in Coach(rules, "greedy").rank(history.view(0), history)}
    assert reasons[REPLACE + 3] == "completes a pair of 4s"
    assert reasons[REPLACE] == "keeps the same cards and gives Ada a 4 for a pair"
    record.play(REPLACE)
    mistake = review(record, "greedy").decisions[-1]
    assert mistake.reason == f"It {reasons[REPLACE]}. The coach's move completes a pair of 4s."


@pytest.mark.parametrize("preset", ["nine-card", "eight-card", "play-nine"])
def test_the_running_score_ends_as_the_holes_score(preset):
    rules = golf_env.load_rules(preset, **FEW_RANKS)
    for seed in range(5):
        game = played(rules, seed=seed).game
        assert presenter_for(rules).running_scores(game.view(0)) == game.holes[0]


def test_a_public_running_score_leaves_out_what_one_seat_knows():
    game = Game("four-card", 0, deck=["A", "A", "9", "5"])
    presenter, view = presenter_for(game.rules), game.view(0)
    assert (presenter.running_scores(view), presenter.running_scores(view, public=True)) == ([14, 0], [0, 0])


def test_the_terminal_marks_the_pile_that_an_opponent_discarded_on():
    game = Game("skip-bo", 0)
    history = History(golf_env.Record(game.rules, [golf_env.Seat(name) for name in NAMES[:2]], 0))
    history.play(game.legal_actions()[-1])
    lines = screen_for(game.rules, NAMES[:2]).table(history.view(1), history.narration(1), 80)
    assert re.fullmatch(r"Ann .*(\[  \] +){3}\{ ?\w+\}", lines[1].plain)
