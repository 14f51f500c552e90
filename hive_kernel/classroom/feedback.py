"""A verdict as the learner sees it."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from hive_kernel.classroom.cards import folded, inline, listed, prose
from hive_kernel.classroom.judging import Grade, Round, Verdict, added_rows
from hive_kernel.classroom.model import Exercise
from hive_kernel.display.markup import joined, tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.remarks import failure, footer, notices
from hive_kernel.display.tables import Row, printed_rows, table, text_table, typed_table, value
from hive_kernel.result import Result
from hive_kernel.wording import counted

_DIFFERENT_ROWS = 6
_OWN_ROWS = 20
_TABLE_NOT_FOUND = 10001
_SHADES = {Grade.RIGHT: "hq-right", Grade.UNCHECKED: None}
_MARKS = {True: ("✓", "hq-met"), False: ("✗", "hq-unmet"), None: ("○", None)}
_ON_ITS_OWN = (
    "An answer runs on a fresh copy of the samples. It sees no table or setting from another cell, "
    "so put all that it needs in this one."
)


def feedback(exercise: Exercise, verdict: Verdict, *, has_settings: bool) -> Output:
    """`has_settings` is whether the learner has changed any, which they may expect the answer to have."""
    first, last = verdict.first, verdict.last
    parts = [
        _error(last),
        _different_rows(last),
        _checklist(last if last.unmet else first),
        _comment(exercise, verdict),
        _reminder(last, has_settings),
        _variant(exercise) if verdict.grade == Grade.FRAGILE else None,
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
        (mark, colour), instead = _MARKS[met], f": {seen}" if met is False else ""
        items.append(tag("div", tag("b", mark, class_=colour), " ", inline(check.text), instead))
        lines.append(f"{mark} {check.text}{instead}")
    return Output(tag("div", items, class_="hq-checks"), "\n".join(lines)) if items else None


def _variant(exercise: Exercise) -> Output:
    additions = [
        [tag("p", "More rows in ", tag("code", name), ":"), _table(result, _rows_at(result, places[:_OWN_ROWS]))]
        for name, (result, places) in added_rows(exercise).items()
    ]
    own = [prose(exercise.variant.prose), map(listed, exercise.variant.blocks)]
    return Output(folded("How the variant differs", additions, own), "")


def _own_rows(result: Result | None, *, is_open: bool) -> Output | None:
    if result is None:
        return None
    rows = printed_rows(result.columns, 0, _OWN_ROWS)
    cut = footer(f"The first {len(rows)}") if len(rows) < result.row_count else None
    summary = f"Your result: {counted(result.row_count, 'row')}"
    return Output(folded(summary, _table(result, rows), cut, is_open=is_open), text_table(result.names, rows) * is_open)


def _table(result: Result, rows: Sequence[Row]) -> Markup:
    return typed_table(result.names, [column.type for column in result.columns], rows)


def _rows_at(result: Result, places: Sequence[int]) -> list[Row]:
    return [printed_rows(result.columns, place, place + 1)[0] for place in places]
