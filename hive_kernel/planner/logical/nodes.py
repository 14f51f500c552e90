"""The logical plan's nodes. Each is immutable, and knows its output fields."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.expressions.building import all_of
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.registry import AggregateFunction, TableFunction, WindowFunction
from hive_kernel.core.datatypes import BIGINT, DataType
from hive_kernel.sql.tree import Frame, JoinKind, SizeSample
from hive_kernel.storage.formats.storage import Storage
from hive_kernel.storage.metastore.model import Partition, Table
from hive_kernel.storage.warehouse import DataFile
from hive_kernel.storage.warehouse.staging import DirectoryTarget, TableTarget

# How a script gets its rows by default: as delimited text, with nested values in JSON.
DELIMITED_JSON = "org.apache.hadoop.hive.serde2.DelimitedJSONSerDe"
FILE_NAME = "input__file__name"
_NO_FIELDS = frozenset[Field]()
_Key = TypeVar("_Key")


@dataclass(frozen=True, eq=False)
class Plan:
    @property
    def inputs(self) -> tuple[Plan, ...]:
        return ()

    @property
    def fields(self) -> tuple[Field, ...]:
        raise NotImplementedError

    def expressions(self) -> Iterator[Expr]:
        """The expressions that this node evaluates on its inputs."""
        return iter(())

    def with_inputs(self, inputs: Sequence[Plan]) -> Self:
        return self

    def map_inputs(self, rewrite: Callable[[Plan], Plan]) -> Self:
        inputs = tuple(map(rewrite, self.inputs))
        return self if inputs == self.inputs else self.with_inputs(inputs)

    def walk(self) -> Iterator[Plan]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.inputs[::-1]

    @cached_property
    def field_set(self) -> frozenset[Field]:
        return frozenset(self.fields)

    def _with(self, **changes: object) -> Self:
        """As `replace`, in a third of its time: each rule rebuilds the plan from its scans up."""
        clone, own = object.__new__(type(self)), vars(self)
        vars(clone).update({name: own[name] for name in self.__dataclass_fields__}, **changes)
        return clone


@dataclass(frozen=True, eq=False)
class Unary(Plan):
    """A node with one input, whose fields it gives unless it says otherwise."""

    input: Plan

    @property
    def inputs(self) -> tuple[Plan, ...]:
        return (self.input,)

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.input.fields

    def with_inputs(self, inputs: Sequence[Plan]) -> Self:
        return self._with(input=inputs[0])

    def map_inputs(self, rewrite: Callable[[Plan], Plan]) -> Self:
        rewritten = rewrite(self.input)
        return self if rewritten is self.input else self.with_inputs([rewritten])


class ScannedFile(NamedTuple):
    partition: Partition | None
    file: DataFile


@dataclass(frozen=True, eq=False)
class Scan(Plan):
    """Reads the columns that its fields are named after: stored, partition and virtual ones."""

    table: Table
    alias: str
    columns: tuple[Field, ...]
    size_sample: SizeSample | None = None
    # TABLESAMPLE (BUCKET x OUT OF y) as (x - 1, y), where the table's own bucket files can answer it.
    bucket_sample: tuple[int, int] | None = None
    # Of a materialized view that the query does not name: the tables in whose place it is read.
    stands_for: tuple[str, ...] = ()
    # What pruning leaves.
    partitions: tuple[Partition, ...] = ()
    skipped_partitions: tuple[Partition, ...] = ()
    partition_filter: Expr | None = None
    files: tuple[ScannedFile, ...] = ()
    skipped_buckets: tuple[ScannedFile, ...] = ()
    # The filter above it, where it may leave out the stripes of ORC and Parquet files that cannot meet that.
    stripe_filter: Expr | None = None
    bytes_pruned_by_keys: int = 0  # by dynamic partition pruning, once the statement runs

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.columns

    @cached_property
    def size(self) -> int:
        return sum(scanned.file.size for scanned in self.files)

    @property
    def planned_size(self) -> int:
        """What Hive expects to read as it makes its choices."""
        return self.size + self.bytes_pruned_by_keys

    def with_columns(self, columns: Iterable[Field]) -> Self:
        return self._with(columns=tuple(columns))

    def with_files(self, files: Iterable[ScannedFile], skipped_buckets: Iterable[ScannedFile]) -> Self:
        return self._with(files=tuple(files), skipped_buckets=tuple(skipped_buckets))


@dataclass(frozen=True, eq=False)
class Values(Plan):
    """Literal rows; with no FROM, one row of no columns."""

    columns: Mapping[Field, Column]
    length: int

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(self.columns)


@dataclass(frozen=True, eq=False)
class Filter(Unary):
    predicate: Expr

    def expressions(self) -> Iterator[Expr]:
        yield self.predicate


@dataclass(frozen=True, eq=False)
class Project(Unary):
    outputs: Mapping[Field, Expr]

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(self.outputs)

    def expressions(self) -> Iterator[Expr]:
        return iter(self.outputs.values())


class JoinKey(NamedTuple):
    left: Expr
    right: Expr
    null_safe: bool = False


class JoinHints(NamedTuple):
    """Whether MAPJOIN and STREAMTABLE name the left side, and the right."""

    map_join: tuple[bool, bool] = (False, False)
    streamed: tuple[bool, bool] = (False, False)


@dataclass(frozen=True, eq=False)
class Join(Plan):
    """Two rows match where their keys are equal and `residual` is true."""

    left: Plan
    right: Plan
    kind: JoinKind
    keys: tuple[JoinKey, ...] = ()
    residual: Expr | None = None
    mark: Field | None = None
    hints: JoinHints = field(default_factory=JoinHints)
    # Made of IN or EXISTS, which Hive never merges with the joins in FROM.
    of_subquery: bool = False
    # A SINGLE join's error and hint, for when a row has a second match.
    second_match: tuple[str, str] = (
        "Scalar subquery expression returns more than one row.",
        "Aggregate it, as in (SELECT max(x) ...), or compare with IN.",
    )
    # What a traced row is told, when a join with no keys loses it.
    why_empty: str = "The other side has no rows."

    @property
    def inputs(self) -> tuple[Plan, ...]:
        return self.left, self.right

    @property
    def only_tests(self) -> bool:
        """Whether it asks only if a left row has a match, and so gives none of the right side's fields."""
        return self.kind in (JoinKind.SEMI, JoinKind.ANTI, JoinKind.MARK)

    @property
    def preserves(self) -> tuple[bool, bool]:
        """Whether it gives the left rows that match nothing, and the right."""
        kind = self.kind
        return kind not in (JoinKind.INNER, JoinKind.SEMI, JoinKind.RIGHT), kind in (JoinKind.RIGHT, JoinKind.FULL)

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        if self.mark is not None:
            return (*self.left.fields, self.mark)
        return self.left.fields if self.only_tests else self.left.fields + self.right.fields

    def expressions(self) -> Iterator[Expr]:
        for key in self.keys:
            yield from (key.left, key.right)
        if self.residual is not None:
            yield self.residual

    def with_inputs(self, inputs: Sequence[Plan]) -> Self:
        return self._with(left=inputs[0], right=inputs[1])


class AggregateCall(NamedTuple):
    function: AggregateFunction
    arguments: tuple[Expr, ...]
    type: DataType
    distinct: bool = False


@dataclass(frozen=True, eq=False)
class Aggregate(Unary):
    keys: Mapping[Field, Expr]
    calls: Mapping[Field, AggregateCall] = field(default_factory=dict)
    # Each grouping set's GROUPING__ID: a 1 for each key left out, the first key highest.
    grouping_sets: tuple[int, ...] = ()
    grouping_id: Field | None = None
    nulls_last: bool = False  # in the order of the groups

    @property
    def group_order(self) -> tuple[SortKey, ...]:
        return tuple(SortKey(key, nulls_first=not self.nulls_last) for key in self.key_fields)

    @property
    def key_fields(self) -> tuple[Field, ...]:
        """What tells one group from another."""
        return (*self.keys, *filter(None, [self.grouping_id]))

    @property
    def fields(self) -> tuple[Field, ...]:
        return (*self.key_fields, *self.calls)

    def expressions(self) -> Iterator[Expr]:
        yield from self.keys.values()
        for call in self.calls.values():
            yield from call.arguments


class SortKey(NamedTuple):
    expression: Expr
    descending: bool = False
    nulls_first: bool | None = None
    warns_of_nulls: bool = False  # NULLs come before the largest values, and the query did not ask for that


class WindowCall(NamedTuple):
    function: WindowFunction | AggregateFunction
    arguments: tuple[Expr, ...]
    type: DataType
    frame: Frame
    distinct: bool = False


@dataclass(frozen=True, eq=False)
class Window(Unary):
    """Adds a field for each call, all of which share a partitioning and an order."""

    partition_by: tuple[Expr, ...]
    order_by: tuple[SortKey, ...]
    calls: Mapping[Field, WindowCall]

    @property
    def fields(self) -> tuple[Field, ...]:
        return (*self.input.fields, *self.calls)

    def expressions(self) -> Iterator[Expr]:
        yield from self.partition_by
        yield from (key.expression for key in self.order_by)
        for call in self.calls.values():
            yield from call.arguments


@dataclass(frozen=True, eq=False)
class Generate(Unary):
    """Repeats each row beside the rows that a table function gives for it."""

    function: TableFunction
    arguments: tuple[Expr, ...]
    returns: DataType
    outputs: tuple[Field, ...]
    lateral: bool = True  # False where the call is the whole SELECT list
    outer: bool = False

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.input.fields + self.outputs

    def expressions(self) -> Iterator[Expr]:
        return iter(self.arguments)


@dataclass(frozen=True, eq=False)
class Transform(Unary):
    """Pipes rows through a command."""

    arguments: tuple[Expr, ...]
    command: str
    outputs: tuple[Field, ...]
    input_storage: Storage
    output_storage: Storage
    # Of the input, and passed on. Each task runs a copy of its own.
    task: Field | None = None

    @property
    def fields(self) -> tuple[Field, ...]:
        return (*self.outputs, self.task) if self.task else self.outputs

    def expressions(self) -> Iterator[Expr]:
        return iter(self.arguments)


@dataclass(frozen=True, eq=False)
class Sort(Unary):
    """Sends each row to a reducer and sorts within it: the four BY clauses, and bucketing."""

    distribute_by: tuple[Expr, ...]
    sort_by: tuple[SortKey, ...]
    # One for ORDER BY, and the bucket count for a bucketed write; otherwise the settings decide.
    reducers: int | None = None
    bucketing_version: int = 1
    buckets: bool = False
    is_total: bool = False  # ORDER BY
    implied: bool = False  # shows the shuffle that its input, a GROUP BY, window or join, has anyway
    is_optional: bool = False  # an implied one whose order shows only inside each reducer's file
    is_dropped: bool = False  # a subquery's, whose `sort_by` the optimizer removes
    # Only this many rows are wanted, the first by `sort_by` of all reducers together.
    top: int | None = None

    def expressions(self) -> Iterator[Expr]:
        yield from self.distribute_by
        yield from (key.expression for key in self.sort_by)


@dataclass(frozen=True, eq=False)
class Limit(Unary):
    count: int
    offset: int = 0
    sampling: bool = False  # TABLESAMPLE (n ROWS), which is no operator in Hive


@dataclass(frozen=True, eq=False)
class Union(Plan):
    """UNION ALL. Each branch gives fields of the same types, in the same order."""

    branches: tuple[Project, ...]
    outputs: tuple[Field, ...]

    @property
    def inputs(self) -> tuple[Plan, ...]:
        return self.branches

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.outputs

    def with_inputs(self, inputs: Sequence[Plan]) -> Self:
        return replace(self, branches=tuple(map(as_project, inputs)))


@dataclass(frozen=True, eq=False)
class Sink(Unary):
    """The root of a query: its result, or the rows that it writes to `target`."""

    columns: tuple[Field, ...]
    names: tuple[str, ...]
    target: TableTarget | DirectoryTarget | None = None
    qualified_names: tuple[str, ...] = ()  # as in a Result

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.columns

    def expressions(self) -> Iterator[Expr]:
        return iter(self.columns)


@dataclass(frozen=True, eq=False)
class SharedInput(Plan):
    """Where a branch of a multi-insert reads the source that all of them share."""

    columns: tuple[Field, ...]

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.columns


@dataclass(frozen=True, eq=False)
class MultiInsert(Plan):
    """Reads `source` once for several sinks."""

    source: Plan
    sinks: tuple[Plan, ...]

    @property
    def inputs(self) -> tuple[Plan, ...]:
        return self.source, *self.sinks

    @property
    def fields(self) -> tuple[Field, ...]:
        return ()

    def with_inputs(self, inputs: Sequence[Plan]) -> Self:
        return replace(self, source=inputs[0], sinks=tuple(inputs[1:]))


def as_project(plan: Plan) -> Project:
    return plan if isinstance(plan, Project) else Project(plan, {field: field for field in plan.fields})


def filtered(plan: Plan, conditions: Sequence[Expr]) -> Plan:
    return Filter(plan, all_of(dict.fromkeys(conditions))) if conditions else plan


def extended(plan: Plan, outputs: Mapping[Field, Expr]) -> Project:
    """`plan`'s fields, and more."""
    return Project(plan, {**{field: field for field in plan.fields}, **outputs})


def field_for(expression: Expr, name: str = "key") -> Field:
    """A field to hold an expression's value. A field that is only passed on stays itself."""
    return expression if isinstance(expression, Field) else Field(name, expression.type)


def keys_of_set(keys: Collection[_Key], left_out: int) -> list[_Key]:
    """The keys of the grouping set that has this GROUPING__ID."""
    return [key for place, key in enumerate(keys, 1) if not left_out >> (len(keys) - place) & 1]


def count_by(plan: Plan, keys: Iterable[Expr]) -> Aggregate:
    """`SELECT keys, count(*) FROM plan GROUP BY keys`."""
    function = built_ins()["count"]
    assert isinstance(function, AggregateFunction)
    calls = {Field("count(*)", BIGINT): AggregateCall(function, (), BIGINT)}
    return Aggregate(plan, {Field("key", key.type): key for key in keys}, calls)


def sinks_of(plan: Plan) -> list[Sink]:
    return [node for node in (plan.sinks if isinstance(plan, MultiInsert) else [plan]) if isinstance(node, Sink)]


def scans_of(plan: Plan) -> list[Scan]:
    return [node for node in plan.walk() if isinstance(node, Scan)]


def is_dummy_table(plan: Plan | None) -> bool:
    """Whether it is what a SELECT with no FROM reads."""
    return isinstance(plan, Values) and not plan.columns


def is_repeatable(plan: Plan) -> bool:
    """Whether no `rand` or script makes its rows depend on when, or in what order, they are computed."""
    return all(
        not isinstance(node, Transform) and all(expression.is_deterministic for expression in node.expressions())
        for node in plan.walk()
    )


def references_of(expressions: Iterable[Expr]) -> frozenset[Field]:
    return _NO_FIELDS.union(*[expression.references for expression in expressions])


def in_creation_order(fields: Iterable[Field]) -> list[Field]:
    """Sorted by creation, since a set's order differs from run to run."""
    return sorted(fields, key=lambda field: field.number)
