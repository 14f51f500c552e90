"""Column pruning (projection pushdown): read, compute and carry only the columns that are used.

Before:  SELECT a FROM (SELECT a, upper(b) AS c FROM t) s
After:   SELECT a FROM t, whose column b is never decoded
"""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import replace
from typing import TypeVar

from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Join,
    MultiInsert,
    Plan,
    Project,
    Scan,
    SharedInput,
    Sort,
    Union,
    Values,
    Window,
    references_of,
)

Value = TypeVar("Value")


def prune_columns(plan: Plan) -> Plan:
    return _pruned(plan, plan.field_set)


def _pruned(plan: Plan, wanted: Set[Field]) -> Plan:
    if isinstance(plan, Scan):
        return plan.with_columns(filter(wanted.__contains__, plan.columns))
    if isinstance(plan, SharedInput):
        return SharedInput(tuple(filter(wanted.__contains__, plan.columns)))
    if isinstance(plan, Values):
        return Values(_only(plan.columns, wanted), plan.length)
    if isinstance(plan, Union):
        return _pruned_union(plan, wanted)
    if isinstance(plan, MultiInsert):
        sinks = tuple(_pruned(sink, sink.field_set) for sink in plan.sinks)
        shared = {
            field for sink in sinks for node in sink.walk() if isinstance(node, SharedInput) for field in node.fields
        }
        return MultiInsert(_pruned(plan.source, shared), sinks)
    if isinstance(plan, Project):
        return _pruned_project(Project(plan.input, _only(plan.outputs, wanted)))
    if isinstance(plan, Aggregate):
        plan, wanted = replace(plan, calls=_only(plan.calls, wanted)), frozenset()
    elif isinstance(plan, Window) and plan.calls:
        if not (calls := _only(plan.calls, wanted)):
            return _pruned(plan.input, wanted)
        plan = replace(plan, calls=calls)
    needed = references_of(plan.expressions()) | wanted
    holds_rows = isinstance(plan, Join | Sort | Window)
    return plan.map_inputs(lambda source: (_narrowed if holds_rows else _pruned)(source, needed))


def _only(mapping: Mapping[Field, Value], wanted: Set[Field]) -> dict[Field, Value]:
    return {field: value for field, value in mapping.items() if field in wanted}


def _narrowed(plan: Plan, wanted: Set[Field]) -> Plan:
    """Pruned, and without the columns that only its own filter or join needed."""
    plan = _pruned(plan, wanted)
    return plan if plan.field_set <= wanted else Project(plan, {f: f for f in plan.fields if f in wanted})


def _pruned_project(project: Project) -> Project:
    """Two projections in a row become one, where that computes nothing twice."""
    outputs: Mapping[Field, Expr] = project.outputs
    source = _pruned(project.input, references_of(outputs.values()))
    if isinstance(source, Project):
        renames_only = all(isinstance(value, Field) for value in outputs.values())
        is_repeated = len(set(outputs.values())) < len(outputs)
        if (renames_only and not is_repeated) or not any(
            value.operands or not value.is_deterministic for value in source.outputs.values()
        ):
            return Project(source.input, {field: value.substitute(source.outputs) for field, value in outputs.items()})
    return Project(source, outputs)


def _pruned_union(union: Union, wanted: Set[Field]) -> Union:
    kept = [position for position, field in enumerate(union.outputs) if field in wanted]
    branches = []
    for branch in union.branches:
        fields = branch.fields
        branches.append(_pruned_project(Project(branch.input, {fields[at]: branch.outputs[fields[at]] for at in kept})))
    return Union(tuple(branches), tuple(union.outputs[position] for position in kept))
