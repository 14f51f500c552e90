"""Leave a large table's groups unsorted where the next step does away with their order.

SELECT max(n) FROM (SELECT count(*) AS n FROM views GROUP BY url) t
becomes   the same, but the millions of URLs are never sorted
"""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.context import Context
from hive_kernel.planner.plan import Aggregate, Arrange, Filter, Join, Plan, Project
from hive_kernel.planner.rules import join_order
from hive_kernel.planner.sizing import input_bytes
from hive_kernel.warehouse import Warehouse


def relax_group_order(plan: Plan, warehouse: Warehouse, context: Context) -> Plan:
    return _relaxed(plan, is_hidden=False) if input_bytes(plan) > join_order.LARGE else plan


def _relaxed(plan: Plan, is_hidden: bool) -> Plan:
    hides = isinstance(plan, Aggregate | Join) or (isinstance(plan, Arrange) and bool(plan.sort_by))
    hides = hides or (is_hidden and isinstance(plan, Project | Filter))
    plan = plan.map_inputs(lambda source: _relaxed(source, hides))
    return replace(plan, in_key_order=False) if is_hidden and isinstance(plan, Aggregate) else plan
