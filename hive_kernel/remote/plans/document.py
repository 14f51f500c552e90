"""The document that EXPLAIN FORMATTED prints, to which every form of a plan is brought."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from hive_kernel.core.errors import ParseError
from hive_kernel.planner.stages.operators import Attributes

MAX_DEPTH = 200

DEPENDENCIES, PLANS = "STAGE DEPENDENCIES", "STAGE PLANS"
DEPENDS_ON, CONSISTS_OF, BACKUP = "DEPENDENT STAGES", "CONDITIONAL CHILD TASKS", "BACKUP STAGE"
EDGES, VERTICES = "Edges:", "Vertices:"
MAP_TREE, REDUCE_TREE, FETCH_TREE = "Map Operator Tree:", "Reduce Operator Tree:", "Processor Tree:"
LOCAL_TREES = "Alias -> Map Local Operator Tree:"
# The further trees of a vertex that merges sorted inputs.
MERGED = "Join:"
CHILDREN, IDENTITY, TARGET, INPUT_VERTICES = "children", "OperatorId:", "outputname:", "input vertices:"

_PARENT = re.compile(r"(?:^|,)([^,(]+) \((\w+)\)")


class UnreadablePlanError(Exception):
    """A plan that cannot be drawn. The message completes "It is shown as text, since"."""


def too_deep() -> UnreadablePlanError:
    return UnreadablePlanError(f"it nests more than {MAX_DEPTH} deep")


def parse_json(text: str) -> Attributes:
    try:
        document = json.JSONDecoder(strict=False).raw_decode(text)[0]
    except (ValueError, RecursionError) as error:
        hint = "Paste all that EXPLAIN FORMATTED printed, with no line broken."
        raise ParseError(f"the plan is not whole JSON: {error}", hint=hint) from None
    return mapping(normalize(document), "stages")


def normalize(value: Any, depth: int = MAX_DEPTH) -> Any:
    """JSON in the form of our own attributes: text, mappings and lists of mappings."""
    if not depth:
        raise too_deep()
    if isinstance(value, dict):
        return {normalize(label, depth): normalize(inner, depth - 1) for label, inner in value.items()}
    if not isinstance(value, list):
        return (value if isinstance(value, str) else json.dumps(value)).encode(errors="replace").decode()
    items = [normalize(item, depth - 1) for item in value]
    if items and all(isinstance(item, str) for item in items):
        return ", ".join(items)
    return [item if isinstance(item, dict) else {"": item} for item in items]


def parse_edges(line: str) -> dict[str, list[Attributes]]:
    """`Reducer 2 <- Map 1 (SIMPLE_EDGE), Map 3 (SIMPLE_EDGE)`. Nothing, for any other line."""
    vertex, _, parents = line.partition(" <- ")
    found: list[Attributes] = [{"parent": name.strip(), "type": type_} for name, type_ in _PARENT.findall(parents)]
    return {vertex: found} if found else {}


def add(attributes: dict[str, Any], label: str, value: Any) -> None:
    """Text may repeat a label, and both values are kept."""
    if label in attributes:
        label = f"{label} ({len(attributes)})"
    attributes[label] = value


def mapping(value: Any, what: str) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise UnreadablePlanError(f"it has no {what} in the form that Hive gives")
    return value


def listed(value: Any) -> list[Any]:
    """Hive leaves out the brackets round a list of one."""
    return value if isinstance(value, list) else [value]


def labelled(value: Any, what: str) -> tuple[str, Mapping[str, Any]]:
    """The name and the body of {"name": {...}}."""
    name, body = next(iter(mapping(value, what).items()), ("", None))
    return name, mapping(body, what)
