"""The stages that end a plan, by fetching its rows or moving them into place; and the whole, in order."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from hive_kernel.formats.storage import SEQUENCEFILE
from hive_kernel.planner.mapreduce import attributes
from hive_kernel.planner.mapreduce.fetching import why_fetched
from hive_kernel.planner.mapreduce.flow import Flow, Planning, flow_of
from hive_kernel.planner.mapreduce.multi_insert import branches_of
from hive_kernel.planner.mapreduce.ordering import limiting
from hive_kernel.planner.mapreduce.rowwise import selecting
from hive_kernel.planner.mapreduce.skew import divide_between_jobs
from hive_kernel.planner.mapreduce.stages import Attributes, Operator, Stage, StageKind, StagePlan
from hive_kernel.planner.plan import Limit, MultiInsert, Plan, Project, Sink
from hive_kernel.settings import Settings
from hive_kernel.warehouse.locations import uri_of
from hive_kernel.warehouse.targets import DirectoryTarget, TableTarget


def plan_stages(plan: Plan, settings: Settings) -> StagePlan:
    planning, ends = Planning(settings), []
    for sink in branches_of(plan, planning) if isinstance(plan, MultiInsert) else [plan]:
        assert isinstance(sink, Sink)
        ends += [_fetched(sink, planning)] if sink.target is None else _stored(sink, sink.target, planning)
    stages = _in_order(ends)
    for joins in planning.skew_joins:
        if all(job.is_expected for job in joins):
            divide_between_jobs(joins, stages, plan.source if isinstance(plan, MultiInsert) else None)
    return StagePlan(stages, list(planning.consulted))


def _selected(rows: Plan, planning: Planning, *, is_fetched: bool) -> Flow:
    if isinstance(rows, Limit):
        return limiting(rows, planning, is_fetched=is_fetched)
    if isinstance(rows, Project) and rows.fields != rows.input.fields:
        return selecting(flow_of(rows.input, planning), rows)
    return flow_of(rows, planning)


def _fetched(sink: Sink, planning: Planning) -> Stage:
    flow = _selected(sink.input, planning, is_fetched=True)
    fetch = Stage(
        StageKind.FETCH, attributes={"limit:": str(sink.input.count if isinstance(sink.input, Limit) else -1)}
    )
    client = Operator("ListSink", sink.input)
    if reason := why_fetched(sink, flow, planning):
        fetch.reason, fetch.map_trees = reason.text, [client]
        if reason.reads_rows:
            flow.then(client)
            fetch.map_trees = flow.job.map_trees
        return fetch
    flow.then(Operator("File Output Operator", sink.input, partial(attributes.file_output, SEQUENCEFILE)))
    fetch.map_trees, fetch.depends_on = [client], flow.jobs
    return fetch


def _stored(sink: Sink, target: TableTarget | DirectoryTarget, planning: Planning) -> list[Stage]:
    flow = _selected(sink.input, planning, is_fetched=False)
    if isinstance(target, DirectoryTarget):
        output = partial(attributes.file_output, target.storage)
        moved: Attributes = {"files:": {"hdfs directory:": str(not target.local).lower(), "destination:": target.path}}
    else:
        output = partial(attributes.file_output, target.table.storage, target.table.qualified_name)
        partition = {
            column.name: target.static_partition.get(column.name, "") for column in target.table.partition_columns
        }
        moved = attributes.loaded(target.table, partition, target.overwrite)
        if target.creates_table:  # There is no table yet to load.
            moved = {"files:": {"hdfs directory:": "true", "destination:": uri_of(target.table.location)}}
    flow.then(Operator("File Output Operator", sink.input, output))
    is_local = isinstance(target, DirectoryTarget) and target.local
    had_reducers = flow.job.reduce_tree or flow.job.local_work  # A map join starts out as a shuffle join.
    merges = not is_local and planning.settings.flag(
        "hive.merge.mapredfiles" if had_reducers else "hive.merge.mapfiles"
    )
    needs = _merging(flow.jobs, Operator("File Output Operator", None, output)) if merges else flow.jobs
    last = Stage(
        StageKind.MOVE, depends_on=needs, attributes=moved, reason="The finished files are renamed into place."
    )
    if isinstance(target, DirectoryTarget):
        return [last]
    if target.creates_table:
        last = Stage(StageKind.CREATE, depends_on=[last], attributes=attributes.created(target.table))
    return [Stage(StageKind.STATISTICS, depends_on=[last]) if planning.settings.flag("hive.stats.autogather") else last]


def _merging(jobs: list[Stage], output: Operator) -> list[Stage]:
    """Hive takes one of three ways to finish: move the files, merge small ones, or some of each."""
    reason = "If the job left many small files, a further job merges them (hive.merge.mapfiles)."
    choice = Stage(StageKind.CONDITIONAL, depends_on=jobs, reason=reason, is_expected=False)
    move = Stage(StageKind.MOVE, started_by=choice, is_expected=False)
    merge, merge_some = (
        Stage(
            StageKind.JOB,
            map_trees=[Operator("TableScan", children=[output], reads=jobs)],
            started_by=choice,
            is_expected=False,
        )
        for _ in range(2)
    )
    choice.consists_of = [move, merge, merge_some]
    return [move, merge, Stage(StageKind.MOVE, depends_on=[merge_some], is_expected=False)]


def _in_order(ends: Sequence[Stage]) -> list[Stage]:
    """Every stage after those that it waits for, and named. As in Hive, the one that delivers is Stage-0."""
    ordered: dict[Stage, None] = {}
    for end in ends:
        _add_after_its_needs(end, ordered)
    delivers = next(stage for stage in ordered if stage.kind in (StageKind.FETCH, StageKind.MOVE) and stage.attributes)
    for number, stage in enumerate([delivers, *(stage for stage in ordered if stage is not delivers)]):
        stage.name = f"Stage-{number}"
    return list(ordered)


def _add_after_its_needs(stage: Stage, ordered: dict[Stage, None]) -> None:
    if stage in ordered:
        return
    stage.depends_on = list(dict.fromkeys(stage.depends_on))
    if local := stage.local_work:
        local.depends_on, local.started_by = stage.depends_on, stage.started_by
        stage.depends_on, stage.started_by = [local], None
    for earlier in filter(None, [stage.started_by, *stage.depends_on]):
        _add_after_its_needs(earlier, ordered)
    ordered[stage] = None
