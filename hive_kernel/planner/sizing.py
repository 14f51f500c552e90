"""How many reducers Hive gives a job."""

from __future__ import annotations

import math
from typing import NamedTuple

from hive_kernel.errors import HiveError
from hive_kernel.planner.plan import Plan, scans_of
from hive_kernel.settings import Settings
from hive_kernel.wording import in_bytes

MAX_REDUCERS = 100_000


class Reducers(NamedTuple):
    number: int
    reason: str


def input_bytes(plan: Plan) -> int:
    return sum(scan.size for scan in scans_of(plan))


def reducers_for(plan: Plan, settings: Settings) -> Reducers:
    if (asked := settings.number("mapreduce.job.reduces")) > MAX_REDUCERS:
        message = f"mapreduce.job.reduces is {asked:,}, and a job has at most {MAX_REDUCERS:,} reducers"
        raise HiveError(message, hint="SET mapreduce.job.reduces=-1; lets the size of the input decide.")
    if asked > 0:
        return Reducers(asked, "set by mapreduce.job.reduces")
    each, most = (settings.number("hive.exec.reducers.bytes.per.reducer"), settings.number("hive.exec.reducers.max"))
    size = input_bytes(plan)
    needed = max(1, math.ceil(size / max(each, 1)))
    if needed > most > 0:
        return Reducers(most, "the most that hive.exec.reducers.max allows")
    return Reducers(needed, f"{in_bytes(size)} of input, at {in_bytes(each)} for hive.exec.reducers.bytes.per.reducer")
