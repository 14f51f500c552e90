"""Partial aggregates as Hive's tasks make them: a row for each group in each task, which holds each call's state."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.compute.functions.aggregates.collecting import LIST
from hive_kernel.compute.functions.registry import Steps
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.executor.profiling.lineage import (
    NONE,
    ByCode,
    BySource,
    Labels,
    Lineage,
    Rows,
    Source,
    stacked_sources,
)
from hive_kernel.planner.logical.nodes import Aggregate, AggregateCall, Plan, keys_of_set
from hive_kernel.planner.stages.operators import PartialAggregate

States = Mapping[Field, Sequence[Column]]


class Partials(NamedTuple):
    plan: Plan
    tasks: Labels
    states: States


def aggregate_rows(step: PartialAggregate, source: Plan, tasks: Labels, task_count: int, lineage: Lineage) -> Partials:
    """From the rows of `source`, which has the aggregate's keys. Each row counts once in each grouping set."""
    node, given = step.node, lineage.rows(source)
    present = np.flatnonzero(tasks != NONE)
    repeated = np.tile(present, len(node.grouping_sets)) if node.grouping_sets else present
    rows = given.take(repeated)

    def arguments_of(call: AggregateCall) -> list[Column]:
        return [column.take(repeated) for column in lineage.evaluate(call.arguments, given)]

    distinct = step.distinct_values or {}
    values = lineage.evaluate(list(distinct.values()), given)
    keys = {
        **_keys_in_each_set(node, rows, len(present)),
        **{field: value.take(repeated) for field, value in zip(distinct, values, strict=True)},
    }
    groups, of_groups = _groups(keys, tasks[repeated], task_count)
    states = {
        field: _first_states(call, groups, arguments_of(call), lineage.context)
        for field, call in node.calls.items()
        if not (call.distinct and step.distinct_values is not None)
    }
    expanded = lineage.add(rows, [Source(source, partial(BySource, repeated, given.length))])
    return _partials(node, keys, groups, of_groups, states, expanded, lineage)


def merge_partials(step: PartialAggregate, parts: Sequence[Partials], task_count: int, lineage: Lineage) -> Partials:
    """Fewer partial aggregates, from those that each task received."""
    node, whole = step.node, stack_partials(parts, lineage)
    rows, context = lineage.rows(whole.plan), lineage.context
    keys = {field: rows.columns[field] for field in node.key_fields}
    groups, of_groups = _groups(keys, whole.tasks, task_count)
    states = {}
    for field, call in node.calls.items():
        if field in whole.states:
            states[field] = _steps(call).merge(groups, *whole.states[field], returns=call.type, context=context)
        else:
            arguments = [rows.columns[step.field_of(argument)] for argument in call.arguments]
            states[field] = _first_states(call, groups, arguments, context)
    return _partials(node, keys, groups, of_groups, states, whole.plan, lineage)


def stack_partials(parts: Sequence[Partials], lineage: Lineage) -> Partials:
    if len(parts) == 1:
        return parts[0]
    given = [lineage.rows(part.plan) for part in parts]
    # The copies of one operator give the same columns, in the same order.
    columns = map(concatenate, zip(*(rows.columns.values() for rows in given), strict=True))
    whole = Rows(dict(zip(given[0].columns, columns, strict=True)), sum(rows.length for rows in given))
    states = {
        field: list(map(concatenate, zip(*(part.states[field] for part in parts), strict=True)))
        for field in parts[0].states
    }
    plan = lineage.add(whole, stacked_sources([part.plan for part in parts], given))
    return Partials(plan, np.concatenate([part.tasks for part in parts]), states)


def _keys_in_each_set(node: Aggregate, rows: Rows, rows_per_set: int) -> dict[Field, Column]:
    keys = {key: rows.columns[key] for key in node.keys}
    if node.grouping_id is None:
        return keys
    for key, column in keys.items():
        is_used = np.repeat([key in keys_of_set(node.keys, each) for each in node.grouping_sets], rows_per_set)
        keys[key] = column.take(Selection(np.where(is_used, np.arange(rows.length), NONE), nullable=True))
    sets = [Column.constant(node.grouping_id.type, each, rows_per_set) for each in node.grouping_sets]
    return {**keys, node.grouping_id: concatenate(sets)}


def _groups(keys: Mapping[Field, Column], tasks: Labels, task_count: int) -> tuple[Groups, Labels]:
    """The groups, and the task of each. With no keys every task gives a row, even one that had no input."""
    if not keys:
        return Groups(tasks, task_count), np.arange(task_count)
    groups = Groups.by([Column.from_numpy(BIGINT, tasks), *keys.values()], ordered=True)
    return groups, tasks[groups.first_rows()]


def _steps(call: AggregateCall) -> Steps:
    """A function that needs all its values at once, such as a percentile, has those as its state."""
    return call.function.steps or LIST


def _first_states(
    call: AggregateCall, groups: Groups, arguments: Sequence[Column], context: Context
) -> Sequence[Column]:
    if call.distinct:
        rows = groups.first_occurrences(arguments)
        groups, arguments = groups.where(rows), [argument.take(rows) for argument in arguments]
    used = arguments if call.function.steps else arguments[:1]
    return _steps(call).partial(groups, *used, returns=call.type, context=context)


def _partials(
    node: Aggregate,
    keys: Mapping[Field, Column],
    groups: Groups,
    tasks: Labels,
    states: States,
    source: Plan,
    lineage: Lineage,
) -> Partials:
    first_rows = groups.first_rows()
    columns = {field: key.take(first_rows) for field, key in keys.items()}
    for field, own in states.items():
        columns.update(_shown(field, node.calls[field], own, lineage.context))
    link = partial(ByCode, np.arange(groups.count), groups.codes)
    return Partials(lineage.add(Rows(columns, groups.count), [Source(source, link)]), tasks, states)


def _shown(field: Field, call: AggregateCall, states: Sequence[Column], context: Context) -> dict[Field, Column]:
    steps = _steps(call)
    if not steps.state_names:
        so_far = steps.final(*states, returns=call.type, context=context)
        return {Field(field.name, so_far.type): so_far}
    return {
        Field(f"{field.name}.{name}", state.type): state for name, state in zip(steps.state_names, states, strict=False)
    }
