"""An exercise as the learner sees it: the question, its hints, its solution, and lists of exercises."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup

from hive_kernel.classroom.checks import Check
from hive_kernel.classroom.judging import Grade
from hive_kernel.classroom.model import Block, Exercise, Sheet
from hive_kernel.classroom.outline import MARKDOWN
from hive_kernel.display.markup import Content, joined, tag, visible
from hive_kernel.display.outputs import Output
from hive_kernel.display.tables import table, text_table
from hive_kernel.display.theme import themed

_FILE_LINES = 8


def card(*parts: Output) -> Output:
    """Each part's HTML is one or more `div`s, which get rules between them."""
    html = tag("div", (part.html for part in parts), class_="hq-exercise")
    return Output(themed(html, styles=("table", "exercise")), "\n\n".join(part.text for part in parts))


def prose(markdown: str) -> Markup:
    return Markup(MARKDOWN.render(visible(markdown)))


def inline(markdown: str) -> Markup:
    return Markup(MARKDOWN.renderInline(visible(markdown)))


def folded(summary: Content, *content: Content, is_open: bool = False) -> Markup:
    return tag("details", tag("summary", summary), content, open="" if is_open else None)


def listed(block: Block) -> Markup:
    """Code whole, and the start of a file under its path."""
    lines = block.text.rstrip("\n").split("\n")
    if not block.is_file:
        return tag("pre", "\n".join(lines))
    shown = lines[:_FILE_LINES] + ["…"] * (len(lines) > _FILE_LINES)
    return joined([tag("small", block.label), tag("pre", "\n".join(shown))])


def question(exercise: Exercise, hints_given: int, *, with_checks: bool) -> Output:
    files = [block for block in exercise.setup if block.is_file]
    code = [block for block in exercise.setup if not block.is_file]
    checks = exercise.checks if with_checks else ()
    html = tag(
        "div",
        _title(f"Exercise {exercise.name}", exercise.title),
        prose(exercise.question),
        map(listed, files),
        _requirements(checks) if checks else None,
        _code("What is set up for you", code),
        _code("The query that checks your work", exercise.compare),
        _hints(exercise, 1, hints_given),
    )
    lines = [f"Exercise {exercise.name}: {exercise.title}", exercise.question]
    lines += [f"{block.label if block.is_file else 'Setup'}:\n{block.text.rstrip()}" for block in exercise.setup]
    return Output(html, "\n".join([*lines, *(f"- {check.text}" for check in checks)]))


def remark(markdown: str) -> Output:
    return Output(tag("div", tag("small", inline(markdown))), markdown)


def hints(exercise: Exercise, count: int) -> Output:
    """The first so many."""
    total, given = len(exercise.hints), list(enumerate(exercise.hints[:count], 1))
    html = joined(tag("div", _title(f"Hint {number} of {total}"), prose(text)) for number, text in given)
    return Output(html, "\n".join(f"Hint {number} of {total}: {text}" for number, text in given))


def solution(exercise: Exercise) -> Output:
    blocks, comment = exercise.solution
    html = tag("div", _title(f"Solution to {exercise.name}", exercise.title), map(listed, blocks), prose(comment))
    return Output(html, "\n".join([*(block.text for block in blocks), comment]).rstrip())


def contents(sheet: Sheet, grades: Mapping[str, Grade]) -> Output:
    rows = [(each.name, each.title, grades.get(each.name, "")) for each in sheet.exercises.values()]
    return _listing(("exercise", sheet.title, "your last answer"), rows)


def overview(sheets: Iterable[Sheet], grades: Mapping[str, Grade]) -> Output:
    def progress(sheet: Sheet) -> str:
        right = sum(grades.get(each.name) == Grade.RIGHT for each in sheet.exercises.values())
        return f"{right} of {len(sheet.exercises)}"

    return _listing(("lesson", "topic", "right"), [(each.name, each.title, progress(each)) for each in sheets])


def _listing(names: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Output:
    rows = [tuple(cell or " " for cell in row) for row in rows]
    body = (tag("tr", (tag("td", cell) for cell in row)) for row in rows)
    return Output(tag("div", table((tag("th", name) for name in names), body)), text_table(names, rows))


def _title(label: str, title: str = "") -> Markup:
    return tag("div", tag("span", label, " ", class_="hq-number"), tag("b", inline(title)))


def _requirements(checks: Iterable[Check]) -> Markup:
    items = (tag("li", inline(check.text)) for check in checks)
    return joined([tag("small", "Requirements"), tag("ul", items, class_="hq-requirements")])


def _code(summary: str, blocks: Sequence[Block]) -> Markup | None:
    return folded(summary, map(listed, blocks)) if blocks else None


def _hints(exercise: Exercise, number: int, given: int) -> Markup | None:
    """Each holds the next, so they open one at a time, with no kernel and on GitHub too."""
    if number > len(exercise.hints):
        return None
    return folded(
        f"Hint {number} of {len(exercise.hints)}",
        tag("div", prose(exercise.hints[number - 1]), class_="hq-hint"),
        _hints(exercise, number + 1, given),
        is_open=number <= given,
    )
