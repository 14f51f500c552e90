"""The stages after the jobs, on any engine: they fetch a query's result, or put written files in place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from hive_kernel.core.settings import Settings
from hive_kernel.planner.logical.nodes import Limit
from hive_kernel.planner.stages import attributes
from hive_kernel.planner.stages.graph import Stage, StageKind, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Attributes, Operator, OperatorKind
from hive_kernel.planner.stages.tree import Node, Output
from hive_kernel.storage.formats.storage import SEQUENCEFILE
from hive_kernel.storage.warehouse.locations import uri_of
from hive_kernel.storage.warehouse.staging import DirectoryTarget, TableTarget

# Makes an engine's job of some map work.
JobMaker = Callable[[list[Operator]], Stage]


def file_sink(output: Output) -> Operator:
    """The last operator of the job that makes the output's rows."""
    target = output.sink.target
    storage = SEQUENCEFILE if target is None else (target.table if isinstance(target, TableTarget) else target).storage
    name = target.table.qualified_name if isinstance(target, TableTarget) else None
    describe = partial(attributes.file_output, storage, name)
    return Operator(OperatorKind.FILE_SINK, output.sink.input, describe, writes=output.sink)


def summary_sink(statistics: Node) -> Operator:
    return Operator(OperatorKind.FILE_SINK, statistics.operator.rows, attributes.temporary_file)


def fetch_without_job(output: Output, ending_with: Callable[[Operator], list[Operator]]) -> Stage:
    """`ending_with` adds a last operator to the output's, and gives their roots."""
    assert output.fetch is not None
    fetch = _fetch(output, [])
    fetch.reason, (client,) = output.fetch.reason, fetch.vertices
    if output.fetch.reads_rows:
        client.roots = ending_with(client.roots[0])
    return fetch


def after_jobs(output: Output, jobs: list[Stage], merge_setting: str, new_job: JobMaker, settings: Settings) -> Stage:
    """The last of the stages that deliver what these jobs wrote."""
    if (target := output.sink.target) is None:
        return _fetch(output, jobs)
    if _may_merge(target) and settings.flag(merge_setting):
        jobs = _merge_files(jobs, output, merge_setting, new_job)
    reason = "The finished files are renamed into place."
    last = Stage(StageKind.MOVE, depends_on=jobs, attributes=_moved(target), reason=reason)
    if isinstance(target, DirectoryTarget):
        return last
    if target.creates_table:
        last = Stage(StageKind.CREATE, depends_on=[last], attributes=attributes.created(target.table))
    return Stage(StageKind.STATISTICS, depends_on=[last]) if settings.flag("hive.stats.autogather") else last


def _fetch(output: Output, jobs: list[Stage]) -> Stage:
    rows = output.sink.input
    client = Vertex(VertexKind.CLIENT, [Operator(OperatorKind.LIST_SINK, rows)])
    limit = rows.count if isinstance(rows, Limit) else -1
    return Stage(StageKind.FETCH, vertices=[client], depends_on=jobs, attributes={"limit:": str(limit)})


def _moved(target: TableTarget | DirectoryTarget) -> Attributes:
    if isinstance(target, DirectoryTarget):
        return {"files:": {"hdfs directory:": str(not target.local).lower(), "destination:": target.path}}
    if target.creates_table:  # There is no table yet to load.
        return {"files:": {"hdfs directory:": "true", "destination:": uri_of(target.table.location)}}
    partition = {column.name: target.static_partition.get(column.name, "") for column in target.table.partition_columns}
    return attributes.loaded(target.table, partition, target.overwrite)


def _may_merge(target: TableTarget | DirectoryTarget) -> bool:
    """The name of a bucket's file, or of a transaction's, has a meaning that a merge would lose."""
    if isinstance(target, DirectoryTarget):
        return not target.local
    return not (target.table.bucketing or target.table.is_transactional)


def _merge_files(jobs: list[Stage], output: Output, setting: str, new_job: JobMaker) -> list[Stage]:
    """Hive takes one of three ways to finish: move the files, merge small ones, or some of each."""
    reason = f"If the job left many small files, a further job merges them ({setting})."
    choice = Stage(StageKind.CONDITIONAL, depends_on=jobs, reason=reason, is_expected=False, merges=output.sink)
    sink = Operator(OperatorKind.FILE_SINK, None, file_sink(output).describe)
    merge, merge_some = (new_job([Operator(OperatorKind.TABLE_SCAN, children=[sink], reads=jobs)]) for _ in range(2))
    choice.consists_of = [move := Stage(StageKind.MOVE), merge, merge_some]
    for option in choice.consists_of:
        option.started_by, option.is_expected = choice, False
    return [move, merge, Stage(StageKind.MOVE, depends_on=[merge_some], is_expected=False)]


def in_order(ends: Sequence[Stage]) -> list[Stage]:
    """Every stage after those that it waits for, and named. As in Hive, the one that delivers the result is Stage-0."""
    ordered: dict[Stage, None] = {}
    for end in ends:
        _add_after_dependencies(end, ordered)
    delivers = next(stage for stage in ordered if stage.kind in (StageKind.FETCH, StageKind.MOVE) and stage.is_expected)
    for number, stage in enumerate([delivers, *(stage for stage in ordered if stage is not delivers)]):
        stage.name = f"Stage-{number}"
    return list(ordered)


def _add_after_dependencies(stage: Stage, ordered: dict[Stage, None]) -> None:
    if stage in ordered:
        return
    stage.depends_on = list(dict.fromkeys(stage.depends_on))
    if local := stage.local_work:
        local.depends_on, local.started_by = stage.depends_on, stage.started_by
        stage.depends_on, stage.started_by = [local], None
    for earlier in filter(None, [stage.started_by, *stage.depends_on]):
        _add_after_dependencies(earlier, ordered)
    ordered[stage] = None
