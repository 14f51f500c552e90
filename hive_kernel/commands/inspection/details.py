"""What DESCRIBE FORMATTED shows below the columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, tzinfo
from pathlib import Path

from hive_kernel.commands.inspection.layout import java_list, padded, property_lines, skewed_paths, sort_orders
from hive_kernel.metastore.model import Constraint, Partition, Table, TableKind
from hive_kernel.warehouse.layout import file_layout
from hive_kernel.warehouse.locations import uri_of

_HEADINGS = {
    "PRIMARY KEY": "# Primary Key",
    "FOREIGN KEY": "# Foreign Keys",
    "UNIQUE": "# Unique Constraints",
    "NOT NULL": "# Not Null Constraints",
    "CHECK": "# Check Constraints",
}


def detail_lines(table: Table, partition: Partition | None, zone: tzinfo, dfs: Path) -> Iterator[str]:
    owner = partition or table
    noun = "Partition" if partition else "Table"
    times = {"CreateTime": _java_date(owner.created, zone), "LastAccessTime": "UNKNOWN"}
    location = {"Location": uri_of(owner.location)} if owner.location else {"Location": "null"} if partition else {}
    if partition:
        names = {"Partition Value": java_list(partition.values), "Database": table.database, "Table": table.name}
        facts = names | times | location
    else:
        names = {"Database": table.database, "Owner": table.owner}
        facts = names | times | {"Retention": "0"} | location | {"Table Type": table.kind.value}
    yield from _section(f"# Detailed {noun} Information", facts)
    yield from property_lines(f"{noun} Parameters:", owner.properties)
    if partition and table.kind is TableKind.VIEW:
        return
    yield from _section("# Storage Information", _storage_facts(table, owner) | _skew_facts(owner, dfs))
    yield from property_lines("Storage Desc Params:", owner.storage.serde_properties)
    if table.view_text is not None and not partition:
        texts = {"View Original Text": table.view_text, "View Expanded Text": table.expanded_view_text or ""}
        rewrite = "Yes" if table.rewrite_enabled else "No"
        yield from _section("# View Information", texts | {"View Rewrite Enabled": rewrite})
    if constraints := list(_constraint_lines(table)):
        yield from ("", "# Constraints", *constraints)


def _section(heading: str, facts: Mapping[str, str]) -> Iterator[str]:
    yield from ("", heading)
    for label, value in facts.items():
        first, *rest = value.replace("\t", " ").split("\n")
        yield padded(f"{label}:", first)
        yield from (padded("", line) for line in rest)


def _storage_facts(table: Table, owner: Table | Partition) -> dict[str, str]:
    storage, buckets = owner.storage, owner.bucketing
    return {
        "SerDe Library": "null" if table.kind is TableKind.VIEW else storage.serde,
        "InputFormat": storage.input_format,
        "OutputFormat": storage.output_format,
        "Compressed": "No",  # Hive's flag, which nothing sets: compression is told by each file.
        "Num Buckets": str(buckets.count if buckets else -1),
        "Bucket Columns": java_list(buckets.columns if buckets else ()),
        "Sort Columns": sort_orders(buckets),
    }


def _skew_facts(owner: Table | Partition, dfs: Path) -> dict[str, str]:
    if (skew := owner.skew) is None:
        return {}
    facts = {"Stored As SubDirectories": "Yes"} if skew.as_directories else {}
    facts["Skewed Columns"] = java_list(sorted(skew.columns))
    facts["Skewed Values"] = java_list(map(java_list, sorted(skew.values)))
    if locations := file_layout(owner).skewed_locations(dfs):
        facts["Skewed Value to Path"] = facts["Skewed Value to Truncated Path"] = skewed_paths(locations)
    return facts


def _constraint_lines(table: Table) -> Iterator[str]:
    for kind, heading in _HEADINGS.items():
        if constraints := [each for each in table.constraints if each.kind == kind]:
            yield from _section(heading, {"Table": table.qualified_name})
            for constraint in constraints:
                yield from (padded("Constraint Name:", constraint.name), *_constrained(constraint))
    if defaults := [column for column in table.columns if column.default is not None]:
        yield from _section("# Default Constraints", {"Table": table.qualified_name})
        yield from (padded(f"Column Name:{each.name}", f"Default Value:{each.default}") for each in defaults)


def _constrained(constraint: Constraint) -> Sequence[str]:
    if constraint.condition:
        return [padded("Check Value:", constraint.condition)]
    if not constraint.parent:
        return [padded("Column Names:", *constraint.columns)]
    pairs = enumerate(zip(constraint.parent_columns, constraint.columns, strict=True), 1)
    return [
        padded(f"Parent Column Name:{constraint.parent}.{theirs}", f"Column Name:{ours}", f"Key Sequence:{number}")
        for number, (theirs, ours) in pairs
    ]


def _java_date(seconds: int, zone: tzinfo) -> str:
    moment = datetime.fromtimestamp(seconds, zone)
    weekday, month, *_ = moment.ctime().split()  # In English, whatever the locale.
    return f"{weekday} {month} {moment:%d %H:%M:%S %Z %Y}"
