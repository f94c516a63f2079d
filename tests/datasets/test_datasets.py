"""`golf dataset`, read back by Minari."""

import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import golf_env
from tests.support import FIXTURES, ROOT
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


def replayed(dataset):
    """The returns, once the recovered environment has repeated every episode."""
    env, returns = dataset.recover_environment(), []
    assert env.observation_space == dataset.observation_space
    abouts = dataset.storage.get_episode_metadata(range(len(dataset)))
    for episode, about in zip(dataset, abouts, strict=True):
        first, info = env.reset(seed=about["seed"])
        assert first.dtype == episode.observations.dtype == dataset.observation_space.dtype
        observations, rewards, ends, cuts, infos = zip(*map(env.step, episode.actions), strict=True)
        assert np.array_equal([first, *observations], episode.observations)
        assert rewards == pytest.approx(episode.rewards)
        assert (list(ends), list(cuts)) == (episode.terminations.tolist(), episode.truncations.tolist())
        for key, stored in episode.infos.items():
            assert np.array_equal([each[key] for each in (info, *infos)], stored)
        returns.append(sum(rewards))
    return returns


@pytest.mark.parametrize(
    "arguments",
    [
        "--rules four-card --set holes=3 --set final_turn=false --vs greedy --vs greedy --encoding table",
        "--rules mini --set holes=2 --reward score --seat 1",
        "--rules six-card --set holes=1 --set points={K=5}",
        "--task house",
        "--task skip-bo",
    ],
)
def test_the_recovered_environment_repeats_every_episode(arguments):
    report = golf_json("dataset", "random", "--games", 6, "--id", ID, *arguments.split())
    dataset = minari.load_dataset(ID)
    assert (report["id"], report["episodes"], report["steps"]) == (ID, 6, dataset.total_steps)
    assert report["mean_return"] == pytest.approx(np.mean(replayed(dataset)))


@pytest.mark.parametrize(("name", "returns"), [("rules-v0", -67), ("task-v0", -32)])
def test_datasets_of_version_1_repeat(monkeypatch, name, returns):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(FIXTURES / "datasets-v1"))
    assert sum(replayed(minari.load_dataset(name))) == returns


def test_games_are_distinct_and_follow_from_the_seed(monkeypatch):
    monkeypatch.setattr("golf_env.datasets.episodes._GAMES_AT_ONCE", 8)

    def games(name, seed):
        golf_env.write_dataset("greedy", "random", "six-card", id=name, games=20, seed=seed, holes=1)
        return [episode.observations.tobytes() for episode in minari.load_dataset(name)]

    first = games("one-v0", 0)
    assert games("again-v0", 0) == first
    assert len({*first, *games("other-v0", 1)}) == 40


@pytest.mark.parametrize("where", [{"rules": "mini"}, {"task": "basic"}])
def test_neighbouring_seeds_share_no_deal(where):
    deals = set()
    for seed in range(2):
        dataset = minari.load_dataset(
            golf_env.write_dataset("greedy", id=f"a-v{seed}", games=12, seed=seed, **where).id
        )
        env = dataset.recover_environment().unwrapped
        for about in dataset.storage.get_episode_metadata(range(12)):
            env.reset(seed=about["seed"])
            deals.add(env.game.seed)
    assert len(deals) == 24


def test_a_numpy_seat_is_stored():
    golf_env.write_dataset("greedy", rules="mini", id=ID, games=1, seat=np.int64(1))
    assert minari.load_dataset(ID).recover_environment().reset()[1]["seat"] == 1


def test_a_task_brings_its_scale():
    golf_env.write_dataset("greedy", task="basic", id=ID, games=1)
    task = golf_env.suite.task("basic")
    scores = minari.get_normalized_score(minari.load_dataset(ID), np.array([task.random, task.reference]))
    assert scores.tolist() == [0, 1]


@pytest.mark.parametrize("original", [ROOT / "checkpoints/mini-2p.onnx", FIXTURES / "run-v1"])
def test_a_dataset_holds_its_opponent_and_no_path(original, folder, tmp_path, monkeypatch):
    if original.is_dir():
        pytest.importorskip("torch")
    (private := tmp_path / "private").mkdir()
    agent = (shutil.copytree if original.is_dir() else shutil.copy)(original, private / original.name)
    golf_env.write_dataset(agent, agent, golf_env.load_agent(agent).rules, id=ID, games=2, holes=1)
    assert "private" not in (folder / ID / "data/metadata.json").read_text()
    shutil.rmtree(private)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(moved := folder.rename(tmp_path / "moved")))
    dataset = minari.load_dataset(ID)
    assert len(replayed(dataset)) == 2

    (held,) = moved.rglob("opponent-*")
    shutil.copy(FIXTURES / "agent-v2.onnx", held)
    with pytest.raises(golf_env.InputError, match="holds that file unchanged"):
        dataset.recover_environment()
    assert dataset.recover_environment(opponents="greedy").unwrapped.games.agents[0].name == "greedy"


def test_a_dataset_holds_the_champion_and_plays_it_alike(folder):
    """A later release may ship another champion."""
    golf_env.write_dataset("greedy", "champion", "six-card", id=ID, games=1, holes=1)
    (held,) = minari.load_dataset(ID).recover_environment().unwrapped.games.agents
    champion = golf_env.load_agent("champion", "six-card")
    assert Path(held.name).is_relative_to(folder)
    assert held.quick and champion.quick
    assert held.model == champion.model


def test_an_opponent_that_onnxruntime_played_still_breaks_ties_so(folder):
    opponent = golf_env.NetworkAgent.from_file(golf_env.agents.champions.CHAMPIONS / "mini-2p.onnx")
    recovery = pytest.importorskip("golf_env.datasets.recovery")
    name = recovery._name_of(opponent.model, ".onnx")
    folder.mkdir(exist_ok=True)
    (folder / name).write_bytes(opponent.model)
    (held,) = recovery.with_held_opponents("mini", [name]).games.agents
    assert opponent.quick and held.quick is None


def test_datasets_combine():
    for seed in range(2):
        golf_env.write_dataset(
            "greedy", "champion", "mini", id=f"part-v{seed}", games=2, seed=seed, encoding="raw"
        )
    both = minari.combine_datasets([minari.load_dataset(f"part-v{seed}") for seed in range(2)], "both-v0")
    assert both.total_episodes == 4
    assert both.recover_environment().observation_space == both.observation_space


def test_the_sizes_of_tokens_add_up():
    golf_env.write_dataset("greedy", rules="six-card", id=ID, games=1, holes=1, encoding="raw")
    env = golf_env.SingleSeatEnv("six-card", encoding="raw")
    table = golf_env.env("six-card", encoding="raw").observation_space("player_0")["observation"]
    for space in (minari.load_dataset(ID).observation_space, env.observation_space, table):
        assert sum(space.nvec) == env.layout.width > 255


def test_an_illegal_move_is_never_stored(folder):
    class Stubborn:
        def act(self, view):
            return 0

    with pytest.raises(golf_env.AgentError, match="Stubborn"):
        golf_env.write_dataset(Stubborn(), rules="mini", id=ID, games=2)
    assert contents(folder) == {}


def test_episodes_are_compressed(folder):
    golf_env.write_dataset("greedy", rules="six-card", id=ID, games=2, holes=4)
    plain = sum(episode.observations.nbytes for episode in minari.load_dataset(ID))
    assert (folder / ID / "data/main_data.hdf5").stat().st_size < plain / 4


def test_memory_does_not_grow_with_the_games(monkeypatch):
    monkeypatch.setattr("golf_env.datasets.episodes._BYTES_AT_ONCE", 2**18)

    def peak(name, games):
        tracemalloc.start()
        try:
            golf_env.write_dataset("greedy", rules="nine-card", id=name, games=games, holes=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    golf_env.write_dataset("greedy", rules="nine-card", id="warm-v0", games=1, holes=1)
    assert peak("many-v0", 36) < 1.5 * peak("few-v0", 12)


@pytest.mark.parametrize("limit", [100, 3_000, 30_000, 100_000])
def test_a_full_disk_gets_one_message_and_leaves_nothing(folder, limit):
    resource = pytest.importorskip("resource")
    golf_json(*MINI, "--id", ID)
    before, usual = contents(folder), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, usual[1]))
    try:
        message = refusal(*MINI, "--games", 40, "--id", "other/large-v0")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert "too large" in message
    assert contents(folder) == before


def test_windows_ways(folder, monkeypatch):
    """There, a scanner may hold a new folder for a moment, and Minari lists namespaces with backslashes."""
    minari.namespace.create_namespace("golf/ours", description="Kept.")
    monkeypatch.setattr(minari.namespace, "list_local_namespaces", lambda: ["golf", "golf\\ours"])
    in_use, replace = PermissionError(), Path.replace
    in_use.winerror, refusals = 32, [in_use]

    def busy_once(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", busy_once)
    written = golf_env.write_dataset("greedy", rules="mini", id="golf/ours/new-v0", games=1)
    assert not refusals
    assert "Kept." in (folder / "golf/ours/namespace_metadata.json").read_text()
    assert written.path.stat().st_mode == folder.stat().st_mode


def test_every_level_of_a_namespace_is_listed():
    golf_env.write_dataset("greedy", rules="mini", id="golf/ours/new-v0", games=1)
    assert [Path(name).as_posix() for name in minari.namespace.list_local_namespaces()] == [
        "golf",
        "golf/ours",
    ]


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


def test_an_edited_factory_is_noticed(tmp_path, monkeypatch):
    code = "import golf_env\ndef make(rules, seed):\n    return golf_env.load_agent('greedy', rules)\n"
    (module := tmp_path / "recorded_rival.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    golf_env.write_dataset("greedy", "recorded_rival:make", "mini", id=ID, games=2)
    assert len(replayed(minari.load_dataset(ID))) == 2
    module.write_text(code.replace("'greedy'", "'random' "))
    with pytest.raises(golf_env.InputError, match="was edited"):
        minari.load_dataset(ID).recover_environment()
