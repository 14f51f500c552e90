"""A skew join: its reducers set the hot keys' rows aside, and a map join of its own takes those."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hive_kernel.planner.mapreduce.join_groups import JoinGroup
from hive_kernel.planner.mapreduce.nodes import having_count
from hive_kernel.planner.mapreduce.stages import Operator, Stage, twins_of, walk
from hive_kernel.planner.plan import Join, JoinKey, Plan, SharedInput, Union, as_project
from hive_kernel.syntax.tree import JoinKind


class HotKeys:
    """The keys that have `least` rows in an input that reducers buffer. The streamed input is never looked at."""

    def __init__(self, group: JoinGroup, least: int) -> None:
        self._group = group
        self._frequent = {
            position: having_count(rows, keys, ">=", least)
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


def divide_between_jobs(joins: Mapping[Stage, Operator], stages: Sequence[Stage], shared_input: Plan | None) -> None:
    """Give each of a skew join's jobs its own copy of the operators after its join, and their share of the rows."""
    written: dict[Plan | None, list[Plan]] = {}
    for join in joins.values():
        twins = twins_of(join.children)
        join.children = [twins[child] for child in join.children]
        for twin in twins.values():
            twin.share = twin.rows and _from_share(twin.rows, join, shared_input)
        ends = {twin.rows: twin.share for twin in twins.values() if twin.share and not twin.children}
        for rows, share in ends.items():
            written.setdefault(rows, []).append(share)
    # Each job aggregates or limits its own share, so the next one may read more rows than one job would write.
    later = (stage for stage in stages if stage not in joins)
    readers = [root for stage in later for root in stage.map_trees if not joins.keys().isdisjoint(root.reads)]
    for operator in walk(readers):
        if operator.rows and operator.rows in written:
            operator.share = Union(tuple(map(as_project, written[operator.rows])), operator.rows.fields)


def _from_share(rows: Plan, join: Operator, shared_input: Plan | None) -> Plan:
    if join.share and rows is join.rows:
        return join.share
    if shared_input and isinstance(rows, SharedInput):
        return _from_share(shared_input, join, None)
    return rows.map_inputs(lambda source: _from_share(source, join, shared_input))
