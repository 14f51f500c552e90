"""The stage plan: what Hive would run for a logical plan, each choice with its reason.

`compiler`, with `joins` and `grouping`, makes a `tree` of typed `operators` that is the same for any engine.
`mapreduce` cuts that into jobs, as a `graph` of stages, vertices and edges. `explain` prints the graph.
"""

from __future__ import annotations

from hive_kernel.core.settings import Settings
from hive_kernel.planner.logical.hive_settings import TrackedSettings
from hive_kernel.planner.logical.nodes import Plan
from hive_kernel.planner.stages import grouping, joins
from hive_kernel.planner.stages.compiler import compile_statement
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.planner.stages.mapreduce import cut_into_jobs

__all__ = ["grouping", "joins", "plan_stages"]


def plan_stages(plan: Plan, settings: Settings) -> StagePlan:
    tracked = TrackedSettings(settings)
    stages = cut_into_jobs(compile_statement(plan, tracked), settings)
    return StagePlan(stages, list(tracked.names_read))
