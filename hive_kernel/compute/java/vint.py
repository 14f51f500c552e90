"""An integer in Hadoop's variable-length form, as its files hold one and as Hive hashes a timestamp."""

from __future__ import annotations


def vint(number: int) -> bytes:
    if -112 <= number <= 127:
        return number.to_bytes(signed=True)
    size = max(number, ~number)
    length = (size.bit_length() + 7) // 8
    return ((-120 if number < 0 else -112) - length).to_bytes(signed=True) + size.to_bytes(length)
