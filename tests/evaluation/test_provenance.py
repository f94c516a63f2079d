"""Every result says which release, seed and files made it."""

import hashlib
from pathlib import Path

import pytest

import golf_env
from golf_env import NetworkAgent, Pool, Record, Seat, evaluate, load_agent
from golf_env.agents.champions import champion_path
from golf_env.evaluation.provenance import provenance
from golf_env.play.review import review
from tests.agents import remembering
from tests.support import FIXTURES
from tests.support.cli import golf, golf_json

MINI = golf_env.load_rules("mini")
FILE = FIXTURES / "agent-v1.onnx"


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def made_by(seed, **agents):
    return {"version": golf_env.__version__, "seed": seed, "agents": agents}


CHAMPION = sha256(champion_path(MINI))


def test_an_evaluation_names_the_files_that_played_and_that_judged_luck():
    command = ("eval", FILE, "--rules", "mini", "--games", 2, "--seed", 7)
    played = {str(FILE): sha256(FILE)}
    assert golf_json(*command)["provenance"] == made_by(7, **played, champion=CHAMPION)
    assert golf_json(*command, "--no-luck")["provenance"] == made_by(7, **played)


def test_the_files_behind_other_agents_are_named():
    factory = "tests.agents.remembering:counter"
    pool = Pool(["search", "expert", "greedy", factory])
    found = evaluate("random", pool, MINI, games=2, luck=False).provenance
    assert found == made_by(0, search=CHAMPION, expert=CHAMPION, **{factory: sha256(remembering.__file__)})


def test_a_network_within_a_users_agent_is_named_and_namesakes_are_kept_apart():
    own = remembering.BatchedCounter()
    own.adviser = NetworkAgent.from_file(FILE, name="champion")
    found = provenance(0, [load_agent("champion", MINI), load_agent(own, MINI)])
    assert list(found["agents"].values()) == [CHAMPION, sha256(FILE)]


def test_a_checkpoint_is_named_with_its_training():
    pytest.importorskip("torch")
    checkpoint = FIXTURES / "run-v1" / "checkpoints" / "step-000000000136.safetensors"
    report = golf_json("eval", checkpoint, "--games", 2, "--no-luck")
    assert report["provenance"]["agents"] == {str(checkpoint): sha256(checkpoint)}
    assert report["origin"]["steps"] == 136 and "136 steps" in repr(load_agent(checkpoint))
    assert "td, 136 steps, seed" in golf("eval", checkpoint, "--games", 2, "--no-luck").out


def test_advice_names_its_coach():
    view = golf_env.Game(MINI, 0).view(0)
    assert golf_env.advise(view).to_dict()["provenance"] == made_by(None, champion=CHAMPION)
    assert golf_env.advise(view, coach="greedy", rollouts=2, seed=3).provenance == made_by(
        3, champion=CHAMPION
    )


def test_a_review_tells_the_seed_only_of_a_finished_game():
    game, moves, seats = golf_env.Game(MINI, 5), [], [Seat("Ann"), Seat("Bo")]
    while not game.over:
        moves.append(game.view(game.player).legal_actions[0])
        game.step(moves[-1])
    for made, seed in ((moves[:-1], None), (moves, 5)):
        report = review(Record(MINI, seats, 5, moves=made)).to_dict()
        assert report["provenance"] == made_by(seed, champion=CHAMPION)


def test_a_dataset_names_its_players(tmp_path, monkeypatch):
    pytest.importorskip("minari")
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    dataset = golf_env.write_dataset("casual", "champion", MINI, id="golf/test-v0", games=1, seed=4)
    assert dataset.to_dict()["provenance"] == made_by(4, casual=CHAMPION, champion=CHAMPION)


@pytest.mark.filterwarnings("ignore:.*trained on other rules")
def test_a_best_response_names_its_target():
    found = golf_env.exploit(FILE, MINI, max_turns=1, seed=2)
    assert found.exact and found.to_dict()["provenance"] == made_by(2, **{str(FILE): sha256(FILE)})


def test_a_solution_names_the_release():
    assert golf_json("solve", "--rules", "mini", "--set", "max_turns=1")["provenance"] == made_by(None)
