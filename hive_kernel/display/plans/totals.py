"""A plan's totals, and how two plans differ: in their totals, in their steps, and in what Tez saves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from enum import Enum
from itertools import permutations

from markupsafe import Markup

from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.display.markup import tag
from hive_kernel.display.plans.graph import Graph, Node
from hive_kernel.display.plans.labels import Family
from hive_kernel.planner.stages.graph import StageKind, Vertex, VertexKind

_PASS_THROUGH = (Family.STAGE, Family.READ, Family.SELECT, Family.SEND, Family.WRITE, Family.DISK)


class Total(Enum):
    """Each value is the words for one, and for several."""

    JOBS = "job", "jobs"
    VERTICES = "vertex", "vertices"
    TEMPORARY_FILES = "write between jobs", "writes between jobs"
    SHUFFLES = "shuffle", "shuffles"
    MAPPERS = "mapper", "mappers"
    REDUCERS = "reducer", "reducers"
    BYTES_READ = "read", "read"
    PARTITIONS_READ = "partition read", "partitions read"
    ROWS_SHUFFLED = "row shuffled", "rows shuffled"
    BUSIEST_REDUCER = "on the busiest reducer", "on the busiest reducer"
    BYTES_SPILLED = "spilled to disk here", "spilled to disk here"


def totals(graph: Graph) -> dict[Total, int]:
    """Only those that are known: a cluster's plan has no sizes, and rows are known once they are counted."""
    scans = [scan for node in graph.nodes if (scan := node.scan)]
    found: dict[Total, int] = {}
    if all(stage.kind is not StageKind.OTHER for stage in graph.boxes if stage.vertices):
        found[Total.JOBS] = sum(stage.kind in (StageKind.MAP_REDUCE, StageKind.TEZ) for stage in graph.boxes)
        if graph.is_on_tez:
            found[Total.VERTICES] = sum(bool(vertex.roots) for vertex in _tez_vertices(graph))
        found[Total.TEMPORARY_FILES] = len(graph.temporary_files)
        found[Total.SHUFFLES] = len(graph.shuffles)
    if graph.explanation.question:
        # Until a run, nothing tells how many mappers read the files between two jobs.
        maps = [vertex for stage in graph.boxes for vertex in stage.vertices if vertex.kind is VertexKind.MAP]
        if all(vertex.mappers for vertex in maps):
            found[Total.MAPPERS] = sum(vertex.mappers.number for vertex in maps if vertex.mappers)
        found[Total.REDUCERS] = sum(node.reducers.number for node in graph.shuffles if node.reducers)
        found[Total.BYTES_READ] = sum(scan.size for scan in scans)
    if any(scan.partitions or scan.skipped_partitions for scan in scans):
        found[Total.PARTITIONS_READ] = sum(len(scan.partitions) for scan in scans)
    if any(node.rows is not None for node in graph.nodes):
        loads = [max(node.loads.rows_by_reducer) for node in graph.shuffles if node.loads]
        found[Total.ROWS_SHUFFLED] = sum(node.rows or 0 for node in graph.shuffles)
        found[Total.BUSIEST_REDUCER] = max(loads, default=0)
        counts = (node.operator.counted for node in graph.nodes if node.operator)
        found[Total.BYTES_SPILLED] = sum(each.spilled_bytes for each in counts if each)
    return found


def _tez_vertices(graph: Graph) -> Iterator[Vertex]:
    return (vertex for stage in graph.boxes if stage.kind is StageKind.TEZ for vertex in stage.vertices)


def figures(graphs: Sequence[Graph]) -> Iterator[Markup]:
    """Each total; where two plans differ in it, as `before → after`."""
    first, last = totals(graphs[0]), totals(graphs[-1])
    for total in (total for total in last if total in first):
        as_text: Callable[[int], str] = in_bytes if total in (Total.BYTES_READ, Total.BYTES_SPILLED) else "{:,}".format
        before, after = first[total], last[total]
        if before or after or total is Total.JOBS:
            was = tag("span", f"{as_text(before)} → ") if before != after else None
            label = tag("small", total.value[after != 1])
            trend = "" if before == after else " hq-changed"
            yield tag("span", was, tag("b", as_text(after)), " ", label, " \u2002", class_=f"hq-figure{trend}")


def _is_beside_tez(graph: Graph, other: Graph) -> bool:
    """Whether this is a statement's MapReduce plan, and the other is the same statement's on Tez."""
    ours, theirs = (each.explanation.question for each in (graph, other))
    is_same = ours is not None and theirs is not None and ours.explain.text.split() == theirs.explain.text.split()
    return is_same and other.is_on_tez and not graph.is_on_tez


def savings(graphs: Sequence[Graph]) -> Markup | None:
    jobs = next((graph for graph, other in permutations(graphs, 2) if _is_beside_tez(graph, other)), None)
    if jobs is None:
        return None
    if not (files := jobs.temporary_files):
        return tag("p", "No job writes rows for another here, so Tez has no write to save.", class_="hq-saved")
    amount = ". Count the rows to see how much that is"
    if all(node.rows is not None for node in files):
        rows, size = sum(node.rows or 0 for node in files), sum(node.written or 0 for node in files)
        amount = f": {counted(rows, 'row')}, about {in_bytes(size)}"
    saved = tag("b", f"Tez saves {counted(len(files), 'write')} to HDFS")
    why = "A job leaves its rows there for the next to read back; a vertex sends them on."
    return tag("p", saved, f"{amount}. {why}", class_="hq-saved")


def marks_of(graph: Graph, other: Graph, word: str) -> dict[Node, str]:
    """Between two engines nearly every step differs a little, so only what Tez saves is marked."""
    if _is_beside_tez(graph, other):
        return dict.fromkeys(graph.temporary_files, "Tez saves this")
    return {} if _is_beside_tez(other, graph) else dict.fromkeys(unmatched_nodes(graph, other), word)


def unmatched_nodes(graph: Graph, other: Graph) -> Iterator[Node]:
    """The steps of `graph` that have no match in `other`. Those that only pass rows along are left out."""
    unmatched = Counter(map(_match_key, other.nodes))
    for node in reversed(graph.nodes):
        unmatched[_match_key(node)] -= 1
        if unmatched[_match_key(node)] < 0 and (node.scan or node.kind.family not in _PASS_THROUGH):
            yield node


def _match_key(node: Node) -> tuple[Hashable, ...]:
    # A filter that has moved past a join, or that is on another table, is another filter.
    parents = node.parents if node.kind.family is Family.FILTER else []
    places = [parent.scan.alias if parent.scan else parent.kind.family for parent in parents]
    # A shuffle for a join is not that of a GROUP BY.
    receivers = [root.kind for root in node.target.roots] if node.target else []
    # Vertices are numbered anew in each plan.
    summary = node.summary if node.is_step else ()
    return (node.kind.title, *summary, *places, *receivers)
