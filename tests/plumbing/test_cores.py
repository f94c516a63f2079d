"""The default number of workers, on made-up control groups."""

import os

import pytest

from golf_env.plumbing import cores

V1 = "3:cpuset:/\n2:cpu,cpuacct:/docker/abc\n"


@pytest.mark.parametrize(
    ("memberships", "files", "expected"),
    [
        (None, {}, 64),
        ("0::/\n", {"cpu.max": "max 100000"}, 64),
        ("0::/\n", {"cpu.max": "250000 100000"}, 3),
        ("0::/\n", {"cpu.max": "10000 100000"}, 1),
        ("0::/\n", {"cpu.max": "99000000 100000"}, 64),
        ("0::/pod/box\n", {"pod/cpu.max": "200000 100000", "pod/box/cpu.max": "800000 100000"}, 2),
        (V1, {"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        (V1, {"cpu/docker/abc/cpu.cfs_quota_us": "-1", "cpu/docker/abc/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_a_quota_limits_the_cores(memberships, files, expected, tmp_path, monkeypatch):
    for name, text in (files | ({"cgroup": memberships} if memberships else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cores, "_MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(cores, "_GROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert cores.usable_cores() == expected
