"""The steps that need no shuffle: scans, filters, projections, table functions, scripts and UNION ALL."""

from __future__ import annotations

from functools import partial

from hive_kernel.expressions.nodes import Field
from hive_kernel.planner.mapreduce import attributes
from hive_kernel.planner.mapreduce.flow import Flow, Planning, flow_of, joined_jobs
from hive_kernel.planner.mapreduce.nodes import only_narrows
from hive_kernel.planner.mapreduce.not_in import as_outer_join
from hive_kernel.planner.mapreduce.stages import Operator, Stage, StageKind
from hive_kernel.planner.plan import Filter, Generate, Project, Scan, SharedInput, Transform, Union, Values
from hive_kernel.wording import counted


@flow_of.register
def flow_of_scan(node: Scan, planning: Planning) -> Flow:
    if node.table.partition_columns:
        planning.flag("hive.optimize.ppd")
    scan = Operator("TableScan", node, partial(attributes.table_scan, node), _why_these_files(node))
    return Flow(node, [scan], Stage(StageKind.JOB, map_trees=[scan]), size=node.size)


def _why_these_files(scan: Scan) -> str | None:
    reasons = []
    if scan.partition_filter is not None:
        total = len(scan.partitions) + len(scan.skipped_partitions)
        reasons.append(
            f"{len(scan.partitions)} of {total} partitions can meet the filter; the others are never opened."
        )
    elif scan.partitions:
        reasons.append(f"No filter on a partition column reaches here, so all {len(scan.partitions)} are read.")
    if scan.skipped_buckets:
        reasons.append(f"The sample reads whole buckets, and skips {counted(len(scan.skipped_buckets), 'file')}.")
    return " ".join(reasons) or None


@flow_of.register
def flow_of_values(node: Values, planning: Planning) -> Flow:
    scan = Operator("TableScan", node, lambda: {"alias:": "values__tmp__table" if node.columns else "_dummy_table"})
    size = sum(column.nbytes for column in node.columns.values())
    return Flow(node, [scan], Stage(StageKind.JOB, map_trees=[scan]), size=size)


@flow_of.register
def flow_of_shared_input(node: SharedInput, planning: Planning) -> Flow:
    assert planning.shared is not None
    return planning.shared._replace(rows=node)


@flow_of.register
def flow_of_filter(node: Filter, planning: Planning) -> Flow:
    if outer := as_outer_join(node):
        why = "NOT IN keeps the rows that found no match. An earlier join let none through if the list has a NULL."
        unmatched = Operator("Filter Operator", node, partial(attributes.filter_, outer.predicate), why)
        return flow_of(outer.input, planning).then(unmatched)
    flow = flow_of(node.input, planning)
    is_pushed = planning.flag("hive.optimize.ppd") and isinstance(node.input, Scan)
    reason = "It runs right after the scan, so that later steps get fewer rows." if is_pushed else None
    return flow.then(Operator("Filter Operator", node, partial(attributes.filter_, node.predicate), reason))


@flow_of.register
def flow_of_project(node: Project, planning: Planning) -> Flow:
    flow = flow_of(node.input, planning)
    return flow._replace(rows=node) if only_narrows(node) else selecting(flow, node)


def selecting(flow: Flow, node: Project) -> Flow:
    sorted_by = [frozenset(field for field, value in node.outputs.items() if value in same) for same in flow.sorted_by]
    return flow.then(Operator("Select Operator", node, partial(attributes.select, node)))._replace(sorted_by=sorted_by)


@flow_of.register
def flow_of_generate(node: Generate, planning: Planning) -> Flow:
    flow = flow_of(node.input, planning)._replace(sorted_by=())
    arguments = Project(node.input, {Field(f"_col{at}", item.type): item for at, item in enumerate(node.arguments)})
    described = {"function name:": node.function.name, **({"outer lateral view:": "true"} if node.outer else {})}
    function = Operator("UDTF Operator", node, lambda: described)
    if not node.lateral:
        return selecting(flow, arguments).then(function)
    forward = flow.then(Operator("Lateral View Forward", node.input))
    kept = selecting(forward, Project(node.input, {field: field for field in node.input.fields}))
    both = forward._replace(tails=[*kept.tails, *selecting(forward, arguments).then(function).tails])
    reason = f"Each row is repeated beside each row that {node.function.name} gives for it."
    return both.then(
        Operator(
            "Lateral View Join Operator", node, lambda: {"outputColumnNames:": attributes.names(node.fields)}, reason
        )
    )


@flow_of.register
def flow_of_transform(node: Transform, planning: Planning) -> Flow:
    flow = flow_of(node.input, planning)._replace(sorted_by=())
    return flow.then(Operator("Transform Operator", node, partial(attributes.transform, node)))


@flow_of.register
def flow_of_union(node: Union, planning: Planning) -> Flow:
    flows = [flow_of(branch, planning).mapped() for branch in node.branches]
    sizes = [flow.size for flow in flows if flow.size is not None]
    tails = [tail for flow in flows for tail in flow.tails]
    merged = Flow(node, tails, joined_jobs(flows), size=sum(sizes) if len(sizes) == len(flows) else None)
    return merged.then(Operator("Union", node, reason="UNION ALL needs no shuffle: mappers read each side."))
