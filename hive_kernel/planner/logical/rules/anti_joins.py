"""Anti join conversion: a left join that keeps only its unmatched rows needs nothing of the right side but its keys.

Before:  SELECT s.name FROM staff s LEFT JOIN teams t ON s.team = t.id WHERE t.id IS NULL
After:   SELECT s.name FROM staff s ANTI JOIN teams t ON s.team = t.id
"""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.settings import Settings
from hive_kernel.planner.logical.nodes import Aggregate, Filter, Join, Plan, Project, filtered, references_of
from hive_kernel.sql.tree import JoinKind


def has_anti_joins(settings: Settings) -> bool:
    return settings.flag("hive.auto.convert.anti.join") and settings.flag("hive.cbo.enable")


def convert_to_anti_joins(plan: Plan) -> Plan:
    plan = plan.map_inputs(convert_to_anti_joins)
    if not (isinstance(plan, Project | Aggregate) and isinstance(where := plan.input, Filter)):
        return plan
    if not (isinstance(join := where.input, Join) and join.kind is JoinKind.LEFT):
        return plan
    # Only a key is sure not to be NULL in a row that has a match.
    keys = {key.right for key in join.keys if isinstance(key.right, Field) and not key.null_safe}
    tests = conjuncts(where.predicate)
    others = [test for test in tests if not (test.is_call("isnull") and test.operands[0] in keys)]
    if others == tests or not references_of([*plan.expressions(), *others]).isdisjoint(join.right.fields):
        return plan
    return plan.with_inputs([filtered(replace(join, kind=JoinKind.ANTI), others)])
