"""Putting strings together from pieces."""

from __future__ import annotations

from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.selection import Mask
from hive_kernel.datatypes import STRING


@cache
def fixed_text(text: str | None) -> pa.Scalar:
    """A string that is written in our code, as Arrow's kernels take it."""
    return pa.scalar(text, STRING.arrow)


def joined(*pieces: pa.Array | str) -> pa.Array:
    """The pieces of each row end to end; NULL where one is."""
    datums = [fixed_text(piece) if isinstance(piece, str) else piece for piece in pieces]
    return pc.binary_join_element_wise(*datums, fixed_text(""))


def text_where(condition: Mask | pa.Array, text: str, otherwise: str = "") -> pa.Array:
    return pc.if_else(condition, fixed_text(text), fixed_text(otherwise))
