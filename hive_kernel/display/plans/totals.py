"""What a plan comes to, and how two plans differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from markupsafe import Markup

from hive_kernel.display.markup import tag
from hive_kernel.display.plans.graph import Graph, Node
from hive_kernel.planner.mapreduce.stages import StageKind
from hive_kernel.wording import in_bytes

_PLUMBING = ("stage", "read", "select", "send", "write")
_SINGULARS = {
    "partitions read": "partition read",
    "jobs": "job",
    "shuffles": "shuffle",
    "reducers": "reducer",
    "rows shuffled": "row shuffled",
}


def totals(graph: Graph) -> dict[str, int]:
    """Only those that are known: a cluster's plan has no sizes, and rows are known once they are counted."""
    scans = [scan for node in graph.nodes if (scan := node.scan)]
    found: dict[str, int] = {}
    if all(stage.kind in list(StageKind) for stage in graph.boxes if stage.map_trees or stage.reduce_tree):
        found["jobs"] = sum(stage.kind == StageKind.JOB for stage in graph.boxes)
        found["shuffles"] = len(graph.shuffles)
    if graph.explanation.question:
        found["reducers"] = sum(node.stage.reducers.number for node in graph.shuffles if node.stage.reducers)
        found["read"] = sum(scan.size for scan in scans)
    if any(scan.partitions or scan.skipped_partitions for scan in scans):
        found["partitions read"] = sum(len(scan.partitions) for scan in scans)
    if any(node.rows is not None for node in graph.nodes):
        loads = [max(node.loads.rows_by_reducer) for node in graph.shuffles if node.loads]
        found["rows shuffled"] = sum(node.rows or 0 for node in graph.shuffles)
        found["on the busiest reducer"] = max(loads, default=0)
    return found


def figures(graphs: Sequence[Graph]) -> Iterator[Markup]:
    """Each total; where two plans differ in it, as `before → after`."""
    first, last = totals(graphs[0]), totals(graphs[-1])
    for name in (name for name in last if name in first):
        spell: Callable[[int], str] = in_bytes if name == "read" else "{:,}".format
        before, after = first[name], last[name]
        if before or after or name == "jobs":
            was = tag("span", f"{spell(before)} → ") if before != after else None
            label = _SINGULARS.get(name, name) if after == 1 else name
            trend = "" if before == after else " hq-changed"
            yield tag(
                "span", was, tag("b", spell(after)), " ", tag("small", label), " \u2002", class_=f"hq-figure{trend}"
            )


def lacking(graph: Graph, other: Graph) -> Iterator[Node]:
    """The steps of `graph` that have no match in `other`. Those that only pass rows along are left out."""
    unmatched = Counter(map(_likeness, other.nodes))
    for node in reversed(graph.nodes):
        unmatched[_likeness(node)] -= 1
        if unmatched[_likeness(node)] < 0 and (node.scan or node.kind.family not in _PLUMBING):
            yield node


def _likeness(node: Node) -> tuple[str, ...]:
    # A filter that has moved past a join, or that is on another table, is another filter.
    parents = node.parents if node.kind.family == "filter" else []
    place = [part for parent in parents for part in (parent.gist[:1] if parent.scan else [parent.kind.family])]
    if node.senders and node.stage.reduce_tree:  # A shuffle for a join is not that of a GROUP BY.
        place = [node.stage.reduce_tree.name]
    return (node.kind.title, *node.gist, *place)
