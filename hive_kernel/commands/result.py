"""What a statement gives back."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import pyarrow.compute as pc

from hive_kernel.compute.casts.pandas_bridge import to_arrow, to_pandas
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.text_bytes import fixed_text
from hive_kernel.core.memory import reserve, within_memory
from hive_kernel.core.notices import Notice
from hive_kernel.core.tuning import tuning
from hive_kernel.core.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_NULL_AS_TEXT = pc.JoinOptions(null_handling="replace", null_replacement="NULL")
_COPIES_PER_BATCH = 4


@dataclass
class Statistics:
    """What running a statement took."""

    seconds: float = 0
    jobs: int | None = None
    partitions_read: int = 0
    partitions_total: int = 0
    server: str | None = None  # where it ran, unless that was here
    spilled_bytes: int = 0  # written to disk for a while, for lack of memory


@dataclass(repr=False)
class Result:
    """A statement's rows, if it has any, and the notices that it gave."""

    names: Sequence[str] = ()
    columns: Sequence[Column] = ()
    # What a statement without rows did, in a few words: "Loaded 1 file into default.staff".
    summary: str | None = None
    notices: Sequence[Notice] = ()
    statistics: Statistics = field(default_factory=Statistics)
    # Hive's own layout for a listing such as DESCRIBE, where it is not just the cells with tabs between.
    layout: Sequence[str] | None = None
    # A query's names as it wrote them, with `staff.name` for a column that it named so, or took by a `*`.
    qualified_names: Sequence[str] = ()

    @classmethod
    def listing(cls, names: Sequence[str], rows: Iterable[Sequence[str | None]], **fields: Any) -> Self:
        """A result of strings, as SHOW and DESCRIBE give."""
        cells = list(zip(*rows, strict=True)) or [()] * len(names)
        return cls(names, [Column.of_texts(column) for column in cells], **fields)

    @property
    def schema(self) -> list[tuple[str, str]]:
        """Each column's name and Hive type."""
        return [(name, str(column.type)) for name, column in zip(self.names, self.columns, strict=True)]

    @property
    def row_count(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def is_listing(self) -> bool:
        """Whether the rows are those of a command such as SHOW, and not of a query."""
        return self.statistics.jobs is None

    @within_memory()
    def to_text(self) -> str:
        """What Hive's command line prints: a line for each row, with tabs between the values."""
        batches = list(self.text_in_batches())
        with reserve(sum(map(sys.getsizeof, batches))):
            return "".join(batches)

    def text_in_batches(self) -> Iterator[str]:
        """The same text in batches, so that output starts at once and the whole text is never in memory."""
        if self.layout is not None:
            yield "".join(f"{line}\n" for line in self.layout)
        elif self.row_count > tuning.printed_rows_per_batch:
            for start in range(0, self.row_count, tuning.printed_rows_per_batch):
                yield _lines([column.slice(start, start + tuning.printed_rows_per_batch) for column in self.columns])
        elif self.row_count:
            yield _lines(self.columns)

    @within_memory()
    def to_pandas(self) -> pd.DataFrame:
        """A DataFrame that loses nothing: nullable integers, decimals and nested values are kept."""
        return to_pandas(self.names, self.columns)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        """Each row as Python's values, which are made a batch at a time."""
        for start in range(0, self.row_count, step := tuning.printed_rows_per_batch):
            arrays = (to_arrow(column.slice(start, start + step)) for column in self.columns)
            yield from zip(*(array.to_pylist(maps_as_pydicts="lossy") for array in arrays), strict=True)

    def __repr__(self) -> str:
        if not self.columns:
            return f"<Result: {self.summary or 'OK'}>"
        return f"<Result: {counted(self.row_count, 'row')} of {', '.join(self.names)}>"


def _lines(columns: Sequence[Column]) -> str:
    cells = list(map(printed, columns))
    arrays = [column.array for column in cells]
    with reserve(_COPIES_PER_BATCH * sum(array.nbytes for array in arrays)):
        lines = pc.binary_join_element_wise(*arrays, fixed_text("\t"), options=_NULL_AS_TEXT)
        return "\n".join(lines.to_pylist()) + "\n"
