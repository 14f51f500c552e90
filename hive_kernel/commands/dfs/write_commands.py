"""The `dfs` commands that create, copy, move and delete. Each is atomic."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from hive_kernel.commands.dfs import Call, command
from hive_kernel.commands.dfs.read_commands import file_at
from hive_kernel.storage.warehouse.files import copy_contents, visible_entries
from hive_kernel.storage.warehouse.locations import base_name, child, is_within, location_of, parent

_FROM_LOCAL = ("put", "copyFromLocal", "moveFromLocal")
_TO_LOCAL = ("get", "copyToLocal", "moveToLocal")


@command("mkdir", "p", "<path> ...", writes=True)
def make_directories(call: Call) -> None:
    with call.warehouse.writing() as transaction:
        for location in map(location_of, call.arguments):
            if "p" not in call.flags:
                _require_free(call, location)
            transaction.make_directory(location)


@command("touchz touch", "", "<path> ...", writes=True)
def make_empty_files(call: Call) -> None:
    for location in map(location_of, call.arguments):
        if not call.path(location).exists():
            with _new_file(call, location) as staged:
                staged.touch()
        elif call.name == "touch":
            with call.warehouse.writing() as transaction:
                transaction.touch(location)
        elif file_at(call, location).stat().st_size:
            raise call.failure(location, "Not a zero-length file")


@command("put copyFromLocal get copyToLocal", "f p d", "<source> ... [target]", writes=True)
@command("cp", "f p d", "<source> ... <target>", writes=True)
def copy_entries(call: Call) -> None:
    if "p" in call.flags:
        call.context.notify("-p has no effect here: a copy gets its own times and permissions.")
    for source, target in _pairs(call):
        if is_within(target, source):
            raise call.failure(source, "Is the target, or holds it")
        with _new_file(call, target, replacing="f" in call.flags) as staged:
            copy_contents(call.path(source), staged)


@command("mv moveFromLocal moveToLocal", "", "<source> ... <target>", writes=True)
def move_entries(call: Call) -> None:
    with call.warehouse.writing() as transaction:
        for source, target in _pairs(call):
            _require_free(call, target)
            transaction.move(source, target, call.context)


@command("getmerge", "nl", "<source> ... <local-file>", writes=True)
def merge_files(call: Call) -> None:
    paths = [call.path(location) for location in call.matches(call.arguments[:-1])]
    files = [Path(entry) for path in paths for entry in (visible_entries(path) if path.is_dir() else [path])]
    with _new_file(call, location_of(call.arguments[-1], local=True), replacing=True) as staged:
        _concatenate([file for file in files if file.is_file()], staged, b"\n" * ("nl" in call.flags))


@command("appendToFile", "", "<local-file> ... <target>", writes=True)
def append_to_file(call: Call) -> None:
    target = location_of(call.arguments[-1])
    sources = call.matches(call.arguments[:-1], local=True)
    start = [target] if call.path(target).exists() else []
    with _new_file(call, target, replacing=True) as staged:
        _concatenate([file_at(call, location) for location in (*start, *sources)], staged)


@command("rm rmr", "f r R skipTrash", "<path> ...", writes=True)
def remove_entries(call: Call) -> Iterator[str]:
    is_recursive = call.name == "rmr" or bool(call.flags & {"r", "R"})
    with call.warehouse.writing() as transaction:
        locations = call.matches(call.arguments, may_be_absent="f" in call.flags)
        for location in locations:
            if call.path(location).is_dir() and not is_recursive:
                raise call.failure(location, "Is a directory", "-rm -r removes a directory with all that it holds.")
        transaction.delete_all(locations, call.context, purge="skipTrash" in call.flags)
    return (f"Deleted {location}" for location in locations)


@command("rmdir", "", "<directory> ...", writes=True)
def remove_directories(call: Call) -> None:
    with call.warehouse.writing() as transaction:
        for location in call.matches(call.arguments):
            if any(call.path(location).iterdir()):
                raise call.failure(location, "Directory is not empty")
            transaction.delete(location, call.context)


@command("chmod chown chgrp setrep", "R w", "<value> <path> ...")
def leave_unchanged(call: Call) -> None:
    call.matches(call.arguments[1:])
    call.context.notify(f"-{call.name} has no effect here, where there is one user and one copy of each file.")


def _pairs(call: Call) -> list[tuple[str, str]]:
    """Each source with its new location: in the target if that is a directory, or else the target itself."""
    *patterns, last = call.arguments if len(call.arguments) > 1 else (*call.arguments, ".")
    sources = call.matches(patterns, local=call.name in _FROM_LOCAL)
    target = location_of(last, local=call.name in _TO_LOCAL)
    if call.path(target).is_dir():
        return [(source, child(target, base_name(source))) for source in sources]
    if len(sources) > 1 or last.endswith("/"):
        raise call.failure(last, "No such directory", f"dfs -mkdir -p {target};")
    return [(sources[0], target)]


@contextmanager
def _new_file(call: Call, location: str, *, replacing: bool = False) -> Iterator[Path]:
    """A staging path to write, which is then moved to the location."""
    replacing = replacing and call.path(location).is_file()
    if not replacing:
        _require_free(call, location)
    with call.warehouse.staging() as staging, call.warehouse.writing() as transaction:
        yield staging / "new"
        if replacing:
            transaction.delete(location, call.context, purge=call.name == "appendToFile")
        transaction.place(staging / "new", location)


def _require_free(call: Call, location: str) -> None:
    if call.path(location).exists():
        raise call.failure(location, "File exists")
    if not call.path(parent(location)).is_dir():
        raise call.failure(parent(location), "No such file or directory", f"dfs -mkdir -p {parent(location)};")


def _concatenate(sources: Sequence[Path], target: Path, after_each: bytes = b"") -> None:
    with target.open("xb") as output:
        for source in sources:
            with source.open("rb") as stream:
                shutil.copyfileobj(stream, output)
            output.write(after_each)
