"""The engine and its files under awkward conditions."""

import errno
import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from unittest import mock

import numpy as np
import pytest

import golf_env
from golf_env.plumbing.files import write_atomically
from tests.support import FIXTURES


def play(preset):
    batch, agent = golf_env.BatchEnv(preset, 64, seed=1), golf_env.load_agent("greedy", preset)
    for _ in range(300):
        out = batch.step(agent.act_batch(batch.positions()))
    return out.observation.tobytes()


PRESETS = ["nine-card", "skip-bo"]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "method", [m for m in ("fork", "spawn") if m in multiprocessing.get_all_start_methods()]
)
def test_child_processes_play_the_same(method):
    expected = [play(preset) for preset in PRESETS]
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map(play, PRESETS) == expected


def test_threads_play_the_same():
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(play, PRESETS * 4)) == [play(preset) for preset in PRESETS] * 4


def test_a_full_disk_leaves_the_last_good_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_atomically(tmp_path / "file", "good")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(golf_env.InputError, match="No space left"):
        write_atomically(tmp_path / "file", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "good")]


@pytest.mark.parametrize(
    ("winerror", "refusals", "kept", "waits"),
    [(5, 3, "new", 3), (32, 9, "new", 9), (32, 10, "good", 9), (None, 1, "good", 0)],
)
def test_windows_gets_a_while_to_let_go_of_an_open_file(tmp_path, winerror, refusals, kept, waits):
    write_atomically(file := tmp_path / "file", "good")
    in_use = PermissionError(errno.EACCES, "Access is denied")
    in_use.winerror = winerror
    with (
        mock.patch("os.replace", wraps=os.replace, side_effect=[in_use] * refusals + [mock.DEFAULT]),
        mock.patch("time.sleep") as sleep,
        nullcontext() if kept == "new" else pytest.raises(golf_env.InputError, match="Access is denied"),
    ):
        write_atomically(file, "new")
    assert sleep.call_count == waits
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", kept)]


@pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permissions")
def test_saving_keeps_links_and_permissions_and_replaces_only_files(tmp_path):
    file, link, pipe = tmp_path / "file", tmp_path / "link", tmp_path / "pipe"
    file.touch(0o600)
    link.symlink_to(file)
    write_atomically(link, "new")
    assert link.is_symlink() and file.read_text() == "new" and file.stat().st_mode & 0o777 == 0o600
    os.mkfifo(pipe)
    for path, cause in ((pipe, "not a file"), (tmp_path, "a folder"), (file / "below", "Not a directory")):
        with pytest.raises(golf_env.InputError, match=cause):
            write_atomically(path, "new")
    assert pipe.is_fifo()


@pytest.mark.parametrize("text", [b"golf_env.format", b"players", b"observation", b"Gemm", b"scores"])
def test_an_agent_file_with_damaged_text_gets_one_message(text, capfd):
    model = (FIXTURES / "agent-v1.onnx").read_bytes()
    with pytest.raises(golf_env.InputError, match="mine is not a usable agent file"):
        golf_env.NetworkAgent("mine", model.replace(text, b"\xff" + text[1:]))
    assert not capfd.readouterr().out


class Broken:
    def __init__(self, answer):
        self.answer = answer

    def act(self, view):
        return self.answer()


class BrokenInBatches(Broken):
    def act_batch(self, positions):
        return np.full(len(positions), self.answer())


@pytest.mark.parametrize("kind", [Broken, BrokenInBatches])
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: 3, "illegal action 3"),
        (lambda: float("nan"), "integer"),
    ],
)
def test_a_users_broken_agent_is_named(kind, answer, cause):
    with pytest.raises(golf_env.AgentError, match=f"Agent {kind.__name__} .*{cause}"):
        golf_env.evaluate("greedy", kind(answer), "mini", games=2)
