"""Fetching a finished statement's rows, a page at a time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import concatenate
from hive_kernel.context import Context
from hive_kernel.datatypes import STRING, DataType
from hive_kernel.notices import Notice
from hive_kernel.remote.operation import PAGE_ROWS, Operation
from hive_kernel.remote.results import Fetched, cut_at
from hive_kernel.remote.schemas import described_types
from hive_kernel.remote.values import MisfitError, received, typed

Page = Sequence[Column]


class Reader:
    def __init__(
        self, operation: Operation, nested_types: Mapping[int, DataType], context: Context, from_spark: bool
    ) -> None:
        self._operation, self._context, self._from_spark = operation, context, from_spark
        descriptions = operation.descriptions()
        self._names = [description.columnName for description in descriptions]
        self._types = [nested_types.get(at, type_) for at, type_ in enumerate(described_types(descriptions))]

    def pages(self, most: int | None = None) -> Iterator[Page]:
        rows = 0
        while rows != most and (sent := self._operation.page(min(PAGE_ROWS, most - rows) if most else PAGE_ROWS)):
            page = [received(values, type_ or STRING) for values, type_ in zip(sent, self._types, strict=True)]
            if most:
                page = [column.slice(0, most - rows) for column in page]
            rows += len(page[0])
            if most and self._context.on_progress:
                self._context.on_progress(rows, most)
            yield page

    def capped(self, most: int) -> Fetched:
        """The first `most` rows, or all of them if that is 0."""
        result = self.result(list(self.pages(most if most > 0 else None)))
        if result.row_count == most > 0 and self._operation.page(1):
            result.is_cut, result.notices = True, [cut_at(most), *result.notices]
        return result

    def result(self, pages: Sequence[Page]) -> Fetched:
        columns, notices = [], []
        for at, (name, type_) in enumerate(zip(self._names, self._types, strict=True)):
            column = concatenate([page[at] for page in pages]) if pages else Column.of(type_ or STRING, [])
            if type_ is None:
                notices.append(Notice(f"The server did not tell what {name} is made of, so it is left as text."))
            elif column.type != type_:
                try:
                    column = typed(column, type_, self._context, from_spark=self._from_spark)
                except MisfitError:
                    notices.append(Notice(f"A value of {name} cannot be read as {type_}, so all are left as text."))
            columns.append(column)
        return Fetched(names=self._names, columns=columns, notices=notices)
