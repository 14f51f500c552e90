"""JsonSerDe: a JSON object to a line, whose keys name the columns in any case.

pyarrow reads the lines where it can (`typed`), and Python reads all others (`parsed`).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import pyarrow as pa

from hive_kernel.columns.casts import parts_of
from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.datatypes import DataType, UnionType
from hive_kernel.formats.base import FROM_DESERIALIZER, Batch, Layout, SerDeColumn
from hive_kernel.formats.binaries import decoded
from hive_kernel.formats.failures import reading, refused
from hive_kernel.formats.misreads.files import not_utf8
from hive_kernel.formats.misreads.sample import Sample
from hive_kernel.formats.serdes.json_lines import parsed, typed
from hive_kernel.formats.serdes.json_lines.notices import HEAD_BYTES, malformed_line
from hive_kernel.formats.serdes.json_lines.options import Options
from hive_kernel.formats.serdes.json_lines.writing import Writer
from hive_kernel.formats.serdes.rows import RowSerDe
from hive_kernel.formats.spans import Spans


class Json(RowSerDe):
    """HCatalog's, which Hive 3 took in."""

    def options(self, layout: Layout) -> Options:
        return Options.of_hive(layout.options)

    def columns(self, layout: Layout, read_file: Callable[[str], bytes]) -> list[SerDeColumn]:
        self.options(layout)
        for type_ in layout.types:
            _check_type(type_)
        return [SerDeColumn(*column, FROM_DESERIALIZER) for column in zip(layout.names, layout.types, strict=True)]

    def diagnose(self, sample: Sample, layout: Layout) -> None:
        """Refuses an array before any memory is claimed for it: its one line may be the whole of a large file."""
        start, end = sample.lines.starts[0], sample.lines.ends[0]
        head = sample.lines.data[start : min(end, start + HEAD_BYTES)].strip()
        if head.startswith(b"[") and not self.options(layout).ignores_malformed:
            with reading(sample.path, "JsonSerDe"):
                raise malformed_line(head)

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        positions = layout.positions(names)
        arguments = records, positions, layout, self.options(layout), context
        if not len(records) or records.data.isascii() or not decoded(records.whole())[1]:
            return typed.read(*arguments) or parsed.read(*arguments)
        garbled = not_utf8(records.to_array(), layout, layout.names[min(positions)]) if positions else None
        return parsed.read(*arguments).after(garbled)

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        for type_ in layout.types:
            _check_type(type_)
        return Writer(layout, self.options(layout)).lines(columns)


class OpenxJson(Json):
    """The OpenX project's, which has more properties."""

    def options(self, layout: Layout) -> Options:
        return Options.of_openx(layout.options)


def _check_type(type_: DataType) -> None:
    if isinstance(type_, UnionType):
        raise refused(f"JsonSerDe does not support {type_}")
    for part in () if type_.is_primitive else parts_of(type_):
        _check_type(part)
