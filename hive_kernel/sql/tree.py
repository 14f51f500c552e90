"""The syntax tree of expressions and queries. Names are in lower case; nothing is resolved yet."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import Span

if TYPE_CHECKING:
    from hive_kernel.sql.storage import StorageClause


class Statement:
    """The base class of every statement's syntax tree."""


class TableName(NamedTuple):
    database: str | None
    name: str
    span: Span | None = None

    def __str__(self) -> str:
        return f"{self.database}.{self.name}" if self.database else self.name


@dataclass(slots=True, eq=False)
class Expression:
    span: Span

    def walk(self) -> Iterator[Expression]:
        """This expression and all inside it, but not those inside a subquery."""
        pending: list[Expression] = [self]
        while pending:
            yield (node := pending.pop())
            pending.extend(reversed(node.operands()))

    def operands(self) -> tuple[Expression, ...]:
        return ()


@dataclass(slots=True, eq=False)
class Literal(Expression):
    kind: str  # null, boolean, number, string, date or timestamp
    text: str
    source_text: str = ""  # a string as it was written, with its quotes and backslashes


@dataclass(slots=True, eq=False)
class Name(Expression):
    name: str
    quoted: bool = False


@dataclass(slots=True, eq=False)
class Dot(Expression):
    """`table.column` or `struct.field`; only the binder can tell which."""

    base: Expression
    name: str

    def operands(self) -> tuple[Expression, ...]:
        return (self.base,)


@dataclass(slots=True, eq=False)
class Star(Expression):
    table: str | None = None


@dataclass(slots=True, eq=False)
class Call(Expression):
    """A function, or an operator under its function's name."""

    name: str
    arguments: tuple[Expression, ...]
    distinct: bool = False
    over: WindowSpecification | None = None
    within_group: tuple[OrderItem, ...] = ()

    def operands(self) -> tuple[Expression, ...]:
        if self.over is None:
            return (*self.arguments, *(key.expression for key in self.within_group))
        return (*self.arguments, *self.over.partition_by, *(key.expression for key in self.over.order_by))


@dataclass(slots=True, eq=False)
class Rows(Expression):
    """The rows of VALUES outside an INSERT, as an array of structs."""

    names: tuple[str, ...]
    rows: tuple[tuple[Expression, ...], ...]

    def operands(self) -> tuple[Expression, ...]:
        return tuple(cell for row in self.rows for cell in row)


@dataclass(slots=True, eq=False)
class Cast(Expression):
    operand: Expression
    type: DataType

    def operands(self) -> tuple[Expression, ...]:
        return (self.operand,)


@dataclass(slots=True, eq=False)
class Subquery(Expression):
    kind: str  # scalar, exists, in or any
    query: Query
    operand: Expression | None = None
    comparison: str = "="  # between the operand and any of the query's values

    def operands(self) -> tuple[Expression, ...]:
        return (self.operand,) if self.operand else ()


class OrderItem(NamedTuple):
    expression: Expression
    descending: bool = False
    nulls_first: bool | None = None


class Frame(NamedTuple):
    """Offsets from the current row, negative before it; None is unbounded."""

    unit: str  # rows or range
    start: int | None
    end: int | None


@dataclass(frozen=True)
class WindowSpecification:
    base: str | None = None
    partition_by: tuple[Expression, ...] = ()
    order_by: tuple[OrderItem, ...] = ()
    frame: Frame | None = None


class Source:
    """Something in FROM."""


class Query:
    """Something that gives rows."""


@dataclass(frozen=True)
class BucketSample:
    bucket: int
    out_of: int
    on: tuple[Expression, ...]


@dataclass(frozen=True)
class SizeSample:
    amount: float
    unit: str  # percent, rows or bytes


@dataclass(frozen=True)
class TableSource(Source):
    table: TableName
    alias: str | None
    sample: BucketSample | SizeSample | None = None


@dataclass(frozen=True)
class QuerySource(Source):
    query: Query
    alias: str
    span: Span


@dataclass(frozen=True)
class LateralView(Source):
    source: Source
    call: Call
    alias: str
    columns: tuple[str, ...]
    outer: bool


@dataclass(frozen=True)
class PartitionedCall(Source):
    """`name(ON source PARTITION BY ... ORDER BY ... arg1(x), arg2(y))`"""

    name: str
    span: Span
    source: Source
    partition_by: tuple[Expression, ...]
    order_by: tuple[OrderItem, ...]
    arguments: tuple[Expression, ...]
    alias: str | None


class JoinKind(StrEnum):
    INNER = "inner"
    LEFT = "left"
    RIGHT = "right"
    FULL = "full"
    SEMI = "semi"
    ANTI = "anti"
    # Only the planner makes these, for subqueries. Both give each left row once: a mark join adds whether it matched,
    # and a single join adds its one match.
    MARK = "mark"
    SINGLE = "single"


@dataclass(frozen=True)
class Join(Source):
    left: Source
    right: Source
    kind: JoinKind
    on: Expression | None = None
    using: tuple[str, ...] = ()


class UniqueJoinSide(NamedTuple):
    source: Source
    keys: tuple[Expression, ...]
    preserve: bool


@dataclass(frozen=True)
class UniqueJoin(Source):
    sides: tuple[UniqueJoinSide, ...]


class SharedSource(Source):
    """A placeholder for the FROM clause at the start of a multi-insert."""


class SelectItem(NamedTuple):
    expression: Expression
    aliases: tuple[str, ...] = ()


class Hint(NamedTuple):
    name: str
    aliases: tuple[str, ...]


@dataclass(frozen=True)
class Transform:
    command: str
    columns: tuple[tuple[str, DataType], ...]
    input_format: StorageClause
    output_format: StorageClause


@dataclass(frozen=True)
class GroupBy:
    keys: tuple[Expression, ...]
    sets: tuple[tuple[Expression, ...], ...] | None = None


@dataclass(frozen=True)
class Ordering:
    """The clauses that may end any query. CLUSTER BY is stored as DISTRIBUTE BY plus SORT BY."""

    order_by: tuple[OrderItem, ...] = ()
    distribute_by: tuple[Expression, ...] = ()
    sort_by: tuple[OrderItem, ...] = ()
    limit: int | None = None
    offset: int = 0

    @property
    def is_clustered(self) -> bool:
        return bool(self.sort_by) and self.distribute_by == tuple(item.expression for item in self.sort_by)


UNORDERED = Ordering()


@dataclass(frozen=True)
class Select(Query):
    items: tuple[SelectItem, ...]
    source: Source | None = None
    distinct: bool = False
    hints: tuple[Hint, ...] = ()
    transform: Transform | None = None
    where: Expression | None = None
    group_by: GroupBy | None = None
    having: Expression | None = None
    windows: Mapping[str, WindowSpecification] = field(default_factory=dict)
    qualify: Expression | None = None
    ordering: Ordering = UNORDERED


@dataclass(frozen=True)
class SetOperation(Query):
    operator: str  # union, intersect or except
    keeps_duplicates: bool
    operands: tuple[Query, ...]
    span: Span


@dataclass(frozen=True)
class Ordered(Query):
    query: Query
    ordering: Ordering


@dataclass(frozen=True)
class Renamed(Query):
    """A query with new names for its first columns."""

    query: Query
    names: tuple[str, ...]
    span: Span


@dataclass(frozen=True)
class With(Query):
    tables: Mapping[str, Query]
    query: Query


@dataclass(frozen=True)
class Values(Query):
    rows: tuple[tuple[Expression, ...], ...]
