"""The grammar of queries: SELECT, set operations and WITH."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from hive_kernel.core.datatypes import STRING, DataType
from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.core.versions import QUALIFY, VALUES_IS_A_QUERY, WITH_NAMES_COLUMNS
from hive_kernel.sql import tree
from hive_kernel.sql.clauses import (
    parse_alias,
    parse_from,
    parse_group_by,
    parse_lateral_views,
    parse_order_by,
    parse_ordering,
    parse_values,
    parse_window,
)
from hive_kernel.sql.expressions import ExpressionParser
from hive_kernel.sql.quoting import SET_OPERATORS
from hive_kernel.sql.storage import parse_row_format
from hive_kernel.sql.tokens import Kind
from hive_kernel.sql.tree import UNORDERED, Query, Select, SelectItem, Source
from hive_kernel.sql.types import TYPE_WORDS, parse_type

_HINT = re.compile(r"(\w+)\s*(?:\(([^()]*)\))?")


class _SelectClause(NamedTuple):
    items: tuple[SelectItem, ...]
    distinct: bool
    hints: tuple[tree.Hint, ...]
    transform: tree.Transform | None = None


class Parser(ExpressionParser):
    """The complete query parser, which is passed to the grammar rule of every statement."""

    def query(self) -> Query:
        tables = self.common_tables()
        query = self.set_operations(self._operand())
        return tree.With(tables, query) if tables else query

    def window_specification(self) -> tree.WindowSpecification:
        return parse_window(self)

    def order_by(self) -> tuple[tree.OrderItem, ...]:
        return parse_order_by(self)

    def common_tables(self) -> dict[str, Query]:
        """`[WITH name AS (query), ...]`"""
        tables: dict[str, Query] = {}

        def define() -> None:
            span, name = self.token.span, self.name()
            if name in tables:
                raise HiveError(f"Ambiguous table alias '{name}'", code=10008, span=span)
            if has_names := self.at("(") and not self.at_subquery:
                self.require(WITH_NAMES_COLUMNS)
            names = self.parenthesized(self.alias) if has_names else ()
            self.expect("AS")
            tables[name] = tree.Renamed(self.subquery(), names, span) if names else self.subquery()

        if self.accept("WITH"):
            self.separated(define)
            if self.at("WITH"):
                raise self.unexpected("a query", "Write WITH once, and a comma between its queries.")
        return tables

    def set_operations(self, query: Query) -> Query:
        """What may follow a query's first SELECT: others combined with it, then the ordering of the whole."""
        depth = self.depth
        while word := self.accept_any(*SET_OPERATORS):
            span = self.tokens[self.position - 1].span
            operation = SET_OPERATORS[word], self.accept_any("ALL", "DISTINCT") == "ALL"
            operands: tuple[Query, ...] = (query,)
            if isinstance(query, tree.SetOperation) and operation == ("union", True):
                operands = query.operands if (query.operator, query.keeps_duplicates) == operation else operands
            if len(operands) == 1:
                self.deepen()
            query = tree.SetOperation(*operation, (*operands, self._operand()), span)
        self.depth = depth
        return self.ordered(query)

    def ordered(self, query: Query) -> Query:
        ordering = parse_ordering(self)
        if ordering == UNORDERED:
            return query
        if self.token.key in SET_OPERATORS:
            hint = "ORDER BY and LIMIT end the whole query. To limit one side, put that side in a subquery."
            raise self.unexpected("the end of the query", hint)
        if isinstance(query, Select) and query.ordering == UNORDERED:
            return replace(query, ordering=ordering)
        return tree.Ordered(query, ordering)

    def select(self, leading_source: Source | None = None) -> Select:
        """One SELECT up to its ordering. `leading_source` is the FROM that came before it, if one did."""
        items, distinct, hints, transform = self._select_clause()
        if leading_source is not None:
            source: Source | None = parse_lateral_views(self, leading_source)
        else:
            source = parse_from(self) if self.accept("FROM") else None
        return Select(
            items,
            source,
            distinct,
            hints,
            transform,
            where=self.expression() if self.accept("WHERE") else None,
            group_by=parse_group_by(self),
            having=self.expression() if self.accept("HAVING") else None,
            windows=self._named_windows(),
            qualify=self._qualify() if self.at("QUALIFY") else None,
        )

    def _qualify(self) -> tree.Expression:
        self.require(QUALIFY, lenient=True)
        self.advance()
        return self.expression()

    def _operand(self) -> Query:
        if self.at("VALUES"):
            self.require(VALUES_IS_A_QUERY, lenient=self.position > 0)
            return Select((SelectItem(parse_values(self)),))
        depth = self.depth
        self.deepen()
        operand = self.subquery() if self.at("(") else self.select(parse_from(self) if self.accept("FROM") else None)
        self.depth = depth
        return operand

    def _select_clause(self) -> _SelectClause:
        if self.expect_any("SELECT", "MAP", "REDUCE") != "SELECT":
            return self._transform(self.separated(self.starred_expression), ())
        hints = self._hints()
        if self.accept("TRANSFORM"):
            return self._transform(self.parenthesized(self.starred_expression), hints)
        distinct = self.accept_any("ALL", "DISTINCT") == "DISTINCT"
        if self.token.key == "TOP" and self.peek().kind is Kind.NUMBER:
            hint = f"In Hive, end this SELECT with LIMIT {self.peek().text}. Beside a UNION, put it in a subquery."
            raise self.unexpected("an expression", hint)
        return _SelectClause(self.separated(self.select_item), distinct, hints)

    def _hints(self) -> tuple[tree.Hint, ...]:
        if self.token.kind is not Kind.HINT:
            return ()
        token = self.advance()
        found = _HINT.findall(token.text.lower())
        if unknown := next((name for name, _ in found if name not in ("mapjoin", "streamtable")), None):
            hint = "Hive's hints are MAPJOIN(alias) and STREAMTABLE(alias)."
            raise HiveError(f"failed to parse query hint: {unknown}", span=token.span, hint=hint)
        return tuple(tree.Hint(name, tuple(re.findall(r"\w+", aliases))) for name, aliases in found)

    def select_item(self) -> SelectItem:
        if self.at("DISTINCT"):
            raise self.unexpected("an expression", "DISTINCT comes right after SELECT, and covers every column.")
        expression = self.starred_expression()
        if isinstance(expression, tree.Star):
            return SelectItem(expression)
        if self.at("AS", "("):
            self.advance()
            return SelectItem(expression, self.parenthesized(self.name))
        alias = parse_alias(self)
        if alias is None and self.token.kind is Kind.STRING:
            raise self.unexpected("a name", f"An alias takes backticks, not quotes: `{self.token.text}`.")
        return SelectItem(expression, () if alias is None else (alias,))

    def _transform(self, arguments: tuple[tree.Expression, ...], hints: tuple[tree.Hint, ...]) -> _SelectClause:
        input_format = parse_row_format(self)
        self._record_class("RECORDWRITER", "TextRecordWriter")
        self.expect("USING")
        command = self.string()
        columns: tuple[tuple[str, DataType], ...] = ()
        if self.accept("AS"):
            columns = (self.parenthesized if self.at("(") else self.separated)(self._transform_column)
        transform = tree.Transform(command, columns, input_format, parse_row_format(self))
        self._record_class("RECORDREADER", "TextRecordReader")
        return _SelectClause(tuple(map(SelectItem, arguments)), False, hints, transform)

    def _transform_column(self) -> tuple[str, DataType]:
        name = self.name()
        return name, parse_type(self) if self.token.key in TYPE_WORDS else STRING

    def _record_class(self, word: str, default: str) -> None:
        """`[word 'class']`, where the class must be the one that is used without the clause."""
        span = self.token.span
        if self.accept(word) and self.string() != f"org.apache.hadoop.hive.ql.exec.{default}":
            raise UnsupportedError(f"{word} takes only {default}: no Java class can be loaded", span=span)

    def _named_windows(self) -> dict[str, tree.WindowSpecification]:
        windows: dict[str, tree.WindowSpecification] = {}

        def define() -> None:
            span, name = self.token.span, self.name()
            if name in windows:
                raise HiveError(f"Duplicate definition of window {name} is not allowed", span=span)
            self.expect("AS")
            windows[name] = parse_window(self)

        if self.accept("WINDOW"):
            self.separated(define)
        return windows
