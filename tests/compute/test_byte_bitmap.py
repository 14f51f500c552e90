"""Positions stored as bits, and the fields that they cut, beside Python's own search and split."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_kernel.compute.columns.byte_bitmap import ByteBitmap
from hive_kernel.storage.formats.spans import Fields
from hive_kernel.storage.formats.text import lines_of

# Lengths on both sides of a byte's and of a word's bits.
values = st.sampled_from([0, 0, 0, 1, 2, 7, 8, 55, 56, 57, 63, 64, 65, 200]).map(lambda length: b"x" * length)
rows = st.lists(st.lists(values, min_size=1, max_size=80), max_size=6)


@settings(derandomize=True, deadline=None)
@given(st.lists(values))
def test_positions_are_found_however_dense(gaps):
    data = np.frombuffer(b",".join(gaps), np.uint8)
    bitmap, expected = ByteBitmap.of(b",", data), np.flatnonzero(data == ord(","))
    assert bitmap.positions.tolist() == expected.tolist()
    assert bitmap.numbered(np.arange(len(expected))).tolist() == expected.tolist()


@settings(derandomize=True, deadline=None)
@given(rows, st.lists(st.integers(0, 82), min_size=1, max_size=8), st.sampled_from([b",", b":;"]))
def test_fields_in_any_order_are_those_of_split(rows, positions, separator):
    lines = lines_of(b"".join(separator.join(row) + b"\n" for row in rows))
    fields = Fields(lines, ByteBitmap.of(separator, lines.octets), len(separator))
    assert fields.counts.tolist() == list(map(len, rows))
    for at in positions:
        assert fields.field(at).to_array().to_pylist() == [row[at] if at < len(row) else None for row in rows]
        rests = [separator.join(row[at:]) if at < len(row) else None for row in rows]
        assert fields.field(at, takes_rest=True).to_array().to_pylist() == rests
        assert fields.have_values_from(at + 1).tolist() == [any(row[at + 1 :]) for row in rows]
