"""A cluster's EXPLAIN FORMATTED, parsed into the stages that our own planner makes.

This is the one place where the names that Hive prints become kinds of stage and operator.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from hive_kernel.commands.explain import Explanation
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.datatypes import STRING
from hive_kernel.core.errors import ParseError
from hive_kernel.core.notices import Notice
from hive_kernel.planner.logical.join_strategy import JoinStrategy
from hive_kernel.planner.stages.graph import Edge, EdgeKind, Stage, StageKind, StagePlan, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Attributes, GroupByMode, Operator, OperatorKind, walk

MAX_DEPTH = 200
MAX_STAGES = 1000
# A plan as it is pasted: bare, or in the box that Beeline draws round it.
PASTED = re.compile(r'(?:\+-+\+|[|\s]|Explain\b)*+(?:\{\s*"|STAGE DEPENDENCIES:)')
_RULE = re.compile(r"\+-+\+|\|\s+Explain\s+\|")
_OTHER_ENGINES = ("Tez", "Spark")
_STAGE_KINDS = {kind.value: kind for kind in StageKind}
_OPERATOR_KINDS = {kind.value: kind for kind in OperatorKind}
_GROUP_BY_MODES = {mode.value: mode for mode in GroupByMode}
_LINKS = ("children", "OperatorId:", "OutputOperators:")


class _NotAPlanError(Exception):
    """JSON that is not a MapReduce plan, with the reason."""


def read_plan(text: str) -> Result:
    """An Explanation where the text is a MapReduce plan in JSON. Any other plan is given back as text."""
    text = _unboxed(text) if text.lstrip().startswith(("+-", "|")) else text
    text = text.encode(errors="replace").decode()
    lines = Column.of(STRING, text.splitlines())
    if (start := text.find("{")) < 0 or not PASTED.match(text) or "STAGE DEPENDENCIES:" in text[:start]:
        return Result(["Explain"], [lines])
    try:
        document = json.JSONDecoder(strict=False).raw_decode(text, start)[0]
        stages = _stage_plan(_normalize(document, MAX_DEPTH))
    except (ValueError, RecursionError) as error:
        hint = "Paste all that EXPLAIN FORMATTED printed, with no line broken."
        raise ParseError(f"the plan is not whole JSON: {error}", hint=hint) from None
    except _NotAPlanError as reason:
        return Result(["Explain"], [lines], notices=[Notice(f"This plan is shown as text, since {reason}.")])
    return Explanation(names=["Explain"], columns=[lines], stages=stages)


def _unboxed(text: str) -> str:
    lines = (line for line in map(str.strip, text.splitlines()) if not _RULE.fullmatch(line))
    return "\n".join(line.removeprefix("| ").removesuffix("|").rstrip() for line in lines)


def _normalize(value: Any, depth: int) -> Any:
    """JSON in the form of our own attributes: text, mappings and lists of mappings."""
    if not depth:
        raise _NotAPlanError(f"it nests more than {MAX_DEPTH} deep")
    if isinstance(value, dict):
        return {_normalize(label, depth): _normalize(inner, depth - 1) for label, inner in value.items()}
    if not isinstance(value, list):
        return (value if isinstance(value, str) else json.dumps(value)).encode(errors="replace").decode()
    items = [_normalize(item, depth - 1) for item in value]
    if items and all(isinstance(item, str) for item in items):
        return ", ".join(items)
    return [item if isinstance(item, dict) else {"": item} for item in items]


def _mapping(value: Any, what: str) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise _NotAPlanError(f"it has no {what} in the form that Hive gives")
    return value


def _labelled(value: Any, what: str) -> tuple[str, Mapping[str, Any]]:
    """The name and the body of {"name": {...}}."""
    name, body = next(iter(_mapping(value, what).items()), ("", None))
    return name, _mapping(body, what)


def _stage_plan(document: Mapping[str, Any]) -> StagePlan:
    works = _mapping(document.get("STAGE PLANS"), "stages")
    dependencies = _mapping(document.get("STAGE DEPENDENCIES"), "stage dependencies")
    # Hive describes no work for some kinds of stage.
    stages = {name: _stage(name, works.get(name) or {"Stage": {}}) for name in {**dependencies, **works}}
    if not 0 < len(stages) <= MAX_STAGES:
        raise _NotAPlanError(f"it has more than {MAX_STAGES:,} stages" if stages else "it has no stages")
    for name, facts in dependencies.items():
        _link(stages[name], _mapping(facts, "stage dependencies"), stages)
    before = {stage: [*stage.depends_on, *filter(None, [stage.started_by])] for stage in stages.values()}
    try:
        ordered = list(TopologicalSorter(before).static_order())
    except CycleError:
        raise _NotAPlanError("its stages wait for one another") from None
    for stage in ordered:
        _infer(stage)
    return StagePlan(ordered)


def _link(stage: Stage, facts: Mapping[str, Any], stages: Mapping[str, Stage]) -> None:
    def named(fact: str) -> list[Stage]:
        names = dict.fromkeys(re.findall(r"[^\s,]+", str(facts.get(fact, ""))))
        if not names.keys() <= stages.keys():
            raise _NotAPlanError(f"{stage.name} names a stage that is not in it")
        return [stages[name] for name in names]

    stage.depends_on, stage.consists_of = named("DEPENDENT STAGES"), named("CONDITIONAL CHILD TASKS")
    stage.backup = next(iter(named("BACKUP STAGE")), None)
    for option in stage.consists_of:
        option.started_by = stage


def _infer(stage: Stage) -> None:
    """What Hive's plan leaves unsaid, for a stage whose dependencies are done."""
    scans = [*stage.roots(VertexKind.MAP), *stage.roots(VertexKind.CLIENT)]
    if stage.kind is StageKind.MAP_REDUCE and scans:  # With nothing to read, it has no use for a hash table.
        stage.local_work = next((each for each in stage.depends_on if each.kind is StageKind.LOCAL), None)
    stage.edges = list(_edges(stage))
    # Which alternative runs is decided on the cluster, so none of them is counted on.
    stage.is_expected = not stage.started_by and not any(
        earlier.started_by and len(stage.depends_on) == 1 for earlier in stage.depends_on
    )
    for scan in scans:
        if scan.kind is OperatorKind.TABLE_SCAN and "alias:" not in scan.attributes:
            scan.reads = _jobs_before(stage)


def _edges(stage: Stage) -> Iterator[Edge]:
    joins = [each for each in stage.operators() if each.kind is OperatorKind.MAP_JOIN]
    for sender in stage.local_work.operators() if stage.local_work else ():
        if sender.kind is OperatorKind.HASH_TABLE_SINK:
            same_keys = [each for each in joins if each.attributes.get("keys:") == sender.attributes.get("keys:")]
            yield from (Edge(EdgeKind.BROADCAST, sender, join) for join in same_keys[:1])
    for receiver in stage.roots(VertexKind.REDUCE):
        senders = (each for each in walk(stage.roots(VertexKind.MAP)) if each.kind is OperatorKind.REDUCE_SINK)
        yield from (Edge(EdgeKind.SHUFFLE, sender, receiver) for sender in senders)


def _jobs_before(stage: Stage) -> list[Stage]:
    seen: dict[Stage, None] = {}
    pending = [stage]
    while pending:
        current = pending.pop()
        if current is stage or current.kind is not StageKind.MAP_REDUCE:
            earlier = [each for each in [*current.depends_on, current.started_by] if each and each not in seen]
            seen.update(dict.fromkeys(earlier))
            pending += earlier
    return [each for each in seen if each.kind is StageKind.MAP_REDUCE]


def _stage(name: str, work: Any) -> Stage:
    label, body = _labelled(work, "stages")
    if label in _OTHER_ENGINES:
        raise _NotAPlanError(f"it is for {label}, and only MapReduce's plans are drawn")
    kind, trees, rest = _STAGE_KINDS.get(label, StageKind.OTHER), _Trees(), dict(body)
    roots: dict[VertexKind, list[Operator]] = {}
    if kind is StageKind.LOCAL:
        scans = _mapping(rest.pop("Alias -> Map Local Operator Tree:", {}), "scans")
        roots[VertexKind.CLIENT] = trees.roots(list(scans.values()))
        rest.pop("Alias -> Map Local Tables:", None)
    elif kind is StageKind.FETCH:
        roots[VertexKind.CLIENT] = trees.roots(rest.pop("Processor Tree:", None) or {"ListSink": {}})
    elif kind is StageKind.MAP_REDUCE:
        roots[VertexKind.MAP] = trees.roots(rest.pop("Map Operator Tree:", []))
        roots[VertexKind.REDUCE] = trees.roots(rest.pop("Reduce Operator Tree:", []))[:1]
        rest.pop("Local Work:", None)
    vertices = [Vertex(side, operators) for side, operators in roots.items() if operators]
    return Stage(kind, name, vertices, attributes=rest, label=label)


def _operator(name: str, attributes: Attributes, children: list[Operator]) -> Operator:
    kind = _OPERATOR_KINDS.get(name, OperatorKind.OTHER)
    operator = Operator(kind, describe=lambda: attributes, children=children, label=name)
    if kind is OperatorKind.GROUP_BY:
        operator.mode = _GROUP_BY_MODES.get(str(attributes.get("mode:")))
    elif kind is OperatorKind.JOIN:
        operator.strategy = JoinStrategy.SKEW if "handleSkewJoin:" in attributes else JoinStrategy.SHUFFLE
    elif kind is OperatorKind.MAP_JOIN:
        operator.strategy = JoinStrategy.BUCKET_MAP if "BucketMapJoin:" in attributes else JoinStrategy.MAP
    elif kind is OperatorKind.SORT_MERGE_JOIN:
        operator.strategy = JoinStrategy.SORT_MERGE
    return operator


class _Trees:
    """A stage's operators. What follows a union or lateral view is printed for each branch, with one id."""

    def __init__(self) -> None:
        self._finished: dict[str, Operator] = {}

    def roots(self, trees: Any) -> list[Operator]:
        return list(dict.fromkeys(self._operators(trees)))

    def _operators(self, trees: Any) -> Iterator[Operator]:
        for tree in trees if isinstance(trees, list) else [trees]:
            name, body = _labelled(tree, "operators")
            identity = str(body.get("OperatorId:", ""))
            if identity in self._finished:
                yield self._finished[identity]
                continue
            attributes: Attributes = {label: value for label, value in body.items() if label not in _LINKS}
            operator = _operator(name, attributes, self.roots(body.get("children", [])))
            if identity:
                self._finished[identity] = operator
            yield operator
