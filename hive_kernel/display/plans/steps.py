"""The steps of a counted plan that have rows, each with a name, and the tasks that run them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from hive_kernel.commands.plan_rows import task_name
from hive_kernel.core.errors import HiveError
from hive_kernel.core.wording import first_few
from hive_kernel.display.plans.graph import Graph, Node
from hive_kernel.executor.profiling import Profile
from hive_kernel.planner.logical.nodes import scans_of
from hive_kernel.planner.logical.splits import Split
from hive_kernel.planner.stages.graph import StageKind, VertexKind
from hive_kernel.planner.stages.operators import Operator, OperatorKind
from hive_kernel.planner.stages.wiring import Feed

_RESULT = "Result"


class Step(NamedTuple):
    name: str  # unique in its plan: a table's, or as in "Filter 2"
    node: Node
    operator: Operator | None  # None for an edge

    @property
    def in_a_sentence(self) -> str:
        return "the result" if self.name == _RESULT else self.name

    @property
    def givers(self) -> Sequence[Operator]:
        return [self.operator] if self.operator else self.node.senders


class Steps:
    def __init__(self, graph: Graph, profile: Profile) -> None:
        self.graph, self.profile, self.wiring = graph, profile, profile.wiring
        self.named = {name: Step(name, node, _operator_of(node)) for node, name in step_names(graph).items()}
        self.of = {step.operator: step for step in self.named.values() if step.operator}
        self.tables = [step for step in self.named.values() if step.node.scan]
        senders = {feed.sender for feeds in self.wiring.feeds.values() for feed in feeds}
        self.ends = [step for operator, step in self.of.items() if operator not in senders and _is_output(operator)]

    @property
    def result(self) -> Step:
        """Or what the statement writes."""
        return self.named.get(_RESULT) or self.ends[0]

    def like(self, name: str) -> Step | None:
        """The step of this name or alias, or else the first of its kind."""
        wanted, steps = name.lower(), list(self.named.values())
        same = [step for step in steps if step.name == name] or [step for step in steps if step.name.lower() == wanted]
        aliased = [step for step in steps if step.node.scan and step.node.scan.alias == wanted]
        kind = [step for step in steps if _title(step.node).lower() in (wanted, _unnumbered(wanted))]
        return next(iter([*same, *aliased, *kind]), None)

    def require(self, name: str) -> Step:
        if step := self.like(name):
            return step
        raise HiveError(f"The plan has no step {name}", hint=f"Its steps are {', '.join(self.named)}.")

    def at(self, node: Node) -> Step | None:
        """A stage or a vertex stands for its first step."""
        inside = [node] if node.is_step else [node, *self.graph.box_of[node].nodes]
        return next((step for step in self.named.values() if step.node in inside), None)

    def arrivals(self, edge: Step) -> list[tuple[Operator, Feed]]:
        """The operators that an edge brings rows to. A pruning edge brings its keys to none."""
        receivers = [each.receiver for each in edge.node.stage.edges if each.sender in edge.node.senders]
        here = [each for each in dict.fromkeys(receivers) if edge.node.vertex in (None, self.wiring.vertices[each])]
        return [(each, feed) for each in here for feed in self.wiring.feeds[each] if feed.sender in edge.node.senders]

    def in_order(self) -> list[Step]:
        """Each after those that give it rows, and one input's steps before the next input's."""
        edges = [step for step in self.named.values() if not step.operator]
        ordered: dict[str, Step] = {}

        def visit(operator: Operator) -> None:
            if (step := self.of[operator]).name not in ordered:
                senders = [feed.sender for feed in self.wiring.feeds[operator]]
                for sender in senders:
                    visit(sender)
                ordered.update({edge.name: edge for edge in edges if set(edge.givers) & set(senders)})
                ordered[step.name] = step

        for step in [*self.ends, *self.of.values()]:
            visit(step.givers[0])
        return list((ordered | self.named).values())

    def source_of(self, operator: Operator) -> str:
        """The tables that its rows come from."""
        scans = list(scans_of(operator.rows)) if operator.rows else []
        # A table that is read twice goes by its alias.
        names = [scan.table.name if scan.table.name in self.named else scan.alias for scan in scans]
        return first_few(list(dict.fromkeys(names)), 2) or self.of[operator].name

    def task_noun(self, operator: Operator) -> str:
        return task_name(self.wiring.vertices[operator])

    def task_count(self, operator: Operator) -> int:
        return len(operator.counted.rows_by_task) if operator.counted else 1

    def tasks(self, operator: Operator, numbers: Iterable[int]) -> str:
        """As in "mappers 0, 2"."""
        noun, listed = self.task_noun(operator), list(map(str, sorted(set(numbers))))
        if self.wiring.stages[operator].kind in (StageKind.FETCH, StageKind.LOCAL):
            return f"the {noun}"
        return f"{noun}{'s' * (len(listed) > 1)} {first_few(listed, 6)}"

    def reading(self, operator: Operator, task: int) -> str:
        """The files and bytes of a mapper. A sort-merge join reads its other inputs beside those."""
        mappers = self.wiring.vertices[operator].mappers
        if not mappers or task >= len(mappers.splits) or operator in self.wiring.side_inputs:
            return ""
        return first_few(list(map(_describe_split, _merged(mappers.splits[task]))), 2)


def step_names(graph: Graph) -> dict[Node, str]:
    titles = {node: _title(node) for node in graph.nodes if node.edge or _operator_of(node)}
    uses, seen, names = Counter(titles.values()), Counter[str](), {}
    for node, title in titles.items():
        seen[title] += 1
        names[node] = f"{title} {seen[title]}" if uses[title] > 1 else title
    return names


def _operator_of(node: Node) -> Operator | None:
    """A fetch that only hands on a job's rows is drawn as one box."""
    roots = node.stage.roots(VertexKind.CLIENT) if node.stage.kind is StageKind.FETCH else []
    return roots[0] if roots and not any(root.children for root in roots) else node.operator


def _title(node: Node) -> str:
    if (operator := _operator_of(node)) and operator.kind is OperatorKind.LIST_SINK:
        return _RESULT
    return node.scan.table.name if node.scan else node.kind.title


def _unnumbered(name: str) -> str:
    title, _, number = name.rpartition(" ")
    return title if number.isdecimal() else name


def _is_output(operator: Operator) -> bool:
    return operator.kind in (OperatorKind.LIST_SINK, OperatorKind.FILE_SINK)


def _merged(splits: Sequence[Split]) -> list[Split]:
    """Parts of a file that follow each other, as one."""
    merged = list(splits[:1])
    for split in splits[1:]:
        last = merged[-1]
        if (last.location, last.start + last.length) == (split.location, split.start):
            merged[-1] = last._replace(length=last.length + split.length)
        else:
            merged.append(split)
    return merged


def _describe_split(split: Split) -> str:
    *folders, file = PurePosixPath(split.location).parts
    name = "/".join([*(folder for folder in folders if "=" in folder), file])
    return f"bytes {split.start:,}–{split.start + split.length - 1:,} of {name}" if split.length else f"{name} (empty)"
