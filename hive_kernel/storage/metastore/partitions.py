"""A partition's values, as the name `day=2024-01-31/country=NZ` and as typed columns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import HiveError, PartitionSpecError, did_you_mean
from hive_kernel.sql.quoting import backticked_if_needed, quoted
from hive_kernel.sql.types import format_type
from hive_kernel.storage.formats.storage import REPLACEABLE_SERDES
from hive_kernel.storage.formats.stored_times import under_rule
from hive_kernel.storage.metastore.model import DEFAULT_PARTITION, Partition, Table

_ESCAPED_BY_HIVE = re.compile(r"""[\x00-\x1f"#%'*/:=?\\\x7f{\[\]^]""")
_INTEGER = re.compile(r"[+-]?[0-9]+")
_ESCAPE = re.compile(r"%([0-9A-Fa-f]{2})")


def partition_name(table: Table, values: Sequence[str]) -> str:
    """The name that SHOW PARTITIONS prints. Fewer values than columns give the start of a name."""
    pairs = zip(table.partition_columns, values, strict=False)
    return "/".join(f"{escape(column.name)}={escape(value) or DEFAULT_PARTITION}" for column, value in pairs)


def partition_clause(table: Table, values: Sequence[str]) -> str:
    """`PARTITION (day='2024-01-31')`, for a statement that a hint suggests."""
    pairs = zip(table.partition_columns, values, strict=False)
    listed = ", ".join(f"{backticked_if_needed(column.name)}={quoted(value)}" for column, value in pairs)
    return f"PARTITION ({listed})"


def alter_all_partitions(table: Table) -> str:
    """The start of an ALTER TABLE that reaches all the partitions."""
    columns = ", ".join(backticked_if_needed(column.name) for column in table.partition_columns)
    return f"ALTER TABLE {table.quoted_name} PARTITION ({columns})"


def cascade_statement(table: Table) -> str:
    """What gives every partition the table's columns."""
    columns = [f"{backticked_if_needed(column.name)} {format_type(column.type)}" for column in table.columns]
    if table.storage.serde in REPLACEABLE_SERDES:
        return f"{alter_all_partitions(table)} REPLACE COLUMNS ({', '.join(columns)});"
    # A change of one column cascades them all. Hive skips one that changes nothing, so the comment changes first.
    last = table.columns[-1]
    change = f"ALTER TABLE {table.quoted_name} CHANGE {backticked_if_needed(last.name)} {columns[-1]} COMMENT"
    comment = last.comment or ""
    return f"{change} {quoted(comment + '-')}; {change} {quoted(comment)} CASCADE;"


def require_partition_columns(table: Table, given: Iterable[str]) -> None:
    names = [column.name for column in table.partition_columns]
    for name in given:
        if not names:
            hint = "Only CREATE TABLE ... PARTITIONED BY makes a table partitioned."
            raise PartitionSpecError(f"table is not partitioned but partition spec exists: {name}", hint=hint)
        if name not in names:
            listing = f"{table.name} is partitioned by {', '.join(names)}."
            hint = did_you_mean(name, names, backticked_if_needed) or listing
            raise PartitionSpecError(f"Partition spec contains non-partition columns: {name}", hint=hint)


def require_values_first(table: Table, spec: Mapping[str, str | None]) -> None:
    """Check that a spec names every partition column, and that the dynamic ones (without a value) come last."""
    require_partition_columns(table, spec)
    names, dynamic = [each.name for each in table.partition_columns], [name for name in spec if spec[name] is None]
    if any(spec.get(name) is None for name in names[: len(names) - len(dynamic)]):
        hint = f"Name each of {', '.join(names)}. Only the last of them can go without a value."
        if not dynamic:
            raise HiveError(f"Partition not found: {', '.join(spec)}", code=10006, hint=hint)
        message = f"Dynamic partition cannot be the parent of a static partition '{dynamic[0]}'"
        raise HiveError(message, code=10094, hint=hint)


def default_partition(context: Context) -> str:
    """The partition value that stands for NULL and the empty string."""
    return context.settings.get("hive.exec.default.partition.name") or DEFAULT_PARTITION


def escape(text: str, characters: re.Pattern[str] = _ESCAPED_BY_HIVE) -> str:
    return characters.sub(lambda found: f"%{ord(found[0]):02X}", text)


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)


def partition_values(
    table: Table, partitions: Sequence[Partition], context: Context, *, default_is_null: bool = False
) -> list[Column]:
    """Each partition column in its type, with a row for each partition."""
    context = under_rule(table.time_rule, context)
    return [
        typed_values([partition.values[position] for partition in partitions], column.type, context, default_is_null)
        for position, column in enumerate(table.partition_columns)
    ]


def typed_values(texts: Sequence[str], type_: DataType, context: Context, default_is_null: bool = False) -> Column:
    """The default partition reads as its own name in a text column, and as NULL in any other."""
    if type_.is_text and not default_is_null:
        return cast_quietly(Column.of_texts(texts), type_, context)
    is_integral = type_.is_integral  # Unlike CAST, Hive takes no fraction and no space here.
    known = [
        None if text == DEFAULT_PARTITION or (is_integral and not _INTEGER.fullmatch(text)) else text for text in texts
    ]
    if type_.name == "boolean":
        return Column.of(type_, [{"true": True, "false": False}.get(text.lower()) for text in texts])
    return cast_quietly(Column.of_texts(known), type_, context)
