"""The rules that a command plays, what it does when a worker or an entrant fails, and what it writes."""

import io
import os
import sys

import pytest

import golf_env
from golf_env import InputError, JobFailure, load_rules
from golf_env.agents.champions import champion_path
from golf_env.agents.networks.agent_file import AgentInfo
from golf_env.agents.players.generalist import GENERALIST
from golf_env.evaluation import deals
from golf_env.parallel.jobs import SerialBackend
from tests.support.cli import golf, golf_json, refusal

HOUSE = load_rules("nine-card", points={"K": 13, "Q": 0}, holes=1, out_penalty=5)
QUICK = ("--games", 2, "--no-luck")


@pytest.fixture(scope="module")
def house_agent(tmp_path_factory):
    """It has the shape of the default rules, and other options."""
    onnx = pytest.importorskip("onnx")
    model = onnx.load(champion_path(load_rules("nine-card")))
    info = AgentInfo(HOUSE, "afterstates", "points")
    onnx.helper.set_model_props(model, info.to_metadata())
    onnx.save(model, file := tmp_path_factory.mktemp("run") / "agent.onnx")
    return file


def test_an_agent_brings_every_option_of_its_rules(house_agent, tmp_path, monkeypatch):
    for command in (["eval", house_agent.parent], ["tournament", "greedy", house_agent, GENERALIST]):
        assert golf_json(*command, *QUICK)["rules"] == HOUSE.to_dict()
    assert golf_env.evaluate("greedy", house_agent, games=2, luck=False, holes=2).rules == load_rules(
        HOUSE, holes=2
    )
    for flag in ("--vs", "--coach"):
        monkeypatch.setattr(sys, "stdin", io.StringIO(""))
        golf("play", flag, house_agent, "--save", tmp_path / f"{flag}.json")
        assert golf_env.Record.load(tmp_path / f"{flag}.json").rules == HOUSE
    grids = ["? 5 ?/K 5 ?/? ? ?", "? ? ?/? 9 ?/? ? ?"]
    advice = golf_env.advise(grids, HOUSE, discard="Q", coach=house_agent)
    assert golf_env.advise(grids, discard="Q", coach=house_agent).moves == advice.moves
    typed = golf_json("advise", *grids, "--discard", "Q", "--coach", house_agent)
    assert typed["moves"] == advice.to_dict()["moves"]


def test_agents_of_different_rules_ask_which_to_play(house_agent):
    for other, difference in (("nine-card", "out_penalty"), ("skip-bo", "skip-bo for 2")):
        file = champion_path(load_rules(other))
        for command in (["eval", house_agent, "--vs", file], ["tournament", file, house_agent]):
            message = refusal(*command)
            assert "--rules" in message and difference in message


class Dying(SerialBackend):
    """The workers of its first jobs die."""

    def __init__(self, deaths):
        self.deaths = deaths

    def run(self, function, jobs):
        for index, result in super().run(function, jobs):
            self.deaths -= 1
            yield index, JobFailure("Its worker died.", worker_died=True) if self.deaths >= 0 else result


def test_a_job_whose_worker_died_is_tried_again(monkeypatch):
    monkeypatch.setattr(deals, "GAMES_PER_JOB", 4)
    for play, agents in ((golf_env.evaluate, "random"), (golf_env.tournament, ["random", "greedy"])):
        options = {"rules": "mini", "games": 12, "luck": False}
        assert play(agents, backend=Dying(4), **options) == play(agents, **options)
        with pytest.raises(InputError, match="worker died"):
            play(agents, backend=Dying(100), **options)


class Raising:
    def __init__(self, rules, seed):
        pass

    def act(self, view):
        raise RuntimeError("no idea")


def test_a_failed_entrant_gives_the_standings_and_exit_status_1():
    result = golf("tournament", "greedy", "random", f"{__name__}:Raising", "--rules", "mini", *QUICK)
    assert result.status == 1 and "Left out after failing" in result.out


def test_an_exact_answer_says_that_it_keeps_no_run(tmp_path):
    command = ("exploit", "greedy", "--rules", "mini", "--set", "max_turns=1", "--out", tmp_path / "run")
    result = golf(*command)
    assert result.status == 0 and "exactly" in result.out and "Nothing was written" in result.err
    assert "--method trained" in refusal(*command, "--method", "exact")


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG\r\n"), ("svg", b"<?xml?>\n<svg "), ("pdf", b"%PDF-")]
)
def test_a_picture_replaces_only_a_picture_and_only_with_a_result(tmp_path, kind, start):
    pytest.importorskip("matplotlib")
    file = tmp_path / f"ratings.{kind}"
    for content, message in ((b"my notes", "is not a picture"), (start, "no idea")):
        file.write_bytes(content)
        command = ("tournament", "greedy", f"{__name__}:Raising", "--rules", "mini", *QUICK)
        assert message in refusal(*command, "--picture", file)
        assert file.read_bytes() == content


def test_a_path_that_cannot_be_written_is_refused_before_the_work(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr(os, "access", lambda *_: False)
    agent = f"{__name__}:Raising"
    for command in (
        ["tournament", "greedy", agent, "--picture", tmp_path / "a.png"],
        ["eval", agent, "--record", tmp_path],
        ["exploit", agent, "--out", tmp_path / "run"],
    ):
        assert "read-only" in refusal(*command, "--rules", "mini")
