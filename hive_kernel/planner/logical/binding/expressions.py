"""Binding the expressions of one clause."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from hive_kernel.compute.casts import can_cast, check_time_cast
from hive_kernel.compute.expressions.building import (
    call,
    cast_to,
    fold_constants,
    keys_match,
    literal_column,
    mixed_list_test,
    typed_arguments,
)
from hive_kernel.compute.expressions.nodes import COMPARISONS, Expr, Field, Literal, Member
from hive_kernel.compute.functions.aggregates.reductions import ArgumentError
from hive_kernel.compute.functions.operators.comparison import is_condition
from hive_kernel.compute.functions.registry import (
    AggregateFunction,
    Function,
    ScalarFunction,
    SpecialForm,
    TableFunction,
)
from hive_kernel.compute.functions.scope import Macro
from hive_kernel.core.datatypes import BOOLEAN, DATE, STRING, TIMESTAMP, ArrayType, DataType, StructType
from hive_kernel.core.errors import FunctionArgumentError, HiveError, did_you_mean
from hive_kernel.core.versions import (
    CHECKED_TIME_ARGUMENTS,
    CORRELATION_ONLY_IN_WHERE,
    COST_BASED_ANALYSIS,
    LOSSY_COMPARISONS_ARE_REFUSED,
)
from hive_kernel.planner.logical.binding.binder import Binder
from hive_kernel.planner.logical.binding.grouping import Grouping
from hive_kernel.planner.logical.binding.mistakes import (
    UnknownColumnError,
    check_backslashes,
    check_comparison,
    check_null_partition,
    check_release,
    check_tested_cast,
    check_unix_time,
    check_unquoted_date,
    never_equal,
    qualifier_hint,
    unknown_column,
    unknown_column_of,
    unknown_function,
)
from hive_kernel.planner.logical.binding.ordered_sets import bind_ordered_set
from hive_kernel.planner.logical.binding.restrictions import misplaced_subquery
from hive_kernel.planner.logical.binding.scope import Entry, Scope
from hive_kernel.planner.logical.binding.subqueries import Subqueries
from hive_kernel.planner.logical.binding.windows import Windows
from hive_kernel.sql import tree
from hive_kernel.sql.quoting import backticked_if_needed, quoted
from hive_kernel.storage.metastore.model import DEFAULT_PARTITION

MAX_MACRO_EXPANSION = 20_000


class JoinCondition(NamedTuple):
    """An ON that is being bound, and the scope of the join's left side."""

    on: tree.Expression
    left: Scope

    def has_key(self, node: tree.Call, operands: Sequence[Expr]) -> bool:
        """Whether this is an equality that every pair must pass, of a value from each side."""
        is_equality = node.name in ("=", "==", "<=>") and _is_conjunct(node, self.on)
        return is_equality and _are_one_from_each(operands, self.left)


def _are_one_from_each(operands: Sequence[Expr], scope: Scope) -> bool:
    """Whether there are two, of which one names only columns of `scope`, and the other only others."""
    inside = {entry.field for entry in scope.entries}
    sides = {frozenset(field in inside for field in operand.references) for operand in operands}
    return len(operands) == 2 and sides == {frozenset([True]), frozenset([False])}


def _is_conjunct(node: tree.Call, condition: tree.Expression) -> bool:
    if isinstance(condition, tree.Call) and condition.name == "and":
        return any(_is_conjunct(node, part) for part in condition.arguments)
    return node is condition


@dataclass
class Clause:
    """Binds expressions over `scope`. Each aggregate, window call and subquery becomes a field."""

    binder: Binder
    scope: Scope
    subqueries: Subqueries | None = None
    grouping: Grouping | None = None
    windows: Windows | None = None
    # Names that stand for expressions: the SELECT list's aliases, or a macro's parameters.
    aliases: Mapping[str, Expr] = field(default_factory=dict)
    join: JoinCondition | None = None
    # A subquery's constant columns, which stand as literals.
    constants: Mapping[Field, Literal] = field(default_factory=dict)

    @property
    def is_join_condition(self) -> bool:
        return self.join is not None

    @property
    def takes_aggregates(self) -> bool:
        return self.grouping is not None

    def aggregate_for_subquery(self, node: tree.Call) -> Expr:
        assert self.grouping is not None
        known, value = self.grouping.aggregate_count, self.bind(node)
        if self.grouping.aggregate_count > known and self.binder.context.settings.has(CORRELATION_ONLY_IN_WHERE):
            message = f"Invalid column reference '{node.name}': this aggregate belongs to the outer query"
            raise HiveError(message, code=10002, hint="Put it in the outer query's SELECT list too.")
        return value

    def knows(self, name: str) -> bool:
        """Whether a subquery of this clause can name it. The optimizer looks only one query out."""
        enclosing = None if self.binder.context.settings.has(COST_BASED_ANALYSIS) else self.binder.enclosing
        return self._knows_itself(name) or bool(enclosing and enclosing.knows(name))

    def bind(self, node: tree.Expression) -> Expr:
        expression = self._bind(node)
        check_unix_time(node, self.binder.context)
        if self.binder.text_partition_columns:
            self._check_null_tests(node)
        return expression if self.grouping is None else self.grouping.regroup(expression, node)

    def condition(self, node: tree.Expression) -> Expr:
        expression = self.bind(node)
        if not is_condition(expression.type, self.binder.context.settings):
            hint = "A condition is true or false, as in `x > 0` or `x IS NOT NULL`."
            raise HiveError(f"The condition has type {expression.type}, not boolean", span=node.span, hint=hint)
        return cast_to(expression, BOOLEAN, self.binder.context)

    def arguments(self, nodes: Iterable[tree.Expression]) -> list[Expr]:
        """A call's arguments, among which `*` stands for every column but a partition column."""
        bound: list[Expr] = []
        for node in nodes:
            if isinstance(node, tree.Star):
                bound.extend(entry.field for entry in self.expand(node) if not entry.is_partition_column)
            else:
                bound.append(self._bind(node))
        return bound

    def expand(self, star: tree.Star) -> list[Entry]:
        if not (entries := self.scope.starred(star.table)):
            if star.table is None:
                raise HiveError("Invalid column reference '*'", span=star.span, hint="* needs a FROM.")
            hint = did_you_mean(star.table, self.scope.tables, backticked_if_needed)
            raise HiveError(f"Invalid table alias '{star.table}'", code=10009, span=star.span, hint=hint)
        self.binder.record_names(star.span, *((entry.table, entry.name) for entry in entries))
        return entries

    def function_of(self, node: tree.Call) -> Function | Macro:
        if (function := self.binder.functions.find(node.name)) is None:
            raise unknown_function(node, self.binder.context)
        if not isinstance(function, Macro):
            check_release(function, node.name, self.binder.context)
        return function

    def entry_of(self, node: tree.Expression) -> Entry | None:
        """The column that `name` or `table.name` names in this clause's own scope."""
        if isinstance(node, tree.Name):
            return self.scope.find(None, node.name, node.span, 10008 if self.is_join_condition else None)
        if isinstance(node, tree.Dot) and isinstance(node.base, tree.Name):
            return self.scope.find(node.base.name, node.name)
        return None

    def _check_null_tests(self, root: tree.Expression) -> None:
        nodes = list(root.walk())
        if any(isinstance(node, tree.Literal) and node.text == DEFAULT_PARTITION for node in nodes):
            return
        for node in nodes:
            if isinstance(node, tree.Call) and node.name in ("isnull", "isnotnull"):
                operand = node.arguments[0]
                entry = (
                    None if isinstance(operand, tree.Name) and operand.name in self.aliases else self.entry_of(operand)
                )
                if entry and (table := self.binder.text_partition_columns.get(entry.field)):
                    check_null_partition(node, entry, table, self.binder)

    def _knows_itself(self, name: str) -> bool:
        return name in self.aliases or name in self.scope.tables or self.scope.find(None, name) is not None

    def _bind(self, node: tree.Expression) -> Expr:
        try:
            match node:
                case tree.Name():
                    return self._name(node)
                case tree.Literal():
                    return Literal(literal_column(node.kind, node.text, self.binder.context))
                case tree.Call():
                    check_unquoted_date(node, self.binder.context)
                    value = self._call(node)
                    if self.binder.mentions is not None:
                        self.binder.mentions.call_types[node.span] = value.type
                    return value
                case tree.Dot():
                    return self._dot(node)
                case tree.Cast():
                    return checked_cast(self._bind(node.operand), node.type, self.binder)
                case tree.Rows():
                    return self._rows(node)
                case tree.Subquery():
                    return self._subquery(node)
            raise HiveError("* is not supported in current context")
        except HiveError as error:
            error.span = error.span or node.span
            raise

    def _column(self, node: tree.Expression, entry: Entry) -> Expr:
        self.binder.record_names(node.span, (entry.table, entry.name))
        return self.constants.get(entry.field, entry.field)

    def _name(self, node: tree.Name) -> Expr:
        if node.name in self.aliases:
            return self.aliases[node.name]
        if entry := self.entry_of(node):
            return self._column(node, entry)
        if node.name == "grouping__id" and self.grouping is not None:
            return self.grouping.identifier()
        if (outer := self._outer_column(node, node.name)) is not None:
            return outer
        raise unknown_column(node.name, self.scope, self.aliases, self._unknown_name_code)

    @property
    def _unknown_name_code(self) -> int:
        """Hive's code says where the name stood, more than what is wrong with it."""
        return 10009 if self.is_join_condition else 10004 if self.grouping is None else 10025

    def _outer_column(self, node: tree.Expression, name: str) -> Expr | None:
        """A column of the query around this subquery, if that knows `name`, which is the column's or its table's."""
        if not ((enclosing := self.binder.enclosing) and enclosing.knows(name)):
            return None
        if not self.binder.correlates:
            message = f"Invalid table alias or column reference '{name}': it belongs to the outer query"
            hint = f"Use it in the subquery's own WHERE, or outside. {CORRELATION_ONLY_IN_WHERE.explanation}"
            raise HiveError(message, code=self._unknown_name_code, hint=hint)
        return enclosing.bind(node)

    def _dot(self, node: tree.Dot) -> Expr:
        if entry := self.entry_of(node):
            return self._column(node, entry)
        if isinstance(node.base, tree.Name):
            base = node.base.name
            if base not in self.aliases and self.scope.find(None, base, node.base.span) is None:
                if base in self.scope.tables:
                    raise unknown_column_of(base, node.name, self.scope)
                if (outer := self._outer_column(node, base)) is not None:
                    return outer
                hint = qualifier_hint(base, node.name, self.scope)
                if self.is_join_condition:
                    raise HiveError(f"Invalid table alias '{base}'", code=10009, span=node.base.span, hint=hint)
                code = self._unknown_name_code
                error = UnknownColumnError(unknown_column(base, self.scope, self.aliases, code).message, base, code, {})
                error.hint, error.span = hint, node.base.span
                raise error
        return fold_constants(_member(self._bind(node.base), node.name), self.binder.context)

    def _rows(self, node: tree.Rows) -> Expr:
        """Each column takes the type that an array of its values would."""
        context, columns = self.binder.context, []
        for cells in zip(*node.rows, strict=True):
            values = self.arguments(cells)
            shared = call("array", list({value.type: value for value in values}.values()), context).type
            assert isinstance(shared, ArrayType)
            columns.append([cast_to(value, shared.element, context) for value in values])
        names = [Literal.of(STRING, name) for name in node.names]
        members = ([*chain(*zip(names, row, strict=True))] for row in zip(*columns, strict=True))
        return call("array", [call("named_struct", parts, context) for parts in members], context)

    def _subquery(self, node: tree.Subquery) -> Expr:
        if self.subqueries is None:
            raise misplaced_subquery(self.binder.context.settings, in_join=self.is_join_condition)
        operand = self.bind(node.operand) if node.operand else None
        inner = replace(self.binder, enclosing=self, correlates=True)
        return self.subqueries.add(node, operand, inner, is_selected=self.windows is not None)

    def _call(self, node: tree.Call) -> Expr:
        if node.name == "grouping" and self.grouping is not None:
            return self.grouping.grouping_bits(self._ungrouped().arguments(node.arguments))
        if node.within_group:
            return self._ordered_set(node)
        function = self.function_of(node)
        if isinstance(function, SpecialForm):
            typed_arguments(function, [], self.binder.context)  # This says where it belongs.
        if node.over is not None or (self.windows is not None and self.windows.adopts(function)):
            if self.windows is None:
                hint = "Compute it in a subquery, and use its alias outside."
                message = f"Invalid column reference '{node.name}': a window function cannot stand here"
                raise HiveError(message, code=10002 if self.grouping is None else 10025, hint=hint)
            return self.windows.add(node, function, self)
        if isinstance(function, AggregateFunction):
            return self._aggregate(node, function)
        if node.distinct:
            raise HiveError(f"DISTINCT keyword is not support in current context: {node.name}")
        if isinstance(function, Macro):
            return self._expand_macro(function, self.arguments(node.arguments))
        if isinstance(function, TableFunction):
            message = "UDTF's are not supported outside the SELECT clause, nor nested in expressions"
            hint = f"Beside other columns, write FROM t LATERAL VIEW {node.name}(...) v AS item."
            raise HiveError(message, code=10081, hint=hint)
        if not isinstance(function, ScalarFunction):
            hint = f"Write {node.name}(...) OVER (PARTITION BY ... ORDER BY ...)."
            raise HiveError(f"Missing over clause for function : {node.name}", code=10247, hint=hint)
        arguments = self.arguments(node.arguments)
        if function.name in COMPARISONS:
            if (false := never_equal(function.name, arguments, self.binder.context)) is not None:
                return false
            are_keys = bool(self.join and self.join.has_key(node, arguments))
            correlates = function.name == "=" and self._correlates(arguments)
            # Where Hive 3.1's optimizer refuses the types, its older analyzer makes them a join's keys.
            is_exempt = correlates and not self.binder.context.settings.has(LOSSY_COMPARISONS_ARE_REFUSED)
            check_comparison(function.name, arguments, self.binder.context, are_keys=are_keys or is_exempt)
            if are_keys or (correlates and not any(item.type.is_primitive for item in arguments)):
                return keys_match(function.name, arguments[0], arguments[1], self.binder.context)
        if function.name == "in" and (test := mixed_list_test(arguments[0], arguments[1:], self.binder.context)):
            return test
        check_tested_cast(function.name, arguments, self.binder.context)
        check_backslashes(function.name, node, self.binder.context)
        return call(function, arguments, self.binder.context)

    def _correlates(self, operands: Sequence[Expr]) -> bool:
        """Whether these are a subquery's value and the outer query's, which makes them a join's keys."""
        return bool(self.binder.enclosing) and _are_one_from_each(operands, self.scope)

    def _aggregate(self, node: tree.Call, function: AggregateFunction) -> Expr:
        if self.grouping is not None:
            return self.grouping.add(function, self.aggregated(node, self._ungrouped()), node.distinct)
        return self._outer_aggregate(node)

    def _ordered_set(self, node: tree.Call) -> Expr:
        if self.grouping is None:
            return self._outer_aggregate(node)
        rows = self._ungrouped()
        keys = [self.binder.sort_key(rows.bind(key.expression), key) for key in node.within_group]
        return bind_ordered_set(node.name, rows.arguments(node.arguments), keys, self.grouping, self.binder.context)

    def _outer_aggregate(self, node: tree.Call) -> Expr:
        if (enclosing := self.binder.enclosing) and enclosing.takes_aggregates:
            return enclosing.aggregate_for_subquery(node)
        hint = "Aggregates go in SELECT and HAVING, and not inside one another. WHERE runs before grouping."
        raise HiveError(f"Not yet supported place for UDAF '{node.name}'", code=10128, hint=hint)

    @staticmethod
    def aggregated(node: tree.Call, clause: Clause) -> list[Expr]:
        """An aggregate's arguments, of which `count(*)` has none."""
        if len(node.arguments) == 1 and isinstance(node.arguments[0], tree.Star):
            if node.name != "count" or node.distinct or node.arguments[0].table:
                kind = HiveError if node.name == "count" or node.distinct or node.arguments[0].table else ArgumentError
                raise kind(f"The specified syntax for UDAF invocation is invalid: {node.name}(*)")
            return []
        if node.name == "count" and not node.distinct and len(node.arguments) != 1:
            hint = "Write count(*), count(x), or count(DISTINCT x, y)."
            raise FunctionArgumentError("count takes one argument, unless DISTINCT is given", hint=hint)
        return [clause.bind(argument) for argument in node.arguments]

    def _ungrouped(self) -> Clause:
        return Clause(self.binder, self.scope, self.subqueries)

    def _expand_macro(self, macro: Macro, arguments: list[Expr]) -> Expr:
        if len(arguments) != len(macro.parameters):
            reason = f"The macro {macro.name} accepts exactly {len(macro.parameters)} arguments"
            raise HiveError(f"Arguments length mismatch: {reason}", code=10015)
        if (key := f"{macro.name}()") in self.binder.expanding:
            raise HiveError(f"The macro {macro.name} calls itself")
        binder = replace(self.binder, mentions=None, enclosing=None, expanding=(*self.binder.expanding, key))
        values = {
            name: checked_cast(argument, type_, binder)
            for (name, type_), argument in zip(macro.parameters, arguments, strict=True)
        }
        try:
            body = Clause(binder, Scope(), aliases=values).bind(macro.body)
        except HiveError as error:
            error.span = None  # It points into the macro's definition.
            raise
        if max(next(binder.macro_calls), body.size) >= MAX_MACRO_EXPANSION:
            raise HiveError(f"The macro {macro.name} expands to more than {MAX_MACRO_EXPANSION:,} parts")
        return body


def checked_cast(expression: Expr, target: DataType, binder: Binder) -> Expr:
    if not can_cast(expression.type, target):
        is_checked = target == DATE or (target == TIMESTAMP and not expression.type.is_primitive)
        if is_checked and binder.context.settings.has(CHECKED_TIME_ARGUMENTS):
            raise HiveError(f"Argument type mismatch: cannot cast {expression.type} to {target}", code=10016)
        raise HiveError(f"Wrong arguments: cannot cast {expression.type} to {target}", code=10014)
    check_time_cast(expression.type, target, binder.context.settings)
    return cast_to(expression, target, binder.context)


def _member(operand: Expr, name: str) -> Expr:
    in_array = isinstance(operand.type, ArrayType)
    struct = operand.type.element if isinstance(operand.type, ArrayType) else operand.type
    if not isinstance(struct, StructType):
        message = f". Operator is only supported on struct or list of struct types '{name}'"
        raise HiveError(
            message,
            code=10042,
            hint=f"Mind the key's capitals. Write m[{quoted(name)}]." if struct.name == "map" else None,
        )
    names = [known.lower() for known in struct.names]
    if name not in names:
        raise HiveError(f"cannot find field {name} in {struct}", hint=did_you_mean(name, names, backticked_if_needed))
    type_ = struct.types[position := names.index(name)]
    return Member(operand, name, position, ArrayType(type_) if in_array else type_)
