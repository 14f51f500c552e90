"""The calls by which a database tool learns what there is. JDBC's DatabaseMetaData defines their columns."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.registry import TableFunction
from hive_kernel.core.datatypes import BOOLEAN, INT, SMALLINT, STRING, TINYINT, BoundedText, DataType, DecimalType
from hive_kernel.storage.metastore.model import Constraint, Table, TableKind

Row = Mapping[str, object]  # A column that it leaves out is NULL.
Lister = Callable[[Environment, Any], Iterable[Row]]

_COLUMN_TYPES = {"": STRING, "bool": BOOLEAN, "byte": TINYINT, "short": SMALLINT, "int": INT}
_TABLE_TYPES = {kind: "TABLE" if kind in (TableKind.MANAGED, TableKind.EXTERNAL) else kind.value for kind in TableKind}
_TABLE_TYPES[TableKind.VIEW] = "VIEW"
# Hive takes LIKE's wildcards, and also those of its metastore, which impyla sends.
_WILDCARDS = {"%": "*", "*": "*", ".*": "*", "_": "?", ".": "?", "[": "[[]", "?": "[?]"}
_UNBOUNDED = 2**31 - 1


class _JdbcType(NamedTuple):
    code: int  # in java.sql.Types
    size: int | None = None
    decimal_digits: int | None = None
    is_numeric: bool = False
    is_nested: bool = False


_JDBC_TYPES = {
    "void": _JdbcType(0),
    "boolean": _JdbcType(16, None, 0),
    "tinyint": _JdbcType(-6, 3, 0, is_numeric=True),
    "smallint": _JdbcType(5, 5, 0, is_numeric=True),
    "int": _JdbcType(4, 10, 0, is_numeric=True),
    "bigint": _JdbcType(-5, 19, 0, is_numeric=True),
    "float": _JdbcType(6, 7, 7, is_numeric=True),
    "double": _JdbcType(8, 15, 15, is_numeric=True),
    "string": _JdbcType(12, _UNBOUNDED),
    "char": _JdbcType(1),
    "varchar": _JdbcType(12),
    "date": _JdbcType(91, 10),
    "timestamp": _JdbcType(93, 29, 9),
    "timestamp with local time zone": _JdbcType(1111, 31),
    "interval_year_month": _JdbcType(1111),
    "interval_day_time": _JdbcType(1111),
    "binary": _JdbcType(-2, _UNBOUNDED),
    "decimal": _JdbcType(3, 38, is_numeric=True),
    "array": _JdbcType(2003, is_nested=True),
    "map": _JdbcType(2000, is_nested=True),
    "struct": _JdbcType(2002, is_nested=True),
    "uniontype": _JdbcType(1111, is_nested=True),
    "user_defined": _JdbcType(1111, is_nested=True),
}


class Call(NamedTuple):
    operation_type: int  # a TOperationType
    columns: Mapping[str, DataType]
    rows: Lister

    def answer(self, environment: Environment, request: Any) -> Result:
        rows = list(self.rows(environment, request))
        columns = [Column.of(type_, [row.get(name) for row in rows]) for name, type_ in self.columns.items()]
        return Result(list(self.columns), columns)


CALLS: dict[str, Call] = {}


def _answers(method: str, operation_type: int, columns: str) -> Callable[[Lister], Lister]:
    def declare(rows: Lister) -> Lister:
        typed = {name: _COLUMN_TYPES[type_] for name, _, type_ in (word.partition(":") for word in columns.split())}
        CALLS[method] = Call(operation_type, typed, rows)
        return rows

    return declare


@_answers(
    "GetTypeInfo",
    1,
    """TYPE_NAME DATA_TYPE:int PRECISION:int LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS NULLABLE:short
    CASE_SENSITIVE:bool SEARCHABLE:short UNSIGNED_ATTRIBUTE:bool FIXED_PREC_SCALE:bool AUTO_INCREMENT:bool
    LOCAL_TYPE_NAME MINIMUM_SCALE:short MAXIMUM_SCALE:short SQL_DATA_TYPE:int SQL_DATETIME_SUB:int
    NUM_PREC_RADIX:int""",
)
def _types(environment: Environment, request: Any) -> Iterator[Row]:
    for name, type_ in _JDBC_TYPES.items():
        yield {
            "TYPE_NAME": name.upper(),
            "DATA_TYPE": type_.code,
            "NULLABLE": 1,
            "CASE_SENSITIVE": name == "string",
            "SEARCHABLE": 0 if type_.is_nested else 3,
            "UNSIGNED_ATTRIBUTE": not type_.is_numeric,
            "FIXED_PREC_SCALE": False,
            "AUTO_INCREMENT": False,
            "MINIMUM_SCALE": 0,
            "MAXIMUM_SCALE": 0,
            **({"PRECISION": type_.size, "NUM_PREC_RADIX": 10} if type_.is_numeric else {}),
        }


@_answers("GetCatalogs", 2, "TABLE_CAT")
def _catalogs(environment: Environment, request: Any) -> Iterable[Row]:
    """Hive has none. Its databases are JDBC's schemas."""
    return ()


@_answers("GetSchemas", 3, "TABLE_SCHEM TABLE_CATALOG")
def _schemas(environment: Environment, request: Any) -> Iterator[Row]:
    return ({"TABLE_SCHEM": name, "TABLE_CATALOG": ""} for name in _databases(environment, request.schemaName))


@_answers(
    "GetTables",
    4,
    """TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME SELF_REFERENCING_COL_NAME
    REF_GENERATION""",
)
def _tables(environment: Environment, request: Any) -> Iterator[Row]:
    wanted = {name.upper() for name in request.tableTypes or ()}
    for table in _matching_tables(environment, request):
        if not wanted or wanted & {_TABLE_TYPES[table.kind], table.kind.value}:
            kind, remarks = _TABLE_TYPES[table.kind], table.properties.get("comment")
            yield {"TABLE_CAT": "", **_naming(table), "TABLE_TYPE": kind, "REMARKS": remarks}


@_answers("GetTableTypes", 5, "TABLE_TYPE")
def _table_types(environment: Environment, request: Any) -> Iterator[Row]:
    return ({"TABLE_TYPE": name} for name in dict.fromkeys(_TABLE_TYPES.values()))


@_answers(
    "GetColumns",
    6,
    """TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:int TYPE_NAME COLUMN_SIZE:int BUFFER_LENGTH:byte
    DECIMAL_DIGITS:int NUM_PREC_RADIX:int NULLABLE:int REMARKS COLUMN_DEF SQL_DATA_TYPE:int SQL_DATETIME_SUB:int
    CHAR_OCTET_LENGTH:int ORDINAL_POSITION:int IS_NULLABLE SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE
    SOURCE_DATA_TYPE:short IS_AUTO_INCREMENT""",
)
def _columns(environment: Environment, request: Any) -> Iterator[Row]:
    is_wanted = _matcher(request.columnName)
    for table in _matching_tables(environment, request):
        keys = {name for key in _constraints(table, "PRIMARY KEY") for name in key.columns}
        for position, column in enumerate([*table.columns, *table.partition_columns], 1):
            if is_wanted(column.name):
                yield {
                    **_naming(table),
                    **_typing(column.type),
                    "COLUMN_NAME": column.name,
                    "NULLABLE": int(column.name not in keys),
                    "REMARKS": column.comment,
                    "ORDINAL_POSITION": position,
                    "IS_NULLABLE": "NO" if column.name in keys else "YES",
                    "IS_AUTO_INCREMENT": "NO",
                }


@_answers("GetFunctions", 7, "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:int SPECIFIC_NAME")
def _functions(environment: Environment, request: Any) -> Iterator[Row]:
    for name in filter(_matcher(request.functionName), environment.functions.listed_names()):
        kind = 2 if isinstance(built_ins().get(name), TableFunction) else 1
        yield {"FUNCTION_NAME": name, "REMARKS": "", "FUNCTION_TYPE": kind, "SPECIFIC_NAME": name}


@_answers("GetPrimaryKeys", 7, "TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:int PK_NAME")
def _primary_keys(environment: Environment, request: Any) -> Iterator[Row]:
    for table in environment.warehouse.metastore.constrained_tables():
        if _is_named(table, request.schemaName, request.tableName):
            for key in _constraints(table, "PRIMARY KEY"):
                for position, name in enumerate(key.columns, 1):
                    yield {**_naming(table), "COLUMN_NAME": name, "KEY_SEQ": position, "PK_NAME": key.name}


@_answers(
    "GetCrossReference",
    7,
    """PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME FKCOLUMN_NAME
    KEY_SEQ:int UPDATE_RULE:int DELETE_RULE:int FK_NAME PK_NAME DEFERRABILITY:int""",
)
def _foreign_keys(environment: Environment, request: Any) -> Iterator[Row]:
    tables = {table.qualified_name: table for table in environment.warehouse.metastore.constrained_tables()}
    children = (
        each for each in tables.values() if _is_named(each, request.foreignSchemaName, request.foreignTableName)
    )
    for child, key in ((each, its) for each in children for its in _constraints(each, "FOREIGN KEY")):
        parent = tables.get(key.parent or "")
        if parent is None or not _is_named(parent, request.parentSchemaName, request.parentTableName):
            continue
        parent_key = next((each.name for each in parent.constraints if each.columns == key.parent_columns), None)
        for position, (name, parent_name) in enumerate(zip(key.columns, key.parent_columns, strict=True), 1):
            yield {
                **_naming(parent, "PK"),
                **_naming(child, "FK"),
                **dict.fromkeys(["UPDATE_RULE", "DELETE_RULE", "DEFERRABILITY"], 0),
                "PKCOLUMN_NAME": parent_name,
                "FKCOLUMN_NAME": name,
                "KEY_SEQ": position,
                "FK_NAME": key.name,
                "PK_NAME": parent_key,
            }


def _matcher(pattern: str | None) -> Callable[[str], bool]:
    parts = re.findall(r"(?s)\\.|\.\*|.", (pattern or "%").lower())
    globs = "".join(_WILDCARDS.get(part, part[-1]) for part in parts).split("|")
    return lambda name: any(fnmatchcase(name.lower(), glob) for glob in globs)


def _databases(environment: Environment, pattern: str | None) -> Iterator[str]:
    return filter(_matcher(pattern), (database.name for database in environment.warehouse.metastore.databases()))


def _matching_tables(environment: Environment, request: Any) -> Iterator[Table]:
    is_wanted = _matcher(request.tableName)
    for database in _databases(environment, request.schemaName):
        yield from (table for table in environment.warehouse.metastore.tables(database) if is_wanted(table.name))


def _is_named(table: Table, database: str | None, name: str | None) -> bool:
    """These calls take names, and not patterns. One that is left out matches any."""
    return (database or table.database).lower() == table.database and (name or table.name).lower() == table.name


def _constraints(table: Table, kind: str) -> Sequence[Constraint]:
    return [constraint for constraint in table.constraints if constraint.kind == kind]


def _naming(table: Table, prefix: str = "") -> Row:
    return {f"{prefix}TABLE_SCHEM": table.database, f"{prefix}TABLE_NAME": table.name}


def _typing(type_: DataType) -> Row:
    code, size, digits, is_numeric, is_nested = _JDBC_TYPES[type_.name]
    if isinstance(type_, DecimalType):
        size, digits = type_.precision, type_.scale
    return {
        "DATA_TYPE": code,
        "TYPE_NAME": str(type_) if is_nested else type_.name.upper(),
        "COLUMN_SIZE": type_.length if isinstance(type_, BoundedText) else size,
        "DECIMAL_DIGITS": digits,
        "NUM_PREC_RADIX": 10 if is_numeric else None,
    }
