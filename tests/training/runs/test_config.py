"""A run's settings, as people write them."""

import pytest

import golf_env
from golf_env import InputError
from golf_training.algorithms import ALGORITHMS
from golf_training.runs.config import read_config, resolve
from tests.support import FIXTURES
from tests.support.cli import refusal

FIXTURE = FIXTURES / "train-v1.toml"


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_each_algorithm_has_defaults_that_read_back(algo):
    config = resolve({"algo": algo.upper().replace("-", "_")})
    assert (config.algo, config.seconds, config.seed, config.opponents) == (algo, 60, 0, ["self"])
    assert resolve(config.to_dict()) == config


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_first_format_however_it_is_saved(tmp_path, encoding):
    (tmp_path / "é.toml").write_bytes(FIXTURE.read_text().replace("\n", "\r\n").encode(encoding))
    config = resolve(read_config(tmp_path / "é.toml"))
    assert config.rules == golf_env.load_rules("six-card", players=3, holes=2)
    assert (config.algo, config.steps, config.seconds, config.seed) == ("ppo", 1_000_000, None, 7)
    assert (config.opponents, config.league.size) == (["league", "greedy"], 6)
    assert (config.params["learning_rate"], config.params["games"]) == (3e-4, 64)


def test_later_settings_override_earlier_ones():
    options = {"seconds": 5, "players": 4, "seed": None, "params": {"Games": "1e1", "league.bots": 0}}
    config = resolve(read_config(FIXTURE), options)
    assert (config.seconds, config.steps, config.seed) == (5, None, 7)
    assert (config.rules.players, config.rules.holes) == (4, 2)
    assert (config.params["games"], config.params["learning_rate"]) == (10, 3e-4)
    assert (config.league.size, config.league.bots) == (6, 0)


def test_paths_are_found_beside_the_config(tmp_path):
    (tmp_path / "house.toml").write_text('preset = "mini"\nholes = 5')
    (tmp_path / "rival").mkdir()
    (tmp_path / "run.toml").write_text('rules = "house.toml"\nopponents = "rival, Greedy"\ninit = "rival"')
    config = resolve(read_config(tmp_path / "run.toml"))
    assert config.rules.holes == 5
    assert (config.init, config.opponents) == (str(tmp_path / "rival"), [str(tmp_path / "rival"), "greedy"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"algo": "pppo"}, "Did you mean 'ppo'"),
        ({"secnds": 5}, "Did you mean 'seconds'"),
        ({"params": {"lerning_rate": 1}}, "Did you mean 'learning_rate'"),
        ({"params": {"league.sise": 1}}, "Did you mean 'size'"),
        ({"game": {"gulf": {}}}, "Did you mean 'golf'"),
        ({"game": "golf"}, "must be a table"),
        ({"params": 3}, "must be a table"),
        ({"params": {"games": 1.5}}, "whole number"),
        ({"steps": True}, "whole number"),
        ({"steps": -1}, "steps must"),
        ({"seconds": float("inf")}, "seconds must"),
        ({"seconds": 1, "steps": 1}, "not both"),
        ({"threads": 0}, "threads must"),
        ({"opponents": "self,greedy"}, "cannot be mixed"),
        ({"opponents": []}, "opponents must"),
        ({"opponents": 3}, "opponents must"),
        ({"init": 3}, "init must"),
        ({"version": 3}, "newer version"),
    ],
)
def test_mistakes_are_named(table, message):
    with pytest.raises(InputError, match=message):
        resolve(table)


def test_a_mistake_makes_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "does not exist" in refusal("train", "absent.toml")
    assert "KEY=VALUE" in refusal("train", "--param", "games")
    assert "steps must" in refusal("train", "--steps", 0)
    assert not list(tmp_path.iterdir())


def test_the_default_learner_suits_the_game():
    assert [resolve({"rules": rules}).algo for rules in ("mini", "skip-bo")] == ["td", "ppo"]
