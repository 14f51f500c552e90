"""Finding the pattern that some dates are written in. A pattern is tried on all of them before it is offered."""

from __future__ import annotations

import re
from collections.abc import Collection
from datetime import UTC

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.java.times.lenient import read_by_pattern
from hive_kernel.compute.java.times.patterns import compile_pattern
from hive_kernel.compute.java.times.strict import compile_strict, read_strictly
from hive_kernel.core.datatypes import STRING, TIMESTAMP, DataType
from hive_kernel.core.errors import ExecutionError

# Each form of text, and the patterns that it can be in. `{0}` is the form's first group.
_DATES = {
    r"\d{8}": ["yyyyMMdd"],
    r"\d{14}": ["yyyyMMddHHmmss"],
    r"\d{4}([-/.])\d\d?\1\d\d?": ["yyyy{0}MM{0}dd"],
    r"\d{4}年\d\d?月\d\d?日": ["yyyy年MM月dd日"],
    r"\d\d?([-/.])\d\d?\1\d{4}": ["MM{0}dd{0}yyyy", "dd{0}MM{0}yyyy"],
    r"\d\d?([-/ ])[A-Za-z]{3,9}\1\d{4}": ["dd{0}MMM{0}yyyy"],
    r"[A-Za-z]{3,9} \d\d?(,?) \d{4}": ["MMM dd{0} yyyy"],
}
_TIME = re.compile(
    r"(?P<before>[ T:])\d\d?:\d\d(?P<seconds>:\d\d)?(?P<noon> ?[AaPp][Mm])?"
    r"(?:(?P<gap> ?)(?P<zone>Z|[+-]\d\d(?::?\d\d)?|UTC|GMT))?"
)
_OFFSET_LETTERS = {1: "XXX", 3: "X", 5: "XX", 6: "XXX"}  # by the offset's length
_FRACTION = "(:[0-9]+)([.][0-9]+)"


def reads_all(pattern: str, texts: Collection[str], *, strict: bool = False) -> bool:
    """Whether the pattern reads each text, with no field out of its range."""
    rolled: list[Column] = []
    column = Column.of(STRING, list(texts))
    try:
        if strict:
            valid = read_strictly(column, compile_strict(pattern), UTC, rolled.append).valid
        else:
            valid = read_by_pattern(column, compile_pattern(pattern), UTC, rolled.append).valid
    except ExecutionError:  # It is no pattern of this kind.
        return False
    return not rolled and (valid is None or bool(valid.all()))


def patterns_for(texts: Collection[str]) -> list[str]:
    """The patterns that read all the texts but for fractions of a second: two where day and month could swap."""
    dates = [re.sub(_FRACTION, r"\1", text) for text in _with_digits(texts)]
    forms = set(map(_patterns_by_form, dates))
    patterns = [pattern for pattern in forms.pop() if reads_all(pattern, dates)] if len(forms) == 1 else []
    return [_for_any_hive(pattern, dates) for pattern in patterns]


def _for_any_hive(pattern: str, dates: Collection[str]) -> str:
    """The pattern with the widths that the strict parser needs for these dates. The lenient one takes any."""
    unpadded = re.sub(r"(?<![A-Za-z])([MdHh])\1(?![A-Za-z])", r"\1", pattern)
    variants = [variant for each in (pattern, unpadded) for variant in (each, each.replace("MMM", "MMMM"))]
    return next((variant for variant in variants if reads_all(variant, dates, strict=True)), pattern)


def seconds_conversion(texts: Collection[str]) -> str | None:
    """The expression that gives the Unix time of each text, for which `...` stands."""
    if not (patterns := patterns_for(texts)):
        return None
    source = f"regexp_replace(..., '{_FRACTION}', '$1')" if _have_fractions(texts) else "..."
    return f'unix_timestamp({source}, "{patterns[0]}")'


def time_conversion(texts: Collection[str], target: DataType) -> str | None:
    """The expression that gives the DATE or the TIMESTAMP of each text."""
    digit_counts = {len(text) if text.isdecimal() else None for text in _with_digits(texts)}
    if digit_counts == {13} and target == TIMESTAMP:
        return "cast(cast(... AS DECIMAL(13,0)) / 1000 AS TIMESTAMP)"
    if digit_counts in ({10}, {13}):
        time = f"from_unixtime(cast(... AS BIGINT){' DIV 1000' if digit_counts == {13} else ''})"
    elif seconds := seconds_conversion(texts):
        time = f"from_unixtime({seconds})"
    else:
        return None
    if target == TIMESTAMP and _have_fractions(texts):
        time = f"concat({time}, regexp_extract(..., '{_FRACTION}', 2))"
    return f"cast({time} AS {target.name.upper()})"


def order_caution(texts: Collection[str]) -> str:
    """A sentence to add to a notice, where the conversion had to guess."""
    return " Check that the month comes before the day." if len(patterns_for(texts)) > 1 else ""


def _with_digits(texts: Collection[str]) -> list[str]:
    """A text such as 'n/a' is no date in any pattern, and should be NULL."""
    return [text for text in texts if re.search(r"\d", text)]


def _have_fractions(texts: Collection[str]) -> bool:
    return any(re.search(_FRACTION, text) for text in texts)


def _patterns_by_form(text: str) -> tuple[str, ...]:
    for form, patterns in _DATES.items():
        if (date := re.match(form, text)) and (time := _time_pattern(text[date.end() :])) is not None:
            return tuple(pattern.format(*date.groups()) + time for pattern in patterns)
    return ()


def _time_pattern(text: str) -> str | None:
    """The pattern must cover all of the text, since Java ignores what is left over, such as PM or an offset."""
    if (time := _TIME.fullmatch(text)) is None:
        return None if text else ""
    pattern = time["before"].replace("T", "'T'") + ("hh:mm" if time["noon"] else "HH:mm")
    if time["seconds"]:
        pattern += ":ss"
    if time["noon"]:
        pattern += time["noon"][:-2] + "a"
    if zone := time["zone"]:
        pattern += time["gap"] + ("z" if zone in ("UTC", "GMT") else _OFFSET_LETTERS[len(zone)])
    return pattern
