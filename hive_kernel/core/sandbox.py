"""The sandbox, for a process that runs other people's statements.

They may use the files in some folders, and nothing else of this computer: no program, no Python, no environment
variable and no server. It holds for the whole process, so that no statement, setting or second session can leave it.
An exercise's confinement is weaker: that only keeps a learner's own statements from changing files by accident.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hive_kernel.core.errors import HiveError


class AccessError(HiveError):
    """Something that the sandbox does not allow."""

    kind = "HiveAccessControlException"


@dataclass(frozen=True)
class _Sandbox:
    folders: tuple[Path, ...]
    hint: str


_sandbox: _Sandbox | None = None


def enter(folders: Iterable[Path], hint: str) -> None:
    """There is no way back. `hint` goes with each refusal, and says who can allow more."""
    global _sandbox
    _sandbox = _Sandbox(tuple(Path(os.path.realpath(folder)) for folder in folders), hint)


def is_entered() -> bool:
    return _sandbox is not None


def forbid(what: str) -> None:
    """Raises in the sandbox."""
    if _sandbox:
        raise AccessError(f"Permission denied: {what}", hint=_sandbox.hint)


def check_file(name: str | Path) -> None:
    """Raises in the sandbox, unless this is in one of its folders. A refusal does not tell whether the file exists."""
    if _sandbox and not any(map(Path(os.path.realpath(name)).is_relative_to, _sandbox.folders)):
        forbid(f"{name} is outside the warehouse's dfs/")
