"""SHOW, DESCRIBE and ANALYZE."""

from __future__ import annotations

from dataclasses import dataclass, field

from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.core.versions import COMPACTIONS_IN_DETAIL, SHOW_FILTERS_AND_SORTS
from hive_kernel.sql.clauses import parse_ordering
from hive_kernel.sql.commands import statement
from hive_kernel.sql.definitions import PartitionSpec, parse_optional_partition
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.tokens import Kind
from hive_kernel.sql.tree import UNORDERED, Expression, Ordering, Statement, TableName


@dataclass(frozen=True)
class ShowDatabases(Statement):
    pattern: str | None


@dataclass(frozen=True)
class ShowCompactions(Statement):
    id: int | None = None
    database: str | None = None
    table: TableName | None = None
    partition: PartitionSpec = field(default_factory=dict)
    pool: str | None = None
    kind: str | None = None
    state: str | None = None
    ordering: Ordering = UNORDERED


@dataclass(frozen=True)
class ShowTransactions(Statement):
    pass


@dataclass(frozen=True)
class ShowTables(Statement):
    kind: str  # TABLES, VIEWS or MATERIALIZED
    database: str | None
    pattern: str | None
    extended: bool = False
    table_type: str | None = None


@dataclass(frozen=True)
class ShowTableStatus(Statement):
    database: str | None
    pattern: str
    partition: PartitionSpec


@dataclass(frozen=True)
class ShowColumns(Statement):
    table: TableName
    pattern: str | None
    sort: bool


@dataclass(frozen=True)
class ShowPartitions(Statement):
    table: TableName
    partition: PartitionSpec
    where: Expression | None = None
    ordering: Ordering | None = None


@dataclass(frozen=True)
class ShowProperties(Statement):
    table: TableName
    key: str | None


@dataclass(frozen=True)
class ShowCreateTable(Statement):
    table: TableName


@dataclass(frozen=True)
class ShowCreateDatabase(Statement):
    name: str


@dataclass(frozen=True)
class DescribeDatabase(Statement):
    name: str
    extended: bool


@dataclass(frozen=True)
class Describe(Statement):
    style: str | None  # FORMATTED, EXTENDED or PRETTY
    table: TableName
    partition: PartitionSpec
    path: tuple[str, ...]  # a column, then fields, $elem$, $key$ or $value$


@dataclass(frozen=True)
class Analyze(Statement):
    table: TableName
    partition: PartitionSpec
    scan: str | None = None  # NOSCAN or PARTIALSCAN
    columns: tuple[str, ...] | None = None  # empty for all of them; None without FOR COLUMNS


@statement("SHOW DATABASES", "SHOW SCHEMAS")
def parse_show_databases(parser: Parser) -> ShowDatabases:
    parser.expect("SHOW")
    parser.advance()
    return ShowDatabases(_pattern(parser) if parser.accept("LIKE") else None)


@statement("SHOW COMPACTIONS")
def parse_show_compactions(parser: Parser) -> ShowCompactions:
    parser.expect("SHOW", "COMPACTIONS")
    if parser.at_end or not parser.has(COMPACTIONS_IN_DETAIL):
        return ShowCompactions()
    if parser.accept("COMPACTIONID"):
        parser.expect("=")
        return ShowCompactions(parser.integer())
    database = parser.name() if parser.accept_any("DATABASE", "SCHEMA") else None
    at_clause = parser.at("ORDER") or parser.peek().kind in (Kind.STRING, Kind.NUMBER)
    table = None if database or at_clause else parser.table_name()
    partition = parse_optional_partition(parser) if table else {}
    pool, kind, state = (parser.string() if parser.accept(word) else None for word in ("POOL", "TYPE", "STATUS"))
    return ShowCompactions(None, database, table, partition, pool, kind, state, _order_and_limit(parser))


@statement("SHOW TRANSACTIONS")
def parse_show_transactions(parser: Parser) -> ShowTransactions:
    parser.expect("SHOW", "TRANSACTIONS")
    return ShowTransactions()


@statement("SHOW TABLES", "SHOW EXTENDED TABLES", "SHOW VIEWS", "SHOW MATERIALIZED VIEWS")
def parse_show_tables(parser: Parser) -> ShowTables:
    parser.expect("SHOW")
    extended = _accept_newer(parser, "EXTENDED")
    if (kind := parser.advance().key) == "MATERIALIZED":
        parser.expect("VIEWS")
    database = _database(parser)
    if kind != "TABLES" or not _accept_newer(parser, "WHERE"):
        return ShowTables(kind, database, _optional_pattern(parser), extended)
    if (name := parser.name()) != "table_type":
        raise HiveError(f"Invalid column name {name}", hint="Tables can be chosen only by table_type.")
    parser.expect("=")
    return ShowTables(kind, database, None, extended, parser.string().upper())


@statement("SHOW TABLE")
def parse_show_table_status(parser: Parser) -> ShowTableStatus:
    parser.expect("SHOW", "TABLE")
    if not parser.accept("EXTENDED"):
        raise parser.unexpected("EXTENDED", "SHOW TABLES lists the tables, and DESCRIBE name shows one.")
    database = _database(parser)
    parser.expect("LIKE")
    return ShowTableStatus(database, _pattern(parser), parse_optional_partition(parser))


@statement("SHOW COLUMNS", "SHOW SORTED COLUMNS")
def parse_show_columns(parser: Parser) -> ShowColumns:
    parser.expect("SHOW")
    sort = _accept_newer(parser, "SORTED")
    parser.expect("COLUMNS")
    parser.expect_any("FROM", "IN")
    table = parse_table_in_database(parser)
    has_pattern = parser.accept("LIKE") or parser.token.kind is Kind.STRING
    return ShowColumns(table, parser.string() if has_pattern else None, sort)


@statement("SHOW PARTITIONS")
def parse_show_partitions(parser: Parser) -> ShowPartitions:
    parser.expect("SHOW", "PARTITIONS")
    if parser.token.key in ("TABLE", "FROM", "IN"):
        raise parser.unexpected("a table's name", "Write just SHOW PARTITIONS and the table's name.")
    table, partition = parser.table_name(), parse_optional_partition(parser)
    if parser.token.key not in ("WHERE", "ORDER", "LIMIT"):
        return ShowPartitions(table, partition)
    parser.require(SHOW_FILTERS_AND_SORTS)
    where = parser.expression() if parser.accept("WHERE") else None
    return ShowPartitions(table, partition, where, _order_and_limit(parser))


@statement("SHOW TBLPROPERTIES")
def parse_show_properties(parser: Parser) -> ShowProperties:
    parser.expect("SHOW", "TBLPROPERTIES")
    table, key = parser.table_name(), None
    if parser.accept("("):
        key = parser.string()
        parser.expect(")")
    return ShowProperties(table, key)


@statement("SHOW CREATE")
def parse_show_create(parser: Parser) -> ShowCreateTable | ShowCreateDatabase:
    parser.expect("SHOW", "CREATE")
    if parser.at("VIEW"):
        raise parser.unexpected("TABLE", "SHOW CREATE TABLE shows a view too.")
    if parser.expect_any("TABLE", "DATABASE", "SCHEMA") == "TABLE":
        return ShowCreateTable(parser.table_name())
    return ShowCreateDatabase(parser.name())


@statement("DESCRIBE", "DESC")
def parse_describe(parser: Parser) -> Describe | DescribeDatabase:
    parser.advance()
    # SCHEMA, FORMATTED and PRETTY are not reserved: with nothing after it, each names a table.
    followed = parser.peek().kind is not Kind.END and parser.peek().key != "."
    if parser.accept("DATABASE") or (followed and parser.accept("SCHEMA")):
        extended = parser.accept("EXTENDED")
        return DescribeDatabase(parser.name(), extended)
    style = parser.accept_any("EXTENDED", *(("FORMATTED", "PRETTY") if followed else ()))
    if parser.at("TABLE"):
        raise parser.unexpected("a table's name", "Write just DESCRIBE and the table's name.")
    table, partition = parser.table_name(), parse_optional_partition(parser)
    path = [] if parser.at_end else [parser.name()]
    while path and parser.accept("."):
        path.append(_path_step(parser))
    return Describe(style, table, partition, tuple(path))


@statement("ANALYZE")
def parse_analyze(parser: Parser) -> Analyze:
    parser.expect("ANALYZE", "TABLE")
    table, partition = parser.table_name(), parse_optional_partition(parser)
    if parser.at("CACHE", "METADATA"):
        raise UnsupportedError("CACHE METADATA needs a metastore on HBase", span=parser.token.span)
    parser.expect("COMPUTE", "STATISTICS")
    if not parser.accept("FOR"):
        return Analyze(table, partition, scan=parser.accept_any("NOSCAN", "PARTIALSCAN"))
    parser.expect("COLUMNS")
    return Analyze(table, partition, columns=() if parser.at_end else parser.separated(parser.name))


def parse_table_in_database(parser: Parser) -> TableName:
    """`table [FROM | IN database]`"""
    table, database = parser.table_name(), _database(parser)
    if database and table.database:
        raise HiveError("Duplicates declaration for database name", span=table.span)
    return table._replace(database=database or table.database)


def _order_and_limit(parser: Parser) -> Ordering:
    ordering = parse_ordering(parser)
    if ordering.distribute_by or ordering.sort_by or ordering.offset:
        raise parser.unexpected("nothing but ORDER BY and LIMIT n")
    return ordering


def _accept_newer(parser: Parser, word: str) -> bool:
    if parser.token.key != word:
        return False
    parser.require(SHOW_FILTERS_AND_SORTS)
    return parser.accept(word)


def _path_step(parser: Parser) -> str:
    if parser.token.text.lower() in ("$elem$", "$key$", "$value$"):
        return parser.advance().text.lower()
    return parser.name()


def _database(parser: Parser) -> str | None:
    return parser.name() if parser.accept_any("FROM", "IN") else None


def _pattern(parser: Parser) -> str:
    return parser.name() if parser.at_name else parser.string()


def _optional_pattern(parser: Parser) -> str | None:
    return _pattern(parser) if parser.accept("LIKE") or not parser.at_end else None
