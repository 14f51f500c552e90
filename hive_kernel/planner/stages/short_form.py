"""A stage plan as EXPLAIN prints it on Tez: from the result back to the scans, with a line or two for each operator."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence

from hive_kernel.compute.expressions.formatting import format_expression
from hive_kernel.planner.logical.join_strategy import JoinGroup
from hive_kernel.planner.stages.attributes import Listed
from hive_kernel.planner.stages.explain import counts_of, format_inputs, vertex_inputs
from hive_kernel.planner.stages.graph import Edge, EdgeKind, Stage, StageKind, StagePlan, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Attributes, Operator, OperatorKind, walk
from hive_kernel.sql.tree import JoinKind

_ID_PREFIXES = {
    OperatorKind.TABLE_SCAN: "TS",
    OperatorKind.FILTER: "FIL",
    OperatorKind.SELECT: "SEL",
    OperatorKind.GROUP_BY: "GBY",
    OperatorKind.REDUCE_SINK: "RS",
    OperatorKind.MERGE_JOIN: "MERGEJOIN",
    OperatorKind.MAP_JOIN: "MAPJOIN",
    OperatorKind.PTF: "PTF",
    OperatorKind.LIMIT: "LIM",
    OperatorKind.UDTF: "UDTF",
    OperatorKind.LATERAL_VIEW_FORWARD: "LVF",
    OperatorKind.LATERAL_VIEW_JOIN: "LVJ",
    OperatorKind.TRANSFORM: "SCR",
    OperatorKind.FILE_SINK: "FS",
}
_SENDER_NAMES = {
    EdgeKind.SHUFFLE: "SHUFFLE",
    EdgeKind.UNSORTED_SHUFFLE: "PARTITION_ONLY_SHUFFLE",
    EdgeKind.BROADCAST: "BROADCAST",
    EdgeKind.BUCKET: "MULTICAST",
    EdgeKind.ONE_TO_ONE: "FORWARD",
    EdgeKind.CROSS_PRODUCT: "XPROD_EDGE",
}
_JOIN_NAMES = {
    JoinKind.INNER: "Inner",
    JoinKind.RIGHT: "Right Outer",
    JoinKind.FULL: "Outer",
    JoinKind.SEMI: "Left Semi",
    JoinKind.ANTI: "Anti",
}
# The attributes that the short form keeps, by their labels in the long form.
_RENAMED = {"outputColumnNames:": "Output:", "Map-reduce partition columns:": "PartitionCols:"}
_AS_LISTS = ("outputColumnNames:", "aggregations:")
_KEPT = (
    *_AS_LISTS,
    *("Map-reduce partition columns:", "keys:", "predicate:", "residual filter predicates:", "filterExpr:"),
    *("Number of rows:", "Offset of rows:", "TopN:", "function name:", "command:", "Statistics:"),
    *("Function definitions:", "Target Input:", "Partition key expr:"),
)


def short_form(plan: StagePlan) -> list[str]:
    lines = []
    for stage in plan.stages:
        if inputs := vertex_inputs(stage):
            lines.append(f"Vertex dependency in {stage.name if stage.depends_on else 'root stage'}")
            lines += [*map(format_inputs, inputs, inputs.values()), ""]
    awaited = {earlier for stage in plan.stages for earlier in (*stage.depends_on, stage.started_by)}
    printed: set[Stage] = set()
    return [*lines, *(line for last in plan.stages if last not in awaited for line in _stage(last, 0, printed)), ""]


def _stage(stage: Stage, indent: int, printed: set[Stage]) -> Iterator[str]:
    margin = " " * indent
    if stage in printed:
        yield f"{margin} Please refer to the previous {stage.name}"
        return
    printed.add(stage)
    yield margin + stage.name
    if stage.kind is StageKind.TEZ:
        yield from _GraphWriter(stage).graph(indent + 2)
    elif stage.kind is StageKind.FETCH:
        yield from (f"{margin}  {stage.title}", f"{margin}    limit:{stage.attributes['limit:']}")
        yield from _GraphWriter(stage).fetched(indent + 4)
    elif stage.kind is StageKind.MOVE:
        yield f"{margin}  {stage.title}"
        yield from (f"{margin}    {line}" for line in _table_name(stage.attributes.get("tables:", {})))
    elif stage.title:
        yield f"{margin}  {stage.title}{_compact(stage.attributes)}"
    for earlier in filter(None, [stage.started_by, *stage.depends_on]):
        yield from _stage(earlier, indent + 4, printed)


class _GraphWriter:
    """Prints each operator once, above the operators and vertices that feed it."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._printed = stage, set[Operator]()
        self._vertex_of, self._unions = stage.vertex_of(), stage.unions()
        operators = list(stage.operators())
        operators += walk([root for operator in operators for root in operator.side_inputs])
        self._numbers = {operator: number for number, operator in enumerate(operators)}
        # Of the two that feed a lateral view's join, Hive prints the second.
        self._parents = {child: operator for operator in operators for child in operator.children}
        edges = [edge for edge in stage.edges if edge.kind is not EdgeKind.PRUNING]
        self._sent = {edge.sender: edge.kind for edge in edges}
        self._events = {edge.sender for edge in stage.edges} - self._sent.keys()
        self._received: dict[Operator, list[Edge]] = {}
        for edge in edges:
            self._received.setdefault(edge.receiver, []).append(edge)

    def fetched(self, indent: int) -> Iterator[str]:
        """What the client runs itself, where there is no job."""
        for sink in _leaves(self._stage.roots(VertexKind.CLIENT)):
            if sink in self._parents:
                yield from self._operator(self._parents[sink], indent)

    def graph(self, indent: int) -> Iterator[str]:
        sending = {self._vertex_of[sender] for sender in self._sent}
        for vertex in self._stage.vertices:
            if vertex in self._unions or sending.intersection(vertex.members or [vertex]):
                continue
            yield " " * indent + vertex.name
            for member in vertex.members:
                yield from self._input(member, "CONTAINS", None, indent)
            yield from self._vertex(vertex, None, indent)

    def _input(self, vertex: Vertex, kind: str, sender: Operator | None, indent: int) -> Iterator[str]:
        yield f"{' ' * indent}<-{vertex.name} [{kind}]"
        yield from self._vertex(vertex, sender, indent + 2)

    def _vertex(self, vertex: Vertex, sender: Operator | None, indent: int) -> Iterator[str]:
        """The branch that ends with `sender`, and those that no other vertex will print."""
        for leaf in _leaves(vertex.roots):
            if leaf is sender or not (leaf in self._sent or leaf in self._printed):
                yield from self._operator(leaf, indent)

    def _operator(self, operator: Operator, indent: int, arrow: str = "") -> Iterator[str]:
        if operator in self._printed:
            yield f"{' ' * indent} Please refer to the previous {self._title(operator)}"
            return
        self._printed.add(operator)
        yield f"{' ' * indent}{arrow}{self._title(operator)}" + (
            f" (rows={operator.counted.rows})" if operator.counted else ""
        )
        indent += len(arrow)
        yield from (" " * (indent + 2) + line for line in _details(operator))
        yield from self._inputs(operator, indent)
        parents = [*filter(None, [self._parents.get(operator)]), *_leaves(operator.side_inputs)]
        for parent in parents:
            yield from self._operator(parent, indent, "<-") if operator.join else self._operator(parent, indent + 2)

    def _inputs(self, receiver: Operator, indent: int) -> Iterator[str]:
        last_union = None
        for kind, sender, _ in self._received.get(receiver, []):
            vertex = self._vertex_of[sender]
            if (union := self._unions.get(vertex)) is None:
                yield from self._input(vertex, kind.value, sender, indent)
                continue
            if union is not last_union:
                yield f"{' ' * indent}<-{union.name} [{kind.value}]"
                last_union = union
            yield from self._input(vertex, "CONTAINS", sender, indent + 2)

    def _title(self, operator: Operator) -> str:
        is_direct = operator in self._sent and self._vertex_of[operator] not in self._unions
        name = _SENDER_NAMES[self._sent[operator]] if is_direct else operator.name
        prefix = "EVENT" if operator in self._events else _ID_PREFIXES[operator.kind]
        return f"{name} [{prefix}_{self._numbers[operator]}]"


def _leaves(roots: Sequence[Operator]) -> list[Operator]:
    return [operator for operator in walk(roots) if not operator.children]


def _details(operator: Operator) -> Iterator[str]:
    attributes = dict(operator.attributes)
    parts = list(_table_name(attributes))
    if scan := operator.scan:
        columns = _compact([field.name for field in scan.fields])
        parts += [f"{scan.table.database}@{scan.table.name}", scan.alias, f"Output:{columns}"]
    if operator.join:
        parts.append(f"Conds:{','.join(_conditions(operator.join))}")
        del attributes["keys:"]
    parts += [_RENAMED.get(label, label) + _value(label, attributes[label]) for label in _KEPT if label in attributes]
    if parts:
        yield ",".join(parts)
    yield from (f"{label} {value}" for label, value in counts_of(operator).items())


def _value(label: str, value: object) -> str:
    if isinstance(value, Listed):
        return _compact(value.items) if label in _AS_LISTS else ", ".join(value.items)
    return value if isinstance(value, str) else _compact(value)


def _conditions(group: JoinGroup) -> Iterator[str]:
    for position, (join, earlier) in enumerate(group.links, 1):
        sides = (", ".join(map(format_expression, group.keys[side])) for side in (earlier, position))
        yield f"{'='.join(sides) if join.keys else ''}({_JOIN_NAMES.get(join.kind, 'Left Outer')})"


def _table_name(attributes: Attributes) -> Iterator[str]:
    table: Mapping[str, str] = attributes.get("table:", {})
    if "name:" in table:
        yield f"table:{_compact({'name:': table['name:']})}"


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
