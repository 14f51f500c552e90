"""What a cluster reports of a running Tez job."""

from __future__ import annotations

from typing import NamedTuple


class VertexProgress(NamedTuple):
    """The numbers are of tasks. `total` is 0 until Tez has decided it."""

    name: str
    status: str
    done: int
    total: int
    running: int
    failed_attempts: int
