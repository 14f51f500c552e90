"""A session's own corner of the warehouse, for staged files and temporary tables."""

from __future__ import annotations

import itertools
import os
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hive_kernel.warehouse.files import names_in
from hive_kernel.warehouse.journal import destroy
from hive_kernel.warehouse.locks import FileLock

_TEMPORARY_TABLES = "tmp/hive"


class Scratch:
    """Gone when its session ends. A lock shows that it lives, so others can sweep up after a crash."""

    def __init__(self, warehouse: Path) -> None:
        """The caller holds the writer's lock, so nobody sweeps before this one's own lock is taken."""
        for name in names_in(work := warehouse / "work"):
            if name.startswith("session-") and name.endswith(".lock"):
                with suppress(OSError):
                    if (abandoned := FileLock(work / name)).try_acquire():
                        _remove(abandoned)
        self._name = f"session-{uuid.uuid4().hex}"
        self._staging = work / self._name
        self._staging.mkdir(parents=True)
        self._numbers = itertools.count()
        self._free: list[Path] = []
        lock = FileLock(self._staging.with_suffix(".lock"))
        self.close = weakref.finalize(self, _remove, lock)
        lock.acquire()

    def exists(self) -> bool:
        return os.path.exists(self._staging)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty directory. It is emptied afterwards and used again, since removing one can be slow."""
        # A transaction that is undone puts its files back where they were staged.
        self._free = [folder for folder in self._free if not names_in(folder)]
        folder = self._free.pop() if self._free else self._staging / str(next(self._numbers))
        try:
            if not os.path.isdir(folder):
                os.mkdir(folder)
            yield folder
        finally:
            for name in names_in(folder):
                destroy(folder / name)
        self._free.append(folder)  # Not after an interrupt, whose thread may yet write there.

    def new_table_location(self) -> str:
        return f"/{_TEMPORARY_TABLES}/{self._name}/_tmp_space.db/{next(self._numbers)}"


def _remove(lock: FileLock) -> None:
    destroy(lock.path.parents[1] / "dfs" / _TEMPORARY_TABLES / lock.path.stem)
    destroy(lock.path.with_suffix(""))
    lock.release()
    destroy(lock.path)
