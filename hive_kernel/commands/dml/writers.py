"""The tasks that write a statement's files. Each mapper of a job with no reducers writes a file of its own.

The rows carry their file, offset and vertex from the scan to the sink, and only if there are several mappers.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.expressions.building import aggregate_of
from hive_kernel.compute.expressions.nodes import Field, Literal
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, STRING
from hive_kernel.executor import Output
from hive_kernel.planner.logical.hive_settings import runs_on_tez
from hive_kernel.planner.logical.nodes import (
    FILE_NAME,
    Aggregate,
    AggregateCall,
    MultiInsert,
    Plan,
    Project,
    Scan,
    SharedInput,
    Sink,
    Union,
    extended,
    sinks_of,
)
from hive_kernel.planner.logical.splits import Mappers
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.mappers import mappers_of, reads_only_tables
from hive_kernel.planner.stages.merging import merger_of, writers_of
from hive_kernel.storage.formats.base import BLOCK_OFFSET
from hive_kernel.storage.warehouse.staging import Delivery


class Writers:
    """`plan` is the one to run, and its outputs are for `deliveries`."""

    def __init__(self, plan: Plan, stages: StagePlan, context: Context) -> None:
        self.plan, self._planned, self._stages, self._context = plan, plan, stages, context
        self._places = Field(FILE_NAME, STRING), Field(BLOCK_OFFSET, BIGINT), Field("vertex", BIGINT)
        # Of each vertex that writes a sink's rows. After a union on Tez there are several.
        self._mappers: dict[Sink, list[Mappers]] = {}
        self._vertex_of: dict[Plan | None, int] = {}  # by scan
        for sink in sinks_of(plan):
            vertices = [vertex for vertex, _ in writers_of(sink, stages)] if sink.target else []
            if not (vertices and all(map(reads_only_tables, vertices))):
                continue
            vertices.sort(key=lambda vertex: (len(vertex.name), vertex.name))
            mappers = [mappers_of(vertex, context.settings) for vertex in vertices]
            if sum(each.number for each in mappers) > 1:
                self._mappers[sink] = mappers
                self._vertex_of |= {root.scan: at for at, vertex in enumerate(vertices) for root in vertex.roots}
        if self._mappers:
            self.plan = self._with_places(plan)

    def deliveries(self, outputs: Sequence[Output]) -> list[Delivery]:
        settings, deliveries = self._context.settings, []
        for sink, (_, columns, tasks) in zip(sinks_of(self._planned), outputs, strict=True):
            if sink.target is None:
                continue
            columns, places = columns[: len(sink.columns)], columns[len(sink.columns) :]
            if places:
                tasks = _tasks(self._mappers[sink], *places)
            merge = merger_of(sink, self._stages, settings)
            skips_empty = bool(places and len(tasks.codes)) and runs_on_tez(settings)
            deliveries.append(Delivery(sink.target, sink.names, columns, tasks, merge, skips_empty))
        return deliveries

    def _with_places(self, node: Plan, shared: bool = False) -> Plan:
        """The places stop at a script, or at a union with rows of no table. The output is then one file."""
        places = self._places
        if isinstance(node, Scan):
            if node not in self._vertex_of:
                return node
            *stored, vertex = places
            return extended(
                node.with_columns((*node.columns, *stored)),
                {vertex: Literal(Column.of(BIGINT, [self._vertex_of[node]]))},
            )
        if isinstance(node, SharedInput):
            return SharedInput((*node.columns, *places)) if shared else node
        if isinstance(node, MultiInsert):
            source = self._with_places(node.source)
            sinks = (self._with_places(sink, places[0] in source.field_set) for sink in node.sinks)
            return MultiInsert(source, tuple(sinks))
        if isinstance(node, Sink) and node not in self._mappers:
            return node
        changed = node.map_inputs(lambda each: self._with_places(each, shared))
        have_places = [places[0] in each.field_set for each in changed.inputs]
        if not (all if isinstance(node, Union) else any)(have_places):
            return node
        match changed:
            case Project():
                return replace(changed, outputs={**changed.outputs, **{place: place for place in places}})
            case Union():
                return replace(changed, outputs=(*changed.outputs, *places))
            case Aggregate():  # Each group is in one sorted bucket.
                firsts = {place: AggregateCall(*aggregate_of("min", [place], self._context)) for place in places}
                return replace(changed, calls={**changed.calls, **firsts})
            case Sink():
                return replace(changed, columns=(*changed.columns, *places))
        return changed


def _tasks(by_vertex: Sequence[Mappers], files: Column, offsets: Column, vertices: Column) -> Groups:
    """Each vertex's mappers are numbered on from the last one's."""
    tasks, count = np.zeros(len(files), np.int64), 0
    for vertex, mappers in enumerate(by_vertex):
        if len(rows := np.flatnonzero(vertices.values() == vertex)):
            tasks[rows] = count + mappers.of_rows(files.take(rows), offsets.values()[rows])
        count += mappers.number
    return Groups(tasks, count)
