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
from hive_kernel.classroom.languages import ENGLISH, Language, Message
from hive_kernel.classroom.model import SQL, Block, Exercise, Sheet, SheetError
from hive_kernel.classroom.progress import read_grades, record_grade
from hive_kernel.classroom.sheets import MARKDOWN, find_exercise, find_sheet, lessons, names_sheet
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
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
_GRADE_SYMBOLS = {Grade.RIGHT: _CHECK_SYMBOLS[True], None: _CHECK_SYMBOLS[None]}
_ON_ITS_OWN = Message(
    "An answer runs on a fresh copy of the samples. It sees no table or setting from another cell, "
    "so put all that it needs in this one."
)


class Learner:
    """One learner's way through the exercises. Their grades are in the warehouse, and their hints only here."""

    def __init__(self, language: Language = ENGLISH) -> None:
        self.language = language
        self._hints_given = Counter[str]()
        self._current = ""

    def browse(self, name: str, warehouse: Path) -> Output:
        """The lessons, a sheet's exercises, or one question."""
        if not name:
            lists = overview([find_sheet(each) for each in lessons()], read_grades(warehouse), self.language)
            return card(lists, self._remark(Message("`%exercise 5` lists the exercises of lesson 5.")))
        if names_sheet(name):
            sheet = find_sheet(name)
            first = f"{name.removesuffix('.md')}.{next(iter(sheet.exercises))}"
            return card(contents(sheet, read_grades(warehouse), self.language), self._how_to_answer(first))
        return card(self._question(self._turn_to(name), with_checks=True), self._how_to_answer(name))

    def answer(self, name: str, script: str, caller: Environment) -> Output:
        """The question, with the verdict on the lines under a magic's own."""
        if is_blank(script):
            return self.ask(name)
        exercise = self._turn_to(name)
        if misplaced := _MISPLACED_MAGIC.search(script):
            advice = Message("`{}` cannot go inside an answer. Use it in a cell of its own.", misplaced[1])
            return card(self._question(exercise, with_checks=True), self._remark(advice))
        verdict = judge(exercise, [Block(SQL, script, line=2)], caller)
        shown = self._question(exercise, with_checks=verdict.grade == Grade.ERROR)
        feedback = _feedback(exercise, verdict, self.language, has_settings=bool(caller.settings.changed))
        try:
            record_grade(caller.warehouse.folder, exercise.name, verdict.grade)
        except OSError as error:
            return card(shown, feedback, self._remark(Message("Your progress could not be saved: {}.", error.strerror)))
        return card(shown, feedback)

    def ask(self, name: str) -> Output:
        """What a cell with no answer yet shows."""
        invitation = Message("Write your answer in this cell, under its first line, and run it again.")
        return card(self._question(self._turn_to(name), with_checks=True), self._remark(invitation))

    def hint(self, name: str) -> Output:
        """Those so far, and the next."""
        exercise = self._turn_to(name or self._current)
        self._hints_given[exercise.name] += 1
        given = self._hints_given[exercise.name]
        parts = [hints(exercise, given, self.language)] if exercise.hints else []
        if given >= len(exercise.hints):
            last_resort = Message("There are no more hints. `%solution {}` shows an answer.", self._current)
            parts.append(self._remark(last_resort if exercise.solution.blocks else Message("There are no more hints.")))
        return card(*parts)

    def solution(self, name: str) -> Output:
        exercise = self._turn_to(name or self._current)
        if not exercise.solution.blocks:
            return card(self._remark(Message("This sheet was handed out without its solutions.")))
        return card(solution(exercise, self.language))

    def _turn_to(self, name: str) -> Exercise:
        if not name:
            raise SheetError("No exercise is named", hint="Put its name on this line, such as 5.1.")
        exercise = find_exercise(name)
        self._current = name
        return exercise

    def _question(self, exercise: Exercise, *, with_checks: bool) -> Output:
        return question(exercise, self._hints_given[exercise.name], self.language, with_checks=with_checks)

    def _how_to_answer(self, name: str) -> Output:
        return self._remark(Message("To answer, start a cell with `%%exercise {}` and write under that line.", name))

    def _remark(self, message: Message) -> Output:
        markdown = self.language.text(message)
        return Output(tag("div", tag("small", inline(markdown))), markdown)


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


def question(exercise: Exercise, hints_given: int, language: Language, *, with_checks: bool) -> Output:
    files = [block for block in exercise.setup if block.is_file]
    code = [block for block in exercise.setup if not block.is_file]
    checks = exercise.checks if with_checks else ()
    label, title = language.say("Exercise {}", exercise.name), language.text(exercise.title)
    statement = language.markdown(exercise.question)
    html = tag(
        "div",
        _title(label, title),
        prose(statement),
        map(block_html, files),
        _requirements(checks, language) if checks else None,
        _code(language.say("What is set up for you"), code),
        _code(language.say("The query that checks your work"), exercise.compare),
        _hints(exercise, 1, hints_given, language),
    )
    lines, setup = [f"{label}: {title}", statement], language.say("Setup")
    lines += [f"{block.label if block.is_file else setup}:\n{block.text.rstrip()}" for block in exercise.setup]
    return Output(html, "\n".join([*lines, *(f"- {language.text(check.text)}" for check in checks)]))


def hints(exercise: Exercise, count: int, language: Language) -> Output:
    """The first `count` hints."""
    given = [_hint(exercise, number, language) for number in range(1, min(count, len(exercise.hints)) + 1)]
    html = joined(tag("div", _title(label), prose(text)) for label, text in given)
    return Output(html, "\n".join(f"{label}: {text}" for label, text in given))


def solution(exercise: Exercise, language: Language) -> Output:
    blocks, comment = exercise.solution.blocks, language.markdown(exercise.solution.prose)
    title = _title(language.say("Solution to {}", exercise.name), language.text(exercise.title))
    html = tag("div", title, map(block_html, blocks), prose(comment))
    return Output(html, "\n".join([*(block.text for block in blocks), comment]).rstrip())


def contents(sheet: Sheet, grades: Mapping[str, Grade], language: Language) -> Output:
    names = language.say("exercise"), language.text(sheet.title), language.say("your last answer")
    rows = [
        (each.name, language.text(each.title), language.text(grades.get(each.name, " ")))
        for each in sheet.exercises.values()
    ]
    return Output(tag("div", _listing(names, rows)), text_table(names, rows))


def overview(sheets: Sequence[Sheet], grades: Mapping[str, Grade], language: Language) -> Output:
    """A lesson's title leads to its notebook, where that is beside this one."""
    names = language.say("lesson"), language.say("topic"), language.say("solved")
    shown, plain = list[Sequence[Content]](), []
    for sheet in sheets:
        own = [grades.get(each.name) for each in sheet.exercises.values()]
        title, count = language.text(sheet.title), language.say("{} of {}", own.count(Grade.RIGHT), len(own))
        symbols = (_GRADE_SYMBOLS.get(grade, _CHECK_SYMBOLS[False]) for grade in own)
        marks = [[tag("b", mark, class_=colour), " "] for mark, colour in symbols]
        notebook = language.notebook_name(lessons()[sheet.name].stem)
        shown.append((sheet.name, tag("a", title, href=notebook) if Path(notebook).exists() else title, count, marks))
        plain.append((sheet.name, title, count))
    return Output(tag("div", _listing((*names, " "), shown)), text_table(names, plain))


def _listing(names: Iterable[str], rows: Iterable[Sequence[Content]]) -> Markup:
    return table((tag("th", name) for name in names), (tag("tr", (tag("td", cell) for cell in row)) for row in rows))


def _title(label: str, title: str = "") -> Markup:
    return tag("div", tag("span", label, " ", class_="hq-number"), tag("b", inline(title)))


def _requirements(checks: Iterable[Check], language: Language) -> Markup:
    items = (tag("li", inline(language.text(check.text))) for check in checks)
    return joined([tag("small", language.say("Requirements")), tag("ul", items, class_="hq-requirements")])


def _code(summary: str, blocks: Sequence[Block]) -> Markup | None:
    return collapsible(summary, map(block_html, blocks)) if blocks else None


def _hint(exercise: Exercise, number: int, language: Language) -> tuple[str, str]:
    """Its label, and its Markdown."""
    return language.say("Hint {} of {}", number, len(exercise.hints)), language.markdown(exercise.hints[number - 1])


def _hints(exercise: Exercise, number: int, given: int, language: Language) -> Markup | None:
    """Each holds the next, so they open one at a time, with no kernel and on GitHub too."""
    if number > len(exercise.hints):
        return None
    label, text = _hint(exercise, number, language)
    rest = _hints(exercise, number + 1, given, language)
    return collapsible(label, tag("div", prose(text), class_="hq-hint"), rest, is_open=number <= given)


# Showing a verdict.


def _feedback(exercise: Exercise, verdict: Verdict, language: Language, *, has_settings: bool) -> Output:
    """`has_settings` is whether the learner has changed any, which they may expect the answer to have."""
    first, last = verdict.first, verdict.last
    parts = [
        _error(last),
        _different_rows(last, language),
        _checklist(last if last.unmet else first, language),
        _comment(exercise, verdict, language),
        _reminder(last, has_settings, language),
        _variant(last.exercise, language) if verdict.grade == Grade.FRAGILE else None,
        _own_rows(first.outcome.rows, language, is_open=verdict.grade != Grade.FRAGILE and not first.difference),
    ]
    shown = [part for part in parts if part and part.html]
    lead, rest = map(language.text, _headline(verdict))
    rest = rest[:1].upper() + rest[1:]
    banner = tag("div", tag("b", lead), " ", rest, class_=_SHADES.get(verdict.grade, "hq-wrong"))
    details = tag("div", (part.html for part in shown)) if shown else None
    lines = [f"{lead} {rest}", *(part.text for part in shown if part.text)]
    return Output(joined([banner, details]), "\n".join(lines))


def _headline(verdict: Verdict) -> tuple[str, str]:
    if verdict.grade == Grade.RIGHT:
        return Message("✓ Right."), Message("It holds on a variant of the data too.") if verdict.on_variant else ""
    if verdict.grade == Grade.UNCHECKED:
        reason = Message("This sheet has no solutions, so the rows are judged only when it is graded.")
        return Message("It runs."), reason
    shortfall = _shortfall(verdict.last)
    if verdict.grade == Grade.FRAGILE:
        return Message("✗ Nearly."), Message("It is right on this data, but not on a variant of it: {}.", shortfall)
    return Message("✗ Not yet."), Message("{}.", shortfall)


def _shortfall(failed: Round) -> str:
    missing, extra, mismatch = failed.difference
    if failed.outcome.error:
        return Message("the query that checks your work fails" if failed.outcome.is_compared else "a statement fails")
    if mismatch:
        return mismatch
    lacking = Message("1 row is missing" if len(missing) == 1 else "{:,} rows are missing", len(missing))
    surplus = Message("1 row is extra" if len(extra) == 1 else "{:,} rows are extra", len(extra))
    if missing or extra:
        return Message("{} and {}", lacking, surplus) if missing and extra else lacking if missing else surplus
    count = len(failed.unmet)
    unmet = Message("1 requirement is not met" if count == 1 else "{:,} requirements are not met", count)
    return Message("the rows are right, but {}", unmet) if failed.wanted else unmet


def _error(run: Round) -> Output | None:
    return Output(failure(error), str(error)) if (error := run.outcome.error) else None


def _comment(exercise: Exercise, verdict: Verdict, language: Language) -> Output:
    """The teacher's words where there are any, since a notice would often say the same."""
    words = language.markdown(exercise.solution.prose if verdict.grade == Grade.RIGHT else verdict.advice)
    if words:
        return Output(tag("div", prose(words), class_="hq-advice"), words)
    given = [] if verdict.grade == Grade.RIGHT else verdict.last.outcome.notices
    return Output(notices(given), "\n".join(map(str, given)))


def _reminder(run: Round, has_settings: bool, language: Language) -> Output | None:
    error = None if run.outcome.is_compared else run.outcome.error
    lacks_a_table = error and error.code == _TABLE_NOT_FOUND
    may_lack_a_setting = has_settings and (error or run.unmet)
    words = language.text(_ON_ITS_OWN)
    return Output(footer(words), words) if lacks_a_table or may_lack_a_setting else None


def _different_rows(run: Round, language: Language) -> Output | None:
    given, wanted = run.outcome.rows, run.wanted
    if not (given and wanted and (run.difference.missing or run.difference.extra)):
        return None
    sides = ((Message("missing"), wanted, run.difference.missing), (Message("extra"), given, run.difference.extra))
    rows = [(word, row) for word, result, places in sides for row in _rows_at(result, places[:_DIFFERENT_ROWS])]
    aligns = ["right" if column.type.is_numeric else None for column in wanted.columns]
    headings = [tag("th", name, align=align) for name, align in zip(wanted.names, aligns, strict=True)]
    body = (
        tag(
            "tr",
            tag("td", tag("small", language.text(word))),
            (tag("td", value(cell), align=align) for cell, align in zip(row, aligns, strict=True)),
            class_=f"hq-{word}",
        )
        for word, row in rows
    )
    unseen = [
        language.say("{:,} more {}", len(rest), word) for word, _, places in sides if (rest := places[_DIFFERENT_ROWS:])
    ]
    more = language.say("and {}", ", ".join(unseen)) if unseen else ""
    text = text_table([" ", *wanted.names], [(language.text(word), *row) for word, row in rows])
    html = joined([table([tag("th"), headings], body), footer(more) if more else None])
    return Output(html, f"{text}\n{more}".rstrip())


def _checklist(run: Round, language: Language) -> Output | None:
    items, lines = [], []
    for check, (met, seen) in run.findings:
        (mark, colour), wanted = _CHECK_SYMBOLS[met], language.text(check.text)
        instead = language.say(": {}", seen) if met is False else ""
        items.append(tag("div", tag("b", mark, class_=colour), " ", inline(wanted), instead))
        lines.append(f"{mark} {wanted}{instead}")
    return Output(tag("div", items, class_="hq-checks"), "\n".join(lines)) if items else None


def _variant(exercise: Exercise, language: Language) -> Output:
    additions = [
        [prose(language.say("More rows in `{}`:", name)), _table(result, _rows_at(result, places[:_OWN_ROWS]))]
        for name, (result, places) in added_rows(exercise).items()
    ]
    own = [prose(language.markdown(exercise.variant.prose)), map(block_html, exercise.variant.blocks)]
    return Output(collapsible(language.say("How the variant differs"), additions, own), "")


def _own_rows(result: Result | None, language: Language, *, is_open: bool) -> Output | None:
    if result is None:
        return None
    rows = printed_rows(result.columns, 0, _OWN_ROWS)
    cut = footer(language.say("The first {}", len(rows))) if len(rows) < result.row_count else None
    summary = language.say(
        "Your result: 1 row" if result.row_count == 1 else "Your result: {:,} rows", result.row_count
    )
    return Output(
        collapsible(summary, _table(result, rows), cut, is_open=is_open), text_table(result.names, rows) * is_open
    )


def _table(result: Result, rows: Sequence[Row]) -> Markup:
    return typed_table(result.names, [column.type for column in result.columns], rows)


def _rows_at(result: Result, places: Sequence[int]) -> list[Row]:
    return [printed_rows(result.columns, place, place + 1)[0] for place in places]
