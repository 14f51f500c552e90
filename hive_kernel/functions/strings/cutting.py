"""Taking a part of a string."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Numbers, valid_in_all
from hive_kernel.columns.printing.pieces import fixed_text
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.text_bytes import TextBytes
from hive_kernel.datatypes import BINARY, INT, STRING, VOID
from hive_kernel.functions.java_values import to_strings
from hive_kernel.functions.options import are_constant, or_default, per_setting
from hive_kernel.functions.parameters import BYTES, INTEGER, TEXT, TEXT_LIKE, method, takes
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature

_ALL_THE_REST = 2**31 - 1


def characters(text: Column, skipped: Numbers | int, count: Numbers | int, valid: Mask | None) -> Column:
    """`count` characters of each value after the first `skipped`; a negative one counts from the end."""
    source = TextBytes(text)
    bounds = source.characters_before(source.offsets)
    row_starts, row_ends = bounds[:-1], bounds[1:]
    starts: Numbers = np.where(np.less(skipped, 0), row_ends, row_starts) + skipped
    starts = np.where(starts < row_starts, row_ends, np.minimum(starts, row_ends))
    ends: Numbers = np.minimum(starts + np.maximum(count, 0), row_ends)
    return source.cut(source.bytes_before(starts), source.bytes_before(ends), valid)


def _substring(call: CallSite) -> Signature:
    call.refuse_ambiguous_null()
    # Of the methods that take a bare NULL, Hive finds the one for BINARY first only when there is a count.
    is_binary = call.types[:1] == [BINARY] or (call.types[:1] == [VOID] and len(call.types) == 3)
    subject, returns = (BYTES.or_null(), BINARY) if is_binary else (TEXT_LIKE, STRING)
    return method(subject, INTEGER.or_null(), INTEGER.or_null(), returns=returns, least=2)(call)


@scalar("substr substring", _substring, example=("substr('planet', 2, 3)", "lan"))
def substr(text: Column, start: Column, count: Column | None = None) -> Column:
    """`count` characters from `start`, or all the rest. The first is at 1 and the last at -1."""
    count = or_default(count, INT, _ALL_THE_REST, text)
    if are_constant(start, count) and (start.value or 0) > 0 and (count.value or 0) > 0:
        first, stop = start.value - 1, start.value - 1 + count.value
        if text.type == STRING and not TextBytes(text).is_ascii:
            return Column(STRING, pc.utf8_slice_codeunits(text.array, first, stop))
        sliced = pc.binary_slice(text.array.view(BINARY.arrow), first, stop)
        return Column(text.type, sliced.view(text.type.arrow))
    starts = start.values()
    return characters(text, starts - (starts > 0), count.values(), valid_in_all(text, start, count))


_TEXT_AND_COUNT = method(TEXT_LIKE, INTEGER.or_null())


@scalar("left", _TEXT_AND_COUNT, example=("left('planet', 4)", "plan"))
def left(text: Column, count: Column) -> Column:
    """The first `count` characters."""
    return substr(text, Column.constant(INT, 1, len(text)), count)


@scalar("right", _TEXT_AND_COUNT, example=("right('planet', 3)", "net"))
def right(text: Column, count: Column) -> Column:
    """The last `count` characters."""
    source = TextBytes(text)
    bounds = source.characters_before(source.offsets)
    starts = np.maximum(bounds[1:] - np.maximum(count.values(), 0), bounds[:-1])
    return source.cut(source.bytes_before(starts), source.ends, valid_in_all(text, count))


@scalar(
    "substring_index",
    takes(TEXT, TEXT.spelled_if_constant(), INTEGER),
    example=("substring_index('www.apache.org', '.', 2)", "www.apache"),
)
def substring_index(text: Column, delimiter: Column, count: Column) -> Column:
    """What comes before the `count`th delimiter; for a negative count, after that one from the end."""
    delimiter = to_strings(delimiter)
    parts = per_setting(_up_to_delimiter, STRING, text, delimiter, count)
    if not (delimiter.has_nulls or count.has_nulls):
        return parts
    # Hive stops at an empty argument before it sees that a later one is NULL.
    is_empty = pc.or_kleene(pc.equal(text.array, ""), pc.and_(text.array.is_valid(), pc.equal(delimiter.array, "")))
    return Column(STRING, pc.if_else(is_empty, fixed_text(""), parts.array))


def _up_to_delimiter(text: Column, delimiter: str, count: int) -> Column:
    source = TextBytes(text)
    if not (delimiter and count):
        return source.cut(source.starts, source.starts, source.valid)
    needle = delimiter.encode()
    marks = source.marks(needle)
    first, beyond = (
        marks.count_before(source.starts),
        marks.count_before(np.maximum(source.ends - len(needle) + 1, 0)),
    )
    enough = np.flatnonzero(beyond - first >= abs(count))
    starts, ends = source.starts.copy(), source.ends.copy()
    if count > 0:
        ends[enough] = marks.positions[first[enough] + count - 1]
    else:  # Hive steps over only the first character of the delimiter
        starts[enough] = marks.positions[beyond[enough] + count] + len(delimiter[0].encode())
    return source.cut(starts, ends, source.valid)


def _trimmed(trim: Callable[[pa.Array, str], pa.Array], text: Column, unwanted: Column | None) -> Column:
    def strip(values: Column, members: str) -> Column:
        return Column(STRING, trim(values.array, members))

    return per_setting(strip, STRING, text, or_default(unwanted, STRING, " ", text))


_TRIMMING = method(TEXT, TEXT, least=1)


@scalar("trim", _TRIMMING, example=("trim('  a b ')", "a b"))
def trim(text: Column, unwanted: Column | None = None) -> Column:
    """`text` without the spaces, or any of the `unwanted` characters, at its ends. Tabs stay."""
    return _trimmed(pc.ascii_trim if unwanted is None else pc.utf8_trim, text, unwanted)


@scalar("ltrim", _TRIMMING, example=("ltrim('  a')", "a"))
def left_trim(text: Column, unwanted: Column | None = None) -> Column:
    """`text` without the spaces, or any of the `unwanted` characters, at its start."""
    return _trimmed(pc.ascii_ltrim if unwanted is None else pc.utf8_ltrim, text, unwanted)


@scalar("rtrim", _TRIMMING, example=("rtrim('a  ')", "a"))
def right_trim(text: Column, unwanted: Column | None = None) -> Column:
    """`text` without the spaces, or any of the `unwanted` characters, at its end."""
    return _trimmed(pc.ascii_rtrim if unwanted is None else pc.utf8_rtrim, text, unwanted)
