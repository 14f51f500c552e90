"""Checking the tags of ORC's unions: pyarrow would follow one that names no alternative, and crash the process."""

from __future__ import annotations

from collections.abc import Sequence

from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.orc.files import DATA, KIND, SUBTYPES, UNION, File, Stripe
from hive_kernel.formats.orc.protobuf import number_in


def check_unions(file: File, stripe: Stripe) -> None:
    for kind, column, packed in stripe.streams:
        if kind == DATA and number_in(type_ := file.types[column], KIND) == UNION:
            alternatives = _count_of_numbers(type_.get(SUBTYPES, []))
            if _greatest_in_runs(file.unpacked(bytes(packed))) >= alternatives:
                raise DamageError("a union's tag names none of its types")


def _greatest_in_runs(coded: bytes) -> int:
    """A byte below 128 comes before one value to repeat, and a negative one counts those that follow."""
    greatest = at = 0
    while at < len(coded):
        start, at = at + 1, at + 1 + (1 if coded[at] < 0x80 else 0x100 - coded[at])
        greatest = max([greatest, *coded[start:at]])
    return greatest


def _count_of_numbers(field: Sequence[int | bytes]) -> int:
    """They may be packed, and then the last byte of each is the one below 128."""
    return sum(1 if isinstance(part, int) else sum(byte < 0x80 for byte in part) for part in field)
