"""Choosing a file's reader, and writing and running the HiveQL that makes its table."""

from __future__ import annotations

import os
import re
import textwrap
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from hive_kernel.commands.environment import Environment
from hive_kernel.commands.imported import Imported
from hive_kernel.commands.result import Result, Statistics
from hive_kernel.commands.scripts import run_script
from hive_kernel.compute.casts.pandas_bridge import to_arrow
from hive_kernel.core.datatypes import ArrayType, DataType, MapType, StructType
from hive_kernel.core.errors import UnsupportedError, did_you_mean
from hive_kernel.core.memory import reserve, within_memory
from hive_kernel.core.notices import Notice
from hive_kernel.core.wording import counted, first_few
from hive_kernel.session.importing.columnar import read_columnar
from hive_kernel.session.importing.delimited import read_delimited
from hive_kernel.session.importing.json_records import read_json
from hive_kernel.session.importing.options import FileImportError, Options
from hive_kernel.session.importing.source import Source, plain_name, unused_name
from hive_kernel.session.importing.workbooks import SIGNATURES, read_workbook
from hive_kernel.sql.quoting import backticked_if_needed, quoted, quoted_table_name
from hive_kernel.storage.formats.errors import stored_as_in
from hive_kernel.storage.warehouse import Transaction
from hive_kernel.storage.warehouse.files import is_hidden, visible_entries
from hive_kernel.storage.warehouse.locations import local_location

PREVIEW_ROWS = 5

_MEMORY_PER_BYTE = 12  # of a text file, while each value is a Python object
_COPIES = "/tmp/imports"
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2"}
_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_TABLE_NAME = re.compile(r"(?:(\w+)\.)?(\w+)", re.ASCII)
_ENCODING_HINT = (
    "Name its encoding: --encoding gbk for Chinese Windows, --encoding cp1252 for Western Windows, "
    "or --encoding utf-16 for Excel's Unicode Text."
)


@within_memory()
def import_file(file: str | os.PathLike[str], options: Options, environment: Environment) -> Imported:
    started = time.perf_counter()
    path = _checked_path(file, environment)
    table = _table_name(path, options)
    _drops_table(table, path, options, environment)  # Before the file is read, which may take long.
    try:
        source = _read(path, options)
    except OSError as error:
        raise FileImportError(f"{path} cannot be read: {error.strerror or error}") from None
    if is_hidden(path.name) and not source.obstacle:
        source = replace(source, obstacle="Hive skips a file whose name starts with _ or a dot")
    qualified, metastore = _qualified(table, environment), environment.warehouse.metastore
    with environment.warehouse.writing() as transaction:
        is_replaced = _drops_table(table, path, options, environment)
        raw = unused_name(f"{table}_raw", lambda name: metastore.find_table(*_qualified(name, environment).split(".")))
        copy = _place_copy(source, qualified, transaction, environment) if source.obstacle else None
        script = _script(source, path, copy, quoted_table_name(raw), quoted_table_name(table), is_replaced)
        _run(script, environment)
        _require_every_value(source, quoted_table_name(table), environment)
        notices = [*_notices(source), *_moved_times(source, quoted_table_name(table), environment)]
        preview = _run(f"SELECT * FROM {quoted_table_name(table)} LIMIT {PREVIEW_ROWS}", environment)
    verb = "replacing" if is_replaced else "into"
    return Imported(
        preview.names,
        preview.columns,
        summary=f"Imported {counted(source.row_count, 'row')} from {path.name}{',' * is_replaced} {verb} {qualified}",
        notices=list(map(Notice, notices)) if environment.settings.flag("hive_kernel.notices") else [],
        statistics=Statistics(time.perf_counter() - started),
        table=qualified,
        imported_rows=source.row_count,
        script=script,
    )


def _checked_path(file: str | os.PathLike[str], environment: Environment) -> Path:
    if environment.server:
        raise UnsupportedError("A file is imported into the local warehouse only", hint="End the connection first.")
    path = Path(os.path.expanduser(file))  # noqa: PTH111 - Path.expanduser() may raise
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file() may raise
        hint = did_you_mean(path.name, (entry.name for entry in visible_entries(path.parent)))
        raise FileImportError(f"{path} is not a file", hint=hint or f"A relative path starts from {Path.cwd()}.")
    if (root := environment.warehouse.confined_to) and not path.resolve().is_relative_to(root):
        raise UnsupportedError(f"{path} is not imported in an exercise, since it is outside the exercise's folder")
    return path


def _table_name(path: Path, options: Options) -> str:
    """With its database only if the user gave one."""
    name = options.table
    if name is None:
        stem = Path(path.stem).stem if path.suffix in _COMPRESSIONS else path.stem
        letters = unicodedata.normalize("NFKD", stem)
        name = plain_name("".join(letter for letter in letters if not unicodedata.combining(letter)))
    if not _TABLE_NAME.fullmatch(name):
        raise FileImportError(
            f"{name!r} cannot name a table, as Hive takes only the letters A to Z, digits and _",
            hint="Give it another name, as with --table my_data.",
        )
    return name.lower()


def _qualified(table: str, environment: Environment) -> str:
    return table if "." in table else f"{environment.database}.{table}"


def _drops_table(table: str, path: Path, options: Options, environment: Environment) -> bool:
    """Whether a table has to make way. One that may not is refused."""
    warehouse = environment.warehouse
    database, name = _qualified(table, environment).split(".")
    with warehouse.reading():
        warehouse.metastore.database(database)
        if (existing := warehouse.metastore.find_table(database, name)) is None:
            return False
        other = unused_name(table, lambda each: warehouse.metastore.find_table(database, each.rpartition(".")[2]))
    if not existing.location:
        reason = "is a view"
    elif path.resolve().is_relative_to(warehouse.path_of(existing.location).resolve()):
        reason = f"holds {path.name} as its own data"
    elif options.replace:
        return True
    else:
        hint = f"Drop it and import again with --replace, or keep both with --table {other}."
        raise FileImportError(f"Table {existing.qualified_name} already exists, and was left as it is", hint=hint)
    raise FileImportError(f"{existing.qualified_name} {reason}", hint=f"Give another name, as with --table {other}.")


def _read(path: Path, options: Options) -> Source:
    if (stored_as := stored_as_in(path)) in ("PARQUET", "ORC"):
        return read_columnar(path, stored_as, options)
    if stored_as:
        raise UnsupportedError(
            f"{stored_as} files are not imported", hint="LOAD DATA puts one in a table of its format."
        )
    with pa.input_stream(path, compression=_COMPRESSIONS.get(path.suffix)) as stream:
        data = stream.read()
    if data.startswith(SIGNATURES):
        return read_workbook(path, options)
    with reserve(_MEMORY_PER_BYTE * len(data)):
        text = _decoded(data, options.encoding)
        is_json = _JSON_SUFFIXES.intersection(map(str.lower, path.suffixes)) or _JSON_START.match(text)
        source = read_json(text, options) if is_json else read_delimited(text, options)
    if options.encoding and text.encode() != data:
        return replace(source, obstacle="Hive expects UTF-8")
    return source


def _decoded(data: bytes, encoding: str | None) -> str:
    try:
        text = data.decode(encoding or "utf-8").removeprefix("\ufeff")
    except LookupError:
        raise FileImportError(f"There is no encoding named {encoding!r}", hint=_ENCODING_HINT) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileImportError(f"Line {line} is not {encoding or 'UTF-8'} text", hint=_ENCODING_HINT) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileImportError(f"Line {line} holds a NUL character, which is not text", hint=_ENCODING_HINT)
    return text


def _place_copy(source: Source, table: str, transaction: Transaction, environment: Environment) -> str:
    """A directory in `dfs/` with the raw rows as Parquet. It stays, so that the script can run again."""
    folder = transaction.new_staging()
    pyarrow.parquet.write_table(source.raw_rows(), folder / "copy.parquet")
    location = f"{_COPIES}/{table}"
    transaction.delete(location, environment.new_context(), purge=True)
    transaction.place(folder, location)
    return location


def _script(source: Source, path: Path, copy: str | None, raw: str, table: str, is_replaced: bool) -> str:
    columns = _wrapped(
        [f"{backticked_if_needed(name)} {_format_type(each)}" for name, each in source.raw_types.items()]
    )
    if copy:
        note = f"-- {source.obstacle}, so this reads a converted copy of the file."
        reading = [
            f"{note}\nCREATE TEMPORARY EXTERNAL TABLE {raw} (\n{columns}\n)\nSTORED AS PARQUET LOCATION '{copy}'"
        ]
    else:
        inpath = quoted(local_location(path) if ":" in str(path) else path.as_posix())
        reading = [
            f"CREATE TEMPORARY TABLE {raw} (\n{columns}\n)\n{source.storage}",
            f"LOAD DATA LOCAL INPATH {inpath} INTO TABLE {raw}",
        ]
    items = [(backticked_if_needed(each.name), each.expression) for each in source.selected]
    select = ",\n".join(f"  {name}" if name == value else f"  {value} AS {name}" for name, value in items)
    where = f"\nWHERE {source.predicate}" if source.predicate else ""
    statements = [
        *reading,
        *[f"DROP TABLE {table}"] * is_replaced,
        f"CREATE TABLE {table} STORED AS ORC AS\nSELECT\n{select}\nFROM {raw}{where}",
        f"DROP TABLE {raw}",
    ]
    # In octal, so that a path or a value is never taken for a variable.
    return "\n\n".join(f"{statement};" for statement in statements).replace("${", r"$\173")


def _wrapped(items: list[str]) -> str:
    """A list with commas, in lines that break only between its items."""
    text = ", ".join(item.replace(" ", "\0") for item in items)
    lines = textwrap.wrap(text, 100, initial_indent="  ", subsequent_indent="  ", break_long_words=False)
    return "\n".join(lines).replace("\0", " ")


def _format_type(type_: DataType) -> str:
    match type_:
        case ArrayType():
            return f"ARRAY<{_format_type(type_.element)}>"
        case MapType():
            return f"MAP<{_format_type(type_.key)}, {_format_type(type_.value)}>"
        case StructType():
            fields = zip(type_.names, type_.types, strict=True)
            return (
                f"STRUCT<{', '.join(f'{backticked_if_needed(name)}: {_format_type(each)}' for name, each in fields)}>"
            )
    return str(type_).upper()


def _run(script: str, environment: Environment) -> Result:
    *_, last = run_script(script, environment)
    return last


def _require_every_value(source: Source, table: str, environment: Environment) -> None:
    """CAST gives NULL for what it cannot read, so count what has arrived."""
    known = [each for each in source.selected if each.count is not None]
    counts = ["count(*)", *(f"count({backticked_if_needed(each.name)})" for each in known)]
    rows, *values = map(int, _run(f"SELECT {', '.join(counts)} FROM {table}", environment).to_text().split())
    if rows != source.row_count:
        raise FileImportError(f"Hive reads {counted(rows, 'row')} where the file has {source.row_count:,}")
    for column, count in zip(known, values, strict=True):
        if count != column.count:
            raise FileImportError(
                f"Hive converts only {count:,} of the {column.count:,} values of {column.name}",
                hint=f"Keep them as they are with --text {column.name}.",
            )


def _moved_times(source: Source, table: str, environment: Environment) -> Iterator[str]:
    """Hive moves a time that the local clocks skip, depending on its version and on the function."""
    for column in source.selected:
        if column.times is None:
            continue
        [stored] = _run(f"SELECT {backticked_if_needed(column.name)} FROM {table}", environment).columns
        if not pa.types.is_timestamp((times := to_arrow(stored)).type):
            continue
        is_kept = pc.is_in(column.times, pc.floor_temporal(times, unit="second").cast(column.times.type))
        if len(moved := column.times.filter(pc.invert(is_kept))):
            yield (
                f"{column.name} holds {moved[0]}, which Hive has moved, since the clocks of "
                f"{environment.settings.zone} skip it. "
                f"To keep the text, import again with --replace --text {column.name}"
            )


def _notices(source: Source) -> list[str]:
    notices = [*source.notices, *(text for column in source.selected for text in column.notices)]
    if names := [name for each in source.selected if (name := backticked_if_needed(each.name)) != each.name]:
        notices.append(f"In a query, {first_few(names, 5)} must be in backticks.")
    return notices
