"""Planning and running queries beside a session, with settings of their own, and storing nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from hive_kernel.commands.dml.queries import binder_for
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.settings import with_values
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.compute.functions.registry import AggregateFunction, TableFunction
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.host import RaisedRecursionLimit
from hive_kernel.core.notices import Notice
from hive_kernel.core.settings import Settings
from hive_kernel.executor import Output, run_plan
from hive_kernel.explore.models.inputs import Source
from hive_kernel.planner.logical.binding import bind_result
from hive_kernel.planner.logical.estimates import Estimator
from hive_kernel.planner.logical.nodes import Plan, Project, Scan, Sink, Transform, count_by
from hive_kernel.planner.logical.rules import optimized
from hive_kernel.planner.logical.rules.partition_pruning import bucket_numbers
from hive_kernel.planner.physical import physical_plan
from hive_kernel.sql import parse_expression, parse_query
from hive_kernel.sql.tree import Call
from hive_kernel.storage.metastore.model import Table, TableKind
from hive_kernel.storage.warehouse import DataFile
from hive_kernel.storage.warehouse.locations import child, uri_of

# Strict mode would refuse the queries that an explorer makes for itself.
LENIENT = {"hive.mapred.mode": "nonstrict"}

Row = tuple[str | None, ...]


class Snapshot:
    """A session as it stood when an explorer opened: later USE and SET statements do not move the picture."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.database = environment.database
        self.settings = environment.settings.copy()

    @contextmanager
    def trial(self, settings: Mapping[str, str] = LENIENT) -> Iterator[Trial]:
        """One consistent view of the warehouse, under these further settings."""
        changed = self.settings.copy()
        for name, value in settings.items():
            changed.set(name, value)
        with RaisedRecursionLimit(), self.environment.warehouse.reading():
            yield Trial(self.environment, self.environment.new_context(changed, self.database))


@dataclass(frozen=True)
class Trial:
    environment: Environment
    context: Context

    @property
    def notices(self) -> Sequence[Notice]:
        return self.context.notices if self.settings.flag("hive_kernel.notices") else ()

    @property
    def settings(self) -> Settings:
        return self.context.settings

    def expanded(self, text: str) -> str:
        """Typed text with its variables replaced, which comes before it is parsed."""
        return with_values(text, self.environment) if "${" in text else text

    def require_row_wise(self, *keys: str) -> None:
        """A key is put in a SELECT list, where count or explode would change the rows themselves."""
        for key in keys:
            for call in (node for node in parse_expression(key).walk() if isinstance(node, Call)):
                function = self.environment.functions.find(call.name)
                if call.over or isinstance(function, AggregateFunction | TableFunction):
                    message = f"A key is computed one row at a time, and {call.name} is not"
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


# Mapping a table's rows to its files and buckets.


def path_under(table: Table, file: DataFile) -> str:
    """From the table's directory; the whole location, where a partition lies elsewhere."""
    return file.location.removeprefix(child(uri_of(table.location), ""))


def file_buckets(scan: Scan) -> dict[DataFile, int]:
    """The bucket of each file that a scan reads. Empty unless every directory has a file for each bucket."""
    found: dict[DataFile, int] = {}
    if (bucketing := scan.table.bucketing) is None:
        return {}
    for partition, scanned in groupby(scan.files, key=lambda each: each.partition):
        files = [each.file for each in scanned]
        numbers = bucket_numbers(files, bucketing.count)
        if numbers is None or (partition and partition.bucketing != bucketing):
            return {}
        found.update(zip(files, numbers, strict=True))
    return found


def numbered_by_file(names: Column, numbers: Mapping[DataFile, int]) -> Indices:
    """For a column of INPUT__FILE__NAME, the number of each row's file."""
    by_location, groups = {file.location: number for file, number in numbers.items()}, Groups.by([names])
    distinct = names.take(groups.first_rows()).to_list() if len(names) else []
    return np.array([by_location[name] for name in distinct], np.int64)[groups.codes]
