"""What a running statement knows of its surroundings."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any

from hive_kernel.core.memory import OutputEstimate
from hive_kernel.core.notices import Notice
from hive_kernel.core.settings import Settings
from hive_kernel.core.spill_files import Spills


@dataclass
class Context:
    """One statement's settings, zone, clock and database, and the notices that it gathers."""

    settings: Settings
    database: str = "default"
    started_ns: int = field(default_factory=time.time_ns)
    notices: list[Notice] = field(default_factory=list)
    # Called with the batches done and the batches in all, from the statement's own thread.
    on_progress: Callable[[int, int], None] | None = None
    # What ADD has named, each with its kind: file, jar or archive.
    resources: Mapping[Path, str] = field(default_factory=dict)
    # In an exercise, the one folder that the programs it starts may change.
    confined_to: Path | None = None
    # What each non-deterministic call keeps between batches, by the call's identity.
    call_states: dict[int, dict[str, Any]] = field(default_factory=dict)
    # What may be to blame if the memory runs out.
    output_estimates: list[OutputEstimate] = field(default_factory=list)
    spills: Spills = field(default_factory=Spills)
    # Where bytes that are not valid text became U+FFFD. Such text must not be stored.
    replaced_bytes: list[Notice] = field(default_factory=list)
    # The first of those, once such text has decided a value or a row. Then nothing may be stored.
    used_replaced_bytes: list[Notice] = field(default_factory=list)

    @property
    def zone(self) -> tzinfo:
        return self.settings.zone

    def notify(self, text: str, fix: str | None = None, topic: str | None = None) -> None:
        """Add a notice to the result, once."""
        notice = Notice(text, fix, topic)
        if not any(notice == other or (topic and topic == other.topic) for other in self.notices):
            self.notices.append(notice)
