"""A join as Hive's operators, for each strategy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import contains

from hive_kernel.compute.expressions.building import all_of, any_of, conjuncts, predicate
from hive_kernel.compute.expressions.nodes import Expr, Literal
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.core.versions import JOINS_REUSE_A_GROUPS_REDUCERS
from hive_kernel.planner.logical.binding.subqueries import IN_IS_UNKNOWN
from hive_kernel.planner.logical.hive_settings import Reducers, TrackedSettings
from hive_kernel.planner.logical.join_strategy import JoinChoice, JoinGroup, JoinStrategy, choose_join
from hive_kernel.planner.logical.nodes import Aggregate, Filter, Join, JoinKey, Plan, Project, SortKey, count_by
from hive_kernel.planner.logical.rules.anti_joins import has_anti_joins
from hive_kernel.planner.stages import attributes
from hive_kernel.planner.stages.graph import EdgeKind
from hive_kernel.planner.stages.grouping import group_by
from hive_kernel.planner.stages.operators import (
    Attributes,
    GroupByMode,
    Operator,
    OperatorKind,
    PartialAggregate,
    Shuffle,
)
from hive_kernel.planner.stages.pruning import pruning_events
from hive_kernel.planner.stages.tree import Compilation, Input, Node, Pipeline, compile_plan, receive
from hive_kernel.sql.tree import JoinKind

_OPERATORS = {
    JoinStrategy.SHUFFLE: OperatorKind.JOIN,
    JoinStrategy.SKEW: OperatorKind.JOIN,
    JoinStrategy.MAP: OperatorKind.MAP_JOIN,
    JoinStrategy.BUCKET_MAP: OperatorKind.MAP_JOIN,
    JoinStrategy.SORT_MERGE: OperatorKind.SORT_MERGE_JOIN,
}
_ONE_TABLE = Reducers(1, "a build side is not partitioned between reducers")
_MAP_JOIN_SWITCHES = ("hive.auto.convert.join", "hive.auto.convert.join.noconditionaltask")


@compile_plan.register
def compile_join(node: Join, compilation: Compilation) -> Pipeline:
    group = JoinGroup.planned(node, compilation.settings)
    sides = [_side(group, position, compilation) for position in range(len(group.inputs))]
    choice = choose_join(group, compilation.settings)
    if choice.big_table is None:
        pipeline = _shuffle_join(group, sides, choice, compilation.settings)
    else:
        big = sides[choice.big_table]
        if compilation.settings.on_tez:  # The join runs in the big input's tasks, even if they are reducers.
            pipeline = big._replace(node=_join_in_vertex(group, sides, choice), rows=node, sorted_by=())
        else:
            pipeline = Pipeline(
                _map_side_join(group, sides, choice), node, is_shared=big.is_shared and not big.receiver
            )
    if choice.candidates:
        maps = {_map_side_join(group, sides, each): each.is_likely for each in choice.candidates}
        pipeline.node.candidates, pipeline.node.likely = list(maps), next((each for each in maps if maps[each]), None)
        pipeline = Pipeline(pipeline.node, node)  # Nothing is known of the rows' order until the join is chosen.
    if compilation.settings.on_tez:
        pipeline.node.prunes = pruning_events(group, sides, choice, compilation.settings)
    for between in group.filters:
        pipeline = pipeline.then(Operator(OperatorKind.FILTER, node, partial(attributes.filter_, between.predicate)))
    return pipeline


def _side(group: JoinGroup, position: int, compilation: Compilation) -> Pipeline:
    """An input without its NULL keys; a semi join's list of keys, without repeats."""
    source, keys, settings = group.inputs[position], group.keys[position], compilation.settings
    kind = group.links[position - 1][0].kind if position else None
    only_tests = kind is JoinKind.SEMI or (kind is JoinKind.ANTI and has_anti_joins(settings.untracked))
    if kind is JoinKind.ANTI and settings.on_tez and not only_tests:  # Hive runs it as a left join.
        source = _distinct(source)
    elif only_tests and settings.on_tez:
        source, only_tests = _without_distinct(source), bool(keys)
    pipeline = compile_plan(source, compilation)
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
    if only_tests:
        once = _distinct(pipeline.rows)
        operator = group_by(
            once, once, once.fields, GroupByMode.HASH, "The join only tests for a key, and so needs each once."
        )
        operator.partial = PartialAggregate(once)
        pipeline = pipeline.then(operator)
    return pipeline


def _distinct(rows: Plan) -> Aggregate:
    return Aggregate(rows, {field: field for field in rows.fields})


def _without_distinct(rows: Plan) -> Plan:
    if isinstance(rows, Aggregate) and rows.keys and not (rows.calls or rows.grouping_sets):
        return Project(rows.input, rows.keys)
    return rows.map_inputs(_without_distinct) if isinstance(rows, Project) else rows


def _operator(group: JoinGroup, choice: JoinChoice, *, on_tez: bool = False) -> Operator:
    def describe() -> Attributes:
        skew = {"handleSkewJoin:": "true"} if choice.strategy is JoinStrategy.SKEW else {}
        return {**attributes.join(group.links, group.keys), **skew}

    reason, kind = choice.reason, _OPERATORS[choice.strategy]
    if on_tez and group.is_inner and any(isinstance(beneath_projections(side), Join) for side in group.inputs):
        reason += " A real optimizer, which has the columns' statistics, may join these tables in another order."
    if on_tez and kind is not OperatorKind.MAP_JOIN:
        kind = OperatorKind.MERGE_JOIN
    if kind is OperatorKind.JOIN:
        why = "as STREAMTABLE says" if group.hinted("streamed") else "the last input"
        streamed = f"{group.name(group.streamed)}, {why}"
        reason += f" For each key a reducer buffers the other rows and streams those of {streamed}."
    if len(group.links) > 1:
        reason += f" All {len(group.inputs)} inputs are joined on one key, so one operator joins them."
    return Operator(
        kind, group.node, describe, reason, join=group, strategy=choice.strategy, big_table=choice.big_table
    )


def _map_side_join(group: JoinGroup, sides: Sequence[Pipeline], choice: JoinChoice) -> Node:
    """A map join's small sides are broadcast. A sort-merge join reads them itself."""
    inputs, describe = [side.output for side in sides], partial(attributes.join_keys, group.keys)
    for position, side in enumerate(sides):
        if position != choice.big_table and choice.strategy is not JoinStrategy.SORT_MERGE:
            reason = f"{group.name(position)} is the build side: it goes into a hash table in memory."
            sender = Operator(OperatorKind.HASH_TABLE_SINK, side.rows, describe, reason)
            inputs[position] = Input(side.node, side.rows, EdgeKind.BROADCAST, sender)
    return Node(_operator(group, choice), inputs)


def _join_in_vertex(group: JoinGroup, sides: Sequence[Pipeline], choice: JoinChoice) -> Node:
    """As `_map_side_join`, on Tez, where a build side is sent along an edge like any other rows."""
    inputs, by_bucket = [side.output for side in sides], choice.strategy is JoinStrategy.BUCKET_MAP
    for position, (side, keys) in enumerate(zip(sides, group.keys, strict=True)):
        if position != choice.big_table and choice.strategy is not JoinStrategy.SORT_MERGE:
            gets = "the rows for its own bucket" if by_bucket else "all of it"
            reason = f"{group.name(position)} is the build side: each task of the join gets {gets}, as a hash table."
            describe = partial(
                attributes.reduce_output, side.rows, Shuffle(keys, _ONE_TABLE, sort_by=[*map(SortKey, keys)])
            )
            sender = Operator(OperatorKind.REDUCE_SINK, side.rows, describe, reason)
            inputs[position] = Input(side.node, side.rows, EdgeKind.BUCKET if by_bucket else EdgeKind.BROADCAST, sender)
    return Node(_operator(group, choice, on_tez=True), inputs)


def _shuffle_join(
    group: JoinGroup, sides: Sequence[Pipeline], choice: JoinChoice, settings: TrackedSettings
) -> Pipeline:
    is_product = settings.on_tez and group.is_inner and not group.keys[0]
    if by_pairs := is_product and settings.flag("hive.tez.cartesian-product.enabled"):
        reducers = Reducers(1, "Tez adds tasks as it runs, if the inputs turn out to be large")
        reason = "A cross product: Tez cuts each input into parts, and gives a task each pair of parts."
    elif group.keys[0]:
        reducers, reason = settings.reducers(group.node), "Rows with equal keys must meet on one reducer."
    else:
        reducers = Reducers(1, "the join has no key to partition rows by")
        reason = "A cross product sends every row to one reducer."
    hot = _HotKeys(group, settings.number("hive.skewjoin.key")) if choice.strategy is JoinStrategy.SKEW else None
    inputs = []
    for position, (side, keys) in enumerate(zip(sides, group.keys, strict=True)):
        kept = hot.share(side.rows, position, None) if hot else None
        shuffle = Shuffle(keys, reducers, settings.hash, is_streamed=position == group.streamed, kept=kept)
        if _is_on_its_reducers(side, keys, settings):
            side.shuffles[0].reducers = reducers
            in_place = "The GROUP BY has partitioned these rows by the join's key, so each reducer hands its own on."
            inputs.append(side.send([*map(SortKey, keys)], shuffle, in_place)._replace(edge=EdgeKind.ONE_TO_ONE))
        else:
            inputs.append(side.send([*map(SortKey, keys)], shuffle, reason))
    if by_pairs:
        inputs = [each._replace(edge=EdgeKind.CROSS_PRODUCT) for each in inputs]
    pipeline = receive(inputs, join := _operator(group, choice, on_tez=settings.on_tez))
    if hot:
        join.share = hot.joined_share(None)
        pipeline.node.skew_joins = [_hot_key_join(group, sides, hot, big) for big in hot.buffered]
        return pipeline._replace(shuffles=())
    # Hive leaves a join's shuffle alone while either setting might yet make a map join of it.
    if settings.on_tez or group.pads_left or any(map(settings.untracked.flag, _MAP_JOIN_SWITCHES)):
        return pipeline
    return pipeline._replace(sorted_by=[frozenset(same) for same in zip(*group.keys, strict=True)])


def _is_on_its_reducers(side: Pipeline, keys: Sequence[Expr], settings: TrackedSettings) -> bool:
    """Whether a GROUP BY has left each row on the reducer that the join would send it to."""
    if not (settings.on_tez and settings.untracked.has(JOINS_REUSE_A_GROUPS_REDUCERS) and side.receiver):
        return False
    is_by_keys = len(keys) == len(side.sorted_by) and all(map(contains, side.sorted_by, keys))
    is_grouped = side.receiver.kind is OperatorKind.GROUP_BY and len(side.shuffles[0].keys) == len(keys) > 0
    return is_by_keys and is_grouped and settings.flag("hive.optimize.joinreducededuplication")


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


def not_in_as_outer_join(node: Filter, *, on_tez: bool) -> Filter | None:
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
    if check.keys or check.residual:  # A correlated list may hold a NULL for some rows and not for others.
        return None
    nulls = Filter(counts.input, any_of(predicate("isnull", item) for item in counts.expressions()))
    why_empty = "The list of NOT IN holds a NULL, so NOT IN is true of no row."
    guarded = Join(anti.left, _having_count(nulls, (), "=", 0), JoinKind.SEMI, why_empty=why_empty)
    outer = replace(anti, left=guarded, right=_distinct(anti.right) if on_tez else anti.right, kind=JoinKind.LEFT)
    return Filter(outer, all_of([predicate("isnull", anti.keys[-1].right), *others]))


def beneath_projections(plan: Plan) -> Plan:
    return beneath_projections(plan.input) if isinstance(plan, Project) else plan


def _having_count(rows: Plan, keys: tuple[Expr, ...], comparison: str, number: int) -> Filter:
    """`SELECT keys, count(*) FROM rows GROUP BY keys HAVING count(*) comparison number`."""
    groups = count_by(rows, keys)
    return Filter(groups, predicate(comparison, groups.fields[-1], Literal.of(BIGINT, number)))
