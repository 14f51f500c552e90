"""File changes that can be undone, by another process if this one dies.

Each step is written down and then taken. The metastore alone decides whether the steps stand: a journal
is named for the commit that it belongs to, and is undone if the metastore has not counted that commit.
"""

from __future__ import annotations

import errno
import json
import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from hive_kernel.errors import ExecutionError

# Names what is destroyed however the commit ends, such as a half-made copy. Scans pass over it.
_SPARE = ".hive-kernel-spare-"


class Journal:
    """The steps of one commit."""

    def __init__(self, warehouse: Path, commit: int) -> None:
        self._warehouse = f"{warehouse}{os.sep}"
        self._path = warehouse.joinpath("work", f"commit-{commit}")
        self._stream: BinaryIO | None = None

    @staticmethod
    def left_over(warehouse: Path, commits: int) -> list[Journal]:
        """The journals of commits that were counted, whose writers died before they had tidied up."""
        numbers = (path.name.removeprefix("commit-") for path in warehouse.glob("work/commit-*"))
        return [Journal(warehouse, int(each)) for each in numbers if each.isdecimal() and int(each) <= commits]

    def exists(self) -> bool:
        return self._path.exists()

    def make_directory(self, path: Path) -> None:
        if path.is_dir():
            return
        if os.path.lexists(path):
            raise NotADirectoryError(errno.ENOTDIR, "Not a directory", str(path))
        self.make_directory(path.parent)
        self._record("mkdir", path)
        path.mkdir()

    def move(self, source: Path, target: Path) -> None:
        """Move a file, link or directory to a name that is free."""
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, "File exists", str(target))
        self.make_directory(target.parent)
        self._record("move", source, target)
        try:
            source.rename(target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            self._copy(source, target)
            self.move(source, self._spare_beside(source))

    def discard(self, path: Path) -> None:
        """Take something out of the way now, and destroy it once the commit stands."""
        self.move(path, self.new_holding_place())

    def new_holding_place(self) -> Path:
        """A free name whose contents last until the commit is finished or wholly undone."""
        return self._spare_beside(self._path)

    def undo(self) -> None:
        """Take every step back, the last first. This can be cut short and begun again."""
        self.close()
        for offset, step, paths in reversed(self._steps()):
            if step == "move" and os.path.lexists(paths[1]):
                _move_back(*paths)
            elif step == "mkdir":
                with suppress(OSError):  # It was never made, or someone has put a file in it.
                    paths[0].rmdir()
            elif step == "spare":
                _destroy_spare(paths[0])
            os.truncate(self._path, offset)
        self._path.unlink()

    def finish(self) -> None:
        """Tidy up after a commit that stands. This needs no lock."""
        self.close()
        for _, step, paths in self._steps():
            if step == "spare":
                _destroy_spare(paths[0])
        destroy(self._path)

    def close(self) -> None:
        if self._stream:
            self._stream.close()

    @property
    def has_steps(self) -> bool:
        return self._stream is not None

    def _copy(self, source: Path, target: Path) -> None:
        """A rename cannot cross to another disk. A link is copied as a link."""
        spare = self._spare_beside(target)
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, spare, symlinks=True)
        else:
            shutil.copy2(source, spare, follow_symlinks=False)
        self.move(spare, target)

    def _spare_beside(self, path: Path) -> Path:
        spare = path.with_name(_SPARE + uuid.uuid4().hex)
        self._record("spare", spare)
        return spare

    def _record(self, step: str, *paths: Path) -> None:
        if self._stream is None:
            self._path.parent.mkdir(exist_ok=True)
            self._stream = self._path.open("xb", buffering=0)
        # Relative paths stay true if the warehouse is moved before it is recovered.
        line = json.dumps([step, *(str(path).removeprefix(self._warehouse) for path in paths)]).encode() + b"\n"
        if self._stream.write(line) < len(line):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self._path))

    def _steps(self) -> list[tuple[int, str, list[Path]]]:
        """Each step with its offset in the file. A line without its end was never acted on."""
        try:
            lines = self._path.read_bytes().split(b"\n")[:-1]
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
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def _destroy_spare(path: Path) -> None:
    if path.name.startswith(_SPARE):
        destroy(path)


def _move_back(source: Path, target: Path) -> None:
    if os.path.lexists(source):  # Someone has used the old name since a crash, and must not lose that file.
        source = source.with_name(f"{source.name}.recovered-{uuid.uuid4().hex[:8]}")
    source.parent.mkdir(parents=True, exist_ok=True)
    target.rename(source)
