"""A join as Hive's operators, for each strategy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hive_kernel.compute.expressions.building import all_of, any_of, conjuncts, predicate
from hive_kernel.compute.expressions.nodes import Expr, Literal
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.planner.logical.binding.subqueries import IN_IS_UNKNOWN
from hive_kernel.planner.logical.hive_settings import Reducers, TrackedSettings
from hive_kernel.planner.logical.join_strategy import JoinChoice, JoinGroup, JoinStrategy, choose_join
from hive_kernel.planner.logical.nodes import Aggregate, Filter, Join, JoinKey, Plan, Project, SortKey, count_by
from hive_kernel.planner.stages import attributes
from hive_kernel.planner.stages.graph import EdgeKind
from hive_kernel.planner.stages.grouping import group_by
from hive_kernel.planner.stages.operators import Attributes, GroupByMode, Operator, OperatorKind, Shuffle
from hive_kernel.planner.stages.tree import Compilation, Input, Node, Pipeline, compile_plan, receive
from hive_kernel.sql.tree import JoinKind

_OPERATORS = {
    JoinStrategy.SHUFFLE: OperatorKind.JOIN,
    JoinStrategy.SKEW: OperatorKind.JOIN,
    JoinStrategy.MAP: OperatorKind.MAP_JOIN,
    JoinStrategy.BUCKET_MAP: OperatorKind.MAP_JOIN,
    JoinStrategy.SORT_MERGE: OperatorKind.SORT_MERGE_JOIN,
}
_MAP_JOIN_SWITCHES = ("hive.auto.convert.join", "hive.auto.convert.join.noconditionaltask")


@compile_plan.register
def compile_join(node: Join, compilation: Compilation) -> Pipeline:
    group = JoinGroup.ending_with(node)
    sides = [_side(group, position, compilation) for position in range(len(group.inputs))]
    choice = choose_join(group, compilation.settings)
    if choice.big_table is None:
        pipeline = _shuffle_join(group, sides, choice, compilation.settings)
    else:
        big = sides[choice.big_table]
        pipeline = Pipeline(_map_side_join(group, sides, choice), node, is_shared=big.is_shared and not big.receiver)
    if choice.candidates:
        maps = {_map_side_join(group, sides, each): each.is_likely for each in choice.candidates}
        pipeline.node.candidates, pipeline.node.likely = list(maps), next((each for each in maps if maps[each]), None)
        pipeline = Pipeline(pipeline.node, node)  # Nothing is known of the rows' order until the join is chosen.
    for between in group.filters:
        pipeline = pipeline.then(Operator(OperatorKind.FILTER, node, partial(attributes.filter_, between.predicate)))
    return pipeline


def _side(group: JoinGroup, position: int, compilation: Compilation) -> Pipeline:
    """An input without its NULL keys; a semi join's list of keys, without repeats."""
    pipeline, keys = compile_plan(group.inputs[position], compilation), group.keys[position]
    if group.drops_null_keys(position) and all(key.is_deterministic for key in keys):
        tests, last = [predicate("isnotnull", key) for key in keys], pipeline.node.operator
        rows = Filter(pipeline.rows, all_of(tests))
        if last.kind is OperatorKind.FILTER and isinstance(last.rows, Filter) and not pipeline.is_shared:
            last.describe = partial(attributes.filter_, all_of([*conjuncts(last.rows.predicate), *tests]))
            last.rows = Filter(last.rows, rows.predicate)
            pipeline = pipeline._replace(rows=rows)
        else:
            reason = "A NULL key matches nothing, so those rows are dropped before the join."
            describe = partial(attributes.filter_, rows.predicate)
            pipeline = pipeline.then(Operator(OperatorKind.FILTER, rows, describe, reason))
    if position and group.links[position - 1][0].kind is JoinKind.SEMI:
        once = Aggregate(pipeline.rows, {field: field for field in pipeline.rows.fields})
        operator = group_by(once, once, once.fields, GroupByMode.HASH, "A semi join needs each key only once.")
        operator.assumes_one_task = True
        pipeline = pipeline.then(operator)
    return pipeline


def _operator(group: JoinGroup, choice: JoinChoice) -> Operator:
    def describe() -> Attributes:
        skew = {"handleSkewJoin:": "true"} if choice.strategy is JoinStrategy.SKEW else {}
        return {**attributes.join(group.links, group.keys), **skew}

    reason, kind = choice.reason, _OPERATORS[choice.strategy]
    if kind is OperatorKind.JOIN:
        why = "as STREAMTABLE says" if group.hinted("streamed") else "the last input"
        streamed = f"{group.name(group.streamed)}, {why}"
        reason += f" For each key a reducer buffers the other rows and streams those of {streamed}."
    if len(group.links) > 1:
        reason += f" All {len(group.inputs)} inputs are joined on one key, so one operator joins them."
    return Operator(kind, group.node, describe, reason, strategy=choice.strategy, big_table=choice.big_table)


def _map_side_join(group: JoinGroup, sides: Sequence[Pipeline], choice: JoinChoice) -> Node:
    """A map join's small sides are broadcast. A sort-merge join reads them itself."""
    inputs, describe = [side.output for side in sides], partial(attributes.join_keys, group.keys)
    for position, side in enumerate(sides):
        if position != choice.big_table and choice.strategy is not JoinStrategy.SORT_MERGE:
            reason = f"{group.name(position)} is the build side: it goes into a hash table in memory."
            sender = Operator(OperatorKind.HASH_TABLE_SINK, side.rows, describe, reason)
            inputs[position] = Input(side.node, side.rows, EdgeKind.BROADCAST, sender)
    return Node(_operator(group, choice), inputs)


def _shuffle_join(
    group: JoinGroup, sides: Sequence[Pipeline], choice: JoinChoice, settings: TrackedSettings
) -> Pipeline:
    if group.keys[0]:
        reducers, reason = settings.reducers(group.node), "Rows with equal keys must meet on one reducer."
    else:
        reducers = Reducers(1, "the join has no key to partition rows by")
        reason = "A cross product sends every row to one reducer."
    hot = _HotKeys(group, settings.number("hive.skewjoin.key")) if choice.strategy is JoinStrategy.SKEW else None
    inputs = []
    for position, (side, keys) in enumerate(zip(sides, group.keys, strict=True)):
        kept = hot.share(side.rows, position, None) if hot else None
        shuffle = Shuffle(keys, reducers, settings.hash, is_streamed=position == group.streamed, kept=kept)
        inputs.append(side.send([*map(SortKey, keys)], shuffle, reason))
    pipeline = receive(inputs, join := _operator(group, choice))
    if hot:
        join.share = hot.joined_share(None)
        pipeline.node.skew_joins = [_hot_key_join(group, sides, hot, big) for big in hot.buffered]
        return pipeline._replace(shuffles=())
    # Hive leaves a join's shuffle alone while either setting might yet make a map join of it.
    if group.pads_left or any(map(settings.untracked.flag, _MAP_JOIN_SWITCHES)):
        return pipeline
    return pipeline._replace(sorted_by=[frozenset(same) for same in zip(*group.keys, strict=True)])


def _hot_key_join(group: JoinGroup, sides: Sequence[Pipeline], hot: _HotKeys, big: int) -> Node:
    """The map join of the rows that a skew join set aside because their key is hot in input `big`."""
    set_aside = (hot.share(side.rows, position, big) for position, side in enumerate(sides))
    scans = [Pipeline.of(Operator(OperatorKind.TABLE_SCAN, rows)) for rows in set_aside]
    choice = JoinChoice(JoinStrategy.MAP, "Skew join: many mappers share the hot keys' rows.", big)
    node = _map_side_join(group, scans, choice)
    node.operator.share = hot.joined_share(big)
    return node


class _HotKeys:
    """The keys with at least `min_rows` rows in an input that reducers buffer. The streamed input is not checked."""

    def __init__(self, group: JoinGroup, min_rows: int) -> None:
        self._group = group
        self._frequent = {
            position: _having_count(rows, keys, ">=", min_rows)
            for position, (rows, keys) in enumerate(zip(group.inputs, group.keys, strict=True))
            if position != group.streamed
        }

    @property
    def buffered(self) -> list[int]:
        return list(self._frequent)

    def share(self, rows: Plan, position: int, hot_in: int | None) -> Plan:
        """Of an input's rows, those whose key is first found hot in input `hot_in`; with None, the rest."""
        for found_in, frequent in self._frequent.items():
            keys = tuple(
                JoinKey(*pair, True) for pair in zip(self._group.keys[position], frequent.fields, strict=False)
            )
            if found_in == hot_in:
                return Join(rows, frequent, JoinKind.SEMI, keys)
            rows = Join(rows, frequent, JoinKind.ANTI, keys)
        return rows

    def joined_share(self, hot_in: int | None) -> Plan:
        last, position = self._group.links[-1]
        return self.share(last, position, hot_in)


def not_in_as_outer_join(node: Filter) -> Filter | None:
    """NOT IN as Hive 2 runs it, having no anti join. The binder gives an anti join, a join with counts, and `node`.

    a WHERE k NOT IN (SELECT k FROM b)
    becomes   a LEFT SEMI JOIN (b's count of NULLs, if it is 0) LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL
    """
    if not (isinstance(check := node.input, Join) and check.kind is JoinKind.SINGLE):
        return None
    anti, counts = beneath_projections(check.left), beneath_projections(check.right)
    tests = conjuncts(node.predicate)
    others = [test for test in tests if not (test.is_call("not") and test.operands[0].is_call(IN_IS_UNKNOWN.name))]
    if not (others != tests and isinstance(anti, Join) and anti.keys and isinstance(counts, Aggregate)):
        return None
    nulls = Filter(counts.input, any_of(predicate("isnull", item) for item in counts.expressions()))
    guarded = Join(anti.left, _having_count(nulls, (), "=", 0), JoinKind.SEMI)
    outer = replace(anti, left=guarded, kind=JoinKind.LEFT)
    return Filter(outer, all_of([predicate("isnull", anti.keys[-1].right), *others]))


def beneath_projections(plan: Plan) -> Plan:
    return beneath_projections(plan.input) if isinstance(plan, Project) else plan


def _having_count(rows: Plan, keys: tuple[Expr, ...], comparison: str, number: int) -> Filter:
    """`SELECT keys, count(*) FROM rows GROUP BY keys HAVING count(*) comparison number`."""
    groups = count_by(rows, keys)
    return Filter(groups, predicate(comparison, groups.fields[-1], Literal.of(BIGINT, number)))
