"""How many rows a plan is likely to give, judged from a sample of each table."""

from __future__ import annotations

import math
from collections.abc import Set
from dataclasses import replace

from hive_kernel.columns.groups import Groups
from hive_kernel.context import Context
from hive_kernel.expressions.building import conjuncts
from hive_kernel.expressions.evaluator import Evaluator
from hive_kernel.expressions.nodes import Expr, Field
from hive_kernel.planner.plan import Aggregate, Filter, Join, Limit, Plan, Project, Scan, Values, scans_of
from hive_kernel.planner.table_samples import sample_tables
from hive_kernel.syntax.tree import JoinKind
from hive_kernel.warehouse import Warehouse

_SHARE_KEPT_BY_GUESS = 0.3


class Estimator:
    def __init__(self, plan: Plan, used: Set[Field], warehouse: Warehouse, context: Context) -> None:
        self._context = replace(context, notices=[])  # The real run gives any that are due.
        tables = sample_tables(scans_of(plan), used, warehouse, self._context)
        self._rows: dict[Plan, float] = {}
        self._tables = {field: table for table in tables.values() for field in table.fields}
        self._scanned = {scan: table.rows for scan, table in tables.items()}
        self._renamed: dict[Field, Field] = {}
        self._distinct: dict[Field, float] = {}

    def rows(self, plan: Plan) -> float:
        if plan not in self._rows:
            self._rows[plan] = max(self._estimate(plan, [self.rows(source) for source in plan.inputs]), 1)
        return self._rows[plan]

    def _estimate(self, plan: Plan, inputs: list[float]) -> float:
        match plan:
            case Scan():
                return self._scanned.get(plan, 0)
            case Values():
                return plan.length
            case Filter():
                return inputs[0] * self._share_kept(plan.predicate, isinstance(plan.input, Scan))
            case Project():
                self._renamed.update(
                    {new: old for new, old in plan.outputs.items() if isinstance(old, Field) and new != old}
                )
            case Aggregate():
                self._renamed.update(
                    {new: old for new, old in plan.keys.items() if isinstance(old, Field) and new != old}
                )
                return min(inputs[0], math.prod(self._distinct_values(key, inputs[0]) for key in plan.keys.values()))
            case Limit():
                return min(inputs[0], plan.count)
            case Join():
                return self._joined(plan, *inputs)
        return sum(inputs)

    def _joined(self, join: Join, left: float, right: float) -> float:
        """One side's key is taken to be unique in its table, and the other's to refer to it."""
        if join.kind not in (JoinKind.INNER, JoinKind.LEFT, JoinKind.RIGHT, JoinKind.FULL):
            return left * (_SHARE_KEPT_BY_GUESS if join.kind is JoinKind.SEMI else 1)
        values = [
            min(self._distinct_values(key.left, left), self._distinct_values(key.right, right)) for key in join.keys
        ]
        # Several keys seldom vary apart: there are no more combinations than one table has rows.
        tables = [self._table_rows(side) for key in join.keys for side in key[:2] if isinstance(side, Field)]
        matches = left * right / max(max(values, default=1), min([math.prod(values), *tables]))
        return max(
            matches, {JoinKind.INNER: 0, JoinKind.LEFT: left, JoinKind.RIGHT: right}.get(join.kind, left + right)
        )

    def _origin(self, field: Field) -> Field:
        while field in self._renamed:
            field = self._renamed[field]
        return field

    def _table_rows(self, field: Field) -> float:
        table = self._tables.get(self._origin(field))
        return max(table.rows, 1) if table else math.inf

    def _distinct_values(self, key: Expr, otherwise: float) -> float:
        if len(key.references) != 1 or (field := self._origin(*key.references)) not in self._tables:
            return otherwise
        if field not in self._distinct:
            column, rows = self._tables[field].column(field), self._tables[field].rows
            seen = Groups.by([column]).count
            low, high = column.bounds() if column.type.is_integral else (0, math.inf)
            self._distinct[field] = max(1, min(seen if 4 * seen < len(column) else rows, high - low + 1))
        return self._distinct[field]

    def _share_kept(self, predicate: Expr, is_on_table: bool) -> float:
        if not (
            is_on_table
            and predicate.is_deterministic
            and predicate.references
            and predicate.references.issubset(self._tables)
        ):
            return _SHARE_KEPT_BY_GUESS ** len(conjuncts(predicate))
        columns = {field.id: self._tables[field].column(field) for field in predicate.references}
        length = len(next(iter(columns.values())))
        return (int(Evaluator(columns, length, self._context)(predicate).values().sum()) + 0.5) / (length + 1)
