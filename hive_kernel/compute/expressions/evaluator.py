"""Evaluating expressions on columns, for constant folding, partition pruning and the executor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from hive_kernel.compute.casts import cast
from hive_kernel.compute.casts.notices import check_compared_digits
from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.mapping import in_slices, used_dictionary
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of
from hive_kernel.compute.columns.selection import Indices, Selection
from hive_kernel.compute.expressions.nodes import Call, Cast, Expr, Field, Literal, Member
from hive_kernel.compute.replaced_text import REPLACEMENT, note_use
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import INSTANT, TIMESTAMP, ArrayType
from hive_kernel.core.memory import reserve
from hive_kernel.core.tuning import tuning

# A TIMESTAMP is a wall-clock time, and one hour repeats when clocks go back. So that `t + INTERVAL '1' HOUR - t` is
# always an hour, the binder casts the sum to INSTANT, and the evaluator never converts it to a wall-clock time.
TAKE_INSTANTS = frozenset(["+", "-", "unix_timestamp", "to_unix_timestamp"])
_GIVE_INSTANTS = ("+", "-", "current_timestamp")

_BRANCH_BYTES_PER_ROW = 32


def instant_of(expression: Expr) -> Expr | None:
    """The same computation with an INSTANT for its result, where a TIMESTAMP is computed from one."""
    if expression.type != TIMESTAMP:
        return None
    if isinstance(expression, Literal) and expression.folded_from is not None:
        return instant_of(expression.folded_from)
    if isinstance(expression, Cast) and expression.operands[0].type.is_numeric:
        return Cast(expression.operands[0], INSTANT)
    if isinstance(expression, Call) and expression.is_call(*_GIVE_INSTANTS):
        return Call(expression.function, expression.operands, INSTANT)
    return None


class Evaluator:
    """Evaluates expressions on one batch of rows. A common subexpression is evaluated once."""

    def __init__(self, columns: Mapping[str, Column], length: int, context: Context) -> None:
        self._columns = columns
        self.length = length
        self._context = context
        self._cache: dict[Expr, Column] = {}
        self._dictionaries: dict[Field, tuple[Column, Selection] | None] = {}

    def __call__(self, expression: Expr) -> Column:
        column = self.output(expression)
        if self._context.replaced_bytes:
            note_use([column], self._context)
        return column

    def output(self, expression: Expr) -> Column:
        """For a caller that passes the values on, and computes nothing from them."""
        if isinstance(expression, Field):
            return self._columns[expression.label]
        if isinstance(expression, Literal):
            return Constant(expression.column, self.length)
        if not expression.is_deterministic:
            return self._compute(expression)
        if (column := self._cache.get(expression)) is None:
            column = self._on_dictionary(expression)
            column = self._cache[expression] = self._compute(expression) if column is None else column
        return column

    def on_rows(self, expression: Expr, rows: Indices) -> Column:
        if not len(rows):
            return Column.of(expression.type, [])
        selection = Selection(rows)
        columns = {field.label: self._columns[field.label].take(selection) for field in expression.references}
        return Evaluator(columns, len(rows), self._context)(expression)

    def _on_dictionary(self, expression: Expr) -> Column | None:
        """An expression of one column, computed on that column's dictionary where it has one."""
        if len(expression.references) != 1 or self.length < tuning.min_rows_for_dictionary:
            return None
        (field,) = expression.references
        column = self._columns[field.label]
        if column.is_constant:
            single = Evaluator({field.label: column.slice(0, 1)}, 1, self._context)
            return Constant(single.output(expression), self.length)
        # An entry that no row uses must not raise an error or give a notice.
        if not expression.is_cheap and field not in self._dictionaries:
            self._dictionaries[field] = used_dictionary(column)
        if (dictionary := column.dictionary() if expression.is_cheap else self._dictionaries[field]) is None:
            return None
        entries, selection = dictionary
        return Evaluator({field.label: entries}, len(entries), self._context).output(expression).take(selection)

    def _compute(self, expression: Expr) -> Column:
        if expression.type is INSTANT and isinstance(expression, Cast):
            expression = instant_of(expression.operands[0]) or expression
        if isinstance(expression, Call) and expression.function.lazy:
            with reserve(self.length * _BRANCH_BYTES_PER_ROW):
                return self._apply(expression, [_Branch(self, operand) for operand in expression.operands], self.length)
        operands = list(map(self.output if _ignores_replaced_bytes(expression) else self, expression.operands))
        if self.length < tuning.min_rows_to_reserve:
            return self._apply(expression, operands, self.length)
        return in_slices(partial(self._apply, expression), operands, self.length, expression.type)

    def _apply(self, expression: Expr, arguments: Sequence[Any], length: int) -> Column:
        if isinstance(expression, Cast):
            column = cast(arguments[0], expression.type, self._context)
            if expression.guards_digits:
                check_compared_digits(arguments[0], column, self._context)
            return column
        if isinstance(expression, Member):
            return _member(arguments[0], expression)
        assert isinstance(expression, Call)
        function = expression.function
        state = None if function.deterministic else self._context.call_states.setdefault(id(expression), {})
        column = function.kernel(*arguments, returns=expression.type, context=self._context, length=length, state=state)
        assert column.type == expression.type, f"{function.name} gave {column.type}, not {expression.type}"
        return column


@dataclass(slots=True)
class _Branch:
    evaluator: Evaluator
    expression: Expr

    @property
    def is_cheap(self) -> bool:
        return self.expression.is_cheap

    def __call__(self, rows: Indices | None = None) -> Column:
        if rows is None or len(rows) == self.evaluator.length > 0:
            return self.evaluator(self.expression)
        return self.evaluator.on_rows(self.expression, rows)


def _ignores_replaced_bytes(expression: Expr) -> bool:
    """A test for NULL does not look at them, and `replace` of U+FFFD gives them up on purpose."""
    if expression.is_call("replace"):
        return isinstance(sought := expression.operands[1], Literal) and sought.column.value == REPLACEMENT
    return isinstance(expression, Member) or expression.is_call("isnull", "isnotnull")


def _member(column: Column, member: Member) -> Column:
    if not isinstance(column.type, ArrayType):
        return fields_of(column)[member.position]
    structs, sizes = elements_of(column)
    return lists_of(member.type, fields_of(structs)[member.position], sizes, column.valid())
