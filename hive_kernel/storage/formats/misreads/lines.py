"""Lines that are not rows (titles, headers, totals, blanks), and lines with too few or too many fields."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from hive_kernel.compute.columns.selection import Mask
from hive_kernel.core.notices import Notice
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.misreads.delimiters import spaced_fields
from hive_kernel.storage.formats.misreads.sample import Sample, misread, set_table_properties, shown, texts_of
from hive_kernel.storage.formats.misreads.values import NO_VALUE
from hive_kernel.storage.formats.spans import Fields

Split = Callable[[str], Sequence[str]]

_MOST_HEADER_LINES = 8
_NUMERIC = re.compile(r"\W{0,3}\d")
_TOTAL = re.compile(r"\W*((grand |sub)?totals?|sum|合计|总计|\d+ rows?( selected| affected)?)\W*", re.IGNORECASE)


def stray_lines(sample: Sample, layout: Layout, split: Split) -> Notice | None:
    if sample.was_written_by_hive or not (sample.starts_file or sample.ends_file):
        return None
    rows = [[cell.strip() for cell in split(line)] for line in sample.first]
    numeric = _numeric_positions(rows, layout)
    notice = _header(sample, layout, rows, numeric, split) if sample.starts_file else None
    notice = notice or (_footer(sample, layout, split) if sample.ends_file else None)
    return notice or spaced_fields(sample, layout, split)


def uneven_lines(
    fields: Fields, layout: Layout, *, takes_rest: bool = False, among: Mask | bool = True
) -> Notice | None:
    """Lines that all lack the last columns are let pass: ADD COLUMNS leaves a table's files so."""
    width, lines = len(layout.names), fields.rows
    if layout.table is None:
        return None
    if width > 1 and (blank := (lines.lengths == (fields.counts - 1) * fields.width) & among).any():
        return blank_lines(blank, layout)
    most = fields.counts.max(initial=0)
    if fields.fewest < most and (short := (fields.counts < width) & among).any():
        text = f"Too few fields in {_some(short, layout)}, so the last columns are NULL there"
        return misread(layout, "short lines", f"{text}: {shown(lines[short][:1].to_list()[0])}.")
    # Delimiters that only end a line hide nothing.
    if takes_rest or most <= width or not (long := fields.have_values_from(width) & among).any():
        return None
    text = (
        f"More fields than columns in {_some(long, layout)}, and the rest is dropped: "
        f"{shown(lines[long][:1].to_list()[0])}. A column is not declared, or a value holds the delimiter."
    )
    return misread(layout, "long lines", text)


def blank_lines(blank: Mask, layout: Layout) -> Notice:
    text = f"No values in {_some(blank, layout)}. Even a blank line is a row, and count(*) counts it."
    return misread(layout, "blank lines", text)


def _some(lines: Mask, layout: Layout) -> str:
    return f"{np.count_nonzero(lines):,} of {len(lines):,} lines of {layout.table}"


def _numeric_positions(rows: Sequence[Sequence[str]], layout: Layout) -> list[int]:
    """The columns whose values, below where a header may be, start with a digit."""
    body = rows[min(len(rows) // 2, _MOST_HEADER_LINES) :]
    positions: list[int] = []
    if len(layout.names) == 1 and layout.types[0].is_text:  # Such a table is meant to take any line.
        return positions
    for at in range(len(layout.names)):
        cells = [row[at] for row in body if at < len(row) and row[at].lower() not in NO_VALUE]
        if cells and all(map(_NUMERIC.match, cells)):
            positions.append(at)
    return positions


def _header(
    sample: Sample, layout: Layout, rows: Sequence[Sequence[str]], numeric: Sequence[int], split: Split
) -> Notice | None:
    def is_data(row: Sequence[str]) -> bool:
        return any(_NUMERIC.match(row[at]) for at in numeric if at < len(row))

    def is_heading(row: Sequence[str]) -> bool:
        words = [row[at] for at in numeric if at < len(row) and row[at].lower() not in NO_VALUE]
        return _names_columns(row, layout) or (len(words) == len(numeric) > 0 and not is_data(row))

    def is_title(row: Sequence[str]) -> bool:
        return sum(map(bool, row)) <= 1 < sum(map(bool, rows[-1])) and not (len(row) > 1 and is_data(row))

    leading = rows[: min(_MOST_HEADER_LINES, max(len(rows) - 1, 1))]
    count = max((at + 1 for at, row in enumerate(leading) if _names_columns(row, layout)), default=0)
    if any(is_data(row) and not is_title(row) for row in rows[: max(count - 1, 0)]):
        text = f"{sample.path.name} repeats its header among its rows: {shown(sample.first[count - 1])}."
        return misread(layout, "header", text)
    while count < len(leading) and (is_heading(rows[count]) or is_title(rows[count])):
        count += 1
    if example := next((line for line in sample.first[:count] if line.strip()), None):
        example = next((line for line in sample.first[:count] if _letters(line)), example)
        what = "a header or title" if count == 1 else f"{count} lines of header or title"
        text = f"{sample.path.name} starts with {what}, read as data: {shown(example)}."
        return misread(layout, "header", text, _skipping(layout, "header", len(sample.skipped) + count))
    return _skipped_header(sample, layout, numeric, split) if len(sample.skipped) else None


def _skipped_header(sample: Sample, layout: Layout, numeric: Sequence[int], split: Split) -> Notice | None:
    """The last skipped line may be a row, or show that the file's columns stand in other places."""
    line, name = texts_of(sample.skipped[-1:])[0], sample.path.name
    row = split(line)
    if numeric and len(row) >= len(layout.names) and all(_NUMERIC.match(row[at]) for at in numeric):
        text = f"The table skips a header, but in {name} it looks like a row: {shown(line)}."
        return misread(layout, "header", text, _skipping(layout, "header", len(sample.skipped) - 1))
    headings = list(map(_letters, row))
    for at, column in enumerate(layout.names):
        if _letters(column) in headings and headings[at : at + 1] != [_letters(column)]:
            found = headings.index(_letters(column))
            text = (
                f"{column} is column {at + 1} of the table but field {found + 1} "
                f"of {name}: {shown(line)}. Hive matches by position, so declare them in that order."
            )
            return misread(layout, "header", text)
    return None


def _names_columns(row: Sequence[str], layout: Layout) -> bool:
    names = {_letters(name) for name in layout.names}
    return 2 * len(names.intersection(map(_letters, row[: len(names) + 1]))) > len(names)


@lru_cache
def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _footer(sample: Sample, layout: Layout, split: Split) -> Notice | None:
    last = texts_of(sample.lines[-1:])[0]
    label = next((cell for cell in split(last) if cell), "")
    if len(sample.lines) < 2 or len(layout.names) < 2 or not _TOTAL.fullmatch(label):
        return None
    text = f"{sample.path.name} ends with a total, which Hive reads as one more row: {shown(last)}."
    skipped = int(layout.options.get("skip.footer.line.count", "0"))
    return misread(layout, "footer", text, _skipping(layout, "footer", skipped + 1))


def _skipping(layout: Layout, end: str, count: int) -> str:
    return set_table_properties(layout, {f"skip.{end}.line.count": str(count)})
