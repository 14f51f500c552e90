"""What a sheet of exercises holds."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from hive_kernel.classroom.checks.phrases import Check
from hive_kernel.core.errors import HiveError

SQL, PYTHON = "sql", "python"


class SheetError(HiveError):
    """A sheet that cannot be found, read or run."""

    kind = "Exercise:"


class Block(NamedTuple):
    """Fenced text: `sql` or `python` to run, or the contents of the file at a path in `dfs/`."""

    label: str
    text: str
    line: int = 1

    @property
    def is_file(self) -> bool:
        return self.label.startswith("/")


class Passage(NamedTuple):
    """A section's blocks, and the Markdown around them."""

    blocks: tuple[Block, ...] = ()
    prose: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Exercise:
    name: str  # with its sheet's, as in 5.1
    title: str
    path: Path
    line: int
    question: str
    hints: tuple[str, ...]
    setup: tuple[Block, ...]
    variant: Passage
    solution: Passage  # empty in a handout
    # What is run after an answer, for its rows to be compared in place of the answer's own.
    compare: tuple[Block, ...]
    checks: tuple[Check, ...]
    mistakes: tuple[Passage, ...]

    def checks_on(self, *, varied: bool) -> list[Check]:
        """A count of partitions or of rows shuffled is true only of the data that it was written for."""
        return [check for check in self.checks if check.is_about_rows or not varied]

    def fault(self, message: str, hint: str | None = None) -> SheetError:
        return SheetError(f"{self.path}, line {self.line}: {message}", hint=hint)


class Sheet(NamedTuple):
    name: str
    title: str
    exercises: Mapping[str, Exercise]  # by the part of the name after the sheet's
    # The file without what would give its answers away.
    handout: str


# Cutting a Markdown file at its headings.

# HTML in a sheet stays text.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_DEEPEST = 3


@dataclass
class Section:
    """A heading and what follows it, up to the next. What comes before the first has level 0."""

    level: int
    heading: str
    line: int
    lines: Sequence[str]  # of the whole file
    nodes: list[SyntaxTreeNode] = field(default_factory=list)

    def text(self, nodes: Sequence[SyntaxTreeNode] | None = None) -> str:
        """The Markdown of these nodes, or of all."""
        return "\n\n".join(map(self._source, self.nodes if nodes is None else nodes))

    def item_text(self, item: SyntaxTreeNode) -> str:
        """A list item's Markdown, without its bullet or number."""
        source = self._source(item)
        width = source.index(item.markup) + len(item.markup)
        first, _, rest = source[width:].partition("\n")
        return f"{first.strip()}\n{textwrap.dedent(rest)}".strip()

    def _source(self, node: SyntaxTreeNode) -> str:
        assert node.map
        return "\n".join(self.lines[slice(*node.map)]).rstrip()


def line_of(node: SyntaxTreeNode) -> int:
    assert node.map
    return node.map[0] + 1


def sections_of(text: str) -> list[Section]:
    lines = text.split("\n")
    sections = [Section(0, "", 1, lines)]
    for node in SyntaxTreeNode(MARKDOWN.parse(text)).children:
        if node.type == "heading" and (level := int(node.tag[1])) <= _DEEPEST:
            sections.append(Section(level, node.children[0].content, line_of(node), lines))
        else:
            sections[-1].nodes.append(node)
    return sections
