"""The merging of small files: whether Hive runs a further job after a write, and which files it joins."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from hive_kernel.core.settings import Settings
from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.planner.logical.hive_settings import estimated_bytes
from hive_kernel.planner.logical.nodes import Sink
from hive_kernel.planner.logical.splits import InputFile, Mappers, Split, packed
from hive_kernel.planner.stages.graph import Stage, StagePlan, Vertex
from hive_kernel.planner.stages.operators import Operator, walk
from hive_kernel.storage.warehouse.staging import Merger

AVERAGE_SIZE = "hive.merge.smallfiles.avgsize"


def merger_of(sink: Sink, stages: StagePlan, settings: Settings) -> Merger | None:
    """None unless the plan has a stage for it."""
    return next((partial(_merge, stage, settings) for stage in stages.stages if stage.merges is sink), None)


def writers_of(sink: Sink, stages: StagePlan) -> list[tuple[Vertex, Operator]]:
    """The file sinks that are expected to write these rows. After a union on Tez there are several."""
    vertices = (vertex for stage in stages.stages if stage.is_expected for vertex in stage.vertices)
    return [(vertex, each) for vertex in vertices for each in walk(vertex.roots) if each.writes is sink]


def foresee_merges(stages: StagePlan, settings: Settings) -> None:
    """Nothing is written, so each task's file is taken to have an equal part of the bytes counted or estimated."""
    for stage in stages.stages:
        writers = writers_of(stage.merges, stages) if stage.merges else []
        if stage.merges and (count := sum(vertex.tasks.number for vertex, _ in writers if vertex.tasks)):
            sizes = [writer.counted.bytes or 0 for _, writer in writers if writer.counted]
            _merge(stage, settings, [(sum(sizes) if sizes else estimated_bytes(stage.merges)) // count] * count)


def _merge(choice: Stage, settings: Settings, sizes: Sequence[int]) -> list[list[int]] | None:
    """If the files are to be merged, the job that does so becomes expected."""
    average = settings.number(AVERAGE_SIZE)
    if len(sizes) < 2 or sum(sizes) >= average * len(sizes):
        return None
    merged = packed(range(len(sizes)), sizes.__getitem__, max(settings.number("hive.merge.size.per.task"), average))
    _, job, _ = choice.consists_of
    choice.is_expected = job.is_expected = True
    files = [Split(InputFile(f"{task:06}_0", size), 0, size) for task, size in enumerate(sizes)]
    job.vertices[0].mappers = Mappers([[files[at] for at in part] for part in merged], "each writes one merged file")
    job.reason = (
        f"The {len(sizes):,} files average under {in_bytes(average)} ({AVERAGE_SIZE}), "
        f"so this job merges them into {counted(len(merged), 'file')}."
    )
    return merged
