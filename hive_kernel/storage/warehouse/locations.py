"""Locations and their globs. `/a/b` is a path inside the warehouse's `dfs/`, and `file:/a/b` one on the real disk."""

from __future__ import annotations

import hashlib
import os
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice, takewhile
from pathlib import Path

from hive_kernel.core import sandbox
from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.core.users import current_user
from hive_kernel.storage.metastore.catalog import WAREHOUSE_LOCATION
from hive_kernel.storage.metastore.model import Database

MAX_ALTERNATIVES = 10_000
MAX_BRACES = 100

_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
_WILDCARD = re.compile(r"[*?\[]")

DFS_URI = "hdfs://localhost:9000"
# Beside `dfs/` in a confined warehouse: its copies of the `file:` locations that it has changed.
PRIVATE_COPIES = "private"

# A scheme has two letters or more, so that C:/data is a path.
_URI = re.compile(r"(?:([A-Za-z][A-Za-z0-9+.-]+):(?=/)(?://([^/]*))?)?(.*)", re.DOTALL)
_WEB_SCHEMES = re.compile(r"s?webhdfs|https?|s?ftp")
# Each bucket of a cloud, or mount table, is a folder here. Several schemes may name one store.
_BUCKETS = "/.buckets"
_STORES = {"s3": "s3a", "s3n": "s3a", "abfss": "abfs", "wasbs": "wasb"}
_STORES |= {scheme: scheme for scheme in (*_STORES.values(), "adl", "cosn", "gs", "oss", "viewfs")}
# A key and its secret, which are dropped; the bucket; a port.
_BUCKET = re.compile(r"(?:[^:@]+:[^@]+@)?(\w[\w.@-]*|)(?::\d+)?", re.ASCII)
_IN_A_BUCKET = re.compile(rf"{re.escape(_BUCKETS)}/([^/]*)\.(\w+)(?=/|$)")
_BEFORE_A_DRIVE = re.compile(r"^/(?=[A-Za-z]:/)")


def expand_glob(dfs: Path, pattern: str) -> list[str]:
    """The existing locations that match a Hadoop glob, in order.

    A glob may have `*`, `?`, `[a-z]`, `[^a]` and `{one,other}`. A name that exists as written is taken literally.
    """
    if os.path.lexists(path_in(dfs, pattern)):
        return [pattern]
    alternatives = (
        list(islice(_alternatives(pattern), MAX_ALTERNATIVES + 1)) if pattern.count("{") <= MAX_BRACES else None
    )
    if alternatives is None or len(alternatives) > MAX_ALTERNATIVES:
        raise HiveError(f"Illegal file pattern: over {MAX_BRACES} braces, or {MAX_ALTERNATIVES:,} paths")
    return sorted({location for each in alternatives for location in _matches(dfs, each)})


def location_of(text: str, *, local: bool = False) -> str:
    """The location that a statement's path names. Without a scheme it is in `dfs/` unless it is `local`."""
    parts = _URI.fullmatch(text)
    assert parts is not None
    scheme, host, path = (parts[1] or "").lower(), parts[2], parts[3]
    if not text:
        raise HiveError("Can not create a Path from an empty string")
    if "\0" in text:
        raise HiveError("Invalid path: it holds a NUL character")
    if scheme == "file" and host not in (None, "", "localhost"):
        raise HiveError(
            f"Wrong FS: {text}, expected: file:///", hint=f"Write file:///{host}{path}, with three slashes."
        )
    if scheme == "file" or (local and not scheme):
        return local_location(Path(_BEFORE_A_DRIVE.sub("", path)))
    if local:
        raise HiveError(f'Source file system should be "file" if "local" is specified: {text}', code=10028)
    if scheme in _STORES:
        if not (bucket := _BUCKET.fullmatch(host or "")):  # It is not shown, since it may hold a secret.
            raise HiveError(f"Invalid path: what follows {scheme}:// is not the name of a bucket")
        inside = _dfs_location(path, f"{scheme}://{bucket[1]}{path}")
        return f"{_BUCKETS}/{bucket[1]}.{_STORES[scheme]}{inside.rstrip('/')}"
    if scheme not in ("", "hdfs"):
        hint = "No host is contacted. Download the files, and name them with LOCAL or file:///."
        kind = UnsupportedError if _WEB_SCHEMES.fullmatch(scheme) else HiveError
        raise kind(f"No FileSystem for scheme: {scheme}", hint=hint)
    return _dfs_location(posixpath.join("/" if scheme else f"/user/{current_user()}", path), text)


def scheme_of(text: str) -> str:
    parts = _URI.fullmatch(text)
    return ((parts and parts[1]) or "").lower()


def local_location(path: Path) -> str:
    absolute = Path(os.path.normpath(Path(os.path.expanduser(path)).absolute()))
    sandbox.check_file(absolute)
    return "file:/" + absolute.as_posix().removeprefix("/")


def local_uri_if_exists(text: str) -> str | None:
    """The `file://` URI of a path that was looked for in `dfs/`, where this computer has one of that name."""
    if sandbox.is_entered() or not os.path.lexists(text):
        return None
    return local_location(Path(text)).replace("file:", "file://", 1)


def is_local(location: str) -> bool:
    return location.startswith("file:")


def path_in(dfs: Path, location: str) -> Path:
    """The real path of a location, in a warehouse with this `dfs/`."""
    return Path(filename_in(dfs, location))


def filename_in(dfs: Path, location: str) -> str:
    """`path_in` as a string, which is much faster to build for each file of a query."""
    if is_local(location):
        name = _private_filename(dfs, location) or _BEFORE_A_DRIVE.sub("", location.removeprefix("file:"))
    else:
        name = f"{dfs}{location}"
    sandbox.check_file(name)
    return name


def private_folder(dfs: Path, location: str) -> Path:
    """Where a confined warehouse keeps its copy of a `file:` location, once it has one."""
    return dfs.parent / PRIVATE_COPIES / hashlib.sha256(os.fsencode(location)).hexdigest()[:16]


def uri_of(location: str) -> str:
    """A location as DESCRIBE FORMATTED and INPUT__FILE__NAME print it."""
    if bucket := _IN_A_BUCKET.match(location):
        return f"{bucket[2]}://{bucket[1]}{location[bucket.end() :]}"
    return DFS_URI + location if location.startswith("/") else location


def child(location: str, name: str) -> str:
    return f"{location.rstrip('/')}/{name}"


def parent(location: str) -> str:
    above = location.rpartition("/")[0]
    return above if above not in ("", "file:") else f"{above}/"


def base_name(location: str) -> str:
    return location.rpartition("/")[2]


def is_within(location: str, folder: str) -> bool:
    return location == folder or location.startswith(child(folder, ""))


def database_location(name: str) -> str:
    return child(WAREHOUSE_LOCATION, f"{name}.db")


def table_location(database: Database, name: str) -> str:
    return child(database.location, re.sub(r"\W", lambda mark: f"-{ord(mark[0])}-", name))  # as Hive encodes it


def _alternatives(pattern: str) -> Iterator[str]:
    if (braces := _INNERMOST_BRACES.search(pattern)) is None:
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from _alternatives(pattern[: braces.start()] + choice + pattern[braces.end() :])


def _matches(dfs: Path, pattern: str) -> list[str]:
    root, _, rest = pattern.partition("/")
    parts = list(filter(None, rest.split("/")))
    if "." in parts or ".." in parts:  # Expanding braces can produce these after the path was checked.
        return []
    # The folders above the first wildcard are not looked into: a sandbox may not allow that.
    literal = list(takewhile(lambda part: not _WILDCARD.search(part), parts))
    start = f"{root}/{'/'.join(literal)}"
    found = [start] if not literal or os.path.lexists(path_in(dfs, start)) else []
    for part in parts[len(literal) :]:
        found = [child(folder, name) for folder in found for name in _matching_names(path_in(dfs, folder), part)]
    return found


def _matching_names(folder: Path, pattern: str) -> list[str]:
    if os.path.lexists(folder / pattern):
        return [pattern]
    if not (_WILDCARD.search(pattern) and folder.is_dir()):
        return []
    return [path.name for path in folder.iterdir() if fnmatchcase(path.name, pattern.replace("[^", "[!"))]


def _dfs_location(path: str, text: str) -> str:
    inside = posixpath.normpath(path.lstrip("/") or ".")
    if inside.partition("/")[0] == "..":
        raise HiveError(f"Invalid path '{text}': it leads out of the file system's root")
    if "\\" in inside or ":" in inside:
        hint = "For a file on this computer write LOCAL or file:///, with forward slashes."
        raise HiveError(f"Pathname {text} is not a valid DFS filename", hint=hint)
    return "/" if inside == "." else f"/{inside}"


def _private_filename(dfs: Path, location: str) -> str | None:
    if not os.path.isdir(dfs.parent / PRIVATE_COPIES):
        return None
    parts = location.split("/")
    for depth in range(1, len(parts)):  # The outermost copy includes the copies that were made inside it.
        if (folder := private_folder(dfs, "/".join(parts[: depth + 1]))).is_dir():
            return str(folder.joinpath("copy", *parts[depth:]))
    return None
