"""Hive's operators, and what EXPLAIN ANALYZE counts at them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, NamedTuple

from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.planner.logical.hive_settings import Reducers
from hive_kernel.planner.logical.join_strategy import JoinGroup, JoinStrategy
from hive_kernel.planner.logical.nodes import Aggregate, Plan, Scan, Sink, SortKey

if TYPE_CHECKING:
    from hive_kernel.planner.stages.graph import Stage

# What EXPLAIN prints: labels to text, or to more of the same. A label that ends with a colon has its value on its line.
Attributes = Mapping[str, Any]


class OperatorKind(Enum):
    """Each value is the name that EXPLAIN prints."""

    TABLE_SCAN = "TableScan"
    FILTER = "Filter Operator"
    SELECT = "Select Operator"
    GROUP_BY = "Group By Operator"
    REDUCE_SINK = "Reduce Output Operator"
    JOIN = "Join Operator"
    MERGE_JOIN = "Merge Join Operator"
    MAP_JOIN = "Map Join Operator"
    SORT_MERGE_JOIN = "Sorted Merge Bucket Map Join Operator"
    HASH_TABLE_SINK = "HashTable Sink Operator"
    PTF = "PTF Operator"
    LIMIT = "Limit"
    TOP_N_KEY = "Top N Key Operator"
    PRUNING_EVENT = "Dynamic Partitioning Event Operator"
    UNION = "Union"
    UDTF = "UDTF Operator"
    LATERAL_VIEW_FORWARD = "Lateral View Forward"
    LATERAL_VIEW_JOIN = "Lateral View Join Operator"
    TRANSFORM = "Transform Operator"
    FILE_SINK = "File Output Operator"
    LIST_SINK = "ListSink"
    OTHER = ""


class GroupByMode(Enum):
    HASH = "hash"  # rows to partial aggregates, in a hash table
    PARTIAL1 = "partial1"  # sorted rows to partial aggregates
    PARTIALS = "partials"  # partial aggregates to fewer of them
    MERGE_PARTIAL = "mergepartial"  # partial aggregates to results
    FINAL = "final"  # likewise, after a first job or on sorted buckets
    COMPLETE = "complete"  # rows to results


@dataclass(eq=False)
class Shuffle:
    """How a reduce sink partitions its rows between reducers."""

    keys: tuple[Expr, ...]  # With none, and several reducers, rows go to any of them at random.
    reducers: Reducers
    bucketing_version: int = 1
    sort_by: Sequence[SortKey] = ()
    # Whether a join's reducers stream these rows, and buffer those of its other inputs.
    is_streamed: bool = False
    # Of the rows sent to a skew join, those that it does not set aside.
    kept: Plan | None = None


class PartialAggregate(NamedTuple):
    """What a group by computes in each task, where that is not yet the result."""

    node: Aggregate
    # The arguments of DISTINCT calls, which count as further keys until the rows have crossed a shuffle.
    distinct_values: Mapping[Field, Expr] | None = None
    # Whether its input is partial aggregates already.
    merges: bool = False

    @property
    def keys(self) -> Mapping[Field, Expr]:
        return {**self.node.keys, **(self.distinct_values or {})}

    def field_of(self, argument: Expr) -> Field:
        return next(field for field, value in self.keys.items() if value == argument)


def format_key(parts: Sequence[str | None]) -> str | None:
    """A key's printed parts with commas between. None is NULL."""
    return parts[0] if len(parts) == 1 else ", ".join("NULL" if part is None else part for part in parts)


class HotKey(NamedTuple):
    key: str | None  # from `format_key`
    rows: int
    reducer: int


class Loads(NamedTuple):
    """What a shuffle sent."""

    rows_by_reducer: Sequence[int]
    keys: int
    hottest_keys: Sequence[HotKey]
    bytes: int  # as the values are stored in memory here
    rows_set_aside: int = 0


class Skipped(NamedTuple):
    """The files that a scan did not read, thanks to pruning or sampling."""

    files: int
    bytes: int


class SkippedStripes(NamedTuple):
    """The stripes or row groups, of the files that a scan opened, whose statistics ruled out its filter."""

    stripes: int
    out_of: int
    rows: int
    hive_needs: Sequence[str]  # the settings that are off, and without which Hive itself reads them all


class Counted(NamedTuple):
    """What EXPLAIN ANALYZE saw at an operator."""

    rows: int
    seconds: float | None = None  # its own work here; None where it stands for a part of another's
    loads: Loads | None = None
    skipped: Skipped | None = None
    bytes: int | None = None  # that a file sink writes, as the values are stored in memory here
    rows_by_task: Sequence[int] = ()
    skipped_stripes: SkippedStripes | None = None
    spilled_bytes: int = 0  # here, since its input did not fit in memory


@dataclass(eq=False, repr=False)
class Operator:
    kind: OperatorKind
    # The plan whose rows this operator gives. None in a plan from a cluster.
    rows: Plan | None = None
    describe: Callable[[], Attributes] = dict
    reason: str | None = None
    # The operators of the same vertex that get its rows. After a union or a lateral view, two share a child.
    children: list[Operator] = field(default_factory=list)
    # The name of an operator of kind OTHER.
    label: str = ""

    # Of a table scan: the stages whose output it reads, where it reads no table.
    reads: Sequence[Stage] = ()
    # Of a file sink that writes a statement's own output.
    writes: Sink | None = None
    # Of a reduce sink.
    shuffle: Shuffle | None = None
    # Of a pruning event, whose rows are keys: what a partition's columns must make, to be read.
    partition_key: Expr | None = None
    # Of a group by.
    mode: GroupByMode | None = None
    partial: PartialAggregate | None = None
    # Of a join. A sort-merge join reads its `side_inputs` itself, and Hive's text leaves them out.
    join: JoinGroup | None = None
    strategy: JoinStrategy | None = None
    big_table: int | None = None
    side_inputs: Sequence[Operator] = ()

    # Which of `rows` pass here, where not all do: a skew join divides them between jobs, and top-N drops most.
    share: Plan | None = None
    # Whether each task applies the limit, in `share` or `rows`, to its own rows.
    limits_each_task: bool = False
    counted: Counted | None = None

    @property
    def name(self) -> str:
        return self.label or self.kind.value

    @property
    def scan(self) -> Scan | None:
        """The table that this reads."""
        reads_table = self.kind is OperatorKind.TABLE_SCAN and not self.reads
        return self.rows if reads_table and isinstance(self.rows, Scan) else None

    @cached_property
    def attributes(self) -> Attributes:
        return self.describe()

    def __repr__(self) -> str:
        return f"<{self.name}>"


def combined_loads(senders: Sequence[Operator]) -> Loads | None:
    """What all of a shuffle's inputs sent, once counted. A hot key's rows stay those of one input."""
    sent = [each.counted.loads for each in senders if each.counted and each.counted.loads]
    if not sent:
        return None
    return Loads(
        [sum(rows) for rows in zip_longest(*(each.rows_by_reducer for each in sent), fillvalue=0)],
        max(each.keys for each in sent),
        sorted((key for each in sent for key in each.hottest_keys), key=lambda key: -key.rows),
        sum(each.bytes for each in sent),
        sum(each.rows_set_aside for each in sent),
    )


def walk(roots: Sequence[Operator]) -> Iterator[Operator]:
    """Each operator once, and after the first of those that feed it."""
    seen: set[Operator] = set()
    pending = list(reversed(roots))
    while pending:
        if (operator := pending.pop()) not in seen:
            seen.add(operator)
            yield operator
            pending.extend(reversed(operator.children))


def copies_of(roots: Sequence[Operator]) -> dict[Operator, Operator]:
    """A copy of each operator in these trees, whose children are the copies of its own."""
    copies = {operator: replace(operator) for operator in walk(roots)}
    for copy in copies.values():
        copy.children = [copies[child] for child in copy.children]
    return copies
