"""Notices for values that their column's type cannot read: other formats of numbers, dates, booleans and lists."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Set

import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.java.times.pattern_inference import patterns_for, time_conversion
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BOOLEAN, MAX_PRECISION, STRING, TIMESTAMP, BoundedText, DataType, DecimalType
from hive_kernel.core.notices import Notice
from hive_kernel.core.settings import Settings
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.storage.formats.arrays import contents_of, lengths_of
from hive_kernel.storage.formats.base import Decoded, Layout
from hive_kernel.storage.formats.dialect import COLLECTION_DELIMITER
from hive_kernel.storage.formats.misreads import (
    Alteration,
    change_column,
    literal,
    misread,
    set_serde_properties,
    shown,
    texts_of,
)
from hive_kernel.storage.formats.misreads.files import not_utf8
from hive_kernel.storage.formats.spans import Spans
from hive_kernel.storage.formats.storage import LAZY_SIMPLE, TEXTFILE

# NULL is just what the file's author meant by these.
NO_VALUE = frozenset(["", "\\n", "null", "(null)", "none", "nil", "na", "n/a", "#n/a", "nan", "-", "?"])

_ITEM_DELIMITERS = "|,;#$&:_-/ "
_KEY_DELIMITERS = ":=#-"
_MAX_VALUES_EXAMINED = 24
_MAX_VALUES_TRIED = 100
_TYPE_GUARD = "hive.metastore.disallow.incompatible.col.type.changes"  # It forbids BOOLEAN to STRING.
_FROM_SPREADSHEET = "date_add('1899-12-30', cast(... AS INT))"
_GROUPED = r"\d{1,3}(,\d{3})+"
_SIGN_OR_UNIT = r"[$€£¥￥%℃° \xa0]{0,3}"
# Each has its cause, the pattern of the values, the expression that converts them, and the same in Python.
_NUMBER_FORMS: list[tuple[str, str, str, Callable[[str], str]]] = [
    (
        "a number may hold no comma",
        rf"[+-]?(\d+|(?!0){_GROUPED})(\.\d+)?",
        "replace(..., ',', '')",
        lambda value: value.replace(",", ""),
    ),
    (
        "Hive wants a decimal point, not a comma",
        r"[+-]?(\d+|\d{1,3}([. ]\d{3})+)(,\d+)?",
        "translate(..., ',. ', '.')",
        lambda value: value.translate(str.maketrans(",", ".", ". ")),
    ),
    (
        "a number may hold no unit, currency sign or grouping",
        rf"[+-]?{_SIGN_OR_UNIT}-?(\d+|\d{{1,3}}([,' \xa0\u202f]\d{{3}})+)(\.\d+)?{_SIGN_OR_UNIT}",
        "regexp_replace(..., '[^0-9.-]', '')",
        lambda value: re.sub("[^0-9.-]", "", value),
    ),
]

_LINE_ENDS = frozenset(b"\r\n")


class ValueWatch:
    """Compares one column's text with the parsed values, and collects notices about what was lost."""

    def __init__(self, layout: Layout, position: int) -> None:
        self._layout, self._name = layout, layout.names[position]
        self._is_nested = not layout.types[position].is_primitive
        self.notices: list[Notice] = []

    def garbled(self, raw: pa.Array) -> None:
        self.notices.append(not_utf8(raw, self._layout, self._name))

    def parsed(self, text: Column, column: Column) -> None:
        type_, array = column.type, text.array
        if type_.is_text:
            if isinstance(type_, BoundedText) and lengths_of(array).max(initial=0) > type_.length:
                self._report_cut(array, type_)
            return
        if (valid := column.valid()) is not None and valid.sum() < len(array) - array.null_count:
            lost = array.filter(~valid).drop_null()
            means_nothing = pc.is_in(pc.ascii_lower(pc.ascii_trim(lost, " ")), pa.array(NO_VALUE, STRING.arrow))
            if len(lost := lost.filter(pc.invert(means_nothing))):
                lost = _unambiguous_first(lost) if type_.is_temporal else lost
                cause, fix = self._explain(_sample_values(lost), _sample_values(array.filter(valid)), type_)
                self._report(lost, len(array), f"are NULL as {str(type_).upper()}: {cause}", fix)
                return
        is_bare_decimal = isinstance(type_, DecimalType) and type_.scale == 0
        if (type_.is_integral or is_bare_decimal) and b"." in bytes(contents_of(array)):
            cut = array.filter(pc.match_substring_regex(array, r"\.0*[1-9]"))
            if len(cut) and is_bare_decimal:
                outcome = f"are rounded, since {str(type_).upper()} keeps no digits after the point."
                self._report(cut, len(array), outcome, self._as(_decimal_for(cut)))
            elif len(cut):
                self._report(cut, len(array), f"lose their fraction as {type_.name.upper()}.", self._as("DOUBLE"))

    def _report_cut(self, array: pa.Array, type_: BoundedText) -> None:
        is_cut = pc.greater(pc.utf8_length(pc.ascii_rtrim(array, " ")), type_.length)
        if len(cut := array.filter(is_cut)):
            text = f"{self._name}: values such as {shown(cut[0].as_py())} are cut to fit {str(type_).upper()}."
            self.notices.append(misread(self._layout, f"values of {self._name}", text, self._as("STRING")))

    def unsplit(self, spans: Spans, type_: DataType, *, of_keys: bool = False) -> None:
        """No value of a nested column contains its separator, so check whether they all use another one."""
        name, clause = ("mapkey.delim", "MAP KEYS") if of_keys else (COLLECTION_DELIMITER, "COLLECTION ITEMS")
        sample = spans[:_MAX_VALUES_EXAMINED]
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
                fix = Alteration({name: candidate})
                self.notices.append(misread(self._layout, name, text, fix))
                return

    def _report(self, values: pa.Array, total: int, outcome: str, fix: str | None) -> None:
        if not self.notices:
            example = shown(values[0].as_py())
            text = f"{self._name}: {len(values):,} of {total:,} values, such as {example}, {outcome}"
            self.notices.append(misread(self._layout, f"values of {self._name}", text, fix))

    def _as(self, type_: str) -> str | None:
        return None if self._is_nested else change_column(self._layout, self._name, type_)

    def _explain(self, lost: list[str], kept: list[str], type_: DataType) -> tuple[str, str | None]:
        """Why the `lost` values are NULL, and a fix that is right for them and for those that were `kept`."""
        values, declared = lost + kept, str(type_).upper()

        def all_are(pattern: str) -> bool:
            return all(re.fullmatch(pattern, value) for value in values)

        def fits(texts: Iterable[str]) -> bool:
            return not cast_quietly(Column.of(STRING, list(texts)), type_, Context(Settings())).has_nulls

        if type_ == BOOLEAN and all_are("(?i)true|false|[tf10]"):
            return "Hive reads only true and false.", "SET hive.lazysimple.extended_boolean_literal=true;"
        if type_ == BOOLEAN:  # CAST would make true of any text.
            fix = self._as("STRING")
            fix = fix and f"SET {_TYPE_GUARD}=false; {fix} RESET {_TYPE_GUARD};"
            return "Hive reads only true and false. Read the column as a STRING.", fix
        trimmed = [value.strip(" ") for value in lost]
        is_iso = all(re.fullmatch(r"\d{4}-(0\d|1[0-2])-[\d :.]+", value) for value in trimmed)
        if not set(trimmed) & set(lost) and (is_iso or not type_.is_temporal) and fits(trimmed):
            return self._convert("blanks stand around them", f"cast(trim(...) AS {declared})")
        if type_.is_temporal:
            return self._explain_dates(values, type_)
        if all_are(r"[+-]?[0-9]+(\.[0-9]*)?"):
            wider = "STRING" if max(map(len, values)) > 18 else "BIGINT"
            has_fractions = isinstance(type_, DecimalType) or not all_are(r"[^.]*")
            wider = _decimal_for(pa.array(values), getattr(type_, "scale", 0)) if has_fractions else wider
            return "they are too large for it.", self._as(wider)
        for cause, pattern, conversion, convert in _NUMBER_FORMS:
            if all_are(pattern) and fits(map(convert, values)):
                could_be_decimal = "," in lost[0] and all_are(r"[+-]?\d{1,3}(,\d{3})?")
                caution = " (check that it is not a decimal comma)" * could_be_decimal
                return self._convert(cause + caution, f"cast({conversion} AS {declared})")
        return "they are not numbers of that type.", self._as("STRING")

    def _explain_dates(self, values: list[str], type_: DataType) -> tuple[str, str | None]:
        cause = f"Hive reads only {'yyyy-MM-dd HH:mm:ss' if type_ == TIMESTAMP else 'yyyy-MM-dd'}"
        if all(re.fullmatch(r"[2-5][0-9]{4}", value) for value in values):
            return self._convert(f"{cause}, and these are a spreadsheet's days", _FROM_SPREADSHEET)
        patterns = patterns_for(values)
        if type_ != TIMESTAMP and patterns == ["yyyy-MM-dd HH:mm:ss"]:
            return self._convert(f"{cause}, and these have a time of day", "cast(... AS TIMESTAMP)")
        if (conversion := time_conversion(values, type_)) is None:
            return f"{cause}, and no one pattern reads them all. Read the column as a STRING.", self._as("STRING")
        return self._convert(cause + " (check that the month comes before the day)" * (len(patterns) > 1), conversion)

    def _convert(self, cause: str, conversion: str) -> tuple[str, str | None]:
        expression = conversion.replace("...", backticked_if_needed(self._name))
        return f"{cause}. Read the column as a STRING, and select {expression}.", self._as("STRING")


def watched(
    read: Callable[[int, ValueWatch], Column], positions: Iterable[int], length: int, layout: Layout
) -> Decoded:
    """The column that `read` makes for each position, with the notices that its watch collected."""
    columns, notices = {}, []
    for at in positions:
        watch = ValueWatch(layout, at)
        columns[layout.names[at]] = read(at, watch)
        notices += watch.notices
    return Decoded(columns, length, tuple(notices))


def warn_of_unguarded(characters: Set[int], name: str, layout: Layout, context: Context) -> None:
    """Say that column `name` holds these separators or line ends, with no escape before them."""
    if layout.storage.input_format != TEXTFILE.input_format:
        characters = characters - _LINE_ENDS
    if not characters:
        return
    properties = {} if "escape.delim" in layout.options else {"escape.delim": "\\"}
    if characters & _LINE_ENDS:
        outcome = "a line break, so its row will read back as several"
        properties["serialization.escape.crlf"] = "true"
    else:
        outcome = f"the delimiter {literal(chr(min(characters)))}, so it will read back cut in two"
    text = f"A value of {name} holds {outcome}."
    if layout.table and properties and layout.storage.serde == LAZY_SIMPLE:
        caution = " Backslashes that are stored already will then be read as escapes." * ("escape.delim" in properties)
        fix = set_serde_properties(layout, properties)
        context.notify(f"{text} Escape it, and write the rows again.{caution}", fix)
    else:
        context.notify(text)


def _sample_values(texts: pa.Array) -> list[str]:
    """The first values, and as many from all over."""
    step = max(len(texts) // _MAX_VALUES_TRIED, 1)
    return list(dict.fromkeys(texts[:_MAX_VALUES_TRIED].to_pylist() + texts[::step].to_pylist()))


def _decimal_for(numbers: pa.Array, min_scale: int = 0) -> str:
    """A type that keeps every digit of these."""
    parts = (pc.replace_substring_regex(numbers, rest, "") for rest in (r"\..*", r"^[^.]*\.?"))
    whole, fraction = (pc.max(pc.binary_length(part)).as_py() for part in parts)
    scale = max(fraction, min_scale)
    return f"DECIMAL({MAX_PRECISION},{scale})" if max(whole, 10) + scale <= MAX_PRECISION else "STRING"


def _unambiguous_first(dates: pa.Array) -> pa.Array:
    """Sort first the dates in which a number above 12 shows which part is the day."""
    is_unambiguous = pc.match_substring_regex(dates, r"^(\d\d?[-/.])?(1[3-9]|[23]\d)[-/.]")
    return dates.take(pc.array_sort_indices(is_unambiguous, "descending"))
