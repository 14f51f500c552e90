"""Telling the user that a cast turned values into NULL, which Hive does in silence."""

from __future__ import annotations

import re
import threading

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.casts.traps import LONGEST_EXAMPLE
from hive_kernel.columns.column import Column
from hive_kernel.columns.printing import printed
from hive_kernel.columns.row_sample import sample_of, sample_texts
from hive_kernel.columns.times.guessing import order_caution, time_conversion
from hive_kernel.context import Context
from hive_kernel.datatypes import DataType, DecimalType
from hive_kernel.notices import Notice
from hive_kernel.wording import counted

_MOST_COUNTED = 1000
# What stands for "no value" in many files: NULL is what the user wants of these.
_BLANKS = frozenset(["", "null", "\\n"])
_lock = threading.Lock()


def is_blank(text: str) -> bool:
    return text.strip().lower() in _BLANKS


def report_losses(before: Column, after: Column, context: Context) -> None:
    """Keep one notice for each pair of types, however many chunks the rows come in."""
    kept, known = after.valid(), before.valid()
    if kept is None or not (lost := ~kept if known is None else known & ~kept).any():
        return
    distinct = pc.unique(before.take(np.flatnonzero(lost)).array)
    least = distinct.take(pc.bottom_k_unstable(distinct, _MOST_COUNTED + len(_BLANKS) + 1))
    values = {text for text in printed(Column(before.type, least)).to_list() if not is_blank(text)}
    if not values:
        return
    with _lock:
        state = context.call_states.setdefault(hash(("cast", before.type, after.type)), {})
        values = state["values"] = values | state.get("values", set())
        if state.get("notice") in context.notices:
            context.notices.remove(state["notice"])
        notice = state["notice"] = _notice(values, before, after.type)
        context.notify(notice.text, notice.fix)


def _notice(lost: set[str], before: Column, target: DataType) -> Notice:
    example, count, source = min(lost), len(lost), before.type
    shown = example if len(example) <= LONGEST_EXAMPLE else f"{example[:LONGEST_EXAMPLE]}..."
    shown = repr(shown) if source.is_text else shown
    number = f"Over {_MOST_COUNTED:,}" if count > _MOST_COUNTED else f"{count:,}"
    subject = shown if count == 1 else f"{number} different values, such as {shown},"
    text = f"{subject} became NULL when converted to {str(target).upper()}"
    if target.is_temporal:
        wanted = "yyyy-MM-dd" if target.name == "date" else "yyyy-MM-dd HH:mm:ss"
        texts = {example, *sample_texts(printed(sample_of(before)))}
        return Notice(f"{text}: Hive reads only {wanted}.{order_caution(texts)}", time_conversion(texts, target))
    if isinstance(target, DecimalType) and (source.is_numeric or re.fullmatch(r"-?\d+\.?\d*", example)):
        digits = counted(target.precision - target.scale, "digit")
        return Notice(f"{text}, which holds {digits} before the point.")
    if source.is_text and re.fullmatch(r"\s+-?\d+\s*|-?\d+\s+", example):
        return Notice(f"{text}: an integer may have no blanks around it.", f"cast(trim(...) AS {str(target).upper()})")
    return Notice(f"{text}.")


def date_conversion(example: str, target: DataType) -> str | None:
    """The expression that reads dates which are written as this one is."""
    return time_conversion([example], target)
