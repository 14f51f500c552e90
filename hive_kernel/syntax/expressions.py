"""The grammar of expressions, with Hive's precedence."""

from __future__ import annotations

from hive_kernel.errors import UnsupportedError
from hive_kernel.syntax import tree
from hive_kernel.syntax.operands import OperandParser
from hive_kernel.syntax.tokens import Kind
from hive_kernel.syntax.tree import Expression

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
_PREFIXES = {"-": "negative", "+": "positive", "~": "~"}


class ExpressionParser(OperandParser):
    def expression(self, loosest: int = _OR) -> Expression:
        """An expression whose operators all bind at least as tightly as `loosest`."""
        if self.token.kind in (Kind.NUMBER, Kind.STRING) and self.peek().key in (",", ")"):
            return self._atom()  # Long lists of values are made of these.
        start, depth, previous = self.token.start, self.depth, _OR
        self.deepen()
        if loosest <= _NOT and self.token.key in ("NOT", "!"):
            self.advance()
            left = self._call_from(start, "not", self.expression(_NOT))
        else:
            left = self._tested(start, self._unary())
        while True:
            negated = self.token.key in ("NOT", "!") and self.peek().key in _NEGATABLE
            level, name = _BINARY.get(self.peek().key if negated else self.token.key, (-1, ""))
            if level < loosest:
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
        """A subquery is a list of values, however many parentheses are round it."""
        items = (self._in_parentheses(),) if self.at_subquery else self.parenthesized(self.expression)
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
        """`LIKE ANY (pattern, ...)`, and the comparisons with a subquery that are IN by another name."""
        every = self.advance().key == "ALL"
        if name == "like":
            patterns = self.parenthesized(self.expression)
            return self._call_from(start, "likeall" if every else "likeany", left, *patterns)
        query = self._inner_select()
        if name != ("<>" if every else "="):
            hint = "Compare with the subquery's min or max instead."
            message = "Of comparisons with ANY and ALL, only = ANY and <> ALL are supported"
            raise UnsupportedError(message, hint=hint, span=self.span_from(start))
        member = tree.Subquery(self.span_from(start), "in", query, left)
        return self._call_from(start, "not", member) if every else member

    def _tested(self, start: int, operand: Expression) -> Expression:
        """`operand IS ...`, which in Hive binds more tightly than any binary operator."""
        if self.token.key != "IS" or "DISTINCT" in (self.peek().key, self.peek(2).key):
            return operand
        self.advance()
        negated = self.accept("NOT")
        if self.accept_any("NULL", "UNKNOWN"):
            return self._call_from(start, "isnotnull" if negated else "isnull", operand)
        if self.token.key not in ("TRUE", "FALSE"):
            raise self.unexpected("NULL", "IS goes with NULL; compare other values with = or <>.")
        same = self._call_from(start, "<=>", operand, self._atom())
        return self._call_from(start, "not", same) if negated else same

    def _unary(self) -> Expression:
        start = self.token.start
        if self.token.key in _PREFIXES:
            self.deepen()
            return self._call_from(start, _PREFIXES[self.advance().key], self._unary())
        operand = self._atom()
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
