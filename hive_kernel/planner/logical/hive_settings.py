"""Hive's settings in planning: the number of reducers, strict mode's checks, and which settings were read."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import MURMUR_HASH
from hive_kernel.core.wording import in_bytes
from hive_kernel.planner.logical.nodes import Aggregate, Limit, Plan, Scan, Sink, scans_of
from hive_kernel.storage.warehouse.staging import TableTarget

MAX_REDUCERS = 100_000
PARTITION_SORT_THRESHOLD = "hive.optimize.sort.dynamic.partition.threshold"

_BYTES_PER_VALUE = 8
_REDUCER_SETTINGS = ("mapreduce.job.reduces", "hive.exec.reducers.bytes.per.reducer")


class Reducers(NamedTuple):
    number: int
    reason: str


def input_bytes(plan: Plan) -> int:
    return sum(scan.planned_size for scan in scans_of(plan))


def estimated_bytes(plan: Plan) -> int:
    """What Tez takes the size of these rows to be: that of their tables, unless they are known to be few."""
    if isinstance(plan, Scan):
        return plan.planned_size
    size = sum(map(estimated_bytes, plan.inputs))
    if isinstance(plan, Limit):
        return min(size, plan.count * len(plan.fields) * _BYTES_PER_VALUE)
    if isinstance(plan, Aggregate):
        return size // 2 if plan.keys else min(size, len(plan.fields) * _BYTES_PER_VALUE)
    return size


def reducers_for(plan: Plan, settings: Settings) -> Reducers:
    if (asked := settings.number("mapreduce.job.reduces")) > MAX_REDUCERS:
        message = f"mapreduce.job.reduces is {asked:,}, and a job has at most {MAX_REDUCERS:,} reducers"
        raise HiveError(message, hint="SET mapreduce.job.reduces=-1; lets the size of the input decide.")
    if asked > 0:
        return Reducers(asked, "set by mapreduce.job.reduces")
    each, maximum = (settings.number("hive.exec.reducers.bytes.per.reducer"), settings.number("hive.exec.reducers.max"))
    size = input_bytes(plan)
    needed = max(1, math.ceil(size / max(each, 1)))
    if needed > maximum > 0:
        return Reducers(maximum, "the most that hive.exec.reducers.max allows")
    return Reducers(needed, f"{in_bytes(size)} of input, at {in_bytes(each)} for hive.exec.reducers.bytes.per.reducer")


def runs_on_tez(settings: Settings) -> bool:
    return (settings.get("hive.execution.engine") or "").lower() == "tez"


def shuffle_hash(settings: Settings) -> int:
    """The `bucketing_version` of the hash that picks a row's reducer."""
    return 2 if settings.has(MURMUR_HASH) else 1


class StrictCheck(Enum):
    """A check of strict mode: the setting that turns it on, what it forbids, and the hint."""

    ORDER = "orderby.no.limit", "Order by-s without limit", "Add a LIMIT."
    PARTITIONS = (
        "no.partition.filter",
        "Queries against partitioned tables without a partition filter",
        "Filter on a partition column in WHERE.",
    )
    PRODUCT = "cartesian.product", "Cartesian products", "Join ON an equality between the two sides."
    TYPES = "type.safety", "Unsafe compares between different types", "Cast one side to the other's type."

    def refuse_if_on(self, settings: Settings, detail: str = "", *, hint: str = "", code: int | None = None) -> None:
        suffix, subject, usual_hint = self.value
        setting, mode = f"hive.strict.checks.{suffix}", (settings.get("hive.mapred.mode") or "").lower()
        if settings.get(setting) is None:
            setting = "hive.strict.checks.large.query"  # Hive 2.3 has one setting for ORDER and PARTITIONS.
        if mode != "nonstrict" if mode else settings.flag(setting):
            off = "hive.mapred.mode=nonstrict" if mode else f"{setting}=false"
            message = f"{subject} are disabled for safety reasons.{detail}"
            raise HiveError(message, code=code, hint=f"{hint or usual_hint} Or SET {off};")


@dataclass
class TrackedSettings:
    """Records which settings were read, so that the plan viewer can offer just those."""

    untracked: Settings
    names_read: dict[str, None] = field(default_factory=dict)

    def flag(self, name: str) -> bool:
        self.names_read[name] = None
        return self.untracked.flag(name)

    def number(self, name: str) -> int:
        self.names_read[name] = None
        return self.untracked.number(name)

    def word(self, name: str) -> str:
        self.names_read[name] = None
        return (self.untracked.get(name) or "").lower()

    @property
    def on_tez(self) -> bool:
        return runs_on_tez(self.untracked)

    @property
    def hash(self) -> int:
        return shuffle_hash(self.untracked)

    def reducers(self, plan: Plan) -> Reducers:
        self.names_read.update(dict.fromkeys(_REDUCER_SETTINGS))
        return reducers_for(plan, self.untracked)


def partition_sort_keys(sink: Sink, settings: TrackedSettings) -> tuple[Field, ...]:
    """The dynamic partition columns, if Tez shuffles a write by them. A bucketed write has its own shuffle."""
    if not (settings.on_tez and isinstance(sink.target, TableTarget)) or sink.target.table.bucketing:
        return ()
    keys = sink.columns[len(sink.target.table.columns) :]
    return keys if keys and settings.word(PARTITION_SORT_THRESHOLD) not in ("", "-1") else ()
