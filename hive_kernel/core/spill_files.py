"""The files that a statement's rows wait in while they do not fit in memory.

Such a file has no name, and the system takes its space back once it is closed. So not even `kill -9` leaves one behind,
and sessions that share a warehouse never meet each other's.
"""

from __future__ import annotations

import errno
import os
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from hive_kernel.core.errors import ExecutionError, OnError
from hive_kernel.core.wording import in_bytes


class SpillFile:
    """Any thread may append to it and read it. It is closed once nothing refers to it."""

    def __init__(self, folder: Path, spills: Spills) -> None:
        import tempfile

        self._spills, self._lock = spills, threading.Lock()
        # Beside the tables if we may write there, since the system's temporary folder is often kept in memory.
        self.folder = folder if os.access(folder, os.W_OK) else Path(tempfile.gettempdir())
        with OnError(OSError, self._explain):
            self._file = tempfile.TemporaryFile(prefix="spill-", dir=self.folder)  # noqa: SIM115
        spills.closers.append(weakref.finalize(self, _close, self._file))

    def append(self, pieces: Sequence[memoryview]) -> int:
        """Where the first of them starts."""
        with self._lock, OnError(OSError, self._explain):
            start = self._file.seek(0, os.SEEK_END)
            self._file.writelines(pieces)
            self._file.flush()
            self._spills.count(sum(piece.nbytes for piece in pieces))
        return start

    def read_into(self, target: memoryview, start: int) -> None:
        with self._lock, OnError(OSError, self._explain):
            self._file.seek(start)
            self._file.readinto(target)

    def _explain(self, error: OSError) -> None:
        message = f"the rows do not fit in memory, and could not be spilled to {self.folder}: {error.strerror}"
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise ExecutionError(message) from None
        hint = f"The disk was full after {in_bytes(self._spills.size)}. Free some space, or read fewer rows or columns."
        raise ExecutionError(message, hint=hint) from None


class Spills:
    """Surrounds a statement, and then closes its files: IPython keeps the last error, whose frames refer to them."""

    size = 0  # the bytes written so far
    _lock = threading.Lock()

    def __init__(self) -> None:
        self.closers: list[weakref.finalize[..., SpillFile]] = []

    def count(self, size: int) -> None:
        with self._lock:
            self.size += size

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        while self.closers:
            self.closers.pop()()


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):  # On a full disk it fails to write what it has buffered, and closes all the same.
        file.close()
