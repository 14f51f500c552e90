"""The shuffles that sort and deal rows: the four BY clauses, buckets, windows and LIMIT."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from hive_kernel.planner.mapreduce import attributes
from hive_kernel.planner.mapreduce.flow import Flow, Planning, flow_of, shuffled
from hive_kernel.planner.mapreduce.stages import Operator, Shuffle
from hive_kernel.planner.plan import Arrange, Limit, Plan, SortKey, Window, as_project
from hive_kernel.planner.sizing import Reducers


def sending(flow: Flow, sort_by: Sequence[SortKey], shuffle: Shuffle, reason: str, top: int | None = None) -> Flow:
    """The flow ended with a Reduce Output Operator."""
    flow = flow.mapped()
    describe = partial(attributes.reduce_output, flow.rows, sort_by, shuffle, top)
    return flow.then(Operator("Reduce Output Operator", flow.rows, describe, reason, shuffle=shuffle))


def receiver_of(rows: Plan) -> Operator:
    return Operator("Select Operator", rows, partial(attributes.select, as_project(rows)))


@flow_of.register
def flow_of_arrange(node: Arrange, planning: Planning) -> Flow:
    flow = flow_of(node.input, planning)
    if node.implied:
        return flow
    sort_keys = [key.expression for key in node.sort_by]
    is_fixed = node.buckets or node.is_total
    rises = not any(key.descending for key in node.sort_by)
    if rises and planning.reuses_shuffle(flow, node.distribute_by, sort_keys, node.reducers if is_fixed else None):
        return flow._replace(rows=node)
    if node.buckets:
        reducers = Reducers(node.reducers or 1, "one for each of the table's buckets")
        reason = "Each row goes to the reducer that writes its bucket's file."
    elif node.is_total:
        reducers = Reducers(1, "ORDER BY needs one reducer to see every row")
        reason = "Rows are sorted on their way through a shuffle."
    else:
        reducers = planning.reducers(node)
        dealt = (
            "Equal DISTRIBUTE BY keys go to one reducer"
            if node.distribute_by
            else "Rows are dealt to reducers at random"
        )
        reason = f"{dealt}{', and each reducer sorts its own' if node.sort_by else ''}."
    sent = sending(flow, node.sort_by, Shuffle(node.distribute_by, reducers, node.bucketing_version), reason, node.top)
    if node.top:  # Each mapper keeps its best rows in a heap, and sends only those.
        [sender] = sent.tails
        sender.share, sender.assumes_one_task = Limit(node, node.top), True
    sorted_by = [frozenset([key]) for key in (sort_keys or node.distribute_by)] if rises else []
    return shuffled([sent], receiver_of(node), sorted_by)


@flow_of.register
def flow_of_window(node: Window, planning: Planning) -> Flow:
    if node.partition_by:
        reducers, reason = (planning.reducers(node), "A window needs each partition's rows together and in order.")
    else:
        reducers = Reducers(1, "the window has no PARTITION BY")
        reason = "With no PARTITION BY every row is in one partition, and so on one reducer."
    sort_by = [*map(SortKey, node.partition_by), *node.order_by]
    sent = sending(flow_of(node.input, planning), sort_by, Shuffle(node.partition_by, reducers), reason)
    flow = shuffled([sent], receiver_of(node.input))
    return flow.then(Operator("PTF Operator", node, partial(attributes.windowing, node)))


@flow_of.register
def flow_of_limit(node: Limit, planning: Planning) -> Flow:
    return limiting(node, planning, is_fetched=False)


def limiting(node: Limit, planning: Planning, *, is_fetched: bool) -> Flow:
    """Each task stops at the limit. One more reducer cuts their total, unless the fetch can."""
    flow = flow_of(node.input, planning)._replace(sorted_by=())
    if node.sampling:
        return flow._replace(rows=node)
    described = {"Number of rows:": str(node.count), **({"Offset of rows:": str(node.offset)} if node.offset else {})}
    flow = flow.then(Operator("Limit", node, lambda: described))
    source = node.input
    sorted_input = source if isinstance(source, Arrange) and source.sort_by and not source.implied else None
    if sorted_input.is_total if sorted_input else is_fetched:
        return flow
    shuffle = Shuffle((), Reducers(1, "LIMIT needs one reducer to count the rows"))
    reason = "Each task gave up to the limit, so one reducer has to cut their total."
    sent = sending(flow, sorted_input.sort_by if sorted_input else (), shuffle, reason)
    return shuffled([sent], receiver_of(node)).then(Operator("Limit", node, lambda: described))
