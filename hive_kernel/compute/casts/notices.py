"""Notices about types: casts that gave NULL or an unintended value, and numbers that were ordered as text."""

from __future__ import annotations

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.mapping import sample_of, sample_rows, sample_texts
from hive_kernel.compute.java.times.parsing import OnRollover
from hive_kernel.compute.java.times.pattern_inference import order_caution, seconds_conversion, time_conversion
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, STRING, TIMESTAMPLOCALTZ, DataType, DecimalType
from hive_kernel.core.notices import Notice
from hive_kernel.core.versions import JAVA_TIME_CLASSES, STRICT_DATES
from hive_kernel.core.wording import counted

YEAR_10000 = 253_402_300_800
MAX_EXAMPLE_LENGTH = 40
# From here on, a DOUBLE cannot hold every integer.
MIN_INEXACT_INTEGER = 2**53
_USUAL_UNIX_TIMES = range(315_532_800, 4_102_444_800)  # 1980 to 2100

_MAX_COUNTED = 1000
# Common placeholders for a missing value. NULL is the wanted result for these, so they get no notice.
_BLANKS = frozenset(["", "null", "\\n"])
_lock = threading.Lock()

# A string with a leading zero is a code, such as a postcode, so its order as text is intended.
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,27})(\.\d{1,10})?", re.ASCII)
_DOUBLE_DIGITS = 15

_DAY = r"\s*\d+-\d\d?-\d\d?"
_HAS_TIME = re.compile(rf"{_DAY}( +|T)\d\d?:\d")
_ZONE = r" ?([+-]\d\d?:\d\d|Z|UTC|GMT([+-]\d\d?:\d\d)?|\w+/[\w/+-]+)"
_TIME_THAT_HIVE_KEEPS = re.compile(rf"{_DAY}( \d\d?:\d\d?:\d\d?(\.\d+)?({_ZONE})?|T\d\d:\d\d(:\d\d(\.\d+)?)?)\s*")


def rollover_reporter(text: Column, target: DataType, context: Context, pattern: str = "yyyy-MM-dd") -> OnRollover:
    """Reports dates of `text` that do not exist. The fix gives a DATE, a TIMESTAMP, or a BIGINT of Unix time."""

    def report(rolled: Column) -> None:
        if target != BIGINT and context.settings.has(STRICT_DATES):
            return  # It became NULL, which `report_losses` tells.
        examples = sample_texts(rolled)
        texts = {*examples, *sample_texts(text)}
        fix = seconds_conversion(texts) if target == BIGINT else time_conversion(texts, target)
        context.notify(
            f"{examples[0][:MAX_EXAMPLE_LENGTH]!r} does not exist when read as {pattern}, "
            f"and Hive makes another date of it in place of NULL.{order_caution(texts)}",
            fix,
            topic=f"rollover {pattern}",
        )

    return report


def check_dropped_time(text: Column, context: Context) -> None:
    """For text that is read as a TIMESTAMP."""
    if not context.settings.has(JAVA_TIME_CLASSES):
        return
    for value in sample_texts(text):
        if _HAS_TIME.match(value) and not _TIME_THAT_HIVE_KEEPS.fullmatch(value):
            context.notify(
                f"A real Hive {context.settings.version} loses the time of {value[:MAX_EXAMPLE_LENGTH]!r}, "
                "since it is not written yyyy-MM-dd HH:mm:ss. Here the time is kept.",
                topic="dropped time",
            )
            return


def check_time_unit(numbers: Column, context: Context) -> None:
    """For a cast to TIMESTAMP, which takes an integer for milliseconds and any other number for seconds."""
    values = [value for value in sample_of(numbers).to_list() if value]
    if not values:
        return
    if numbers.type.is_integral and not context.settings.flag("hive.int.timestamp.conversion.in.seconds"):
        if all(value in _USUAL_UNIX_TIMES for value in values):
            text = f"An integer becomes a TIMESTAMP as milliseconds, so {values[0]} falls in 1970. For seconds write:"
            context.notify(text, "cast(... AS BIGINT) * 1000", topic="time unit")
    elif all(YEAR_10000 <= value < 2**63 for value in values):
        name, count = likely_time_unit(int(max(values)))
        text = f"A {numbers.type.name.upper()} becomes a TIMESTAMP as seconds, and these look like {name}."
        context.notify(text, f"cast(... AS DECIMAL(19,0)) / {count}", topic="time unit")


def likely_time_unit(count: int) -> tuple[str, int]:
    """The unit, and its count per second, in which this large count since 1970 falls before the year 10000."""
    units = {"milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
    return next(unit for unit in units.items() if count // unit[1] < YEAR_10000)


def check_compared_digits(exact: Column, doubles: Column, context: Context) -> None:
    """For one side of a comparison of a string with an exact number, which Hive makes in DOUBLE."""
    values = doubles.values()
    if (
        np.fmin.reduce(values, initial=0) > -MIN_INEXACT_INTEGER
        and np.fmax.reduce(values, initial=0) < MIN_INEXACT_INTEGER
    ):
        return
    rows = np.flatnonzero(np.abs(values) >= MIN_INEXACT_INTEGER)
    for value, double in zip(*(sample_of(each.take(rows)).to_list() for each in (exact, doubles)), strict=True):
        digits = str(value).strip().partition(".")[0]
        if double is not None and digits.removeprefix("-").isdecimal() and Decimal(digits) != Decimal(double):
            context.notify(
                f"A string and a number are compared as DOUBLEs, which lose the last digits of "
                f"{digits[:MAX_EXAMPLE_LENGTH]}, so different values can match. Convert the string:",
                "cast(... AS DECIMAL(38,0))" if len(digits) <= 38 else None,
                topic="compared as doubles",
            )
            return


def is_blank(text: str) -> bool:
    return text.strip().lower() in _BLANKS


def report_losses(before: Column, after: Column, context: Context) -> None:
    """Reports values that a cast made NULL, which Hive does silently. One notice per type pair covers all batches."""
    kept, known = after.valid(), before.valid()
    if kept is None or not (lost := ~kept if known is None else known & ~kept).any():
        return
    distinct = pc.unique(before.take(np.flatnonzero(lost)).array)
    least = distinct.take(pc.bottom_k_unstable(distinct, _MAX_COUNTED + len(_BLANKS) + 1))
    values = {text for text in printed(Column(before.type, least)).to_list() if not is_blank(text)}
    if not values:
        return
    with _lock:
        state = context.call_states.setdefault(hash(("cast", before.type, after.type)), {})
        values = state["values"] = values | state.get("values", set())
        if state.get("notice") in context.notices:
            context.notices.remove(state["notice"])
        notice = state["notice"] = _loss_notice(values, before, after.type, context.settings.has(STRICT_DATES))
        context.notify(notice.text, notice.fix)


def date_conversion(example: str, target: DataType) -> str | None:
    """The expression that reads dates which are written as this one is."""
    return time_conversion([example], target)


def check_sort_key(key: Column, earlier: Sequence[Column], context: Context) -> None:
    """Warns if an ORDER BY key holds numbers as strings, and misorders rows that tie on the `earlier` keys."""
    if samples := _sampled_numbers([key]):
        ties = defaultdict(set)
        for text, *others in zip(samples[0], *(sample_of(each).to_list() for each in earlier), strict=True):
            if text:
                ties[repr(others)].add(text)
        _report_first_inversion((pair for texts in ties.values() for pair in pairwise(sorted(texts))), samples, context)


def check_comparison(left: Column, right: Column, context: Context) -> None:
    if samples := _sampled_numbers([right, left]):  # A constant is usually on the right, and the fastest to rule out.
        pairs = sorted({(one, other) for other, one in zip(*samples, strict=True) if one and other})
        _report_first_inversion(pairs, samples, context)


def check_extreme_of_rows(values: Sequence[Column], context: Context, *, greatest: bool) -> None:
    """As `check_sort_key`, for `greatest` and `least`."""
    if samples := _sampled_numbers(values):
        _check_extremes((row for row in zip(*samples, strict=True) if all(row)), samples, context, greatest=greatest)


def check_extreme_of_groups(groups: Groups, value: Column, context: Context, *, greatest: bool) -> None:
    """As `check_sort_key`, for `max` and `min`."""
    if samples := _sampled_numbers([value]):
        rows = sample_rows(len(value))
        codes = [0] * len(rows) if groups.count == 1 else groups.codes[rows].tolist()
        members = defaultdict(list)
        for code, text in zip(codes, samples[0], strict=True):
            if text:
                members[code].append(text)
        _check_extremes(members.values(), samples, context, greatest=greatest)


def _loss_notice(lost: set[str], before: Column, target: DataType, is_strict: bool) -> Notice:
    example, count, source = min(lost), len(lost), before.type
    shown = example if len(example) <= MAX_EXAMPLE_LENGTH else f"{example[:MAX_EXAMPLE_LENGTH]}..."
    shown = repr(shown) if source.is_text else shown
    number = f"Over {_MAX_COUNTED:,}" if count > _MAX_COUNTED else f"{count:,}"
    subject = shown if count == 1 else f"{number} different values, such as {shown},"
    text = f"{subject} became NULL when converted to {str(target).upper()}"
    if target.is_temporal:
        wanted = "yyyy-MM-dd" if target.name == "date" else "yyyy-MM-dd HH:mm:ss"
        if not any(re.search(r"\d", value) for value in lost):  # No conversion makes a time of a word.
            return Notice(f"{text}: Hive reads only {wanted}.")
        texts = {example, *sample_texts(printed(sample_of(before)))}
        if re.fullmatch(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?", example) and is_strict:
            return Notice(f"{text}: it does not exist. Older Hives let it run on into the next month or day.")
        if target == TIMESTAMPLOCALTZ:
            return Notice(f"{text}: Hive reads only {wanted}, and then a zone such as +08:00 or Asia/Tokyo.")
        return Notice(f"{text}: Hive reads only {wanted}.{order_caution(texts)}", time_conversion(texts, target))
    if isinstance(target, DecimalType) and (source.is_numeric or re.fullmatch(r"-?\d+\.?\d*", example)):
        digits = counted(target.precision - target.scale, "digit")
        return Notice(f"{text}, which holds {digits} before the point.")
    if source.is_text and re.fullmatch(r"\s+-?\d+\s*|-?\d+\s+", example):
        return Notice(f"{text}: an integer may have no blanks around it.", f"cast(trim(...) AS {str(target).upper()})")
    return Notice(f"{text}.")


def note_replaced_bytes(binaries: Column, context: Context) -> None:
    """For a BINARY that is becoming text. Hive keeps any bytes in a STRING."""
    try:
        binaries.array.cast(STRING.arrow)
    except pa.ArrowInvalid:
        text = "A BINARY that is not UTF-8 was converted to text. Store it as BINARY, or as hex() or base64() of it."
        context.replaced_bytes.append(Notice(text))


def _sampled_numbers(columns: Sequence[Column]) -> list[list[str]]:
    """The same rows of each column, with '' for NULL; nothing unless all are strings that hold numbers."""
    samples = []
    for column in columns:
        if not column.type.is_text or not len(column) or not _is_number_or_blank(column.slice(0, 1).value):
            return []
        samples.append([text or "" for text in sample_of(column).to_list()])
        if not all(map(_is_number_or_blank, set(samples[-1]))):
            return []
    return samples


def _is_number_or_blank(text: str | None) -> bool:
    return not text or _NUMBER.fullmatch(text) is not None


def _check_extremes(
    sets: Iterable[Sequence[str]], samples: list[list[str]], context: Context, *, greatest: bool
) -> None:
    pick = max if greatest else min
    _report_first_inversion(((pick(texts), pick(texts, key=Decimal)) for texts in sets), samples, context)


def _report_first_inversion(pairs: Iterable[tuple[str, str]], samples: list[list[str]], context: Context) -> None:
    """Reports the first pair whose order as text is the opposite of its order as numbers."""
    for low, high in map(sorted, pairs):
        if Decimal(low) > Decimal(high):
            is_long = any(len(text) > _DOUBLE_DIGITS for sample in samples for text in sample)
            context.notify(
                f"These numbers are strings, so they are ordered as text: '{low}' is less than '{high}'. "
                "To order them as numbers, convert each:",
                f"cast(... AS {'DECIMAL(38,10)' if is_long else 'DOUBLE'})",
                topic="text order",
            )
            return
