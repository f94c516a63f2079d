"""The shipped results are whole, and the manual shows those very figures."""

from golf_env import suite
from golf_env.suite.results import PROTOCOL_SEEDS
from tests.support import ROOT
from tests.support.cli import golf, golf_json


def test_every_baseline_has_every_seed_of_every_task_and_the_manual_agrees():
    shipped, manual = golf_json("suite"), (ROOT / "docs" / "suite.md").read_text().splitlines()
    assert list(shipped["tasks"]) == list(suite.tasks()) and len(shipped["overall"]) == 6
    overall, printed = next(line for line in manual if line.startswith("| **overall**")), golf("suite").out
    for result in shipped["overall"].values():
        interval = "{:.1f} to {:.1f}".format(*result["score_ci"])
        assert f" {result['score']:.1f} ({interval})" in overall.replace("*", "") and interval in printed
    assert overall.endswith(f" {shipped['bots_overall']['greedy']['score']:.1f} |")
    for task, results in shipped["tasks"].items():
        row = next(line for line in manual if line.startswith(f"| `{task}` |"))
        assert row.endswith(f" {shipped['bots']['greedy'][task]['score']:.1f} |")
        assert results.keys() == shipped["overall"].keys()
        for result in results.values():
            assert result["seeds"] == PROTOCOL_SEEDS and f"{result['score']:.1f} ±" in row


def test_the_self_play_results_are_whole_and_the_manual_agrees():
    shipped, manual = golf_json("suite"), (ROOT / "docs" / "self-play.md").read_text().splitlines()
    assert list(shipped["self_play"]) == suite.tasks("self-play")
    for task, results in shipped["self_play"].items():
        row = next(line for line in manual if line.startswith(f"| `{task}` |"))
        assert results.keys() == {"ppo", "mmd", "nfsp", "dqn"}
        for result in results.values():
            shown = "{:.3f} ({:.3f} to {:.3f})".format(result["exploitability"], *result["exploitability_ci"])
            assert result["seeds"] == PROTOCOL_SEEDS and shown in row
