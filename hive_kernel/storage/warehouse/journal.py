"""An undo log for file changes, which another process can roll back if this one dies.

Each step is logged before it is taken. The metastore alone decides whether the steps are committed: a journal is named
after its commit's number, and is undone if the metastore has not counted that commit.

A power cut may keep any of the changes that were not flushed, and lose the others. So files move in rounds, and no move
depends on another in its round. A round is logged only after all earlier ones are flushed, and runs only after its own
line is flushed. Whatever is lost, every line but the last is then complete on disk, and for each move of the last line,
its target shows whether it was made.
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

# A flush waits for the disk and not for a core, and a file system serves concurrent flushes together.
_FLUSH_THREADS = 16
# Windows cannot open a directory, and some shared folders cannot flush one. Nothing more can be done there.
# A staging directory may have been removed since its files left it.
_NOT_FLUSHABLE = (errno.EACCES, errno.EINVAL, errno.ENOENT)

Move = tuple[Path, Path]  # a source and its target

# Starts the names of files that are deleted however the commit ends, such as a partial copy. Scans skip them.
_TEMPORARY_PREFIX = ".hive-kernel-spare-"
_PREFIX = "commit-"


class Journal:
    """The steps of one commit. `before_change` is called before the first is logged."""

    def __init__(self, warehouse: Path, commit: int, before_change: Callable[[], None] = lambda: None) -> None:
        self._before_change = before_change
        self._warehouse = f"{warehouse}{os.sep}"
        self._path = _filename(warehouse, commit)
        self._stream: BinaryIO | None = None
        self._unflushed: set[str] = set()
        self._temporaries: list[Path] = []
        self._kept: list[Move] = []

    @staticmethod
    def left_over(warehouse: Path, commits: int) -> list[Journal]:
        """The journals of successful commits whose writers died before cleaning up."""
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
        """Run one round of moves. No source or target may equal or contain another."""
        if not moves:
            return
        for _, target in moves:
            _require_free(target)
            self.make_directory(os.path.dirname(target))
        self._open()
        self._unflushed.add(os.path.dirname(self._path))  # This directory holds the journal and the temporary paths.
        self.flush_changes()
        self._record("move", *chain.from_iterable(moves))
        flush([self._path])
        to_another_disk = [move for move in moves if not _try_rename(*move)]
        self._unflushed.update(map(os.path.dirname, chain.from_iterable(moves)))
        self.place([(self._copy_beside(source, target), target) for source, target in to_another_disk])
        self.move_all([(source, self._temporary_beside(source)) for source, _ in to_another_disk])

    def place(self, moves: Sequence[Move]) -> None:
        """Move newly written files, which are flushed first."""
        self._unflushed.update(path for source, _ in moves for path in tree(source))
        self.move_all(moves)

    def flush_changes(self) -> None:
        """Make every step so far durable."""
        flush(self._unflushed)
        self._unflushed.clear()

    def new_temporary_path(self) -> Path:
        """An unused path whose contents are kept until the commit is finished or completely undone."""
        return self._temporary_beside(Path(self._path))

    def keep(self, temporary: Path, place: Path) -> None:
        """Once the commit has succeeded, move a temporary path to this place instead of destroying it."""
        self._record("keep", temporary, place)
        self._kept.append((temporary, place))

    def undo(self) -> None:
        """Undo every step, the last first. This can be interrupted and started again."""
        self.close()
        for offset, step, paths in reversed(self._steps()):
            if step == "move":
                for source, target in zip(paths[::2], paths[1::2], strict=False):
                    _move_back(source, target)
                flush(filter(os.path.isdir, {path.parent for path in paths}))
            elif step == "mkdir":
                _remove_if_empty(paths[0])  # It may never have been made, or someone may have put a file in it.
            elif step == "spare":
                _destroy_temporary(paths[0])
            os.truncate(self._path, offset)
            if step == "move":  # Undoing an earlier round may restore old files to these targets, and they must stay.
                flush([self._path])
        os.unlink(self._path)

    def finish(self) -> None:
        """Clean up after a successful commit. This needs no lock."""
        self.close()
        if not self.has_steps:  # Its writer has died.
            steps = self._steps()
            self._kept = [(paths[0], paths[1]) for _, step, paths in steps if step == "keep"]
            self._temporaries = [paths[0] for _, step, paths in steps if step == "spare"]
        for temporary, place in self._kept:
            _keep_temporary(temporary, place)
        for temporary in self._temporaries:
            _destroy_temporary(temporary)
        with suppress(OSError):
            os.unlink(self._path)

    def close(self) -> None:
        if self._stream:
            self._stream.close()

    @property
    def has_steps(self) -> bool:
        return self._stream is not None

    def _copy_beside(self, source: Path, target: Path) -> Path:
        """A copy beside the target, for a source on another disk. A link is copied as a link."""
        temporary = self._temporary_beside(target)
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, temporary, symlinks=True)
        else:
            shutil.copy2(source, temporary, follow_symlinks=False)
        return temporary

    def _temporary_beside(self, path: Path) -> Path:
        temporary = path.with_name(_TEMPORARY_PREFIX + uuid.uuid4().hex)
        self._record("spare", temporary)  # the name of this step in the file
        self._temporaries.append(temporary)
        return temporary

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
        """Each step with its offset in the file. An incomplete last line was never acted on."""
        try:
            # After a power cut, the lost end of the file may read as zeros.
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


def flush(paths: Iterable[Path | str]) -> None:
    """Make these files and directories durable, in any order.

    A file's bytes survive a power cut once the file is flushed, and its name once its directory is flushed.
    """
    if not (pending := list(paths)):
        return
    last = pending.pop()
    if len(pending) < _FLUSH_THREADS:
        for path in pending:
            _flush(path)
    else:
        with ThreadPoolExecutor(_FLUSH_THREADS) as pool:
            list(pool.map(_flush, pending))
    _flush(last, is_last=True)


def tree(path: Path | str) -> Iterator[str]:
    """The paths to flush for a file or a whole directory. A link is only a name, and has nothing to flush."""
    if not stat.S_ISLNK(mode := os.lstat(path).st_mode):
        yield str(path)
        for name in os.listdir(path) if stat.S_ISDIR(mode) else ():
            yield from tree(os.path.join(path, name))


def make_durable_directory(path: Path) -> None:
    if not os.path.isdir(path):
        make_durable_directory(path.parent)
        path.mkdir(exist_ok=True)
        flush([path.parent])


def destroy(path: Path) -> None:
    """Permanently remove one of the warehouse's own paths, ignoring errors. No link is followed."""
    with suppress(OSError):
        if not stat.S_ISDIR(os.lstat(path).st_mode):
            os.unlink(path)
        elif os.listdir(path):
            shutil.rmtree(path, ignore_errors=True)
        else:
            os.rmdir(path)


def _flush(path: Path | str, *, is_last: bool = False) -> None:
    try:
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
        try:
            os.fsync(descriptor)
            if sys.platform == "darwin" and is_last:  # On macOS, fsync stops at the drive's cache.
                import fcntl

                with suppress(OSError):  # Network drives lack it.
                    fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        finally:
            os.close(descriptor)
    except OSError as error:
        if error.errno not in _NOT_FLUSHABLE:
            raise


def _keep_temporary(path: Path, place: Path) -> None:
    if path.name.startswith(_TEMPORARY_PREFIX) and os.path.lexists(path):
        while os.path.lexists(place):
            place = place.with_name(f"{place.name}~")
        with suppress(OSError):  # The commit stands, even if the disk has no room for a directory.
            os.makedirs(place.parent, exist_ok=True)
            os.rename(path, place)


def _destroy_temporary(path: Path) -> None:
    if path.name.startswith(_TEMPORARY_PREFIX):
        destroy(path)


def _filename(warehouse: Path, commit: int) -> str:
    return f"{warehouse}{os.sep}work{os.sep}{_PREFIX}{commit}"


def _require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, "File exists", str(path))


def _try_rename(source: Path, target: Path) -> bool:
    """Rename, or return False if the target is on another disk."""
    _require_free(target)  # Checked again, since a file system may treat two targets as one name.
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
