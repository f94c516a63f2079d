"""`raw` holds what a seat knows, and `table` holds enough to remember it by."""

import random

import numpy as np
import pytest

import golf_env
from golf_env import Game, InputError
from tests.support.cases import CASES, Golf

GOLF = [case for case in CASES if isinstance(case, Golf)]
FACTS = (
    "held",
    "discard",
    "phase",
    "player",
    "leader",
    "went_out",
    "stock",
    "turn",
    "turns_left",
    "holes_left",
)
DEALT, PLACED, FACE_UP = range(3)
every_case = pytest.mark.parametrize("case", GOLF, ids=lambda case: case.name)


def slices(game, seat, encoding):
    return game.engine.encoding(encoding).layout.split(game.observe(seat, encoding)["observation"])


def decisions(rules, seed):
    game, rng = Game(rules, seed), random.Random(seed)
    while not game.over:
        yield game
        game.step(rng.choice(game.legal_actions()))


class Memory:
    """One seat's `raw` grids, from the `table` observations of its own decisions and nothing else."""

    def __init__(self, rules):
        self.rules, self.in_hand = rules, 0
        self.cards, self.placed = np.zeros((2, rules.players, rules.cells), int)

    def see(self, table):
        cells = self.rules.cells
        if table["peeked"].any():
            self.cards[0, -self.rules.columns :] = table["peeked"]
        if table["held"][0]:
            self.in_hand = table["held"][0]
        else:
            for order, action in enumerate(table["last_action"].astype(int)):
                if 4 <= action < 4 + cells:
                    self.cards[order, action - 4] = table["last_taken"][order - 1] if order else self.in_hand
                    self.placed[order, action - 4] = 1
        up = table["cards"] != 0
        self.cards[up] = table["cards"][up]
        return self.cards, np.where(up, FACE_UP, self.placed)


@every_case
def test_raw_can_be_rebuilt_from_a_sequence_of_table_observations(case):
    rules, hidden = golf_env.load_rules(case.rules, holes=1), 0
    for seed in range(6):
        memories = [Memory(rules) for _ in range(rules.players)]
        for game in decisions(rules, seed):
            table, raw = slices(game, game.player, "table"), slices(game, game.player, "raw")
            np.testing.assert_equal(memories[game.player].see(table), (raw["cards"], raw["lies"]))
            assert [table[name] for name in FACTS] == [raw[name] for name in FACTS]
            hidden += (table["cards"] != raw["cards"]).sum()
    assert (hidden > 0) == rules.has_private_cards


@every_case
def test_raw_is_the_view_in_tokens(case):
    rules = case.rules
    token = {rank: index + 1 for index, rank in enumerate(rules.ranks)} | {None: 0}
    for number, game in enumerate(decisions(rules, 0)):
        seat = number % rules.players
        view, raw = game.view(seat), slices(game, seat, "raw")
        order = [(seat + step) % rules.players for step in range(rules.players)]
        assert raw["cards"].tolist() == [[token[rank] for rank in view.grids[owner]] for owner in order]
        assert np.array_equal(raw["lies"] == FACE_UP, np.array(view.face_up)[order])
        assert raw["held"] == token[view.held]
        assert raw["discard"] == token[view.discards[-1] if view.discards else None]
        assert (order[raw["player"][0]], order[raw["leader"][0]]) == (view.player, view.leader)
        assert [None, *order][raw["went_out"][0]] == view.went_out
        assert raw["stock"] == min(view.stock_size, 15)


def test_a_peeked_or_placed_card_shows_once():
    game = Game("four-card", 0, deck=list("A23456789JQ"))
    assert slices(game, 0, "table")["peeked"].tolist() == [3, 4]
    game.step(0)
    assert slices(game, 0, "table")["held"] == 11
    for action in (4, 0, 2):
        game.step(action)
    seen = slices(game, 0, "table")
    assert [name for name in ("peeked", "cards", "held", "last_taken") if seen[name].any()] == []
    assert seen["last_discarded"].tolist() == [1, 12]


def test_only_raw_rules_depends_on_scoring():
    plain, changed = Game("six-card", 0), Game("six-card", 0, points={"K": 7}, cancel="none", final_turn=True)
    for encoding in ("raw", "table"):
        np.testing.assert_equal(plain.observe(0, encoding), changed.observe(0, encoding))
    before, after = (slices(game, 0, "raw-rules") for game in (plain, changed))
    assert [name for name in before if (before[name] != after[name]).any()] == [
        "points",
        "cancel",
        "switches",
    ]


def test_one_hot_marks_each_token_in_its_own_range():
    batch = golf_env.BatchEnv("nine-card", 5, seed=0, encoding="raw")
    tokens, sizes = batch.reset().observation, batch.layout.sizes
    hot = batch.layout.one_hot(tokens)
    assert (hot.dtype, hot.shape, hot.sum()) == (np.float32, (5, sizes.sum()), tokens.size)
    assert np.array_equal([part.argmax(1) for part in np.split(hot, sizes.cumsum()[:-1], axis=1)], tokens.T)
    for bad in (tokens[:, 1:], tokens + 20):
        with pytest.raises(InputError):
            batch.layout.one_hot(bad)
