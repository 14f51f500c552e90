"""NumPy views of Arrow's buffers: the bytes and offsets of strings, and validity bitmaps."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from hive_kernel.core.datatypes import DataType
from hive_kernel.core.tuning import tuning

if TYPE_CHECKING:
    from hive_kernel.compute.columns.selection import Indices, Mask

Bytes = npt.NDArray[np.uint8]

_LOW_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)


def bytes_of(array: pa.Array) -> tuple[Bytes, Indices]:
    """The bytes of strings end to end, and the offsets at which each starts and the last one ends."""
    if not len(array):
        return np.zeros(0, np.uint8), np.zeros(1, np.int64)
    _, offset_buffer, data = array.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(array) + 1, 8 * array.offset)
    used = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
    return used, offsets - offsets[0] if offsets[0] else offsets


def strings_of(type_: DataType, data: Bytes, offsets: Indices, valid: Mask | None = None) -> pa.Array:
    """The reverse of `bytes_of`."""
    buffers = [bitmap(valid), pa.py_buffer(offsets.astype(np.int64, copy=False)), pa.py_buffer(data)]
    return pa.Array.from_buffers(type_.arrow, len(offsets) - 1, buffers)


def windows(data: npt.NDArray[Any], kind: str) -> npt.NDArray[Any]:
    """A view of the item of NumPy's `kind` that starts at each byte, as far as a whole one fits."""
    return np.ndarray(data.nbytes - np.dtype(kind).itemsize + 1, kind, data, strides=(1,))


def by_place(data: Bytes, offsets: Indices, width: int) -> Bytes:
    """Transposes strings: item `i` holds byte `i` of every string, or zero where a string is shorter."""
    lengths = offsets[1:] - offsets[:-1]
    shortest, longest = int(lengths.min(initial=1 << 62)), int(lengths.max(initial=0))
    places, filled = np.zeros((width, len(lengths)), np.uint8), min(width, longest)
    if shortest == longest:
        rows = data.reshape(len(lengths), shortest)[:, :filled]
    elif filled:
        padded = np.concatenate([data, np.zeros(filled, np.uint8)])
        rows = windows(padded, f"V{filled}")[offsets[:-1]].view(np.uint8).reshape(-1, filled)
    for start in range(0, len(lengths) if filled else 0, tuning.cache_block_rows):
        places[:filled, start : start + tuning.cache_block_rows] = rows[start : start + tuning.cache_block_rows].T
    for place in range(shortest, filled):
        places[place] *= lengths > place
    return places


def words_at(data: Bytes, starts: Indices, ends: Indices) -> npt.NDArray[np.uint64]:
    """The eight bytes from each start as a little-endian word, with zeros for any at or past its end."""
    if len(data) < 8:
        data = np.pad(data, (0, 8))
    within = np.minimum(starts, len(data) - 8)
    words: npt.NDArray[np.uint64] = windows(data, "<u8")[within]
    words >>= ((starts - within) << 3).view(np.uint64)
    words &= _LOW_BYTES.take(ends - starts, mode="clip")
    return words


def valid_of(array: pa.Array) -> Mask | None:
    """Which of any Arrow array's rows are not NULL, or None where that is all of them."""
    if not array.null_count:
        return None
    valid = array.is_valid()
    return mask_of(valid.buffers()[1], valid)


def mask_of(bits: pa.Buffer, array: pa.Array) -> Mask:
    """One of an array's bitmaps as a mask."""
    first, skipped = divmod(array.offset, 8)
    unpacked = np.unpackbits(np.frombuffer(bits, np.uint8)[first:], count=skipped + len(array), bitorder="little")
    return unpacked[skipped:].view(np.bool_)


def bitmap(mask: Mask | None) -> pa.Buffer | None:
    """A mask as Arrow's bits, which NumPy packs many times faster than Arrow's own conversion."""
    return None if mask is None else pa.py_buffer(np.packbits(mask, bitorder="little"))
