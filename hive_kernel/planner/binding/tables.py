"""What a name in FROM stands for: a WITH query, a view, a table or a notebook's DataFrame."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from hive_kernel.columns.pandas_bridge import from_pandas
from hive_kernel.datatypes import BIGINT, INT, STRING
from hive_kernel.errors import HiveError, Span, pointing_at
from hive_kernel.expressions.building import call
from hive_kernel.expressions.nodes import Expr, Field, Literal
from hive_kernel.formats.base import BLOCK_OFFSET
from hive_kernel.metastore.model import Table, TableKind
from hive_kernel.planner.binding.binder import Binder, CommonTable, bind_query
from hive_kernel.planner.binding.expressions import Clause
from hive_kernel.planner.binding.scope import Entry, Relation, Scope, Visibility
from hive_kernel.planner.plan import FILE_NAME, Filter, Limit, Scan, Values
from hive_kernel.syntax import parse_query, tree
from hive_kernel.warehouse.freshness import mention_staleness


def with_common_tables(binder: Binder, queries: Mapping[str, tree.Query]) -> Binder:
    known = dict(binder.common_tables)
    known.update({name: CommonTable(query, known, binder) for name, query in queries.items()})
    return replace(binder, common_tables=known)


def bind_table(source: tree.TableSource, binder: Binder) -> Relation:
    name, alias = source.table, source.alias or source.table.name
    relation = None if name.database else _common_table(name, binder) or _data_frame(name.name, binder)
    if relation is None:
        with pointing_at(name.span):
            table = binder.warehouse.metastore.table(name, binder.context.database)
        binder.spell(name.span, (table.database, table.name))
        if binder.mentions is not None:
            binder.mentions.tables.append(table)
        if table.kind is not TableKind.VIEW:
            mention_staleness(table, binder.warehouse, binder.context)
            scan = _scan(table, alias)
            for entry in scan.scope.entries:
                if entry.is_partition_column and entry.field.type.is_text:
                    binder.text_partition_columns[entry.field] = table
            with pointing_at(name.span):
                return _sampled(scan, source.sample, binder)
        relation = _view(table, binder, name.span)
    if source.sample is not None:
        binder.context.notify(f"Hive samples only stored tables, so every row of {name} is read.")
    return relation.aliased(alias)


def _common_table(name: tree.TableName, binder: Binder) -> Relation | None:
    if (common := binder.common_tables.get(name.name)) is None:
        return None
    key = f"{name.name} {id(common.query)}"
    if key in binder.expanding:
        hint = "A WITH query cannot read itself. To read a table of the same name, write database.table."
        raise HiveError(f"Recursive cte {name.name} detected", span=name.span, hint=hint)
    around = replace(common.binder, common_tables=common.known, expanding=(*binder.expanding, key))
    return bind_query(common.query, around)


def _data_frame(name: str, binder: Binder) -> Relation | None:
    if binder.frames is None or binder.warehouse.metastore.find_table(binder.context.database, name):
        return None
    if (frame := binder.frames(name)) is None:
        return None
    names, columns = from_pandas(frame)
    fields = {Field(label.lower(), column.type): column for label, column in zip(names, columns, strict=True)}
    if not fields:
        raise HiveError(f"The DataFrame {name} has no columns")
    return Relation(Values(fields, len(frame)), Scope(Entry(name, field.name, field) for field in fields))


def _view(view: Table, binder: Binder, span: Span | None) -> Relation:
    if view.qualified_name in binder.expanding:
        cycle = " -> ".join([*binder.expanding, view.qualified_name])
        raise HiveError(f"Recursive view {view.qualified_name} detected (cycle: {cycle})", span=span)
    text = view.expanded_view_text or ""
    inner = Binder(
        binder.warehouse,
        binder.functions,
        binder.context,
        binder.storage_of,
        selects=binder.selects,
        text_partition_columns=binder.text_partition_columns,
        expanding=(*binder.expanding, view.qualified_name),
    )
    try:
        relation = bind_query(parse_query(text), inner)
    except HiveError as error:
        error.message += f" in definition of VIEW {view.name}"
        error.within(text)
        raise
    return relation.aliased(view.name, [column.name for column in view.columns + view.partition_columns])


def _scan(table: Table, alias: str) -> Relation:
    stored = [Field(column.name, column.type) for column in table.columns + table.partition_columns]
    virtual = [Field(FILE_NAME, STRING), Field(BLOCK_OFFSET, BIGINT)]
    entries = [
        Entry(alias, field.name, field, is_partition_column=position >= len(table.columns))
        for position, field in enumerate(stored)
    ]
    entries += [Entry(alias, field.name, field, Visibility.VIRTUAL) for field in virtual]
    return Relation(Scan(table, alias, (*stored, *virtual)), Scope(entries))


def _sampled(relation: Relation, sample: tree.BucketSample | tree.SizeSample | None, binder: Binder) -> Relation:
    scan, scope = relation
    assert isinstance(scan, Scan)
    if isinstance(sample, tree.BucketSample):
        return Relation(_bucket_sample(scan, scope, sample, binder), scope)
    if sample is None:
        return relation
    if sample.unit == "percent" and sample.amount > 100:
        raise HiveError("Sampling percentage should be between 0 and 100")
    scan = replace(scan, size_sample=sample)
    return Relation(Limit(scan, int(sample.amount), sampling=True) if sample.unit == "rows" else scan, scope)


def _bucket_sample(scan: Scan, scope: Scope, sample: tree.BucketSample, binder: Binder) -> Filter:
    """The rows whose hash falls in the bucket; from its bucket files alone, where that will do."""
    bucketing = scan.table.bucketing
    if not sample.bucket:
        binder.context.notify("BUCKET x OUT OF y counts from 1, so bucket 0 has no rows.")
    if not max(sample.bucket, 1) <= sample.out_of < 2**31:
        message = f"Numerator should not be bigger than denominator in sample clause for table {scan.table.name}"
        raise HiveError(message, code=10061, hint="In BUCKET x OUT OF y, x is from 1 to y.")
    own = [entry.field for name in (bucketing.columns if bucketing else ()) if (entry := scope.find(None, name))]
    keys = [Clause(binder, scope).bind(key) for key in sample.on] or own
    if not keys:
        hint = "Say what to hash, as in BUCKET 1 OUT OF 4 ON id, or ON rand()."
        raise HiveError(f"Sampling expression needed for non-bucketed table {scan.table.name}", code=10060, hint=hint)
    if bucketing and keys == own and bucketing.lines_up_with(sample.out_of):
        scan = replace(scan, bucket_sample=(sample.bucket - 1, sample.out_of))
    test: Expr = call("hash" if scan.table.bucketing_version == 1 else "murmur_hash", keys, binder.context)
    for operator, number in ("&", 2**31 - 1), ("%", sample.out_of), ("=", sample.bucket - 1):
        test = call(operator, [test, Literal.of(INT, number)], binder.context)
    return Filter(scan, test)
