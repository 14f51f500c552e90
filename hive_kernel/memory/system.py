"""What the operating system says of this process's memory."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

# Work on fewer bytes never has to find out how many there are.
ALWAYS_AFFORDABLE = 32 << 20

_CGROUPS = Path("/sys/fs/cgroup")
_PROCESS = Path("/proc/self")
_MACHINE = Path("/proc/meminfo")


class Reading(NamedTuple):
    """The bytes that this process holds, and how many more it can get."""

    used: int
    free: int


class _Container(NamedTuple):
    limit: int
    statistics: Path

    def free(self) -> int:
        """Its other processes count, but not the cached files that the system would drop."""
        return self.limit - _sum_of("anon|total_rss|shmem", self.statistics)


def read_memory() -> Reading:
    import psutil

    used = psutil.Process().memory_info().rss
    free = [memory_limit() - used, *(container.free() for container in _containers())]
    if kilobytes := _sum_of("MemAvailable:|SwapFree:", _MACHINE):
        free.append(kilobytes << 10)
    return Reading(used, min(free))


@cache
def memory_limit() -> int:
    """In bytes: the least of the machine's memory, its container's limit, `ulimit` and Binder's MEM_LIMIT."""
    stated = [
        os.environ.get("MEM_LIMIT", ""),
        *re.findall(r"Max (?:address space|data size) +(\d+)", _text_of(_PROCESS / "limits")),
    ]
    limits = [int(text) for text in stated if text.isdecimal() and int(text)]
    return min([_machine_memory(), *limits, *(container.limit for container in _containers())])


@cache
def _containers() -> Sequence[_Container]:
    """The control groups around this process, of version 2 or 1, that allow it less than the machine has."""
    memberships, found = _text_of(_PROCESS / "cgroup"), []
    for controller, limit_file in ("", "memory.max"), ("memory", "memory.limit_in_bytes"):
        own = [Path(name) for name in re.findall(rf"(?m)^\d+:{controller}:/(.*)$", memberships)]
        for group in {Path(), *own, *(above for each in own for above in each.parents)}:
            folder = _CGROUPS / controller / group
            if (limit := _text_of(folder / limit_file)).isdecimal() and 0 < int(limit) < _machine_memory():
                found.append(_Container(int(limit), folder / "memory.stat"))
    return found


def _machine_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().total)


def _sum_of(names: str, table: Path) -> int:
    return sum(map(int, re.findall(rf"(?m)^(?:{names}) +(\d+)", _text_of(table))))


def _text_of(path: Path) -> str:
    """Only Linux has these files."""
    try:
        return path.read_text().strip()
    except OSError:
        return ""
