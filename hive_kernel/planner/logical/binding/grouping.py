"""GROUP BY: its keys, and the aggregates that the clauses after it ask for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from hive_kernel.compute.expressions.building import aggregate_of, call, cast_to, typed_arguments
from hive_kernel.compute.expressions.nodes import Expr, Field, Literal
from hive_kernel.compute.functions.registry import AggregateFunction
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, INT, TINYINT, DecimalType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.versions import (
    AVERAGE_IS_A_QUOTIENT,
    COST_BASED_ANALYSIS,
    GROUPING_ID_IS_BIGINT,
    GROUPING_KEYS_CAN_BE_AGGREGATED,
)
from hive_kernel.planner.logical.binding.scope import Entry, Scope
from hive_kernel.planner.logical.nodes import Aggregate, AggregateCall, Plan, field_for
from hive_kernel.sql import tree
from hive_kernel.sql.quoting import backticked_if_needed

# GROUPING__ID has a bit for each key.
MAX_GROUPING_SET_KEYS = 31
_MAX_KEYS_IN_A_BIGINT = 63


class Grouping:
    def __init__(
        self, scope: Scope, keys: Iterable[Expr], sets: Iterable[Sequence[Expr]] | None, context: Context
    ) -> None:
        self._context = context
        self._ungrouped = {entry.field: entry for entry in scope.entries}
        self._keys = {key: field_for(key) for key in keys}
        self._calls: dict[AggregateCall, Field] = {}
        # Whether the average of each value is a quotient. The value's first sum or average decides.
        self._quotients: dict[Expr, bool] = {}
        self._id_type = BIGINT if context.settings.has(GROUPING_ID_IS_BIGINT) else INT
        self._sets = tuple(dict.fromkeys(map(self._grouping_id_of, sets or ())))
        self._identifier = Field("grouping__id", self._id_type) if self._sets else None

    @property
    def aggregate_count(self) -> int:
        return len(self._calls)

    def is_key(self, expression: Expr) -> bool:
        return expression in self._keys

    def add(self, function: AggregateFunction, arguments: Sequence[Expr], distinct: bool) -> Expr:
        """An aggregate's value, in terms of the fields that the groups will have."""
        if len(arguments) == 1 and self._is_a_quotient(function.name, arguments[0]):
            parts = (aggregate_of(name, arguments, self._context)[0] for name in ("sum", "count"))
            return call("/", [self._field_for(part, arguments, distinct) for part in parts], self._context)
        return self._field_for(function, arguments, distinct)

    def _is_a_quotient(self, name: str, value: Expr) -> bool:
        """After a sum of the same value Hive's quotient can overflow, so the plain average is kept there."""
        if name not in ("avg", "sum") or not (isinstance(value.type, DecimalType) and value.references):
            return False
        is_rewritten = name == "avg" and self._context.settings.has(AVERAGE_IS_A_QUOTIENT)
        return self._quotients.setdefault(value, is_rewritten) and is_rewritten

    def _field_for(self, function: AggregateFunction, arguments: Sequence[Expr], distinct: bool) -> Field:
        takes_a_key = self._sets and any(item in self._keys and item.references for item in arguments)
        if takes_a_key and not self._context.settings.has(GROUPING_KEYS_CAN_BE_AGGREGATED):
            message = (
                "Grouping sets aggregations (with rollups or cubes) are not allowed if aggregation function"
                " parameters overlap with the aggregation functions columns"
            )
            raise HiveError(message, code=10210, hint="In a subquery, select the column twice, under two names.")
        aggregate = AggregateCall(function, *typed_arguments(function, arguments, self._context), distinct)
        if aggregate not in self._calls:
            names = ", ".join(item.name if isinstance(item, Field) else "..." for item in arguments) or "*"
            label = f"{function.name}({'DISTINCT ' if distinct else ''}{names})"
            self._calls[aggregate] = Field(label, aggregate.type)
        return self._calls[aggregate]

    def regroup(self, expression: Expr, node: tree.Expression) -> Expr:
        """The expression in terms of the groups' keys, which is all that is left of the rows."""

        def key_for(part: Expr) -> Expr | None:
            if isinstance(part, Literal):
                return part
            if part not in self._keys and isinstance(part, Field) and part in self._ungrouped:
                raise self._not_grouped(self._ungrouped[part], node)
            return self._keys.get(part)

        return expression.rewrite(key_for)

    def identifier(self) -> Field:
        if self._identifier is None:
            hint = "GROUPING__ID goes with GROUPING SETS, ROLLUP or CUBE."
            raise HiveError("Expression not in GROUP BY key 'grouping__id'", code=10025, hint=hint)
        return self._identifier

    def grouping_bits(self, keys: Sequence[Expr]) -> Expr:
        """`grouping(keys)`: a bit for each, set where the row's grouping set leaves it out."""
        if not keys or not all(map(self.is_key, keys)):
            raise HiveError("Expression in GROUPING function not present in GROUP BY", code=10409)
        bits: Expr = Literal.of(INT, 0)
        for key in keys if self._identifier else ():
            place = list(self._keys)[::-1].index(key)
            bit = self._call_with("&", self._call_with("shiftright", self.identifier(), place), 1)
            bits = call("+", [self._call_with("*", bits, 2), bit], self._context)
        return cast_to(bits, TINYINT if len(keys) < 8 and self._id_type == INT else self._id_type, self._context)

    def expressions(self) -> list[Expr]:
        """The expressions that are evaluated before grouping."""
        return [*self._keys, *(argument for aggregate in self._calls for argument in aggregate.arguments)]

    def applied_to(self, plan: Plan) -> Aggregate:
        self._check_settings()
        keys = {field: key for key, field in self._keys.items()}
        calls = {field: aggregate for aggregate, field in self._calls.items()}
        return Aggregate(plan, keys, calls, self._sets, self._identifier)

    def _call_with(self, name: str, operand: Expr, number: int) -> Expr:
        return call(name, [operand, Literal.of(INT, number)], self._context)

    def _grouping_id_of(self, members: Sequence[Expr]) -> int:
        if len(self._keys) > (bits := MAX_GROUPING_SET_KEYS if self._id_type == INT else _MAX_KEYS_IN_A_BIGINT):
            raise HiveError(f"Grouping sets take at most {bits} keys")
        if not all(map(self.is_key, members)):
            raise HiveError("Grouping sets expression is not in GROUP BY key", code=10213)
        return sum(1 << place for place, key in enumerate(reversed(self._keys)) if key not in members)

    def _check_settings(self) -> None:
        settings = self._context.settings
        if sum(aggregate.distinct for aggregate in self._calls) > 1 and settings.flag("hive.groupby.skewindata"):
            hint = "Count each in a query of its own, or SET hive.groupby.skewindata=false;"
            raise HiveError("DISTINCT on different columns not supported with skew in data", code=10022, hint=hint)
        if self._sets and not settings.flag("hive.map.aggr"):
            message = "Grouping sets aggregations are not allowed if map-side aggregation is turned off"
            raise HiveError(message, code=10209, hint="SET hive.map.aggr=true;")

    def _not_grouped(self, column: Entry, node: tree.Expression) -> HiveError:
        name = column.name
        mentions = (part for part in node.walk() if isinstance(part, tree.Name | tree.Dot) and part.name == name)
        mention = next(mentions, node)
        written = backticked_if_needed(name) if isinstance(mention, tree.Name) else column.reference
        hint = f"A group has many values of {name}. Add it to GROUP BY, or aggregate it, as in max({written})."
        if any(isinstance(key, Literal) and key.type == INT for key in self._keys):
            hint = "A number in GROUP BY is a constant. Name the column, or "
            hint += "SET hive.groupby.position.alias=true;"
        if any(key.is_call("struct") and column.field in key.operands for key in self._keys):
            hint = "In parentheses, the keys of GROUP BY are one struct. Take the parentheses off."
        # After grouping Hive knows a table only if a key is its column, and then finds no such column in it.
        known = {entry.table for field, entry in self._ungrouped.items() if field in self._keys}
        is_unknown = isinstance(mention, tree.Dot) and column.table in known
        if is_unknown and not self._context.settings.has(COST_BASED_ANALYSIS):
            return HiveError(f"Invalid column reference '{name}'", code=10002, span=mention.span, hint=hint)
        return HiveError(f"Expression not in GROUP BY key '{name}'", code=10025, span=mention.span, hint=hint)
