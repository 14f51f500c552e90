"""The stage plan: what Hive would run for a logical plan, each choice with its reason.

`compiler`, with `joins` and `grouping`, makes a `tree` of typed `operators`.
`mapreduce` cuts that into jobs, or `tez` into the vertices of one job, as a `graph` of stages, vertices and edges;
`delivery` adds the stages that follow. `explain` prints the graph, and `short_form` prints it as Hive does on Tez.
"""

from __future__ import annotations

from hive_kernel.core.settings import Settings
from hive_kernel.planner.logical.hive_settings import TrackedSettings
from hive_kernel.planner.logical.nodes import Plan
from hive_kernel.planner.stages import grouping, joins
from hive_kernel.planner.stages.compiler import compile_statement
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.mapreduce import cut_into_jobs
from hive_kernel.planner.stages.tez import cut_into_vertices

__all__ = ["grouping", "joins", "plan_stages"]


def plan_stages(plan: Plan, settings: Settings) -> StagePlan:
    tracked = TrackedSettings(settings)
    cut = cut_into_vertices if tracked.on_tez else cut_into_jobs
    stages = cut(compile_statement(plan, tracked), settings)
    return StagePlan(stages, list(tracked.names_read))
