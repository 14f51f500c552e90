"""Writing ORC. pyarrow writes a file on one thread, so each stripe is made as a file, and these are joined."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import orc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.java.times.calendar import PROLEPTIC, Calendar
from hive_kernel.compute.java.times.moments import Moments
from hive_kernel.core.errors import ExecutionError, UnsupportedError
from hive_kernel.core.memory import reserve
from hive_kernel.core.threads import parallel_map
from hive_kernel.storage.formats.base import Layout, drained
from hive_kernel.storage.formats.orc.footers import (
    CALENDAR,
    INDEX_STRIDE,
    PROLEPTIC_GREGORIAN,
    STATISTICS,
    USER_METADATA,
    File,
    Stripe,
)
from hive_kernel.storage.formats.orc.statistics import (
    BINARIES,
    COUNT,
    DATES,
    DECIMALS,
    DOUBLES,
    HAS_NULL,
    INTEGERS,
    STRINGS,
    TIMESTAMPS,
    TRUTHS,
)
from hive_kernel.storage.formats.orc.timestamps import UNSIGNED_MARK, TimestampWriter
from hive_kernel.storage.formats.protobuf import (
    Message,
    number_in,
    parse,
    read_varint,
    serialize,
    varint,
    zigzag_decode,
)
from hive_kernel.storage.formats.stripes import StripeLimits
from hive_kernel.storage.formats.to_arrow import fits_arrow, instants_in, table_of

Rules = dict[int, Callable[[list[Any]], Any]]  # how each field of a message is merged
Metadata = Callable[[Sequence[int]], Mapping[str, str]]  # for the footer, given the length of each stripe

STRIPE_BYTES = 2**24  # as Arrow holds the rows
_COPIES_PER_STRIPE = 3
_NEVER_FULL = 2**40


class Writer:
    def __init__(
        self,
        layout: Layout,
        compression: str,
        calendar: Calendar,
        limits: StripeLimits,
        metadata: Metadata | None = None,
    ) -> None:
        self._limits = limits
        self._layout, self._compression, self._calendar, self._metadata = layout, compression, calendar, metadata

    def file(self, columns: Sequence[Column]) -> Iterable[bytes | memoryview]:
        named: Message = {CALENDAR: [PROLEPTIC_GREGORIAN]} if self._calendar is PROLEPTIC else {}
        if not all(map(_suits_pyarrow, instants_in(columns, self._calendar))):
            spliced = list(self._spliced(columns))
            files = [file for file, _ in spliced]
            changes = _spliced_footer(files, self._items([stripe.rows for _, stripe in spliced]))
            return files[0].rebuild([stripe for _, stripe in spliced], changes | named)
        table = table_of(self._layout, columns, self._calendar)
        parts = self._parts(table, self._limits.rows_per_stripe(table))
        if len(parts) == 1 and not named and not self._metadata:
            return [memoryview(parts[0])]
        files = list(map(_open, parts))
        statistics = b"".join(file.stripe_statistics for file in files)
        stripes = (file.stripe(0) for file in files if len(table))
        named[USER_METADATA] = self._items([file.extent(0)[1] for file in files if len(table)])
        return files[0].rebuild(stripes, _merged_statistics(files) | named, statistics)

    def _items(self, stripe_lengths: Sequence[int]) -> list[int | bytes]:
        return _items_of(self._metadata(stripe_lengths) if self._metadata else {})

    def _spliced(self, columns: Sequence[Column]) -> Iterator[tuple[File, Stripe]]:
        """Stripes whose seconds and nanoseconds were written separately, each with the file that describes it."""
        if (
            times := TimestampWriter.fitting(list(map(Moments.counted_in, instants_in(columns, self._calendar))))
        ) is None:
            if (length := len(columns[0])) == 1:
                raise ExecutionError(
                    "ORC cannot hold a row with a timestamp in the last second of every hour of 1969's last afternoon",
                    hint="Store the table as PARQUET.",
                )
            for half in (0, length // 2), (length // 2, length):
                yield from self._spliced([column.slice(*half) for column in columns])
            return
        export = partial(table_of, self._layout, columns, self._calendar)
        rows = self._limits.rows_per_stripe(table := export(times.seconds))
        seconds, nanoseconds = (map(_open, self._parts(own, rows)) for own in (table, export(times.nanoseconds)))
        for file, fractions in zip(seconds, nanoseconds, strict=True):
            yield file, times.spliced(file, fractions)

    def _parts(self, table: pa.Table, rows: int) -> list[pa.Buffer]:
        slices = (table.slice(start, rows) for start in range(0, max(len(table), 1), rows))
        return parallel_map(self._part, slices)

    def _part(self, table: pa.Table) -> pa.Buffer:
        if any(_has_union_under_null(chunk) for column in table.columns for chunk in column.chunks):
            hint = "Give the STRUCT a value, or store it in another format."
            raise UnsupportedError("Writing a UNIONTYPE inside a STRUCT that is NULL to ORC is not built", hint=hint)
        with reserve(_COPIES_PER_STRIPE * table.nbytes):
            orc.write_table(
                table,
                stream := pa.BufferOutputStream(),
                compression=self._compression,
                stripe_size=_NEVER_FULL,
                dictionary_key_size_threshold=0.8,
            )
        return stream.getvalue()


def joined(
    pieces: Sequence[Path], join_metadata: Callable[[Sequence[Mapping[str, str]]], Mapping[str, str]] | None
) -> Iterator[bytes | memoryview]:
    """One file with the stripes of several that a `Writer` made, as Hive's own merge of ORC files does it."""
    files, statistics = [], []
    for piece in pieces:
        with pa.OSFile(str(piece)) as source:
            files.append(file := File(source))
            statistics.append(file.stripe_statistics)
    whole = (_open(pa.py_buffer(drained(piece))) for piece in pieces)
    stripes = (file.stripe(number) for file in whole for number in range(file.stripe_count))
    items = _items_of(join_metadata(list(map(_entries_of, files))) if join_metadata else {})
    if any(UNSIGNED_MARK in file.footer.get(USER_METADATA, []) for file in files):
        return files[0].rebuild(stripes, _spliced_footer(files, items))
    return files[0].rebuild(stripes, _merged_statistics(files) | {USER_METADATA: items}, b"".join(statistics))


def _items_of(entries: Mapping[str, str]) -> list[int | bytes]:
    return [serialize({1: [name.encode()], 2: [value.encode()]}) for name, value in entries.items()]


def _entries_of(file: File) -> dict[str, str]:
    items = (parse(item) for item in file.footer.get(USER_METADATA, []) if item != UNSIGNED_MARK)
    return {item[1][0].decode(): item[2][0].decode() for item in items}


def _spliced_footer(files: Sequence[File], items: Sequence[int | bytes]) -> Message:
    """pyarrow saw only whole seconds, so no reader may skip rows by the ranges that it found."""
    return _merged_statistics(files, without=[TIMESTAMPS]) | {INDEX_STRIDE: [0], USER_METADATA: [UNSIGNED_MARK, *items]}


def _has_union_under_null(array: pa.Array, is_under_null: bool = False) -> bool:
    """pyarrow would abort the process."""
    if pa.types.is_struct(array.type) or pa.types.is_union(array.type):
        if is_under_null and pa.types.is_union(array.type):
            return True
        members = (array.field(at) for at in range(array.type.num_fields))
        return any(_has_union_under_null(each, is_under_null or array.null_count > 0) for each in members)
    return pa.types.is_nested(array.type) and _has_union_under_null(array.values)


def _range(key: Callable[[Any], Any] | None = None, first: int = 1) -> Rules:
    return {first: partial(min, key=key), first + 1: partial(max, key=key)}


# The sums of integers and decimals may overflow, so readers do without them.
_RULES: dict[int, Rules] = {
    INTEGERS: _range(zigzag_decode),
    DOUBLES: _range() | {3: sum},
    STRINGS: _range() | {3: sum},
    TRUTHS: {1: lambda counts: varint(sum(read_varint(count, 0)[0] for count in counts))},
    DECIMALS: _range(lambda text: Decimal(text.decode())),
    DATES: _range(zigzag_decode),
    BINARIES: {1: sum},
    TIMESTAMPS: _range(zigzag_decode, first=3),
}


def _merged_statistics(files: Sequence[File], without: Collection[int] = ()) -> Message:
    """The footer's statistics for all of these files together, `without` some kinds."""
    columns = zip(*(map(parse, file.footer[STATISTICS]) for file in files), strict=True)
    return {STATISTICS: [serialize(_merged(parts, without)) for parts in columns]}


def _merged(parts: Sequence[Message], without: Collection[int]) -> Message:
    merged: Message = {
        COUNT: [sum(number_in(part, COUNT) for part in parts)],
        HAS_NULL: [max(number_in(part, HAS_NULL) for part in parts)],
    }
    filled = [part for part in parts if number_in(part, COUNT)] or parts
    for kind, rules in _RULES.items():
        if kind not in without and all(kind in part for part in filled):
            own = [parse(part[kind][0]) for part in filled]
            known = [field for field in rules if all(field in each for each in own)]
            merged[kind] = [serialize({field: [rules[field]([each[field][0] for each in own])] for field in known})]
    return merged


def _open(part: pa.Buffer) -> File:
    return File(pa.BufferReader(part))


def _suits_pyarrow(instants: Column) -> bool:
    """Whether no time before 1970 has a fraction, and one of Arrow's units holds every time."""
    moments = Moments.counted_in(instants)
    return not np.any(moments.nanos * (moments.seconds < 0)) and fits_arrow(instants)
