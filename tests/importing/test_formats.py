"""Workbooks, JSON, Parquet and ORC."""

from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

from hive_kernel import HiveError

WRITERS = {"parquet": pyarrow.parquet.write_table, "orc": pyarrow.orc.write_table}


def test_a_workbook(imported, each_hive):
    workbook = openpyxl.Workbook()
    workbook.create_sheet("Empty")
    for row in [
        [None, "Sales"],
        [],
        [None, "id", "zip", "price", "day", "at", "paid", "note"],
        [None, 1, "01234", 0.1 + 0.2, date(2024, 1, 15), datetime(2024, 1, 15, 9, 30), True, "a\nb"],
        [],
        [None, 123456789012345, "94110", "#N/A", date(2024, 2, 3), datetime(2024, 2, 3), False],
    ]:
        workbook.active.append(row)
    workbook.save("a.xlsx")
    made = imported("a.xlsx")
    assert (
        made.schema == "id bigint, zip string, price decimal(18,1), day date, at timestamp, paid boolean, note string"
    )
    assert made.text == (
        "1\t01234\t0.3\t2024-01-15\t2024-01-15 09:30:00\ttrue\ta\nb\n"
        "123456789012345\t94110\tNULL\t2024-02-03\t2024-02-03 00:00:00\tfalse\tNULL\n"
    )
    assert "Hive cannot read a workbook" in made.script


RECORDS = [
    '{"Id": 9007199254740993, "zip": "01234", "price": 1, "day": "2024-01-15", "tags": ["a"], "to": {"city": "X"}}',
    '{"Id": 2, "zip": "", "price": 2.5, "day": null, "tags": [], "ok": true}',
]


@pytest.mark.parametrize(
    ("content", "is_converted"),
    [("\n".join(RECORDS), False), ("\n\n".join(RECORDS), True), (f"[{','.join(RECORDS)}]", True)],
)
def test_json(imported, each_hive, content, is_converted):
    made = imported("a.json", content)
    assert made.schema == (
        "id bigint, zip string, price double, day date, tags array<string>, to struct<city:string>, ok boolean"
    )
    assert made.text == (
        '9007199254740993\t01234\t1.0\t2024-01-15\t["a"]\t{"city":"X"}\tNULL\n2\t\t2.5\tNULL\t[]\tNULL\ttrue\n'
    )
    assert made.is_converted == is_converted


def test_json_that_no_type_holds_is_text(imported):
    made = imported(
        "a.jsonl",
        '{"id": 123456789012345678901, "v": 1, "o": {"First Name": "A", "e": {}}, "l": [1, true]}\n'
        '{"id": 1, "v": "x", "o": null, "l": null}\n',
    )
    assert made.rows == [
        ("123456789012345678901", "1", {"first_name": "A", "e": "{}"}, ["1", "true"]),
        ("1", "x", None, None),
    ]
    assert "id is a STRING" in made.notices and "l[] is a STRING" in made.notices


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(("label", "is_converted"), [("Unit_Price", False), ("Unit Price", True)])
def test_columnar_files_keep_their_types(imported, each_hive, kind, label, is_converted):
    columns = {
        label: [Decimal("1.50"), None],
        "at": [datetime(2024, 1, 15, 9, 30, 0, 250000), None],
        "day": [date(2024, 1, 15), None],
        "s": [{label: "a\nb"}, None],
        "m": pa.array([[("k", 1)], None], pa.map_(pa.string(), pa.int32())),
    }
    WRITERS[kind](pa.table(columns), f"a.{kind}")
    made = imported(f"a.{kind}")
    assert made.schema == (
        "unit_price decimal(3,2), at timestamp, day date, s struct<unit_price:string>, m map<string,int>"
    )
    assert made.text == (
        '1.50\t2024-01-15 09:30:00.25\t2024-01-15\t{"unit_price":"a\\nb"}\t{"k":1}\n' + "\t".join(["NULL"] * 5) + "\n"
    )
    assert made.is_converted == is_converted


def test_parquet_names_and_types_at_depth(imported):
    people = pa.array([[{"First Name": "A"}]], pa.large_list(pa.struct([("First Name", pa.string())])))
    pyarrow.parquet.write_table(pa.table({"people": people, "none": [[]]}), "a.parquet")
    assert imported("a.parquet").rows == [([{"first_name": "A"}], [])]


def test_parquet_types_that_hive_lacks(imported):
    columns = {"t": [time(9, 30)], "n": [None], "u": pa.array([2**64 - 1], pa.uint64())}
    pyarrow.parquet.write_table(pa.table({**columns, "c": pa.array(["x"]).dictionary_encode()}), "a.parquet")
    assert imported("a.parquet").rows == [("09:30:00.000000", None, 2**64 - 1, "x")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b'[{"a": 1},]', "line 1 column"),
        ("a.json", b"[1, 2]", "Item 1 is not an object"),
        ("a.json", b"[]", "is empty"),
        ("a.json", b"[" * 100_000, "cannot be read as JSON"),
        ("a.json", b'{"a": "\\ud800"}', "cannot be read as JSON"),
        ("a.xlsx", b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        ("a.parquet", b"PAR1\x15\x04 cut short", "a.parquet"),
        ("a.csv.gz", b"a,b\n", "cannot be read"),
    ],
    ids=range(8),
)
def test_broken_files(session, name, content, message):
    Path(name).write_bytes(content)
    with pytest.raises(HiveError, match=message):
        session.import_file(name)
