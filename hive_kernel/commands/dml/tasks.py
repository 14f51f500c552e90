"""Which of Hive's tasks holds each row, where that can be seen: a task writes its own file, and runs its own script.

The task becomes one more column, from where its vertex gets the rows to the sink or the script. A statement with one
task at each of those is left as it is.
"""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import replace

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.expressions.building import aggregate_of, call
from hive_kernel.compute.expressions.nodes import Call, Expr, Field, Literal
from hive_kernel.compute.functions.registry import Kernel, ScalarFunction
from hive_kernel.compute.functions.signatures import fixed
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, STRING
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
    Sort,
    Transform,
    Union,
)
from hive_kernel.planner.logical.splits import Mappers
from hive_kernel.planner.physical.nodes import REDUCER
from hive_kernel.planner.stages.graph import StagePlan, Vertex, VertexKind
from hive_kernel.planner.stages.mappers import mappers_of, stand_in_for
from hive_kernel.planner.stages.operators import Operator, OperatorKind, walk
from hive_kernel.storage.formats.base import BLOCK_OFFSET

_TASK = Field("task", BIGINT)


class Tasks:
    """`plan` is the one to run. A sink that has a `count` gives each row's task as its last column."""

    def __init__(self, plan: Plan, stages: StagePlan, context: Context) -> None:
        self._context = context
        self._mappers: dict[Vertex, Mappers] = {}
        # The physical plan has the reducers of a single vertex already.
        self._vertices = {
            node: vertices
            for node, vertices in _vertices_that_show_tasks(plan, stages).items()
            if (len(vertices) > 1 or vertices[0].kind is VertexKind.MAP) and sum(map(self._count, vertices)) > 1
        }
        # After a union on Tez, each vertex's tasks are numbered on from the last one's.
        self._first_task: dict[Vertex, int] = {}
        for vertices in sorted(self._vertices.values(), key=len, reverse=True):
            for at, vertex in enumerate(vertices):
                self._first_task.setdefault(vertex, sum(map(self._count, vertices[:at])))
        self._starts = {root.rows: (root, vertex) for vertex in self._first_task for root in vertex.roots}
        self.plan = self._with_tasks(plan, frozenset()) if self._vertices else plan

    def count(self, sink: Sink) -> int:
        return sum(map(self._count, self._vertices.get(sink, ())))

    def _count(self, vertex: Vertex) -> int:
        if vertex.kind is not VertexKind.MAP:
            return vertex.reducers.number if vertex.reducers else 1
        if vertex not in self._mappers:
            # An earlier job's files are never written, so they have no size to be cut by.
            written = [stand_in_for(root) for root in vertex.roots if root.reads]
            self._mappers[vertex] = mappers_of(vertex, self._context.settings, written)
        return self._mappers[vertex].number

    def _with_tasks(self, node: Plan, wanted: Set[Vertex], shared: bool = False) -> Plan:
        """The node gives `_TASK` too if its rows are in one of the `wanted` vertices."""
        if isinstance(node, MultiInsert):
            users = (each for sink in node.sinks for each in sink.walk())
            source = self._with_tasks(node.source, {each for user in users for each in self._vertices.get(user, ())})
            sinks = (self._with_tasks(sink, frozenset(), _TASK in source.field_set) for sink in node.sinks)
            return MultiInsert(source, tuple(sinks))
        # A sort that only shows its input's reducers is no operator, so the vertex starts below it.
        candidates = node.walk() if _has_reducers(node) else [node]
        if (start := next(filter(None, map(self._starts.get, candidates)), None)) and start[1] in wanted:
            return self._start(node.map_inputs(lambda each: self._with_tasks(each, frozenset(), shared)), *start)
        if isinstance(node, SharedInput):
            return SharedInput((*node.columns, _TASK)) if shared and wanted else node
        below = {*wanted, *self._vertices.get(node, ())}
        changed = node.map_inputs(lambda each: self._with_tasks(each, below, shared))
        if not (all if isinstance(node, Union) else any)(_TASK in each.field_set for each in changed.inputs):
            return changed
        match changed:
            case Project():
                return replace(changed, outputs={**changed.outputs, _TASK: _TASK})
            case Union():
                return replace(changed, outputs=(*changed.outputs, _TASK))
            case Aggregate():  # Each group is in one sorted bucket.
                first = AggregateCall(*aggregate_of("min", [_TASK], self._context))
                return replace(changed, calls={**changed.calls, _TASK: first})
            case Transform():
                script = replace(changed, task=_TASK)
                return script if wanted else Project(script, {field: field for field in node.fields})
            case Sink():
                return replace(changed, columns=(*changed.columns, _TASK))
        return changed

    def _start(self, node: Plan, root: Operator, vertex: Vertex) -> Plan:
        source, task = node, REDUCER if _has_reducers(node) else _number(0)
        if isinstance(node, Scan) and root.scan:
            place = Field(FILE_NAME, STRING), Field(BLOCK_OFFSET, BIGINT)
            source, task = node.with_columns((*node.columns, *place)), _mapper_at(self._mappers[vertex], place)
        elif vertex.kind is VertexKind.MAP:
            task = _number(self._mappers[vertex].first_of(stand_in_for(root)))
        numbered = call("+", [task, _number(self._first_task[vertex])], self._context)
        return Project(source, {**{field: field for field in node.fields}, _TASK: numbered})


def _vertices_that_show_tasks(plan: Plan, stages: StagePlan) -> dict[Plan, list[Vertex]]:
    """Those that run each script, and those that write each sink's files. After a union on Tez there are several."""
    found: dict[Plan, list[Vertex]] = {}
    if not any(isinstance(node, Transform) or (isinstance(node, Sink) and node.target) for node in plan.walk()):
        return found
    vertices = (vertex for stage in stages.stages if stage.is_expected for vertex in stage.vertices)
    for vertex in sorted(vertices, key=lambda vertex: (len(vertex.name), vertex.name)):
        for each in walk(vertex.roots):
            if each.writes and each.writes.target:
                found.setdefault(each.writes, []).append(vertex)
            elif each.kind is OperatorKind.TRANSFORM and each.rows:
                found.setdefault(each.rows, []).append(vertex)
    return found


def _has_reducers(node: Plan) -> bool:
    return isinstance(node, Sort) and (node.reducers or 1) > 1 and node.top is None


def _number(value: int) -> Expr:
    return Literal(Column.of(BIGINT, [value]))


def _mapper_at(mappers: Mappers, place: Sequence[Field]) -> Expr:
    def mapper(files: Column, offsets: Column) -> Column:
        return Column.from_numpy(BIGINT, mappers.of_rows(files, offsets.values()))

    typing = fixed([STRING, BIGINT], BIGINT, 2, variadic=False)
    return Call(ScalarFunction(name="mapper", typing=typing, kernel=Kernel(mapper)), place, BIGINT)
