"""Making what has been written outlast a power cut.

A file's bytes last once the file is flushed, and its name once the directory that holds it is.
"""

from __future__ import annotations

import errno
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

# Flushes wait for the disk and not for a core, and a file system serves those that wait together at once.
_AT_ONCE = 16
# Windows cannot open a directory, and some shared folders cannot flush one. Nothing more can be done there.
# A staging directory may have been removed since its files left it.
_NOT_FLUSHABLE = (errno.EACCES, errno.EINVAL, errno.ENOENT)


def flush(paths: Iterable[Path | str]) -> None:
    """Flush these files and directories, in no order."""
    if not (waiting := list(paths)):
        return
    last = waiting.pop()
    if len(waiting) < _AT_ONCE:
        for path in waiting:
            _flush(path)
    else:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            list(pool.map(_flush, waiting))
    _flush(last, is_last=True)


def tree(path: Path | str) -> Iterator[str]:
    """A file, or a directory with all that it holds. A link is only a name, and has nothing to flush."""
    if not stat.S_ISLNK(mode := os.lstat(path).st_mode):
        yield str(path)
        for name in os.listdir(path) if stat.S_ISDIR(mode) else ():
            yield from tree(os.path.join(path, name))


def make_lasting_directory(path: Path) -> None:
    if not os.path.isdir(path):
        make_lasting_directory(path.parent)
        path.mkdir(exist_ok=True)
        flush([path.parent])


def _flush(path: Path | str, *, is_last: bool = False) -> None:
    try:
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
            if sys.platform == "darwin" and is_last:  # There fsync stops at the drive's cache, which this empties.
                import fcntl

                with suppress(OSError):  # Network drives lack it.
                    fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _NOT_FLUSHABLE:
            raise
