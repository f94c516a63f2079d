"""How many cores this process may keep busy. The standard library does not know of a container's quota."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_MEMBERSHIPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The cores that it may run on, or fewer where a container's quota allows less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *(math.ceil(quota) for group in _control_groups() if (quota := _quota(group)))])


def _control_groups() -> Iterator[Path]:
    """This process's groups and those above them, whose limits hold too. A container may see only the top."""
    with suppress(OSError, ValueError):
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                top, group = _GROUPS / "cpu" if controllers else _GROUPS, Path(name.lstrip("/"))
                yield from (top / each for each in (group, *group.parents))


def _quota(group: Path) -> float | None:
    """In cores, from version 2's file or version 1's two. They write "no limit" as max and as -1."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = (int(word) for name in names for word in (group / name).read_text().split())
            if quota > 0 and period > 0:
                return quota / period
    return None
