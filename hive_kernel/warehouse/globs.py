"""Hadoop's patterns of paths: `*`, `?`, `[a-z]`, `[^a]` and `{one,other}`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from hive_kernel.errors import HiveError
from hive_kernel.warehouse.locations import child, path_in

MAX_ALTERNATIVES = 10_000
MAX_BRACES = 100

_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
_WILDCARD = re.compile(r"[*?\[]")


def matching(dfs: Path, pattern: str) -> list[str]:
    """The locations that exist and match, in order. A name that exists as it is written is no pattern."""
    if os.path.lexists(path_in(dfs, pattern)):
        return [pattern]
    alternatives = (
        list(islice(_alternatives(pattern), MAX_ALTERNATIVES + 1)) if pattern.count("{") <= MAX_BRACES else None
    )
    if alternatives is None or len(alternatives) > MAX_ALTERNATIVES:
        raise HiveError(f"Illegal file pattern: over {MAX_BRACES} braces, or {MAX_ALTERNATIVES:,} paths")
    return sorted({location for each in alternatives for location in _matches(dfs, each)})


def _alternatives(pattern: str) -> Iterator[str]:
    if (braces := _INNERMOST_BRACES.search(pattern)) is None:
        yield pattern
        return
    for choice in braces[1].split(","):
        yield from _alternatives(pattern[: braces.start()] + choice + pattern[braces.end() :])


def _matches(dfs: Path, pattern: str) -> list[str]:
    root, _, rest = pattern.partition("/")
    found = [f"{root}/"]
    for part in filter(None, rest.split("/")):
        if part in (".", ".."):  # Braces can spell these after the path was checked.
            return []
        found = [child(folder, name) for folder in found for name in _names(path_in(dfs, folder), part)]
    return found


def _names(folder: Path, pattern: str) -> list[str]:
    if os.path.lexists(folder / pattern):
        return [pattern]
    if not (_WILDCARD.search(pattern) and folder.is_dir()):
        return []
    return [path.name for path in folder.iterdir() if fnmatchcase(path.name, pattern.replace("[^", "[!"))]
