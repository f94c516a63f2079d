"""Skip-Bo's encodings mean what docs/skip-bo.md says."""

from collections import Counter
from itertools import chain

import numpy as np
import pytest

import golf_env
from golf_env.games import engine_for
from tests.reference.skipbo import PACK, RANKS, STOCK, discard, play, play_from_hand
from tests.support.skipbo_views import RULES, position, views_in_play

MOVE, RACE, CARDS = 15, 14, 9


def parts_of(view, rules=RULES, encoding="afterstates"):
    layout = engine_for(rules).encoding(encoding).layout
    return layout.split(golf_env.encode(view, rules, encoding)["observation"])


def outlook(numbers):
    """The next player's race, the observer's, its hand and its discard piles."""
    return np.split(numbers, [RACE, 2 * RACE, 2 * RACE + CARDS])


def one_hot(rank):
    return [rank == each for each in RANKS]


def expected_features(view, rules):
    seats = [(view.seat + order) % rules.players for order in range(rules.players)]
    known = Counter(chain(view.hand, view.stock_tops, view.set_aside, *view.building, *chain(*view.discards)))

    def discard_pile(pile):
        return [len(pile), *[RANKS.index(rank) + 1 for rank in pile[::-1]], 0, 0, 0, 0][:5]

    def steps(top, pile):
        return 0 if top == "S" else (int(top) - 1 - len(pile)) % 12

    return {
        "hand": [view.hand.count(rank) / 2 for rank in RANKS],
        "unseen": [(PACK[rank] - known[rank]) / 12 for rank in RANKS],
        "building": [one_hot(RANKS[len(pile)])[:12] for pile in view.building],
        "stock_tops": [one_hot(view.stock_tops[seat]) for seat in seats],
        "discard_tops": [[one_hot(pile and pile[-1]) for pile in view.discards[seat]] for seat in seats],
        "discard_piles": np.array([[*map(discard_pile, view.discards[seat])] for seat in seats]) / 12,
        "stock_distances": [[steps(view.stock_tops[s], pile) / 12 for pile in view.building] for s in seats],
        "seats": [
            [view.stock_sizes[s] / rules.stock_cards, view.hand_sizes[s] / 5, 0, s == view.player]
            for s in seats
        ],
        "table": [view.draw_size / 162, len(view.set_aside) / 162, view.turn / (300 * rules.players)],
    }


@pytest.mark.parametrize("players", [2, 5])
def test_every_feature(players):
    rules, views = views_in_play(players, 1)
    for view in views[::7]:
        parts, expected = parts_of(view, rules, "features"), expected_features(view, rules)
        assert parts.keys() == expected.keys()
        for name, part in parts.items():
            np.testing.assert_allclose(part, expected[name], atol=1e-6, err_msg=name)


def test_totals_are_shares_of_500():
    game = golf_env.Game(golf_env.load_rules(RULES, stock_cards=1, target=100), seed=0, deck=["1"])
    game.step(play(STOCK, 0))
    assert parts_of(game.view(1), game.rules, "features")["seats"][:, 2] == pytest.approx([0, 30 / 500])


def test_a_row_foretells_the_position_after_a_play():
    """Wherever the play shows no new card and completes no pile."""
    rules, views = views_in_play(2, 1)
    engine, checked = engine_for(rules), 0
    for view in views[::3]:
        rows = parts_of(view)["moves"]
        assert (
            tuple(np.flatnonzero(rows.any(axis=1))) == tuple(np.flatnonzero(rows[:, 0])) == view.legal_actions
        )
        for action in view.legal_actions[:: 1 + len(view.legal_actions) // 6]:
            if action // 4 == STOCK or rows[action, 4]:
                continue
            state = engine.imagine(view)
            engine.kernels.play_one(engine.packed, state, action)
            if not engine.fields(state)["shuffle_stop"]:
                after = parts_of(engine.view(state, view.seat))
                np.testing.assert_allclose(rows[action, MOVE:], after["now"], atol=1e-6)
                assert after["moves"].any() == (action < 72)
                checked += 1
    assert checked > 200


def test_the_outlook():
    view = position("1 3 3 9 S", "6", discards="9 4/12 8 8 7", rival="3", rival_discards="2 1")
    rival, own, hand, order = outlook(parts_of(view)["now"])
    assert rival[:9] == pytest.approx([1, 0, 0, 0, 0, 0, 2 / 6, 0, 0])
    # It lacks the 2 and the 5, and has one wild card. Playing its 7 uncovers an 8.
    missing = np.array([0, 0, 1, 1, 1, 2, 3, 3, 3, 3, 4, 5])
    reach = [(missing <= wilds).sum() / 6 for wilds in (0, 1, 2)]
    assert own == pytest.approx([0, 1, 0, 0, 2 / 3, 2 / 3, 5 / 6, 0, 0, *reach, missing.sum() / 18, 1 / 2])
    assert hand == pytest.approx([4 / 3, 1 / 2, 0, 0, 1 / 2, 2 / 2, 10 / 12, 1 / 2, 0])
    assert order == pytest.approx([2 / 2, 6 / 10, 0, 2 / 3, 2 / 2, 2 / 2, 3 / 4])


def test_the_numbers_that_describe_a_move():
    rows = parts_of(position("6 7 S", "1", discards="9 7"))["moves"][:, :MOVE]
    assert np.flatnonzero(rows[play(STOCK, 2)]).tolist() == [0, 1]
    assert np.flatnonzero(rows[play_from_hand("S", 0)]).tolist() == [0, 3, 6]
    assert rows[discard("6", 0), 5:] == pytest.approx([1, 0, 0, 1, 1 / 6, 6 / 6, 1, 5 / 6, 2 / 3, 7 / 6])


def test_chances_has_a_row_for_each_legal_move_that_holds_its_afterstate():
    rules, views = views_in_play(2, 1)
    for view in views[::5]:
        rows, count = parts_of(view, rules, "chances")["legal_moves"], len(view.legal_actions)
        assert rows[:count, 0].all() and not rows[count:].any()
        assert (rows[:count, 27:86] == parts_of(view)["moves"][list(view.legal_actions)]).all()


def test_chances_guesses_at_the_odds_and_follows_each_play_to_its_best_ends():
    view = position("1 2 9 S", "5", heights=(0, 7, 7, 7), discards="4", rival="9")
    rows = dict(zip(view.legal_actions, parts_of(view, encoding="chances")["legal_moves"], strict=False))
    one, wasted, given_up = rows[play_from_hand("1", 0)], rows[play_from_hand("S", 1)], rows[discard("9", 1)]
    assert one[:3] == pytest.approx([1, 0, 2.2 * (31**0.5 - 30**0.5)], abs=1e-5)
    assert (one[6], wasted[6]) == pytest.approx((0.6, 1), abs=0.01)  # the rival lacks an 8, or nothing
    # The 2, a wild 3 and the discarded 4 free the 5, and leave the 9 in hand.
    assert one[110:118] == pytest.approx([1, 0, 0, 1 - 0.4 * 0.88, 0, 1 / 3, 0, 0])
    assert wasted[110] == 0 and wasted[118:120].tolist() == [0, 1]  # but the whole hand can be played
    assert not given_up[110:].any()


@pytest.mark.parametrize("encoding", ["features", "afterstates", "chances"])
def test_observations_stay_within_their_bound_while_discards_pile_up(encoding):
    batch = golf_env.BatchEnv(golf_env.load_rules(RULES, stock_cards=1), 4, seed=0, encoding=encoding)
    out = batch.reset()
    for _ in range(200):
        out = batch.step(124 - out.action_mask[:, ::-1].argmax(axis=1))
        assert np.abs(out.observation).max() <= batch.engine.encoding(encoding).bound
