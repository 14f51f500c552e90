"""The subset of Protocol Buffers that is needed to rewrite ORC's footers."""

from __future__ import annotations

import struct
from typing import Any

from hive_kernel.storage.formats.errors import DamageError

Message = dict[int, list[Any]]  # by field number: integers, doubles, or the bytes of strings and inner messages

_VARINT, _FIXED, _BYTES = 0, 1, 2
_DOUBLE = struct.Struct("<d")


def parse(data: bytes) -> Message:
    if not isinstance(data, bytes):
        raise DamageError("a footer is malformed")
    message: Message = {}
    at = 0
    while at < len(data):
        key, at = read_varint(data, at)
        values = message.setdefault(key >> 3, [])
        if key & 7 == _VARINT:
            number, at = read_varint(data, at)
            values.append(number)
        elif key & 7 == _BYTES:
            length, at = read_varint(data, at)
            values.append(data[at : (at := at + length)])
        elif key & 7 == _FIXED and at + _DOUBLE.size <= len(data):
            values += _DOUBLE.unpack(data[at : (at := at + _DOUBLE.size)])
        else:
            raise DamageError("a footer is malformed")
    return message


def number_in(message: Message, field: int) -> int:
    if not isinstance(number := message.get(field, [0])[0], int):
        raise DamageError("a footer is malformed")
    return number


def numbers_in(message: Message, field: int) -> list[int]:
    """A repeated field, whether or not it is packed."""
    numbers = []
    for part in message.get(field, []):
        if not isinstance(part, bytes):
            numbers.append(int(part))
            continue
        at = 0
        while at < len(part):
            number, at = read_varint(part, at)
            numbers.append(number)
    return numbers


def zigzag_decode(coded: int) -> int:
    return coded >> 1 ^ -(coded & 1)


def serialize(message: Message) -> bytes:
    return b"".join(_field(number, value) for number, values in message.items() for value in values)


def _field(number: int, value: int | float | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3 | _VARINT) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | _FIXED) + _DOUBLE.pack(value)
    return varint(number << 3 | _BYTES) + varint(len(value)) + value


def varint(number: int) -> bytes:
    groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    number = 0
    for place, byte in enumerate(data[at : at + 10]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, at + place + 1
    raise DamageError("a footer is malformed")
