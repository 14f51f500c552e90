"""A stage plan as the tree that EXPLAIN FORMATTED prints as JSON, and plain EXPLAIN as indented text."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hive_kernel.core.errors import HiveError
from hive_kernel.planner.logical.join_strategy import JoinStrategy
from hive_kernel.planner.stages.graph import Stage, StageKind, StagePlan, VertexKind
from hive_kernel.planner.stages.operators import Attributes, Counted, Operator

# Hive prints what follows a union or a lateral view once for each branch, so the text can grow exponentially.
MAX_OPERATORS_PRINTED = 100_000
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


def _lines(value: Any, indent: int) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _lines(item, indent)
        return
    for label, inner in value.items():
        if not isinstance(inner, Mapping | list):
            yield f"{' ' * indent}{label} {'' if inner is None else inner}"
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

    def stage(self, stage: Stage) -> Attributes:
        if stage.kind is StageKind.FETCH:
            return {**stage.attributes, "Processor Tree:": self._operator(stage.roots(VertexKind.CLIENT)[0])}
        if stage.kind is StageKind.LOCAL:
            return self._local_work(stage.roots(VertexKind.CLIENT))
        return self._job(stage) if stage.kind is StageKind.MAP_REDUCE else stage.attributes

    def _local_work(self, scans: Sequence[Operator]) -> Attributes:
        aliases = [f"{scan.attributes.get('alias:', '$INTNAME')}" for scan in scans]
        aliases = [alias if aliases.index(alias) == at else f"{alias}{at}" for at, alias in enumerate(aliases)]
        return {
            "Alias -> Map Local Tables:": {alias: {"Fetch Operator": {"limit:": "-1"}} for alias in aliases},
            "Alias -> Map Local Operator Tree:": dict(zip(aliases, map(self._operator, scans), strict=True)),
        }

    def _job(self, stage: Stage) -> Attributes:
        job: dict[str, Any] = {"Map Operator Tree:": [self._operator(root) for root in stage.roots(VertexKind.MAP)]}
        if stage.local_work:
            job["Local Work:"] = {StageKind.LOCAL.value: {}}
        if self.extended and (paths := dict(_paths(stage))):
            job["Path -> Alias:"] = paths
        for vertex in (vertex for vertex in stage.vertices if vertex.kind is VertexKind.REDUCE):
            if vertex.reducers and self.extended:
                job["Number of reducers:"] = f"{vertex.reducers.number} ({vertex.reducers.reason})"
            job["Reduce Operator Tree:"] = self._operator(vertex.roots[0])
        return job

    def _operator(self, operator: Operator) -> Attributes:
        self.printed += 1
        if self.printed > MAX_OPERATORS_PRINTED:
            raise HiveError(f"The plan would print more than {MAX_OPERATORS_PRINTED:,} operators")
        body = dict(extended_attributes(operator) if self.extended else operator.attributes)
        if operator.counted:
            body.update(_counts(operator.counted, operator.assumes_one_task))
        if self.numbers is not None:
            body["OperatorId:"] = f"OP_{self.numbers.setdefault(operator, len(self.numbers))}"
        if children := [self._operator(child) for child in operator.children]:
            body["children"] = children[0] if len(children) == 1 else children
        return {operator.name: body}


def _paths(stage: Stage) -> Iterator[tuple[str, str]]:
    for scan in filter(None, (root.scan for root in stage.roots(VertexKind.MAP))):
        directories = scan.partitions if scan.table.partition_columns else [scan.table]
        yield from ((directory.location, f"[{scan.alias}]") for directory in directories)


def _counts(counted: Counted, assumes_one_task: bool) -> Attributes:
    time = "" if counted.seconds is None else f" Time: {counted.seconds * 1000:.2f} ms"
    counts = {"Counted:": f"Num rows: {counted.rows}{' (if one task sees all)' if assumes_one_task else ''}{time}"}
    if skipped := counted.skipped:
        counts["Skipped:"] = f"Data size: {skipped.bytes} Files: {skipped.files}"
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
