"""Copying a local table to the server. HiveServer2 takes no files, so the rows travel inside INSERTs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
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
from hive_kernel.remote.errors import ConnectionFailedError
from hive_kernel.sql.quoting import backticked, quoted
from hive_kernel.sql.tree import TableName

if TYPE_CHECKING:
    from hive_kernel.remote.server import Server

MAX_ROWS = 100_000
_MAX_STATEMENT_LENGTH = 1_000_000
_EMPTIES = "hive_kernel_empties"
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
    if target.database and (target.database,) not in server.ask("SHOW DATABASES"):
        server.ask(f"CREATE DATABASE {backticked(target.database)}")
        created = f", in the new database {target.database}"
    server.catalog.forget()
    server.ask(creation)
    try:
        _insert(name, rows, keys, server, context)
    except ConnectionFailedError as error:
        error.hint = f"{target} is on the server with only some of its rows. !connect again, and drop it."
        raise
    except BaseException:
        with suppress(HiveError):
            server.ask(f"DROP TABLE {name}")
        raise
    return Result(summary=f"Copied {counted(rows.row_count, 'row')} to {target} on {server.address}{created}")


def _insert(name: str, rows: Result, keys: int, server: Server, context: Context) -> None:
    empties = _Empties(has_literals=server.is_spark)
    literals = [_literals(column, empties) for column in rows.columns]
    partition = f" PARTITION ({', '.join(map(backticked, rows.names[-keys:]))})" if keys else ""
    with empties.on(server) as source:
        for structs, done in _batches(literals):
            statement = f"INSERT INTO TABLE {name}{partition} SELECT inline(array({structs})){source}"
            server.ask(statement, _DYNAMIC_PARTITIONS if keys else None)
            if context.on_progress:
                context.on_progress(done, rows.row_count)


def _batches(literals: Sequence[Sequence[str]]) -> Iterator[tuple[str, int]]:
    """The rows as structs, since VALUES takes no arrays; and how many rows are in by each batch's end."""
    batch, length = [], 0
    for done, row in enumerate(zip(*literals, strict=True), 1):
        batch.append(f"struct({','.join(row)})")
        length += len(batch[-1])
        if length > _MAX_STATEMENT_LENGTH or done == len(literals[0]):
            yield ",".join(batch), done
            batch, length = [], 0


class _Empties:
    """Hive has no literal for an empty array or map of a given type, but reads one from an empty field of text."""

    def __init__(self, has_literals: bool) -> None:
        self._has_literals = has_literals
        self._columns: dict[DataType, str] = {}

    def of(self, type_: DataType) -> str:
        return f"{type_.name}()" if self._has_literals else self._columns.setdefault(type_, f"e{len(self._columns)}")

    @contextmanager
    def on(self, server: Server) -> Iterator[str]:
        """The FROM clause of a temporary table with one row, which holds each empty value that was asked for."""
        if not self._columns:
            yield ""
            return
        columns = ", ".join(f"{name} {_type_name(type_)}" for type_, name in self._columns.items())
        layout = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE"
        server.ask(f"CREATE TEMPORARY TABLE {_EMPTIES} (commas string, {columns}) {layout}")
        try:
            # The commas are not escaped, so they are read back as the ends of empty fields.
            row = [quoted("," * len(self._columns)), *map(_null, self._columns)]
            server.ask(f"INSERT INTO TABLE {_EMPTIES} SELECT inline(array(struct({','.join(row)})))")
            yield f" FROM {_EMPTIES}"
        finally:
            with suppress(HiveError):
                server.ask(f"DROP TABLE {_EMPTIES}")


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


def _literals(column: Column, empties: _Empties) -> list[str]:
    """An expression for each value, of just the column's type, since Hive converts nothing in a struct."""
    type_, valid, null = column.type, column.array.is_valid().to_pylist(), _null(column.type)
    if type_ == BINARY:
        literals = [f"unhex('{(value or b'').hex()}')" for value in column.to_list()]
    elif type_.is_primitive:
        texts = (_string(text or "") for text in as_text(column).to_list())
        literals = [text if type_ == STRING else f"cast({text} AS {type_})" for text in texts]
    elif isinstance(type_, StructType):
        fields = (_literals(field, empties) for field in fields_of(column))
        literals = [_struct(type_, row) for row in zip(*fields, strict=True)]
    else:
        elements, sizes = elements_of(column)
        parts = fields_of(elements) if isinstance(type_, MapType) else [elements]
        items = map(",".join, zip(*(_literals(part, empties) for part in parts), strict=True))
        literals = [
            empties.of(type_) if is_valid and not size else f"{type_.name}({','.join(islice(items, size))})"
            for size, is_valid in zip(sizes, valid, strict=True)
        ]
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
