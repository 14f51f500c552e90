"""What a plan comes to, and how two plans differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from enum import Enum

from markupsafe import Markup

from hive_kernel.display.markup import tag
from hive_kernel.display.plans.graph import Graph, Node
from hive_kernel.display.plans.wording import Family
from hive_kernel.planner.stages.graph import StageKind
from hive_kernel.wording import in_bytes

_PLUMBING = (Family.STAGE, Family.READ, Family.SELECT, Family.SEND, Family.WRITE)


class Total(Enum):
    """Each value is the words for one, and for several."""

    JOBS = "job", "jobs"
    SHUFFLES = "shuffle", "shuffles"
    REDUCERS = "reducer", "reducers"
    BYTES_READ = "read", "read"
    PARTITIONS_READ = "partition read", "partitions read"
    ROWS_SHUFFLED = "row shuffled", "rows shuffled"
    BUSIEST_REDUCER = "on the busiest reducer", "on the busiest reducer"


def totals(graph: Graph) -> dict[Total, int]:
    """Only those that are known: a cluster's plan has no sizes, and rows are known once they are counted."""
    scans = [scan for node in graph.nodes if (scan := node.scan)]
    found: dict[Total, int] = {}
    if all(stage.kind is not StageKind.OTHER for stage in graph.boxes if stage.vertices):
        found[Total.JOBS] = sum(stage.kind is StageKind.MAP_REDUCE for stage in graph.boxes)
        found[Total.SHUFFLES] = len(graph.shuffles)
    if graph.explanation.question:
        found[Total.REDUCERS] = sum(node.reducers.number for node in graph.shuffles if node.reducers)
        found[Total.BYTES_READ] = sum(scan.size for scan in scans)
    if any(scan.partitions or scan.skipped_partitions for scan in scans):
        found[Total.PARTITIONS_READ] = sum(len(scan.partitions) for scan in scans)
    if any(node.rows is not None for node in graph.nodes):
        loads = [max(node.loads.rows_by_reducer) for node in graph.shuffles if node.loads]
        found[Total.ROWS_SHUFFLED] = sum(node.rows or 0 for node in graph.shuffles)
        found[Total.BUSIEST_REDUCER] = max(loads, default=0)
    return found


def figures(graphs: Sequence[Graph]) -> Iterator[Markup]:
    """Each total; where two plans differ in it, as `before → after`."""
    first, last = totals(graphs[0]), totals(graphs[-1])
    for total in (total for total in last if total in first):
        as_text: Callable[[int], str] = in_bytes if total is Total.BYTES_READ else "{:,}".format
        before, after = first[total], last[total]
        if before or after or total is Total.JOBS:
            was = tag("span", f"{as_text(before)} → ") if before != after else None
            label = tag("small", total.value[after != 1])
            trend = "" if before == after else " hq-changed"
            yield tag("span", was, tag("b", as_text(after)), " ", label, " \u2002", class_=f"hq-figure{trend}")


def lacking(graph: Graph, other: Graph) -> Iterator[Node]:
    """The steps of `graph` that have no match in `other`. Those that only pass rows along are left out."""
    unmatched = Counter(map(_likeness, other.nodes))
    for node in reversed(graph.nodes):
        unmatched[_likeness(node)] -= 1
        if unmatched[_likeness(node)] < 0 and (node.scan or node.kind.family not in _PLUMBING):
            yield node


def _likeness(node: Node) -> tuple[Hashable, ...]:
    # A filter that has moved past a join, or that is on another table, is another filter.
    parents = node.parents if node.kind.family is Family.FILTER else []
    places = [parent.scan.alias if parent.scan else parent.kind.family for parent in parents]
    # A shuffle for a join is not that of a GROUP BY.
    receivers = [root.kind for root in node.target.roots] if node.target else []
    return (node.kind.title, *node.gist, *places, *receivers)
