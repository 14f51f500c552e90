"""ORC files that are put together here, against pyarrow's own reading and writing."""

import random
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import orc

from hive_kernel import HiveError
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.datatypes import BIGINT, BINARY, BOOLEAN, DATE, DOUBLE, STRING, TIMESTAMP, ArrayType, DecimalType
from hive_kernel.storage.formats import format_of, storage
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.orc import writer
from hive_kernel.storage.formats.orc.footers import STATISTICS, File
from hive_kernel.storage.formats.protobuf import parse
from tests.formats.test_reading import read_all
from tests.oracle.replay import DATA

BILLION = 10**9
LAST_SECONDS = [-BILLION // 2 - hours * 3600 * BILLION for hours in range(13)]


def written(path, columns, context, compression="ZLIB"):
    names = [f"c{at}" for at in range(len(columns))]
    layout = Layout(names, [column.type for column in columns], storage.ORC, {"orc.compress": compression})
    with path.open("wb") as stream:
        format_of(layout.storage).write(stream, layout, columns, context)
    return layout


def seconds(nanoseconds):
    return [None if count is None else Decimal(count).scaleb(-9) for count in nanoseconds]


@pytest.mark.parametrize("compression", ["NONE", "ZLIB", "SNAPPY", "LZ4", "ZSTD"])
def test_joined_stripes_are_what_one_would_be(context, tmp_path, monkeypatch, compression):
    generator = random.Random(compression)
    makers = {
        BIGINT: lambda: generator.randint(-(2**40), 2**40),
        DOUBLE: lambda: generator.randint(-999, 999) / 4,
        STRING: lambda: "".join(generator.choices("azé", k=generator.randrange(9))),
        BINARY: lambda: generator.randbytes(3),
        BOOLEAN: lambda: generator.random() < 0.5,
        DecimalType(9, 2): lambda: Decimal(generator.randint(-(10**8), 10**8)) / 100,
        DATE: lambda: generator.randint(-9999, 9999),
        TIMESTAMP: lambda: Decimal(generator.randrange(10**12)) / 1000,
    }
    columns = [Column.of(type_, [None] * 900 + [make() for _ in range(2100)]) for type_, make in makers.items()]
    written(tmp_path / "whole", columns, context, compression)
    monkeypatch.setattr(writer, "STRIPE_BYTES", 30_000)
    layout = written(tmp_path / "joined", columns, context, compression)
    whole, joined = orc.ORCFile(tmp_path / "whole"), orc.ORCFile(tmp_path / "joined")
    assert whole.nstripes == 1 and joined.nstripes == joined.nstripe_statistics > 5
    assert joined.read() == whole.read()
    assert read_all(tmp_path / "joined", layout, context) == [column.to_list() for column in columns]
    footers = (File(pa.BufferReader((tmp_path / name).read_bytes())).footer for name in ("whole", "joined"))
    for expected, merged in list(zip(*(map(parse, footer[STATISTICS]) for footer in footers), strict=True))[1:]:
        (kind,) = merged.keys() - {1, 10}
        assert (merged[1], merged[10]) == (expected[1], expected[10])
        assert (own := parse(merged[kind][0])) and own.items() <= parse(expected[kind][0]).items()


@pytest.mark.parametrize("last_seconds", [0, 1, 13])
def test_early_fractions_are_written_as_java_writes_them(context, tmp_path, monkeypatch, last_seconds):
    monkeypatch.setattr(writer, "STRIPE_BYTES", 3000)
    generator = random.Random(last_seconds)
    units = (10 ** generator.randrange(10) for _ in range(500))
    times = [generator.randint(-(10**18), 10**18) // unit * unit for unit in units]
    times += [None, 0, -BILLION + 1, *LAST_SECONDS[:last_seconds]]
    lists = [seconds(generator.choices(times, k=generator.randrange(3))) or None for _ in times]
    columns = [Column.of(TIMESTAMP, seconds(times)), Column.of(ArrayType(TIMESTAMP), lists)]
    layout = written(tmp_path / "f", columns, context)
    assert read_all(tmp_path / "f", layout, context) == [seconds(times), lists]
    # pyarrow undoes Java's rounding too, though not as Hive does in the hours between two zones' starts of 1970.
    assert orc.read_table(tmp_path / "f")["c0"].cast(pa.int64()).to_pylist()[:500] == times[:500]
    assert not context.notices


def test_a_row_that_no_zone_suits(context, tmp_path):
    with pytest.raises(HiveError, match="last second of every hour"):
        written(tmp_path / "f", [Column.of(ArrayType(TIMESTAMP), [seconds(LAST_SECONDS)])], context)


def test_early_fractions_that_an_earlier_release_stored(load):
    result = load("(ts TIMESTAMP) STORED AS ORC", (DATA / "formats" / "signed_nanoseconds.orc").read_bytes())
    assert result.to_text().splitlines() == [f"1960-01-01 10:00:00.{tenths}" for tenths in range(1, 10)]
