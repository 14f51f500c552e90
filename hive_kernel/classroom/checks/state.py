"""Checks on the tables and files that an answer leaves."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps

from hive_kernel.classroom.checks.phrases import Evidence, Finding, Judge, allows, names_in, phrase
from hive_kernel.classroom.outcome import DATABASE, TableState
from hive_kernel.formats.storage import STORED_AS
from hive_kernel.metastore.model import TableKind
from hive_kernel.warehouse.locations import is_within
from hive_kernel.wording import in_bytes

_KINDS = {"managed": TableKind.MANAGED, "external": TableKind.EXTERNAL, "a view": TableKind.VIEW}


def _find(evidence: Evidence, name: str) -> TableState | None:
    return evidence.outcome.tables.get((name if "." in name else f"{DATABASE}.{name}").lower())


def _of_table(judge: Callable[..., Finding]) -> Judge:
    """Hand a check the table that its phrase names first."""

    @wraps(judge)
    def looking_up(evidence: Evidence, name: str, *arguments: str) -> Finding:
        state = _find(evidence, name)
        return judge(state, *arguments) if state else Finding(False, "there is no such table")

    return looking_up


@phrase("NAME (exists|does not exist)", "sales does not exist")
def exists(evidence: Evidence, name: str, wanted: str) -> Finding:
    is_there = _find(evidence, name) is not None
    return Finding(is_there == (wanted.lower() == "exists"), "it does" if is_there else "it does not")


@phrase(f"NAME is ({'|'.join(_KINDS)})", "sales is external")
@_of_table
def is_kind(state: TableState, kind: str) -> Finding:
    seen = next((word for word, each in _KINDS.items() if each == state.table.kind), "of another kind")
    return Finding(seen == kind.lower(), f"it is {seen}")


@phrase("NAME has the columns TEXT", "sales has the columns id INT, amount DECIMAL(10,2)")
@_of_table
def has_columns(state: TableState, columns: str) -> Finding:
    seen = ", ".join(f"{column.name} {column.type}" for column in state.table.columns)
    return Finding(seen.replace(" ", "") == columns.lower().replace(" ", ""), f"it has {seen}")


@phrase("NAME is partitioned by NAMES", "sales is partitioned by dt, country")
@_of_table
def is_partitioned(state: TableState, names: str) -> Finding:
    seen = [column.name for column in state.table.partition_columns]
    return Finding(seen == names_in(names), f"it is partitioned by {', '.join(seen) or 'nothing'}")


@phrase("NAME has AMOUNT partitions?", "sales has 3 partitions")
@_of_table
def has_partition_count(state: TableState, amount: str) -> Finding:
    return Finding(allows(amount, len(state.partitions)), f"it has {len(state.partitions):,}")


@phrase("NAME has the partitions? TEXT", "sales has the partitions dt=2024-03-01, dt=2024-03-02")
@_of_table
def has_partitions(state: TableState, names: str) -> Finding:
    """These and no others."""
    wanted, seen = {name.strip() for name in names.split(",")}, set(state.partitions)
    faults = [f"it lacks {name}" for name in sorted(wanted - seen)]
    faults += [f"it also has {name}" for name in sorted(seen - wanted)]
    return Finding(not faults, "; ".join(faults[:3]))


@phrase("NAME is clustered by NAMES into AMOUNT buckets?", "sales is clustered by id into 4 buckets")
@_of_table
def is_bucketed(state: TableState, names: str, amount: str) -> Finding:
    if (buckets := state.table.bucketing) is None:
        return Finding(False, "it has no buckets")
    is_met = list(buckets.columns) == names_in(names) and allows(amount, buckets.count)
    return Finding(is_met, f"it is clustered by {', '.join(buckets.columns)} into {buckets.count}")


@phrase("NAME is sorted by NAMES", "sales is sorted by id")
@_of_table
def is_sorted(state: TableState, names: str) -> Finding:
    seen = [column.name for column in state.table.bucketing.sorted_by] if state.table.bucketing else []
    return Finding(seen == names_in(names), f"it is sorted by {', '.join(seen) or 'nothing'}")


@phrase(f"NAME is stored as ({'|'.join(STORED_AS)})", "sales is stored as ORC")
@_of_table
def is_stored_as(state: TableState, name: str) -> Finding:
    seen = state.table.storage.input_format
    spelled = next((word for word, storage in STORED_AS.items() if storage.input_format == seen), seen)
    return Finding(seen == STORED_AS[name.upper()].input_format, f"it is stored as {spelled}")


@phrase("NAME has the property NAME ?= ?TEXT", "sales has the property orc.compress=SNAPPY")
@_of_table
def has_property(state: TableState, name: str, value: str) -> Finding:
    seen = {**state.table.storage.serde_properties, **state.table.properties}.get(name)
    return Finding((seen or "").lower() == value.lower(), "it is not set" if seen is None else f"it is {seen}")


@phrase(r"(\S+) has AMOUNT files?", "sales has 4 files")
def has_files(evidence: Evidence, place: str, amount: str) -> Finding:
    if (sizes := _file_sizes(evidence, place)) is None:
        return Finding(False, "there is no such table")
    return Finding(allows(amount, len(sizes)), f"it has {len(sizes):,}")


@phrase(r"(\S+) is smaller than (\S+)", "sales_orc is smaller than sales")
def is_smaller(evidence: Evidence, one: str, other: str) -> Finding:
    sizes, other_sizes = _file_sizes(evidence, one), _file_sizes(evidence, other)
    if sizes is None or other_sizes is None:
        return Finding(False, "there is no such table")
    size, other_size = sum(sizes), sum(other_sizes)
    return Finding(size < other_size, f"it takes {in_bytes(size)}, against {in_bytes(other_size)}")


def _file_sizes(evidence: Evidence, place: str) -> list[int] | None:
    """Of the files under a path in `dfs/`, or under a table's directory."""
    if not place.startswith("/"):
        if (state := _find(evidence, place)) is None or not state.table.location:
            return None
        place = state.table.location
    return [size for location, size in evidence.outcome.files.items() if is_within(location, place)]
