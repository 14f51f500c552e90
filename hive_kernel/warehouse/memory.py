"""How much memory this process may use."""

from __future__ import annotations

import os
import re
from functools import cache
from pathlib import Path

ALWAYS_AFFORDABLE = 32 << 20

_CGROUPS = Path("/sys/fs/cgroup")
_PROCESS = Path("/proc/self")


def limit_exceeded_by(size: float) -> int | None:
    """The limit, if so many bytes are over it. Small work never has to find out what it is."""
    return memory_limit() if size > ALWAYS_AFFORDABLE and size > memory_limit() else None


@cache
def memory_limit() -> int:
    """In bytes: the least of the machine's memory, its container's limit, `ulimit` and Binder's MEM_LIMIT."""
    import psutil

    own_groups = [Path(name) for name in re.findall(r"(?m)^0::/(.*)$", _text_of(_PROCESS / "cgroup"))]
    groups = {Path(), *own_groups, *(above for group in own_groups for above in group.parents)}
    stated = [
        os.environ.get("MEM_LIMIT", ""),
        _text_of(_CGROUPS / "memory/memory.limit_in_bytes"),
        *(_text_of(_CGROUPS / group / "memory.max") for group in groups),
        *re.findall(r"Max (?:address space|data size) +(\d+)", _text_of(_PROCESS / "limits")),
    ]
    limits = [int(text) for text in stated if text.isdecimal() and int(text)]
    return min([int(psutil.virtual_memory().total), *limits])


def _text_of(path: Path) -> str:
    """Only Linux has these files."""
    try:
        return path.read_text().strip()
    except OSError:
        return ""
