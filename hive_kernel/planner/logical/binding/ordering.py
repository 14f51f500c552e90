"""ORDER, SORT, DISTRIBUTE and CLUSTER BY, LIMIT, and columns named by their position."""

from __future__ import annotations

from collections.abc import Sequence

from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.planner.logical.binding.binder import Binder
from hive_kernel.planner.logical.binding.expressions import Clause
from hive_kernel.planner.logical.binding.scope import Relation
from hive_kernel.planner.logical.hive_settings import Check
from hive_kernel.planner.logical.nodes import Limit, Sort, SortKey
from hive_kernel.sql import tree

_POSITION_ERRORS = {"Group": 10220, "Order": 10221}


def position_of(node: tree.Expression, clause: str, count: int, settings: Settings) -> int | None:
    """The index in the SELECT list that a number in GROUP BY or ORDER BY stands for, where it does."""
    if not (isinstance(node, tree.Literal) and node.kind == "number" and node.text.isdigit()):
        return None
    names = f"hive.{clause.lower()}by.position.alias", "hive.groupby.orderby.position.alias"
    if not any(map(settings.flag, names)):
        return None
    if not 1 <= int(node.text[:10]) <= count:
        message = f"Invalid position alias in {clause} By: {node.text} does not exist"
        hint = f"The SELECT list is indexed from 1 to {count}."
        raise HiveError(message, code=_POSITION_ERRORS[clause], span=node.span, hint=hint)
    return int(node.text) - 1


def ordered(relation: Relation, ordering: tree.Ordering, binder: Binder, order_by: Sequence[SortKey] = ()) -> Relation:
    """A query's rows, arranged by its own columns unless `order_by` is bound already, and limited."""
    plan, scope = relation
    clause, settings = Clause(binder, scope), binder.context.settings

    def sort_key(item: tree.OrderItem, by_position: bool) -> SortKey:
        position = position_of(item[0], "Order", len(scope.entries), settings) if by_position else None
        return SortKey(clause.bind(item[0]) if position is None else scope.entries[position].field, *item[1:])

    if ordering.distribute_by or ordering.sort_by:
        sort_by = tuple(sort_key(item, by_position=False) for item in ordering.sort_by)
        plan = Sort(plan, tuple(map(clause.bind, ordering.distribute_by)), sort_by)
    if ordering.order_by:
        if ordering.limit is None:
            Check.ORDER.refuse_if_on(settings)
        keys = order_by or [sort_key(item, by_position=True) for item in ordering.order_by]
        plan = Sort(plan, (), tuple(keys), reducers=1, is_total=True)
    if ordering.limit is not None:
        plan = Limit(plan, ordering.limit, ordering.offset)
    return Relation(plan, scope)
