"""Telling the user that a cast turned values into NULL, which Hive does in silence."""

from __future__ import annotations

import re
import threading

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.printing import printed
from hive_kernel.context import Context
from hive_kernel.datatypes import DataType, DecimalType
from hive_kernel.notices import Notice
from hive_kernel.wording import counted

_MOST_COUNTED = 1000
_LONGEST_EXAMPLE = 40
# What stands for "no value" in many files: NULL is what the user wants of these.
_BLANKS = frozenset(["", "null", "\\n"])
_DATE_SPELLINGS = {
    r"\d{8}": "yyyyMMdd",
    r"\d{14}": "yyyyMMddHHmmss",
    r"\d{4}([/.])\d\d?\1\d\d?": "yyyy{0}MM{0}dd",
    r"\d{4}年\d\d?月\d\d?日": "yyyy年MM月dd日",
    r"(?:1[3-9]|[23]\d)([-/.])\d\d?\1\d{4}": "dd{0}MM{0}yyyy",
    r"\d\d?([-/.])\d\d?\1\d{4}": "MM{0}dd{0}yyyy",
    r"\d\d?([-/ ])[A-Za-z]{3}\1\d{4}": "dd{0}MMM{0}yyyy",
    r"\d{4}-\d\d?-\d\d?": "yyyy-MM-dd",
}
_TIME_SPELLINGS = {"": "", r" \d\d?:\d\d": " HH:mm", r" \d\d?:\d\d:\d\d.*": " HH:mm:ss", r"T\d\d:.*": "'T'HH:mm:ss"}
_lock = threading.Lock()


def report_losses(before: Column, after: Column, context: Context) -> None:
    """Keep one notice for each pair of types, however many chunks the rows come in."""
    kept, known = after.valid(), before.valid()
    if kept is None or not (lost := ~kept if known is None else known & ~kept).any():
        return
    distinct = pc.unique(before.take(np.flatnonzero(lost)).array)
    least = distinct.take(pc.bottom_k_unstable(distinct, _MOST_COUNTED + len(_BLANKS) + 1))
    values = {text for text in printed(Column(before.type, least)).to_list() if text.strip().lower() not in _BLANKS}
    if not values:
        return
    with _lock:
        state = context.call_states.setdefault(hash(("cast", before.type, after.type)), {})
        values = state["values"] = values | state.get("values", set())
        if state.get("notice") in context.notices:
            context.notices.remove(state["notice"])
        notice = state["notice"] = _notice(min(values), len(values), before.type, after.type)
        context.notify(notice.text, notice.fix)


def _notice(example: str, count: int, source: DataType, target: DataType) -> Notice:
    shown = example if len(example) <= _LONGEST_EXAMPLE else f"{example[:_LONGEST_EXAMPLE]}..."
    shown = repr(shown) if source.is_text else shown
    number = f"Over {_MOST_COUNTED:,}" if count > _MOST_COUNTED else f"{count:,}"
    subject = shown if count == 1 else f"{number} different values, such as {shown},"
    text = f"{subject} became NULL when converted to {str(target).upper()}"
    if target.is_temporal:
        wanted = "yyyy-MM-dd" if target.name == "date" else "yyyy-MM-dd HH:mm:ss"
        return Notice(f"{text}: Hive reads only {wanted}.", date_conversion(example, target))
    if isinstance(target, DecimalType) and (source.is_numeric or re.fullmatch(r"-?\d+\.?\d*", example)):
        digits = counted(target.precision - target.scale, "digit")
        return Notice(f"{text}, which holds {digits} before the point.")
    if source.is_text and re.fullmatch(r"\s+-?\d+\s*|-?\d+\s+", example):
        return Notice(f"{text}: an integer may have no blanks around it.", f"cast(trim(...) AS {str(target).upper()})")
    return Notice(f"{text}.")


def date_conversion(example: str, target: DataType) -> str | None:
    """The expression that reads dates which are spelled as this one is."""
    seconds = {10: "cast(... AS BIGINT)", 13: "cast(... AS BIGINT) DIV 1000"}.get(len(example))
    if not example.isdecimal():
        seconds = None
    for date in (date for date in _DATE_SPELLINGS if re.match(date, example)):
        for time, time_pattern in _TIME_SPELLINGS.items():
            if seconds is None and (match := re.fullmatch(date + time, example)):
                seconds = f'unix_timestamp(..., "{_DATE_SPELLINGS[date].format(*match.groups())}{time_pattern}")'
    return seconds and f"cast(from_unixtime({seconds}) AS {target.name.upper()})"
