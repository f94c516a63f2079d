"""Luck correction adds no bias, whatever the value function, and its intervals are honest."""

import numpy as np
import pytest

import golf_env
from golf_env.evaluation.deals import DealsJob, play_deals
from golf_env.evaluation.luck_correction import LuckMeter, find_value_network, without_luck
from golf_env.evaluation.refit import Refit
from golf_env.evaluation.statistics import Estimate
from golf_env.games import engine_for
from golf_env.games.luck import Branches


class Nonsense:
    """A poor value function: large, arbitrary, and sensitive to every feature."""

    def values(self, positions):
        observations = positions.observe()[0]
        return 5 * np.sin(observations @ np.random.default_rng(0).normal(size=observations.shape[1]))


class UnseenPoints:
    """Values only which cards are left, so that wrong odds show as a plain drift."""

    def values(self, positions):
        parts = golf_env.BatchEnv(positions.rules, 1).layout.split(positions.observe()[0])
        return parts["unseen"] @ np.array([points * 4.0 for points in positions.rules.card_points.values()])


def luck_of(rules, value, deals, agents=("greedy", "random")):
    lineup = (0, *[1] * (rules.players - 1))
    return play_deals(DealsJob(rules, agents, lineup, value, 1, 0, deals)).luck[..., 0].mean(axis=1)


SMALL_PACK = {"K": 5, "4": 5, "9": 5, "Q": 3}
TRICKY = {
    "reshuffles": golf_env.load_rules("six-card", deck=SMALL_PACK, holes=1, max_turns=20),
    "peeking": golf_env.load_rules("four-card", holes=2),
    "both": golf_env.load_rules("four-card", deck=SMALL_PACK, players=3, holes=1, knock=False, max_turns=9),
    "blocks": golf_env.load_rules(
        "nine-card", deck={"K": 12, "9": 12}, holes=2, block_penalty=5, max_turns=3
    ),
}


@pytest.mark.parametrize("value", [Nonsense(), UnseenPoints()], ids=["nonsense", "unseen"])
@pytest.mark.parametrize("name", TRICKY)
def test_luck_has_a_mean_of_zero(name, value):
    luck = Estimate.of(luck_of(TRICKY[name], value, 3000))
    assert 0 < luck.half_width < 0.5
    assert abs(luck.mean) < 1.7 * luck.half_width


def test_a_card_known_to_be_next_brings_no_luck():
    """After a reshuffle the stock holds only old discards, although its cards count as unseen again."""
    rules = golf_env.load_rules("six-card", rows=1, columns=2, opening_flips=0, deck={"K": 3, "9": 4})
    game = golf_env.Game(rules, seed=0, deck=["9", "9", "9", "9", "K", "K", "K"])
    meter, draw = LuckMeter(rules, UnseenPoints()), np.zeros(1, np.int64)
    assert meter.of_moves(game.state[None], draw, draw)[0, 0] != 0
    for action in (0, 2, 0, 2):
        game.step(action)
    assert len(game.shuffles) == 2
    assert not meter.of_moves(game.state[None], draw, draw).any()


def test_hurried_luck_has_a_mean_of_exactly_zero():
    rules, draw = golf_env.load_rules("nine-card", opening_flips=0), np.zeros(1, np.int64)
    pack, top = [rank for rank, copies in rules.pack.items() for _ in range(copies)], 2 * rules.cells + 1
    meter, lucks = LuckMeter(rules, find_value_network(rules), hurried=True), []
    for rank in rules.ranks:
        deck, place = pack.copy(), pack.index(rank)
        deck[top], deck[place] = deck[place], deck[top]
        state = golf_env.Game(rules, seed=0, deck=deck).state[None]
        lucks.append(meter.of_moves(state, draw, draw)[0, 0])
    copies = [count - (rank == pack[top - 1]) for rank, count in rules.pack.items()]
    assert len(engine_for(rules).chance.of_moves(state, draw, draw, hurried=True)[0].states) == 3
    assert np.ptp(lucks) > 1
    assert np.average(lucks, weights=copies) == pytest.approx(0, abs=1e-6)


def test_a_refit_learns_what_cards_are_worth_from_other_deals_of_the_same_half():
    random, games = np.random.default_rng(0), np.arange(4000)
    seen, noise = random.normal(size=(4000, 3)).astype("f"), random.normal(size=4000)
    worth = seen @ [2, -1, 0]

    def missed(points):
        refit, own = Refit(4000, 2, 3), np.eye(2)[games % 2]
        refit.note_cards(games, 0 * games, slice(None), Branches(None, games, games % 2, np.ones(4000)), seen)
        refit.note_points(games, 0 * games, own * points[:, None])
        return (refit.missed_luck(1) * own).sum(axis=1)

    assert np.std(missed(worth + noise + 5) - worth) < 0.2 * worth.std()
    moved = (missed(worth + noise) != missed(worth + noise + 100 * (games == 0))).reshape(-1, 2).any(axis=1)
    assert moved.any() and not moved[0] and not moved[1::2].any()


def test_a_refit_does_not_fit_noise_at_high_stakes():
    """Inputs grow with the stakes, and here there are about as many as deals to fit them on."""
    random, games, stakes = np.random.default_rng(0), np.arange(1000), 100
    seen = stakes * random.normal(0, 0.3, (1000, 90)).astype("f")
    noise = stakes * random.normal(0, 4, (1000, 2))
    refit = Refit(1000, 2, 90)
    refit.note_cards(games, 0 * games, slice(None), Branches(None, games, 0 * games, np.ones(1000)), seen)
    refit.note_points(games, 0 * games, noise)
    assert 0 < refit.missed_luck(1).std() < 0.2 * noise.std()


@pytest.mark.parametrize("name", ["peeking", "reshuffles"])
@pytest.mark.filterwarnings("ignore:champion was trained on other rules")
def test_corrected_play_agrees_with_raw_play(name):
    rules = {
        "peeking": golf_env.load_rules("four-card", holes=1),
        "reshuffles": golf_env.load_rules(
            "mini",
            empty_stock="reshuffle",
            max_turns=20,
            flip_after_discard="never",
            deck={"K": 4, "4": 4, "9": 4},
        ),
    }[name]
    corrected = golf_env.evaluate("greedy", "random", rules, games=4000, seed=1)
    raw = golf_env.evaluate("greedy", "random", rules, games=200_000, seed=2, luck=False)
    assert corrected.luck_corrected_by == "champion"
    assert corrected.variance_cut > 1
    assert abs(corrected.margin.mean - raw.margin.mean) < 1.5 * np.hypot(
        corrected.margin.half_width, raw.margin.half_width
    )


@pytest.mark.parametrize("deals", [40, 110], ids=["whole luck", "fitted multiple"])
@pytest.mark.parametrize("value", ["champion", "nonsense"])
def test_intervals_hold_the_exact_value_as_often_as_they_say(value, deals):
    rules, repeats = golf_env.load_rules("mini"), 200
    optimal, exact = golf_env.load_agent("optimal", rules), golf_env.solve(rules).value
    luck = Nonsense() if value == "nonsense" else golf_env.load_agent(value, rules)
    leading = [
        golf_env.evaluate(optimal, optimal, rules, games=2 * deals, seed=seed, luck=luck).by_seat[0]
        for seed in range(repeats)
    ]
    assert value == "nonsense" or all(seat.margin != seat.raw_margin for seat in leading)
    assert all(seat.margin.half_width <= 1.25 * seat.raw_margin.half_width for seat in leading)
    held = sum(abs(seat.margin.mean - exact) <= seat.margin.half_width for seat in leading)
    pooled = Estimate.of([seat.margin.mean for seat in leading])
    assert 180 <= held <= 198  # true 95% intervals fall outside this about one time in 600
    assert abs(pooled.mean - exact) < 1.7 * pooled.half_width


@pytest.mark.parametrize("answer", [lambda count: np.full(count, np.nan), lambda count: np.zeros((count, 2))])
def test_a_broken_value_function_is_named(answer):
    class Broken:
        def values(self, positions):
            return answer(len(positions))

    with pytest.raises(golf_env.InputError, match="Broken must give one finite value"):
        golf_env.evaluate("greedy", "random", "mini", games=4, luck=Broken())


def test_the_fitted_weight_ignores_useless_luck_and_removes_real_luck():
    noise, unrelated = np.random.default_rng(0).normal(size=(2, 2000))
    assert without_luck(3 + noise, unrelated * 10).std() == pytest.approx(1, abs=0.05)
    assert without_luck(3 + noise, noise * 2) == pytest.approx(3, abs=0.01)


def test_the_champion_cuts_the_variance_against_greedy():
    assert golf_env.evaluate("champion", "greedy", "nine-card", games=600).variance_cut > 7
