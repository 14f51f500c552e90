"""A file's stripes and columns, which of them a query reads, and what it would read of the same rows sorted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.compute.java.times.calendar import PROLEPTIC
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.notices import Notice
from hive_kernel.executor.skipping import StripeFilter, settings_hive_needs
from hive_kernel.explore.models import inputs
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.trials import Snapshot, Trial, path_under
from hive_kernel.planner.logical.nodes import Filter, Scan, ScannedFile, filtered, scans_of
from hive_kernel.planner.logical.rules.partition_pruning import with_stripe_filter
from hive_kernel.storage.formats import format_of, serde_of
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.storage import ORC, STORED_AS
from hive_kernel.storage.formats.stored_times import under_rule
from hive_kernel.storage.formats.stripes import StripeStatistics
from hive_kernel.storage.formats.to_arrow import table_of
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.warehouse.files import data_files, explain_os_errors
from hive_kernel.storage.warehouse.readers import layout_of

STRIPES_SHOWN, COLUMNS_SHOWN = 12, 5
MAX_ROWS_COPIED = 50_000


class ColumnarQuestion(NamedTuple):
    """As it was typed."""

    select: str
    where: str
    file: str
    sort: str
    format: str  # of the copies: ORC or PARQUET
    stripes: int  # in each copy


class Stripe(NamedTuple):
    statistics: StripeStatistics
    sizes: Mapping[str, int]  # of each column
    skipped_by: Expr | None


@dataclass(frozen=True)
class Grid:
    """One file, and a scan of it alone."""

    scan: Scan
    stripes: Sequence[Stripe]
    rows_read: int
    rows_kept: int
    is_copy: bool

    @property
    def is_orc(self) -> bool:
        return (self.scan.files[0].partition or self.scan.table).storage.input_format == ORC.input_format

    @property
    def read(self) -> list[Stripe]:
        return [stripe for stripe in self.stripes if not stripe.skipped_by]

    @property
    def size(self) -> int:
        return sum(sum(stripe.sizes.values()) for stripe in self.stripes)

    @property
    def size_read(self) -> int:
        return sum(stripe.sizes.get(field.name, 0) for stripe in self.read for field in self.scan.fields)


@dataclass(frozen=True)
class Comparison:
    query: str
    table: Table
    file: str
    columns: Mapping[str, DataType]  # those to draw
    # In the file's own order, and sorted. There are none where the query reads no row of the file.
    grids: Sequence[Grid]
    part: int | None  # how many of the file's first rows the copies hold, if not all
    hive_needs: Sequence[str]
    notices: Sequence[Notice]


class _Query(NamedTuple):
    text: str
    scan: Scan
    conditions: list[Expr]  # that the scan's rows have to meet


def comparison_of(snapshot: Snapshot, source: Source, question: ColumnarQuestion) -> Comparison:
    with snapshot.trial() as trial, explain_os_errors("A scratch file"), TemporaryDirectory() as scratch:
        query = _planned(trial, source, question.select, question.where)
        table, shown = query.scan.table, _columns_shown(query, question.sort)
        chosen = next((each for each in query.scan.files if path_under(table, each.file) == question.file), None)
        columns, is_part = _first_rows(trial, table, chosen) if chosen else ([], False)
        grids = []
        if chosen and len(columns[0]):
            copy = _Copier(trial, query, chosen, question, Path(scratch)).scan_of
            stripes = trial.environment.warehouse.stripes(chosen.file, table, chosen.partition, (), trial.context)
            has_stripes = bool(stripes) and not table.has_row_ids
            own = query.scan.with_files([chosen], ()) if has_stripes else copy("unsorted", columns)
            order = sort_order([SortColumn(columns[[each.name for each in table.columns].index(question.sort)])])
            in_order = copy("sorted", [column.take(order) for column in columns])
            grids = [
                _grid(trial, own, query.conditions, tuple(shown), is_copy=not has_stripes),
                _grid(trial, in_order, query.conditions, tuple(shown), is_copy=True),
            ]
        part = MAX_ROWS_COPIED if is_part else None
        needs = settings_hive_needs(trial.settings)
        return Comparison(query.text, table, question.file, shown, grids, part, needs, trial.notices)


def starting_point(trial: Trial, source: Source, where: str) -> tuple[Scan, str]:
    """The scan that this WHERE makes, and the column that it would help most to sort by."""
    query = _planned(trial, source, "1", where)
    tested = [part.name for each in query.conditions for part in each.walk() if isinstance(part, Field)]
    sortable = sortable_columns(query.scan.table)
    if not sortable:
        raise HiveError(f"{source.name} has only nested columns, which have no minimum or maximum")
    return query.scan, next((name for name in tested if name in sortable), sortable[0])


def sortable_columns(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.type.is_primitive]


def _planned(trial: Trial, source: Source, select: str, where: str) -> _Query:
    if (table := trial.stored_table(source)) is None:
        trial.columns_of(source)  # Raises if there is no such thing at all.
        raise HiveError(f"{source.name} has no files", hint="Store it first, with CREATE TABLE ... AS SELECT.")
    select = trial.expanded(select).strip() or "*"
    text = f"SELECT {select if select == '*' else ', '.join(inputs.expressions(select, trial.settings))}\nFROM {source}"
    if where.strip():
        text += f"\nWHERE {inputs.condition(trial.expanded(where), trial.settings)}"
    plan = trial.optimized(trial.bound(text))
    [scan] = scans_of(plan)
    if {field.name for field in scan.fields} - {column.name for column in (*table.columns, *table.partition_columns)}:
        raise HiveError("This explorer takes no virtual column, since no file stores one")
    filters = (node for node in plan.walk() if isinstance(node, Filter) and node.input is scan)
    return _Query(text, scan, [each for node in filters for each in conjuncts(node.predicate)])


def _columns_shown(query: _Query, sort: str) -> dict[str, DataType]:
    """In the table's order. Where there are too many, those that matter most to the query."""
    table = query.scan.table
    if sort not in sortable_columns(table):
        raise HiveError(
            f"{table.qualified_name} cannot be sorted by {sort}", hint=f"It has {', '.join(sortable_columns(table))}."
        )
    tested = {field.name for each in query.conditions for field in each.references}
    read = {field.name for field in query.scan.fields}
    ranked = sorted(table.columns, key=lambda each: (each.name not in tested, each.name != sort, each.name not in read))
    return {column.name: column.type for column in table.columns if column in ranked[:COLUMNS_SHOWN]}


def _first_rows(trial: Trial, table: Table, source: ScannedFile) -> tuple[list[Column], bool]:
    """Every column, and whether there are more rows."""
    names, batches = [column.name for column in table.columns], []
    for read in trial.environment.warehouse.read(source.file, table, source.partition, names, trial.context):
        batches.append(read())
        if (length := sum(batch.length for batch in batches)) > MAX_ROWS_COPIED:
            break
    columns = (concatenate([batch.columns[name] for batch in batches]) for name in names)
    return [column.slice(0, min(length, MAX_ROWS_COPIED)) for column in columns], length > MAX_ROWS_COPIED


class _Copier(NamedTuple):
    """Writes rows outside the warehouse, as a table of the asked format would."""

    trial: Trial
    query: _Query
    source: ScannedFile
    question: ColumnarQuestion
    scratch: Path

    def scan_of(self, name: str, columns: Sequence[Column]) -> Scan:
        storage = STORED_AS[self.question.format]
        table = replace(self.query.scan.table, storage=storage, properties={})
        serde_of(storage).columns(layout_of(table), lambda path: b"")
        table = replace(table, properties=self._stripe_limit(layout_of(table), columns))
        partition = self.source.partition and replace(self.source.partition, storage=storage, columns=table.columns)
        (folder := self.scratch / name).mkdir()
        with (folder / "000000_0").open("xb") as stream:
            format_of(storage).write(stream, layout_of(table), columns, under_rule(table.time_rule, self.trial.context))
        files = tuple(ScannedFile(partition, file) for file in data_files(str(folder), folder.as_uri()))
        scan = replace(self.query.scan, table=table, files=files)
        return with_stripe_filter(scan, self.query.conditions, self.trial.context)

    def _stripe_limit(self, layout: Layout, columns: Sequence[Column]) -> dict[str, str]:
        if layout.storage is ORC:
            return {"orc.stripe.row.count": str(-(-len(columns[0]) // self.question.stripes))}
        return {"parquet.block.size": str(table_of(layout, columns, PROLEPTIC).nbytes // self.question.stripes + 1)}


def _grid(trial: Trial, scan: Scan, conditions: list[Expr], shown: tuple[str, ...], *, is_copy: bool) -> Grid:
    warehouse, context, [source] = trial.environment.warehouse, trial.context, scan.files
    statistics = warehouse.stripes(source.file, scan.table, source.partition, shown, context)
    reasons = [verdict.skipped_by for verdict in StripeFilter(scan, warehouse, context).verdicts(source)]
    layout = layout_of(scan.table, source.partition and replace(source.partition, columns=scan.table.columns))
    file_format = format_of(layout.storage)
    sizes = file_format.column_sizes(file_format.splits(source.file.path, layout), layout, context)
    stripes = list(map(Stripe, statistics, sizes, reasons or [None] * len(statistics)))
    return Grid(scan, stripes, trial.count(scan.with_columns(())), trial.count(filtered(scan, conditions)), is_copy)
