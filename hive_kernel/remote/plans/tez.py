"""A Tez stage. Hive lists its edges from vertex to vertex, and ours go from operator to operator."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from hive_kernel.planner.logical.join_strategy import JoinStrategy
from hive_kernel.planner.stages.graph import Edge, EdgeKind, Stage, StageKind, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Attributes, Operator, OperatorKind, walk
from hive_kernel.remote.plans import document as doc
from hive_kernel.remote.plans.operators import Trees

MAX_VERTICES = 1000
_MEMBERSHIP = "CONTAINS"
_EDGE_KINDS = {kind.value: kind for kind in EdgeKind}
_TREES = {doc.MAP_TREE: VertexKind.MAP, doc.REDUCE_TREE: VertexKind.REDUCE}
_TYPE = re.compile(r"\(type: ([^()]*)")
_KEY = re.compile(r"KEY\.\w+ \(type: ([^()]*)")
_CALL = re.compile(r"(?:^|, )(\w+\((?:DISTINCT )?)")


class _Link(NamedTuple):
    """An edge whose sender is yet to be chosen among its vertex's reduce sinks."""

    kind: EdgeKind
    target: Vertex
    receiver: Operator


def tez_stage(name: str, body: dict[str, Any]) -> Stage:
    described = doc.mapping(body.pop(doc.VERTICES, None), "vertices")
    if len(described) > MAX_VERTICES:
        raise doc.UnreadablePlanError(f"it has more than {MAX_VERTICES:,} vertices")
    details = {each: dict(doc.mapping(described[each], "vertices")) for each in sorted(described, key=_number)}
    vertices = {each: _vertex(each, rest) for each, rest in details.items()}
    parents = _parents(doc.mapping(body.pop(doc.EDGES, {}), "edges"), vertices)
    before = {vertex: [*vertex.members, *(parent for parent, _ in parents[vertex])] for vertex in vertices.values()}
    try:
        ordered = list(TopologicalSorter(before).static_order())
    except CycleError:
        raise doc.UnreadablePlanError("its vertices wait for one another") from None
    attributes = {**body, **{each: rest for each, rest in details.items() if rest}}
    return Stage(StageKind.TEZ, name, ordered, [*_edges(parents), *_pruning_edges(vertices)], attributes=attributes)


def _number(vertex: str) -> tuple[int, str]:
    """Sorts `Map 10` after `Reducer 9`, which is the order in which Hive made them."""
    digits = vertex.rpartition(" ")[2]
    return len(digits), digits


def _vertex(name: str, body: dict[str, Any]) -> Vertex:
    """Takes the trees out of `body`."""
    tree, trees = next((label for label in _TREES if label in body), None), Trees()
    if tree is None:
        return Vertex(VertexKind.UNION, [], name=name)
    roots = trees.roots(body.pop(tree))
    merged = [doc.mapping(each, "vertices").get(tree, []) for each in doc.listed(body.pop(doc.MERGED, []))]
    joins = [each for each in walk(roots) if each.kind is OperatorKind.MERGE_JOIN]
    sides = [root for each in merged for root in Trees().roots(each)]
    for last in [each for each in walk(sides) if not each.children]:
        last.children = joins[:1]
    for join in joins if _TREES[tree] is VertexKind.MAP else ():
        join.strategy = JoinStrategy.SORT_MERGE
    if not roots:
        raise doc.UnreadablePlanError(f"{name} has no operators")
    return Vertex(_TREES[tree], [*sides, *roots], name=name)


def _parents(edges: Attributes, vertices: Mapping[str, Vertex]) -> dict[Vertex, list[tuple[Vertex, EdgeKind]]]:
    """Each vertex's inputs. Unions get their members, which Hive lists as edges too."""
    parents: dict[Vertex, list[tuple[Vertex, EdgeKind]]] = {vertex: [] for vertex in vertices.values()}
    for name in sorted(edges, key=_number):
        for edge in doc.listed(edges[name]):
            parent, type_ = (str(doc.mapping(edge, "edges").get(key)) for key in ("parent", "type"))
            if missing := next((each for each in (name, parent) if each not in vertices), None):
                raise doc.UnreadablePlanError(f"an edge names {missing}, which is not in it")
            if type_ == _MEMBERSHIP and vertices[name].roots and not vertices[parent].roots:
                vertices[parent].members.append(vertices[name])
            elif type_ in _EDGE_KINDS and vertices[name].roots:
                parents[vertices[name]].append((vertices[parent], _EDGE_KINDS[type_]))
            else:
                raise doc.UnreadablePlanError(f"the {type_} from {parent} to {name} is of no known kind")
    if empty := next((each for each in vertices.values() if not (each.roots or each.members)), None):
        raise doc.UnreadablePlanError(f"{empty.name} has no operators")
    return parents


def _edges(parents: Mapping[Vertex, Sequence[tuple[Vertex, EdgeKind]]]) -> Iterator[Edge]:
    links: dict[Vertex, list[_Link]] = {}
    for vertex, inputs in parents.items():
        for (parent, kind), receiver in zip(inputs, _receivers(vertex, inputs), strict=True):
            for source in parent.members or [parent]:
                links.setdefault(source, []).append(_Link(kind, vertex, receiver))
    # The edge tells a bucket map join. The short text may call a plain one so too.
    by_bucket = {link.receiver for outgoing in links.values() for link in outgoing if link.kind is EdgeKind.BUCKET}
    for join in walk([root for vertex in parents for root in vertex.roots]):
        if join.kind is OperatorKind.MAP_JOIN:
            join.strategy = JoinStrategy.BUCKET_MAP if join in by_bucket else JoinStrategy.MAP
    for source, outgoing in links.items():
        yield from _with_senders(source, outgoing)


def _receivers(vertex: Vertex, inputs: Sequence[tuple[Vertex, EdgeKind]]) -> Iterator[Operator]:
    """A map join names the vertices that fill its hash tables. Other rows go to the root that fits them best."""
    tables = [(name, operator) for operator in walk(vertex.roots) for name in _input_vertices(operator)]
    unfed = vertex.roots[::-1]
    for parent, kind in inputs:
        table = next((each for each in tables if each[0] == parent.name), None)
        if table and kind is not EdgeKind.SHUFFLE:
            tables.remove(table)
            yield table[1]
        else:
            roots = unfed or vertex.roots
            sinks = _sinks(parent.members[0] if parent.members else parent)
            root = max(roots, key=lambda root: max(_fit(*each, _Link(kind, vertex, root)) for each in sinks.items()))
            unfed = [each for each in unfed if each is not root]
            yield root


def _sinks(vertex: Vertex) -> dict[Operator, Operator]:
    """Each reduce sink, and the operator that feeds it."""
    feeders = {child: operator for operator in walk(vertex.roots) for child in operator.children}
    sinks = {each: feeders.get(each, each) for each in walk(vertex.roots) if each.kind is OperatorKind.REDUCE_SINK}
    if not sinks:
        raise doc.UnreadablePlanError(f"{vertex.name} sends rows, but has no operator that does so")
    return sinks


def _input_vertices(operator: Operator) -> list[Any]:
    names = operator.attributes.get(doc.INPUT_VERTICES)
    return list(names.values()) if isinstance(names, dict) else []


def _with_senders(source: Vertex, links: Sequence[_Link]) -> Iterator[Edge]:
    """The best fits first, and then in order. A sink serves a second edge only when none is left."""
    sinks = _sinks(source)
    fits = {(at, sink): _fit(sink, sinks[sink], link) for at, link in enumerate(links) for sink in sinks}
    best = sorted(fits, key=fits.__getitem__, reverse=True)
    senders: dict[int, Operator] = {}
    for at, sink in best:
        if at not in senders and sink not in senders.values():
            senders[at] = sink
    for at, sink in best:
        senders.setdefault(at, sink)
    yield from (Edge(link.kind, senders[at], link.receiver) for at, link in enumerate(links))


def _fit(sink: Operator, feeder: Operator, link: _Link) -> tuple[bool, ...]:
    """The long text does not say where a sink sends. Then its keys and aggregates have to match the receiver's."""
    sent, wanted = str(sink.attributes.get("key expressions:", "")), link.receiver.attributes
    keys = wanted.get("keys:")
    calls = [_CALL.findall(str(each.get("aggregations:", ""))) for each in (feeder.attributes, wanted)]
    return (
        sink.attributes.get(doc.TARGET) == link.target.name,
        not calls[1] or calls[0] == calls[1],
        sent in keys.values() if isinstance(keys, dict) else sent == keys or _same_key_types(sent, wanted),
        (feeder.kind is OperatorKind.GROUP_BY) == (link.receiver.kind is OperatorKind.GROUP_BY),
    )


def _same_key_types(sent: str, receiver: Attributes) -> bool:
    received = _KEY.findall(str(receiver.get("keys:") or receiver.get("expressions:")))
    return sorted(_TYPE.findall(sent)) == sorted(received)


def _pruning_edges(vertices: Mapping[str, Vertex]) -> Iterator[Edge]:
    for operator in walk([root for vertex in vertices.values() for root in vertex.roots]):
        if (target := vertices.get(str(operator.attributes.get("Target Vertex:")))) and target.roots:
            yield Edge(EdgeKind.PRUNING, operator, target.roots[-1])
