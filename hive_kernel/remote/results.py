"""Fetching a statement's rows from a server, a page at a time, as the columns that a local statement gives."""

from __future__ import annotations

import json
import re
import warnings
from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from hive_kernel.commands.result import Result
from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.nested import lists_of, structs_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, STRING, VOID, ArrayType, DataType, MapType, StructType, UnionType
from hive_kernel.core.notices import Notice
from hive_kernel.remote.connection import PAGE_ROWS, Operation
from hive_kernel.remote.schemas import described_types
from hive_kernel.storage.formats.arrays import decoded

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = "hive_kernel.remote.max.rows"

Page = Sequence[Column]

# Objects stay pairs and numbers stay text, so that no key and no digit is lost.
_JSON = json.JSONDecoder(object_pairs_hook=tuple, parse_int=str, parse_float=str, parse_constant=str)
# Hive leaves a map's keys bare unless they are text: {1:"a",null:"b"}.
_STRING_OR_BARE_KEY = re.compile(r'"(?:\\.|[^"\\])*+"|(?<=[{,])([^\[\]{},:"]++)(?=:)')
_NULL_KEY = "\ud800"  # Half of a surrogate pair, which no text from a server holds.


@dataclass(repr=False, kw_only=True)
class Fetched(Result):
    """A query's rows, which stop at the limit on fetching if `is_cut`."""

    is_cut: bool = False

    @property
    def is_listing(self) -> bool:
        return False

    def to_pandas(self) -> pd.DataFrame:
        if self.is_cut:  # A DataFrame has no place for a notice.
            warnings.warn(str(_cut_at(self.row_count)), stacklevel=2)
        return super().to_pandas()


def _cut_at(rows: int) -> Notice:
    text = f"Only the first {rows:,} rows were fetched; the server has more. This fetches them all:"
    return Notice(text, f"SET {MAX_ROWS}=0;")


class Reader:
    def __init__(
        self, operation: Operation, nested_types: Mapping[int, DataType], context: Context, from_spark: bool
    ) -> None:
        self._operation, self._context, self._from_spark = operation, context, from_spark
        descriptions = operation.descriptions()
        self._names = [description.columnName for description in descriptions]
        self._types = [nested_types.get(at, type_) for at, type_ in enumerate(described_types(descriptions))]

    def pages(self, limit: int | None = None) -> Iterator[Page]:
        rows = 0
        while rows != limit and (sent := self._operation.page(min(PAGE_ROWS, limit - rows) if limit else PAGE_ROWS)):
            page = [decode_page(values, type_ or STRING) for values, type_ in zip(sent, self._types, strict=True)]
            if limit:
                page = [column.slice(0, limit - rows) for column in page]
            rows += len(page[0])
            if limit and self._context.on_progress:
                self._context.on_progress(rows, limit)
            yield page

    def capped(self, limit: int) -> Fetched:
        """The first `limit` rows, or all of them if that is 0."""
        result = self.result(list(self.pages(limit if limit > 0 else None)))
        if result.row_count == limit > 0 and self._operation.page(1):
            result.is_cut, result.notices = True, [_cut_at(limit), *result.notices]
        return result

    def result(self, pages: Sequence[Page]) -> Fetched:
        columns, notices = [], []
        for at, (name, type_) in enumerate(zip(self._names, self._types, strict=True)):
            column = concatenate([page[at] for page in pages]) if pages else Column.of(type_ or STRING, [])
            if type_ is None:
                notices.append(Notice(f"The server did not tell what {name} is made of, so it is left as text."))
            elif column.type != type_:
                try:
                    column = parse_column(column, type_, self._context, from_spark=self._from_spark)
                except TypeMismatchError:
                    notices.append(Notice(f"A value of {name} cannot be read as {type_}, so all are left as text."))
            columns.append(column)
        return Fetched(names=self._names, columns=columns, notices=notices)


# Decoding a server's values.


class TypeMismatchError(ValueError):
    """Text that does not hold a value of the type that the server named."""


def decode_page(sent: Any, type_: DataType) -> Column:
    """A page of one column, as Thrift carries it: a STRING, unless it is a number, a boolean or binary."""
    count = len(sent.values)
    if type_ == VOID:
        return Column.of(VOID, [None] * count)
    # The bits may stop after the last NULL.
    bits = np.frombuffer(sent.nulls.ljust(count // 8 + 1, b"\0"), np.uint8)
    nulls = np.unpackbits(bits, count=count, bitorder="little").view(np.bool_)
    if type_ != BINARY and isinstance(sent.values[0], bytes | str):
        return decoded(pa.array(sent.values, BINARY.arrow, mask=nulls))[0]
    return Column(type_, pa.array(sent.values, type_.arrow, mask=nulls))


def parse_column(column: Column, type_: DataType, context: Context, *, from_spark: bool = False) -> Column:
    """What `decode_page` gave, as its own type. Raises TypeMismatchError rather than turn a value into NULL."""
    if type_.is_primitive:
        return _primitive(column, type_, context)
    values = [None if text is None else _parsed(text) for text in column.to_list()]
    return _Builder(context, from_spark).column(values, type_)


def _primitive(text: Column, type_: DataType, context: Context) -> Column:
    column = cast_quietly(text, type_, context)
    if column.array.null_count > text.array.null_count:
        raise TypeMismatchError
    return column


def _parsed(text: str) -> Any:
    try:
        return _JSON.decode(text)
    except ValueError:
        pass
    try:
        return _JSON.decode(_STRING_OR_BARE_KEY.sub(_quoted_key, text))
    except ValueError:
        raise TypeMismatchError from None


def _quoted_key(match: re.Match[str]) -> str:
    return match[0] if match[1] is None else json.dumps(_NULL_KEY if match[1] == "null" else match[1])


class _Builder:
    """Parsed JSON as a column, one level of nesting at a time."""

    def __init__(self, context: Context, from_spark: bool) -> None:
        self._context, self._from_spark = context, from_spark

    def column(self, values: Sequence[Any], type_: DataType) -> Column:
        shape = (str, bool) if type_.is_primitive else list if isinstance(type_, ArrayType) else tuple
        if not all(value is None or isinstance(value, shape) for value in values):
            raise TypeMismatchError
        if type_.is_primitive:
            return self._leaves(values, type_)
        valid = np.array([value is not None for value in values], np.bool_)
        if isinstance(type_, StructType | UnionType):
            return structs_of(type_, self._fields(values, type_), valid)
        sizes = np.array([len(value or ()) for value in values], np.int64)
        items = [item for value in values for item in value or ()]
        if isinstance(type_, ArrayType):
            return lists_of(type_, self.column(items, type_.element), sizes, valid)
        assert isinstance(type_, MapType)
        keys = self.column([None if key == _NULL_KEY else key for key, _ in items], type_.key)
        entries = structs_of(type_.entry, [keys, self.column([value for _, value in items], type_.value)])
        return lists_of(type_, entries, sizes, valid)

    def _fields(self, values: Sequence[Any], type_: StructType | UnionType) -> list[Column]:
        rows = [{name.lower(): member for name, member in value or ()} for value in values]
        if isinstance(type_, UnionType):
            rows = [{"tag": tag, f"field{tag}": row[tag]} if (tag := min(row, default="")) else {} for row in rows]
            type_ = type_.layout
        if any(len(row) > len(type_.names) for row in rows):
            raise TypeMismatchError
        fields = zip(type_.names, type_.types, strict=True)
        return [self.column([row.get(name.lower()) for row in rows], own) for name, own in fields]

    def _leaves(self, values: Sequence[Any], type_: DataType) -> Column:
        texts = [str(value) if isinstance(value, bool) else value for value in values]
        if type_ == BINARY:
            if not self._from_spark and any(text is not None for text in texts):
                raise TypeMismatchError  # Hive prints the bytes bare, so where they end is a guess.
            try:
                return Column.of(BINARY, [text and b64decode(text, validate=True) for text in texts])
            except ValueError:
                raise TypeMismatchError from None
        return _primitive(Column.of(STRING, texts), type_, self._context)
