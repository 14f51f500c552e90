"""Numbers and bytes in other bases."""

from __future__ import annotations

import itertools

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.buffers import Bytes, bytes_of, strings_of
from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.comparing import broadcastable
from hive_kernel.compute.columns.selection import both
from hive_kernel.compute.columns.text_bytes import fixed_text, joined, text_where
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import CallSite, Signature, converting
from hive_kernel.core.datatypes import BIGINT, BINARY, BOOLEAN, INT, STRING

Unsigned = npt.NDArray[np.uint64]

_DIGITS = np.frombuffer(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", np.uint8)
_DIGIT_VALUES = np.array([int(chr(code), 36) if bytes([code]).isalnum() else 255 for code in range(256)], np.uint8)
_HEX_PAIRS = np.frombuffer(bytes(range(256)).hex().upper().encode(), np.uint16)
# Hive reads each pair as a number, so its first character may be a sign.
_HEX_TEXT = "^[[:xdigit:]]?([[:xdigit:]+-][[:xdigit:]])*$"
_ALL_ONES = np.uint64(2**64 - 1)
_DIGITS_THAT_ALWAYS_FIT = 12


def _format_in_base(numbers: Unsigned, bases: Unsigned) -> pa.Array:
    """Each number in its base. Each step takes the last digit of every row."""
    if len(bases) == 1 and bases[0] in (2, 10, 16):
        integers = Column.from_numpy(BIGINT, numbers.view(np.int64))
        formatter = {2: binary_digits, 16: hexadecimal}.get(int(bases[0]))
        return formatter(integers).array if formatter else pa.array(numbers).cast(STRING.arrow)
    places: list[Bytes] = []
    while not places or numbers.any():
        quotients = numbers // bases
        places.append((numbers - quotients * bases).astype(np.uint8))
        numbers = quotients
    return _without_leading_zeros(_DIGITS.take(np.stack(places[::-1], axis=1)))


def _without_leading_zeros(characters: Bytes) -> pa.Array:
    count, width = characters.shape
    text = strings_of(STRING, characters.ravel(), np.arange(count + 1) * width)
    return pc.ascii_lpad(pc.ascii_ltrim(text, "0"), 1, "0")


def _big_endian(integer: Column) -> Bytes:
    """A row of bytes for each integer, without those that are zero in all rows."""
    low, high = integer.bounds()
    width = 8 if low < 0 else high.bit_length() // 8 + 1
    return integer.values().astype(">i8").view(np.uint8).reshape(-1, 8)[:, -width:]


def _where_valid(text: pa.Array, valid: Numbers | None) -> Column:
    return Column(STRING, text if valid is None else pc.if_else(valid, text, fixed_text(None)))


@scalar("bin", converting([BIGINT], STRING), example=("bin(10)", "1010"))
def binary_digits(integer: Column) -> Column:
    """The integer in base 2; a negative one as its 64 bits."""
    bits = np.unpackbits(_big_endian(integer), axis=1) + ord("0")
    return _where_valid(_without_leading_zeros(bits), integer.valid())


def _hex(call: CallSite) -> Signature:
    call.require_count(1, 1, 10014)
    (type_,) = call.types
    return converting([BIGINT if type_.is_integral else BINARY if type_ == BINARY else STRING], STRING)(call)


@scalar("hex", _hex, example=("hex(255)", "FF"))
def hexadecimal(value: Column) -> Column:
    """An integer in base 16, or two hexadecimal digits for each byte of a string or a binary value."""
    if value.type == BIGINT:
        return _where_valid(_without_leading_zeros(_HEX_PAIRS.take(_big_endian(value)).view(np.uint8)), value.valid())
    data, offsets = bytes_of(value.array)
    return Column(STRING, strings_of(STRING, _HEX_PAIRS.take(data).view(np.uint8), 2 * offsets, value.valid()))


@scalar("unhex", converting([STRING], BINARY), example=("unhex('4869')", "Hi"))
def from_hexadecimal(digits: Column) -> Column:
    """The bytes that pairs of hexadecimal digits stand for; NULL where the text is anything else."""
    valid = Column(BOOLEAN, pc.match_substring_regex(digits.array, _HEX_TEXT)).values()
    text = pc.if_else(valid, digits.array, fixed_text(""))
    is_odd = np.diff(bytes_of(text)[1]) & 1 == 1
    data, offsets = bytes_of(joined(text_where(is_odd, "0"), text) if is_odd.any() else text)
    firsts, seconds = data[::2], _DIGIT_VALUES.take(data[1::2])
    octets = np.where(firsts < ord("0"), 0, _DIGIT_VALUES.take(firsts) << np.uint8(4)) | seconds
    np.negative(octets, out=octets, where=firsts == ord("-"))
    return Column(BINARY, strings_of(BINARY, octets, offsets // 2, valid))


@scalar("conv", converting([STRING, INT, INT], STRING), example=("conv('ff', 16, 2)", "11111111"))
def convert_base(number: Column, from_base: Column, to_base: Column) -> Column:
    """A number's digits in another base, from 2 to 36.

    It has 64 bits, and no sign unless `to_base` is negative.
    Reading stops at the first character that is not a digit of `from_base`.
    """
    sources, targets = broadcastable(from_base), broadcastable(to_base)
    usable = (sources >= 2) & (sources <= 36) & (np.abs(targets) >= 2) & (np.abs(targets) <= 36)
    numbers, negative = _parse_in_base(number.array, np.clip(sources, 2, 36).astype(np.uint64))
    is_signed, has_top_bit = targets < 0, numbers.view(np.int64) < 0
    unsigned = np.where(negative, np.where(has_top_bit, _ALL_ONES, -numbers), numbers)
    numbers = np.where(is_signed, np.where(has_top_bit, -numbers, numbers), unsigned)
    bases = np.clip(np.abs(targets), 2, 36).astype(np.uint64)
    text = joined(text_where(is_signed & (negative | has_top_bit), "-"), _format_in_base(numbers, bases))
    return _where_valid(
        text,
        both(valid_in_all(number, from_base, to_base), None if usable.all() else np.broadcast_to(usable, len(number))),
    )


def _parse_in_base(text: pa.Array, bases: Unsigned) -> tuple[Unsigned, Numbers]:
    """The magnitudes, and which numbers have a minus sign. Each step reads the next digit of every row."""
    data, offsets = bytes_of(text)
    data, ends = np.append(data, np.uint8(0)), offsets[1:]
    negative = (data.take(offsets[:-1]) == ord("-")) & (offsets[:-1] < ends)
    numbers, limits = np.zeros(len(ends), np.uint64), _ALL_ONES // bases
    values, positions, reading = (_DIGIT_VALUES.take(data), offsets[:-1] + negative, np.ones(len(ends), np.bool_))
    for place in itertools.count():
        digits = values.take(positions + place, mode="clip")
        reading &= (positions + place < ends) & (digits < bases)
        if not reading.any():
            break
        grown = numbers * bases + digits
        if place >= _DIGITS_THAT_ALWAYS_FIT:
            # Hive stops at 64 ones, but fails to notice once the top bit is set, and then wraps.
            overflows = reading & ((numbers > limits) | (grown < digits)) & (numbers < 2**63)
            numbers[overflows], reading[overflows] = _ALL_ONES, False
        numbers = np.where(reading, grown, numbers)
    return numbers, negative
