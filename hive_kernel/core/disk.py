"""A large write or a spill stops before the disk is wholly full, since other programs and our own journals need it."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path

from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.memory import OutputEstimate, runaway_among
from hive_kernel.core.wording import in_bytes

_HEADROOM = 128 << 20


def require_disk_space(folder: Path, size: float, estimates: Sequence[OutputEstimate]) -> None:
    """Before about so many bytes are written there. A join that multiplied the rows is named in the error."""
    if (free := shutil.disk_usage(folder).free) >= size + _HEADROOM:
        return
    message, hint = "the statement ran out of disk space", "Free some space, or read fewer rows or columns."
    if runaway := runaway_among(estimates):
        message, hint = runaway.too_many_for("the disk"), runaway.hint
    raise ExecutionError(f"{message}.\nOnly {in_bytes(free)} was left in {folder}, so it was undone.", hint=hint)
