"""A script's answers under each Hive, side by side where they part."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby, zip_longest

from markupsafe import Markup

from hive_kernel.commands.version_comparison import Answer, Change, Comparison
from hive_kernel.core.errors import HiveError
from hive_kernel.core.versions import Version, in_words
from hive_kernel.core.wording import counted
from hive_kernel.display.markup import Content, shortened, tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.tables import Row, failure, footer, printed_rows, table, text_table, value
from hive_kernel.display.theme import themed

_STATEMENT_LENGTH = 100


def comparisons_output(comparisons: Sequence[Comparison], max_rows: int) -> Output:
    """Of the statements on which all agree, only the last shows its rows."""
    parts = [_statement(each, max_rows, shows_rows=each is comparisons[-1]) for each in comparisons]
    parting = sum(bool(each.changes) for each in comparisons)
    finding = f"The answers differ in {parting:,} of {counted(len(comparisons), 'statement')}"
    summary = f"{finding if parting else 'All three agree'}. Nothing was written."
    html = themed([html for html, _ in parts], footer(summary), styles=("table", "versions"))
    return Output(html, "\n".join([*(text for _, text in parts), summary]))


def _statement(comparison: Comparison, max_rows: int, *, shows_rows: bool) -> Output:
    text = shortened(" ".join(comparison.statement.split()), _STATEMENT_LENGTH)
    groups = _agreeing_versions(comparison)
    answers = [comparison.answers[versions[0]] for versions in groups]
    if not (comparison.changes or shows_rows or isinstance(answers[0].outcome, HiveError)):
        groups, answers = [], []
    start = _first_row_shown(answers, max_rows)
    panels = [
        _panel(versions, answer, answers, start, max_rows) for versions, answer in zip(groups, answers, strict=True)
    ]
    # Where the middle Hive alone differs, both of its changes have the same causes.
    by_cause = groupby(comparison.changes, key=lambda change: change.causes)
    changes = [(" ".join(map(_headline, same)), causes) for causes, same in by_cause]
    sign = "≠" if changes else "="
    html = tag(
        "section",
        tag("div", tag("b", sign, " "), tag("code", text), class_="hq-statement"),
        tag("div", [html for html, _ in panels], class_="hq-panels") if panels else None,
        [
            tag("blockquote", tag("b", headline), [tag("div", cause) for cause in causes], class_="hq-notice")
            for headline, causes in changes
        ],
        class_="hq-versions hq-parts" if changes else "hq-versions",
    )
    lines = [
        f"{sign} {text}",
        *(text for _, text in panels),
        *("\n  ".join([line, *causes]) for line, causes in changes),
    ]
    return Output(html, "\n".join(lines))


def _agreeing_versions(comparison: Comparison) -> list[list[Version]]:
    groups: list[list[Version]] = []
    for version, answer in comparison.answers.items():
        same = next((group for group in groups if not answer.departure_from(comparison.answers[group[0]])), None)
        if same is None:
            groups.append(same := [])
        same.append(version)
    return groups


def _first_row_shown(answers: Sequence[Answer], max_rows: int) -> int:
    """The first that differs, where the rows from the top would not reach it."""
    lines = zip_longest(*(answer.lines for answer in answers if answer.lines))
    first = next((at for at, row in enumerate(lines) if len(set(row)) > 1), 0)
    return first if first >= max_rows else 0


def _panel(versions: Sequence[Version], answer: Answer, answers: Sequence[Answer], start: int, max_rows: int) -> Output:
    title, result = f"Hive {in_words(versions)}", answer.outcome
    if isinstance(result, HiveError):
        body, text = failure(result), str(result)
    elif not result.columns:
        body = tag("div", text := result.summary or "OK")
    else:
        others = [each.outcome for each in answers if not isinstance(each.outcome, HiveError) and each is not answer]
        rows = printed_rows(result.columns, start, start + max_rows)
        their_rows = [printed_rows(other.columns, start, start + max_rows) for other in others]
        headings = [
            tag(
                "th",
                _marked([name, tag("br"), tag("small", type_)], any((name, type_) not in o.schema for o in others)),
            )
            for name, type_ in result.schema
        ]
        cells = (_row(row, [each[at] if at < len(each) else () for each in their_rows]) for at, row in enumerate(rows))
        extent = counted(result.row_count, "row")
        if len(rows) < result.row_count:
            extent = f"Rows {start + 1:,} to {start + len(rows):,} of {result.row_count:,}"
        body = table(headings, cells) + footer(extent)
        text = text_table([f"{name} ({type_})" for name, type_ in result.schema], rows)
    return Output(tag("div", tag("div", tag("b", title), class_="hq-title"), body), f"{title}:\n{text}")


def _row(row: Row, others: Sequence[Row]) -> Markup:
    differs = (any(at >= len(other) or other[at] != cell for other in others) for at, cell in enumerate(row))
    return tag("tr", (tag("td", cell) for cell in map(_marked, map(value, row), differs)))


def _marked(contents: Content, differs: bool) -> Content:
    return tag("mark", contents) if differs else contents


def _headline(change: Change) -> str:
    verb = "differs" if change.respect.startswith("order") else "differ"
    return f"From {change.earlier} to {change.later}, the {change.respect} {verb}."
