"""The `dfs` commands that change nothing."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from hive_kernel.commands.dfs import Call, command
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.core.users import current_user
from hive_kernel.core.wording import in_bytes
from hive_kernel.storage.formats.compression import codec_of_file
from hive_kernel.storage.formats.errors import reading
from hive_kernel.storage.warehouse.locations import base_name, child

MAX_PRINTED_BYTES = 50_000_000

_EXCERPT_BYTES = 1024
_GROUP = "supergroup"
_DIRECTIVE = re.compile("%(.)")


@command("ls lsr", "C d h R t S r", "[path] ...")
def list_entries(call: Call) -> Iterator[str]:
    for location in call.matches(call.arguments or ["."]):
        if "d" in call.flags or not call.path(location).is_dir():
            yield from _long_lines(call, [location])
        elif "R" in call.flags or call.name == "lsr":
            yield from _long_lines(call, _descendants(call, location))
        elif children := _children(call, location):
            if "C" not in call.flags:
                yield f"Found {len(children)} items"
            yield from _long_lines(call, _in_order(call, children))


@command("cat text", "ignoreCrc", "<path> ...")
def print_files(call: Call) -> list[str]:
    data = bytearray()
    for location in call.matches(call.arguments):
        path = file_at(call, location)
        with path.open("rb") as stream:
            block = stream.read(MAX_PRINTED_BYTES + 1)
        if call.name == "text" and len(block) <= MAX_PRINTED_BYTES and (codec := codec_of_file(path)):
            with reading(path, codec.class_name):
                block = codec.decompress(block)
        data += block
        if len(data) > MAX_PRINTED_BYTES:
            reason = f"More than {in_bytes(MAX_PRINTED_BYTES)} to print"
            raise call.failure(location, reason, "-head and -tail print a kilobyte, and -get copies a file.")
    return _lines(bytes(data))


@command("head tail", "", "<file>")
def print_excerpt(call: Call) -> Iterator[str]:
    for location in call.matches(call.arguments):
        path = file_at(call, location)
        with path.open("rb") as stream:
            stream.seek(max(path.stat().st_size - _EXCERPT_BYTES, 0) if call.name == "tail" else 0)
            yield from _lines(stream.read(_EXCERPT_BYTES))


@command("du dus", "s h", "[path] ...")
def disk_usage(call: Call) -> Iterator[str]:
    for location in call.matches(call.arguments or ["."]):
        is_summed = "s" in call.flags or call.name == "dus" or not call.path(location).is_dir()
        items = [location] if is_summed else _children(call, location)
        sizes = [_size_text(call, _totals(call, item)[2]) for item in items]
        width = max(map(len, sizes), default=0)
        yield from (f"{size:{width}}  {size:{width}}  {item}" for size, item in zip(sizes, items, strict=True))


@command("count", "h", "<path> ...")
def count_entries(call: Call) -> Iterator[str]:
    for location in call.matches(call.arguments):
        directories, files, size = _totals(call, location)
        yield f"{directories:12} {files:12} {_size_text(call, size):>18} {location}"


@command("stat", "", "[format] <path> ...")
def print_statuses(call: Call) -> Iterator[str]:
    layout, *paths = call.arguments if "%" in call.arguments[0] and call.arguments[1:] else ("%y", *call.arguments)
    return (_formatted_status(call, location, layout) for location in call.matches(paths))


def _formatted_status(call: Call, location: str, layout: str) -> str:
    status = _status(call, location)
    is_file = not stat.S_ISDIR(status.st_mode)
    facts = {
        "a": f"{stat.S_IMODE(status.st_mode):o}",
        "A": stat.filemode(status.st_mode)[1:],
        "b": status.st_size * is_file,
        "F": "regular file" if is_file else "directory",
        "g": _GROUP,
        "n": base_name(location),
        "r": int(is_file),
        "u": current_user(),
        "y": f"{datetime.fromtimestamp(status.st_mtime, UTC):%Y-%m-%d %H:%M:%S}",
        "Y": status.st_mtime_ns // 1_000_000,
    }
    for letter in set(_DIRECTIVE.findall(layout)) - facts.keys():
        raise UnsupportedError(f"stat: %{letter} is not built here", hint=f"It takes %{', %'.join(facts)}.")
    return _DIRECTIVE.sub(lambda found: str(facts[found[1]]), layout)


@command("find", "", "<path> ...")
def find_entries(call: Call) -> Iterator[str]:
    words = [word for word in call.arguments if word != "-print"]
    paths, test = (words[:-2], words[-2:]) if words[-2:-1] in (["-name"], ["-iname"]) else (words, ["-name", "*"])
    if unexpected := next((path for path in paths if path.startswith("-")), None):
        raise UnsupportedError(f"find: Unexpected argument: {unexpected}", hint="It takes one -name or -iname.")
    normalize = str.lower if test[0] == "-iname" else str
    for location in call.matches(paths):
        found = (location, *_descendants(call, location))
        yield from (each for each in found if fnmatchcase(normalize(base_name(each)), normalize(test[1])))


@command("test", "d e f s z", "<path>")
def check_entry(call: Call) -> None:
    for location in call.matches(call.arguments):
        size, is_directory = _totals(call, location)[2], call.path(location).is_dir()
        holds = {"d": is_directory, "e": True, "f": not is_directory, "s": size > 0, "z": size == 0}
        for flag in call.flags:
            if not holds[flag]:
                raise call.failure(location, f"-{flag} does not hold")


def file_at(call: Call, location: str) -> Path:
    if (path := call.path(location)).is_dir():
        raise call.failure(location, "Is a directory", f"{child(location, '*')} names the files in it.")
    if not path.is_file():
        raise call.failure(location, "Is not a plain file")
    return path


def _children(call: Call, location: str) -> list[str]:
    return [child(location, path.name) for path in sorted(call.path(location).iterdir())]


def _descendants(call: Call, location: str) -> Iterator[str]:
    for each in _children(call, location) if call.path(location).is_dir() else ():
        yield each
        if not call.path(each).is_symlink():
            yield from _descendants(call, each)


def _totals(call: Call, location: str) -> tuple[int, int, int]:
    """The directories, files and bytes at and under a location."""
    statuses = [_status(call, each) for each in (location, *_descendants(call, location))]
    sizes = [status.st_size for status in statuses if not stat.S_ISDIR(status.st_mode)]
    return len(statuses) - len(sizes), len(sizes), sum(sizes)


def _status(call: Call, location: str) -> os.stat_result:
    path = call.path(location)
    return path.stat(follow_symlinks=path.exists())


def _in_order(call: Call, locations: list[str]) -> list[str]:
    if "t" in call.flags:
        locations.sort(key=lambda each: -_status(call, each).st_mtime_ns)
    elif "S" in call.flags:
        locations.sort(key=lambda each: -_status(call, each).st_size)
    return locations[::-1] if "r" in call.flags else locations


def _long_lines(call: Call, locations: Iterable[str]) -> Iterator[str]:
    owner = current_user()
    for location in locations:
        status = _status(call, location)
        copies, size = ("-", 0) if stat.S_ISDIR(status.st_mode) else ("1", status.st_size)
        changed = datetime.fromtimestamp(status.st_mtime, call.context.zone)
        details = f"{stat.filemode(status.st_mode)} {copies:>3} {owner} {_GROUP} {_size_text(call, size):>10}"
        yield location if "C" in call.flags else f"{details} {changed:%Y-%m-%d %H:%M} {location}"


def _size_text(call: Call, size: int) -> str:
    power = min(max(size.bit_length() - 1, 0) // 10, 4) if "h" in call.flags else 0
    if not power:
        return str(size)
    return f"{size / 1024**power:.{1 if size % 1024**power else 0}f} {' KMGT'[power]}"


def _lines(data: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in data.splitlines()]
