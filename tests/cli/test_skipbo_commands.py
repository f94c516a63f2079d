"""The commands and environments on Skip-Bo, and what each says where it does not apply."""

from collections import Counter

import numpy as np
import pytest

import golf_env
from golf_env import GolfVectorEnv, InputError
from tests.adapters.test_vector import pick
from tests.reference.golf import DECKS
from tests.reference.skipbo import PACK
from tests.support.cli import golf, golf_json, refusal

SHORT = ("--rules", "skip-bo", "--set", "stock_cards=5")


def test_deck_uses_every_card_of_three_decks_once():
    cards = golf_json("deck")["cards"]
    assert {card["rank"]: card["count"] for card in cards} == PACK
    faces = sum((Counter(card["faces"]) for card in cards), Counter())
    assert faces == {face: 3 * copies for face, copies in DECKS["54"].items()}
    assert [list(cards[place]["faces"]) for place in (0, 10, 11, 12)] == [["A"], ["J"], ["Q"], ["K", "X"]]
    assert "K (12) and joker (6) S 18" in " ".join(golf("deck").out.split())


def test_eval_leads_with_the_win_rate():
    lines = golf("eval", "greedy", "--vs", "random", "--games", 40, *SHORT).out.splitlines()
    assert lines[2].startswith("Win rate")
    assert lines[-1] == "Verdict: greedy is better."


def test_a_tournament_rates_by_the_win_rate():
    report = golf_json("tournament", "random", "greedy", "--games", 40, *SHORT)
    assert report["unit"] == "percentage points of win rate"
    assert -50 <= report["ratings"]["random"] < -25


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve"], "Only Golf can be solved"),
        (["eval", "optimal"], "Only Golf can be solved"),
        (["exploit", "greedy", "--method", "exact"], "Only Golf can be solved"),
        (["score", "1 2", "3 4"], "Only Golf has grids"),
        (["eval", "greedy", "--value", "greedy"], "Luck correction does not apply"),
        (["tournament", "greedy", "random", "--value", "greedy"], "Luck correction does not apply"),
    ],
)
def test_what_does_not_apply_says_so_in_one_sentence(arguments, cause):
    message = refusal(*arguments, "--rules", "skip-bo")
    assert cause in message
    assert "skip-bo" in message
    assert message.count(".") == message.count("\n") == 1


def test_shaping_pays_for_each_stock_card_gained_on_the_others():
    plain, shaped = (GolfVectorEnv("skip-bo", 8, players=3, stock_cards=4, shaping=each) for each in (0, 0.5))
    plain.reset(seed=0)
    shaped.reset(seed=0)

    def lead():
        sizes = shaped.games.batch.field("stock_sizes")[:, :3]
        own = sizes[np.arange(8), shaped.games.seats]
        return (sizes.sum(axis=1) - own) / 2 - own

    random, paid, ended = np.random.default_rng(0), set(), 0
    for _ in range(100):
        before, actions = lead(), pick(plain.action_masks(), random)
        (_, rewards, done, *_), extra = plain.step(actions), shaped.step(actions)[1]
        np.testing.assert_allclose(extra - rewards, np.where(done, 0, 0.5 * (lead() - before)))
        paid, ended = paid | set(np.sign(extra - rewards)), ended + done.sum()
    assert paid == {-1, 0, 1}
    assert ended


@pytest.mark.parametrize(
    ("rules", "shaping", "cause"),
    [("mini", 0.3, "does not apply to golf"), *(("skip-bo", bad, "a number") for bad in (-1, np.nan, True))],
)
def test_bad_shaping_is_refused(rules, shaping, cause):
    with pytest.raises(InputError, match=cause):
        golf_env.GolfVectorEnv(rules, 2, shaping=shaping)
