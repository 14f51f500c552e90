"""The grammar of the statements SELECT, INSERT, UPDATE, DELETE, MERGE and EXPLAIN."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hive_kernel.core.errors import HiveError, Span, UnsupportedError
from hive_kernel.core.versions import EXPLAIN_CBO, MERGE_INSERTS_NAMED_COLUMNS
from hive_kernel.sql import tree
from hive_kernel.sql.clauses import parse_alias, parse_from, parse_table_or_subquery
from hive_kernel.sql.commands import parse_tokenized_statement, statement
from hive_kernel.sql.definitions import PartitionSpec, parse_optional_partition
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.storage import StorageClause, parse_storage
from hive_kernel.sql.tree import Statement

_EXPLAIN_OPTIONS = ("EXTENDED", "FORMATTED", "DEPENDENCY", "ANALYZE", "CBO")
_UNSUPPORTED_EXPLAIN_OPTIONS = (
    "LOGICAL",
    "AUTHORIZATION",
    "VECTORIZATION",
    "REWRITE",
    "COST",
    "JOINCOST",
    "AST",
    "LOCKS",
)


@dataclass(frozen=True)
class QueryStatement(tree.Statement):
    query: tree.Query


@dataclass(frozen=True)
class IntoTable:
    table: tree.TableName
    overwrite: bool
    partition: PartitionSpec = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    if_not_exists: bool = False


@dataclass(frozen=True)
class IntoDirectory:
    path: str
    local: bool
    storage: StorageClause
    span: Span


@dataclass(frozen=True)
class Insert(tree.Statement):
    """One INSERT, or several whose queries read the `SharedSource` that `source` defines."""

    branches: tuple[tuple[IntoTable | IntoDirectory, tree.Query], ...]
    source: tree.Source | None = None
    common_tables: Mapping[str, tree.Query] = field(default_factory=dict)


class Assignment(NamedTuple):
    value: tree.Expression
    span: Span  # of the column's name


class WhenMatched(NamedTuple):
    condition: tree.Expression | None
    assignments: Mapping[str, Assignment] | None  # None deletes


class WhenNotMatched(NamedTuple):
    condition: tree.Expression | None
    columns: tuple[str, ...]
    values: tuple[tree.Expression, ...]


@dataclass(frozen=True)
class RowChange(tree.Statement):
    """UPDATE, DELETE or MERGE. The first two are represented as a MERGE with no source."""

    target: tree.TableSource
    matched: tuple[WhenMatched, ...]
    source: tree.Source | None = None
    on: tree.Expression | None = None
    not_matched: WhenNotMatched | None = None


@dataclass(frozen=True)
class Explain(Statement):
    statement: Statement
    text: str  # of the statement explained
    options: frozenset[str]  # in capitals


@statement("SELECT", "WITH", "FROM", "INSERT", "(", "MAP", "REDUCE", "VALUES")
def parse_query_or_insert(parser: Parser) -> QueryStatement | Insert:
    tables = parser.common_tables()
    if parser.at("INSERT"):
        destination = _destination(parser)
        return Insert(((destination, _inserted_rows(parser, destination)),), None, tables)
    if not parser.accept("FROM"):
        query = parser.query()
    else:
        source = parse_from(parser)
        if parser.at("INSERT"):
            return _multi_insert(parser, source, tables)
        query = parser.set_operations(parser.select(source))
    return QueryStatement(tree.With(tables, query) if tables else query)


@statement("UPDATE")
def parse_update(parser: Parser) -> RowChange:
    parser.expect("UPDATE")
    target, assignments = _unaliased_table(parser), _assignments(parser)
    return RowChange(target, (WhenMatched(_condition(parser, "WHERE"), assignments),))


@statement("DELETE FROM")
def parse_delete(parser: Parser) -> RowChange:
    parser.expect("DELETE", "FROM")
    target = _unaliased_table(parser)
    return RowChange(target, (WhenMatched(_condition(parser, "WHERE"), None),))


@statement("MERGE INTO")
def parse_merge(parser: Parser) -> RowChange:
    parser.expect("MERGE", "INTO")
    target = tree.TableSource(parser.table_name(), parse_alias(parser))
    parser.expect("USING")
    source = parse_table_or_subquery(parser)
    parser.expect("ON")
    on = parser.expression()
    matched: list[WhenMatched] = []
    while parser.at("WHEN", "MATCHED"):
        matched.append(_when_matched(parser, matched))
    not_matched = _when_not_matched(parser) if parser.at("WHEN") or not matched else None
    if parser.at("WHEN", "MATCHED"):
        raise parser.unexpected("the end of the statement", "WHEN NOT MATCHED comes last.")
    return RowChange(target, tuple(matched), source, on, not_matched)


@statement("EXPLAIN")
def parse_explain(parser: Parser) -> Explain:
    parser.expect("EXPLAIN")
    options = set()
    while not parser.at("ANALYZE", "TABLE") and parser.token.key in _EXPLAIN_OPTIONS:
        if parser.at("CBO"):
            parser.require(EXPLAIN_CBO, lenient=True)
        options.add(parser.advance().key)
    if "CBO" in options and (others := options - {"CBO", "EXTENDED"}):
        raise UnsupportedError(f"EXPLAIN CBO with {min(others)} is not supported", span=parser.token.span)
    if parser.token.key in _UNSUPPORTED_EXPLAIN_OPTIONS:
        hint = f"EXPLAIN takes {', '.join(_EXPLAIN_OPTIONS)}."
        raise UnsupportedError(f"EXPLAIN {parser.token.key} is not supported", span=parser.token.span, hint=hint)
    if parser.at("EXPLAIN"):
        raise parser.unexpected("a statement to explain")
    text = parser.text[parser.token.start :]
    return Explain(parse_tokenized_statement(parser), text, frozenset(options))


def _multi_insert(parser: Parser, source: tree.Source, tables: Mapping[str, tree.Query]) -> Insert:
    several = sum(token.key == "INSERT" for token in parser.tokens) > 1
    branches = []
    while parser.at("INSERT"):
        destination = _destination(parser)
        branches.append((destination, parser.ordered(parser.select(tree.SharedSource() if several else source))))
    return Insert(tuple(branches), source if several else None, tables)


def _inserted_rows(parser: Parser, destination: IntoTable | IntoDirectory) -> tree.Query:
    if (word := parser.token.key) in ("WITH", "FROM"):
        raise parser.unexpected("SELECT", f"In Hive the {word} clause comes before INSERT.")
    if isinstance(destination, IntoTable) and parser.accept("VALUES"):
        return tree.Values(parser.separated(lambda: parser.parenthesized(parser.expression)))
    return parser.query()


def _destination(parser: Parser) -> IntoTable | IntoDirectory:
    start = parser.advance().start
    if parser.expect_any("INTO", "OVERWRITE") == "INTO":
        parser.accept("TABLE")
        table = parser.table_name()
        partition = parse_optional_partition(parser)
        has_columns = parser.at("(") and not parser.at_subquery
        return IntoTable(table, False, partition, parser.parenthesized(parser.name) if has_columns else ())
    local = parser.accept("LOCAL")
    if parser.accept("DIRECTORY"):
        return IntoDirectory(parser.string(), local, parse_storage(parser), parser.span_from(start))
    if local or not parser.accept("TABLE"):
        raise parser.unexpected("TABLE or DIRECTORY", "Write INSERT OVERWRITE TABLE name.")
    table = parser.table_name()
    partition = parse_optional_partition(parser)
    return IntoTable(table, True, partition, if_not_exists=parser.accept("IF", "NOT", "EXISTS"))


def _unaliased_table(parser: Parser) -> tree.TableSource:
    table = parser.table_name()
    if parser.at("AS") or (parser.at_name and parser.peek().key in ("SET", "WHERE")):
        raise parser.unexpected("SET or WHERE", "UPDATE and DELETE take no alias: use the table's own name.")
    return tree.TableSource(table, None)


def _condition(parser: Parser, opening: str) -> tree.Expression | None:
    return parser.expression() if parser.accept(opening) else None


def _assignments(parser: Parser) -> dict[str, Assignment]:
    assignments: dict[str, Assignment] = {}

    def assign() -> None:
        span, name = parser.token.span, parser.name()
        if name in assignments:
            raise HiveError(f"Column {name} is assigned twice", span=span)
        if parser.at("."):
            raise parser.unexpected("'='", "Name the column alone, without its table.")
        parser.expect("=")
        assignments[name] = Assignment(parser.expression(), span)

    parser.expect("SET")
    parser.separated(assign)
    return assignments


def _when_matched(parser: Parser, earlier: list[WhenMatched]) -> WhenMatched:
    span = parser.token.span
    parser.expect("WHEN", "MATCHED")
    condition = _condition(parser, "AND")
    parser.expect("THEN")
    action = parser.expect_any("UPDATE", "DELETE")
    if any((clause.assignments is None) == (action == "DELETE") for clause in earlier):
        raise HiveError(
            f"MERGE statement can have at most 1 WHEN MATCHED ... {action} clause",
            code=10405 if action == "DELETE" else 10406,
            span=span,
        )
    if earlier and earlier[0].condition is None:
        message = "MERGE statement with 2 WHEN MATCHED clauses must have AND <boolean predicate> on the first"
        raise HiveError(message, code=10404, span=span)
    return WhenMatched(condition, _assignments(parser) if action == "UPDATE" else None)


def _when_not_matched(parser: Parser) -> WhenNotMatched:
    parser.expect("WHEN", "NOT", "MATCHED")
    condition = _condition(parser, "AND")
    parser.expect("THEN", "INSERT")
    if parser.at("("):
        parser.require(MERGE_INSERTS_NAMED_COLUMNS, lenient=True)
    columns = parser.parenthesized(parser.name) if parser.at("(") else ()
    parser.expect("VALUES")
    return WhenNotMatched(condition, columns, parser.parenthesized(parser.expression))
