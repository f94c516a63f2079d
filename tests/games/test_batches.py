"""Batches of mixed rules, of copies, and from the first release."""

import pickle

import numpy as np
import pytest

import golf_env
from golf_env import BatchEnv, Game, InputError, load_agent, load_rules
from tests.support import FIXTURES

MIXES = {
    "golf": [
        load_rules("six-card", holes=2, max_turns=4),
        load_rules("six-card", holes=1, decks=3, cancel="none", points={"K": 9}, knock=True, peek=True),
    ],
    "skip-bo": [load_rules("skip-bo", stock_cards=cards, max_turns=4) for cards in (1, 9)],
}


@pytest.mark.parametrize("mix", MIXES.values(), ids=MIXES)
def test_each_game_of_a_mix_is_the_game_of_its_own_rules(mix):
    batch = BatchEnv(mix, 8, seed=0)
    out, drawn = batch.reset(), []
    games = [Game(batch.rules_of(row), batch.seeds[row]) for row in range(8)]
    for _ in range(80):
        actions = batch.positions().greedy_actions()
        for row, game in enumerate(games):
            assert batch.view(row) == game.view(game.player)
            assert np.array_equal(out.observation[row], game.observe(game.player)["observation"])
            assert actions[row] == load_agent("greedy", game.rules).act(batch.view(row))
            game.step(actions[row])
        out = batch.step(actions)
        assert out.rewards.tolist() == [game.rewards() for game in games]
        for row in np.flatnonzero(out.done):
            games[row] = Game(batch.rules_of(row), batch.seeds[row])
            drawn.append(mix.index(games[row].rules))
    assert 0.2 < np.mean(drawn) < 0.8
    twin = pickle.loads(pickle.dumps(BatchEnv(mix, 8)))
    assert np.array_equal(twin.set_state(batch.get_state()).observation, out.observation)


def test_a_mix_must_have_one_shape():
    with pytest.raises(InputError, match=r"Rules 1 and 2 .*columns: 3 there, 2 here"):
        BatchEnv(["six-card", "four-card"], 2)
    with pytest.raises(InputError, match="list of rules"):
        BatchEnv([], 2)


def test_copies_of_one_position_are_played_out_differently_at_random():
    batch, agent = BatchEnv("nine-card", 256), load_agent("random", "nine-card")
    batch.set_state(np.tile([Game("nine-card", seed).state for seed in (3, 4)], (128, 1)))
    for _ in range(14):
        batch.step(agent.act_batch(batch.positions()))
    assert len(np.unique(batch.states, axis=0)) == 256


@pytest.mark.parametrize("preset", ["four-card", "skip-bo"])
def test_states_saved_by_the_first_release_play_on_as_they_did(preset):
    saved, batch = np.load(FIXTURES / "batch-states-v1.npz"), BatchEnv(preset, 3)
    batch.set_state(saved[preset])
    for _ in range(100):
        out = batch.step(batch.positions().random_actions(1))
    assert np.array_equal(out.observation, saved[f"{preset} later"])


def test_rules_take_options_and_everything_says_what_it_is():
    game, batch = Game("mini", 0, players=3), BatchEnv("mini", 2, players=3)
    assert game.rules == batch.rules == load_rules("mini", players=3)
    for each in (
        game,
        batch,
        batch.positions(),
        golf_env.env(game.rules),
        golf_env.SingleSeatEnv(game.rules),
    ):
        assert "2x2 golf for 3" in repr(each)
    with pytest.raises(InputError, match="Did you mean 'encoding'"):
        BatchEnv("mini", 2, encodng="raw")
