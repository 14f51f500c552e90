"""The binder's state: the catalog, and the WITH queries, views and outer clauses that are in scope."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import singledispatch
from typing import TYPE_CHECKING, NamedTuple, Protocol

from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.compute.functions.scope import FunctionScope
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import Span
from hive_kernel.core.versions import CORRELATION_ONLY_IN_WHERE, NULLS_SORT_LAST
from hive_kernel.planner.logical.binding.optimizer_use import OptimizerUse
from hive_kernel.planner.logical.binding.scope import Relation
from hive_kernel.planner.logical.nodes import SortKey
from hive_kernel.sql import tree
from hive_kernel.sql.cursor import with_replacements
from hive_kernel.sql.quoting import backticked
from hive_kernel.sql.storage import StorageClause
from hive_kernel.sql.tree import OrderItem
from hive_kernel.storage.formats.storage import Storage
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.warehouse import Warehouse

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Mentions:
    """What a query's text names. A view stores its text with every name fully qualified."""

    tables: list[Table] = field(default_factory=list)
    qualified_names: dict[Span, str] = field(default_factory=dict)
    call_types: dict[Span, DataType] = field(default_factory=dict)

    def expand_names(self, text: str) -> str:
        return with_replacements(text, self.qualified_names)


class EnclosingClause(Protocol):
    """The clause that holds a subquery, whose columns the subquery may name."""

    @property
    def takes_aggregates(self) -> bool: ...

    def aggregate_for_subquery(self, node: tree.Call) -> Expr: ...

    def knows(self, name: str) -> bool: ...

    def bind(self, node: tree.Expression) -> Expr: ...


class CommonTable(NamedTuple):
    """A query that WITH names, the others that it may refer to, and the binder of that WITH."""

    query: tree.Query
    known: Mapping[str, CommonTable]
    binder: Binder


@dataclass(frozen=True)
class Binder:
    warehouse: Warehouse
    functions: FunctionScope
    context: Context
    storage_of: Callable[[StorageClause], Storage]
    frames: Callable[[str], pd.DataFrame | None] | None = None
    mentions: Mentions | None = None
    common_tables: Mapping[str, CommonTable] = field(default_factory=dict)
    enclosing: EnclosingClause | None = None
    correlates: bool = True  # whether this part of a subquery may name the enclosing clause's columns
    optimizer: OptimizerUse = field(default_factory=OptimizerUse)
    # The views, macros and WITH queries being expanded, none of which may name itself.
    expanding: tuple[str, ...] = ()
    # Whether this is inside a subquery in FROM, a WITH query or a view.
    is_nested: bool = False
    # Whether the SELECT that reads this query is a plain `SELECT *`, under which Hive takes repeated names.
    is_under_star: bool = False
    shared_source: Relation | None = None
    # Counts the SELECTs bound. Each use of a view or a WITH query is bound anew, so the count can grow exponentially.
    selects: Iterator[int] = field(default_factory=itertools.count)
    macro_calls: Iterator[int] = field(default_factory=itertools.count)
    # The text partition columns read so far, each with its table. Only an outer join makes one NULL.
    text_partition_columns: dict[Field, Table] = field(default_factory=dict)

    def outside_where(self) -> Binder:
        """For any part of a subquery but its own WHERE."""
        is_hidden = self.enclosing and self.context.settings.has(CORRELATION_ONLY_IN_WHERE)
        return replace(self, correlates=False) if is_hidden else self

    def sort_key(self, expression: Expr, written: OrderItem) -> SortKey:
        if written.nulls_first is None and self.context.settings.has(NULLS_SORT_LAST):
            return SortKey(expression, written.descending, written.descending, warns_of_nulls=written.descending)
        return SortKey(expression, written.descending, written.nulls_first)

    def record_names(self, span: Span | None, *names: tuple[str | None, str]) -> None:
        """Note that the text at `span` stands for these qualified names."""
        if self.mentions is not None and span is not None:
            quoted = (".".join(backticked(part) for part in name if part) for name in names)
            self.mentions.qualified_names[span] = ", ".join(quoted)


@singledispatch
def bind_query(query: tree.Query, binder: Binder) -> Relation:
    """Each kind of query registers its own rule."""
    raise NotImplementedError(type(query))
