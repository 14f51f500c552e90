"""Stages from a document. What has no place in the graph stays among a stage's or an operator's attributes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from hive_kernel.planner.stages.graph import Stage, StageKind, StagePlan, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Attributes, Operator
from hive_kernel.remote.plans import document as doc
from hive_kernel.remote.plans.mapreduce import connect_job
from hive_kernel.remote.plans.operators import Trees
from hive_kernel.remote.plans.tez import tez_stage

MAX_STAGES = 1000
_KINDS = {
    **{kind.value: kind for kind in StageKind},
    "Stats Work": StageKind.STATISTICS,
    "Create Table": StageKind.CREATE,
}


def build_stages(document: Attributes) -> StagePlan:
    works = doc.mapping(document.get(doc.PLANS), "stages")
    dependencies = doc.mapping(document.get(doc.DEPENDENCIES), "stage dependencies")
    if not 0 < len(names := {**dependencies, **works}) <= MAX_STAGES:
        raise doc.UnreadablePlanError(f"it has more than {MAX_STAGES:,} stages" if names else "it has no stages")
    # Hive describes no work for some kinds of stage.
    stages = {name: _stage(name, works.get(name) or {"Stage": {}}) for name in names}
    for name, facts in dependencies.items():
        _link(stages[name], doc.mapping(facts, "stage dependencies"), stages)
    before = {stage: [*stage.depends_on, *filter(None, [stage.started_by])] for stage in stages.values()}
    try:
        ordered = list(TopologicalSorter(before).static_order())
    except CycleError:
        raise doc.UnreadablePlanError("its stages wait for one another") from None
    for stage in ordered:
        # Which alternative runs is decided on the cluster, so none of them is counted on.
        follows_alternative = len(stage.depends_on) == 1 and stage.depends_on[0].started_by
        stage.is_expected = not (stage.started_by or follows_alternative)
        if stage.kind is StageKind.MAP_REDUCE:
            connect_job(stage)
    return StagePlan(ordered)


def _link(stage: Stage, facts: Attributes, stages: Mapping[str, Stage]) -> None:
    def named(fact: str) -> list[Stage]:
        names = dict.fromkeys(re.findall(r"[^\s,]+", str(facts.get(fact, ""))))
        if not names.keys() <= stages.keys():
            raise doc.UnreadablePlanError(f"{stage.name} names a stage that is not in it")
        return [stages[name] for name in names]

    stage.depends_on, stage.consists_of = named(doc.DEPENDS_ON), named(doc.CONSISTS_OF)
    stage.backup = next(iter(named(doc.BACKUP)), None)
    for option in stage.consists_of:
        option.started_by = stage


def _stage(name: str, work: Any) -> Stage:
    label, body = next(iter(doc.mapping(work, "stages").items()))
    if label == "Spark":
        raise doc.UnreadablePlanError("it is for Spark, and only plans for MapReduce and Tez are drawn")
    kind, trees = _KINDS.get(label, StageKind.OTHER), Trees()
    rest = {**doc.mapping(body or {}, "stages"), **{other: work[other] for other in work if other != label}}
    if kind is StageKind.TEZ:
        return tez_stage(name, rest)
    roots: dict[VertexKind, list[Operator]] = {}
    if kind is StageKind.LOCAL:
        scans = doc.mapping(rest.pop(doc.LOCAL_TREES, {}), "scans")
        # The JSON gives one id to the sinks of all a join's tables, though each builds its own.
        roots[VertexKind.CLIENT] = [root for tree in scans.values() for root in Trees().roots(tree)]
    elif kind is StageKind.FETCH:
        roots[VertexKind.CLIENT] = trees.roots(rest.pop(doc.FETCH_TREE, None) or {"ListSink": {}})
    elif kind is StageKind.MAP_REDUCE:
        roots[VertexKind.MAP] = trees.roots(rest.pop(doc.MAP_TREE, []))
        roots[VertexKind.REDUCE] = trees.roots(rest.pop(doc.REDUCE_TREE, []))
    vertices = [Vertex(side, operators) for side, operators in roots.items() if operators]
    return Stage(kind, name, vertices, attributes=rest, label=label)
