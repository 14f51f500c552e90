"""SELECT, INSERT and CREATE TABLE AS: bind, rewrite, run, and show or store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, get_args

from hive_kernel.commands.definitions.clauses import resolve_storage
from hive_kernel.commands.definitions.tables import define_table
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.storing import store
from hive_kernel.commands.dml.view_choice import with_views
from hive_kernel.commands.dml.writers import Writers
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result, Statistics
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.nodes import Cast, Field, Literal
from hive_kernel.compute.java.times.zoned import shown_in
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DecimalType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.host import PausedGarbageCollector
from hive_kernel.core.versions import DECIMAL_CONSTANTS_KEEP_SCALE
from hive_kernel.executor import Output, Part, run_plan, stream_plan
from hive_kernel.executor.dynamic_pruning import prune_dynamically
from hive_kernel.planner.advice import undone_outer_joins
from hive_kernel.planner.logical.binding import (
    Binder,
    Mentions,
    bind_insert,
    bind_result,
    bind_stored,
    with_repeated_names_numbered,
)
from hive_kernel.planner.logical.estimates import Estimator
from hive_kernel.planner.logical.nodes import Filter, Plan, Project, Sink, Unary, scans_of
from hive_kernel.planner.logical.rules import optimized
from hive_kernel.planner.physical import physical_plan
from hive_kernel.planner.stages import plan_stages
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.sql import parse_query
from hive_kernel.sql.commands.queries import Insert, QueryStatement
from hive_kernel.sql.commands.tables import CreateTableAs
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.quoting import backticked
from hive_kernel.storage.metastore.model import ColumnDefinition, Table
from hive_kernel.storage.warehouse import Warehouse
from hive_kernel.storage.warehouse.staging import Delivery, TableTarget

Planned = QueryStatement | Insert | CreateTableAs


class QueryDescription(NamedTuple):
    columns: tuple[ColumnDefinition, ...]
    expanded_text: str
    tables: Sequence[Table]


@handles(*get_args(Planned))
def run_planned(statement: Planned, environment: Environment, context: Context) -> Result:
    warehouse = environment.warehouse
    with warehouse.reading() if isinstance(statement, QueryStatement) else warehouse.writing():
        with PausedGarbageCollector():
            if (bound := bind_statement(statement, environment, context)) is None:
                return Result(summary="The table is there already, so nothing was done")
            plan, stages, estimator = _plans_of(bound, warehouse, context)
            physical = physical_plan((writers := Writers(plan, stages, context)).plan, estimator)
        if not isinstance(statement, QueryStatement):
            deliveries = writers.deliveries(stream_plan(physical, warehouse, context))
            result = store(deliveries, environment, context, inline=physical.runs_inline)
        else:
            outputs = run_plan(physical, warehouse, context)
            is_padded = stages.jobs or context.settings.has(DECIMAL_CONSTANTS_KEEP_SCALE)
            columns = outputs[0].columns if is_padded else _as_fetched(outputs[0])
            result = Result(outputs[0].sink.names, [shown_in(column, context.zone) for column in columns])
            result.qualified_names = outputs[0].sink.qualified_names
        result.statistics = statistics_of(plan, stages)
        for advice in undone_outer_joins(bound, context):  # As written: pushdown moves a WHERE into views.
            context.notify(f"{advice.text} {advice.fix}", topic=advice.topic)
    return result


def run_sink(sink: Sink, binder: Binder) -> Output:
    """Run a plan that a command has bound for itself."""
    plan, _, estimator = _plans_of(sink, binder.warehouse, binder.context)
    return run_plan(physical_plan(plan, estimator), binder.warehouse, binder.context)[0]


def stream_sinks(bound: Plan, binder: Binder) -> tuple[Plan, list[Iterator[Part]]]:
    """The plan that will run, and each sink's rows as `stream_plan` gives them."""
    plan, _, estimator = _plans_of(bound, binder.warehouse, binder.context)
    return plan, stream_plan(physical_plan(plan, estimator), binder.warehouse, binder.context)


def stream_sink(sink: Sink, binder: Binder) -> Delivery:
    """A sink with a target, for `store`, which runs it."""
    plan, stages, estimator = _plans_of(sink, binder.warehouse, binder.context)
    physical = physical_plan((writers := Writers(plan, stages, binder.context)).plan, estimator)
    return writers.deliveries(stream_plan(physical, binder.warehouse, binder.context))[0]


def _plans_of(bound: Plan, warehouse: Warehouse, context: Context) -> tuple[Plan, StagePlan, Estimator]:
    plan = optimized(bound, warehouse, context, estimator := Estimator(warehouse, context))
    stages = plan_stages(plan, context.settings)
    if stages.prunings():
        plan, estimator = prune_dynamically(plan, stages, warehouse, context), Estimator(warehouse, context)
        stages = plan_stages(plan, context.settings)
    return plan, stages, estimator


def bind_statement(statement: Planned, environment: Environment, context: Context) -> Plan | None:
    """The logical plan before optimization. None if IF NOT EXISTS leaves nothing to do."""
    binder = binder_for(environment, context)
    plan = bind_insert(statement, binder) if isinstance(statement, Insert) else _bind(statement, environment, binder)
    return plan if plan is None or isinstance(statement, CreateTableAs) else with_views(plan, binder)


def _bind(statement: QueryStatement | CreateTableAs, environment: Environment, binder: Binder) -> Plan | None:
    context = binder.context
    sink = with_repeated_names_numbered(bind_result(statement.query, binder), context.settings)
    if isinstance(statement, QueryStatement):
        return sink
    columns = [ColumnDefinition(name, field.type) for name, field in zip(sink.names, sink.columns, strict=True)]
    if (table := define_table(statement, columns, environment, context)) is None:
        return None
    named = list(zip(sink.names, sink.columns, strict=True))
    regular = [field for name, field in named if name not in statement.partitioned_on]
    keys = [dict(named)[name] for name in statement.partitioned_on]
    return bind_stored(sink.input, regular + keys, TableTarget(table=table, creates_table=True), binder)


def binder_for(environment: Environment, context: Context) -> Binder:
    storage_of = partial(resolve_storage, settings=context.settings)
    return Binder(environment.warehouse, environment.functions, context, storage_of, environment.frames)


def run_query(text: str, environment: Environment, context: Context) -> Result:
    return run_planned(QueryStatement(parse_query(text)), environment, context)


def describe_query(text: str, environment: Environment, context: Context) -> QueryDescription:
    """What a view keeps of its query. A view outlives the notebook, so it cannot name a DataFrame."""
    try:
        parser = Parser(text, context.settings)
        query = parser.finished(parser.query())
        mentions = Mentions(
            qualified_names={span: backticked(text[span.start : span.end]) for span in parser.bare_aliases}
        )
        mentions.qualified_names |= parser.implied_brackets()
        sink = bind_result(query, replace(binder_for(environment, context), frames=None, mentions=mentions))
    except HiveError as error:
        raise error.within(text) from None
    columns = tuple(ColumnDefinition(name, field.type) for name, field in zip(sink.names, sink.columns, strict=True))
    return QueryDescription(columns, mentions.expand_names(text), mentions.tables)


def statistics_of(plan: Plan, stages: StagePlan) -> Statistics:
    scans = scans_of(plan)
    read = sum(len(scan.partitions) for scan in scans)
    return Statistics(
        jobs=stages.jobs,
        partitions_read=read,
        partitions_total=read + sum(len(scan.skipped_partitions) for scan in scans),
    )


def _constant_fields(node: Plan) -> set[Field]:
    """The fields that Hive's constant folding knows: computed from literals, or set equal to one by a filter."""
    constant = _constant_fields(node.input) if isinstance(node, Unary) else set()
    if isinstance(node, Project):
        outputs = node.outputs.items()
        return {field for field, value in outputs if value.is_deterministic and value.references <= constant}
    for condition in conjuncts(node.predicate if isinstance(node, Filter) else None):
        if condition.is_call("=") and any(isinstance(side, Literal) for side in condition.operands):
            sides = [side.operands[0] if isinstance(side, Cast) else side for side in condition.operands]
            constant.update(side for side in sides if isinstance(side, Field) and side.type.is_numeric)
    return constant


def _as_fetched(output: Output) -> Sequence[Column]:
    """When no MapReduce job runs, Hive does not pad a constant decimal to its type's scale."""
    if not any(isinstance(column.type, DecimalType) for column in output.columns):
        return output.columns
    constant = _constant_fields(output.sink.input)
    return [
        Column(replace(column.type, padded=False), column.array)
        if field in constant and isinstance(column.type, DecimalType)
        else column
        for field, column in zip(output.sink.columns, output.columns, strict=True)
    ]
