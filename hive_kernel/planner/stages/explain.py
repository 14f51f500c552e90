"""A stage plan as the tree that EXPLAIN FORMATTED prints as JSON, and plain EXPLAIN as indented text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from hive_kernel.core.errors import HiveError
from hive_kernel.planner.logical.join_strategy import JoinStrategy
from hive_kernel.planner.stages.graph import EdgeKind, Stage, StageKind, StagePlan, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Attributes, Operator, OperatorKind

# Hive prints what follows a union or a lateral view once for each branch, so the text can grow exponentially.
MAX_OPERATORS_PRINTED = 100_000
_EDGES, _VERTICES = "Edges:", "Vertices:"
_INDENTED_TWICE = ("table:", "tables:", "files:", "Add Partition Operator:", "Show Columns Operator:")


def document_of(plan: StagePlan, *, extended: bool = False, numbered: bool = False) -> Attributes:
    """Only the JSON is `numbered`: there an id tells that two branches lead to one operator."""
    writer = _Writer(extended, {} if numbered else None)
    return {
        "STAGE DEPENDENCIES": {stage.name: _dependencies(stage) for stage in plan.stages},
        "STAGE PLANS": {stage.name: {stage.title: writer.stage(stage)} if stage.title else {} for stage in plan.stages},
    }


def text_of(document: Attributes) -> list[str]:
    lines = ["STAGE DEPENDENCIES:"]
    phrases = {
        "ROOT STAGE": " is a root stage",
        "DEPENDENT STAGES": " depends on stages: {}",
        "BACKUP STAGE": " has a backup stage: {}",
        "CONDITIONAL CHILD TASKS": " , consists of {}",
    }
    for name, facts in document["STAGE DEPENDENCIES"].items():
        lines.append(f"  {name}" + "".join(phrases[fact].format(value) for fact, value in facts.items()))
    lines += ["", "STAGE PLANS:"]
    for name, stage in document["STAGE PLANS"].items():
        is_definition = any(kind.endswith(":") for kind in stage)
        lines += [f"  Stage: {name}", *_lines(stage, 6 if is_definition else 4), ""]
    return lines


def extended_attributes(operator: Operator) -> Attributes:
    """All that EXPLAIN EXTENDED prints under an operator."""
    if operator.big_table is None:
        return operator.attributes
    by_bucket = {} if operator.strategy is JoinStrategy.MAP else {"BucketMapJoin:": "true"}
    return {**operator.attributes, "Position of Big Table:": str(operator.big_table), **by_bucket}


def vertex_inputs(stage: Stage) -> dict[str, list[tuple[str, str]]]:
    """For each vertex of a Tez graph that has any: its inputs and their edges, as Hive lists them."""
    if stage.kind is not StageKind.TEZ:
        return {}
    inputs = {member.name: [(union.name, "CONTAINS")] for member, union in stage.unions().items()}
    for kind, source, target in stage.links():
        if kind is not EdgeKind.PRUNING:
            inputs.setdefault(target.name, []).append((source.name, kind.value))
    return {name: sorted(inputs[name]) for name in sorted(inputs)}


def format_inputs(name: str, inputs: Iterable[Iterable[str]]) -> str:
    return f"{name} <- " + ", ".join(f"{source} ({kind})" for source, kind in inputs)


def _lines(value: Any, indent: int) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _lines(item, indent)
        return
    for label, inner in value.items():
        if isinstance(inner, list) and inner and isinstance(inner[0], str):
            yield f"{' ' * indent}{label} {', '.join(inner)}"
        elif not isinstance(inner, Mapping | list):
            yield f"{' ' * indent}{label} {'' if inner is None else inner}"
        elif label == _EDGES and isinstance(inner, Mapping):
            yield " " * indent + label
            for name, parents in inner.items():
                inputs = [each.values() for each in (parents if isinstance(parents, list) else [parents])]
                yield " " * (indent + 2) + format_inputs(name, inputs)
        elif label == _VERTICES and isinstance(inner, Mapping):
            yield " " * indent + label
            for name, vertex in inner.items():
                yield from (f"{' ' * (indent + 2)}{name} ", *_lines(vertex, indent + 6))
        elif label == "children":
            yield from _lines(inner, indent)
        else:
            yield " " * indent + label
            yield from _lines(inner, indent + (4 if isinstance(inner, list) or label in _INDENTED_TWICE else 2))


def _dependencies(stage: Stage) -> Attributes:
    facts = {
        "ROOT STAGE": "" if stage.depends_on or stage.started_by else "TRUE",
        "DEPENDENT STAGES": ", ".join(earlier.name for earlier in stage.depends_on),
        "BACKUP STAGE": stage.backup.name if stage.backup else "",
        "CONDITIONAL CHILD TASKS": ", ".join(option.name for option in stage.consists_of),
    }
    return {fact: value for fact, value in facts.items() if value}


@dataclass
class _Writer:
    extended: bool
    numbers: dict[Operator, int] | None
    printed: int = 0
    # What an operator's edge adds to its attributes.
    linked: dict[Operator, Attributes] = field(default_factory=dict)

    def stage(self, stage: Stage) -> Attributes:
        if stage.kind is StageKind.FETCH:
            return {**stage.attributes, "Processor Tree:": self._operator(stage.roots(VertexKind.CLIENT)[0])}
        if stage.kind is StageKind.LOCAL:
            return self._local_work(stage.roots(VertexKind.CLIENT))
        if stage.kind is StageKind.TEZ:
            return self._graph(stage)
        return self._job(stage) if stage.kind is StageKind.MAP_REDUCE else stage.attributes

    def _local_work(self, scans: Sequence[Operator]) -> Attributes:
        aliases = [f"{scan.attributes.get('alias:', '$INTNAME')}" for scan in scans]
        aliases = [alias if aliases.index(alias) == at else f"{alias}{at}" for at, alias in enumerate(aliases)]
        return {
            "Alias -> Map Local Tables:": {alias: {"Fetch Operator": {"limit:": "-1"}} for alias in aliases},
            "Alias -> Map Local Operator Tree:": dict(zip(aliases, map(self._operator, scans), strict=True)),
        }

    def _job(self, stage: Stage) -> Attributes:
        local_work: Attributes = {"Local Work:": {StageKind.LOCAL.value: {}}} if stage.local_work else {}
        mappers, *reducers = stage.vertices
        job = {**self._vertex(mappers, local_work)}
        for vertex in reducers:
            job.update(self._vertex(vertex, {}))
        return job

    def _graph(self, stage: Stage) -> Attributes:
        edges = {}
        for name, inputs in vertex_inputs(stage).items():
            parents = [{"parent": source, "type": kind} for source, kind in inputs]
            edges[name] = parents[0] if len(parents) == 1 else parents
        vertex_of = stage.vertex_of()
        for kind, sender, receiver in stage.edges:
            if kind is EdgeKind.PRUNING:
                self.linked[sender] = {"Target Vertex:": vertex_of[receiver].name}
            elif receiver.kind is OperatorKind.MAP_JOIN:
                self._link_hash_table(receiver, stage.unions().get(vertex_of[sender], vertex_of[sender]))
        vertices = {vertex.name: self._vertex(vertex, {}) for vertex in sorted(stage.vertices, key=attrgetter("name"))}
        return {**({_EDGES: edges} if edges else {}), _VERTICES: vertices}

    def _link_hash_table(self, join: Operator, source: Vertex) -> None:
        """Hive numbers each by its place among the join's inputs."""
        sources = self.linked.setdefault(join, {"input vertices:": {}})["input vertices:"]
        if source.name not in sources.values():
            sources[str(len(sources) + (len(sources) >= (join.big_table or 0)))] = source.name

    def _vertex(self, vertex: Vertex, local_work: Attributes) -> Attributes:
        if vertex.kind is VertexKind.UNION:
            return {"Vertex:": vertex.name}
        if vertex.kind is VertexKind.MAP:
            paths = dict(_paths(vertex)) if self.extended else {}
            trees = [self._operator(root) for root in vertex.roots]
            mappers = vertex.mappers if self.extended or vertex.roots[0].counted else None
            number = {"Number of mappers:": f"{mappers.number} ({mappers.reason})"} if mappers else {}
            return {**number, "Map Operator Tree:": trees, **local_work, **({"Path -> Alias:": paths} if paths else {})}
        reducers = vertex.reducers if self.extended else None
        number = {"Number of reducers:": f"{reducers.number} ({reducers.reason})"} if reducers else {}
        return {**number, "Reduce Operator Tree:": self._operator(vertex.roots[0])}

    def _operator(self, operator: Operator) -> Attributes:
        self.printed += 1
        if self.printed > MAX_OPERATORS_PRINTED:
            raise HiveError(f"The plan would print more than {MAX_OPERATORS_PRINTED:,} operators")
        body = dict(extended_attributes(operator) if self.extended else operator.attributes)
        body |= {**self.linked.get(operator, {}), **counts_of(operator)}
        if self.numbers is not None:
            body["OperatorId:"] = f"OP_{self.numbers.setdefault(operator, len(self.numbers))}"
        if children := [self._operator(child) for child in operator.children]:
            body["children"] = children[0] if len(children) == 1 else children
        return {operator.name: body}


def _paths(vertex: Vertex) -> Iterator[tuple[str, str]]:
    for scan in filter(None, (root.scan for root in vertex.roots)):
        directories = scan.partitions if scan.table.partition_columns else [scan.table]
        yield from ((directory.location, f"[{scan.alias}]") for directory in directories)


def counts_of(operator: Operator) -> Attributes:
    """What EXPLAIN ANALYZE adds under an operator."""
    if (counted := operator.counted) is None:
        return {}
    time = "" if counted.seconds is None else f" Time: {counted.seconds * 1000:.2f} ms"
    counts = {"Counted:": f"Num rows: {counted.rows}{time}"}
    if counted.spilled_bytes:
        counts["Spilled:"] = f"Data size: {counted.spilled_bytes}"
    if skipped := counted.skipped:
        counts["Skipped:"] = f"Data size: {skipped.bytes} Files: {skipped.files}"
    if stripes := counted.skipped_stripes:
        needs = f" (Hive needs {', '.join(stripes.hive_needs)})" if stripes.hive_needs else ""
        counts["Skipped stripes:"] = f"{stripes.stripes} of {stripes.out_of} Num rows: {stripes.rows}{needs}"
    if loads := counted.loads:
        counts["Shuffled:"] = f"Data size: {loads.bytes} (estimate)"
        counts["Rows by reducer:"] = ", ".join(map(str, loads.rows_by_reducer))
        if loads.hottest_keys:
            keys = (
                f"{'NULL' if key is None else key} ({rows} rows, reducer {at})" for key, rows, at in loads.hottest_keys
            )
            counts["Hottest keys:"] = ", ".join(keys)
        if loads.rows_set_aside:
            counts["Rows set aside as skewed:"] = str(loads.rows_set_aside)
    return counts
