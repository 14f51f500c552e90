"""A plan as Hive would run it on MapReduce: cut into stages at its shuffles, each choice with its reason."""

from __future__ import annotations

from hive_kernel.planner.mapreduce import grouping, joins, ordering, rowwise
from hive_kernel.planner.mapreduce.outputs import plan_stages

__all__ = ["grouping", "joins", "ordering", "plan_stages", "rowwise"]
