import pickle

import numpy as np
import pytest

import golf_env
from golf_env import BatchEnv, Game, InputError, load_agent
from golf_env.agents.players.lines import Lines
from tests.support.cases import THIN_STOCK
from tests.support.cli import golf_json
from tests.support.records import played

MINI = golf_env.load_rules("mini")


def in_play(rules, games, steps, agent="greedy"):
    batch, player = BatchEnv(rules, games, seed=0), load_agent(agent, rules)
    for _ in range(steps):
        batch.step(player.act_batch(batch.positions()))
    return batch


def test_on_mini_it_loses_less_to_perfect_play_than_the_champion():
    positions = in_play(MINI, 800, 25, "champion").positions()
    exact = load_agent("optimal", MINI).scores(positions)
    champion, shallow, deep = (
        (exact.max(axis=1) - exact[np.arange(len(exact)), agent.act_batch(positions)]).mean()
        for agent in (
            load_agent("champion", MINI),
            load_agent("search", "mini", depth=1),
            load_agent("search", MINI),
        )
    )
    assert max(shallow, deep) < champion


def test_a_sample_of_the_lines_says_what_all_of_them_do(monkeypatch):
    rules = golf_env.load_rules("six-card", holes=1)
    champion, positions = load_agent("champion", rules), in_play(rules, 12, 16, "champion").positions()
    scores, wanted = champion.scores(positions), np.ones(len(positions), bool)

    def changes(width):
        monkeypatch.setattr("golf_env.agents.players.lines._WIDTH", width)
        lines = Lines(champion, positions, scores.argmax(axis=1), scores.max(axis=1).astype(float))
        return np.array([lines.extend(wanted) for _ in range(3)])

    whole, sampled = changes(1000), changes(16)
    assert sampled[:2] == pytest.approx(whole[:2], abs=1e-5)  # there are only 13 ranks
    assert 0 < np.square(sampled[2] - whole[2]).mean() < np.square(whole[2]).mean() / 2


def test_its_value_takes_more_luck_out_than_the_champions():
    plain, sharp = (
        golf_env.evaluate("expert", "champion", "nine-card", games=200, seed=0, luck=luck, holes=1).margin
        for luck in ("champion", "search")
    )
    assert sharp.half_width < 0.9 * plain.half_width and abs(sharp.mean - plain.mean) < plain.half_width


@pytest.mark.parametrize("preset", ["six-card", "four-card"])
def test_the_outcomes_of_a_move_have_the_odds_of_imagined_games(preset):
    rules = golf_env.load_rules(preset, **THIN_STOCK, holes=1)
    game, chance = Game(rules, 0), Game(rules, 0).engine.chance
    while game.view(0).phase == "opening":
        game.step(game.legal_actions()[0])
    states = game.state[None].copy()
    chance.keep_to_mover(states)
    after, origins, chances, _ = chance.outcomes(states, np.zeros(1, np.int64))
    worlds = load_agent("greedy", rules).position(game.view(0)).imagine(4000, seed=0)
    worlds.advance(worlds.all_games, np.zeros(len(worlds), int))
    drawn = np.bincount(worlds.field("held"), minlength=len(rules.ranks)) / len(worlds)
    assert chances.sum() == pytest.approx(1) and not origins.any()
    assert chances == pytest.approx(drawn[game.engine.fields(after)["held"]], abs=0.03)


@pytest.mark.parametrize(
    "rules",
    [
        golf_env.load_rules("nine-card", players=4),
        golf_env.load_rules("four-card"),
        golf_env.load_rules("six-card", **THIN_STOCK, flip_turn=True, out_penalty=5),
        golf_env.load_rules("skip-bo"),
    ],
    ids=golf_env.Rules.brief,
)
def test_its_scores_follow_from_its_view_alone(rules):
    search, champion = load_agent("search", rules), load_agent("champion", rules)
    positions = in_play(rules, 60, 41).positions()
    scores = search.scores(positions)
    assert (np.isfinite(scores) == positions.action_masks()).all()
    assert (scores != champion.scores(positions)).any() == (rules.game == "golf")
    disguised = positions.imagine(seed=5).positions()
    assert pickle.loads(pickle.dumps(search)).scores(disguised) == pytest.approx(scores, abs=1e-3)


def test_with_private_cards_only_a_move_that_keeps_the_turn_is_rescored():
    batch = in_play(rules := golf_env.load_rules("four-card"), 300, 5, "champion")
    search, champion = (load_agent(name, rules).scores(batch.positions()) for name in ("search", "champion"))
    choosing = batch.positions().action_masks()[:, 0] == 1
    assert (search[~choosing] == champion[~choosing]).all() and (search != champion).any()


def test_it_searches_by_the_rules_of_the_games_that_it_is_shown():
    search, larger = load_agent("search", "six-card"), golf_env.load_rules("six-card", decks=3)
    assert len(search.act_batch(in_play(larger, 20, 9).positions())) == 20
    with pytest.raises(InputError, match="mixed"):
        search.act_batch(BatchEnv([larger, search.rules], 20, seed=0).positions())


def test_it_is_an_agent_and_a_judge_in_the_shell(tmp_path):
    assert golf_json("eval", "search", "--rules", "mini", "--games", 4)["games"] == 4
    played(MINI, "random").save(path := tmp_path / "game.json")
    report = golf_json("review", path, "--coach", "search")
    assert report["coach"] == "search" and report["seats"][0]["error_rate"] > 0
    with pytest.raises(InputError, match="depth must be"):
        load_agent("search", MINI, depth=99)
