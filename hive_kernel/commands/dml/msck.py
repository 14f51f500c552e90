"""MSCK: comparing a table's directories with the partitions that the metastore knows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from hive_kernel.commands.definitions.clauses import ddl_failure, notify_not_in_hive_2
from hive_kernel.commands.definitions.partition_specs import all_values, notify_unreadable_values
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.versions import MSCK_DROPS_PARTITIONS
from hive_kernel.sql.commands.data import CheckPartitions
from hive_kernel.storage.metastore.model import Partition, Table
from hive_kernel.storage.metastore.partitions import escape, partition_clause, partition_name, unescape
from hive_kernel.storage.metastore.protection import require_droppable_partitions
from hive_kernel.storage.warehouse import Transaction
from hive_kernel.storage.warehouse.files import printable_name, visible_entries
from hive_kernel.storage.warehouse.layout import file_layout, is_container
from hive_kernel.storage.warehouse.locations import child, uri_of
from hive_kernel.storage.warehouse.placing import admit_partition_times, file_sizes
from hive_kernel.storage.warehouse.statistics import with_statistics

_VALIDATION = "hive.msck.path.validation"

Found = Mapping[tuple[str, ...], str]  # each partition's values, and its location


@handles(CheckPartitions)
def check_partitions(statement: CheckPartitions, environment: Environment, context: Context) -> Result:
    if statement.action:
        notify_not_in_hive_2(f"MSCK ... {statement.action} PARTITIONS", MSCK_DROPS_PARTITIONS, context)
    with environment.warehouse.writing() as transaction:
        table = transaction.metastore.table(statement.table, context.database)
        requested = [all_values(table, spec, context, ddl_failure) for spec in statement.partitions]
        if not (table.partition_columns and table.location):
            return Result(summary=f"{table.qualified_name} has no partition directories to check")
        known, found = (
            _named_partitions(table, requested, transaction)
            if requested
            else _all_partitions(table, transaction, context)
        )
        missing = [partition for partition in known if not transaction.exists(file_layout(partition).stored_location)]
        end = "/" if requested else ""  # Hive prints this after a name that came from the statement.
        lines: list[str] = []
        if statement.repair and statement.action != "DROP":
            found, lines = _add(table, found, end, transaction, context)
        if statement.repair and statement.action in ("DROP", "SYNC"):
            require_droppable_partitions(table, missing)
            transaction.drop_partitions(table, missing)
            lines += [
                f"Repair: Dropped partition from metastore {_table_and_partition(table, each.values)}"
                for each in missing
            ]
        elif statement.repair and missing:
            text = "MSCK REPAIR only adds partitions: those whose directories are gone are still listed."
            context.notify(text, f"ALTER TABLE {table.quoted_name} DROP {partition_clause(table, missing[0].values)};")
    lines = [
        *_heading("Partitions not in metastore:", table, list(found), end),
        *_heading("Partitions missing from filesystem:", table, [each.values for each in missing]),
        *lines,
    ]
    if not lines:
        return Result(summary=f"The partitions of {table.qualified_name} match its directories")
    return Result.listing(["result"], zip(lines), layout=lines)


def _named_partitions(
    table: Table, requested: Sequence[tuple[str, ...]], transaction: Transaction
) -> tuple[Sequence[Partition], Found]:
    """As in Hive, a partition that the metastore lacks counts as found, even without a directory."""
    known = {values: transaction.metastore.find_partition(table, values) for values in requested}
    found = {values: transaction.partition_location(table, values) for values in known if known[values] is None}
    return [partition for partition in known.values() if partition], found


def _all_partitions(table: Table, transaction: Transaction, context: Context) -> tuple[Sequence[Partition], Found]:
    """The registered partitions, and the directories of unregistered ones."""
    known = transaction.metastore.partitions(table)
    values, locations = {each.values for each in known}, {each.location for each in known}
    found = _search(table, table.location, (), transaction, context)
    return known, {own: location for own, location in found if own not in values and location not in locations}


def _search(
    table: Table, location: str, values: tuple[str, ...], transaction: Transaction, context: Context
) -> Iterator[tuple[tuple[str, ...], str]]:
    if len(values) == len(table.partition_columns):
        yield values, location
        return
    column, entries = (table.partition_columns[len(values)].name, visible_entries(transaction.path_of(location)))
    if values and not entries:
        _refuse_or_skip(f"MSCK is missing partition columns under {uri_of(location)}", context)
    misnamed = []
    for entry in entries:
        name, _, value = printable_name(entry.name).partition("=")
        below = child(location, entry.name)
        if not entry.is_dir():
            _refuse_or_skip(f"MSCK finds a file rather than a directory when it searches for {uri_of(below)}", context)
        elif unescape(name) == column and value and "=" not in value:
            yield from _search(table, below, (*values, unescape(value).rstrip("\0")), transaction, context)
        elif not is_container(entry.name):
            misnamed.append(entry.name)
    if misnamed:
        context.notify(f"MSCK skipped {misnamed[0]}/, which is not named {column}=VALUE with a lower-case {column}.")


def _refuse_or_skip(problem: str, context: Context) -> None:
    if _validation(context) == "throw":
        raise ddl_failure(problem, f"Move it away, or skip it with SET {_VALIDATION}=skip;")


def _validation(context: Context) -> str:
    return (context.settings.get(_VALIDATION) or "throw").lower()


def _add(table: Table, found: Found, end: str, transaction: Transaction, context: Context) -> tuple[Found, list[str]]:
    """Add the partitions that Hive would, and give them with the lines that it prints."""
    checks = _validation(context) != "ignore"
    refused = [values for values in found if checks and any(escape(value) != value for value in values)]
    lines = [
        f"Repair: Cannot add partition {_table_and_partition(table, each)} due to invalid characters in the name"
        for each in refused
    ]
    if refused and _validation(context) == "throw":
        raise ddl_failure(lines[0], f"To add it anyway, run SET {_VALIDATION}=ignore;")
    added = {values: found[values] for values in sorted(found.keys() - refused)}
    notify_unreadable_values(table, list(added), context)
    if added:
        table = admit_partition_times(transaction, table, context)
    partitions = [transaction.new_partition(table, values, location) for values, location in added.items()]
    for partition in partitions:
        transaction.make_directory(partition.location)
    transaction.put_partitions(
        table,
        (
            replace(each, properties=with_statistics(each.properties, file_sizes(transaction, each.location), None))
            for each in partitions
        ),
    )
    return added, lines + [
        f"Repair: Added partition to metastore {_table_and_partition(table, values)}{end}" for values in added
    ]


def _heading(heading: str, table: Table, partitions: Sequence[tuple[str, ...]], end: str = "") -> list[str]:
    return (
        ["\t".join([heading, *(_table_and_partition(table, values) + end for values in partitions)])]
        if partitions
        else []
    )


def _table_and_partition(table: Table, values: Sequence[str]) -> str:
    return f"{table.name}:{partition_name(table, values)}"
