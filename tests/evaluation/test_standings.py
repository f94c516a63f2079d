"""What a tournament concludes, and which folders it takes."""

import json
import shutil

import numpy as np
import pytest

import golf_env
from golf_env.agents.base import GreedyAgent, file_digest
from golf_env.agents.champions import champion_path
from golf_env.evaluation.deals import DealsResult
from golf_env.evaluation.entrants import Entrant, Field
from golf_env.evaluation.tournament import play_tournament
from tests.support.cli import golf_json, refusal

MINI = golf_env.load_rules("mini")
QUICK = ("--games", 4, "--no-luck")


@pytest.fixture
def planted(monkeypatch):
    """A run of checkpoints "0", "1" and so on, in which `a` beats `b` by `edges[a][b]`, with long tails."""

    def tournament(edges, seed=0, games=200):
        def play(job):
            a, b = (int(agent.name) for agent in job.agents)
            noise = np.random.default_rng([job.seed, a, b]).standard_t(4, (job.deals, 2, 1))
            margins = (edges[a][b] + noise) * [1, -1]
            return DealsResult(margins, 0 * margins, margins, margins > 0, 1, 0, [])

        monkeypatch.setattr("golf_env.evaluation.deals.play_deals", play)
        entrants = [Entrant(GreedyAgent(MINI), str(index), index) for index in range(len(edges))]
        return play_tournament(Field(MINI, entrants, []), games, seed, False, None)

    return tournament


def by_strength(*strengths):
    return np.subtract.outer(strengths, strengths)


def test_a_planted_regression_is_named(planted):
    standings = planted(by_strength(0, 1, 3, 2, 3))
    report = standings.to_dict()
    assert {report["leader"], *report["level_with_leader"]} == {"2", "4"} and report["cycles"] == []
    ((earlier, later, margin, (low, high)),) = (found.values() for found in report["regressions"])
    assert (earlier, later) == ("2", "3") and low < 1 < high and low < margin < high
    low, high = report["behind_leader"]["0"]["margin_ci"]
    assert low < 3 < high and "Regression: 3 loses to 2" in repr(standings)


@pytest.mark.parametrize("length", [3, 4])
def test_a_planted_cycle_is_named_once(planted, length):
    edges = np.zeros((5, 5))
    edges[:length, :length] = np.roll(np.eye(length), 1, axis=1)
    standings = planted(edges - edges.T)
    (cycle,) = standings.to_dict()["cycles"]
    assert cycle == [str((int(cycle[0]) + step) % length) for step in range(length)]
    assert " beats ".join(cycle) in repr(standings)


def test_the_leader_is_not_one_that_another_beats(planted):
    """The first wins most from the weak one, and so is rated highest."""
    standings = planted(np.array([[0, -1, 9], [1, 0, 2], [-9, -2, 0]]))
    assert (standings.names[0], standings.leader, standings.level_with_leader) == ("0", "1", [])
    low, high = standings.behind_leader["0"].interval
    assert low < 1 < high


def test_equal_agents_raise_a_false_alarm_at_most_one_time_in_twenty(planted):
    results = [planted(np.zeros((5, 5)), seed, games=40) for seed in range(200)]
    alarms = [bool(it.regressions or it.cycles or len(it.level_with_leader) < 4) for it in results]
    unguarded = [any(gap.interval[0] > 0 for gap in it.behind_leader.values()) for it in results]
    assert np.mean(alarms) <= 0.05 < np.mean(unguarded)


def test_gaps_are_no_wider_than_a_match_and_narrow_with_more_entrants(planted):
    names = ["champion", "greedy", "random"]
    standings = golf_env.tournament(names, MINI, games=200)
    for name in names[1:]:
        match = golf_env.evaluate("champion", name, MINI, games=200).margin
        assert 0 < standings.behind_leader[name].half_width <= match.half_width + 1e-9
    many = planted(np.zeros((8, 8)))
    assert many.behind_leader[many.names[1]].half_width < 0.7 * many.cross_table[0][1].half_width


def test_a_folder_of_agent_files(tmp_path):
    assert "holds no agent files" in refusal("tournament", tmp_path)
    for name in ("v10.onnx", "v9.ONNX"):
        shutil.copy(champion_path(MINI), tmp_path / name)
    for name in ("._v10.onnx", "notes.txt"):
        (tmp_path / name).write_text("no agent")
    report = golf_json("tournament", tmp_path, *QUICK)
    assert (report["leader"], report["level_with_leader"]) == ("v9.ONNX", ["v10.onnx"])
    assert report["rules"] == MINI.to_dict()
    assert report["provenance"]["agents"]["v10.onnx"] == file_digest(champion_path(MINI))
    assert len(golf_json("tournament", tmp_path, "greedy", *QUICK)["ratings"]) == 3


def test_a_benchmark_plays_the_jobs_of_one_set_of_rules(tmp_path):
    jobs = [
        {"algorithm": name, "rules": rules, "seed": seed, "job": f"{name}-{rules}-{seed}"}
        for name, seed in (("td", 0), ("td", 1), ("bot", 0))
        for rules in ("ours", "four-card")
    ]
    (tmp_path / "jobs").mkdir()
    (tmp_path / "results.json").write_text(json.dumps({"jobs": jobs}))
    for seed in (0, 1):
        shutil.copy(champion_path(MINI), tmp_path / f"jobs/td-ours-{seed}.onnx")
    assert "ours; four-card. Choose one, as in --rules ours" in refusal("tournament", tmp_path)
    with pytest.warns(UserWarning, match="bot kept no agent file"):
        standings = golf_env.tournament(tmp_path, "ours", games=4, luck=False)
    assert (standings.names, standings.rules) == (("td, seed 0", "td, seed 1"), MINI)
    (tmp_path / "results.json").write_text('{"jobs": [3]}')
    assert "is damaged" in refusal("tournament", tmp_path)
