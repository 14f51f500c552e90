"""Finding rows by their values, and saying where a row that is not found may lie."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column, known
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.core.datatypes import DATE, TIMESTAMP
from hive_kernel.core.wording import counted, first_few
from hive_kernel.display.markup import visible
from hive_kernel.display.tables import Row
from hive_kernel.executor.profiling.steps import TaskRows
from hive_kernel.planner.stages.operators import Operator
from hive_kernel.storage.metastore.partitions import partition_name

_PART_OF_A_NUMBER = re.compile(r"[-+.: \de]*|-?[infinity]+|[nan]+")


class Found(NamedTuple):
    mask: Mask
    is_exact: bool


def find(rows: TaskRows, wanted: str) -> Found:
    """The rows with this value, or if there are none, those with it inside a value. Case is ignored.

    `name=value` looks in one column. NULL finds NULLs, and a value in quotes is text, so '' is the empty string.
    """
    name, equals, value = (part.strip() for part in visible(wanted).partition("="))
    named = [
        column
        for own, column in zip(rows.names, rows.columns, strict=True)
        if equals and name.lower() in (own.lower(), own.lower().partition(".")[2])
    ]
    value = value if named else visible(wanted).strip()
    columns, nothing = named or rows.columns, np.zeros(len(rows.numbers), np.bool_)
    if value.upper() == "NULL":
        return Found(reduce(np.logical_or, (~known(column) for column in columns), nothing), True)
    is_quoted = len(value) > 1 and value[0] == value[-1] == "'"
    value = (value[1:-1] if is_quoted else value).lower()
    texts = [pc.utf8_lower(printed(column).array) for column in columns if _may_print(column, value)]
    exact = reduce(np.logical_or, (_mask(pc.equal(each, value)) for each in texts), nothing)
    if exact.any() or is_quoted:
        return Found(exact, True)
    return Found(reduce(np.logical_or, (_mask(pc.match_substring(each, value)) for each in texts), nothing), False)


def same_row(rows: TaskRows, number: int, others: TaskRows) -> int | None:
    """The number among `others` of a row with the same values as this one. Of several, its own number is preferred."""
    if list(rows.names) != list(others.names):
        return None
    [row] = values_at(rows.columns, np.flatnonzero(rows.numbers == number))
    is_same = np.ones(len(others.numbers), np.bool_)
    for value, column in zip(row, others.columns, strict=True):
        text = printed(column).array
        is_same &= _mask(pc.is_null(text) if value is None else pc.equal(text, value))
    numbers = others.numbers[is_same]
    return number if number in numbers else next(map(int, numbers), None)


def values_at(columns: Sequence[Column], positions: Indices) -> list[Row]:
    """As Hive prints them. A row may have no columns, as under count(*)."""
    texts = [printed(column.take(positions)).to_list() for column in columns]
    return [tuple(each[at] for each in texts) for at in range(len(positions))]


def unread(operator: Operator) -> Iterator[str]:
    """The parts of its table that a scan leaves out, whose rows are in no step."""
    if (scan := operator.scan) is None:
        return
    if partitions := scan.skipped_partitions:
        names = first_few([partition_name(scan.table, each.values) for each in partitions], 2)
        yield f"{counted(len(partitions), 'pruned partition')} ({names})"
    if buckets := scan.skipped_buckets:
        yield f"{counted(len(buckets), 'skipped bucket file')} ({first_few([each.file.path.name for each in buckets])})"
    if stripes := operator.counted and operator.counted.skipped_stripes:
        yield f"{counted(stripes.stripes, 'skipped stripe')} with {counted(stripes.rows, 'row')}, which fail the filter"
    if scan.size_sample:
        yield "the rows that TABLESAMPLE leaves out"


def _may_print(column: Column, text: str) -> bool:
    """Printing is most of a search's work, and a number or a date has few letters."""
    return not (column.type.is_numeric or column.type in (DATE, TIMESTAMP)) or bool(_PART_OF_A_NUMBER.fullmatch(text))


def _mask(tests: pa.Array) -> Mask:
    mask: Mask = pc.fill_null(tests, False).to_numpy(zero_copy_only=False)
    return mask
