"""Lines that are not rows (titles, headers, totals, blanks), and lines with too few or too many fields."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

import numpy as np

from hive_kernel.compute.columns.selection import Mask
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.dialect import field_delimiter
from hive_kernel.storage.formats.misreads import Alteration, Misread, Sample, misread, shown, texts_of
from hive_kernel.storage.formats.misreads.delimiters import spaced_fields
from hive_kernel.storage.formats.misreads.values import NO_VALUE
from hive_kernel.storage.formats.spans import Fields

SplitLine = Callable[[str], Sequence[str]]

_MAX_HEADER_LINES = 8
_MAX_BYTES_SEARCHED = 2**20
_CHINESE = re.compile("[\u4e00-\u9fff]")
_CHINESE_HEADING = re.compile("(名|名称|名字|号|城市|地址|地区|性别|部门|日期|时间|类型|类别|备注|状态|国家|电话)$")
_NUMERIC = re.compile(r"\W{0,3}\d")
_TOTAL = re.compile(r"\W*((grand |sub)?totals?|sum|合计|总计|\d+ rows?( selected| affected)?)\W*", re.IGNORECASE)


def non_data_lines(sample: Sample, layout: Layout, split: SplitLine) -> Misread | None:
    if sample.was_written_by_hive or not (sample.starts_file or sample.ends_file):
        return None
    rows = [[cell.strip() for cell in split(line)] for line in sample.first]
    numeric = _numeric_positions(rows, layout)
    notice = _header(sample, layout, rows, numeric, split) if sample.starts_file else None
    notice = notice or (_footer(sample, layout, split) if sample.ends_file else None)
    return notice or spaced_fields(sample, layout, split)


def uneven_lines(
    fields: Fields, layout: Layout, *, takes_rest: bool = False, among: Mask | bool = True
) -> Misread | None:
    """No notice if every line lacks the last columns, since ADD COLUMNS leaves a table's files that way."""
    width, lines = len(layout.names), fields.rows
    if layout.table is None:
        return None
    if width > 1 and (blank := (lines.lengths == (fields.counts - 1) * fields.width) & among).any():
        if field_delimiter(layout.options) in ("", "1", "\x01"):  # No spreadsheet pads with it: such lines are rows.
            blank &= fields.counts < width
        if blank.any():
            return blank_lines(blank, layout)
    max_fields = fields.counts.max(initial=0)
    if fields.fewest < max_fields and (short := (fields.counts < width) & among).any():
        text = f"Too few fields in {_count_text(short, layout)}, so the last columns are NULL there"
        return misread(layout, "short lines", f"{text}: {shown(lines[short][:1].to_list()[0])}.")
    # Delimiters that only end a line hide nothing.
    if takes_rest or max_fields <= width or not (long := fields.have_values_from(width) & among).any():
        return None
    text = (
        f"More fields than columns in {_count_text(long, layout)}, and the rest is dropped: "
        f"{shown(lines[long][:1].to_list()[0])}. A column is not declared, or a value holds the delimiter."
    )
    return replace(misread(layout, "long lines", text), is_about_extra_fields=True)


def blank_lines(blank: Mask, layout: Layout) -> Misread:
    text = f"No values in {_count_text(blank, layout)}. Even a blank line is a row, and count(*) counts it."
    return replace(misread(layout, "blank lines", text), is_about_blank_lines=True)


def _count_text(lines: Mask, layout: Layout) -> str:
    return f"{np.count_nonzero(lines):,} of {len(lines):,} lines of {layout.table}"


def _numeric_positions(rows: Sequence[Sequence[str]], layout: Layout) -> list[int]:
    """The columns whose values, below where a header may be, start with a digit."""
    rows = [row for row in rows if not _is_footer(row)]
    body = rows[min(len(rows) // 2, _MAX_HEADER_LINES) :]
    positions: list[int] = []
    if len(layout.names) == 1 and layout.types[0].is_text:  # Such a table is meant to take any line.
        return positions
    for at in range(len(layout.names)):
        cells = [row[at] for row in body if at < len(row) and row[at].lower() not in NO_VALUE]
        if cells and all(map(_NUMERIC.match, cells)):
            positions.append(at)
    return positions


def _header(
    sample: Sample, layout: Layout, rows: Sequence[Sequence[str]], numeric: Sequence[int], split: SplitLine
) -> Misread | None:
    def is_data(row: Sequence[str]) -> bool:
        return any(_NUMERIC.match(row[at]) for at in numeric if at < len(row))

    def is_heading(row: Sequence[str]) -> bool:
        words = [row[at] for at in numeric if at < len(row) and row[at].lower() not in NO_VALUE]
        return _names_columns(row, layout) or (len(words) == len(numeric) > 0 and not is_data(row))

    def is_title(row: Sequence[str]) -> bool:
        return sum(map(bool, row)) <= 1 < sum(map(bool, rows[-1])) and not (len(row) > 1 and is_data(row))

    leading = rows[: min(_MAX_HEADER_LINES, max(len(rows) - 1, 1))]
    count = next((at + 1 for at, row in enumerate(leading) if _names_columns(row, layout)), 0)
    if any((is_data(row) or not numeric) and not is_title(row) for row in rows[: max(count - 1, 0)]):
        return _repeated_header(sample, layout, sample.first[count - 1])
    if not (count or len(sample.skipped)) and _is_chinese_header(rows):
        count = 1
    while count < len(leading) and (is_heading(rows[count]) or is_title(rows[count])):
        count += 1
    if example := next((line for line in sample.first[:count] if any(map(str.strip, split(line)))), None):
        example = next((line for line in sample.first[:count] if _letters(line)), example)
        what = "a header or title" if count == 1 else f"{count} lines of header or title"
        text = f"{sample.path.name} starts with {what}, read as data: {shown(example)}."
        return misread(layout, "header", text, _skipping("header", len(sample.skipped) + count))
    return _skipped_header(sample, layout, split) if len(sample.skipped) else None


def _is_chinese_header(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row is all Chinese, and has typical heading words or is above a column without Chinese."""
    first, *body = rows
    if len(first) < 2 or not body or not all(map(_CHINESE.search, first)):
        return False
    has_usual_words = [2 * sum(bool(_CHINESE_HEADING.search(cell)) for cell in row) > len(row) for row in rows]
    columns = (list(filter(None, column)) for column in zip(*body, strict=False))
    is_over_plain = any(len(column) > 1 and all(map(str.isascii, column)) for column in columns)
    return is_over_plain or (has_usual_words[0] and not any(has_usual_words[1:]))


def _repeated_header(sample: Sample, layout: Layout, line: str) -> Misread:
    text = f"{sample.path.name} repeats its header among its rows: {shown(line)}. Leave such rows out with WHERE."
    return misread(layout, "repeated header", text)


def skipped_rows(sample: Sample, layout: Layout, split: SplitLine) -> Misread | None:
    """The table skips lines of every file, even of one that has no header or footer."""
    rows = [split(line) for line in sample.first]
    numeric = _numeric_positions(rows, layout)
    numeric = numeric if rows else [at for at, type_ in enumerate(layout.types) if type_.is_numeric]

    def is_row(line: str) -> bool:
        row = split(line)
        if not line or _names_columns(row, layout) or _is_footer(row):
            return False
        if len(row) < len(layout.names) or any(a.lower() == b for a, b in zip(row, layout.names, strict=False)):
            return False
        if numbers := [row[at] for at in numeric if row[at].lower() not in NO_VALUE]:
            return all(map(_NUMERIC.match, numbers))
        if sample.was_written_by_hive:  # INSERT would have put the columns' names there.
            return True
        return any(a == b and a.lower() not in NO_VALUE for other in rows for a, b in zip(row, other, strict=False))

    for end, inward in ("header", texts_of(sample.skipped)[::-1]), ("footer", texts_of(sample.footer)):
        if hidden := list(takewhile(is_row, inward)):
            text = f"The table skips a {end}, but in {sample.path.name} it looks like a row: {shown(hidden[0])}."
            return misread(layout, end, text, _skipping(end, len(inward) - len(hidden)))
    return None


def _skipped_header(sample: Sample, layout: Layout, split: SplitLine) -> Misread | None:
    """Check whether the last skipped line is repeated, or shows that the file's columns are in another order."""
    line, name = texts_of(sample.skipped[-1:])[0], sample.path.name
    row, lines = split(line), sample.lines
    if len(row) > 1 and any(map(str.isalpha, line)) and not sample.was_written_by_hive:
        again = re.compile(re.escape(line.encode()) + rb"(?![^\r\n])")
        found = again.search(lines.data, lines.starts[0], min(lines.ends[-1], _MAX_BYTES_SEARCHED))
        if found and lines.data[found.start() - 1] in b"\r\n\xbf":  # The last ends a byte order mark.
            return _repeated_header(sample, layout, line)
    headings = list(map(_letters, row))
    for at, column in enumerate(layout.names):
        if _letters(column) in headings and headings[at : at + 1] != [_letters(column)]:
            place = headings.index(_letters(column))
            text = (
                f"{column} is column {at + 1} of the table but field {place + 1} "
                f"of {name}: {shown(line)}. Hive matches by position, so declare them in that order."
            )
            return misread(layout, "column order", text)
    return None


def _is_footer(row: Sequence[str]) -> bool:
    label = next(filter(None, row), "")
    return bool(_TOTAL.fullmatch(label)) or label.lower().startswith(("footer", "trailer"))


def _names_columns(row: Sequence[str], layout: Layout) -> bool:
    if row and row[0].isdecimal() and layout.types[0].is_numeric:  # As in 1,a,b for the columns id, a and b.
        return False
    names = {_letters(name) for name in layout.names}
    return 2 * len(names.intersection(map(_letters, row[: len(names) + 1]))) > len(names)


@lru_cache
def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _footer(sample: Sample, layout: Layout, split: SplitLine) -> Misread | None:
    last = texts_of(sample.lines[-1:])[0]
    label = next((cell for cell in split(last) if cell), "")
    if len(sample.lines) < 2 or len(layout.names) < 2 or not _TOTAL.fullmatch(label):
        return None
    text = f"{sample.path.name} ends with a total, which Hive reads as one more row: {shown(last)}."
    skipped = int(layout.options.get("skip.footer.line.count", "0"))
    return misread(layout, "footer", text, _skipping("footer", skipped + 1))


def _skipping(end: str, count: int) -> Alteration:
    return Alteration({f"skip.{end}.line.count": str(count)})
