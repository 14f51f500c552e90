"""What a learner sees of an exercise: its question, hints and solution, and the verdict on an answer."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from markupsafe import Markup

from hive_kernel.classroom.attempts import is_blank
from hive_kernel.classroom.checks import Check
from hive_kernel.classroom.judging import Grade, Round, Verdict, added_rows, judge
from hive_kernel.classroom.model import SQL, Block, Exercise, Sheet, SheetError
from hive_kernel.classroom.progress import read_grades, record_grade
from hive_kernel.classroom.sheets import MARKDOWN, find_exercise, find_sheet, lessons, names_sheet
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.wording import counted
from hive_kernel.display.markup import Content, joined, tag, visible
from hive_kernel.display.outputs import Output
from hive_kernel.display.tables import (
    Row,
    failure,
    footer,
    notices,
    printed_rows,
    table,
    text_table,
    typed_table,
    value,
)
from hive_kernel.display.theme import themed

_MISPLACED_MAGIC = re.compile(r"(?m)^(%hint|%solution|%%hive)\b")

_FILE_LINES = 8

_DIFFERENT_ROWS = 6
_OWN_ROWS = 20
_TABLE_NOT_FOUND = 10001
_SHADES = {Grade.RIGHT: "hq-right", Grade.UNCHECKED: None}
_CHECK_SYMBOLS = {True: ("✓", "hq-met"), False: ("✗", "hq-unmet"), None: ("○", None)}
_ON_ITS_OWN = (
    "An answer runs on a fresh copy of the samples. It sees no table or setting from another cell, "
    "so put all that it needs in this one."
)


class Learner:
    """One learner's way through the exercises. Their grades are in the warehouse, and their hints only here."""

    def __init__(self) -> None:
        self._hints_given = Counter[str]()
        self._current = ""

    def browse(self, name: str, warehouse: Path) -> Output:
        """The lessons, a sheet's exercises, or one question."""
        if not name:
            lists = overview(map(find_sheet, lessons()), read_grades(warehouse))
            return card(lists, remark("`%exercise 5` lists the exercises of lesson 5."))
        if names_sheet(name):
            sheet = find_sheet(name)
            first = f"{name.removesuffix('.md')}.{next(iter(sheet.exercises))}"
            return card(contents(sheet, read_grades(warehouse)), _how_to_answer(first))
        return card(self._question(self._turn_to(name), with_checks=True), _how_to_answer(name))

    def answer(self, name: str, script: str, caller: Environment) -> Output:
        """The question, with the verdict on the lines under a magic's own."""
        exercise = self._turn_to(name)
        if is_blank(script):
            invitation = remark("Write your answer in this cell, under its first line, and run it again.")
            return card(self._question(exercise, with_checks=True), invitation)
        if misplaced := _MISPLACED_MAGIC.search(script):
            advice = remark(f"`{misplaced[1]}` cannot go inside an answer. Use it in a cell of its own.")
            return card(self._question(exercise, with_checks=True), advice)
        verdict = judge(exercise, [Block(SQL, script, line=2)], caller)
        shown = self._question(exercise, with_checks=verdict.grade == Grade.ERROR)
        feedback = _feedback(exercise, verdict, has_settings=bool(caller.settings.changed))
        try:
            record_grade(caller.warehouse.folder, exercise.name, verdict.grade)
        except OSError as error:
            return card(shown, feedback, remark(f"Your progress could not be saved: {error.strerror}."))
        return card(shown, feedback)

    def hint(self, name: str) -> Output:
        """Those so far, and the next."""
        exercise = self._turn_to(name or self._current)
        self._hints_given[exercise.name] += 1
        given = self._hints_given[exercise.name]
        parts = [hints(exercise, given)] if exercise.hints else []
        if given >= len(exercise.hints):
            last_resort = f" `%solution {self._current}` shows an answer." if exercise.solution.blocks else ""
            parts.append(remark(f"There are no more hints.{last_resort}"))
        return card(*parts)

    def solution(self, name: str) -> Output:
        exercise = self._turn_to(name or self._current)
        if not exercise.solution.blocks:
            return card(remark("This sheet was handed out without its solutions."))
        return card(solution(exercise))

    def _turn_to(self, name: str) -> Exercise:
        if not name:
            raise SheetError("No exercise is named", hint="Put its name on this line, such as 5.1.")
        exercise = find_exercise(name)
        self._current = name
        return exercise

    def _question(self, exercise: Exercise, *, with_checks: bool) -> Output:
        return question(exercise, self._hints_given[exercise.name], with_checks=with_checks)


def _how_to_answer(name: str) -> Output:
    return remark(f"To answer, start a cell with `%%exercise {name}` and write under that line.")


# Showing a question, its hints, its solution, and lists of exercises.


def card(*parts: Output) -> Output:
    """Each part's HTML is one or more `div`s, which get rules between them."""
    html = tag("div", (part.html for part in parts), class_="hq-exercise")
    return Output(themed(html, styles=("table", "exercise")), "\n\n".join(part.text for part in parts))


def prose(markdown: str) -> Markup:
    return Markup(MARKDOWN.render(visible(markdown)))


def inline(markdown: str) -> Markup:
    return Markup(MARKDOWN.renderInline(visible(markdown)))


def collapsible(summary: Content, *content: Content, is_open: bool = False) -> Markup:
    return tag("details", tag("summary", summary), content, open="" if is_open else None)


def block_html(block: Block) -> Markup:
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
        map(block_html, files),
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
    """The first `count` hints."""
    total, given = len(exercise.hints), list(enumerate(exercise.hints[:count], 1))
    html = joined(tag("div", _title(f"Hint {number} of {total}"), prose(text)) for number, text in given)
    return Output(html, "\n".join(f"Hint {number} of {total}: {text}" for number, text in given))


def solution(exercise: Exercise) -> Output:
    blocks, comment = exercise.solution
    html = tag("div", _title(f"Solution to {exercise.name}", exercise.title), map(block_html, blocks), prose(comment))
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
    return collapsible(summary, map(block_html, blocks)) if blocks else None


def _hints(exercise: Exercise, number: int, given: int) -> Markup | None:
    """Each holds the next, so they open one at a time, with no kernel and on GitHub too."""
    if number > len(exercise.hints):
        return None
    return collapsible(
        f"Hint {number} of {len(exercise.hints)}",
        tag("div", prose(exercise.hints[number - 1]), class_="hq-hint"),
        _hints(exercise, number + 1, given),
        is_open=number <= given,
    )


# Showing a verdict.


def _feedback(exercise: Exercise, verdict: Verdict, *, has_settings: bool) -> Output:
    """`has_settings` is whether the learner has changed any, which they may expect the answer to have."""
    first, last = verdict.first, verdict.last
    parts = [
        _error(last),
        _different_rows(last),
        _checklist(last if last.unmet else first),
        _comment(exercise, verdict),
        _reminder(last, has_settings),
        _variant(last.exercise) if verdict.grade == Grade.FRAGILE else None,
        _own_rows(first.outcome.rows, is_open=verdict.grade != Grade.FRAGILE and not first.difference),
    ]
    shown = [part for part in parts if part and part.html]
    lead, rest = _headline(verdict)
    banner = tag("div", tag("b", lead), " ", rest, class_=_SHADES.get(verdict.grade, "hq-wrong"))
    details = tag("div", (part.html for part in shown)) if shown else None
    lines = [f"{lead} {rest}", *(part.text for part in shown if part.text)]
    return Output(joined([banner, details]), "\n".join(lines))


def _headline(verdict: Verdict) -> tuple[str, str]:
    if verdict.grade == Grade.RIGHT:
        return "✓ Right.", "It holds on a variant of the data too." if verdict.on_variant else ""
    if verdict.grade == Grade.UNCHECKED:
        return "It runs.", "This sheet has no solutions, so the rows are judged only when it is graded."
    if verdict.grade == Grade.FRAGILE:
        return ("✗ Nearly.", f"It is right on this data, but not on a variant of it: {_shortfall(verdict.last)}.")
    shortfall = _shortfall(verdict.last)
    return "✗ Not yet.", f"{shortfall[0].upper()}{shortfall[1:]}."


def _shortfall(failed: Round) -> str:
    missing, extra, mismatch = failed.difference
    if failed.outcome.error:
        return "the query that checks your work fails" if failed.outcome.is_compared else "a statement fails"
    if mismatch:
        return mismatch
    if missing or extra:
        lacking = f"{counted(len(missing), 'row')} {_is(missing)} missing" if missing else None
        surplus = f"{counted(len(extra), 'row')} {_is(extra)} extra" if extra else None
        return " and ".join(filter(None, [lacking, surplus]))
    unmet = f"{counted(len(failed.unmet), 'requirement')} {_is(failed.unmet)} not met"
    return f"the rows are right, but {unmet}" if failed.wanted else unmet


def _is(things: Sequence[object]) -> str:
    return "is" if len(things) == 1 else "are"


def _error(run: Round) -> Output | None:
    return Output(failure(error), str(error)) if (error := run.outcome.error) else None


def _comment(exercise: Exercise, verdict: Verdict) -> Output:
    """The teacher's words where there are any, since a notice would often say the same."""
    words = exercise.solution.prose if verdict.grade == Grade.RIGHT else verdict.advice
    if words:
        return Output(tag("div", prose(words), class_="hq-advice"), words)
    given = [] if verdict.grade == Grade.RIGHT else verdict.last.outcome.notices
    return Output(notices(given), "\n".join(map(str, given)))


def _reminder(run: Round, has_settings: bool) -> Output | None:
    error = None if run.outcome.is_compared else run.outcome.error
    lacks_a_table = error and error.code == _TABLE_NOT_FOUND
    may_lack_a_setting = has_settings and (error or run.unmet)
    return Output(footer(_ON_ITS_OWN), _ON_ITS_OWN) if lacks_a_table or may_lack_a_setting else None


def _different_rows(run: Round) -> Output | None:
    given, wanted = run.outcome.rows, run.wanted
    if not (given and wanted and (run.difference.missing or run.difference.extra)):
        return None
    sides = (("missing", wanted, run.difference.missing), ("extra", given, run.difference.extra))
    rows = [(word, row) for word, result, places in sides for row in _rows_at(result, places[:_DIFFERENT_ROWS])]
    aligns = ["right" if column.type.is_numeric else None for column in wanted.columns]
    headings = [tag("th", name, align=align) for name, align in zip(wanted.names, aligns, strict=True)]
    body = (
        tag(
            "tr",
            tag("td", tag("small", word)),
            (tag("td", value(cell), align=align) for cell, align in zip(row, aligns, strict=True)),
            class_=f"hq-{word}",
        )
        for word, row in rows
    )
    unseen = [f"{len(places) - _DIFFERENT_ROWS:,} more {word}" for word, _, places in sides if places[_DIFFERENT_ROWS:]]
    more = f"and {', '.join(unseen)}" if unseen else ""
    text = text_table([" ", *wanted.names], [(word, *row) for word, row in rows])
    html = joined([table([tag("th"), headings], body), footer(more) if more else None])
    return Output(html, f"{text}\n{more}".rstrip())


def _checklist(run: Round) -> Output | None:
    items, lines = [], []
    for check, (met, seen) in run.findings:
        (mark, colour), instead = _CHECK_SYMBOLS[met], f": {seen}" if met is False else ""
        items.append(tag("div", tag("b", mark, class_=colour), " ", inline(check.text), instead))
        lines.append(f"{mark} {check.text}{instead}")
    return Output(tag("div", items, class_="hq-checks"), "\n".join(lines)) if items else None


def _variant(exercise: Exercise) -> Output:
    additions = [
        [tag("p", "More rows in ", tag("code", name), ":"), _table(result, _rows_at(result, places[:_OWN_ROWS]))]
        for name, (result, places) in added_rows(exercise).items()
    ]
    own = [prose(exercise.variant.prose), map(block_html, exercise.variant.blocks)]
    return Output(collapsible("How the variant differs", additions, own), "")


def _own_rows(result: Result | None, *, is_open: bool) -> Output | None:
    if result is None:
        return None
    rows = printed_rows(result.columns, 0, _OWN_ROWS)
    cut = footer(f"The first {len(rows)}") if len(rows) < result.row_count else None
    summary = f"Your result: {counted(result.row_count, 'row')}"
    return Output(
        collapsible(summary, _table(result, rows), cut, is_open=is_open), text_table(result.names, rows) * is_open
    )


def _table(result: Result, rows: Sequence[Row]) -> Markup:
    return typed_table(result.names, [column.type for column in result.columns], rows)


def _rows_at(result: Result, places: Sequence[int]) -> list[Row]:
    return [printed_rows(result.columns, place, place + 1)[0] for place in places]
