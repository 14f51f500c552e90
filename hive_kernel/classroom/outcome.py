"""What running an answer leaves to be judged, and comparing two results by their values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from hive_kernel.classroom.languages import Message
from hive_kernel.commands.result import Result
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.datatypes import ArrayType, DataType, MapType, StructType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.notices import Notice
from hive_kernel.planner.logical.nodes import Scan
from hive_kernel.planner.stages.graph import Stage, StagePlan
from hive_kernel.planner.stages.operators import Operator
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.warehouse.layout.transactional import Folder

# Where an answer starts, so that it can write `staff` or `samples.staff`.
DATABASE = "samples"

# A result that is longer than the solution's by this much is wrong, and is not gone through.
_MAX_SURPLUS = 100_000
# Sums of doubles differ in their last digits with the order in which they are added.
_DIGITS = {"double": 12, "float": 6}


class TableState(NamedTuple):
    table: Table
    partitions: Sequence[str]
    folders: Sequence[Folder]  # of a transactional table, in all its partitions


@dataclass
class Outcome:
    error: HiveError | None = None
    # Whether the exercise's Compare was reached, and so gave the rows or the error.
    is_compared: bool = False
    rows: Result | None = None
    notices: list[Notice] = field(default_factory=list)
    write_plans: list[StagePlan] = field(default_factory=list)
    # Of the last query, and None if the answer has no query.
    query_plans: list[StagePlan] | None = None
    tables: Mapping[str, TableState] = field(default_factory=dict)
    # The size of each file in `dfs/`, by its location.
    files: Mapping[str, int] = field(default_factory=dict)

    @property
    def plans(self) -> list[StagePlan]:
        return self.write_plans + (self.query_plans or [])

    @property
    def stages(self) -> list[Stage]:
        return [stage for plan in self.plans for stage in plan.expected().stages]

    @property
    def operators(self) -> list[Operator]:
        return StagePlan(self.stages).operators()

    @property
    def scans(self) -> list[Scan]:
        return list(dict.fromkeys(each.rows for each in self.operators if isinstance(each.rows, Scan)))


# Comparing two results by their values, whatever the types and the order of the rows.


class Difference(NamedTuple):
    """Positions of the solution's rows that the answer lacks, and of the answer's that should not be."""

    missing: Sequence[int] = ()
    extra: Sequence[int] = ()
    # Why the rows could not be compared one by one.
    mismatch: str | None = None

    def __bool__(self) -> bool:
        return bool(self.missing or self.extra or self.mismatch)


def difference(given: Result | None, wanted: Result | None) -> Difference:
    if wanted is None:
        return Difference()
    if given is None:
        return Difference(mismatch=Message("the answer must end with a query"))
    if list(given.names) == ["Explain"] != list(wanted.names):
        return Difference(mismatch=Message("the answer must end with the query itself, and not with EXPLAIN"))
    if len(given.names) != len(wanted.names):
        count = Message("1 column" if len(given.names) == 1 else "{:,} columns", len(given.names))
        names = ", ".join(wanted.names)
        return Difference(
            mismatch=Message("the answer has {}, and should have {}: {}", count, len(wanted.names), names)
        )
    if given.row_count > wanted.row_count + _MAX_SURPLUS:
        return Difference(mismatch=Message("the answer has {:,} rows, and not {:,}", given.row_count, wanted.row_count))
    given_rows, wanted_rows = keys_of(given.columns), keys_of(wanted.columns)
    found = Difference(_unmatched(wanted_rows, given_rows), _unmatched(given_rows, wanted_rows))
    if found and list(given.names) != list(wanted.names) and set(given.names) == set(wanted.names):
        return Difference(mismatch=Message("the columns should come in this order: {}", ", ".join(wanted.names)))
    return found


def keys_of(columns: Sequence[Column]) -> list[tuple[Hashable, ...]]:
    """For each row, something that is equal where the rows count as the same."""
    return list(zip(*map(_keys, columns), strict=True))


def _unmatched(rows: Sequence[Hashable], others: Sequence[Hashable]) -> list[int]:
    """Each of the others matches one row, so that a repeat counts."""
    left, positions = Counter(others), []
    for position, row in enumerate(rows):
        left[row] -= 1
        if left[row] < 0:
            positions.append(position)
    return positions


def _keys(column: Column) -> list[Hashable]:
    if column.type.is_numeric or not column.type.is_primitive:
        return [_key(value, column.type) for value in column.to_list()]
    return printed(column).to_list()


def _key(value: Any, type_: DataType) -> Hashable:
    if value is None:
        return None
    match type_:
        case ArrayType():
            return tuple(_key(item, type_.element) for item in value)
        case MapType():
            entries = (tuple(entry.values()) for entry in value)
            return frozenset((_key(key, type_.key), _key(item, type_.value)) for key, item in entries)
        case StructType():
            return tuple(map(_key, value.values(), type_.types))
    if not type_.is_numeric:
        return str(value)
    # As text without spare zeros, so that 5, 5.0, 5.00 and '5' are one value.
    digits = f"{Decimal(f'{value:.{_DIGITS[type_.name]}g}' if type_.is_floating else value):f}"
    return "0" if value == 0 else digits.rstrip("0").rstrip(".") if "." in digits else digits
