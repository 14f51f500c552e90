"""Errors and notices for JSON that a table reads differently from what its author meant."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence, Set

from hive_kernel.core.notices import Notice
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.errors import DamageError
from hive_kernel.storage.formats.misreads import misread, set_serde, set_serde_properties, shown
from hive_kernel.storage.formats.serdes.properties import BINARY_FORMAT, MAPPING
from hive_kernel.storage.formats.storage import OPENX_JSON

HEAD_BYTES = 400  # of a line, for a message to show

_PYTHON = f'"{sys.executable}"' if " " in sys.executable else sys.executable
_COMMAND = f"{_PYTHON} -m hive_kernel.cli jsonl IN.json OUT.json"
_CONVERT = "This command puts each object on a line of its own; load its output with OVERWRITE:"
_MAX_KEYS_SHOWN = 10


def malformed_line(line: str | bytes) -> DamageError:
    rule = "Each line must be one whole JSON object: no [ ] around them all, and no line breaks inside one."
    return DamageError(f"Row is not a valid JSON Object: {shown(line)}", f"{rule} {_CONVERT}\n  {_COMMAND}")


def line_too_long(start: bytes, size: int) -> DamageError:
    return DamageError(
        f"One line of {size:,} bytes needs more memory than is free: {shown(start)}",
        f"A line is one row. {_CONVERT}\n  {_COMMAND}\nIf one object holds the rows in an array, add that array's key.",
    )


def objects_dropped(lines: Sequence[str], total: int, layout: Layout) -> Notice | None:
    if not lines:
        return None
    text = f"{len(lines):,} of {total:,} lines hold several objects, and only the first is read: {shown(lines[0])}."
    return misread(layout, "objects", f"{text} {_CONVERT}", _COMMAND)


def lines_ignored(lines: Sequence[str], total: int, layout: Layout) -> Notice | None:
    """A few damaged lines are what ignore.malformed.json is for. An array or an indented object is no damage."""
    if 2 * len(lines) <= total and not any(line == "{" or line.startswith("[") for line in lines):
        return None
    text = (
        f"{len(lines):,} of {total:,} lines are not one whole JSON object, so ignore.malformed.json makes "
        f"rows of NULLs of them: {shown(lines[0])}."
    )
    return misread(layout, "objects", f"{text} {_CONVERT}", _COMMAND)


def key_absent(parent: str, absent: Mapping[str, str], unread: Set[str], layout: Layout) -> Notice | None:
    """For columns or fields, by name, whose keys no object has. With no key left over, they may just be new."""
    if not absent or not unread:
        return None
    keys = sorted(unread)
    alike = {_letters(key): key for key in keys}
    mappings = {f"{MAPPING}{name.lower()}": alike[_letters(name)] for name in absent if _letters(name) in alike}
    name = next((name for name in absent if _letters(name) in alike), next(iter(absent)))
    text = (
        f"{parent}{name} is NULL for a file in which no line has the key {shown(absent[name])}. "
        f"No {'field' if parent else 'column'} reads {', '.join(keys[:_MAX_KEYS_SHOWN])}."
    )
    fix = set_serde(layout, OPENX_JSON, mappings) if mappings else None
    if mappings and layout.storage.serde == OPENX_JSON:
        fix = set_serde_properties(layout, mappings)
    return misread(layout, f"keys of {parent}", text, fix)


def not_base64(value: bytes, layout: Layout) -> Notice:
    text = f"A BINARY is read from Base64, so {shown(value)} is NULL. To read the text itself:"
    return misread(layout, "binary", text, set_serde_properties(layout, {BINARY_FORMAT: "rawstring"}))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
