"""The departures in calls, each told by what it is given and by how the answers differ."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from lxml import etree

from tests.oracle.comparing import Respect, compared, differing_rows
from tests.oracle.generating.expressions import Expression
from tests.oracle.generating.values import ROWS
from tests.oracle.reference_hive import Answer
from tests.oracle.replay import TIMEZONE

_TEXTS = {"string", "varchar", "char"}
_TIMES = {"date", "timestamp"}
_NUMBERS = {"tinyint", "smallint", "int", "bigint", "float", "double", "decimal"}
_LEAST_INTEGERS = {str(-(2**bits)) for bits in (7, 15, 31, 63)}
_COMPARISONS = "[<>=]+|between|in"
_READ_DATES = "year quarter month day weekofyear dayofweek datediff last_day next_day add_months trunc".split()  # noqa: SIM905
_READ_TIMESTAMPS = "cast date_format months_between hour minute second from_utc_timestamp to_utc_timestamp".split()  # noqa: SIM905


class Case(NamedTuple):
    """A call on one row of the table. An answer is a printed value, or a refusal's message."""

    call: Expression
    given: list[str]
    ours: str
    hives: str

    @property
    def types(self) -> list[str]:
        return [operand.type_name for operand in self.call.operands]

    def is_given(self, type_name: str, pattern: str) -> bool:
        """Whether an operand of such a type prints as this."""
        pairs = zip(self.types, self.given, strict=True)
        return any(re.fullmatch(type_name, type_) and re.fullmatch(pattern, value) for type_, value in pairs)


class Departure(NamedTuple):
    row: str  # words from it
    names: str  # of the functions that it concerns, as a pattern
    respects: tuple[Respect, ...]
    shows_in: Callable[[Case], object]


def _mixes_text(case: Case) -> bool:
    return bool(set(case.types) & _TEXTS and set(case.types) - _TEXTS)


def _is_false_word(case: Case) -> bool:
    return case.is_given("string|varchar|char", "(?i)(false|off|no|0) *") and case.hives in ("true", "NULL")


def _cannot_be_compared(case: Case) -> bool:
    types = set(case.types) - {"void"}
    has_odd_one = len(types) > 1 and any(re.match("binary|interval", name) for name in types)
    return has_odd_one or types >= {"boolean", "date"} or "a date is none" in case.ours


def _is_refused_for_a_null(case: Case) -> bool:
    """A wrong type is refused, though this operand is NULL on every row and so Hive never has to convert it."""
    is_null = any(set(operand.answer.rows) == {"NULL"} for operand in case.call.operands)
    return is_null and re.search(r"\[Error 1001[46]\]", case.ours) is not None and case.hives == "NULL"


def _is_far_date(case: Case) -> bool:
    far = r"(-\d|\d{5})\d*-\d\d-\d\d.*"
    is_given = case.is_given("date|timestamp", far) or case.is_given("string", r"\d{9,}-\d\d-\d\d.*")
    return is_given or re.fullmatch(far, case.ours) is not None


def _is_in_the_last_year(case: Case) -> bool:
    """Hive multiplies the seconds by 1,000 in 64 bits, which wrap round."""
    if not re.fullmatch(r"-?\d+", case.given[0]):
        return False
    return 0 < (2**63 - int(case.given[0]) * 1000) % 2**64 < 366 * 86_400_000


def _overflows_trunc(case: Case) -> bool:
    number, places = (*case.given, "0")[:2]
    if case.types[0] in {*_TEXTS, "date", "timestamp"} or "NULL" in (number, places):
        return False
    size = abs(float(number))
    return abs(int(places)) > 308 or not (size == 0 or math.log10(size) + int(places) < math.log10(2**63) - 1e-9)


def _converts_past_63_bits(case: Case) -> bool:
    base = 0 if "NULL" in (case.given[2], case.ours) else int(case.given[2])
    return base > 0 and base not in (2, 10, 16) and int(case.ours, base) >= 2**63


def _has_lost_its_instant(case: Case) -> bool:
    """Whether a computed operand is a time that clocks show twice, other than a sum that goes into another."""
    for operand, value in zip(case.call.operands, case.given, strict=True):
        keeps_it = operand.name in ("+", "-", "cast") and not re.fullmatch(_COMPARISONS, case.call.name)
        if operand.type == "timestamp" and operand.name and not keeps_it and re.match(r"[12]\d{3}-", value):
            time = datetime.fromisoformat(value).replace(tzinfo=ZoneInfo(TIMEZONE))
            if time.utcoffset() != time.replace(fold=1).utcoffset():
                return True
    return False


def _has_keys_in_another_order(case: Case) -> bool:
    ours, hives = (sorted(re.split(r"[][{},]", answer)) for answer in (case.ours, case.hives))
    return ours == hives and any("map<" in operand.type for operand in case.call.operands)


def _is_cut_to_the_first_type(case: Case) -> bool:
    first, second = (operand.type for operand in case.call.operands)
    return first != second and case.hives == "NULL" and case.given[0] != case.given[1]


def _rounds_past_all_digits(case: Case) -> bool:
    is_garbled = case.ours == "NULL" and set(case.hives) == {"\0"}
    return case.types[0] == "decimal" and (is_garbled or re.fullmatch(r"-?\d{10,}", case.given[-1]) is not None)


def _is_no_timestamp(case: Case) -> bool:
    """Whether a number has more seconds than 64 bits can count in milliseconds."""
    is_number = case.types[0] in ("bigint", "float", "double", "decimal") and case.given[0] != "NULL"
    return case.call.type == "timestamp" and is_number and abs(float(case.given[0])) * 1000 >= 2**63


def _differs_in_the_last_bit(case: Case) -> bool:
    if "NULL" in (case.ours, case.hives):
        return False
    return abs(float(case.ours) - float(case.hives)) <= math.ulp(float(case.hives)) < math.inf


def _has_other_last_digits(case: Case) -> bool:
    if not all(re.fullmatch(r"-?\d+(\.\d+)?", text) for text in (case.given[1], case.ours, case.hives)):
        return False
    is_long = len(case.given[1].replace(".", "").lstrip("-0")) > 17 and len(case.hives) > 17
    return is_long and math.isclose(float(case.ours), float(case.hives), rel_tol=1e-15)


def _has_malformed_path(case: Case) -> bool:
    try:
        etree.XPath(case.given[1])
    except (etree.XPathSyntaxError, ValueError):
        return case.ours in ("NULL", "[]") or "Invalid expression" in case.ours
    return False


def _is_same_number(case: Case) -> bool:
    return "NULL" not in (case.ours, case.hives) and float(case.ours) == float(case.hives)


def _reads_a_date(case: Case) -> bool:
    is_compared_with_date = re.fullmatch(_COMPARISONS, case.call.name) and "date" in case.types
    reads_a_date = case.call.name in _READ_DATES or case.call.type == "date" or bool(is_compared_with_date)
    return reads_a_date and case.ours == "NULL"


def _has_odd_time(case: Case) -> bool:
    whole = r"\d\d:\d\d:\d\d(\.\d{1,9})? *"
    return case.is_given("string|varchar|char", rf"\d{{4}}-\d\d?-\d\d? (?!{whole}$)\d+:\d.*")


def _is_before_year_1(case: Case) -> bool:
    """Hive 4 counts such a year down from 0, and we count it up from 1 BC."""
    return re.sub(r"-?\b(000\d)(?=-\d\d-\d\d)", lambda year: f"{int(year[1]) + 1:04}", case.hives) == case.ours


def _drops_its_whole_list(case: Case) -> bool:
    """Hive 4 drops each constant that the column's type cannot hold, and takes an empty list for false."""
    column, *items = case.call.operands
    is_answered = case.given[0] == case.ours == "NULL" and case.hives == str(" NOT IN " in case.call.sql).lower()
    return is_answered and not column.name and all(item.is_constant for item in items)


def _lists_a_word_for_a_constant(case: Case) -> bool:
    is_number = case.call.is_constant and case.types[0] in _NUMBERS
    return is_number and case.hives == "NULL" and case.is_given("string", r"(?!-?[\d.]+$).*")


_VALUE, _TYPE = (Respect.VALUE,), (Respect.TYPE,)
_WE_REFUSE, _HIVE_REFUSES = (Respect.WE_REFUSE,), (Respect.HIVE_REFUSES,)

DEPARTURES = [
    Departure(
        "A time alone",
        ".*",
        _VALUE,
        lambda case: case.is_given("string|varchar|char", r"\d\d:\d\d(:\d\d)? *") and _reads_a_date(case),
    ),
    Departure(
        "A time that is not whole, or has more after it",
        ".*",
        _VALUE,
        lambda case: _has_odd_time(case) and case.call.name in _READ_TIMESTAMPS,
    ),
    Departure(
        "Days before October 1582",
        "weekofyear|dayofweek|date_format|.*unix_timestamp|months_between|add_months",
        _VALUE,
        lambda case: case.is_given("date|timestamp|string", r"(0\d\d|1[0-4]\d|15[0-7])\d-\d\d-\d\d.*"),
    ),
    Departure("`instr('', '')`", "instr", _VALUE, lambda case: (case.given[0].strip(), case.hives) == ("", "0")),
    Departure(
        "A CHAR or a VARCHAR mixed with a number or a time",
        "when|case|if|nvl|coalesce",
        _VALUE,
        lambda case: {"char", "varchar"} & set(case.types) and case.ours.startswith(case.hives.rstrip(" ")),
    ),
    Departure(
        "where Java's milliseconds end", "from_unixtime", _HIVE_REFUSES, lambda case: "Instant exceeds" in case.hives
    ),
    Departure("A bare NULL as the number", "shift.*", _TYPE, lambda case: case.types[0] == "void"),
    Departure(
        "A type that cannot be converted",
        "and|or",
        _WE_REFUSE,
        lambda case: any(operand.is_constant for operand in case.call.operands) and "must be a condition" in case.ours,
    ),
    Departure("`array_remove` of NULL", "array_remove", _VALUE, lambda case: case.given == ["[]", "NULL"]),
    Departure("A DATE before the year 1", ".*", _VALUE, _is_before_year_1),
    Departure("`format_number` of NaN", "format_number", _VALUE, lambda case: case.hives == "\ufffd"),
    Departure(
        "An array, map or struct as a condition",
        "and|or|not",
        _WE_REFUSE,
        lambda case: {"array", "map", "struct", "uniontype"} & set(case.types),
    ),
    Departure(
        "`array_join` of arrays",
        "array_join",
        (Respect.WE_REFUSE, Respect.ERROR_CODE),
        lambda case: "UnsupportedOperationException" in case.ours,
    ),
    Departure(
        "A CHAR or a VARCHAR mixed with a number or a time",
        "when|case|if|nvl|coalesce|array|map",
        _TYPE,
        lambda case: _mixes_text(case) and {"char", "varchar"} & set(case.types) and "string" in case.call.type,
    ),
    Departure(
        "`NOT BETWEEN` with a NULL upper end",
        "between",
        _VALUE,
        lambda case: " NOT BETWEEN " in case.call.sql and (case.given[2], case.hives) == ("NULL", "NULL"),
    ),
    Departure("`NULL NOT IN ('x')`", "in", _VALUE, _drops_its_whole_list),
    Departure("A constant that the optimizer retypes", "in", _VALUE, _lists_a_word_for_a_constant),
    Departure(
        "IN of a string, a number and a time",
        "in",
        _VALUE + _HIVE_REFUSES,
        lambda case: _mixes_text(case) and _TIMES & set(case.types) and _NUMBERS & set(case.types),
    ),
    Departure("`sq_count_check`, which Hive's plans call", "sq_count_check", _TYPE, lambda case: True),
    Departure("`cast('false' AS BOOLEAN)`", "cast|assert_true", _VALUE + _WE_REFUSE, _is_false_word),
    Departure(
        "`<=>` of a number or a date and a string",
        "<=>",
        _VALUE,
        lambda case: _mixes_text(case) and (case.hives == "NULL" or case.given.count("NULL") == 1),
    ),
    Departure(
        "`greatest` or `least` of a number or a date and a string",
        "greatest|least",
        _VALUE,
        lambda case: _mixes_text(case) and case.ours == "NULL" and "NULL" not in case.given,
    ),
    Departure(
        "A bare NULL as a condition",
        "and|or|not|when|if",
        _HIVE_REFUSES,
        lambda case: "void" in case.types[: None if case.call.name in ("and", "or") else 1],
    ),
    Departure(
        "older functions of a DECIMAL",
        "cast|sqrt|ln|log.*|exp|a?(sin|cos|tan)|degrees|radians|sign",
        _VALUE,
        lambda case: case.is_given("decimal", r"-?(\d{21}.*|\d+\.\d{18}0*[1-9]\d*)"),
    ),
    Departure("A type that cannot be converted", f"{_COMPARISONS}|greatest|least", _WE_REFUSE, _cannot_be_compared),
    Departure("A type that cannot be converted", ".*", _WE_REFUSE, _is_refused_for_a_null),
    Departure("`nullif` of two types of number", "nullif", _VALUE, _is_cut_to_the_first_type),
    Departure(
        "`trim`, `ltrim` and `rtrim` with characters to remove",
        ".?trim",
        (Respect.HIVE_REFUSES, Respect.ERROR_CODE),
        lambda case: len(case.given) == 2,
    ),
    Departure(
        "The padding of a CHAR",
        "upper|lower|concat|mask.*",
        _VALUE,
        lambda case: case.call.type_name == "char" and case.ours.rstrip(" ") == case.hives.rstrip(" "),
    ),
    Departure(
        "A number at the end of its range",
        "mask.*|internal_interval",
        _VALUE,
        lambda case: case.given[0] in _LEAST_INTEGERS,
    ),
    Departure("A number at the end of its range", "trunc", _VALUE + _HIVE_REFUSES, _overflows_trunc),
    Departure("A number at the end of its range", "b?round", _VALUE, _rounds_past_all_digits),
    Departure(
        "A NULL as an option",
        "trunc|regexp_extract",
        _VALUE,
        lambda case: case.types[-1].endswith("int") and case.given[-1] == "NULL",
    ),
    Departure("A number at the end of its range", "cast|.*_utc_timestamp", _VALUE, _is_no_timestamp),
    Departure(
        "A number at the end of its range",
        ".*_utc_timestamp",
        _HIVE_REFUSES,
        lambda case: _is_no_timestamp(case) and "Timestamp format must be" in case.hives,
    ),
    Departure("The last bit of `pow`", "pow|power|exp|sinh|cosh|tan|radians|degrees", _VALUE, _differs_in_the_last_bit),
    Departure("A number at the end of its range", "conv", _VALUE, _converts_past_63_bits),
    Departure("`conv` of an empty string", "conv", _VALUE, lambda case: (case.given[0], case.hives) == ("", "-0")),
    Departure(
        "A number at the end of its range",
        "cast",
        _VALUE,
        lambda case: case.call.type_name == "decimal" and re.search(r"[eE]-\d{3}$", case.given[0]),
    ),
    Departure(
        "A computed TIMESTAMP in the hour that clocks show twice",
        f"{_COMPARISONS}|[-+]|cast|hash|.*unix_timestamp",
        _VALUE,
        _has_lost_its_instant,
    ),
    Departure("A NULL as an option", "encode|decode", _HIVE_REFUSES, lambda case: "Null charset name" in case.hives),
    Departure(
        "`character_length` or `octet_length` of a BINARY",
        "(character|octet)_length",
        _VALUE,
        lambda case: (
            case.types == ["binary"] and "NULL" not in (case.ours, case.hives) and int(case.hives) > int(case.ours)
        ),
    ),
    Departure(
        "`trunc` of a constant DECIMAL",
        "trunc",
        _TYPE,
        lambda case: case.call.is_constant and case.types[0] == "decimal" and _is_same_number(case),
    ),
    Departure(
        "The order of a map's keys",
        "array|map|struct|named_struct|create_union|if|when|case|coalesce|nvl",
        _VALUE,
        _has_keys_in_another_order,
    ),
    Departure(
        "`reflect`, `java_method`, `reflect2`",
        "reflect2?",
        _WE_REFUSE,
        lambda case: re.search("The Java method .* is not known", case.ours),
    ),
    Departure(
        "`String.valueOf` of a NULL number",
        "reflect",
        _VALUE,
        lambda case: case.given[1:] == ["valueOf", "NULL"] and {case.ours, case.hives} == {"NULL", "null"},
    ),
    Departure(
        "`toString` of a BINARY",
        "reflect2?",
        _VALUE,
        lambda case: "binary" in case.types and re.fullmatch(r"\[B@[\da-f]+", case.hives),
    ),
    Departure("A malformed XPath", "xpath.*", _VALUE + _WE_REFUSE + _HIVE_REFUSES, _has_malformed_path),
    Departure("XPath's edges", "xpath_string", _VALUE, _has_other_last_digits),
    Departure("past the year 9999", ".*", _VALUE, _is_far_date),
    Departure("where Java's milliseconds end", "from_unixtime", _VALUE, _is_in_the_last_year),
    Departure(
        "past the year 9999",
        ".*_utc_timestamp",
        _HIVE_REFUSES,
        lambda case: _is_far_date(case) and "Timestamp format must be" in case.hives,
    ),
    Departure(
        "A number at the end of its range",
        "mask.*",
        _HIVE_REFUSES,
        # Java 8 gives no message for a mark that is no character.
        lambda case: re.search(r"Not a valid Unicode|IllegalArgumentException\s*$", case.hives),
    ),
    Departure(
        "`sentences` of text that has only punctuation after a period",
        "sentences",
        _VALUE,
        lambda case: "." in case.given[0] and re.sub(r",?\[]", "", case.hives) == re.sub(r",?\[]", "", case.ours),
    ),
    Departure(
        "`floor_day` and similar functions before a zone took up standard time",
        "floor_.*",
        _VALUE,
        lambda case: case.ours < "1900",
    ),
]


def departure_of(call: Expression, hives: Answer) -> str | None:
    """The row that accounts for every value that differs, or for a refusal on any of the table's rows."""
    if not (found := compared(call.answer, hives)):
        return None
    respect, _ = found
    departures = [
        departure
        for departure in DEPARTURES
        if respect in departure.respects and re.fullmatch(departure.names, call.name)
    ]
    numbers = differing_rows(call.answer, hives) if respect == Respect.VALUE else range(ROWS)
    rows = [
        next((departure.row for departure in departures if departure.shows_in(_case(call, hives, number))), None)
        for number in numbers
    ]
    is_accounted_for = any(rows) if call.answer.error or hives.error else all(rows)
    return next(filter(None, rows), None) if is_accounted_for else None


def _case(call: Expression, hives: Answer, number: int) -> Case:
    ours, hive = (answer.error or answer.rows[number] for answer in (call.answer, hives))
    return Case(call, [operand.answer.rows[number] for operand in call.operands], ours, hive)
