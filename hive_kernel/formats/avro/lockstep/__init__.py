"""A shortcut for Avro files of many blocks.

Only a row's end tells where the next starts, but blocks are independent. So all of them are walked in step, a
field at a time, and the values are then read from the places found. Lists are walked as blocks are.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from hive_kernel.formats.avro.container import Block
from hive_kernel.formats.avro.lockstep.nested import decoder_of, walk
from hive_kernel.formats.avro.lockstep.source import IrregularError, Source
from hive_kernel.formats.avro.schemas import Schema

# Each short step lets go of Python's lock, and two walks would spend their time handing it back and forth.
_WALKING = threading.Lock()


def read_in_step(blocks: Sequence[Block], schema: Schema, wanted: Sequence[int]) -> list[pa.Array] | None:
    """The wanted fields of every row, or None where they are better read row by row."""
    counts = np.array([block.rows for block in blocks])
    if not counts.any():
        return None
    source, lengths = Source([block.contents for block in blocks]), [len(block.contents) for block in blocks]
    block_ends = np.cumsum(lengths)
    try:
        decoders = [decoder_of(field["type"], source) for field in schema["fields"]]
        with _WALKING:
            ends, places = walk(source, decoders, block_ends - lengths, counts, wanted)
        if (ends != block_ends).any():
            return None
        return [decoders[number].read(places.pop(number)) for number in wanted]
    except (IrregularError, IndexError):
        return None
