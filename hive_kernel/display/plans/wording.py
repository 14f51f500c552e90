"""What operators and stages are called in the picture, and what each does in plain words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, NamedTuple

from hive_kernel.planner.mapreduce.stages import Attributes, Operator, Stage, StageKind
from hive_kernel.planner.plan import Scan


class Kind(NamedTuple):
    title: str
    family: str  # chooses the icon and the colour
    does: str | None = None
    labels: tuple[str, ...] = ()  # of the attributes that say most in a line


_OPERATORS = {
    "TableScan": Kind("TableScan", "read", "Reads rows from a table's files.", ("alias:",)),
    "Filter Operator": Kind("Filter", "filter", "Keeps the rows for which a condition is true.", ("predicate:",)),
    "Select Operator": Kind("Select", "select", "Picks columns and works out expressions.", ("expressions:",)),
    "Group By Operator": Kind("Group By", "group", "Gives one row for each key, with its aggregates."),
    "Reduce Output Operator": Kind(
        "Reduce Output", "send", "Gives each row a key, and hands it to the shuffle.", ("key expressions:",)
    ),
    "Join Operator": Kind("Join", "join", "Pairs the rows that the shuffle brought together under one key."),
    "Merge Join Operator": Kind("Merge Join", "join", "Pairs the rows of inputs that are sorted by the key."),
    "Map Join Operator": Kind(
        "Map Join", "join", "Looks each row's key up in a hash table of the small side, so nothing is shuffled."
    ),
    "Sorted Merge Bucket Map Join Operator": Kind(
        "Sort-Merge Join", "join", "Reads matching buckets in step, and pairs the rows with equal keys."
    ),
    "HashTable Sink Operator": Kind("HashTable Sink", "send", "Builds the hash table that a map join looks in."),
    "PTF Operator": Kind("Window (PTF)", "group", "Works out window functions over each partition's rows."),
    "Limit": Kind("Limit", "filter", "Stops after a number of rows.", ("Number of rows:",)),
    "Union": Kind("Union", "union", "Passes on the rows of all its inputs."),
    "UDTF Operator": Kind("UDTF", "fork", "Makes any number of rows from each row.", ("function name:",)),
    "Lateral View Forward": Kind("Lateral Forward", "fork", "Sends each row both to a table function and past it."),
    "Lateral View Join Operator": Kind("Lateral Join", "join", "Puts a row beside each row that was made from it."),
    "Transform Operator": Kind("Transform", "select", "Pipes the rows through a script.", ("command:",)),
    "File Output Operator": Kind("File Output", "write", "Writes its rows to files, one for each task."),
    "ListSink": Kind("ListSink", "write", "Hands the rows to the client."),
}
_STAGES = {
    StageKind.JOB: Kind(
        "MapReduce job", "stage", "Mappers read the input, a shuffle deals their rows by key, and reducers finish."
    ),
    StageKind.LOCAL: Kind("local task", "stage", "Runs in the client, before the job that needs it."),
    StageKind.FETCH: Kind("Fetch", "write", "The client reads the rows and shows them."),
    StageKind.MOVE: Kind("Move", "write", "Puts the job's files where they belong."),
    StageKind.STATISTICS: Kind("Statistics", "write", "Saves the counts of rows and files in the metastore."),
    StageKind.CREATE: Kind("Create Table", "write", "Adds the new table to the metastore."),
}
_MAP_ONLY = Kind("map-only job", "stage", "Mappers do all the work, so there is no shuffle and no reducer.")
_GROUPINGS = {
    "hash": ("Partial Group By", "Aggregates the rows that one task sees, in a hash table."),
    "partials": ("Partial Group By", "Merges the partial aggregates that reach one reducer."),
    "partial1": ("Partial Group By", "Aggregates the rows that reach one reducer."),
    "mergepartial": ("Group By", "Merges the mappers' partial aggregates into one row for each key."),
}
_SCAN_OF_A_STAGE = "Reads the temporary files that an earlier job wrote."
SHUFFLE = Kind(
    "Shuffle",
    "shuffle",
    "Sends each row over the network to the reducer that its key hashes to, and sorts it there."
    " The job lasts as long as its busiest reducer.",
)
_QUOTED = r"'(?:[^'\\]|\\.)*'"
_NOISE = re.compile(rf"({_QUOTED})| \(type: (?:[^()]|\([\d, ]*\))*\)|(\bcount\(\))")


def operator_kind(operator: Operator) -> Kind:
    kind = _OPERATORS.get(operator.name) or Kind(operator.name.removesuffix(" Operator"), "select")
    if operator.reads:
        return kind._replace(does=_SCAN_OF_A_STAGE)
    if kind.family == "group" and (grouping := _GROUPINGS.get(str(operator.attributes.get("mode:")))):
        return kind._replace(title=grouping[0], does=grouping[1])
    if operator.name == "Map Join Operator" and "BucketMapJoin:" in {**operator.attributes, **operator.details}:
        return kind._replace(title="Bucket Map Join")
    return kind


def stage_kind(stage: Stage) -> Kind:
    if stage.kind == StageKind.JOB and stage.reduce_tree is None:
        return _MAP_ONLY
    known = (kind for name, kind in _STAGES.items() if name == stage.kind)
    return next(known, Kind(stage.kind.removesuffix(" Operator"), "stage"))


def gist(operator: Operator) -> list[str]:
    """The phrases that tell this operator from others of its kind."""
    attributes, kind = operator.attributes, operator_kind(operator)
    if isinstance(scan := operator.rows, Scan) and kind.family == "read" and not operator.reads:
        return [scan.table.name + ("" if scan.alias == scan.table.name else f" {scan.alias}")]
    if operator.name == "Group By Operator":
        keys = untyped(attributes.get("keys:", ""))
        return [*filter(None, [untyped(attributes.get("aggregations:", "")), keys and f"by {keys}"])]
    if operator.name == "PTF Operator":
        calls = [name for name in found(attributes, "name:") if name != "windowingtablefunction"]
        return [untyped(", ".join(calls))]
    if operator.name == "File Output Operator":
        return found(attributes, "name:")
    if "condition map:" in attributes:
        return [_join_gist(attributes)]
    return [_unwrapped(untyped(attributes[label])) for label in kind.labels if label in attributes]


def destination(stage: Stage) -> list[str]:
    return [*found(stage.attributes, "name:"), *found(stage.attributes, "destination:")]


def untyped(expressions: object) -> str:
    """Without Hive's `(type: int)`, and with `count(*)` as it is written."""
    return _NOISE.sub(lambda match: "count(*)" if match[2] else match[1] or "", str(expressions))


def _unwrapped(condition: str) -> str:
    """Without the brackets around the whole of it."""
    depths = accumulate((letter == "(") - (letter == ")") for letter in re.sub(_QUOTED, "", condition)[:-1])
    return condition[1:-1] if condition.startswith("(") and all(depths) else condition


def found(attributes: Any, label: str) -> list[str]:
    """The text under this label, at any depth."""
    if isinstance(attributes, list):
        return [text for item in attributes for text in found(item, label)]
    if not isinstance(attributes, Mapping):
        return []
    own = [attributes[label]] if isinstance(attributes.get(label), str) else []
    return own + found(list(attributes.values()), label)


def _join_gist(attributes: Attributes) -> str:
    kinds = (condition.partition("Join")[0].strip().lower() for condition in found(attributes, ""))
    kind = ", ".join(dict.fromkeys("full outer" if kind == "outer" else kind for kind in kinds))
    sides = attributes.get("keys:")
    keys = " = ".join(dict.fromkeys(map(untyped, sides.values()))) if isinstance(sides, Mapping) else ""
    return f"{kind} on {keys}".strip() if keys else f"{kind}, with no key"
