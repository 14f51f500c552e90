"""Notices for lines that the table splits in the wrong places: another delimiter, or fields in quotes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.dialect import field_delimiter
from hive_kernel.storage.formats.misreads import Alteration, Misread, Sample, literal, misread, shown, texts_of
from hive_kernel.storage.formats.misreads.files import import_command
from hive_kernel.storage.formats.storage import JSON, MULTI_DELIMIT, OPEN_CSV, REGEX

_COMMON = ("::", "||", "\t", "\x01", ",", ";", "|", "，")
_RARE = (" ", ":", "#", "^", "~", "$")  # These also occur inside values, so they must fit the table exactly.
_QUOTED = re.compile(r'"[^"]*"')
_JSON = re.compile(r'\s*\{\s*".*\}\s*')
_MAX_QUOTED_LINES_EXAMINED = 200


def wrong_delimiter(sample: Sample, layout: Layout, separator: str) -> Misread | None:
    width, lines = len(layout.names), sample.filled
    if not lines or (width == 1 and layout.types[0].is_text):
        return None
    if all(map(_JSON.fullmatch, lines)) and not sample.was_written_by_hive:
        text = f"{sample.path.name} holds JSON, which the table cuts as delimited text: {shown(lines[0])}."
        return misread(layout, "delimiter", text, Alteration({}, JSON))
    if {line.count(separator) + 1 for line in lines} == {width} and b'"' not in sample.lines.data:
        return None
    if (likely := likely_delimiter(lines, width, separator)) is None:
        return _aligned_with_spaces(sample, layout, separator)
    text = wrong_delimiter_text(
        sample, literal(separator) + _delimiter_remark(field_delimiter(layout.options), separator), likely
    )
    if len(likely.encode()) > 1 or layout.storage.serde.endswith("MultiDelimitSerDe"):
        return misread(layout, "delimiter", text, Alteration({"field.delim": likely}, MULTI_DELIMIT))
    return misread(layout, "delimiter", text, Alteration({"field.delim": likely}))


def wrong_delimiter_text(sample: Sample, declared: str, likely: str) -> str:
    name, line = sample.path.name, next(line for line in sample.filled if likely in line)
    return f"The table cuts lines at {declared}, but {name} seems to use {shown(likely)}: {shown(line)}."


def likely_delimiter(lines: Sequence[str], width: int, separator: str) -> str | None:
    """A delimiter that splits the lines into `width` fields better than `separator` does."""
    bare = [_QUOTED.sub("", line) for line in lines]
    declared = _usual_count(bare, separator)
    if declared == width:
        return None
    if declared is not None and declared > width:
        # Extra fields are no reason to doubt the delimiter, unless it is doubled.
        is_doubled = 2 * separator in _COMMON and _usual_count(bare, 2 * separator) == width > 1
        return 2 * separator if is_doubled else None
    counts = {candidate: _usual_count(bare, candidate) for candidate in _COMMON + _RARE}
    exact = [candidate for candidate, count in counts.items() if count == width > 1]
    if declared == 1:
        splitting = (candidate for candidate in _COMMON if (counts[candidate] or 0) > 1)
        return exact[0] if exact else next(splitting, None)
    return next((candidate for candidate in exact if candidate in _COMMON), None)


def quoted_fields(sample: Sample, layout: Layout, separator: str) -> Misread | None:
    lines = sample.lines
    if b'"' not in lines.data or sample.was_written_by_hive or len(layout.names) == 1:
        return None
    quotes, edge = lines.bitmap_of(ord('"')).positions, re.escape(separator)
    before = lines.octets[quotes - 1]
    opening = quotes[(quotes == 0) | np.isin(before, [separator.encode()[-1], *b"\r\n \xbf"])]
    rows = np.unique(np.searchsorted(lines.ends, opening))
    field = re.compile(rf'(^|{edge}) ?"([^"]|"")*("(?={edge}|$)|$)')
    for line in texts_of(lines[rows[rows < len(lines)][:_MAX_QUOTED_LINES_EXAMINED]]):
        if field.search(line):
            text = (
                f"{sample.path.name} has fields in quotes, which ROW FORMAT DELIMITED keeps, and cuts at any "
                f"{literal(separator)} inside: {shown(line)}. "
                "OpenCSVSerde reads them, but makes every column a STRING. "
                f"A new table with typed columns comes from {import_command(sample, layout)}"
            )
            return misread(layout, "quotes", text, Alteration({"separatorChar": separator}, OPEN_CSV))
    return None


def spaced_fields(sample: Sample, layout: Layout, split: Callable[[str], Sequence[str]]) -> Misread | None:
    """A space after every delimiter stays in the value, where it is hard to see and makes comparisons fail."""
    rows = [split(line) for line in sample.filled]
    if not rows or not any(type_.is_text for type_ in layout.types[1:]):
        return None
    if not all(len(row) > 1 and all(cell.startswith(" ") for cell in row[1:]) for row in rows):
        return None
    line = sample.filled[0]
    text = f"{sample.path.name} has a space after each delimiter, which stays in the values: {shown(line)}."
    if layout.storage.serde == OPEN_CSV:
        return misread(layout, "delimiter", f"{text} Select trim() of each column.")
    delimiter = line[len(rows[0][0]) :].partition(" ")[0]
    return misread(layout, "delimiter", text, Alteration({"field.delim": f"{delimiter} "}, MULTI_DELIMIT))


def _usual_count(lines: Sequence[str], delimiter: str) -> int | None:
    """How many fields most of the lines have."""
    count, lines_with_it = Counter(line.count(delimiter) + 1 for line in lines).most_common(1)[0]
    return count if 2 * lines_with_it > len(lines) else None


def _delimiter_remark(declared: str, separator: str) -> str:
    if declared in ("", "1"):
        return " (the default)"
    if declared == "/t":
        return " (a tab is written '\\t', not '/t')"
    if declared != separator and not declared.lstrip("-").isdecimal():
        return f" (Hive takes only one byte of {literal(declared)})"
    return ""


def _aligned_with_spaces(sample: Sample, layout: Layout, separator: str) -> Misread | None:
    width, lines = len(layout.names), sample.filled
    if width == 1 or sample.was_written_by_hive or any(len(line.split()) != width for line in lines):
        return None
    uneven = [line for line in lines if line.count(separator) + 1 != width]
    if not uneven or (separator != " " and len(uneven) < len(lines)):
        return None
    text = f"{sample.path.name} has runs of blanks between its fields: {shown(uneven[0])}."
    pattern = r"\s*" + r"\s+".join([r"(\S+)"] * width) + r"\s*"
    return misread(layout, "delimiter", text, Alteration({"input.regex": pattern}, REGEX))
