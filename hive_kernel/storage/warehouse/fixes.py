"""Trying the ALTER TABLE of a notice on the files that it would reach, before it is offered."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from hive_kernel.compute.casts.printing import printed
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError
from hive_kernel.core.notices import Notice
from hive_kernel.sql.quoting import quoted_table_name
from hive_kernel.storage.formats import format_of
from hive_kernel.storage.formats.base import Decoded, Layout
from hive_kernel.storage.formats.compression import codec_of_file
from hive_kernel.storage.formats.misreads import (
    Alteration,
    Misread,
    create_table,
    is_named_by_hive,
    literal,
    partition_of,
)
from hive_kernel.storage.formats.storage import TEXTFILE
from hive_kernel.storage.formats.text import SAMPLE_BYTES, encode_lines, read_sample
from hive_kernel.storage.warehouse.files import DataFile, printable_name

_MAX_FILES_TRIED = 64


class TableFile(NamedTuple):
    file: DataFile
    layout: Layout


# The files of the same directory, and then, if its argument is true, those of the table's other partitions.
Neighbours = Callable[[bool], Iterable[TableFile]]


def with_safe_fix(notice: Notice, own: TableFile, neighbours: Neighbours, may_move: bool, context: Context) -> Notice:
    """The notice, without an ALTER that would fail on its own file or change how another one reads."""
    if not isinstance(notice, Misread) or notice.alteration is None or not _is_text(own.layout):
        return notice
    state = context.call_states.setdefault(hash((notice.topic, notice.fix)), {})
    if "notice" not in state:
        state["notice"] = _try_fix(notice, notice.alteration, own, neighbours, may_move, context)
    tried: Notice = state["notice"]
    return tried


def _try_fix(
    notice: Misread, alteration: Alteration, own: TableFile, neighbours: Neighbours, may_move: bool, context: Context
) -> Notice:
    fixed = _sample(own.file, alteration.applied(own.layout), context)
    if fixed is None or any(each.topic == notice.topic for each in fixed.notices):
        return replace(notice, fix=None)
    alike, harmed = [own.file], []
    others = (each for each in neighbours(alteration.is_of_table(own.layout)) if each.file.path != own.file.path)
    for file, layout in islice(others, _MAX_FILES_TRIED):
        if not _is_text(layout) or (before := _sample(file, layout, context)) is None:
            continue
        if any(isinstance(each, Misread) and each.alteration == alteration for each in before.notices):
            alike += [file] if layout.partition == own.layout.partition else []
        elif _is_inserted_and_unseen(file) or _values(before) != _values(
            _sample(file, alteration.applied(layout), context)
        ):
            harmed.append(file)
    if not harmed:
        return notice
    text = (
        f"{notice.text} {printable_name(harmed[0].path.name)} is written another way, and altering the table would "
        f"misread it, so {printable_name(own.file.path.name)} needs a table of its own."
    )
    can_insert = may_move and _reads_back(fixed, own.layout, context)
    return replace(
        notice, text=text, fix="\n  ".join(_move_statements(alike, own.layout, alteration)) if can_insert else None
    )


def _is_text(layout: Layout) -> bool:
    return layout.storage.input_format == TEXTFILE.input_format


def _is_inserted_and_unseen(file: DataFile) -> bool:
    """INSERT wrote it in the table's present format, and the sample cannot show that another reads all of it."""
    return is_named_by_hive(file.path) and (file.size > 2 * SAMPLE_BYTES or codec_of_file(file.path) is not None)


def _quiet(context: Context) -> Context:
    return replace(context, notices=[], replaced_bytes=[])


def _sample(file: DataFile, layout: Layout, context: Context) -> Decoded | None:
    try:
        if _is_text(layout):
            return read_sample(file.path, layout, _quiet(context))
        file_format = format_of(layout.storage)
        return file_format.read(file_format.splits(file.path, layout)[0], layout, layout.names, _quiet(context))
    except (HiveError, OSError):
        return None


def _values(batch: Decoded | None) -> list[list[str | None]] | None:
    return None if batch is None else [printed(column).to_list() for column in batch.columns.values()]


def _reads_back(rows: Decoded, layout: Layout, context: Context) -> bool:
    """Whether an INSERT can write these rows in the table's format."""
    columns, trial = [rows.columns[name] for name in layout.names], _quiet(context)
    if any(column.type.is_primitive != type_.is_primitive for column, type_ in zip(columns, layout.types, strict=True)):
        return False
    try:
        encode_lines(replace(layout, types=[column.type for column in columns]), columns, trial)
    except HiveError:
        return False
    return not trial.notices


def _move_statements(files: Sequence[DataFile], layout: Layout, alteration: Alteration) -> Iterator[str]:
    """Statements that move the files, unchanged, to a table that reads them, and insert their rows."""
    stem = re.sub(r"\W+", "_", "_".join([*layout.partition.values(), files[0].path.stem]), flags=re.ASCII).lower()
    table, raw = quoted_table_name(layout.table or ""), quoted_table_name(f"{layout.table}_{stem}")
    yield create_table(raw, alteration.applied(layout), alteration.file_format or "TEXTFILE")
    for file in files:
        pattern = re.sub(r"[*?\[\]{}\\]", r"\\\g<0>", file.location)
        yield f"LOAD DATA INPATH {literal(pattern)} INTO TABLE {raw};"
    yield f"INSERT INTO {table}{partition_of(layout)} SELECT * FROM {raw};"
