"""Partition pruning: choose the files that each scan reads, and never list a partition that cannot match.

Before:  FROM views WHERE substr(day, 1, 7) = '2024-03' AND user_id = 7
After:   FROM views' March directories WHERE user_id = 7

Bucket pruning does the same for TABLESAMPLE, and list bucketing pruning for a table STORED AS DIRECTORIES:

Before:  FROM visits WHERE city = 'paris'
After:   FROM visits' directory city=paris WHERE city = 'paris'
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, compress, product

from hive_kernel.compute.casts import as_text, cast_quietly
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.expressions.building import all_of, any_of, conjuncts
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import COMPARISONS, Expr, Field, Literal
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING
from hive_kernel.planner.logical.hive_settings import StrictCheck
from hive_kernel.planner.logical.nodes import Filter, Plan, Scan, ScannedFile, filtered
from hive_kernel.storage.metastore.model import DEFAULT_PARTITION, Partition, Skew, Table
from hive_kernel.storage.metastore.partitions import partition_values
from hive_kernel.storage.metastore.protection import require_online, require_transaction_manager
from hive_kernel.storage.warehouse import DataFile, Warehouse
from hive_kernel.storage.warehouse.layout import file_layout, is_transactional_file

_BUCKET_FILE = re.compile(r"(\d{6})_\d+")

# A value of these types has several text forms, such as 0.0 and -0.0, and so may be in several directories.
_TYPES_WITH_SEVERAL_TEXTS = ("float", "double", "char")


def prune_files(plan: Plan, warehouse: Warehouse, context: Context) -> Plan:
    scan, conditions = (plan.input, conjuncts(plan.predicate)) if isinstance(plan, Filter) else (plan, [])
    if not isinstance(scan, Scan):
        return plan.map_inputs(lambda source: prune_files(source, warehouse, context))
    if scan.table.partition_columns:
        scan, conditions = _with_partitions(scan, conditions, warehouse, context)
        warehouse.notify_unregistered_partitions(scan.table, scan.partitions, context)
    require_online(scan.table, scan.partitions)
    require_transaction_manager(scan.table, context.settings)
    read: list[ScannedFile] = []
    skipped: list[ScannedFile] = []
    for partition in scan.partitions if scan.table.partition_columns else [None]:
        files = _list_files(scan, partition, conditions, warehouse, context)
        for file, is_wanted in zip(files, _in_sampled_bucket(files, scan, partition), strict=True):
            (read if is_wanted else skipped).append(ScannedFile(partition, file))
    scan = scan.with_files(_up_to_size(read, scan), skipped)
    return filtered(with_stripe_filter(scan, conditions, context), conditions)


def with_stripe_filter(scan: Scan, conditions: list[Expr], context: Context) -> Scan:
    """What rand() gives a row depends on the rows before it, so a filter that calls it sees them all."""
    if not (conditions and any((partition or scan.table).storage.has_stripes for partition, _ in scan.files)):
        return scan
    is_pushed = context.settings.flag("hive.optimize.ppd") and all(each.is_deterministic for each in conditions)
    return replace(scan, stripe_filter=all_of(conditions)) if is_pushed else scan


def _list_files(
    scan: Scan, partition: Partition | None, conditions: list[Expr], warehouse: Warehouse, context: Context
) -> Sequence[DataFile]:
    table = scan.table
    skew = file_layout(partition or table, table).skew
    # A directory says what a column held when it was written, which holds while the column is the same.
    if skew and (skew.is_thorough or skew.relocated) and context.settings.flag("hive.optimize.listbucketing"):
        named = {field.name: field for field in scan.columns}
        pairs = zip(table.columns, (partition or table).columns, strict=False)
        unchanged = {now.name for now, then in pairs if (now.name, now.type) == (then.name, then.type)}
        if unchanged.issuperset(skew.columns):
            fields = [named[name] for name in skew.columns]
            if (test := _implied_condition(all_of(conditions), frozenset(fields))) is not None and test.references:
                return _files_that_may_match(table, partition, fields, test, warehouse, context)
    return warehouse.files_of(table, partition, context)


def _with_partitions(
    scan: Scan, conditions: list[Expr], warehouse: Warehouse, context: Context
) -> tuple[Scan, list[Expr]]:
    """The scan of the partitions that may match, and the conditions that their rows have still to meet."""
    table, named = scan.table, {field.name: field for field in scan.columns}
    fields = [named[column.name] for column in table.partition_columns]
    partitions = tuple(warehouse.metastore.partitions(table))
    test = (
        _implied_condition(all_of(conditions), frozenset(fields))
        if context.settings.flag("hive.optimize.ppd")
        else None
    )
    if test is None or not test.references:
        if not any(condition.references.intersection(fields) for condition in conditions):
            detail = f' No partition predicate for Alias "{scan.alias}" Table "{table.name}"'
            StrictCheck.PARTITIONS.refuse_if_on(context.settings, detail)
        return replace(scan, partitions=partitions), conditions

    def passing(columns: Sequence[Column]) -> Mask:
        values = {field.label: column for field, column in zip(fields, columns, strict=True)}
        return Evaluator(values, len(partitions), context)(test).values()

    matches = passing(partition_values(table, partitions, context))
    if not _runs_in_metastore(test) and any(DEFAULT_PARTITION in partition.values for partition in partitions):
        matches = matches & passing(partition_values(table, partitions, context, default_is_null=True))
    kept, skipped = tuple(compress(partitions, matches)), tuple(compress(partitions, ~matches))
    applied = conjuncts(test)
    pruned = replace(scan, partitions=kept, skipped_partitions=skipped, partition_filter=test)
    return pruned, [condition for condition in conditions if condition not in applied]


def _runs_in_metastore(test: Expr) -> bool:
    """Whether Hive's metastore runs it, on the names. For any other test the default partition is NULL."""
    if test.is_call("and", "or", "not"):
        is_not_in = test.is_call("not") and test.operands[0].is_call("in")
        return not is_not_in and all(map(_runs_in_metastore, test.operands))
    return test.is_call(*COMPARISONS, "between", "in") and all(
        isinstance(operand, Field | Literal) for operand in test.operands
    )


def _implied_condition(condition: Expr, fields: frozenset[Field]) -> Expr | None:
    """A condition on `fields` alone that holds wherever this one does."""
    if condition.references <= fields and condition.is_deterministic:
        return condition
    if not condition.is_call("and", "or"):
        return None
    parts = [part for operand in condition.operands if (part := _implied_condition(operand, fields)) is not None]
    if condition.is_call("and"):
        return all_of(parts) if parts else None
    return any_of(parts) if len(parts) == len(condition.operands) else None


def _in_sampled_bucket(files: Sequence[DataFile], scan: Scan, partition: Partition | None) -> list[bool]:
    """Which of one directory's files can hold rows of the sampled bucket."""
    bucketing = scan.table.bucketing
    if scan.bucket_sample is None or bucketing is None or (partition and partition.bucketing != bucketing):
        return [True] * len(files)
    if file_layout(partition or scan.table).skew or (numbers := bucket_numbers(files, bucketing.count)) is None:
        return [True] * len(files)
    return [bucketing.may_hold(number, *scan.bucket_sample) for number in numbers]


def bucket_numbers(files: Sequence[DataFile], count: int) -> list[int] | None:
    """The bucket that each of one directory's files stands for. None where they cannot stand for `count`."""
    if any(map(is_transactional_file, files)):  # A row keeps its file number even if the buckets change.
        return None
    names = [_BUCKET_FILE.match(file.path.name) for file in files]
    numbers = [int(name[1]) for name in names if name]
    if len(numbers) == len(files) and set(numbers) == set(range(count)):
        return numbers
    # Loaded files stand for the buckets in the order of their names.
    return list(range(count)) if len(files) == count else None


def _up_to_size(files: Sequence[ScannedFile], scan: Scan) -> Iterator[ScannedFile]:
    """A sample by size takes whole files, until it has at least that size."""
    sizes, sample = [scanned.file.size for scanned in files], scan.size_sample
    if sample is None or sample.unit == "rows":
        return iter(files)
    wanted = sample.amount * sum(sizes) / 100 if sample.unit == "percent" else sample.amount
    return compress(files, (before < wanted for before in accumulate(sizes, initial=0)))


# List bucketing.


def _files_that_may_match(
    table: Table,
    partition: Partition | None,
    fields: Sequence[Field],
    test: Expr,
    warehouse: Warehouse,
    context: Context,
) -> list[DataFile]:
    """`test` is a condition on `fields`, the skewed columns. A directory that cannot meet it is never listed."""
    skew = (layout := file_layout(partition or table)).skew
    assert skew is not None
    columns = {
        field.label: cast_quietly(Column.of(STRING, texts), field.type, context)
        for field, texts in zip(fields, zip(*skew.values, strict=True), strict=True)
    }
    wanted = set(compress(skew.values, Evaluator(columns, len(skew.values), context)(test).values()))
    relocated = [each for each in skew.relocated if each.values in wanted]
    in_place = wanted - {each.values for each in relocated}
    others = not (skew.is_thorough and _wants_only_skewed_values(test, fields, skew))
    pruned = layout.paths_without(in_place, others=others)
    elsewhere = (file for each in relocated for file in warehouse.files_under(each.location))
    return [*warehouse.files_of(table, partition, context, pruned), *elsewhere]


def _wants_only_skewed_values(test: Expr, fields: Sequence[Field], skew: Skew) -> bool:
    choices = [texts for field in fields if (texts := _allowed_values(field, test)) is not None]
    return len(choices) == len(fields) and set(skew.values).issuperset(product(*choices))


def _allowed_values(field: Field, test: Expr) -> set[str] | None:
    """The only values, as text, that the test allows a field. None where it does not list them."""
    if test.is_call("and", "or"):
        parts = [part for operand in test.operands if (part := _allowed_values(field, operand)) is not None]
        if test.is_call("and"):
            return set.intersection(*parts) if parts else None
        return set.union(*parts) if len(parts) == len(test.operands) else None
    if not test.is_call("=", "in") or field.type.name in _TYPES_WITH_SEVERAL_TEXTS:
        return None
    subject, *others = test.operands[::-1] if test.is_call("=") and test.operands[1] == field else test.operands
    constants = [each for each in others if isinstance(each, Literal) and each.type == field.type]
    if subject != field or len(constants) < len(others):
        return None
    return {text for each in constants for text in as_text(each.column).to_list()}
