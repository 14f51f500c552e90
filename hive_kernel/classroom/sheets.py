"""Finding and parsing sheets of exercises. The name `5.1` is of a shipped lesson, and `week3.1` is in `week3.md`."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from hive_kernel.classroom.checks import Check, find_check, nearest_phrase
from hive_kernel.classroom.model import PYTHON, SQL, Block, Exercise, Passage, Sheet, SheetError
from hive_kernel.core.errors import HiveError, did_you_mean
from hive_kernel.core.settings.catalog import VERSION
from hive_kernel.core.versions import Version

_LISTING = "%exercise lists the lessons."

_HIVE_LINE = re.compile(r"^Hive: *(\S+) *$", re.MULTILINE)
_HEADING = re.compile(r"([\w-]+)\.\s+(.+)")
_PARTS = ("setup", "variant", "hints", "checks", "compare", "solution", "mistake")
_SHARED = ("setup", "variant")
_SECRET = ("solution", "mistake", "variant")
_LABELS = {"": SQL, "sql": SQL, "hql": SQL, "hive": SQL, "hiveql": SQL, "python": PYTHON}
# Code is matched too, so that what looks like a comment inside it is passed over.
_CODE_OR_COMMENT = re.compile(r"(?ms)^[ >]*(```+|~~~+).*?^[ >]*\1|(`+)[^\n]*?\2|(?P<comment><!--.*?(?:-->|\Z))")
_LISTS = ("bullet_list", "ordered_list")

# HTML in a sheet stays text.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MAX_HEADING_LEVEL = 3


@cache
def lessons() -> dict[str, Path]:
    """The shipped sheets, by their lessons' numbers."""
    paths = sorted(Path(__file__).with_name("lessons").glob("*.md"))
    return {str(int(path.name[:2])): path for path in paths}


def sheet_path(name: str) -> Path:
    if name in lessons():
        return lessons()[name]
    return Path(name if name.endswith(".md") else f"{name}.md").absolute()


def find_sheet(name: str) -> Sheet:
    path = sheet_path(name)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        if name.isdecimal():
            raise SheetError(f"There is no lesson {name}", hint=_LISTING) from None
        raise SheetError(f"There is no file {path}", hint=f"Put the sheet there. {_LISTING}") from None
    except UnicodeDecodeError:
        raise SheetError(f"{path} is not in UTF-8", hint="Save it again with that encoding.") from None
    except OSError as error:
        raise SheetError(f"{path} cannot be read: {error.strerror}") from None
    return _parsed(path, name if name in lessons() else path.stem, text)


def find_exercise(name: str) -> Exercise:
    sheet_name, _, number = name.rpartition(".")
    if not sheet_name:
        hint = f"Write 5.1 for the first of lesson 5, or week3.1 for the first in week3.md. {_LISTING}"
        raise SheetError(f"{name or 'Nothing'} is not the name of an exercise", hint=hint)
    sheet = find_sheet(sheet_name)
    if number not in sheet.exercises:
        names = ", ".join(exercise.name for exercise in sheet.exercises.values())
        raise SheetError(f"There is no exercise {name}", hint=f"That sheet has {names}.")
    return sheet.exercises[number]


def full_name(exercise: Exercise) -> str:
    """A name that finds it from any working directory."""
    return f"{exercise.path}.{exercise.name.rpartition('.')[2]}"


def names_sheet(name: str) -> bool:
    return name.endswith(".md") or "." not in Path(name).name


def exercises_named(name: str) -> list[Exercise]:
    """One exercise, or all of a sheet's."""
    return list(find_sheet(name).exercises.values()) if names_sheet(name) else [find_exercise(name)]


@lru_cache(maxsize=64)
def _parsed(path: Path, name: str, text: str) -> Sheet:
    """Until its text changes a sheet has the same exercises, whose solutions need not be run again."""
    return SheetReader(path, name).read(text)


# Parsing a sheet's Markdown into exercises.


class SheetReader:
    def __init__(self, path: Path, name: str) -> None:
        self._path = path
        self._name = name
        self._choice: tuple[Block, ...] = ()  # the whole sheet's

    def read(self, text: str) -> Sheet:
        sections = sections_of(_CODE_OR_COMMENT.sub(self._without_comment, text))
        for section in sections:
            self._refuse_buried_parts(section)
            self._require_closed_fences(section)
        starts = [at for at, section in enumerate(sections) if section.level == 2]
        if not starts:
            raise self._fault(1, "there is no exercise", "Each starts with a heading: ## 1. Its title")
        shared = self._parts([each for each in sections[: starts[0]] if each.level == 3], _SHARED)
        exercises: dict[str, Exercise] = {}
        self._choice = self._choice_of_hive([each for each in sections[: starts[0]] if each.level != 3])
        for start, stop in zip(starts, [*starts[1:], len(sections)], strict=True):
            number, exercise = self._exercise(sections[start], sections[start + 1 : stop], shared)
            if number in exercises:
                raise self._fault(exercise.line, f"line {exercises[number].line} has exercise {number} too")
            exercises[number] = exercise
        title = next((section.heading for section in sections if section.level == 1), self._name)
        return Sheet(self._name, title, exercises, _handout(sections))

    def _exercise(
        self, head: Section, rest: Sequence[Section], shared: dict[str, list[Section]]
    ) -> tuple[str, Exercise]:
        if not (heading := _HEADING.fullmatch(head.heading)):
            is_part = head.heading.lower() in _PARTS
            hint = f"Write ### {head.heading}" if is_part else f"Write, for instance, ## 1. {head.heading}"
            raise self._fault(head.line, "an exercise's heading has a number, a point and a title", hint)
        if not head.nodes:
            raise self._fault(head.line, "there is no question under this heading")
        parts = self._parts(rest, _PARTS)
        return heading[1], Exercise(
            name=f"{self._name}.{heading[1]}",
            title=heading[2],
            path=self._path,
            line=head.line,
            question=head.text(),
            hints=tuple(text for text, _ in self._items(parts["hints"])),
            setup=(self._choice_of_hive([head]) or self._choice)
            + self._passage(shared["setup"] + parts["setup"]).blocks,
            variant=self._passage(shared["variant"] + parts["variant"]),
            solution=self._passage(parts["solution"]),
            compare=self._passage(parts["compare"]).blocks,
            checks=tuple(self._check(*item) for item in self._items(parts["checks"])),
            mistakes=tuple(self._passage([section]) for section in parts["mistake"]),
        )

    def _choice_of_hive(self, sections: Sequence[Section]) -> tuple[Block, ...]:
        """A line such as `Hive: 4` becomes the first statement of the setup."""
        for section in sections:
            if line := _HIVE_LINE.search(section.text([node for node in section.nodes if node.type == "paragraph"])):
                try:
                    return (Block(SQL, f"SET {VERSION}={Version.named(line[1])};\n", section.line),)
                except HiveError as error:
                    raise self._fault(section.line, error.message, error.hint) from None
        return ()

    def _parts(self, sections: Sequence[Section], allowed: Sequence[str]) -> dict[str, list[Section]]:
        parts: dict[str, list[Section]] = {name: [] for name in allowed}
        for section in sections:
            name = section.heading.lower()
            if section.level != 3 or name not in parts:
                names = [f"### {each.title()}" for each in allowed]
                guess = did_you_mean(f"### {name}", names) or f"Here a heading is one of {', '.join(names)}."
                raise self._fault(section.line, f"{section.heading} is not a part that can come here", guess)
            if parts[name] and name != "mistake":
                raise self._fault(section.line, f"line {parts[name][0].line} has {section.heading} too")
            parts[name].append(section)
        return parts

    def _passage(self, sections: Sequence[Section]) -> Passage:
        blocks, prose = list[Block](), []
        for section in sections:
            if not (fences := [node for node in section.nodes if node.type == "fence"]):
                hint = "Put its statements between a line ```sql and a line ```."
                raise self._fault(section.line, f"{section.heading} has no block of code", hint)
            blocks += map(self._block, fences)
            prose.append(section.text([node for node in section.nodes if node.type != "fence"]))
        return Passage(tuple(blocks), "\n\n".join(prose).strip())

    def _block(self, fence: SyntaxTreeNode) -> Block:
        info = fence.info.strip()
        if (label := info if info.startswith("/") else _LABELS.get(info.lower())) is None:
            hint = "Write ```sql, ```python, or the path of a file to make, as in ```/data/pets.csv"
            raise self._fault(line_of(fence), f"a block cannot be of the kind {info}", hint)
        return Block(label, fence.content, line_of(fence) + 1, self._path.parent)

    def _items(self, sections: Sequence[Section]) -> Iterator[tuple[str, int]]:
        for section in sections:
            for node in section.nodes:
                if node.type not in _LISTS:
                    hint = "Start each with a dash or a number, and indent its further lines."
                    raise self._fault(line_of(node), f"{section.heading} takes only a list", hint)
                yield from ((section.item_text(item), line_of(item)) for item in node.children)

    def _check(self, text: str, line: int) -> Check:
        if (check := find_check(text)) is None:
            raise self._fault(line, f'"{text}" is not a check', f'The nearest is "{nearest_phrase(text)}".')
        return check

    def _without_comment(self, match: re.Match[str]) -> str:
        """A comment is the teacher's own note. Its line breaks stay, so that other lines keep their numbers."""
        if not match["comment"]:
            return match[0]
        if not match[0].endswith("-->"):
            line = match.string.count("\n", 0, match.start()) + 1
            raise self._fault(line, "this comment is not closed", "End it with -->")
        return "\n" * match[0].count("\n")

    def _refuse_buried_parts(self, section: Section) -> None:
        """Under a smaller heading, a solution would be shown as part of the question."""
        for heading in (each for node in section.nodes for each in node.walk() if each.type == "heading"):
            if (name := heading.children[0].content.strip("*_:. ").lower().removesuffix("s")) in _SECRET:
                hint = f"Write ### {name.title()} at the start of a line."
                raise self._fault(line_of(heading), f"this heading does not start the {name}", hint)

    def _require_closed_fences(self, section: Section) -> None:
        """Markdown lets a fence run on to the next one's end, which would swallow whole exercises."""
        for fence in (node for node in section.nodes if node.type == "fence"):
            last = section.text([fence]).split("\n")[1:][-1:]
            if not "".join(last).strip().startswith(fence.markup) or f"\n{fence.markup}" in fence.content:
                raise self._fault(line_of(fence), "this block is not closed", f"End it with {fence.markup}")

    def _fault(self, line: int, message: str, hint: str | None = None) -> SheetError:
        return SheetError(f"{self._path}, line {line}: {message}", hint=hint)


def _handout(sections: Sequence[Section]) -> str:
    kept = (each for each in sections if not (each.level == 3 and each.heading.lower() in _SECRET))
    texts = (text for each in kept for text in (f"{'#' * each.level} {each.heading}".strip(), each.text()))
    return "\n\n".join(filter(None, texts)) + "\n"


# Splitting a Markdown file at its headings.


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
        if node.type == "heading" and (level := int(node.tag[1])) <= _MAX_HEADING_LEVEL:
            sections.append(Section(level, node.children[0].content, line_of(node), lines))
        else:
            sections[-1].nodes.append(node)
    return sections
