"""File changes that can be undone, by another process if this one dies.

Each step is written down and then taken. The metastore alone decides whether the steps stand: a journal
is named for the commit that it belongs to, and is undone if the metastore has not counted that commit.

A power cut may keep any of the changes that were not flushed, and lose the others. So files move in rounds, none
of whose moves depends on another. A round is written down only when all before it has been flushed, and taken only
when its line has been. Whatever is lost, each line but the last is then wholly true, and each move of the last
shows by its target whether it was made.
"""

from __future__ import annotations

import errno
import json
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from hive_kernel.core.errors import ExecutionError
from hive_kernel.storage.warehouse.files import names_in

# Making what has been written outlast a power cut.
#
# A file's bytes last once the file is flushed, and its name once the directory that holds it is.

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


# File changes that can be undone, by another process if this one dies.

Move = tuple[Path, Path]  # a source and its target

# Names what is destroyed however the commit ends, such as a half-made copy. Scans pass over it.
_SPARE = ".hive-kernel-spare-"
_PREFIX = "commit-"


class Journal:
    """The steps of one commit. `before_change` is called before the first is written down."""

    def __init__(self, warehouse: Path, commit: int, before_change: Callable[[], None] = lambda: None) -> None:
        self._before_change = before_change
        self._warehouse = f"{warehouse}{os.sep}"
        self._path = _filename(warehouse, commit)
        self._stream: BinaryIO | None = None
        self._unflushed: set[str] = set()
        self._spares: list[Path] = []

    @staticmethod
    def left_over(warehouse: Path, commits: int) -> list[Journal]:
        """The journals of commits that were counted, whose writers died before they had tidied up."""
        numbers = (name[len(_PREFIX) :] for name in names_in(warehouse / "work") if name.startswith(_PREFIX))
        return [Journal(warehouse, int(each)) for each in numbers if each.isdecimal() and int(each) <= commits]

    @staticmethod
    def exists(warehouse: Path, commit: int) -> bool:
        return os.access(_filename(warehouse, commit), os.F_OK)

    def make_directory(self, path: Path | str) -> None:
        if os.path.isdir(path):
            return
        if os.path.lexists(path):
            raise NotADirectoryError(errno.ENOTDIR, "Not a directory", str(path))
        self.make_directory(above := os.path.dirname(path))
        self._record("mkdir", path)  # Not flushed: at worst an empty directory is left behind.
        os.mkdir(path)
        self._unflushed.add(above)

    def move(self, source: Path, target: Path) -> None:
        """Move a file, link or directory to a name that is free."""
        self.move_all([(source, target)])

    def move_all(self, moves: Sequence[Move]) -> None:
        """Make one round of moves. No source or target may be, or lie in, another."""
        if not moves:
            return
        for _, target in moves:
            _require_free(target)
            self.make_directory(os.path.dirname(target))
        self._open()
        self._unflushed.add(os.path.dirname(self._path))  # It names the journal, and the holding places.
        self.flush_changes()
        self._record("move", *chain.from_iterable(moves))
        flush([self._path])
        to_another_disk = [move for move in moves if not _renamed(*move)]
        self._unflushed.update(map(os.path.dirname, chain.from_iterable(moves)))
        self.place([(self._copied(source, target), target) for source, target in to_another_disk])
        self.move_all([(source, self._spare_beside(source)) for source, _ in to_another_disk])

    def place(self, moves: Sequence[Move]) -> None:
        """Move what has just been written, and so has yet to be flushed."""
        self._unflushed.update(path for source, _ in moves for path in tree(source))
        self.move_all(moves)

    def flush_changes(self) -> None:
        """Make every step so far outlast a power cut."""
        flush(self._unflushed)
        self._unflushed.clear()

    def new_holding_place(self) -> Path:
        """A free name whose contents last until the commit is finished or wholly undone."""
        return self._spare_beside(Path(self._path))

    def undo(self) -> None:
        """Take every step back, the last first. This can be cut short and begun again."""
        self.close()
        for offset, step, paths in reversed(self._steps()):
            if step == "move":
                for source, target in zip(paths[::2], paths[1::2], strict=False):
                    _move_back(source, target)
                flush(filter(os.path.isdir, {path.parent for path in paths}))
            elif step == "mkdir":
                _remove_if_empty(paths[0])  # It may never have been made, or someone may have put a file in it.
            elif step == "spare":
                _destroy_spare(paths[0])
            os.truncate(self._path, offset)
            if step == "move":  # An earlier round may give these targets their old files, which have to stay.
                flush([self._path])
        os.unlink(self._path)

    def finish(self) -> None:
        """Tidy up after a commit that stands. This needs no lock."""
        self.close()
        for spare in self._spares if self.has_steps else self._recorded_spares():
            _destroy_spare(spare)
        with suppress(OSError):
            os.unlink(self._path)

    def close(self) -> None:
        if self._stream:
            self._stream.close()

    @property
    def has_steps(self) -> bool:
        return self._stream is not None

    def _copied(self, source: Path, target: Path) -> Path:
        """A copy beside the target, for a source on another disk. A link is copied as a link."""
        spare = self._spare_beside(target)
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, spare, symlinks=True)
        else:
            shutil.copy2(source, spare, follow_symlinks=False)
        return spare

    def _spare_beside(self, path: Path) -> Path:
        spare = path.with_name(_SPARE + uuid.uuid4().hex)
        self._record("spare", spare)
        self._spares.append(spare)
        return spare

    def _recorded_spares(self) -> list[Path]:
        return [paths[0] for _, step, paths in self._steps() if step == "spare"]

    def _open(self) -> BinaryIO:
        if self._stream is None:
            self._before_change()
            self._stream = open(self._path, "xb", buffering=0)  # noqa: SIM115 - `close` ends it
        return self._stream

    def _record(self, step: str, *paths: Path | str) -> None:
        # Relative paths stay true if the warehouse is moved before it is recovered.
        line = json.dumps([step, *(str(path).removeprefix(self._warehouse) for path in paths)]).encode() + b"\n"
        if self._open().write(line) < len(line):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), self._path)

    def _steps(self) -> list[tuple[int, str, list[Path]]]:
        """Each step with its offset in the file. A line without its end was never acted on."""
        try:
            # What a power cut has lost of the end may read as zeros.
            lines = Path(self._path).read_bytes().partition(b"\0")[0].split(b"\n")[:-1]
        except FileNotFoundError:
            return []
        steps, offset = [], 0
        for line in lines:
            try:
                step, *paths = json.loads(line)
                steps.append((offset, step, [Path(self._warehouse, path) for path in paths]))
            except (ValueError, TypeError):
                hint = "Delete it, and check the table that was last written: its old files are beside it."
                raise ExecutionError(f"The journal {self._path} is damaged", hint=hint) from None
            offset += len(line) + 1
        return steps


def destroy(path: Path) -> None:
    """Remove something of our own for good, as far as that is possible. No link is followed."""
    with suppress(OSError):
        if not stat.S_ISDIR(os.lstat(path).st_mode):
            os.unlink(path)
        elif os.listdir(path):
            shutil.rmtree(path, ignore_errors=True)
        else:
            os.rmdir(path)


def _destroy_spare(path: Path) -> None:
    if path.name.startswith(_SPARE):
        destroy(path)


def _filename(warehouse: Path, commit: int) -> str:
    return f"{warehouse}{os.sep}work{os.sep}{_PREFIX}{commit}"


def _require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, "File exists", str(path))


def _renamed(source: Path, target: Path) -> bool:
    """False where the target is on another disk, which no rename reaches."""
    _require_free(target)  # Again, since a file system may take two of a round's targets for one name.
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        return False
    return True


def _move_back(source: Path, target: Path) -> None:
    if not os.path.lexists(target):
        return
    _remove_if_empty(source)
    if os.path.lexists(source):  # Someone has used the old name since a crash, and must not lose that file.
        source = source.with_name(f"{source.name}.recovered-{uuid.uuid4().hex[:8]}")
    source.parent.mkdir(parents=True, exist_ok=True)
    os.rename(target, source)


def _remove_if_empty(directory: Path) -> None:
    with suppress(OSError):
        directory.rmdir()
