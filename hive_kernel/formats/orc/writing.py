"""Writing ORC. pyarrow writes a file on one thread, so each stripe is made as a file, and these are joined."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
from pyarrow import orc

from hive_kernel.columns.column import Column
from hive_kernel.columns.times.moments import Moments
from hive_kernel.errors import ExecutionError
from hive_kernel.formats.base import Layout
from hive_kernel.formats.orc.files import INDEX_STRIDE, USER_METADATA, File, Stripe
from hive_kernel.formats.orc.statistics import TIMESTAMPS, merged_statistics
from hive_kernel.formats.orc.timestamps import UNSIGNED_MARK, TimestampWriter
from hive_kernel.formats.to_arrow import fits_arrow, instants_in, table_of
from hive_kernel.memory.claims import claim
from hive_kernel.threads import in_threads

STRIPE_BYTES = 2**24  # as Arrow holds the rows
_COPIES_OF_A_STRIPE = 3
_NEVER_FULL = 2**40


class Writer:
    def __init__(self, layout: Layout, compression: str) -> None:
        self._layout, self._compression = layout, compression

    def file(self, columns: Sequence[Column]) -> Iterable[bytes | memoryview]:
        if not all(map(_suits_pyarrow, instants_in(columns))):
            spliced = list(self._spliced(columns))
            files = [file for file, _ in spliced]
            # pyarrow saw only whole seconds, so no reader may skip rows by the ranges that it found.
            changes = merged_statistics(files, without=[TIMESTAMPS]) | {INDEX_STRIDE: [0]}
            changes[USER_METADATA] = [UNSIGNED_MARK]
            return files[0].remade([stripe for _, stripe in spliced], changes)
        table = table_of(self._layout, columns)
        parts = self._parts(table, _rows_in_a_stripe(table))
        if len(parts) == 1:
            return [memoryview(parts[0])]
        joined = list(map(_opened, parts))
        statistics = b"".join(file.stripe_statistics for file in joined)
        return joined[0].remade((file.stripe(0) for file in joined), merged_statistics(joined), statistics)

    def _spliced(self, columns: Sequence[Column]) -> Iterator[tuple[File, Stripe]]:
        """Stripes whose seconds and nanoseconds were written apart, each with the file that describes it."""
        if (times := TimestampWriter.fitting(list(map(Moments.counted_in, instants_in(columns))))) is None:
            if (length := len(columns[0])) == 1:
                raise ExecutionError(
                    "ORC cannot hold a row with a timestamp in the last second of every hour of 1969's last afternoon",
                    hint="Store the table as PARQUET.",
                )
            for half in (0, length // 2), (length // 2, length):
                yield from self._spliced([column.slice(*half) for column in columns])
            return
        export = partial(table_of, self._layout, columns)
        rows = _rows_in_a_stripe(table := export(times.seconds))
        seconds, nanoseconds = (map(_opened, self._parts(own, rows)) for own in (table, export(times.nanoseconds)))
        for file, twin in zip(seconds, nanoseconds, strict=True):
            yield file, times.spliced(file, twin)

    def _parts(self, table: pa.Table, rows: int) -> list[pa.Buffer]:
        slices = (table.slice(start, rows) for start in range(0, max(len(table), 1), rows))
        return in_threads(self._part, slices)

    def _part(self, table: pa.Table) -> pa.Buffer:
        with claim(_COPIES_OF_A_STRIPE * table.nbytes):
            orc.write_table(
                table,
                stream := pa.BufferOutputStream(),
                compression=self._compression,
                stripe_size=_NEVER_FULL,
                dictionary_key_size_threshold=0.8,
            )
        return stream.getvalue()


def _opened(part: pa.Buffer) -> File:
    return File(pa.BufferReader(part))


def _rows_in_a_stripe(table: pa.Table) -> int:
    return int(len(table) // (table.nbytes // STRIPE_BYTES + 1) + 1)


def _suits_pyarrow(instants: Column) -> bool:
    """Whether no time before 1970 has a fraction, and one of Arrow's units holds every time."""
    moments = Moments.counted_in(instants)
    return not np.any(moments.nanos * (moments.seconds < 0)) and fits_arrow(instants)
