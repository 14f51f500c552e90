"""`printf`, which is Java's `String.format`. Each specifier is worked out for a whole column."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from datetime import tzinfo
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.casts.numbers import convert_number
from hive_kernel.columns.column import Column, Constant
from hive_kernel.columns.decimals import Rounding
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.masks import mend
from hive_kernel.columns.printing import printed
from hive_kernel.columns.printing.pieces import joined
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, BOOLEAN, DOUBLE, STRING, TIMESTAMP, DecimalType
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.formatting.fixed_point import MOST_PLACES, fixed_point
from hive_kernel.functions.formatting.specifiers import SPECIFIER, Specifier
from hive_kernel.functions.formatting.times import time_part
from hive_kernel.functions.java_values import hash_codes, to_strings
from hive_kernel.functions.options import per_setting_of_many
from hive_kernel.functions.parameters import PRIMITIVE, TEXT, takes
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.room import require_room_for_text
from hive_kernel.functions.strings.letters import in_capitals

_FIXED_TEXTS = {"%": "%", "n": "\n"}


@scalar(
    "printf",
    takes(TEXT.or_null(), PRIMITIVE, least=1, variadic=True),
    grows=True,
    example=("printf('%s costs %,.2f', 'tea', 1234.5)", "tea costs 1,234.50"),
)
def printf(layout: Column, *values: Column, context: Context) -> Column:
    """The values in a layout of Java's `String.format`: %s, %d, %05d, %.2f, %x, %2$s and the rest."""
    return per_setting_of_many(partial(_formatted, zone=context.zone), STRING, values, layout)


def _formatted(values: Sequence[Column], length: int, layout: str, zone: tzinfo) -> Column:
    pieces: list[pa.Array] = []
    copied, used, position = 0, 0, 0
    for match in SPECIFIER.finditer(layout):
        specifier = Specifier.of(match)
        require_room_for_text(length * max(specifier.width, specifier.places))
        if specifier.conversion in _FIXED_TEXTS:
            text: Column = Column.constant(STRING, _FIXED_TEXTS[specifier.conversion], length)
        else:
            if "<" not in match[2]:
                used += not match[1]
                position = int(match[1] or used)
            if not 1 <= position <= len(values):
                raise ExecutionError(f"MissingFormatArgumentException Format specifier '{match[0]}'")
            text = _converted(values[position - 1], specifier, zone)
        pieces += [pa.scalar(layout[copied : match.start()], STRING.arrow), _justified(text, specifier)]
        copied = match.end()
    ending = Column.constant(STRING, layout[copied:], length)
    return Column(STRING, joined(*pieces, ending.datum)) if pieces else ending


def _converted(values: Column, specifier: Specifier, zone: tzinfo) -> Column:
    if values.is_constant and len(values) > 1:
        return Constant(_converted(values.slice(0, 1), specifier, zone), len(values))
    if isinstance(values.type, DecimalType):
        values = convert_number(values, DOUBLE)
    type_, conversion = values.type, specifier.conversion
    if conversion == "b":
        truths = values.array.fill_null(False) if type_ == BOOLEAN else values.array.is_valid()
        return printed(Column(BOOLEAN, truths))
    if conversion == "s" or values.array.null_count == len(values):
        return to_strings(values)
    if conversion == "h":
        codes = Column.from_numpy(BIGINT, hash_codes(values).view(np.uint32).astype(np.int64), values.valid())
        return map_values("{:x}".format, STRING, codes)
    if conversion in "dox" and type_.is_integral:
        return _integers(values, specifier)
    if conversion in "efga" and type_.is_floating:
        return _fractions(values, specifier)
    if conversion == "c" and type_.is_integral and type_ != BIGINT:
        return map_values(_character, STRING, values)
    if conversion == "t" and type_ in (TIMESTAMP, BIGINT):
        return time_part(values, specifier.text[-1], zone)
    raise ExecutionError(
        f"IllegalFormatConversionException {specifier.text} cannot take a value of type {type_}",
        hint="%d takes integers, %f takes fractions, and %s takes anything.",
    )


def _integers(values: Column, specifier: Specifier) -> Column:
    if specifier.conversion == "d" and specifier.flags in ("", "-"):
        return printed(values)
    if specifier.conversion == "d" and specifier.flags == "0":
        return Column(STRING, pc.utf8_zero_fill(printed(values).array, specifier.width))
    return map_values(lambda number: specifier.integer(number, values.type.arrow.bit_width), STRING, values)


def _fractions(values: Column, specifier: Specifier) -> Column:
    def one_by_one(rest: Column) -> Column:
        return map_values(specifier.floating, STRING, rest)

    if specifier.conversion != "f" or specifier.flags.strip("-,") or specifier.places > MOST_PLACES:
        return one_by_one(values)
    draft, doubtful = fixed_point(values, specifier.places, Rounding.HALF_UP, grouped="," in specifier.flags)
    return mend(draft, doubtful, one_by_one, values)


def _character(code: int) -> str:
    if not 0 <= code <= sys.maxunicode:
        raise ExecutionError(f"IllegalFormatCodePointException Code point = {code:#x}")
    return chr(code).encode(errors="replace").decode()


def _justified(text: Column, specifier: Specifier) -> pa.Array:
    array = text.array.fill_null("null")
    if specifier.precision is not None:
        cut = pc.utf8_slice_codeunits(array, 0, specifier.precision)
        array = cut if specifier.conversion in "bhs" else pc.coalesce(text.array, cut)
    if specifier.in_capitals:
        array = in_capitals(Column(STRING, array)).array
    pad = pc.utf8_rpad if "-" in specifier.flags else pc.utf8_lpad
    return pad(array, specifier.width) if specifier.width else array
