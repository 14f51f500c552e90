"""Fetching a statement's rows from a server, a page at a time, as the columns that a local statement gives."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING, DataType
from hive_kernel.core.notices import Notice
from hive_kernel.remote.operation import PAGE_ROWS, Operation
from hive_kernel.remote.values import TypeMismatchError, decode_page, described_types, parse_column

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = "hive_kernel.remote.max.rows"

Page = Sequence[Column]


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

    def pages(self, limit: int = sys.maxsize) -> Iterator[Page]:
        """Until there are `limit` rows. A server may send more than it is asked for."""
        rows = 0
        while rows < limit and (sent := self._operation.page(min(PAGE_ROWS, limit - rows))):
            yield [decode_page(values, type_ or STRING) for values, type_ in zip(sent, self._types, strict=True)]
            rows += len(sent[0].values)
            if limit < sys.maxsize and self._context.on_progress:
                self._context.on_progress(min(rows, limit), limit)

    def capped(self, limit: int) -> Fetched:
        """The first `limit` rows, or all of them if that is 0."""
        result = self.result(list(self.pages(limit + 1) if limit > 0 else self.pages()))
        if result.row_count > limit > 0:
            result.columns = [column.slice(0, limit) for column in result.columns]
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
