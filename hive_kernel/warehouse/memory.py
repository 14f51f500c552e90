"""How much memory this process may use."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


@cache
def memory_limit() -> int:
    """In bytes: the least of the machine's memory, its container's limit and Binder's MEM_LIMIT."""
    import psutil

    stated = [os.environ.get("MEM_LIMIT", "")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError):
            stated.append(path.read_text().strip())
    limits = [int(text) for text in stated if text.isdecimal() and int(text)]
    return min([int(psutil.virtual_memory().total), *limits])
