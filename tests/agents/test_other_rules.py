"""An agent in a game of other rules than it was loaded for plays those of the game, or refuses."""

import dataclasses
import pickle

import numpy as np
import pytest

import golf_env
from golf_env import BatchEnv, Game, InputError, load_agent, load_rules
from golf_env.agents.champions import champion_path

PLAIN, HOUSE = load_rules("mini"), load_rules("mini", points={"K": 12, "9": -3})


def positions_in(rules, games=24, moves=2):
    batch = BatchEnv(rules, games, seed=0)
    for _ in range(moves):
        batch.advance(batch.all_games, batch.positions().random_actions(0))
    return batch.positions()


@pytest.mark.parametrize("name", ["random", "greedy", "champion", "generalist", "search", "casual"])
def test_built_in_agents_play_as_if_loaded_for_the_game(name):
    positions = positions_in(HOUSE, moves=1)
    stray, own, reloaded = (load_agent(name, PLAIN), load_agent(name, HOUSE), load_agent(name, PLAIN))
    assert stray.act_batch(positions).tolist() == (expected := own.act_batch(positions).tolist())
    assert load_agent(reloaded, HOUSE).act_batch(positions).tolist() == expected
    assert load_agent(reloaded, HOUSE).rules == HOUSE
    assert (
        name == "random"
        or load_agent(name, PLAIN).act_batch(positions_in(PLAIN, moves=1)).tolist() != expected
    )
    views = pickle.loads(pickle.dumps(positions.views()))
    assert [stray.act(view) for view in views] == [own.act(view) for view in views]


def test_the_champion_suits_each_game_of_a_mixed_batch():
    positions = positions_in([PLAIN, HOUSE])
    champion, groups = load_agent("champion", PLAIN), list(positions.by_rules())
    assert len(groups) == 2
    for which, alike in groups:
        own = load_agent("champion", alike.rules)
        assert np.allclose(champion.scores(positions)[which], own.scores(alike), atol=1e-4)
        assert np.allclose(champion.values(positions)[which], own.values(alike), atol=1e-4)


def test_a_file_observes_the_rules_of_the_game_and_says_that_they_are_not_its_own():
    file, positions = champion_path(PLAIN), positions_in(HOUSE)
    with pytest.warns(UserWarning, match="trained on other rules"):
        own = load_agent(file, HOUSE)
        expected = own.act_batch(positions).tolist()
    stray = load_agent(file)
    with pytest.warns(UserWarning, match="trained on other rules"):
        assert [stray.act(view) for view in positions.views()] == expected


@pytest.mark.parametrize("name", ["greedy", "champion"])
def test_skip_bo(name):
    short = load_rules("skip-bo", stock_cards=5)
    stray, own = load_agent(name, "skip-bo"), load_agent(name, short)
    positions = positions_in(short, games=4)
    assert [stray.act(view) for view in positions.views()] == own.act_batch(positions).tolist()
    if own.has_scores:
        scores = stray.scores(stray.position(positions.views()[0]))
        assert np.allclose(scores, own.scores(positions[:1]), atol=1e-4)


def test_what_cannot_play_the_game_refuses():
    with pytest.raises(InputError, match="does not fit"):
        load_agent("champion").act(Game("mini", seed=0).view(0))
    with pytest.raises(InputError, match="rules that were solved"):
        load_agent("optimal", "mini", max_turns=1).act(Game("mini", seed=0).view(0))


def test_advice_is_for_the_rules_of_the_view_unless_others_are_named():
    view = Game(HOUSE, seed=0).view(0)
    assert "rules" not in dataclasses.asdict(view)
    assert golf_env.advise(view).moves == golf_env.advise(view, HOUSE).moves
    assert golf_env.advise(view, PLAIN).moves == golf_env.advise(Game(PLAIN, seed=0).view(0)).moves
    assert golf_env.advise(view, PLAIN).moves != golf_env.advise(view).moves


def test_a_loaded_agent_brings_the_rules_that_it_was_loaded_for():
    house = golf_env.load_rules("nine-card", points={"K": 13}, holes=1)
    assert golf_env.evaluate(golf_env.load_agent("champion", house), games=2, luck=False).rules == house
