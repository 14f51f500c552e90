"""The grammar of expressions, with Hive's precedence."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from hive_kernel.core.datatypes import INTERVAL_DAY_TIME, INTERVAL_YEAR_MONTH
from hive_kernel.core.errors import HiveError, ParseError, Span
from hive_kernel.core.versions import (
    CAST_FORMAT,
    IS_NULL_BINDS_LAST,
    IS_UNKNOWN,
    LOCAL_TIME_ZONE_TYPE,
    NULL_TREATMENT,
    QUANTIFIED_COMPARISONS,
    TRIM_FROM,
    WITHIN_GROUP,
)
from hive_kernel.sql import tree
from hive_kernel.sql.cursor import Cursor
from hive_kernel.sql.tokens import Kind
from hive_kernel.sql.tree import Call, Expression, Literal
from hive_kernel.sql.types import SIMPLE_TYPES, parse_type

_TRIMS = {"BOTH": "trim", "LEADING": "ltrim", "TRAILING": "rtrim"}
_RESERVED_FUNCTIONS = frozenset(
    ["IF", "ARRAY", "MAP", "GROUPING", "FLOOR", "DAYOFWEEK", "LEFT", "RIGHT", *SIMPLE_TYPES]
)
_CASTS = {type_.name.upper(): type_ for type_ in (*SIMPLE_TYPES.values(), INTERVAL_DAY_TIME, INTERVAL_YEAR_MONTH)}
_UNITS = ("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND")
_INTERVAL_UNITS = {keyword: unit.lower() for unit in _UNITS for keyword in (unit, f"{unit}S")}

_OR, _AND, _NOT, _EQUALITY, _RELATION, _BIT_OR, _BIT_AND, _CONCAT, _SUM, _PRODUCT, _XOR = range(11)
_BINARY = {
    "OR": (_OR, "or"),
    "AND": (_AND, "and"),
    "==": (_EQUALITY, "="),
    "!=": (_EQUALITY, "<>"),
    "IS": (_EQUALITY, "is"),
    **{symbol: (_EQUALITY, symbol) for symbol in ("=", "<=>", "<>")},
    **{key: (_RELATION, key.lower()) for key in ("<", "<=", ">", ">=", "LIKE", "RLIKE", "IN", "BETWEEN")},
    "REGEXP": (_RELATION, "rlike"),
    "|": (_BIT_OR, "|"),
    "&": (_BIT_AND, "&"),
    "||": (_CONCAT, "concat"),
    **{symbol: (_SUM, symbol) for symbol in "+-"},
    **{key: (_PRODUCT, key.lower()) for key in ("*", "/", "%", "DIV")},
    "^": (_XOR, "^"),
}
_NEGATABLE = ("LIKE", "RLIKE", "REGEXP", "IN", "BETWEEN")
_QUANTIFIABLE = ("like", "=", "<>", "<", "<=", ">", ">=")
_OPPOSITES = {"<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_PREFIXES = {"-": "negative", "+": "positive", "~": "~"}


class OperandParser(Cursor, ABC):
    """The operands of operators: literals, names, calls, CASE and CAST."""

    @abstractmethod
    def expression(self) -> Expression: ...

    @abstractmethod
    def query(self) -> tree.Query: ...

    @abstractmethod
    def window_specification(self) -> tree.WindowSpecification: ...

    @abstractmethod
    def order_by(self) -> tuple[tree.OrderItem, ...]: ...

    @property
    def at_subquery(self) -> bool:
        return self.token.key == "(" and self.peek().key in ("SELECT", "WITH", "FROM")

    @property
    def _at_values(self) -> bool:
        return self.token.key == "(" and self.peek().key == "VALUES"

    def subquery(self) -> tree.Query:
        self.expect("(")
        query = self.query()
        self.expect(")")
        return query

    def _inner_select(self) -> tree.Query:
        """A subquery in an expression. Unlike one in FROM, it must start with SELECT or VALUES."""
        if self.at_subquery and self.peek().key != "SELECT":
            self.advance()
            raise self.unexpected("SELECT", "This subquery must start with SELECT. A WITH goes before the outer query.")
        return self.subquery()

    def atom(self) -> Expression:
        token = self.token
        if token.kind is Kind.NUMBER:
            return self._maybe_interval(Literal(self.advance().span, "number", token.text))
        if token.kind is Kind.STRING:
            return self._maybe_interval(self._strings())
        if token.key == "(":
            return self._maybe_interval(self._in_parentheses())
        if token.kind is Kind.WORD and (special := self._keyword_expression()):
            return special
        following, is_name = self.peek().key, self.at_name
        if following == "(" and (is_name or token.key in _RESERVED_FUNCTIONS):
            if token.key in ("LEFT", "RIGHT"):
                self.refuse_if_exact("an expression", "Write substr(x, 1, n) for left, and substr(x, -n) for right.")
            return self._function_call(self.advance().text.lower(), token.start)
        if not is_name:
            raise self.unexpected("an expression", self._quoting_hint())
        name = self.advance().text.lower()
        if following == "." and self.peek(2).key == "(":
            self.advance()
            return self._function_call(f"{name}.{self.name()}", token.start)
        return tree.Name(token.span, name, token.kind is Kind.QUOTED_NAME)

    def _keyword_expression(self) -> Expression | None:
        """The expressions that start with a keyword."""
        token, following = self.token, self.peek()
        match token.key:
            case "NULL":
                return Literal(self.advance().span, "null", "")
            case "TRUE" | "FALSE":
                return Literal(self.advance().span, "boolean", token.key.lower())
            case "DATE" | "TIMESTAMP" | "TIMESTAMPLOCALTZ" if following.kind is Kind.STRING:
                if token.key == "TIMESTAMPLOCALTZ":
                    self.require(LOCAL_TIME_ZONE_TYPE)
                kind, text = self.advance().key.lower(), self.string()
                return Literal(self.span_from(token.start), kind, text)
            case "CURRENT_DATE" | "CURRENT_TIMESTAMP":
                self.advance()
                self.accept("(", ")")
                return self._call_from(token.start, token.key.lower())
            case "EXISTS":
                self.advance()
                query = self._inner_select()
                return tree.Subquery(self.span_from(token.start), "exists", query)
            case "INTERVAL":
                self.advance()
                return self._interval(token.start, self._interval_value())
            case "CASE":
                return self._case()
            case "CAST":
                return self._cast()
            case "EXTRACT":
                return self._extract()
            case key if key[0] == "_" and following.key.startswith(("0X", "-")):
                return self._charset_literal()
        return None

    def _strings(self) -> Literal:
        start, parts = self.token.start, []
        while self.token.kind is Kind.STRING:
            parts.append(self.advance().text)
        span = self.span_from(start)
        return Literal(span, "string", "".join(parts), self.text[span.start : span.end])

    def _charset_literal(self) -> Literal:
        """`_UTF-8 0xE982B5`"""
        start = self.token.start
        while self.advance().end == self.token.start and not self.at_end:
            pass
        charset, digits = self.text[start + 1 : self.span_from(start).end], self.token.key.removeprefix("0X")
        try:
            # Some of Python's codecs can give half of a surrogate pair, which encoding refuses.
            text = bytes.fromhex(digits).decode(charset, "replace").encode().decode()
        except (LookupError, ValueError):
            raise self.unexpected(f"hexadecimal bytes in a character set called {charset}") from None
        self.advance()
        return Literal(self.span_from(start), "string", text)

    def _in_parentheses(self) -> Expression:
        start = self.token.start
        if self.at_subquery or self._at_values:
            query = self._inner_select()
            return tree.Subquery(self.span_from(start), "scalar", query)
        items = self.parenthesized(self.expression)
        return items[0] if len(items) == 1 else self._call_from(start, "struct", *items)

    def _function_call(self, name: str, start: int) -> Expression:
        self.expect("(")
        if name == "trim" and self.token.key in _TRIMS and self.peek().kind is not Kind.SYMBOL:
            self.require(TRIM_FROM, lenient=True)
            return self._trim(start, _TRIMS[self.advance().key], [] if self.at("FROM") else [self.expression()])
        quantifier = self.accept_any("DISTINCT", "ALL")
        arguments = () if self.at(")") and quantifier != "DISTINCT" else self.separated(self.starred_expression)
        if name == "trim" and len(arguments) == 1 and self.at("FROM"):
            return self._trim(start, name, arguments)
        if name == "floor" and self.accept("TO"):
            name = f"floor_{self.expect_any(*_UNITS, 'QUARTER', 'WEEK').lower()}"
        skipping = self._null_treatment(name)
        self.expect(")")
        arguments += skipping or self._null_treatment(name)
        if name.upper() in _CASTS:
            if len(arguments) != 1 or quantifier:
                raise HiveError(f"{name}() takes one argument", code=10015, span=self.span_from(start))
            return tree.Cast(self.span_from(start), arguments[0], _CASTS[name.upper()])
        within_group = self._within_group()
        over = self.window_specification() if not within_group and self.accept("OVER") else None
        return Call(self.span_from(start), name, arguments, quantifier == "DISTINCT", over, within_group)

    def _within_group(self) -> tuple[tree.OrderItem, ...]:
        if self.token.key != "WITHIN" or (self.peek().key, self.peek(2).key) != ("GROUP", "("):
            return ()
        self.require(WITHIN_GROUP)
        self.expect("WITHIN", "GROUP", "(")
        keys = self.order_by()
        self.expect(")")
        return keys

    def _null_treatment(self, name: str) -> tuple[Expression, ...]:
        """`IGNORE NULLS`, turned into the second argument that means the same in Hive 2."""
        if self.token.key not in ("IGNORE", "RESPECT") or self.peek().key != "NULLS":
            return ()
        self.require(NULL_TREATMENT, lenient=True)
        if name not in ("first_value", "last_value"):
            hint = "Only first_value and last_value can skip NULLs."
            if self.has(NULL_TREATMENT):
                message = f"Function {name} does not support null treatment."
                raise HiveError(message, code=10426, span=self.token.span, hint=hint)
            raise self.unexpected("OVER", hint)
        skips = self.advance().key == "IGNORE"
        return (Literal(self.advance().span, "boolean", str(skips).lower()),)

    def _trim(self, start: int, name: str, unwanted: Sequence[Expression]) -> Expression:
        """The end of `TRIM(BOTH 'x' FROM text)`."""
        self.require(TRIM_FROM, lenient=True)
        self.expect("FROM")
        text = self.expression()
        self.expect(")")
        return self._call_from(start, name, text, *unwanted)

    def starred_expression(self) -> Expression:
        return tree.Star(self.advance().span) if self.token.key == "*" else self.expression()

    def _case(self) -> Expression:
        start = self.advance().start
        subject = [] if self.at("WHEN") else [self.expression()]
        operands: list[Expression] = []
        self.expect("WHEN")
        while not operands or self.accept("WHEN"):
            operands.append(self.expression())
            self.expect("THEN")
            operands.append(self.expression())
        if self.accept("ELSE"):
            operands.append(self.expression())
        self.expect("END")
        return self._call_from(start, "case" if subject else "when", *subject, *operands)

    def _cast(self) -> Expression:
        start = self.advance().start
        self.expect("(")
        operand = self.expression()
        self.expect("AS")
        target = parse_type(self)
        if not target.is_primitive:
            raise ParseError("CAST takes only a primitive type", span=self.span_from(start))
        if self.at("FORMAT"):
            self.require(CAST_FORMAT)
            name = Literal(self.advance().span, "string", "string" if target.is_text else str(target))
            pattern_start, pattern = self.token.start, self.string()
            operand = self._call_from(
                start, "cast_format", name, operand, Literal(self.span_from(pattern_start), "string", pattern)
            )
        self.expect(")")
        return tree.Cast(self.span_from(start), operand, target)

    def _extract(self) -> Expression:
        start = self.advance().start
        self.expect("(")
        unit = self.expect_any(*_UNITS, "QUARTER", "WEEK", "DAYOFWEEK").lower()
        self.expect("FROM")
        operand = self.expression()
        self.expect(")")
        return self._call_from(start, "weekofyear" if unit == "week" else unit, operand)

    def _interval_value(self) -> Expression:
        if self.token.kind in (Kind.STRING, Kind.NUMBER):
            token = self.advance()
            return Literal(token.span, token.kind.name.lower(), token.text)
        return self._in_parentheses()

    def _maybe_interval(self, value: Expression) -> Expression:
        """`30 days`, with no INTERVAL before it."""
        is_amount = isinstance(value, Literal) and self.token.key in _INTERVAL_UNITS
        return self._interval(value.span.start, value) if is_amount else value

    def _interval(self, start: int, value: Expression) -> Expression:
        unit = _INTERVAL_UNITS[self.expect_any(*_INTERVAL_UNITS)]
        if unit in ("year", "day") and self.accept("TO"):
            last = "MONTH" if unit == "year" else "SECOND"
            self.expect_any(last, f"{last}S")
            unit += f" to {last.lower()}"
        return self._call_from(start, "internal_interval", Literal(Span(start, start), "string", unit), value)

    def _call_from(self, start: int, name: str, *arguments: Expression) -> Expression:
        return Call(self.span_from(start), name, arguments)


class ExpressionParser(OperandParser):
    """The operators, parsed by precedence climbing."""

    def expression(self, min_precedence: int = _OR) -> Expression:
        """An expression whose operators all bind at least as tightly as `min_precedence`."""
        if self.token.kind in (Kind.NUMBER, Kind.STRING) and self.peek().key in (",", ")"):
            return self.atom()  # A shortcut for long lists of literals.
        start, depth, previous = self.token.start, self.depth, _OR
        self.deepen()
        if min_precedence <= _NOT and self.token.key in ("NOT", "!"):
            self.advance()
            left = self._call_from(start, "not", self.expression(_NOT))
        else:
            left = self._unary()
            if self._at_is_test and not self.has(IS_NULL_BINDS_LAST):
                left = self._is_test(start, left)
        while True:
            if self._at_is_test and self.has(IS_NULL_BINDS_LAST):
                if min_precedence > _NOT:
                    self.depth = depth
                    return left
                left = self._late_is_test(start, left)
            negated = self.token.key in ("NOT", "!") and self.peek().key in _NEGATABLE
            level, name = _BINARY.get(self.peek().key if negated else self.token.key, (-1, ""))
            if level < min_precedence:
                self.depth = depth
                return left
            if level == previous == _RELATION:
                raise self.unexpected("AND or OR", "Comparisons do not chain. Write a < b AND b < c.")
            previous = level
            self.deepen()
            self.advance()
            if negated:
                self.advance()
            left = self._operation(start, left, level, name)
            if negated:
                left = self._call_from(start, "not", left)

    def _operation(self, start: int, left: Expression, level: int, name: str) -> Expression:
        if name == "is":
            return self._distinct_from(start, left)
        if self.token.key in ("ANY", "SOME", "ALL") and self.peek().key == "(" and name in _QUANTIFIABLE:
            return self._quantified(start, left, name)
        if name == "in":
            return self._in(start, left)
        operands = [left, self.expression(level + 1)]
        if name == "between":
            self.expect("AND")
            operands.append(self.expression(level + 1))
        while level <= _AND and self.accept(name.upper()):
            operands.append(self.expression(level + 1))
        return self._call_from(start, name, *operands)

    def _in(self, start: int, left: Expression) -> Expression:
        """`IN ((SELECT ...))` is a subquery, however many parentheses surround it."""
        items = (
            (self._in_parentheses(),) if self.at_subquery or self._at_values else self.parenthesized(self.expression)
        )
        match items:
            case [tree.Subquery(kind="scalar", query=query)]:
                return tree.Subquery(self.span_from(start), "in", query, left)
        return self._call_from(start, "in", left, *items)

    def _distinct_from(self, start: int, left: Expression) -> Expression:
        negated = self.accept("NOT")
        self.expect("DISTINCT", "FROM")
        same = self._call_from(start, "<=>", left, self.expression(_EQUALITY + 1))
        return same if negated else self._call_from(start, "not", same)

    def _quantified(self, start: int, left: Expression, name: str) -> Expression:
        """`LIKE ANY (pattern, ...)`, or a comparison with a subquery. `x < ALL q` is `NOT x >= ANY q`."""
        if name != "like":
            self.require(QUANTIFIED_COMPARISONS, lenient=name == ("<>" if self.token.key == "ALL" else "="))
        elif self.token.key == "SOME":
            self.refuse_if_exact("ANY or ALL", "Write LIKE ANY.")
        every = self.advance().key == "ALL"
        if name == "like":
            patterns = self.parenthesized(self.expression)
            return self._call_from(start, "likeall" if every else "likeany", left, *patterns)
        query = self._inner_select()
        if name == ("=" if every else "<>"):
            hint = "Of = and <>, Hive has = ANY and <> ALL. Compare with the subquery's min and max instead."
            message = f"Invalid SubQuery expression Invalid operator:{name}"
            raise HiveError(message, code=10250, hint=hint, span=self.span_from(start))
        comparison = _OPPOSITES[name] if every else name
        some = tree.Subquery(self.span_from(start), "in" if comparison == "=" else "any", query, left, comparison)
        return self._call_from(start, "not", some) if every else some

    @property
    def _at_is_test(self) -> bool:
        return self.token.key == "IS" and "DISTINCT" not in (self.peek().key, self.peek(2).key)

    def _late_is_test(self, start: int, operand: Expression) -> Expression:
        """An IS that binds less tightly than a comparison, so that only AND and OR can follow it."""
        if isinstance(operand, Call):
            self.implied_parentheses.append(self.span_from(start))
        test = self._is_test(start, operand)
        if _BINARY.get(self.token.key, (_OR,))[0] > _AND:
            raise self.unexpected("AND or OR", f"Put the test in parentheses. {IS_NULL_BINDS_LAST.explanation}")
        return test

    def _is_test(self, start: int, operand: Expression) -> Expression:
        """`operand IS [NOT] NULL`, UNKNOWN, TRUE or FALSE."""
        self.advance()
        negated = self.accept("NOT")
        if self.token.key == "UNKNOWN":
            self.require(IS_UNKNOWN, lenient=True)
        if self.accept_any("NULL", "UNKNOWN"):
            return self._call_from(start, "isnotnull" if negated else "isnull", operand)
        if self.token.key not in ("TRUE", "FALSE"):
            raise self.unexpected("NULL", "IS goes with NULL; compare other values with = or <>.")
        same = self._call_from(start, "<=>", operand, self.atom())
        return self._call_from(start, "not", same) if negated else same

    def _unary(self) -> Expression:
        start = self.token.start
        if self.token.key in _PREFIXES:
            self.deepen()
            return self._call_from(start, _PREFIXES[self.advance().key], self._unary())
        operand = self.atom()
        while self.token.key in (".", "["):
            self.deepen()
            if self.advance().key == "[":
                index = self.expression()
                self.expect("]")
                operand = self._call_from(start, "index", operand, index)
            elif isinstance(operand, tree.Name | tree.Dot) and self.accept("*"):
                return tree.Star(self.span_from(start), operand.name)
            else:
                name = self.name()
                operand = tree.Dot(self.span_from(start), operand, name)
        return operand
