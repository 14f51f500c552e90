"""From `PARTITION (...)` in a definition to the partitions that it names."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from hive_kernel.commands.definitions.clauses import ddl_failure
from hive_kernel.compute.casts import as_text
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.java.regex import matches
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING, TIMESTAMP
from hive_kernel.core.errors import HiveError, PartitionSpecError
from hive_kernel.core.wording import first_few
from hive_kernel.sql.definitions import NumberText, as_written
from hive_kernel.sql.quoting import quoted
from hive_kernel.storage.formats.stored_times import under_rule
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.model import DEFAULT_PARTITION, ColumnDefinition, Partition, Table
from hive_kernel.storage.metastore.partitions import default_partition, require_partition_columns, typed_values

Spec = Mapping[str, str | None]


def partition_column(table: Table, name: str) -> ColumnDefinition:
    require_partition_columns(table, [name])
    return next(column for column in table.partition_columns if column.name == name)


def stored_value(column: ColumnDefinition, text: str, context: Context) -> str:
    """Normalize a value for its type, so that `01` and `1` name the same partition."""
    if not context.settings.flag("hive.typecheck.on.insert"):
        return as_written(text)
    if text == DEFAULT_PARTITION or column.type.name == "string":
        return str(text)
    is_truncated = column.type.is_integral and isinstance(text, NumberText)  # As by CAST: an unquoted 5.5 names 5.
    typed = typed_values([text.partition(".")[0] if is_truncated else text], column.type, context)
    value: str | None = (as_text if column.type.name == "decimal" else printed)(typed).to_list()[0]
    if value is None:
        message = f"Cannot add partition column {column.name} of type string as it cannot be converted to type"
        raise HiveError(f"{message} {column.type}", code=10248, hint=f"'{text}' is not a valid {column.type}.")
    # Hive formats a static timestamp value as Java does, but not one that a dynamic insert makes.
    return f"{value}.0" if column.type == TIMESTAMP and "." not in value else value


def given_values(table: Table, spec: Spec, context: Context) -> dict[str, str]:
    """The values that a spec gives, as they are stored."""
    columns = {name: partition_column(table, name) for name in spec}
    context = under_rule(table.time_rule, context)
    return {name: stored_value(columns[name], text, context) for name, text in spec.items() if text is not None}


def all_values(
    table: Table, spec: Spec, context: Context, refusal: Callable[..., HiveError] = PartitionSpecError
) -> tuple[str, ...]:
    """The values of a spec that must name exactly one partition. Hive's error class, `refusal`, varies by statement."""
    given = given_values(table, spec, context)
    if not all(given.get(column.name) for column in table.partition_columns):
        names = [column.name for column in table.partition_columns]
        hint = f"Give each of these a value that is not empty: {', '.join(names)}."
        if len(spec) == len(names):
            raise ddl_failure(f"partition spec is invalid; a field of {format_spec(spec)} is empty", hint)
        message = f"partition spec {format_spec(spec)} doesn't contain all ({len(names)}) partition columns"
        raise refusal(message, hint=hint)
    return tuple(given[column.name] for column in table.partition_columns)


def require_allowed_values(values: Sequence[str], context: Context) -> None:
    if values and (allowed := context.settings.get("hive.metastore.partition.name.whitelist.pattern")):
        fits = matches(Column.of(STRING, values), allowed, whole=True).to_list()
        if not all(fits):
            message = f"Partition value '{values[fits.index(False)]}' contains a character not matched"
            raise ddl_failure(f"{message} by whitelist pattern '{allowed}'")


def notify_unreadable_values(table: Table, partitions: Sequence[Sequence[str]], context: Context) -> None:
    """Give a notice for values that do not fit their column's type. They name a partition, but read as NULL."""
    for column, texts in zip(table.partition_columns, zip(*partitions, strict=True), strict=False):
        given = sorted(set(texts) - {default_partition(context)})
        typed = typed_values(given, column.type, context).to_list()
        if unreadable := [quoted(text) for text, value in zip(given, typed, strict=True) if value is None]:
            context.notify(
                f"The partition column {column.name} is {str(column.type).upper()}, so it reads as NULL "
                f"where its value is {first_few(unreadable)}."
            )


def matching_partitions(table: Table, spec: Spec, metastore: Metastore, context: Context) -> Sequence[Partition]:
    given = given_values(table, spec, context)
    if given and len(given) == len(table.partition_columns):
        found = metastore.find_partition(table, [given[column.name] for column in table.partition_columns])
        return [found] if found else []
    return filter_partitions(table, metastore.partitions(table), spec, context)


def filter_partitions(table: Table, partitions: Sequence[Partition], spec: Spec, context: Context) -> list[Partition]:
    given = given_values(table, spec, context)
    wanted = [(at, given[column.name]) for at, column in enumerate(table.partition_columns) if column.name in given]
    return [each for each in partitions if all(each.values[at] == value for at, value in wanted)]


def named_partitions(table: Table, spec: Spec, metastore: Metastore, context: Context) -> Sequence[Partition]:
    """The partitions that match. There must be at least one."""
    if not (found := matching_partitions(table, spec, metastore, context)):
        raise partition_not_found(table, format_spec(spec))
    return found


def named_partition(table: Table, spec: Spec, metastore: Metastore, context: Context) -> Partition:
    found = named_partitions(table, spec, metastore, context)
    all_values(table, spec, context)  # Refuses a spec that could match several.
    return found[0]


def partition_not_found(table: Table, wanted: str) -> HiveError:
    hint = f"SHOW PARTITIONS {table.quoted_name}; lists those that there are."
    return HiveError(f"Partition not found {wanted}", code=10006, hint=hint)


def format_spec(spec: Spec) -> str:
    return "{" + ", ".join(f"{name}={'null' if value is None else value}" for name, value in spec.items()) + "}"
