"""Indented lines as a tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hive_kernel.remote.plans.document import MAX_DEPTH, UnreadablePlanError, too_deep

REPEAT = "Please refer to the previous "


@dataclass(eq=False)
class Line:
    text: str
    indent: int
    children: list[Line] = field(default_factory=list)
    # What Hive did not indent: the rest of a string that holds a line break, or a log's other entries.
    loose: list[str] = field(default_factory=list)

    @property
    def whole(self) -> str:
        return "\n".join([self.text, *self.loose])

    def walk(self) -> Iterator[Line]:
        yield self
        for child in self.children:
            yield from child.walk()


def outline(text: str, heading: re.Pattern[str], min_indent: int) -> list[Line]:
    """The headings, each with what is indented below it. Text before the first and after the last is left out."""
    headings: list[Line] = []
    path: list[Line] = []
    loose: list[str] = []
    for raw in filter(str.strip, text.split("\n")):
        own = raw.strip()
        # The short text hangs an arrow to the left of an operator's inputs, and puts a space before a repeat.
        line = Line(own, len(raw) - len(raw.lstrip()) + own.startswith("<-") - own.startswith(REPEAT))
        if heading.match(raw):
            headings.append(line)
            path, loose = [line], []
        elif line.indent < min_indent or not path:
            loose.append(own)
        else:
            path[-1].loose, loose = loose, []
            while len(path) > 1 and path[-1].indent >= line.indent:
                path.pop()
            path[-1].children.append(line)
            path.append(line)
            if len(path) > MAX_DEPTH:
                raise too_deep()
    if not any(each.children for each in headings):
        raise UnreadablePlanError("its stages are missing, or have lost their indentation")
    if len({each.text for each in headings}) < len(headings):
        raise UnreadablePlanError("it has two stages of one name")
    return headings
