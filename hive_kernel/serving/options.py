"""What the owner of a server decides."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Options:
    warehouse: Path
    hive: str = "2.3"
    host: str = "127.0.0.1"
    port: int = 10000
    password: str | None  # None lets anyone in.
    is_sandboxed: bool = True
    allowed_folders: tuple[Path, ...] = ()
    max_sessions: int = 32
    idle_seconds: float = 3600
    max_operations: int = 64  # that one session has open
    max_result_bytes: int = 512 << 20  # of those operations together

    @property
    def max_connections(self) -> int:
        """A client may open a second one to cancel by, and a pool keeps some that are spare."""
        return 4 * self.max_sessions
