"""Writing a file under awkward conditions."""

import errno
import os
from contextlib import nullcontext
from unittest import mock

import pytest

import golf_env
from golf_env.plumbing.files import write_atomically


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
