"""`golf dataset`, read back by Minari."""

import numpy as np
import pytest

import golf_env
from tests.support import ROOT
from tests.support.cli import golf_json, refusal

minari = pytest.importorskip("minari")

ID = "golf/test-v0"
MINI = ("dataset", "greedy", "--rules", "mini", "--games", 3)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    return tmp_path / "datasets"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "arguments",
    [
        "--rules four-card --set holes=3 --set final_turn=false --vs greedy --vs greedy --encoding table",
        "--rules mini --set holes=2 --reward score --seat 1",
        "--task house",
        "--task skip-bo",
    ],
)
def test_the_recovered_environment_repeats_every_episode(arguments):
    report = golf_json("dataset", "random", "--games", 6, "--id", ID, *arguments.split())
    dataset = minari.load_dataset(ID)
    assert (report["id"], report["episodes"], report["steps"]) == (ID, 6, dataset.total_steps)
    env, returns = dataset.recover_environment(), []
    assert env.observation_space == dataset.observation_space
    for episode, about in zip(dataset, dataset.storage.get_episode_metadata(range(6)), strict=True):
        first, info = env.reset(seed=about["seed"])
        observations, rewards, ends, cuts, infos = zip(*map(env.step, episode.actions), strict=True)
        assert np.array_equal([first, *observations], episode.observations)
        assert rewards == pytest.approx(episode.rewards)
        assert (list(ends), list(cuts)) == (episode.terminations.tolist(), episode.truncations.tolist())
        for key, stored in episode.infos.items():
            assert np.array_equal([each[key] for each in (info, *infos)], stored)
        returns.append(sum(rewards))
    assert report["mean_return"] == pytest.approx(np.mean(returns))


def test_games_are_distinct_and_follow_from_the_seed(monkeypatch):
    monkeypatch.setattr("golf_env.datasets.episodes._GAMES_AT_ONCE", 8)

    def games(name, seed):
        golf_env.write_dataset("greedy", "random", "six-card", id=name, games=20, seed=seed, holes=1)
        return [episode.observations.tobytes() for episode in minari.load_dataset(name)]

    first = games("one-v0", 0)
    assert games("again-v0", 0) == first
    assert len({*first, *games("other-v0", 1)}) == 40


def test_a_numpy_seat_is_stored():
    golf_env.write_dataset("greedy", rules="mini", id=ID, games=1, seat=np.int64(1))
    assert minari.load_dataset(ID).recover_environment().reset()[1]["seat"] == 1


def test_a_task_brings_its_scale():
    golf_env.write_dataset("greedy", task="basic", id=ID, games=1)
    task = golf_env.suite.task("basic")
    scores = minari.get_normalized_score(minari.load_dataset(ID), np.array([task.random, task.reference]))
    assert scores.tolist() == [0, 1]


def test_an_opponents_file_is_found_from_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT / "checkpoints")
    golf_json(*MINI, "--vs", "mini-2p.onnx", "--id", ID)
    monkeypatch.chdir(tmp_path)
    (opponent,) = minari.load_dataset(ID).recover_environment().unwrapped.lineup.agents
    assert opponent.name.endswith("mini-2p.onnx")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--id", ID], "exists already"),
        (["--id", f"{ID}/inner-v0"], "inside the dataset"),
        (["--id", "golf/data/more-v0"], "named data"),
        (["--id", "golf/unversioned"], "golf/champion-v0"),
        (["--id", "../above-v0"], "golf/champion-v0"),
        (["--id", "golf/new-v0", "--games", 0], "games"),
        (["--id", "golf/new-v0", "--encoding", "rwa"], "raw"),
        (["--id", "golf/new-v0", "--task", "basic"], "own rules"),
    ],
)
def test_a_refusal_leaves_the_datasets_as_they_were(folder, arguments, cause):
    golf_json(*MINI, "--id", ID)
    before = contents(folder)
    assert cause in refusal(*MINI, *arguments)
    assert contents(folder) == before
    assert list(minari.list_local_datasets()) == [ID]


def test_refusals_in_python(folder, monkeypatch):
    with pytest.raises(golf_env.InputError, match="by name"):
        golf_env.write_dataset("greedy", golf_env.load_agent("greedy"), id=ID)
    with pytest.raises(golf_env.InputError, match="encoding cannot be changed"):
        golf_env.write_dataset("greedy", task="basic", encoding="features", id=ID)
    (folder / "file").touch()
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(folder / "file"))
    with pytest.raises(golf_env.InputError, match="MINARI_DATASETS_PATH"):
        golf_env.write_dataset("greedy", id=ID)


def test_an_interrupted_run_leaves_nothing(folder):
    def interrupt(written):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        golf_env.write_dataset("greedy", rules="mini", id=ID, games=2, report=interrupt)
    assert contents(folder) == {}


def test_a_dataset_that_appears_meanwhile_is_kept():
    def rival(written):
        golf_json(*MINI, "--id", ID)

    with pytest.raises(golf_env.InputError, match="exists already"):
        golf_env.write_dataset("greedy", rules="mini", id=ID, games=2, report=rival)
    assert minari.load_dataset(ID).total_episodes == 3
