"""A multi-insert, whose branches share one scan, and one shuffle too where they group by the same keys."""

from __future__ import annotations

from collections.abc import Iterator

from hive_kernel.expressions.nodes import Expr
from hive_kernel.planner.mapreduce.flow import Flow, Planning, flow_of, shuffled
from hive_kernel.planner.mapreduce.ordering import receiver_of, sending
from hive_kernel.planner.mapreduce.stages import Shuffle
from hive_kernel.planner.plan import Aggregate, Filter, MultiInsert, Plan, SharedInput, SortKey


def branches_of(node: MultiInsert, planning: Planning) -> Iterator[Plan]:
    """Each sink, with `planning.shared` set to the flow that it reads."""
    source = flow_of(node.source, planning)._replace(is_shared=True, sorted_by=())
    keys = [_grouped_by(sink) for sink in node.sinks]
    grouped: dict[tuple[Expr, ...], Flow] = {}
    for sink, own in zip(node.sinks, keys, strict=True):
        if own and own not in grouped and keys.count(own) > 1 and planning.flag("hive.multigroupby.singlereducer"):
            reason = "Several branches group by these keys, so one shuffle serves them all."
            sent = sending(source, [*map(SortKey, own)], Shuffle(own, planning.reducers(node.source)), reason)
            received = shuffled([sent], receiver_of(node.source), [frozenset([key]) for key in own])
            grouped[own] = received._replace(is_shared=True)
        planning.shared = grouped.get(own, source)
        yield sink


def _grouped_by(sink: Plan) -> tuple[Expr, ...]:
    for node in sink.walk():
        if isinstance(node, Aggregate) and not node.grouping_sets:
            below = node.input.input if isinstance(node.input, Filter) else node.input
            if isinstance(below, SharedInput) and not any(call.distinct for call in node.calls.values()):
                return tuple(node.keys.values())
    return ()
