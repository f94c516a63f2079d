"""An option changes what it names and what follows from that, and nothing else."""

import pytest

from golf_env import InputError, load_rules
from golf_training.benchmark.planning.plan import plan_benchmark
from golf_training.runs.config import read_config, resolve
from tests.support import FIXTURES

pytestmark = pytest.mark.filterwarnings("error")


def test_the_second_format_merges_points_and_takes_dotted_keys():
    config = resolve(read_config(FIXTURES / "train-v2.toml"), {"set": {"points": {"J": 0}}})
    assert (config.rules.points, config.league.size) == ({"2": -2, "J": 0, "Q": 12, "K": 5}, 2)
    jobs = plan_benchmark(FIXTURES / "bench-v2.toml").jobs
    assert [job.algorithm for job in jobs] == ["ppo league.size=1", "ppo league.size=2"]
    assert [(job.options["league"]["size"], job.options["league"]["bots"]) for job in jobs] == [
        (1, 0.5),
        (2, 0.5),
    ]
    assert (jobs[0].rules_name, jobs[0].problem.rules.points) == (
        "six-card points={'K': 5}",
        {"2": -2, "K": 5},
    )


@pytest.mark.parametrize(
    "text",
    [
        'rules = "six-card"\npoints = { K = 5 }',
        'rules = "six-card"\n[set]\npoints = { K = 5 }',
        'rules = { preset = "six-card", points = { K = 5 } }',
    ],
)
def test_the_first_format_replaces_points_and_says_so(text, tmp_path):
    (tmp_path / "old.toml").write_text(text)
    with pytest.warns(UserWarning, match="resets 2 from -2"):
        config = resolve(read_config(tmp_path / "old.toml"), {"points": {"Q": 12}})
    assert config.rules.points == {"Q": 12, "K": 5}


def test_an_upgraded_benchmark_keeps_its_jobs():
    config = {"algorithms": "ppo", "steps": 1000, "seeds": 1}
    with pytest.warns(UserWarning, match="resets 2 from -2"):
        old = plan_benchmark(config | {"rules": {"preset": "six-card", "points": {"K": 5}}})
    new = plan_benchmark(config | {"version": 2, "rules": {"preset": "six-card", "points": {"K": 5, "2": 2}}})
    assert old.jobs[0].key == new.jobs[0].key


@pytest.mark.parametrize(
    "table",
    [
        {"players": 3, "holes": 2},
        {"rules": "four-card", "set": {"players": 3}, "holes": 2},
        {"rules": {"preset": "four-card", "players": 3, "holes": 2}},
    ],
)
def test_other_rules_keep_the_options_that_were_listed(table):
    assert resolve(table, {"rules": "six-card"}).rules == load_rules("six-card", players=3, holes=2)
    assert resolve(table, {"rules": load_rules("mini")}).rules == load_rules("mini")


def test_a_rule_file_comes_and_goes_whole():
    file = FIXTURES / "rules-v2.toml"
    assert resolve({"rules": file}, {"rules": "mini"}).rules == load_rules("mini")
    assert resolve({"players": 4, "holes": 2}, {"rules": file}).rules == load_rules(file, holes=2)


def test_decks_follow_the_players_unless_they_were_given():
    assert resolve(read_config(FIXTURES / "run-v1/config.json"), {"players": 4}).rules.decks == 2
    assert resolve({"rules": {"preset": "nine-card", "decks": 1}}, {"players": 4}).rules.decks == 1


def test_plain_numbers_are_not_doubted():
    params = resolve({"params": {"hidden": "256,128", "value_hidden": "1, 128", "trace": "1.000"}}).params
    assert (params["hidden"], params["value_hidden"], params["trace"]) == ([256, 128], [1, 128], 1)


def test_a_misplaced_table_is_told_no_flag_that_does_not_exist():
    with pytest.raises(InputError, match=r"league\.size"):
        resolve({"params": {"league": 2}})
