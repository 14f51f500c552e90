"""How many reducers Hive gives a job."""

from __future__ import annotations

import math
from typing import NamedTuple

from hive_kernel.planner.plan import Plan, Scan
from hive_kernel.settings import Settings


class Reducers(NamedTuple):
    number: int
    reason: str


def input_bytes(plan: Plan) -> int:
    return sum(node.size for node in plan.walk() if isinstance(node, Scan))


def reducers_for(plan: Plan, settings: Settings) -> Reducers:
    if (asked := settings.number("mapreduce.job.reduces")) > 0:
        return Reducers(asked, "set by mapreduce.job.reduces")
    each, most = settings.number("hive.exec.reducers.bytes.per.reducer"), settings.number("hive.exec.reducers.max")
    needed = max(1, math.ceil(input_bytes(plan) / max(each, 1)))
    if needed > most > 0:
        return Reducers(most, "the most that hive.exec.reducers.max allows")
    return Reducers(needed, f"{input_bytes(plan):,} B of input, at {each:,} B a reducer (hive.exec.reducers.bytes.per.reducer)")
