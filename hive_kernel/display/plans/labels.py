"""What operators and stages are called in the picture, and what each does in plain words."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from itertools import accumulate
from typing import Any, NamedTuple

from hive_kernel.planner.logical.join_strategy import JoinStrategy
from hive_kernel.planner.stages.graph import EdgeKind, Stage, StageKind, VertexKind
from hive_kernel.planner.stages.operators import Attributes, GroupByMode, Operator, OperatorKind


class Family(StrEnum):
    """Kinds of step that share an icon and a colour. Each value is a CSS class."""

    READ = auto()
    FILTER = auto()
    SELECT = auto()
    GROUP = auto()
    SEND = auto()
    JOIN = auto()
    UNION = auto()
    FORK = auto()
    WRITE = auto()
    STAGE = auto()
    SHUFFLE = auto()
    BROADCAST = auto()
    PRUNING = auto()
    DISK = auto()


class Kind(NamedTuple):
    title: str
    family: Family
    does: str | None = None
    labels: tuple[str, ...] = ()  # of the attributes that go in its summary


_OPERATORS = {
    OperatorKind.TABLE_SCAN: Kind("TableScan", Family.READ, "Reads rows from a table's files.", ("alias:",)),
    OperatorKind.FILTER: Kind(
        "Filter", Family.FILTER, "Keeps the rows for which a condition is true.", ("predicate:",)
    ),
    OperatorKind.SELECT: Kind("Select", Family.SELECT, "Picks columns and computes expressions.", ("expressions:",)),
    OperatorKind.GROUP_BY: Kind("Group By", Family.GROUP, "Gives one row for each key, with its aggregates."),
    OperatorKind.REDUCE_SINK: Kind(
        "Reduce Output", Family.SEND, "Gives each row a key, and hands it to the shuffle.", ("key expressions:",)
    ),
    OperatorKind.JOIN: Kind("Join", Family.JOIN, "Pairs the rows that the shuffle brought together under one key."),
    OperatorKind.MERGE_JOIN: Kind("Merge Join", Family.JOIN, "Pairs the rows of inputs that are sorted by the key."),
    OperatorKind.MAP_JOIN: Kind(
        "Map Join", Family.JOIN, "Looks each row's key up in a hash table of the small side, so nothing is shuffled."
    ),
    OperatorKind.SORT_MERGE_JOIN: Kind(
        "Sort-Merge Join", Family.JOIN, "Reads matching buckets in step, and pairs the rows with equal keys."
    ),
    OperatorKind.HASH_TABLE_SINK: Kind(
        "HashTable Sink", Family.SEND, "Builds the hash table that a map join looks in."
    ),
    OperatorKind.PTF: Kind("Window (PTF)", Family.GROUP, "Computes window functions over each partition's rows."),
    OperatorKind.LIMIT: Kind("Limit", Family.FILTER, "Stops after a number of rows.", ("Number of rows:",)),
    OperatorKind.TOP_N_KEY: Kind(
        "Top N Key", Family.FILTER, "Drops the rows whose keys can no longer be within the LIMIT.", ("keys:",)
    ),
    OperatorKind.PRUNING_EVENT: Kind(
        "Send Keys",
        Family.SEND,
        "Reports the join's keys to the scan that waits for them, which then skips the other partitions.",
        ("Partition key expr:",),
    ),
    OperatorKind.UNION: Kind("Union", Family.UNION, "Passes on the rows of all its inputs."),
    OperatorKind.UDTF: Kind("UDTF", Family.FORK, "Makes any number of rows from each row.", ("function name:",)),
    OperatorKind.LATERAL_VIEW_FORWARD: Kind(
        "Lateral Forward", Family.FORK, "Sends each row both to a table function and past it."
    ),
    OperatorKind.LATERAL_VIEW_JOIN: Kind(
        "Lateral Join", Family.JOIN, "Puts a row beside each row that was made from it."
    ),
    OperatorKind.TRANSFORM: Kind("Transform", Family.SELECT, "Pipes the rows through a script.", ("command:",)),
    OperatorKind.FILE_SINK: Kind("File Output", Family.WRITE, "Writes its rows to files, one for each task."),
    OperatorKind.LIST_SINK: Kind("ListSink", Family.WRITE, "Hands the rows to the client."),
}
_STAGES = {
    StageKind.MAP_REDUCE: Kind(
        "MapReduce job",
        Family.STAGE,
        "Mappers read the input, a shuffle partitions their rows by key, and reducers finish.",
    ),
    StageKind.TEZ: Kind(
        "Tez graph",
        Family.STAGE,
        "One job, with as many shuffles as it needs. Each vertex is a kind of task, and each edge moves rows from one"
        " vertex to the next without writing them to HDFS.",
    ),
    StageKind.LOCAL: Kind("local task", Family.STAGE, "Runs in the client, before the job that needs it."),
    StageKind.FETCH: Kind("Fetch", Family.WRITE, "The client reads the rows and shows them."),
    StageKind.COLLECTION: Kind("Wait for all", Family.STAGE, "Does nothing but wait until all the files are written."),
    StageKind.MOVE: Kind("Move", Family.WRITE, "Puts the job's files where they belong."),
    StageKind.STATISTICS: Kind("Statistics", Family.WRITE, "Saves the counts of rows and files in the metastore."),
    StageKind.CREATE: Kind("Create Table", Family.WRITE, "Adds the new table to the metastore."),
}
_MAP_ONLY = Kind("map-only job", Family.STAGE, "Mappers do all the work, so there is no shuffle and no reducer.")
_GROUPINGS = {
    GroupByMode.HASH: ("Partial Group By", "Aggregates the rows that one task sees, in a hash table."),
    GroupByMode.PARTIALS: ("Partial Group By", "Merges the partial aggregates that reach one reducer."),
    GroupByMode.PARTIAL1: ("Partial Group By", "Aggregates the rows that reach one reducer."),
    GroupByMode.MERGE_PARTIAL: ("Group By", "Merges the mappers' partial aggregates into one row for each key."),
}
_SCAN_OF_A_STAGE = "Reads the temporary files that an earlier job wrote."
_SEND_ON_TEZ = "Gives each row a key, and hands it to the edge that leaves this vertex."
TEMPORARY_FILE = Kind(
    "File Output",
    Family.DISK,
    "Writes its rows to temporary files on HDFS. The next job waits for this one to end, and reads them back.",
)
VERTICES = {
    VertexKind.MAP: Kind(
        "mappers", Family.STAGE, "A vertex whose tasks each read a part of the input, and run these operators on it."
    ),
    VertexKind.REDUCE: Kind(
        "reducers",
        Family.STAGE,
        "A vertex whose tasks each get a share of the rows from an edge. It can send its own rows straight on to"
        " another vertex, which a MapReduce job's reducers cannot.",
    ),
    VertexKind.UNION: Kind(
        "Union",
        Family.UNION,
        "Runs no task, and only names several vertices together. Each of them has its own copy of the operators"
        " after the UNION ALL, and sends its rows on by itself.",
    ),
}
EDGES = {
    EdgeKind.SHUFFLE: Kind(
        "Shuffle",
        Family.SHUFFLE,
        "Sends each row over the network to the reducer that its key hashes to, and sorts it there."
        " The step lasts as long as its busiest reducer.",
    ),
    EdgeKind.UNSORTED_SHUFFLE: Kind(
        "Unsorted Shuffle",
        Family.SHUFFLE,
        "Sends each row over the network to one reducer, as a shuffle does. The next step needs no order, so the"
        " sort is saved.",
    ),
    EdgeKind.CROSS_PRODUCT: Kind(
        "Cross Product",
        Family.SHUFFLE,
        "Cuts each input into parts, and starts a task for each pair of parts, so that every row meets every row of"
        " the other input.",
    ),
    EdgeKind.BROADCAST: Kind(
        "Broadcast",
        Family.BROADCAST,
        "Sends a copy of all the rows to every task of the next vertex, which keeps them in memory. That suits a"
        " small input, and the big one then does not have to move.",
    ),
    EdgeKind.BUCKET: Kind(
        "By Bucket",
        Family.BROADCAST,
        "Sends each row only to the tasks that read the bucket which its key hashes to. So a task keeps one bucket's"
        " share of the small input in memory, and not all of it.",
    ),
    EdgeKind.ONE_TO_ONE: Kind(
        "One to One",
        Family.BROADCAST,
        "Each task hands its rows to one task of the next vertex. They are already divided as that vertex needs.",
    ),
    EdgeKind.PRUNING: Kind(
        "Partition Pruning",
        Family.PRUNING,
        "Dynamic partition pruning. The join keys that this side turns out to have are sent ahead, and the scan of"
        " the other side waits for them. It then reads only the partitions with those keys.",
    ),
}
_EDGE_GISTS = {
    EdgeKind.CROSS_PRODUCT: "each part with each part",
    EdgeKind.BROADCAST: "all rows to every task",
    EdgeKind.BUCKET: "a bucket to each task",
    EdgeKind.ONE_TO_ONE: "each task to one task",
    EdgeKind.PRUNING: "keys pick the partitions",
}
_QUOTED = r"'(?:[^'\\]|\\.)*'"
_STATISTICS = re.compile(r"\bcompute_(?:stats|bit_vector\w*)\(")
_NOISE = re.compile(rf"({_QUOTED})| \(type: (?:[^()]|\([\d, ]*\))*\)|(\bcount\(\))")


def operator_kind(operator: Operator, stage: Stage) -> Kind:
    kind = _OPERATORS.get(operator.kind) or Kind(operator.name.removesuffix(" Operator"), Family.SELECT)
    if operator.reads:
        return kind._replace(does=_SCAN_OF_A_STAGE)
    if operator.kind is OperatorKind.REDUCE_SINK and stage.kind is StageKind.TEZ:
        return kind._replace(does=_SEND_ON_TEZ)
    if operator.mode and (grouping := _GROUPINGS.get(operator.mode)):
        return kind._replace(title=grouping[0], does=grouping[1])
    if operator.strategy is JoinStrategy.BUCKET_MAP:
        return kind._replace(title="Bucket Map Join")
    return kind


def stage_kind(stage: Stage) -> Kind:
    if stage.kind is StageKind.MAP_REDUCE and not stage.roots(VertexKind.REDUCE):
        return _MAP_ONLY
    return _STAGES.get(stage.kind) or Kind(stage.title.removesuffix(" Operator"), Family.STAGE)


def summary(operator: Operator, kind: Kind) -> list[str]:
    """The phrases that distinguish this operator from others of its kind."""
    attributes = operator.attributes
    if scan := operator.scan:
        return [scan.table.name + ("" if scan.alias == scan.table.name else f" {scan.alias}")]
    if operator.kind is OperatorKind.GROUP_BY:
        keys, calls = (without_types(attributes.get(label, "")) for label in ("keys:", "aggregations:"))
        calls = "column statistics" if _STATISTICS.search(calls) else calls
        return [*filter(None, [calls, keys and f"by {keys}"])]
    if operator.kind is OperatorKind.PTF:
        names = [name for name in find_values(attributes, "name:") if name != "windowingtablefunction"]
        return [without_types(", ".join(names))]
    if operator.kind is OperatorKind.FILE_SINK:
        return find_values(attributes, "name:")
    if "condition map:" in attributes:
        return [_join_summary(attributes)]
    return [_unwrapped(without_types(attributes[label])) for label in kind.labels if label in attributes]


def edge_summary(kind: EdgeKind, senders: Sequence[Operator]) -> str:
    if kind in _EDGE_GISTS:
        return _EDGE_GISTS[kind]
    partition_keys = (without_types(each.attributes.get("Map-reduce partition columns:", "")) for each in senders)
    if keys := " = ".join(filter(None, dict.fromkeys(partition_keys))):
        return "at random" if keys == "rand()" else f"by {keys}"
    order = without_types(senders[0].attributes.get("key expressions:", ""))
    return f"sorted by {order}" if order and kind is EdgeKind.SHUFFLE else ""


def destination(stage: Stage) -> list[str]:
    return [*find_values(stage.attributes, "name:"), *find_values(stage.attributes, "destination:")]


def without_types(expressions: object) -> str:
    """Without Hive's `(type: int)`, and with `count(*)` as it is written."""
    return _NOISE.sub(lambda match: "count(*)" if match[2] else match[1] or "", str(expressions))


def _unwrapped(condition: str) -> str:
    """Without the brackets around the whole of it."""
    depths = accumulate((letter == "(") - (letter == ")") for letter in re.sub(_QUOTED, "", condition)[:-1])
    return condition[1:-1] if condition.startswith("(") and all(depths) else condition


def find_values(attributes: Any, label: str) -> list[str]:
    """The text under this label, at any depth."""
    if isinstance(attributes, list):
        return [text for item in attributes for text in find_values(item, label)]
    if not isinstance(attributes, Mapping):
        return []
    own = [attributes[label]] if isinstance(attributes.get(label), str) else []
    return own + find_values(list(attributes.values()), label)


def _join_summary(attributes: Attributes) -> str:
    kinds = (condition.partition("Join")[0].strip().lower() for condition in find_values(attributes, ""))
    kind = ", ".join(dict.fromkeys("full outer" if kind == "outer" else kind for kind in kinds))
    sides = attributes.get("keys:")
    keys = " = ".join(dict.fromkeys(map(without_types, sides.values()))) if isinstance(sides, Mapping) else ""
    return f"{kind} on {keys}".strip() if keys else f"{kind}, with no key"
