"""Copying a local table to the server. HiveServer2 takes no files, so the rows travel inside INSERTs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from hive_kernel.commands.dml.queries import run_query
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.compute.casts import as_text, parts_of
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import elements_of, fields_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, STRING, VOID, ArrayType, DataType, MapType, StructType, UnionType
from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.core.wording import counted
from hive_kernel.remote.connection import ConnectionFailedError
from hive_kernel.sql.quoting import backticked, quoted
from hive_kernel.sql.tree import TableName

if TYPE_CHECKING:
    from hive_kernel.remote.server import Server

MAX_ROWS = 100_000
_MAX_STATEMENT_LENGTH = 1_000_000
_DYNAMIC_PARTITIONS = {"hive.exec.dynamic.partition": "true", "hive.exec.dynamic.partition.mode": "nonstrict"}


def upload(source: TableName, target: TableName, server: Server, environment: Environment, context: Context) -> Result:
    """Make a new ORC table with the same columns, partitions and rows. One that is there is never touched."""
    rows = run_query(f"SELECT * FROM {_quoted_name(source)} LIMIT {MAX_ROWS + 1}", environment, context)
    if rows.row_count > MAX_ROWS:
        hint = "Write it out with INSERT OVERWRITE LOCAL DIRECTORY, and put the files on the cluster."
        raise UnsupportedError(f"{source} has more than the {MAX_ROWS:,} rows that !upload sends", hint=hint)
    table = environment.warehouse.metastore.find_table(source.database or context.database, source.name)
    keys = len(table.partition_columns) if table else 0
    if table and table.bucketing:
        context.notify(f"The copy is not bucketed, as {source} is: servers differ in how they hash.")
    name, created = _quoted_name(target), ""
    creation = f"CREATE TABLE {name} {_definition(rows, keys)} STORED AS ORC"
    server.catalog.forget()
    if target.database and all(target.database != known.name for known in server.catalog.databases()):
        server.ask(f"CREATE DATABASE {backticked(target.database)}")
        created = f", in the new database {target.database}"
    server.catalog.forget()
    server.ask(creation)
    try:
        for statement, done in insertions(name, rows, keys):
            server.ask(statement, _DYNAMIC_PARTITIONS if keys else None)
            if context.on_progress:
                context.on_progress(done, rows.row_count)
    except ConnectionFailedError as error:
        error.hint = f"{target} is on the server with only some of its rows. !connect again, and drop it."
        raise
    except BaseException:
        with suppress(HiveError):
            server.ask(f"DROP TABLE {name}")
        raise
    return Result(summary=f"Copied {counted(rows.row_count, 'row')} to {target} on {server.address}{created}")


def insertions(name: str, rows: Result, keys: int) -> Iterator[tuple[str, int]]:
    """Statements that insert the rows, each with how many are in by its end. VALUES takes no arrays."""
    partition = f" PARTITION ({', '.join(map(backticked, rows.names[-keys:]))})" if keys else ""
    opening = f"INSERT INTO TABLE {name}{partition} SELECT inline(array("
    batch, length = [], 0
    for done, row in enumerate(zip(*map(_literals, rows.columns), strict=True), 1):
        batch.append(f"struct({','.join(row)})")
        length += len(batch[-1])
        if length > _MAX_STATEMENT_LENGTH or done == rows.row_count:
            yield f"{opening}{','.join(batch)}))", done
            batch, length = [], 0


def _quoted_name(name: TableName) -> str:
    return ".".join(backticked(part) for part in (name.database, name.name) if part)


def _definition(rows: Result, keys: int) -> str:
    columns = [
        f"{backticked(name)} {_type_name(column.type)}" for name, column in zip(rows.names, rows.columns, strict=True)
    ]
    stored = len(columns) - keys
    return f"({', '.join(columns[:stored])})" + (f" PARTITIONED BY ({', '.join(columns[stored:])})" if keys else "")


def _type_name(type_: DataType) -> str:
    if isinstance(type_, UnionType) or type_.is_interval or type_ == VOID:
        raise UnsupportedError(f"!upload cannot send a value of type {type_}")
    parts = [_type_name(part) for part in parts_of(type_)]
    if isinstance(type_, StructType):
        parts = [f"{backticked(name)}:{part}" for name, part in zip(type_.names, parts, strict=True)]
    return f"{type_.name}<{','.join(parts)}>" if parts else str(type_)


def _literals(column: Column) -> list[str]:
    """An expression for each value, of just the column's type, since Hive converts nothing in a struct."""
    type_, valid, null = column.type, column.array.is_valid().to_pylist(), _null(column.type)
    if type_ == BINARY:
        literals = [f"unhex('{(value or b'').hex()}')" for value in column.to_list()]
    elif type_.is_primitive:
        texts = (_string(text or "") for text in as_text(column).to_list())
        literals = [text if type_ == STRING else f"cast({text} AS {type_})" for text in texts]
    elif isinstance(type_, StructType):
        literals = [_struct(type_, row) for row in zip(*map(_literals, fields_of(column)), strict=True)]
    else:
        elements, sizes = elements_of(column)
        parts = fields_of(elements) if isinstance(type_, MapType) else [elements]
        items = map(",".join, zip(*map(_literals, parts), strict=True))
        literals = [f"{type_.name}({','.join(islice(items, size))})" for size in sizes]
    return [text if is_valid else null for text, is_valid in zip(literals, valid, strict=True)]


def _null(type_: DataType) -> str:
    """Hive cannot cast to a nested type, so there a value that is never chosen lends its type."""
    parts = [_null(part) for part in parts_of(type_)]
    if isinstance(type_, StructType):
        return f"if(false,{_struct(type_, parts)},NULL)"
    if isinstance(type_, ArrayType | MapType):
        return f"if(false,{type_.name}({','.join(parts)}),NULL)"
    return f"cast(NULL AS {type_})"


def _struct(type_: StructType, values: Sequence[str]) -> str:
    pairs = (f"{_string(name)},{value}" for name, value in zip(type_.names, values, strict=True))
    return f"named_struct({','.join(pairs)})"


def _string(text: str) -> str:
    # In octal, so that the server never takes the text for a variable.
    return quoted(text).replace("${", r"$\173")
