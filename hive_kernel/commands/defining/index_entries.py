"""What each kind of index keeps in its table: for every value, the files and offsets of its rows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups, distinct_rows
from hive_kernel.columns.nested import lists_of, owners
from hive_kernel.commands.defining.clauses import ddl_failure, require_columns
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.queries import binder_for, run_sink
from hive_kernel.commands.writing.stored_rows import read_files
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, STRING, ArrayType
from hive_kernel.errors import HiveError, UnsupportedError
from hive_kernel.expressions.nodes import Field
from hive_kernel.formats.base import BLOCK_OFFSET
from hive_kernel.metastore.model import ColumnDefinition, Index, Partition, Table
from hive_kernel.planner.binding import bind_result
from hive_kernel.planner.binding.scope import Entry, Relation, Scope
from hive_kernel.planner.plan import Values
from hive_kernel.syntax import parse_query, tree
from hive_kernel.syntax.quoting import backticked

_LONGS = ArrayType(BIGINT)
_FILE = ColumnDefinition("_bucketname", STRING)
# An EWAH bitmap of one set bit: its bits, its words used and held, the words, and its last marker.
_FIRST_ROW_OF_BLOCK = [1, 2, 4, 1 << 33, 1, 0]
_AGGREGATE = re.compile(r"\s*(\w+)\s*\(\s*(\*|\w+)\s*\)\s*")
_AGGREGATES_HINT = "Give the index IDXPROPERTIES ('AGGREGATES' = 'count(a),sum(b)'), each of one column or of *."


class _Aggregate(NamedTuple):
    function: str
    column: str | None  # None stands for *


def own_columns(kind: str, properties: Mapping[str, str]) -> list[ColumnDefinition]:
    """Those that follow the indexed columns."""
    if kind == "bitmap":
        return [_FILE, ColumnDefinition("_offset", BIGINT), ColumnDefinition("_bitmaps", _LONGS)]
    names = (f"_{each.function}_of_{each.column or 'all'}" for each in _aggregates(kind, properties))
    return [_FILE, ColumnDefinition("_offsets", _LONGS), *(ColumnDefinition(name, BIGINT) for name in names)]


def index_entries(
    index: Index,
    keys: Sequence[ColumnDefinition],
    table: Table,
    partition: Partition | None,
    environment: Environment,
    context: Context,
) -> list[Column]:
    """The index's rows for one directory, in order of value and file."""
    aggregates = _aggregates(index.kind, index.properties)
    if index.kind == "aggregate" and not aggregates:
        raise HiveError(f"The aggregate index {index.name} has no aggregates", hint=_AGGREGATES_HINT)
    arguments = [each.column for each in aggregates if each.column]
    require_columns(arguments, table.columns)
    names = list(dict.fromkeys([*(key.name for key in keys), *arguments, BLOCK_OFFSET]))
    rows = read_files(table, partition, names, environment, context)
    if not any(rows.lengths):
        return [Column.of(each.type, []) for each in (*keys, *own_columns(index.kind, index.properties))]
    columns = dict(zip(names, rows.columns, strict=True))
    files = Column.of(STRING, [file.location for file in rows.files]).take(owners(np.array(rows.lengths)))
    places, offsets = [*(columns[key.name] for key in keys), files], columns[BLOCK_OFFSET]
    groups = Groups.by(places, ordered=True)
    if index.kind == "bitmap":
        return _bitmaps(places, offsets, groups)
    first_rows = groups.first_rows()
    totals = _totals(aggregates, columns, groups, environment, context) if aggregates else ()
    return [*(place.take(first_rows) for place in places), _offset_lists(places, offsets), *totals]


def _aggregates(kind: str, properties: Mapping[str, str]) -> list[_Aggregate]:
    listed = properties.get("AGGREGATES") if kind == "aggregate" else None
    aggregates = []
    for text in listed.split(",") if listed else ():
        if (call := _AGGREGATE.fullmatch(text.lower())) is None:
            raise ddl_failure(f"{text.strip()!r} in AGGREGATES is no aggregate of a column", _AGGREGATES_HINT)
        aggregates.append(_Aggregate(call[1], None if call[2] == "*" else call[2]))
    return aggregates


def _bitmaps(places: Sequence[Column], offsets: Column, groups: Groups) -> list[Column]:
    if len(distinct_rows([places[-1], offsets])) < len(offsets):
        raise UnsupportedError("A bitmap index needs a format in which each row has an offset of its own")
    order = groups.order()
    bitmaps = Column.constant(_LONGS, _FIRST_ROW_OF_BLOCK, len(order))
    return [*(column.take(order) for column in (*places, offsets)), bitmaps]


def _offset_lists(places: Sequence[Column], offsets: Column) -> Column:
    distinct = distinct_rows([*places, offsets])
    groups = Groups.by([place.take(distinct) for place in places], ordered=True)
    return lists_of(_LONGS, offsets.take(distinct).take(groups.order()), groups.sizes())


def _totals(
    aggregates: Sequence[_Aggregate],
    columns: Mapping[str, Column],
    groups: Groups,
    environment: Environment,
    context: Context,
) -> Sequence[Column]:
    """Each aggregate of each group, by a query on the rows that have been read."""
    named = {**columns, _FILE.name: Column.of(BIGINT, groups.codes.tolist())}
    fields = {Field(name, column.type): column for name, column in named.items()}
    rows = Relation(Values(fields, len(groups.codes)), Scope(Entry("", field.name, field) for field in fields))
    calls = (f"{backticked(each.function)}({backticked(each.column) if each.column else '*'})" for each in aggregates)
    listed, group = ", ".join(f"CAST({call} AS BIGINT)" for call in calls), backticked(_FILE.name)
    query = parse_query(text := f"SELECT {listed} FROM source GROUP BY {group} ORDER BY {group}")
    assert isinstance(query, tree.Select)
    binder = replace(binder_for(environment, context), shared_source=rows)
    try:
        return run_sink(bind_result(replace(query, source=tree.SharedSource()), binder), binder).columns
    except HiveError as error:
        raise error.within(text) from None
