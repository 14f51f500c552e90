"""When Hive answers with no job at all."""

from __future__ import annotations

from typing import NamedTuple

from hive_kernel.planner.mapreduce.flow import Flow, Planning
from hive_kernel.planner.plan import Aggregate, Filter, Limit, Plan, Project, Scan, Sink, Transform, Union
from hive_kernel.warehouse.statistics import ACCURATE


class Fetched(NamedTuple):
    text: str
    reads_rows: bool = True


def why_fetched(sink: Sink, flow: Flow, planning: Planning) -> Fetched | None:
    if isinstance(sink.input, Limit) and not sink.input.count:
        return Fetched("LIMIT 0 asks for no rows, so nothing is read.", reads_rows=False)
    if _counts_a_measured_table(sink.input) and planning.flag("hive.compute.query.using.stats"):
        return Fetched(
            "The metastore has the row count, so Hive reads nothing (hive.compute.query.using.stats).", reads_rows=False
        )
    nodes, job = list(sink.walk()), flow.job
    if (
        flow.size is None
        or job.reduce_tree
        or job.local_work
        or any(isinstance(node, Union | Transform) for node in nodes)
    ):
        return None
    conversion = planning.word("hive.fetch.task.conversion")
    is_plain = all(
        isinstance(node, Sink | Limit | Scan) or (isinstance(node, Project) and _only_renames(node)) for node in nodes
    )
    if conversion == "none" or (conversion == "minimal" and not is_plain):
        return None
    is_filtered = any(isinstance(node, Filter) for node in nodes)
    if is_filtered and 0 <= planning.number("hive.fetch.task.conversion.threshold") < flow.size:
        return None
    return Fetched(
        "No job: nothing needs a shuffle, so the client reads the files itself (hive.fetch.task.conversion)."
    )


def _only_renames(project: Project) -> bool:
    return not any(value.operands for value in project.outputs.values())


def _counts_a_measured_table(plan: Plan) -> bool:
    while isinstance(plan, Project):
        plan = plan.input
    if not (isinstance(plan, Aggregate) and plan.calls and not plan.keys and isinstance(scan := plan.input, Scan)):
        return False
    if any(
        call.function.name != "count" or any(item.references for item in call.arguments) for call in plan.calls.values()
    ):
        return False
    measured = [partition.properties for partition in scan.partitions] or [scan.table.properties]
    return scan.size_sample is None and all(ACCURATE in properties for properties in measured)
