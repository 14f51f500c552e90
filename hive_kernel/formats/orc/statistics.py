"""The statistics of an ORC file's columns, from those of its parts."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

from hive_kernel.formats.orc.files import STATISTICS, File
from hive_kernel.formats.orc.protobuf import Message, number_in, parse, read_varint, serialize, varint

Rules = dict[int, Callable[[list[Any]], Any]]  # how each field of a message is merged

_COUNT, _HAS_NULL = 1, 10
_INTEGERS, _DOUBLES, _STRINGS, _TRUTHS, _DECIMALS, _DATES, _BINARIES, TIMESTAMPS = range(2, 10)


def _signed(coded: int) -> int:
    return coded >> 1 ^ -(coded & 1)


def _range(key: Callable[[Any], Any] | None = None, first: int = 1) -> Rules:
    return {first: partial(min, key=key), first + 1: partial(max, key=key)}


# The sums of integers and decimals may overflow, so readers do without them.
_RULES: dict[int, Rules] = {
    _INTEGERS: _range(_signed),
    _DOUBLES: _range() | {3: sum},
    _STRINGS: _range() | {3: sum},
    _TRUTHS: {1: lambda counts: varint(sum(read_varint(count, 0)[0] for count in counts))},
    _DECIMALS: _range(lambda text: Decimal(text.decode())),
    _DATES: _range(_signed),
    _BINARIES: {1: sum},
    TIMESTAMPS: _range(_signed, first=3),
}


def merged_statistics(files: Sequence[File], without: Collection[int] = ()) -> Message:
    """The change to a footer that describes all of these files, less some kinds of statistics."""
    columns = zip(*(map(parse, file.footer[STATISTICS]) for file in files), strict=True)
    return {STATISTICS: [serialize(_merged(parts, without)) for parts in columns]}


def _merged(parts: Sequence[Message], without: Collection[int]) -> Message:
    merged: Message = {
        _COUNT: [sum(number_in(part, _COUNT) for part in parts)],
        _HAS_NULL: [max(number_in(part, _HAS_NULL) for part in parts)],
    }
    filled = [part for part in parts if number_in(part, _COUNT)] or parts
    for kind, rules in _RULES.items():
        if kind not in without and all(kind in part for part in filled):
            own = [parse(part[kind][0]) for part in filled]
            known = [field for field in rules if all(field in each for each in own)]
            merged[kind] = [serialize({field: [rules[field]([each[field][0] for each in own])] for field in known})]
    return merged
