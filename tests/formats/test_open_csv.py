"""The shortcut for regular lines of CSV against opencsv's rules, a character at a time."""

import csv
import io
import random

import pytest

from hive_kernel.core.datatypes import STRING
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.serdes.open_csv import Characters, OpenCsv, RegularLines, parse_line
from hive_kernel.storage.formats.storage import OPEN_CSV, Storage
from hive_kernel.storage.formats.text import lines_of


def layout_with(**properties):
    return Layout(list("abc"), [STRING] * 3, Storage(serde=OPEN_CSV, serde_properties=properties))


@pytest.mark.parametrize("properties", [{}, {"escapeChar": "x"}, {"quoteChar": "é"}, {"separatorChar": "\\"}], ids=str)
def test_any_lines(context, properties):
    generator, layout = random.Random(0), layout_with(**properties)

    def field():
        parts = generator.choices(
            ["x", "é", " ", ",", '""', '\\"', "\\\\", "\\", '"', "y" * 61], k=generator.randrange(4)
        )
        return generator.choice(["{}", '"{}"', '"{}"']).format("".join(parts))

    for _ in range(300):
        header, *lines = (",".join(field() for _ in range(generator.randrange(5))) for _ in range(12))
        records = lines_of(generator.choice(["\n", "\r\n"]).join([header, *lines, "end"]).encode())[1:-1]
        expected = [[*(parse_line(line, Characters.of(layout)) if line else []), *[None] * 3][:3] for line in lines]
        columns = OpenCsv().decode(records, layout, layout.names, context).columns.values()
        assert [list(row) for row in zip(*(column.to_list() for column in columns), strict=True)] == expected


@pytest.mark.parametrize("options", [{}, {"quoting": csv.QUOTE_ALL, "escapechar": "\\", "doublequote": False}], ids=str)
def test_what_a_csv_writer_makes_is_regular(options):
    generator, stream = random.Random(1), io.StringIO()
    rows = [["".join(generator.choices('ab," ', k=generator.randrange(9))) for _ in range(3)] for _ in range(500)]
    csv.writer(stream, **options).writerows(rows)
    regular = RegularLines(lines_of(stream.getvalue().encode()), Characters.of(layout_with()))
    assert regular.rows.all()
    assert regular.values(1).to_pylist() == [row[1].encode() for row in rows]
