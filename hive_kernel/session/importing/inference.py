"""The type of a column of text, and the HiveQL that converts it. Every value has a say, and not only a sample."""

from __future__ import annotations

import re
import shlex
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pandas.tseries.api import guess_datetime_format

from hive_kernel.core.datatypes import MAX_PRECISION
from hive_kernel.core.errors import did_you_mean
from hive_kernel.core.wording import first_few
from hive_kernel.session.importing.options import FileImportError, Options
from hive_kernel.session.importing.source import Selected, plain_name
from hive_kernel.sql.quoting import backticked_if_needed, quoted

_SPREADSHEET_ERRORS = ["#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"]
# These mean NULL only among numbers, dates or booleans. Among words, NA may be Namibia.
_USUAL_NULLS = [*pyarrow.csv.ConvertOptions().null_values, r"\N", "None", "-", "0000-00-00", *_SPREADSHEET_ERRORS]

# A leading zero or plus sign marks a code or a phone number, which a number would not keep.
_DIGITS = r"(?:0|[1-9]\d*)"
_WHOLE = rf"-?{_DIGITS}"
_FIXED = rf"{_WHOLE}|[-+]?{_DIGITS}?\.\d+"
_FLOATING = rf"{_FIXED}|-?\d(?:\.\d+[eE][-+]?|[eE][-+])[0-2]?\d?\d"
_WITH_POINT = r"-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?"
_WITH_COMMA = "-?(?:0|[1-9]\\d*|[1-9]\\d{0,2}(?:[.\u00a0\u202f]\\d{3})+)(?:,\\d+)?"
_ISO_DATE = r"\d{4}-\d\d-\d\d"
_ISO_TIMESTAMP = rf"{_ISO_DATE}(?:[ T]\d\d:\d\d:\d\d(?:\.\d{{1,9}})?)?"
_ANY_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}(?:[ T]\d\d?:\d\d.*)?"
_AMOUNT = r"[-−(]?\p{Sc} ?-?[\d.,]+\)?|-?[\d.,]+ ?[%\p{Sc}]|-?[\d.,]+ \pL{1,3}|\([\d.,]+\)"

_JAVA_LETTERS = {"%Y": "yyyy", "%m": "M", "%b": "MMM", "%B": "MMMM", "%d": "d", "%H": "H", "%I": "h"}
_JAVA_LETTERS |= {"%M": "mm", "%S": "ss", "%p": "a", "T": "'T'"}

_DOUBLE_DIGITS = 17
_BIGINT_DIGITS = 18
_MAX_EXACT_SCALE = 6  # More places than this come from a calculation, and not from a price or a measurement.
_FIRST_VALUES = 100


@dataclass
class TextColumn:
    """Values of a raw column, and the expression that gives them."""

    name: str
    values: pa.Array
    expression: str
    options: Options
    # Whether 1.234 may be a thousand and more, as in a file with semicolons or decimal commas.
    may_group_by_points: bool = False
    notices: list[str] = field(default_factory=list)
    times: pa.Array | None = None  # as in `Selected`

    def matches(self, pattern: str, rows: slice = slice(None)) -> pa.Array:
        return pc.match_substring_regex(self.values[rows], f"^(?:{pattern})$")

    def all_match(self, pattern: str) -> bool:
        parts = slice(_FIRST_VALUES), slice(_FIRST_VALUES, None)  # Most patterns fail at once.
        return not any(self.matches(pattern, rows).false_count for rows in parts)

    def first_with(self, pattern: str) -> str | None:
        return _first(self.values, pc.match_substring_regex(self.values, pattern))

    def changed(self, values: pa.Array, expression: str) -> TextColumn:
        return replace(self, values=values, expression=expression)

    def without(self, nulls: Sequence[str]) -> tuple[TextColumn, list[str]]:
        """The column with these values as NULL, and those of them that it held."""
        is_null = pc.is_in(self.values, pa.array(nulls, self.values.type))
        found = pc.unique(self.values.filter(is_null)).to_pylist()
        expression = _null_for(list(filter(None, found)), self.expression)  # No conversion reads an empty string.
        return self.changed(self.values.filter(pc.invert(is_null)), expression) if found else self, found


# Gives the expression for a column that it can convert. It may add to the column's `notices` and set its `times`.
Conversion = Callable[[TextColumn], str | None]


def require_text_columns(names: Sequence[str], options: Options) -> None:
    for name in options.text:
        if plain_name(name) not in names:
            hint = did_you_mean(name, names) or f"The columns are {first_few(names, 20)}."
            raise FileImportError(f"--text names {name}, which is not a column", hint=hint)


def from_cells(name: str, cells: pa.Array, options: Options, *, may_group_by_points: bool = False) -> Selected:
    """A column of a CSV file or a sheet. Spaces around a value are dropped, and an empty cell is NULL."""
    column = TextColumn(name, cells, backticked_if_needed(name), options, may_group_by_points)
    is_kept = name in map(plain_name, options.text)
    if not is_kept and not (trimmed := pc.ascii_trim(cells, " ")).equals(cells):
        column = column.changed(trimmed, f"trim({column.expression})")
    filled, nulls = column.without(["", *options.null])
    if not is_kept:
        if typed := _typed(filled, (_boolean, _number, _grouped_number, _iso_time, _formatted_time)):
            return typed
        _explain_text(filled)
    return Selected(name, _null_for(nulls, column.expression), len(filled.values), filled.notices)


def from_strings(name: str, strings: pa.Array, options: Options) -> Selected:
    """A column of JSON strings. JSON has numbers and booleans of its own, but writes a date as a string."""
    column = TextColumn(name, strings.drop_null(), backticked_if_needed(name), options)
    filled, nulls = column.without(options.null)
    typed = name not in map(plain_name, options.text) and _typed(filled, (_iso_time, _formatted_time))
    return typed or Selected(name, _null_for(nulls, column.expression), len(filled.values))


def looks_like_value(cell: str) -> bool:
    return bool(re.fullmatch(rf"[-+]?\d[\d.,]*|{_ANY_DATE}", cell.strip()))


def has_decimal_comma(cells: pa.Array) -> bool:
    return bool(pc.match_substring_regex(cells[:_FIRST_VALUES], r"^-?[\d.]+,\d\d?$").true_count)


def _null_for(texts: Sequence[str], expression: str) -> str:
    """Not by `nullif`, on which Hive 2.3 fails for a text table."""
    if not texts:
        return expression
    test = f"IN ({', '.join(map(quoted, texts))})" if texts[1:] else f"= {quoted(texts[0])}"
    return f"if({expression} {test}, NULL, {expression})"


def _typed(column: TextColumn, conversions: Sequence[Conversion]) -> Selected | None:
    column, nulls = column.without(_USUAL_NULLS)
    for conversion in conversions if len(column.values) else ():
        if expression := conversion(column):
            if words := [repr(text) for text in nulls if text]:
                column.notices.append(f"In {column.name}, {first_few(words)} became NULL. {_keeps_text(column)}")
            return Selected(column.name, expression, len(column.values), column.notices, column.times)
    return None


def _explain_text(column: TextColumn) -> None:
    """Say why a column is a STRING, if most of it looks like something else."""
    column, _ = column.without(_USUAL_NULLS)
    sample = column.changed(column.values[:_FIRST_VALUES], column.expression)

    def is_mostly(pattern: str) -> bool:
        return bool(2 * sample.matches(pattern).true_count > len(sample.values))

    for pattern in (f"{_FLOATING}|{_WITH_POINT}|{_WITH_COMMA}", _ANY_DATE):
        if is_mostly(pattern) and (odd := _first(column.values, pc.invert(column.matches(rf"{pattern}|\+?\d+")))):
            way = "Correct that in the file, and import again with --replace."
            if odd.isprintable() and not re.search(r"\d", odd):
                way = f"If that means no value, import again with --replace --null={shlex.quote(odd)}"
            column.notices.append(f"{column.name} is a STRING, because it holds {odd[:60]!r}. {way}")
            return
    if is_mostly(_ANY_DATE):
        reason = "its dates are not all real days in one format, with four digits for the year and no time zone"
        column.notices.append(f"{column.name} is a STRING, because {reason}.")
    elif is_mostly(_AMOUNT):
        example = _first(sample.values, sample.matches(_AMOUNT))
        column.notices.append(f"{column.name} is a STRING, because {example!r} is more than a number.")


def _keeps_text(column: TextColumn) -> str:
    return f"To keep the text, import again with --replace --text {column.name}"


def _first(values: pa.Array, is_wanted: pa.Array) -> str | None:
    position = pc.index(is_wanted, True).as_py()
    return None if position < 0 else str(values[position].as_py())


def _cast(values: pa.Array, arrow: pa.DataType) -> pa.Array | None:
    try:
        return values.cast(arrow)
    except pa.ArrowInvalid:
        return None


def _boolean(column: TextColumn) -> str | None:
    if not column.all_match("(?i:true|false)"):
        return None
    # Not CAST, by which Hive 2.3 takes any text for true.
    return f"CASE lower({column.expression}) WHEN 'true' THEN true WHEN 'false' THEN false END"


# Numbers.


def _number(column: TextColumn) -> str | None:
    may_be_grouped = column.options.decimal == "comma" or (column.may_group_by_points and not column.options.decimal)
    if may_be_grouped and column.first_with(r"\.") and column.all_match(_WITH_COMMA):
        return None
    return _plain_number(column)


def _plain_number(column: TextColumn) -> str | None:
    type_ = _number_type(column)
    return type_ and f"CAST({column.expression} AS {type_})"


def _number_type(column: TextColumn) -> str | None:
    """None where no type keeps every digit, as with a long id."""
    if column.all_match(_WHOLE):
        if (numbers := _cast(column.values, pa.int64())) is None:
            return None
        return "INT" if all(-(2**31) <= end < 2**31 for end in pc.min_max(numbers).as_py().values()) else "BIGINT"
    if not column.all_match(_FIXED):
        return "DOUBLE" if column.all_match(_FLOATING) else None
    lengths, points = pc.binary_length(column.values), pc.find_substring(column.values, ".")
    before = pc.if_else(pc.less(points, 0), lengths, points)
    whole, scale = pc.max(before).as_py(), pc.max(pc.subtract(lengths, before)).as_py() - 1
    if scale > _MAX_EXACT_SCALE and not column.first_with(rf"[1-9](?:\.?\d){{{_DOUBLE_DIGITS}}}"):
        return "DOUBLE"
    # Wider than the file needs, so that rows which are inserted later fit too.
    precision = next((digits for digits in (_BIGINT_DIGITS, MAX_PRECISION) if whole + scale <= digits), None)
    return f"DECIMAL({precision},{scale})" if precision else None


def _grouped_number(column: TextColumn) -> str | None:
    """1,234.5 or 1.234,5."""
    mark = column.options.decimal
    has_point = mark != "comma" and column.all_match(_WITH_POINT)
    has_comma = mark != "point" and column.all_match(_WITH_COMMA)
    if not (has_point or has_comma) or not (example := column.first_with(r"\d\D")):
        return None
    if has_point and has_comma:
        raise FileImportError(
            f"{column.name} holds {example!r}, which may be a whole number or have a fraction",
            hint="Name the decimal mark, with --decimal point or --decimal comma.",
        )
    if has_point:
        plain = pc.replace_substring(column.values, ",", "")
        return _plain_number(column.changed(plain, f"replace({column.expression}, ',', '')"))
    if not (mark or column.first_with("[^-.0-9]") or column.may_group_by_points):
        return None  # 192.168.100.200
    plain = pc.replace_substring(pc.replace_substring_regex(column.values, "[^-,0-9]", ""), ",", ".")
    ungrouped = column.expression
    if column.first_with("[^-,0-9]"):
        ungrouped = f"regexp_replace({ungrouped}, '[^-,0-9]', '')"
    expression = _plain_number(column.changed(plain, f"replace({ungrouped}, ',', '.')"))
    if expression and not (mark or column.may_group_by_points):
        column.notices.append(f"{column.name} holds {example!r}, read with a decimal comma. {_keeps_text(column)}")
    return expression


# Dates and times.


def _iso_time(column: TextColumn) -> str | None:
    if not column.all_match(f"{_ISO_TIMESTAMP}Z?") or pc.min(column.values).as_py().startswith("0000"):
        return None  # Arrow has a year 0, and Hive has none.
    if column.all_match(_ISO_DATE):
        return None if _cast(column.values, pa.date32()) is None else f"CAST({column.expression} AS DATE)"
    is_utc = column.all_match(f"{_ISO_TIMESTAMP}Z")
    if not (is_utc or column.all_match(_ISO_TIMESTAMP)):
        return None
    seconds = pc.utf8_slice_codeunits(pc.ascii_rtrim(column.values, "Z"), 0, len("2024-01-31 23:59:59"))
    if (times := _cast(seconds, pa.timestamp("s"))) is None:
        return None
    column.times = times
    if is_utc:
        column.notices.append(f"The times in {column.name} are in UTC, and a TIMESTAMP does not record that.")
    text = f"translate({column.expression}, 'TZ', ' ')" if column.first_with("[TZ]") else column.expression
    return f"CAST({text} AS TIMESTAMP)"


def _formatted_time(column: TextColumn) -> str | None:
    """31/01/2024, 2024/1/31 9:30 or 31 Jan 2024."""
    if not column.all_match(r"(?:.{0,20}\D)?\d{4}(?:\D.{0,20})?"):
        return None
    example = column.values[0].as_py()
    formats = {order: _guess_format(example, order) for order in ("dmy", "mdy")}
    if not (candidates := set(filter(None, formats.values()))):
        return None
    distinct = pc.unique(column.values).to_pandas()
    parsed = {each: pd.to_datetime(distinct, format=each, errors="coerce") for each in candidates}
    fitting = [each for each, times in parsed.items() if times.notna().all()]
    if len(fitting) > 1 and not column.options.dates:
        raise FileImportError(
            f"{column.name} holds dates such as {example!r}, which may start with the day or the month",
            hint="Name the order, with --dates dmy or --dates mdy.",
        )
    if not fitting:
        return None
    chosen = formats[column.options.dates or ""] if len(fitting) > 1 else fitting[0]
    assert chosen is not None
    pattern = re.sub("%.|T", lambda found: _JAVA_LETTERS[found[0]], chosen)
    type_ = "TIMESTAMP" if re.search("%[HI]", chosen) else "DATE"
    if type_ == "TIMESTAMP":
        column.times = pa.array(parsed[chosen]).cast(pa.timestamp("s"))
    return f"CAST(from_unixtime(unix_timestamp({column.expression}, {quoted(pattern)})) AS {type_})"


def _guess_format(example: str, order: str) -> str | None:
    """A format of `strptime` that holds a whole date, and that Java has letters for."""
    if re.fullmatch(r"\d{4}年\d\d?月\d\d?日", example):
        return "%Y年%m月%d日"
    example = re.sub(r"\d\d?(:[\d:]+ ?)[AP]M", r"11\1AM", example)  # pandas knows only the morning's hours.
    with warnings.catch_warnings(action="ignore"):  # It warns where the example allows only the other order.
        guess = guess_datetime_format(example, dayfirst=order == "dmy" and not example[:4].isdigit()) or ""
    parts = set(re.findall("%.|[A-Za-z0-9']", guess))
    is_whole = {"%Y", "%d"} <= parts and parts & {"%m", "%b", "%B"}
    return guess if is_whole and parts <= _JAVA_LETTERS.keys() else None
