"""Hadoop's archive, version 3: a directory's files end to end in `part-0`, and an index of where each starts.

A line of `_index` is `NAME file PART START LENGTH FACTS` or `NAME dir FACTS 0 0 CHILD ...`, in the order of the
names' hashes. Each word is URL-encoded. `_masterindex` gives the version, and the index's range of hashes and bytes.
"""

from __future__ import annotations

import os
import shutil
import struct
from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote_plus, unquote_plus

from hive_kernel.errors import ExecutionError
from hive_kernel.users import current_user

_PART = "part-0"
_BLOCK = 1 << 20


def pack(source: Path, archive: Path) -> None:
    """Fill an empty directory with the archive of another."""
    with (archive / _PART).open("xb") as part:
        lines = sorted(_packed(source, "/", part))
    index = "".join(f"{' '.join(words)} \n" for _, words in lines).encode()
    (archive / "_index").write_bytes(index)
    (archive / "_masterindex").write_bytes(f"3 \n0 {lines[-1][0]} 0 {len(index)} \n".encode())


def unpack(archive: Path, target: Path) -> None:
    """Fill an empty directory with what an archive holds."""
    try:
        for line in (archive / "_index").read_text("ascii").splitlines():
            name, kind, part, start, length, *rest = map(_decoded, line.split())
            path = _inside(target, name)
            (path if kind == "dir" else path.parent).mkdir(parents=True, exist_ok=True)
            if kind != "dir":
                _extract(_inside(archive, part), int(start), int(length), path)
                os.utime(path, ns=(modified := int(rest[0].split()[0]) * 10**6, modified))
    except (ValueError, IndexError, OverflowError) as error:
        raise ExecutionError(f"The archive {archive} is damaged: {error}") from None


def _packed(path: Path, name: str, part: BinaryIO) -> Iterator[tuple[int, list[str]]]:
    """Append each file to the part, and give each line of the index with its hash."""
    status = path.stat()
    facts = f"{status.st_mtime_ns // 10**6} {status.st_mode & 0o777} {_encoded(current_user())} supergroup"
    if path.is_dir():
        children = sorted(entry.name for entry in path.iterdir())
        words = [name, "dir", facts, "0", "0", *children]
        for child in children:
            yield from _packed(path / child, f"{name.rstrip('/')}/{child}", part)
    elif path.is_file():
        start = part.tell()
        with path.open("rb") as stream:
            shutil.copyfileobj(stream, part)
        words = [name, "file", _PART, str(start), str(part.tell() - start), facts]
    else:
        raise OSError(0, "Not a file that can be archived", str(path))
    yield _hash(name), [*map(_encoded, words)]


def _extract(part: Path, start: int, length: int, target: Path) -> None:
    with part.open("rb") as source, target.open("xb") as stream:
        source.seek(start)
        while (left := length - stream.tell()) > 0:
            if not stream.write(source.read(min(left, _BLOCK))):
                raise ValueError(f"{part.name} ends before {target.name} does")


def _inside(folder: Path, name: str) -> Path:
    path = Path(os.path.normpath(folder / name.lstrip("/")))
    if not path.is_relative_to(os.path.normpath(folder)):
        raise ValueError(f"the name {name!r} leads out of it")
    return path


def _hash(name: str) -> int:
    """Java's for a string, without its sign."""
    units = struct.iter_unpack(">H", name.encode("utf-16-be", "surrogatepass"))
    return reduce(lambda total, unit: (31 * total + unit[0]) & 0x7FFFFFFF, units, 0)


def _encoded(word: str) -> str:
    return quote_plus(word, errors="surrogateescape")


def _decoded(word: str) -> str:
    return unquote_plus(word, errors="surrogateescape")
