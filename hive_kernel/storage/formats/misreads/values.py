"""Values that their column's type cannot read: other spellings of numbers, dates, truth values and lists."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Set

import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts.notices import date_conversion
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BOOLEAN, STRING, TIMESTAMP, DataType, DecimalType
from hive_kernel.core.notices import Notice
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.storage.formats.base import Decoded, Layout
from hive_kernel.storage.formats.binaries import contents_of
from hive_kernel.storage.formats.dialect import COLLECTION_DELIMITER
from hive_kernel.storage.formats.misreads.files import not_utf8
from hive_kernel.storage.formats.misreads.sample import (
    change_column,
    literal,
    misread,
    set_serde_properties,
    shown,
    texts_of,
)
from hive_kernel.storage.formats.spans import Spans
from hive_kernel.storage.formats.storage import LAZY_SIMPLE, TEXTFILE

# NULL is just what the file's author meant by these.
NO_VALUE = frozenset(["", "\\n", "null", "(null)", "none", "nil", "na", "n/a", "#n/a", "nan", "-", "?"])

_ITEM_DELIMITERS = "|,;#$&:_-/ "
_KEY_DELIMITERS = ":=#-"
_VALUES_EXAMINED = 24
_FROM_SPREADSHEET = "date_add('1899-12-30', cast(... AS INT))"


class ValueWatch:
    """Looks at one column's text and what was made of it."""

    def __init__(self, layout: Layout, position: int) -> None:
        self._layout, self._name = layout, layout.names[position]
        self._is_nested = not layout.types[position].is_primitive
        self.notices: list[Notice] = []

    def garbled(self, raw: pa.Array) -> None:
        self.notices.append(not_utf8(raw, self._layout, self._name))

    def parsed(self, text: Column, column: Column) -> None:
        type_, array = column.type, text.array
        if type_.is_text:
            return
        if (valid := column.valid()) is not None and valid.sum() < len(array) - array.null_count:
            lost = array.filter(~valid).drop_null()
            means_nothing = pc.is_in(pc.ascii_lower(pc.ascii_trim(lost, " ")), pa.array(NO_VALUE, STRING.arrow))
            if len(lost := lost.filter(pc.invert(means_nothing))):
                lost = _telling_first(lost) if type_.is_temporal else lost
                cause, fix = self._explain(lost[0].as_py(), type_)
                self._report(lost, len(array), f"are NULL as {str(type_).upper()}: {cause}", fix)
                return
        if type_.is_integral and b"." in bytes(contents_of(array)):
            cut = array.filter(pc.match_substring_regex(array, r"\.0*[1-9]"))
            if len(cut):
                self._report(cut, len(array), f"lose their fraction as {type_.name.upper()}.", self._as("DOUBLE"))

    def unsplit(self, spans: Spans, type_: DataType, *, of_keys: bool = False) -> None:
        """No value of a nested column holds its separator, so see whether they share another."""
        name, clause = ("mapkey.delim", "MAP KEYS") if of_keys else (COLLECTION_DELIMITER, "COLLECTION ITEMS")
        sample = spans[:_VALUES_EXAMINED]
        values = [value for value in texts_of(sample if sample.valid is None else sample[sample.valid]) if value]
        candidates = _KEY_DELIMITERS if of_keys else _ITEM_DELIMITERS
        if type_.name != "struct":  # One item is a whole array or map, so only strong signs count.
            candidates = candidates[:6] if name not in self._layout.options else ""
        elif len(type_.arrow) == 1:
            return
        for candidate in candidates:
            holders = [value for value in values if candidate in value]
            if holders and 2 * len(holders) >= len(values):
                text = (
                    f"Column {self._name} is not split: {shown(holders[0])} seems to use {shown(candidate)}, "
                    f"which needs {clause} TERMINATED BY."
                )
                fix = set_serde_properties(self._layout, {name: candidate})
                self.notices.append(misread(self._layout, name, text, fix))
                return

    def _report(self, values: pa.Array, total: int, fate: str, fix: str | None) -> None:
        if not self.notices:
            example = shown(values[0].as_py())
            text = f"{self._name}: {len(values):,} of {total:,} values, such as {example}, {fate}"
            self.notices.append(misread(self._layout, f"values of {self._name}", text, fix))

    def _as(self, type_: str) -> str | None:
        return None if self._is_nested else change_column(self._layout, self._name, type_)

    def _explain(self, value: str, type_: DataType) -> tuple[str, str | None]:
        """Why `value` is NULL, and the statement that mends it."""
        if value != value.strip():
            return self._convert("blanks stand around them", f"cast(trim(...) AS {str(type_).upper()})")
        if type_.is_temporal:
            return self._explain_date(value, type_)
        if type_ == BOOLEAN:
            cause = "Hive reads only true and false"
            if value.lower() in ("t", "f", "1", "0"):
                return f"{cause}.", "SET hive.lazysimple.extended_boolean_literal=true;"
            return f"{cause}. Read the column as a STRING.", self._as("STRING")
        if re.fullmatch(r"[+-]?\d+(\.\d*)?", value, re.ASCII):
            wider = "STRING" if len(value) > 18 else "BIGINT"
            wider = f"DECIMAL(38,{type_.scale})" if isinstance(type_, DecimalType) else wider
            return "they are too large for it.", self._as(wider)
        spelled = str(type_).upper()
        if re.fullmatch(r"[+-]?\d+,(\d\d?|\d{4,})|[+-]?\d{1,3}([. ]\d{3})+,\d+", value):
            conversion = f"cast(translate(..., ',. ', '.') AS {spelled})"
            return self._convert("Hive wants a decimal point, not a comma", conversion)
        if re.fullmatch(r"[+-]?\d{1,3},\d{3}", value):
            conversion = f"cast(replace(..., ',', '') AS {spelled}), or '.' for '' if it is a decimal comma"
            return self._convert("a number may hold no comma", conversion)
        if re.fullmatch(r"[^\w(]{0,3}\d[\d,' \xa0\u202f]*(\.\d+)?\s?[^\w)]?", value):
            conversion = f"cast(regexp_replace(..., '[^0-9.-]', '') AS {spelled})"
            return self._convert("a number may hold no unit, currency sign or grouping", conversion)
        return "they are not numbers of that type.", self._as("STRING")

    def _explain_date(self, value: str, type_: DataType) -> tuple[str, str | None]:
        cause = f"Hive reads only {'yyyy-MM-dd HH:mm:ss' if type_ == TIMESTAMP else 'yyyy-MM-dd'}"
        if type_ != TIMESTAMP and re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?", value):
            return f"{cause}, and these have a time of day.", self._as("TIMESTAMP")
        if re.fullmatch(r"[2-5][0-9]{4}", value):
            return self._convert(f"{cause}, and these are a spreadsheet's days", _FROM_SPREADSHEET)
        if (conversion := date_conversion(value, type_)) is None:
            return f"{cause}. Read the column as a STRING.", self._as("STRING")
        if ambiguous := re.match(r"(0?\d|1[0-2])[-/.](0?\d|1[0-2])[-/.]", value):
            cause += f" (check whether {ambiguous[1]} is the month or the day)"
        return self._convert(cause, conversion)

    def _convert(self, cause: str, conversion: str) -> tuple[str, str | None]:
        expression = conversion.replace("...", backticked_if_needed(self._name))
        return f"{cause}. Read the column as a STRING, and select {expression}.", self._as("STRING")


def watched(
    read: Callable[[int, ValueWatch], Column], positions: Iterable[int], length: int, layout: Layout
) -> Decoded:
    """The column that `read` makes for each position, with what its watch noticed."""
    columns, notices = {}, []
    for at in positions:
        watch = ValueWatch(layout, at)
        columns[layout.names[at]] = read(at, watch)
        notices += watch.notices
    return Decoded(columns, length, tuple(notices))


def _telling_first(dates: pa.Array) -> pa.Array:
    """With those first in which a number above 12 shows which is the day."""
    is_telling = pc.match_substring_regex(dates, r"^(\d\d?[-/.])?(1[3-9]|[23]\d)[-/.]")
    return dates.take(pc.array_sort_indices(is_telling, "descending"))


# Values that will not read back as they were written.

_LINE_ENDS = frozenset(b"\r\n")


def warn_of_unguarded(characters: Set[int], name: str, layout: Layout, context: Context) -> None:
    """Say that column `name` holds these separators or line ends, with no escape before them."""
    if layout.storage.input_format != TEXTFILE.input_format:
        characters = characters - _LINE_ENDS
    if not characters:
        return
    properties = {} if "escape.delim" in layout.options else {"escape.delim": "\\"}
    if characters & _LINE_ENDS:
        fate = "a line break, so its row will read back as several"
        properties["serialization.escape.crlf"] = "true"
    else:
        fate = f"the delimiter {literal(chr(min(characters)))}, so it will read back cut in two"
    text = f"A value of {name} holds {fate}."
    if layout.table and properties and layout.storage.serde == LAZY_SIMPLE:
        context.notify(f"{text} Escape it, and write the rows again:", set_serde_properties(layout, properties))
    else:
        context.notify(text)
