"""Files that real Hive wrote, and our own, read as the rows that it reads. `exchange.py` records them."""

import json

import pytest

from tests.formats.exchange import CASES, FIXTURES, ROWS, SOURCE

EXPECTED = json.loads(ROWS.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CASES)
def test_reads_what_hive_wrote(rows, name):
    assert rows(f"{CASES[name].create('t', FIXTURES / name)}; SELECT * FROM t") == EXPECTED[name]


@pytest.mark.parametrize("name", ["text", "sequence_blocks", "rcfile", "orc", "parquet", "avro"])
def test_counts_rows_without_reading_a_column(rows, name):
    assert rows(f"{CASES[name].create('t', FIXTURES / name)}; SELECT 1 FROM t") == ["1"] * len(EXPECTED[name])


@pytest.mark.parametrize("name", CASES)
def test_reads_back_what_it_writes(rows, name):
    statements = [*SOURCE, CASES[name].create("t"), *CASES[name].fill("t"), "SELECT * FROM t"]
    assert rows(";".join(statements)) == EXPECTED[name]


def test_writes_the_very_text_that_hive_does(session, tmp_path):
    case = CASES["text"]
    session.sql(";".join([*SOURCE, case.create("t", tmp_path / "t"), *case.fill("t")]))
    assert (tmp_path / "t" / "000000_0").read_bytes() == (FIXTURES / "text" / "000000_0").read_bytes()
