"""What a plain EXPLAIN prints on MapReduce, and on Tez with hive.explain.user=false."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from hive_kernel.planner.stages.operators import Attributes, OperatorKind
from hive_kernel.remote.plans import document as doc
from hive_kernel.remote.plans.outline import Line, outline

_STAGE = re.compile(r" {2}Stage: ")
_DEPENDENCY = re.compile(r"^ {2}(Stage-\d+)(?: (.*))?$", re.MULTILINE)
_FACTS = {doc.DEPENDS_ON: "depends on stages:", doc.BACKUP: "has a backup stage:", doc.CONSISTS_OF: "consists of"}
_OPERATOR = re.compile(r"[A-Z][A-Za-z -]*")
_ATTRIBUTE = re.compile(r"(\d+|[^\d:][^:]*:)(?: (.*))?", re.DOTALL)
_TREES = (doc.MAP_TREE, doc.REDUCE_TREE, doc.FETCH_TREE)
# What follows one of these is printed again for each of its inputs.
_MEETING_POINTS = (OperatorKind.UNION.value, "Mux Operator")


def parse_long_text(text: str) -> Attributes:
    stages = outline(text, _STAGE, min_indent=4)
    dependencies = _DEPENDENCY.finditer(text)
    return {
        doc.DEPENDENCIES: {line[1]: _facts(line[2] or "") for line in dependencies},
        doc.PLANS: {stage.text.removeprefix("Stage: "): _attributes(stage.children) for stage in stages},
    }


def _facts(text: str) -> Attributes:
    found = {fact: re.search(rf"{phrase} ((?:Stage-\d+(?:, )?)+)", text) for fact, phrase in _FACTS.items()}
    return {fact: names[1] for fact, names in found.items() if names}


def _attributes(lines: Sequence[Line]) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for line in lines:
        label, value = _attribute(line)
        if label in _TREES and label in attributes:  # The main tree comes last.
            attributes.setdefault(doc.MERGED, []).append({label: attributes.pop(label)})
        doc.add(attributes, label, value)
    return attributes


def _attribute(line: Line) -> tuple[str, Any]:
    if line.text in _TREES:
        return line.text, [_operator(root, line) for root in line.children]
    if line.text == doc.LOCAL_TREES:
        return line.text, {alias.text: [_operator(root, alias) for root in alias.children] for alias in line.children}
    if line.text == doc.EDGES:
        edges = [doc.parse_edges(child.text) for child in line.children]
        if not all(edges):
            raise doc.UnreadablePlanError("it has no edges in the form that Hive gives")
        return line.text, {vertex: parents for each in edges for vertex, parents in each.items()}
    if line.text == "condition map:":
        return line.text, [{"": child.whole} for child in line.children]
    pair = _ATTRIBUTE.fullmatch(line.whole)
    if pair and not line.children:
        return pair[1], pair[2] or ""
    return line.text, {**dict.fromkeys(line.loose, ""), **_attributes(line.children)}


def _operator(line: Line, branching: Line) -> Attributes:
    """`branching` is where the nearest lateral view above it starts."""
    body = {
        **dict.fromkeys(line.loose, ""),
        **_attributes([child for child in line.children if not _OPERATOR.fullmatch(child.text)]),
    }
    if line.text == OperatorKind.LATERAL_VIEW_FORWARD.value:
        branching = line
    elif line.text == OperatorKind.LATERAL_VIEW_JOIN.value:
        body[doc.IDENTITY] = str(id(branching))
    elif line.text in _MEETING_POINTS:
        body[doc.IDENTITY] = "\n".join(each.text for each in line.walk())
    body[doc.CHILDREN] = [_operator(child, branching) for child in line.children if _OPERATOR.fullmatch(child.text)]
    return {line.text: body}
