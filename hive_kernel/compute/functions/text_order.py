"""The notice that strings which all hold numbers were ordered as text, where that changes the answer."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import pairwise

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.mapping import sample_of, sample_rows
from hive_kernel.core.context import Context

# With a leading zero it is a code, such as a postcode, and its order as text is the one that is wanted.
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,27})(\.\d{1,10})?", re.ASCII)
_DIGITS_OF_A_DOUBLE = 15


def check_sort_key(key: Column, context: Context) -> None:
    """For a key of ORDER BY."""
    if samples := _sampled_numbers([key]):
        _report_first(pairwise(sorted(set(filter(None, samples[0])))), samples, context)


def check_comparison(left: Column, right: Column, context: Context) -> None:
    if samples := _sampled_numbers([right, left]):  # A constant is mostly on the right, and the quickest to rule out.
        pairs = sorted({(one, other) for other, one in zip(*samples, strict=True) if one and other})
        _report_first(pairs, samples, context)


def check_extreme_of_rows(values: Sequence[Column], context: Context, *, greatest: bool) -> None:
    """For `greatest` and `least`."""
    if samples := _sampled_numbers(values):
        _check_extremes((row for row in zip(*samples, strict=True) if all(row)), samples, context, greatest=greatest)


def check_extreme_of_groups(groups: Groups, value: Column, context: Context, *, greatest: bool) -> None:
    """For `max` and `min`."""
    if samples := _sampled_numbers([value]):
        rows = sample_rows(len(value))
        codes = [0] * len(rows) if groups.count == 1 else groups.codes[rows].tolist()
        members = defaultdict(list)
        for code, text in zip(codes, samples[0], strict=True):
            if text:
                members[code].append(text)
        _check_extremes(members.values(), samples, context, greatest=greatest)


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
    _report_first(((pick(texts), pick(texts, key=Decimal)) for texts in sets), samples, context)


def _report_first(pairs: Iterable[tuple[str, str]], samples: list[list[str]], context: Context) -> None:
    """Reports the first pair whose order as text is the opposite of its order as numbers."""
    for low, high in map(sorted, pairs):
        if Decimal(low) > Decimal(high):
            is_long = any(len(text) > _DIGITS_OF_A_DOUBLE for sample in samples for text in sample)
            context.notify(
                f"These numbers are strings, so they are ordered as text: '{low}' is less than '{high}'. "
                "To order them as numbers, convert each:",
                f"cast(... AS {'DECIMAL(38,10)' if is_long else 'DOUBLE'})",
                topic="text order",
            )
            return
