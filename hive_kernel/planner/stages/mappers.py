"""The mappers of each vertex that reads files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import SKIPPED_LINES_ALLOW_SPLITS
from hive_kernel.planner.logical.hive_settings import runs_on_tez
from hive_kernel.planner.logical.join_strategy import JoinStrategy
from hive_kernel.planner.logical.nodes import Scan, is_dummy_table
from hive_kernel.planner.logical.rules.partition_pruning import bucket_numbers
from hive_kernel.planner.logical.splits import InputFile, Mappers, Needs, mappers_for
from hive_kernel.planner.stages.graph import StagePlan, Vertex, VertexKind
from hive_kernel.planner.stages.operators import GroupByMode, Operator, walk
from hive_kernel.storage.formats.storage import TEXTFILE

_SKIPPED_LINES = ("skip.header.line.count", "skip.footer.line.count")
# The bytes that Hive counts for a value. For any other type it is about the default.
_JAVA_SIZES = {"bigint": 8, "double": 8, "timestamp": 40, "date": 56, "decimal": 112}
_JAVA_SIZES |= dict.fromkeys(["boolean", "tinyint", "smallint", "int", "float"], 4)
_DEFAULT_JAVA_SIZE = 100


def assign_mappers(stages: StagePlan, settings: Settings) -> None:
    """Wherever the files are known before a run, which they are not to a scan that waits for a join's keys."""
    waiting = {edge.receiver for edge in stages.prunings()}
    for vertex in (vertex for stage in stages.stages for vertex in stage.vertices):
        if reads_only_tables(vertex) and not vertex.mappers and waiting.isdisjoint(vertex.roots):
            vertex.mappers = mappers_of(vertex, settings)


def reads_only_tables(vertex: Vertex) -> bool:
    return vertex.kind is VertexKind.MAP and not any(root.reads for root in vertex.roots)


def mappers_of(vertex: Vertex, settings: Settings, written: Sequence[InputFile] = ()) -> Mappers:
    """`written` are the temporary files that it reads, whose sizes only a run can tell."""
    if not any(root.scan or root.reads for root in vertex.roots):
        return Mappers([[]], "it reads no table")
    # A file that several aliases read is read once, for all of them. It shares a mapper only with others like it.
    readers: dict[InputFile, tuple[Scan, ...]] = {}
    for scan in filter(None, (root.scan for root in vertex.roots)):
        for file in _files_of(scan, settings):
            readers[file] = (*readers.get(file, ()), scan)
    row_sizes = {scans: _row_size(scans) for scans in set(readers.values())}
    stored = [file._replace(pool=(file.pool, scans), row_size=row_sizes[scans]) for file, scans in readers.items()]
    constants = dict.fromkeys(stand_in_for(root) for root in vertex.roots if not (root.scan or root.reads))
    return mappers_for([*stored, *written, *constants], settings, _needs(vertex, settings))


def stand_in_for(root: Operator) -> InputFile:
    """For rows that are in no table's file. Every SELECT with no FROM reads the same dummy file."""
    name = "_dummy_table" if is_dummy_table(root.rows) else str(id(root))
    return InputFile(name, 1, pool=name, directory=name)


def _needs(vertex: Vertex, settings: Settings) -> Needs:
    operators = list(walk(vertex.roots))
    if any(each.mode is GroupByMode.FINAL for each in operators):
        return Needs.WHOLE_FILE
    if any(each.strategy in (JoinStrategy.BUCKET_MAP, JoinStrategy.SORT_MERGE) for each in operators):
        return Needs.ONE_BUCKET if runs_on_tez(settings) else Needs.WHOLE_FILE
    return Needs.ANY_ROWS


def _row_size(scans: Sequence[Scan]) -> int:
    read = {field.name for scan in scans for field in scan.fields}
    columns = (column for column in scans[0].table.columns if column.name in read)
    return sum(_JAVA_SIZES.get(column.type.name, _DEFAULT_JAVA_SIZE) for column in columns)


def _files_of(scan: Scan, settings: Settings) -> Iterator[InputFile]:
    table = scan.table
    for partition, scanned in groupby(scan.files, lambda each: each.partition):
        owner, files = partition or table, [each.file for each in scanned]
        storage, options = owner.storage, {**owner.storage.serde_properties, **table.properties}
        may_hinder = storage.input_format == TEXTFILE.input_format and not settings.has(SKIPPED_LINES_ALLOW_SPLITS)
        header, footer = (may_hinder and options.get(name, "0") != "0" for name in _SKIPPED_LINES)
        buckets = table.bucketing and (bucket_numbers(files, table.bucketing.count) or range(len(files)))
        for at, file in enumerate(files):
            yield InputFile(
                file.location,
                file.size,
                pool=(storage.input_format, storage.serde),
                filename=file.filename,
                input_format=storage.input_format,
                directory=owner.location,
                bucket=buckets[at] if buckets else None,
                has_header=header,
                has_footer=footer,
                is_transactional=table.is_transactional,
            )
