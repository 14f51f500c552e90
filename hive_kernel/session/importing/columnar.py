"""Parquet and ORC, which name their own columns and types."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.dataset

from hive_kernel.compute.casts.pandas_bridge import from_arrow
from hive_kernel.core.datatypes import DataType
from hive_kernel.session.importing.options import FileImportError, Options
from hive_kernel.session.importing.source import Selected, Source, column_names
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.storage.formats.errors import reading
from hive_kernel.storage.formats.from_arrow import ARROW_ERRORS


def read_columnar(path: Path, stored_as: str, options: Options) -> Source:
    options.require_only(f"a file in the {stored_as} format")
    with reading(path, stored_as, *ARROW_ERRORS):
        file = pyarrow.dataset.dataset(path, format=stored_as.lower())
        row_count = file.count_rows()
    if not file.schema:
        raise FileImportError("The file is empty")
    own, renamed = list(file.schema), _renamed(list(file.schema))
    wanted = pa.schema(_readable(renamed))

    def raw_rows() -> pa.Table:
        with reading(path, stored_as, *ARROW_ERRORS):
            columns = zip(file.to_table().columns, renamed, strict=True)
            arrays = [pa.chunked_array([each.view(new.type) for each in old.chunks], new.type) for old, new in columns]
            return pa.table(arrays, wanted.names).cast(wanted)

    obstacle = None
    if str(pa.struct(own)).lower() != str(pa.struct(renamed)).lower():
        obstacle = "Hive finds a column by its name, and some of these are not names that it takes"
    elif wanted.types != [field.type for field in renamed]:
        obstacle = "Hive lacks some of its types"
    return Source(
        {field.name: _hive_type(field) for field in wanted},
        [Selected(name, backticked_if_needed(name)) for name in wanted.names],
        row_count,
        raw_rows,
        storage=f"STORED AS {stored_as}",
        obstacle=obstacle,
    )


def _renamed(fields: Sequence[pa.Field]) -> list[pa.Field]:
    names = column_names(field.name for field in fields)
    return [_changed_inside(field.with_name(name), _renamed) for field, name in zip(fields, names, strict=True)]


def _readable(fields: Sequence[pa.Field]) -> list[pa.Field]:
    """With text for a time of day and for a column of only NULLs, and a count for a duration."""

    def readable(field: pa.Field) -> pa.Field:
        if pa.types.is_time(field.type) or pa.types.is_null(field.type):
            return field.with_type(pa.string())
        return field.with_type(pa.int64()) if pa.types.is_duration(field.type) else _changed_inside(field, _readable)

    return list(map(readable, fields))


def _changed_inside(field: pa.Field, change: Callable[[Sequence[pa.Field]], list[pa.Field]]) -> pa.Field:
    arrow = field.type
    if pa.types.is_struct(arrow):
        return field.with_type(pa.struct(change(list(arrow))))
    if pa.types.is_list(arrow) or pa.types.is_large_list(arrow):
        list_of = pa.list_ if pa.types.is_list(arrow) else pa.large_list
        return field.with_type(list_of(*change([arrow.value_field])))
    return field


def _hive_type(field: pa.Field) -> DataType:
    arrow = field.type.storage_type if isinstance(field.type, pa.BaseExtensionType) else field.type
    try:
        return from_arrow(pa.nulls(0, pa.binary() if pa.types.is_fixed_size_binary(arrow) else arrow)).type
    except TypeError as error:
        raise FileImportError(f"The column {field.name} has no Hive type: {error}") from None
