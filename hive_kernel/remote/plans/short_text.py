"""What a plain EXPLAIN prints on Tez. It starts at the result, and each line's inputs are indented below it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from hive_kernel.planner.stages.graph import StageKind
from hive_kernel.planner.stages.operators import Attributes, OperatorKind
from hive_kernel.remote.plans import document as doc
from hive_kernel.remote.plans.outline import REPEAT, Line, outline
from hive_kernel.sql.tokens import IN_QUOTES

_ARROW = rf"(?:<- ?)?(?P<repeat>{REPEAT})?"
_STAGE = re.compile(rf"{_ARROW}(?P<name>Stage-\d+)(?:\((?:{doc.CONSISTS_OF}: (?P<options>.*)|CONDITIONAL)\))?\s*$")
_VERTEX = re.compile(rf"{_ARROW}(?P<name>(?:Map|Reducer|Union) \d+)(?: \[\w+\])?(?: (?P<mode>[a-z ,]+))?")
_OPERATOR = re.compile(rf"{_ARROW}(?P<name>[A-Z][\w -]*) \[(?P<id>[A-Z_]+_\d+)\](?: \((?P<estimate>.*)\))?")
_ESTIMATE = re.compile(r"rows=(\S+) width=(\S+)")
_SCANNED = re.compile(r"(?P<database>\w+)@(?P<table>[^,]+),(?P<alias>[^,]*),?(?P<rest>.*)", re.DOTALL)
# The comma before a label, or else something in quotes, which may look like one.
_SEPARATOR = re.compile(rf"{IN_QUOTES}|(,)(?=[A-Za-z][A-Za-z -]*:)")
_CONDITION = re.compile(r"\((Inner|Outer|(?:Left|Right|Full) \w+|Anti|Unique)\)")
_INPUT = re.compile(r"\b(?:[A-Z_]+_|Union )\d+\.")
_LIST_SINK = {OperatorKind.LIST_SINK.value: {doc.IDENTITY: "LIST_SINK"}}  # which a fetch ends in, unprinted
_LONG_LABELS = {"Output:": "outputColumnNames:", "PartitionCols:": "Map-reduce partition columns:"}


def parse_short_text(text: str) -> Attributes:
    edges = map(doc.parse_edges, text.split("\n"))
    reader = _Reader({vertex: parents for each in edges for vertex, parents in each.items()})
    for stage in outline(text, _STAGE, min_indent=2):
        reader.stage(stage)
    return {doc.DEPENDENCIES: reader.dependencies, doc.PLANS: reader.works}


@dataclass
class _Stage:
    """What has been read of one stage."""

    after: list[str] = field(default_factory=list)
    vertices: dict[str, dict[str, Any]] = field(default_factory=dict)
    operators: dict[str, dict[str, Any]] = field(default_factory=dict)  # each one's body, by its id


class _Reader:
    def __init__(self, edges: Attributes) -> None:
        self._edges = edges
        self.dependencies: dict[str, Attributes] = {}
        self.works: dict[str, Attributes] = {}

    def stage(self, line: Line) -> str:
        heading = _STAGE.match(line.text)
        assert heading
        if not heading["repeat"]:
            stage = _Stage()
            self.works[heading["name"]] = self._work(line, stage)
            # An alternative is listed below the stage that chooses it, which is not a dependency.
            after = [name for name in stage.after if heading["name"] not in self._options_of(name)]
            self.dependencies[heading["name"]] = {
                doc.DEPENDS_ON: ", ".join(after),
                doc.CONSISTS_OF: heading["options"] or "",
            }
        return heading["name"]

    def _options_of(self, name: str) -> list[str]:
        return str(self.dependencies.get(name, {}).get(doc.CONSISTS_OF, "")).split(", ")

    def _work(self, line: Line, stage: _Stage) -> Attributes:
        body: dict[str, Any] = {}
        if any(_VERTEX.fullmatch(child.text) for child in line.children):
            self._below(line, stage, body, vertex="")
            edges = {name: self._edges[name] for name in stage.vertices if name in self._edges}
            return {StageKind.TEZ.value: {**body, doc.EDGES: edges, doc.VERTICES: stage.vertices}}
        if not line.children or _STAGE.match(line.children[0].text):
            self._below(line, stage, body, vertex="")
            return {"Stage": body}
        work, *others = line.children
        label, brace, rest = work.text.partition("{")
        if brace:
            body |= facts if isinstance(facts := _value(brace + rest), dict) else {facts: ""}
        sink = _LIST_SINK if label == StageKind.FETCH.value else None
        self._below(Line(label, 0, [*work.children, *others], work.loose), stage, body, "", sink)
        if trees := stage.vertices.get("", {}).get(doc.MAP_TREE):
            body[doc.FETCH_TREE if sink else doc.MAP_TREE] = trees
        return {label: body}

    def _below(
        self, line: Line, stage: _Stage, body: dict[str, Any], vertex: str, consumer: Attributes | None = None
    ) -> list[dict[str, Any]]:
        """Read what is indented below a line into `body`, and give the operators among it, which feed `consumer`."""
        inputs = []
        body.update(dict.fromkeys(line.loose, ""))
        for child in line.children:
            if _STAGE.match(child.text):
                stage.after.append(self.stage(child))
            elif heading := _VERTEX.fullmatch(child.text):
                self._vertex(child, heading, stage, receiver=vertex)
                if not child.text.startswith("<-"):
                    vertex = heading["name"]  # A last vertex stands beside its operators.
                elif consumer and OperatorKind.MAP_JOIN.value in consumer:
                    doc.add(body.setdefault(doc.INPUT_VERTICES, {}), "from", heading["name"])
            elif heading := _OPERATOR.fullmatch(child.text):
                inputs.append(operator := self._operator(child, heading, stage, vertex))
                operator[doc.CHILDREN] += [consumer] if consumer else []
            else:
                for label, value in _attributes(child.whole):
                    doc.add(body, label, value)
                inputs += self._below(Line("", 0, child.children), stage, body, vertex, consumer)
        return inputs

    def _vertex(self, line: Line, heading: re.Match[str], stage: _Stage, receiver: str) -> None:
        name = heading["name"]
        body = stage.vertices.setdefault(name, {})
        if heading["mode"]:
            body["Execution mode:"] = heading["mode"]
        # A union's members send to what the union does.
        for output in self._below(line, stage, body, receiver if name.startswith("Union") else name):
            output.setdefault(doc.TARGET, receiver)

    def _operator(self, line: Line, heading: re.Match[str], stage: _Stage, vertex: str) -> dict[str, Any]:
        identity = heading["id"]
        # A reduce sink is printed under the name of what it does, such as SHUFFLE or BROADCAST.
        name = OperatorKind.REDUCE_SINK.value if identity.startswith("RS_") else heading["name"]
        if body := stage.operators.get(identity):
            # What follows a lateral view may be printed again, above its other branch.
            self._below(line, stage, {}, vertex, {name: body})
            return body
        if heading["repeat"]:
            raise doc.UnreadablePlanError(f"it refers to {identity}, which is not in it")
        body = {doc.IDENTITY: identity, doc.CHILDREN: []}
        if name != heading["name"]:
            body["sends by:"] = heading["name"]
        if heading["estimate"]:
            body["Statistics:"] = _ESTIMATE.sub(r"Num rows: \1 Row width: \2", heading["estimate"])
        if not self._below(line, stage, body, vertex, {name: body}):
            tree = doc.REDUCE_TREE if vertex.startswith("Reducer") else doc.MAP_TREE
            stage.vertices.setdefault(vertex, {}).setdefault(tree, []).append({name: body})
        stage.operators[identity] = body
        return body


def _attributes(text: str) -> Iterator[tuple[str, Any]]:
    """A line of `label:value,label:value`, under the labels that the long text has."""
    if scanned := _SCANNED.fullmatch(text):
        yield from ((f"{label}:", scanned[label]) for label in ("alias", "database", "table"))
        text = scanned["rest"]
    commas = [found.start() for found in _SEPARATOR.finditer(text) if found[1]]
    for start, end in zip([-1, *commas], [*commas, len(text)], strict=True):
        label, colon, value = text[start + 1 : end].partition(":")
        if label == "Conds":
            yield from _join_attributes(value)
        if label:
            yield _LONG_LABELS.get(label + colon, label + colon), _value(value)


def _value(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        if text.startswith(('["', "{")):
            return doc.normalize(json.loads(text))
    return text


def _join_attributes(text: str) -> Iterator[tuple[str, Any]]:
    """From `RS_3._col0=RS_6._col1(Inner)`."""
    if kinds := _CONDITION.findall(text):
        yield "condition map:", [{"": f"{kind} Join"} for kind in kinds]
        sides = _INPUT.split(_CONDITION.split(text)[0])[1:]
        yield "keys:", {str(at): side.removesuffix("=") for at, side in enumerate(sides)}
