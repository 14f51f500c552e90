"""Planning and running queries beside a session, with settings of their own, and storing nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from hive_kernel.columns.column import Column
from hive_kernel.columns.printing import printed
from hive_kernel.columns.selection import Indices
from hive_kernel.commands.depth import RoomToNest
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.queries import binder_for
from hive_kernel.commands.variables import with_values
from hive_kernel.context import Context
from hive_kernel.datatypes import DataType
from hive_kernel.errors import HiveError
from hive_kernel.executor import Output, run_plan
from hive_kernel.exploring.typed import Source
from hive_kernel.expressions.nodes import Expr, Field
from hive_kernel.functions.kinds import AggregateFunction, TableFunction
from hive_kernel.metastore.model import Table, TableKind
from hive_kernel.notices import Notice
from hive_kernel.planner.binding import bind_result
from hive_kernel.planner.estimates import Estimator
from hive_kernel.planner.physical import physical_plan
from hive_kernel.planner.plan import Plan, Project, Sink, Transform, count_by
from hive_kernel.planner.rules import optimized
from hive_kernel.syntax import parse_expression, parse_query
from hive_kernel.syntax.tree import Call

# Strict mode would refuse the queries that an explorer makes for itself.
LENIENT = {"hive.mapred.mode": "nonstrict"}

Row = tuple[str | None, ...]


class Snapshot:
    """A session as it stood when an explorer opened: later USE and SET statements do not move the picture."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.database = environment.database
        self._settings = environment.settings.copy()

    @contextmanager
    def trial(self, settings: Mapping[str, str] = LENIENT) -> Iterator[Trial]:
        """One consistent view of the warehouse, under these further settings."""
        changed = self._settings.copy()
        for name, value in settings.items():
            changed.set(name, value)
        with RoomToNest(), self.environment.warehouse.reading():
            yield Trial(self.environment, self.environment.new_context(changed, self.database))


@dataclass(frozen=True)
class Trial:
    environment: Environment
    context: Context

    @property
    def notices(self) -> Sequence[Notice]:
        return self.context.notices if self.context.settings.flag("hive_kernel.notices") else ()

    def expanded(self, text: str) -> str:
        """Typed text with its variables replaced, which comes before it is parsed."""
        return with_values(text, self.environment) if "${" in text else text

    def require_row_wise(self, *keys: str) -> None:
        """A key is put in a SELECT list, where count or explode would change the rows themselves."""
        for key in keys:
            for call in (node for node in parse_expression(key).walk() if isinstance(node, Call)):
                function = self.environment.functions.find(call.name)
                if call.over or isinstance(function, AggregateFunction | TableFunction):
                    message = f"A key is worked out one row at a time, and {call.name} is not"
                    raise HiveError(message, span=call.span, hint="Put it in a view.").within(key)

    def bound(self, query: str) -> Sink:
        try:
            sink = bind_result(parse_query(query), binder_for(self.environment, self.context))
        except HiveError as error:
            raise error.within(query) from None
        if any(isinstance(node, Transform) for node in sink.walk()):
            raise HiveError("An explorer runs no script, and this query has a TRANSFORM")
        return sink

    def optimized(self, plan: Plan) -> Plan:
        return optimized(plan, self.environment.warehouse, self.context)

    def run(self, plan: Plan) -> Output:
        """An optimized plan's rows."""
        warehouse = self.environment.warehouse
        return run_plan(physical_plan(plan, Estimator(warehouse, self.context)), warehouse, self.context)[0]

    def query(self, text: str) -> Output:
        return self.run(self.optimized(self.bound(text)))

    def evaluate(self, plan: Plan, expressions: Sequence[Expr]) -> tuple[list[Column], int]:
        """These expressions on the rows of any part of an optimized plan, and how many rows there are."""
        output = self.run(selecting(plan, expressions))
        return list(output.columns), len(output.reducers.codes)

    def count(self, plan: Plan) -> int:
        """The rows of any part of an optimized plan."""
        return int(self.run(selecting(counting := count_by(plan, ()), counting.fields)).columns[0].value)

    def columns_of(self, source: Source) -> dict[str, DataType]:
        sink = self.bound(f"SELECT * FROM {source}")
        return {name: field.type for name, field in zip(sink.names, sink.columns, strict=True)}

    def stored_table(self, source: Source) -> Table | None:
        """None for a view or a DataFrame."""
        database, name, _ = source.table
        table = self.environment.warehouse.metastore.find_table(database or self.context.database, name)
        return table if table and table.kind is not TableKind.VIEW else None


def selecting(plan: Plan, expressions: Sequence[Expr]) -> Sink:
    """A query for these expressions on a plan's rows."""
    outputs = {Field("value", expression.type): expression for expression in expressions}
    return Sink(Project(plan, outputs), tuple(outputs), ("value",) * len(outputs))


def printed_at(columns: Sequence[Column], rows: Indices) -> list[Row]:
    """These rows as Hive prints them, with None for NULL."""
    return list(zip(*(printed(column.take(rows)).to_list() for column in columns), strict=True))
