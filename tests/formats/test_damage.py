"""A damaged file ends in rows or in an error that names it: never in a traceback or a huge allocation."""

import os
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from hive_kernel import HiveError
from hive_kernel.compute.casts.printing import printed
from hive_kernel.storage.formats import format_of
from hive_kernel.storage.formats.base import BLOCK_OFFSET
from hive_kernel.storage.warehouse.readers import layout_of
from tests.formats.exchange import CASES, FIXTURES

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 25))
MOST_ROWS = 1000
FUZZED = [name for name in CASES if name.startswith(("text", "sequence", "rcfile", "avro", "orc", "parquet"))]


def mutated(data, generator):
    data = bytearray(data)
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(data) + 1)
        noise = generator.choice([b"", b"\0", b"\xff" * 4, b"\x7f\xff\xff\xff", b"\x88", generator.randbytes(1)])
        data[at : at + generator.choice([len(noise)] * 6 + [0, 1, len(data)])] = noise
    return data


@pytest.mark.parametrize("name", FUZZED)
def test_mutations(session, context, tmp_path, name):
    session.sql(CASES[name].create("t"))
    layout = layout_of(session.environment.warehouse.metastore.find_table("default", "t"))
    (original,) = (FIXTURES / name).iterdir()
    file_format, path, generator = format_of(layout.storage), tmp_path / original.name, random.Random(name)
    for _ in range(ROUNDS):
        path.write_bytes(mutated(original.read_bytes(), generator))
        try:
            for split in file_format.splits(path, layout):
                batch = file_format.read(split, layout, layout.names, context)
                assert batch.length < MOST_ROWS
                assert {len(printed(column)) for column in batch.columns.values()} == {batch.length}
        except HiveError as error:
            assert str(path) in str(error)


def test_each_byte_of_a_parquet_footer(session, context, tmp_path):
    """Asked about some of these, pyarrow would abort the process."""
    session.sql("CREATE TABLE t (n BIGINT, s STRING, a ARRAY<BIGINT>, d DECIMAL(5, 1)) STORED AS PARQUET")
    layout = layout_of(session.environment.warehouse.metastore.find_table("default", "t"))
    rows = pa.table({"n": [1, None], "s": ["x", "y"], "a": [[1], None], "d": [Decimal("1.5")] * 2})
    pq.write_table(rows, path := tmp_path / "rows", row_group_size=1, store_schema=False)
    parquet, original, refused = format_of(layout.storage), path.read_bytes(), 0
    for at in range(len(original) - 8 - int.from_bytes(original[-8:-4], "little"), len(original) - 8):
        path.write_bytes(original[:at] + bytes([(original[at] + 2) % 256]) + original[at + 1 :])
        try:
            if (splits := parquet.splits(path, layout))[0].stripes:
                parquet.statistics(splits, layout, layout.names, context)
                parquet.column_sizes(splits, layout, context)
            batch = parquet.read(splits[0], layout, [*layout.names, BLOCK_OFFSET], context)
            assert set(map(len, batch.columns.values())) == {batch.length}
        except HiveError as error:
            assert str(path) in str(error)
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    "name", ["text_gzip", "text_bzip2", "text_snappy", "sequence", "rcfile", "orc", "parquet", "avro"]
)
def test_a_file_cut_short(load, name):
    (original,) = (FIXTURES / name).iterdir()
    with pytest.raises(HiveError, match=rf"(?s){original.name}.*damaged or cut short"):
        load(f"(t INT) {CASES[name].storage}", original.read_bytes()[:-30], original.name)


@pytest.mark.parametrize("name", ["SEQUENCEFILE", "RCFILE", "ORC", "PARQUET", "AVRO"])
def test_text_in_a_binary_table(load, name):
    with pytest.raises(HiveError, match=r"(?s)data\.csv.*STORED AS TEXTFILE, then INSERT"):
        load(f"(a INT) STORED AS {name}", "1,Ada\n2,Bo\n" * 10)


def test_an_orc_union_with_an_impossible_tag(load):
    unions = pa.UnionArray.from_sparse(pa.array([0, 1, 0, 1], pa.int8()), [pa.array([1] * 4), pa.array(["a"] * 4)])
    orc.write_table(pa.table({"u": unions}), stream := pa.BufferOutputStream())
    damaged = stream.getvalue().to_pybytes().replace(b"\xfc\0\1\0\1", b"\xfc\0\x7f\0\1")
    with pytest.raises(HiveError, match="a union's tag names none of its types"):
        load("(u UNIONTYPE<BIGINT, STRING>) STORED AS ORC", damaged)
