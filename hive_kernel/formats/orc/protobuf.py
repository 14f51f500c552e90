"""As much of Protocol Buffers as it takes to change a number in ORC's footers."""

from __future__ import annotations

from typing import Any

from hive_kernel.formats.failures import DamageError

Message = dict[int, list[Any]]  # by field number: integers, or the bytes of strings and inner messages

_VARINT, _BYTES = 0, 2


def parse(data: bytes) -> Message:
    if not isinstance(data, bytes):
        raise DamageError("a footer is malformed")
    message: Message = {}
    at = 0
    while at < len(data):
        key, at = _read_varint(data, at)
        if key & 7 not in (_VARINT, _BYTES):
            raise DamageError("a footer is malformed")
        number, at = _read_varint(data, at)
        if key & 7 == _VARINT:
            message.setdefault(key >> 3, []).append(number)
        else:
            message.setdefault(key >> 3, []).append(data[at : at + number])
            at += number
    return message


def serialize(message: Message) -> bytes:
    return b"".join(
        varint(number << 3 | _VARINT) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | _BYTES) + varint(len(value)) + value
        for number, values in message.items()
        for value in values
    )


def varint(number: int) -> bytes:
    groups = [number >> shift & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes([*(group | 0x80 for group in groups[:-1]), groups[-1]])


def _read_varint(data: bytes, at: int) -> tuple[int, int]:
    number = 0
    for place, byte in enumerate(data[at : at + 10]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, at + place + 1
    raise DamageError("a footer is malformed")
