"""RegexSerDe: a column for each group of a pattern. A line that does not match it whole is a row of NULLs."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.java import regex
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, BOOLEAN, STRING, DataType
from hive_kernel.core.errors import ExecutionError, UnsupportedError
from hive_kernel.core.notices import Notice
from hive_kernel.core.wording import counted
from hive_kernel.storage.formats.arrays import binary, concatenated, decoded
from hive_kernel.storage.formats.base import Decoded, Layout
from hive_kernel.storage.formats.errors import refused
from hive_kernel.storage.formats.misreads import misread, shown
from hive_kernel.storage.formats.misreads.values import ValueWatch, watched
from hive_kernel.storage.formats.serdes import RowSerDe
from hive_kernel.storage.formats.serdes.parsing import parse
from hive_kernel.storage.formats.spans import Spans
from hive_kernel.storage.formats.storage import is_true


class Regex(RowSerDe):
    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> None:
        regex.group_count(_pattern(layout))
        for at, (name, type_) in enumerate(zip(layout.names, layout.types, strict=True)):
            if not self.allows(type_):
                raise refused(f"{layout.storage.serde} doesn't allow column [{at}] named {name} with type {type_}")

    def allows(self, type_: DataType) -> bool:
        return type_.is_primitive

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        pattern = _pattern(layout)
        if len(records) and (count := regex.group_count(pattern)) != len(layout.names):
            wanted = counted(len(layout.names), "column")
            raise ExecutionError(
                "SerDeException: Number of matching groups doesn't match the number of columns",
                hint=f"input.regex has {counted(count, 'group')} and the table {wanted}. "
                "Write (?:...) for a group that is not a column.",
            )
        if not (positions := layout.positions(names)) or not len(records):
            return Decoded({layout.names[at]: Column.of(layout.types[at], []) for at in positions}, len(records))
        lines, is_garbled = decoded(raw := records.to_array())
        groups = regex.groups(lines, pattern)

        def read(at: int, watch: ValueWatch) -> Column:
            if is_garbled:
                watch.garbled(raw)
            watch.parsed(groups[at], column := _typed(groups[at], layout.types[at], context))
            return column

        return watched(read, positions, len(records), layout).after(_unmatched(lines, groups, pattern, layout))

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        raise ExecutionError(
            "Regex SerDe doesn't support the serialize() method",
            hint="A pattern can only read. Fill this table with LOAD DATA, and INSERT into another.",
        )


class ContribRegex(Regex):
    """The older SerDe of that name: only strings, but it writes too."""

    def allows(self, type_: DataType) -> bool:
        return type_ == STRING

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        if (template := layout.options.get("output.format.string")) is None:
            raise ExecutionError('Cannot write data into table because "output.format.string" is not specified')
        fields = [printed(column).array.view(BINARY.arrow).fill_null(binary(b"null")) for column in columns]
        parts: list[pa.Array | bytes] = [pa.repeat(binary(b""), len(columns[0]))]
        unnumbered = iter(range(1, len(template) + 1))
        for match in re.finditer(r"%(?:(\d+)\$)?s|%%|[^%]+|%", template):
            is_field = match[0].startswith("%") and match[0].endswith("s")
            number = int(match[1] or next(unnumbered)) if is_field else 1
            if match[0] == "%" or not 1 <= number <= len(fields):
                raise UnsupportedError(f"output.format.string takes only %s and %1$s to %{len(fields)}$s")
            parts.append(fields[number - 1] if is_field else match[0].replace("%%", "%").encode())
        return concatenated(*parts)


def _pattern(layout: Layout) -> str:
    if (pattern := layout.options.get("input.regex")) is None:
        hint = "Add WITH SERDEPROPERTIES ('input.regex' = '...'), with a group for each column."
        raise refused('This table does not have serde property "input.regex"!', hint)
    return ("(?si)" if is_true(layout.options, "input.regex.case.insensitive") else "(?s)") + pattern


def _typed(text: Column, type_: DataType, context: Context) -> Column:
    """Convert text as Java's `valueOf` methods do."""
    if type_ == BOOLEAN:
        return Column(BOOLEAN, pc.equal(pc.ascii_lower(text.array), "true"))
    if type_.is_integral:
        has_point = pc.match_substring(text.array, ".")
        text = Column(STRING, pc.if_else(has_point, pa.scalar(None, STRING.arrow), text.array))
    return parse(text, type_, context) if type_.is_temporal else cast_quietly(text, type_, context)


def _unmatched(lines: Column, groups: Sequence[Column], pattern: str, layout: Layout) -> Notice | None:
    if (valid := groups[0].valid()) is None:
        return None
    candidates = lines.take(np.flatnonzero(~valid))
    missed = candidates.array.filter(pc.invert(regex.matches(candidates, pattern, whole=True).array))
    if not len(missed):
        return None
    text = f"{len(missed):,} of {len(lines):,} lines do not match input.regex whole, so their rows are NULL"
    advice = " In a string, \\d is written '\\\\d'." if len(missed) == len(lines) and "\\" not in pattern else ""
    return misread(layout, "pattern", f"{text}: {shown(missed[0].as_py())}.{advice}")
