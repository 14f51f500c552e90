"""CREATE TABLE and DROP TABLE."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from hive_kernel.core.errors import HiveError
from hive_kernel.core.versions import EXTERNAL_AND_PARTITIONED_CTAS, MANAGED_KEYWORDS
from hive_kernel.sql.commands import statement
from hive_kernel.sql.definitions import (
    BucketClause,
    ColumnClause,
    ConstraintClause,
    SkewClause,
    accept_phrase,
    parse_buckets,
    parse_column,
    parse_columns,
    parse_comment,
    parse_if_exists,
    parse_if_not_exists,
    parse_location,
    parse_skew,
    refuse_replication,
)
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.sql.storage import StorageClause, parse_properties, parse_storage
from hive_kernel.sql.tokens import Kind
from hive_kernel.sql.tree import Query, Statement, TableName

_CLAUSES = "COMMENT, PARTITIONED BY, CLUSTERED BY, SKEWED BY, ROW FORMAT, STORED AS, LOCATION, TBLPROPERTIES"
_DELIMITERS = "FIELDS TERMINATED BY, ESCAPED BY, COLLECTION ITEMS, MAP KEYS, LINES TERMINATED BY, NULL DEFINED AS"
_MYSQL_OPTIONS = ("ENGINE", "CHARSET", "DEFAULT", "AUTO_INCREMENT")


@dataclass(frozen=True, kw_only=True)
class TableClauses:
    """The clauses that every form of CREATE TABLE may have."""

    name: TableName
    temporary: bool = False
    external: bool = False
    managed: bool = False  # by MANAGED or TRANSACTIONAL, either of which makes it transactional
    if_not_exists: bool = False
    columns: tuple[ColumnClause, ...] = ()
    constraints: tuple[ConstraintClause, ...] = ()
    comment: str | None = None
    partition_columns: tuple[ColumnClause, ...] = ()
    partitioned_on: tuple[str, ...] = ()  # the columns of a query that become partition columns
    buckets: BucketClause | None = None
    skew: SkewClause | None = None
    storage: StorageClause = field(default_factory=StorageClause)
    location: str | None = None
    properties: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class CreateTable(TableClauses, Statement):
    pass


@dataclass(frozen=True, kw_only=True)
class CreateTableLike(TableClauses, Statement):
    model: TableName


@dataclass(frozen=True, kw_only=True)
class CreateTableAs(TableClauses, Statement):
    query: Query


@dataclass(frozen=True)
class DropTable(Statement):
    name: TableName
    if_exists: bool
    noun: str = "table"  # or view, or materialized view
    purge: bool = False


@statement(
    "CREATE TABLE",
    "CREATE EXTERNAL TABLE",
    "CREATE MANAGED TABLE",
    "CREATE TRANSACTIONAL TABLE",
    "CREATE TEMPORARY TABLE",
    "CREATE TEMPORARY EXTERNAL TABLE",
)
def parse_create_table(parser: Parser) -> CreateTable | CreateTableLike | CreateTableAs:
    parser.expect("CREATE")
    temporary, external = parser.accept("TEMPORARY"), parser.accept("EXTERNAL")
    if parser.token.key in ("MANAGED", "TRANSACTIONAL"):
        parser.require(MANAGED_KEYWORDS, lenient=parser.token.key == "TRANSACTIONAL")
    managed = parser.accept_any("MANAGED", "TRANSACTIONAL") is not None
    implied = {"transactional": "true"} if managed else {}
    parser.expect("TABLE")
    if_not_exists = parse_if_not_exists(parser)
    clauses = TableClauses(
        name=parser.table_name(), temporary=temporary, external=external, managed=managed, if_not_exists=if_not_exists
    )
    model = parser.table_name() if parser.accept("LIKE") else None
    clauses = replace(
        clauses if model else _with_structure(parser, clauses),
        storage=parse_storage(parser),
        location=parse_location(parser),
        properties=implied | parse_table_properties(parser),
    )
    if model:
        return CreateTableLike(**vars(clauses), model=model)
    if parser.accept("AS"):
        query = parse_defining_query(parser)
        _check_ctas_clauses(clauses, parser)
        return CreateTableAs(**vars(clauses), query=query)
    if clauses.partitioned_on:
        message = "Partition columns can only declared using their name and types in regular CREATE TABLE statements"
        raise HiveError(message, hint=_partition_type_hint(clauses.partitioned_on[0]))
    if hint := _hint_for_trailing_token(parser):
        raise parser.unexpected("the end of the statement", hint)
    return CreateTable(**vars(clauses))


@statement("DROP TABLE", "DROP VIEW", "DROP MATERIALIZED VIEW")
def parse_drop_table(parser: Parser) -> DropTable:
    parser.expect("DROP")
    noun = "materialized " * parser.accept("MATERIALIZED") + parser.expect_any("TABLE", "VIEW").lower()
    if_exists, name = parse_if_exists(parser), parser.table_name()
    purge = noun == "table" and parser.accept("PURGE")
    if noun == "table":
        refuse_replication(parser)
    return DropTable(name, if_exists, noun, purge)


def parse_table_properties(parser: Parser) -> dict[str, str]:
    """`[TBLPROPERTIES ('key' = 'value', ...)]`"""
    return parse_properties(parser) if parser.accept("TBLPROPERTIES") else {}


def parse_defining_query(parser: Parser) -> Query:
    if parser.at("FROM"):
        raise parser.unexpected("SELECT", "After AS, the SELECT comes before its FROM.")
    return parser.query()


def _with_structure(parser: Parser, clauses: TableClauses) -> TableClauses:
    columns, constraints = parse_columns(parser) if parser.at("(") else ((), ())
    comment = parse_comment(parser)
    partitioned = accept_phrase(parser, "PARTITIONED", "BY")
    by_name = partitioned and parser.has(EXTERNAL_AND_PARTITIONED_CTAS) and parser.peek(2).key in (",", ")")
    partitioned_on = parser.parenthesized(parser.name) if by_name else ()
    partition_columns = parser.parenthesized(lambda: _partition_column(parser)) if partitioned and not by_name else ()
    return replace(
        clauses,
        columns=columns,
        constraints=(*constraints, *(each for column in partition_columns for each in column.constraints)),
        comment=comment,
        partition_columns=partition_columns,
        partitioned_on=partitioned_on,
        buckets=parse_buckets(parser),
        skew=parse_skew(parser),
    )


def _partition_column(parser: Parser) -> ColumnClause:
    if parser.at_name and parser.peek().key in (",", ")"):
        hint = _partition_type_hint(parser.name())
        is_ctas = any(token.key == "SELECT" for token in parser.tokens)
        raise parser.unexpected("a type", EXTERNAL_AND_PARTITIONED_CTAS.explanation if is_ctas else hint)
    return parse_column(parser)


def _partition_type_hint(name: str) -> str:
    example = f"{backticked_if_needed(name)} STRING"
    return f"A partition column is declared here with its type, and not among the others: {example}."


def _check_ctas_clauses(clauses: TableClauses, parser: Parser) -> None:
    hint = "CREATE the table first, then fill it with INSERT."
    if clauses.columns:
        message = "CREATE TABLE AS SELECT command cannot specify the list of columns for the target table"
        raise HiveError(message, code=10065, hint="Name the columns with AS in the SELECT.")
    if clauses.partition_columns or clauses.buckets:
        message = "CREATE-TABLE-AS-SELECT does not support partitioning in the target table"
        raise HiveError(message, code=10068, hint=hint)
    if clauses.external and not parser.has(EXTERNAL_AND_PARTITIONED_CTAS):
        raise HiveError(
            "CREATE-TABLE-AS-SELECT cannot create external table", code=10070, hint=f"{hint} Hive 4 can do it in one."
        )


def _hint_for_trailing_token(parser: Parser) -> str | None:
    word = parser.token.key
    if parser.token.kind is not Kind.WORD:
        return "A name with a hyphen in it is not valid: use an underscore." if word == "-" else None
    if word in (clause.split()[0] for clause in _CLAUSES.split(", ")):
        return f"Each clause comes once, in this order: {_CLAUSES}."
    if word in (option.split()[0] for option in _DELIMITERS.split(", ")):
        return f"These follow ROW FORMAT DELIMITED, in this order and with no commas: {_DELIMITERS}."
    if word == "PARTITION":
        return "In CREATE TABLE it is PARTITIONED BY."
    if word in _MYSQL_OPTIONS:
        return f"{word} is one of MySQL's table options, which Hive does not have."
    return "Put AS before the query." if word == "SELECT" and parser.position < 8 else None
