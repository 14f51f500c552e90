"""Cutting a Markdown file at its headings."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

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
