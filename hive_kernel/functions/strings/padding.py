"""Making text of repeated characters."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.casts.numbers import truncated
from hive_kernel.columns.column import Column, Numbers, valid_in_all
from hive_kernel.columns.masks import both
from hive_kernel.columns.printing.pieces import joined
from hive_kernel.columns.selection import Selection
from hive_kernel.datatypes import BIGINT, DOUBLE, STRING
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.options import are_constant
from hive_kernel.functions.parameters import INTEGER, NUMBER_OR_TEXT, PRIMITIVE_AS_TEXT, TEXT_LIKE, method, takes
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.room import require_room_for_text
from hive_kernel.functions.signatures import CallSite, Signature
from hive_kernel.functions.strings.cutting import characters, left
from hive_kernel.functions.strings.measuring import character_length, octet_length

_PADDING = takes(PRIMITIVE_AS_TEXT, INTEGER, PRIMITIVE_AS_TEXT, count_code=10014)
_LATIN_1_SIZE = 256


def _repeated(text: Column, counts: Numbers) -> Column:
    counts = np.maximum(counts, 0, dtype=np.int64)
    require_room_for_text(float(np.dot(octet_length(text).values(), counts.astype(np.float64))))
    return Column(STRING, pc.binary_repeat(text.array, counts))


@scalar("repeat", method(TEXT_LIKE, INTEGER.or_null()), grows=True, example=("repeat('ab', 3)", "ababab"))
def repeat(text: Column, count: Column) -> Column:
    """`text`, `count` times over."""
    repeated = _repeated(text, count.values())
    if not count.has_nulls:
        return repeated
    return Column(STRING, pc.if_else(count.array.is_valid(), repeated.array, None))


@scalar("space", method(INTEGER.or_null()), grows=True, example=("concat('a', space(3), 'b')", "a   b"))
def space(count: Column) -> Column:
    """`count` spaces."""
    return repeat(Column.constant(STRING, " ", len(count)), count)


def _padded(text: Column, width: Column, fill: Column, on_left: bool) -> Column:
    if len(text) and width.bounds()[0] < 0:
        is_padded = both(text.valid(), character_length(fill).values() > 0)
        if (least := width.values()[is_padded].min(initial=0)) < 0:
            raise ExecutionError(f"String index out of range: {least}", hint="A width cannot be negative.")
    if len(text) and are_constant(width, fill) and (width.value or 0) > 0 and len(fill.value or "") == 1:
        require_room_for_text(len(text) * width.value * len(fill.value.encode()))
        pad = pc.utf8_lpad if on_left else pc.utf8_rpad
        fits = character_length(text).values().max() <= width.value
        return Column(STRING, pad((text if fits else left(text, width)).array, width.value, fill.value))
    fill_lengths = character_length(fill).values()
    missing = np.maximum(width.values() - character_length(text).values(), 0)
    enough = _repeated(fill, -(-missing // np.maximum(fill_lengths, 1)))
    padding = characters(enough, 0, missing, both(valid_in_all(width), fill_lengths > 0)).array
    kept = left(text, width).array
    return Column(STRING, joined(padding, kept) if on_left else joined(kept, padding))


@scalar("lpad", _PADDING, grows=True, example=("lpad('7', 3, '0')", "007"))
def left_pad(text: Column, width: Column, fill: Column) -> Column:
    """Pad `text` on the left to `width` characters, cutting it if it is longer."""
    return _padded(text, width, fill, on_left=True)


@scalar("rpad", _PADDING, grows=True, example=("rpad('a', 4, 'xy')", "axyx"))
def right_pad(text: Column, width: Column, fill: Column) -> Column:
    """Pad `text` on the right to `width` characters, cutting it if it is longer."""
    return _padded(text, width, fill, on_left=False)


def _character_code(call: CallSite) -> Signature:
    target = BIGINT if all(type_.is_integral for type_ in call.types) else DOUBLE
    return method(NUMBER_OR_TEXT.cast_to(target))(call)


@scalar("chr", _character_code, example=("chr(65)", "A"))
def character(code: Column) -> Column:
    """The Latin-1 character whose code is `code` modulo 256; the empty string for a negative code."""
    codes = code.values()
    shorts = (truncated(codes, np.int32) if code.type == DOUBLE else codes).astype(np.int16)  # as Hive casts it
    places = np.where((codes < 0) | (shorts < 0), _LATIN_1_SIZE, shorts % _LATIN_1_SIZE)
    if (valid := code.valid()) is not None:
        places[~valid] = -1
    choices = Column.of(STRING, [*map(chr, range(_LATIN_1_SIZE)), ""])
    return choices.take(Selection(places, nullable=valid is not None))
