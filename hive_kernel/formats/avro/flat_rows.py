"""A shortcut for large Avro files whose fields are all primitive.

Only a row's end tells where the next starts, but blocks are independent. So all of them are walked in step, a
field at a time, and the values are then read from the places found.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from hive_kernel.columns.buffers import Bytes
from hive_kernel.columns.column import Numbers
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.formats.avro.decoding import logical
from hive_kernel.formats.avro.schemas import PRIMITIVES, Schema, branches_of
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.spans import Spans
from hive_kernel.formats.writables import big_endian_at

_WIDTHS = {"boolean": 1, "float": 4, "double": 8}
_KINDS = {*_WIDTHS, "int", "long", "string", "bytes"}
_LONGEST_VARINT = 10
_LEAST_BLOCKS = 32


def is_worthwhile(fields: Sequence[Schema], counts: Sequence[int]) -> bool:
    branches = [branches_of(field) for field in fields]
    is_flat = all(len(own) == 1 and own[0]["type"] in _KINDS for own in branches)
    return is_flat and sum(counts) > _LEAST_BLOCKS * max(counts, default=0)


def read_flat(
    blocks: Sequence[bytes], counts: Sequence[int], fields: Sequence[Schema], wanted: Sequence[int]
) -> list[pa.Array]:
    """The wanted fields of every row."""
    whole, sizes = Spans.of_lengths(b"".join(blocks), np.array(list(map(len, blocks)))), np.array(counts)
    octets, at = whole.octets, whole.starts.copy()
    places = {number: np.empty((sizes.max(), len(sizes)), np.int64) for number in wanted}
    for step in range(sizes.max()):
        moved = at
        for number, field in enumerate(fields):
            if number in places:
                places[number][step] = moved
            moved = _extent(octets, moved, field)[2]
        at = np.where(step < sizes, moved, at)
    if (at != whole.ends).any():
        raise DamageError("a block's rows do not fill it")
    is_row = np.arange(sizes.max()) < sizes[:, None]
    return [_values(whole, places.pop(number).T[is_row], fields[number]) for number in wanted]


def _extent(octets: Bytes, at: Indices, field: Schema) -> tuple[Mask | None, Indices, Indices]:
    """Which of the values at these places are not null, and where the bytes of each start and end."""
    branch, valid = branches_of(field)[0], None
    if field["type"] == "union":
        valid, at = octets.take(at, mode="clip") == 2 * field["branches"].index(branch), at + 1
    starts = at
    if branch["type"] in _WIDTHS:
        ends = at + _WIDTHS[branch["type"]]
    elif branch["type"] in ("int", "long"):
        ends = _varints_at(octets, at, valid, decodes=False)[1]
    else:
        lengths, starts = _varints_at(octets, at, valid)
        ends = starts + lengths.clip(0, len(octets))
    return (None, starts, ends) if valid is None else (valid, np.where(valid, starts, at), np.where(valid, ends, at))


def _varints_at(octets: Bytes, at: Indices, valid: Mask | None, *, decodes: bool = True) -> tuple[Numbers, Indices]:
    unsigned, goes_on = np.zeros(len(at), np.uint64), np.ones(len(at), np.bool_) if valid is None else valid
    for place in range(_LONGEST_VARINT):
        group = octets.take(at, mode="clip") * goes_on
        if decodes:
            unsigned |= (group & 0x7F).astype(np.uint64) << 7 * place
        at, goes_on = at + goes_on, group >= 0x80
        if not goes_on.any():
            break
    return (unsigned >> 1 ^ -(unsigned & 1)).view(np.int64) if decodes else at, at


def _values(whole: Spans, at: Indices, field: Schema) -> pa.Array:
    branch = branches_of(field)[0]
    kind, (valid, starts, ends) = branch["type"], _extent(whole.octets, at, field)
    if kind in ("string", "bytes"):
        return logical(Spans(whole.data, starts, ends, valid).to_array().view(PRIMITIVES[kind].arrow), branch)
    if kind == "boolean":
        numbers = whole.octets.take(starts, mode="clip") != 0
    elif kind in _WIDTHS:  # little-endian
        numbers = big_endian_at(whole.octets, starts, f"u{_WIDTHS[kind]}").byteswap().view(f"f{_WIDTHS[kind]}")
    else:
        numbers = _varints_at(whole.octets, starts, valid)[0].astype(np.int32 if kind == "int" else np.int64)
    return logical(pa.array(numbers, mask=None if valid is None else ~valid), branch)
