"""The vector code of SequenceFiles and RCFiles against plain Python."""

import random
from dataclasses import replace
from decimal import Decimal, localcontext

import numpy as np
import pyarrow as pa
import pytest

from hive_kernel.compute.columns.column import Column
from hive_kernel.core.datatypes import BINARY, STRING, DecimalType
from hive_kernel.storage.formats import format_of, storage
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.binary_numbers import (
    Reader,
    decimals_from_bytes,
    decimals_to_bytes,
    packed_vints,
    vints_at,
)
from hive_kernel.storage.formats.spans import Spans
from tests.formats.test_reading import read_all


@pytest.mark.parametrize("properties", [{}, {"field.delim": ","}, {"field.delim": ",", "escape.delim": "\\"}])
def test_lengths_pass_for_no_separator(context, tmp_path, properties):
    values = [[None] * 600, ["x" * size for size in range(600)], [""] * 600]
    layout = Layout(list("abc"), [STRING] * 3, storage.STORED_AS["SEQUENCEFILE"], properties)
    with (tmp_path / "f").open("wb") as stream:
        format_of(layout.storage).write(stream, layout, [Column.of(STRING, own) for own in values], context)
    assert read_all(tmp_path / "f", layout, context) == values


@pytest.mark.parametrize(
    ("serde", "properties", "records", "expected"),
    [
        (storage.MULTI_DELIMIT, {"field.delim": "::"}, ["a::b:", ":c::d"], [["a", ":c"], ["b:", "d"]]),
        (storage.LAZY_SIMPLE, {"field.delim": ",", "escape.delim": "\\"}, ["a,b\\", ",d"], [["a", ""], ["b\\", "d"]]),
    ],
)
def test_a_record_does_not_reach_into_the_next(context, tmp_path, serde, properties, records, expected):
    with (tmp_path / "f").open("wb") as stream:
        whole = Layout(["line"], [STRING], storage.SEQUENCEFILE)
        format_of(whole.storage).write(stream, whole, [Column.of(STRING, records)], context)
    layout = Layout(["a", "b"], [STRING] * 2, replace(storage.SEQUENCEFILE, serde=serde), properties)
    assert read_all(tmp_path / "f", layout, context) == expected


def test_a_sequence_file_in_another_encoding(context, tmp_path):
    layout = Layout(["a"], [STRING], storage.SEQUENCEFILE, {"serialization.encoding": "GBK"})
    with (tmp_path / "f").open("wb") as stream:
        format_of(layout.storage).write(stream, layout, [Column.of(STRING, ["x", "中文"])], context)
    assert (tmp_path / "f").read_bytes().endswith("中文".encode("GBK"))
    assert read_all(tmp_path / "f", layout, context) == [["x", "中文"]]


def test_variable_length_integers_up_to_the_last_byte():
    generator = random.Random(0)
    for _ in range(300):
        numbers = [generator.randrange(-(2**63), 2**63) >> generator.randrange(64) for _ in range(3)]
        reader, starts = Reader(packed_vints(np.array(numbers))), []
        for number in numbers:
            starts.append(reader.at)
            assert reader.vint() == number
        found, ends = vints_at(np.frombuffer(reader.data, np.uint8), np.array(starts))
        assert (found.tolist(), ends.tolist()) == (numbers, [*starts[1:], reader.at])


@pytest.mark.parametrize("least_bytes", [1, 3, 9])
@pytest.mark.parametrize("most_bits", [7, 8, 30, 63, 64, 125])
def test_decimals_as_java_spells_them(most_bits, least_bytes):
    numbers = [sign * 2**bits - less for bits in range(most_bits + 1) for less in (0, 1) for sign in (1, -1)]
    numbers = [number for number in numbers if -(2**most_bits) <= number < 2**most_bits]
    with localcontext(prec=38):
        column = Column.of(type_ := DecimalType(38, 2), [*(Decimal(number).scaleb(-2) for number in numbers), None])
    sizes = [max((number ^ number >> 200).bit_length() // 8 + 1, least_bytes) for number in numbers]
    spelled = [*(number.to_bytes(size, signed=True) for number, size in zip(numbers, sizes, strict=True)), None]
    assert decimals_to_bytes(column, least_bytes).to_pylist() == spelled
    assert decimals_from_bytes(Spans.of_array(pa.array(spelled, BINARY.arrow)), 2, type_).to_list() == column.to_list()
