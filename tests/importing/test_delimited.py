"""CSV and TSV, as people save them."""

import csv
import gzip
import io
import random
from pathlib import Path

import pytest

from hive_kernel import HiveError

PLAIN = 'id,name,price\n1,"Smith, Ann",1.50\n2,Bo,20.25\n'
TEXT = "1\tSmith, Ann\t1.50\n2\tBo\t20.25\n"


def test_each_kind_of_value_gets_its_type(imported, each_hive):
    made = imported(
        "sales.csv",
        "Order ID,Zip,Card,Big,Amount ($),Ratio,Day,At,Paid,Due,Note,Unused\n"
        '1,01234,12345678901234567890123,9007199254740993,"1,234.50",1.5e-7,2024-01-15,2024-01-15T09:30:00.25,'
        'TRUE,31/01/2024,"said ""hi""",\n'
        "-2,94110,1,2,7,0.30000000000000004,1899-12-31,2024-02-03,false,1/2/2024,,\n",
    )
    assert made.schema == (
        "order_id int, zip string, card string, big bigint, amount decimal(18,2), ratio double, day date, "
        "at timestamp, paid boolean, due date, note string, unused string"
    )
    assert made.text == (
        "1\t01234\t12345678901234567890123\t9007199254740993\t1234.50\t1.5E-7\t2024-01-15\t2024-01-15 09:30:00.25\t"
        'true\t2024-01-31\tsaid "hi"\tNULL\n'
        "-2\t94110\t1\t2\t7.00\t0.30000000000000004\t1899-12-31\t2024-02-03 00:00:00\tfalse\t2024-02-01\tNULL\tNULL\n"
    )
    assert not made.is_converted


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.rstrip(),
        PLAIN.replace("\n2", "\n\n  \n,,\n2") + ",,\n\n",
        PLAIN.replace("\n", ",\n"),
        "id\tname\tprice\n1\tSmith, Ann\t1.50\n2\tBo\t20.25\n",
        "id;name;price\n1;Smith, Ann;1,50\n2;Bo;20,25\n",
        "id|name|price\n1|Smith, Ann|1.50\n2|Bo|20.25\n",
        "id\x01name\x01price\n1\x01Smith, Ann\x011.50\n2\x01Bo\x0120.25\n",
        'ID , Name , Price\n1, "Smith, Ann", 1.50\n2, Bo , 20.25\n',
        "\n\n" + PLAIN,
    ],
)
def test_the_way_it_is_saved_changes_nothing(imported, content):
    made = imported("a.csv", content)
    assert (made.schema, made.text, made.notices) == ("id int, name string, price decimal(18,2)", TEXT, "")


@pytest.mark.parametrize(
    "title", ["Sales\n", "Sales,,\n,,\n", "Sales, by day\n\n", "Made by,Ann\nOn,2024-01-31\n\n", "sep=,\n"]
)
def test_a_title_is_left_out_with_a_notice(imported, title):
    made = imported("a.csv", title + PLAIN)
    assert made.text == TEXT
    assert f"from row {title.count(chr(10)) + 1}" in made.notices


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [('"a\nb"', "a\nb", "line break"), (r"C:\new", r"C:\new", "backslashes"), ('5" nail', '5" nail', "a quote")],
)
def test_what_hive_would_misread_is_read_from_a_copy(imported, each_hive, field, value, reason):
    made = imported("a.csv", f"id,note\n1,{field}\n\n2,x\n")
    assert made.rows == [(1, value), (2, "x")]
    assert made.is_converted and reason in made.script


def test_any_text_survives(imported):
    generator = random.Random(1)
    for letters in ['ab",; ', 'a",', "ab\",\n\\'é李\t"] * 4:
        rows = [tuple("".join(generator.choices(letters, k=generator.randint(1, 5))) for _ in "ab") for _ in range(40)]
        rows = [(number, *row) for number, row in enumerate(rows)]
        csv.writer(text := io.StringIO()).writerows([("n", "a", "b"), *rows])
        assert imported("a.csv", text.getvalue(), separator=",", text=["a", "b"]).rows == rows


@pytest.mark.parametrize(
    ("values", "type_", "text", "notice"),
    [
        ("+8613800000000 +4915112345678", "string", None, ""),
        ("2147483647 2147483648", "bigint", None, ""),
        ("1.5 12345678901234567890.5", "decimal(38,1)", None, ""),
        ("0.1234567890123456789012 1.0000000000000000000001", "decimal(38,22)", None, ""),
        ("12E345 1E5", "string", None, ""),
        ("192.168.100.200 10.100.100.100", "string", None, ""),
        ("NA US", "string", None, ""),
        ("1 NA n/a", "int", "1 NULL NULL", "'NA', 'n/a' became NULL"),
        ("1 2 three", "string", None, "it holds 'three'"),
        ("$1.50 $2", "string", None, "'$1.50' is more than a number"),
        ("1.234,5 2", "decimal(18,1)", "1234.5 2.0", "decimal comma"),
        ("2024-02-30 2024-01-01", "string", None, "not all real days"),
        ("0000-01-01 2024-01-01", "string", None, "not all real days"),
        ("1/31/2024_1:05_PM 1/2/2024_12:05_AM", "timestamp", "2024-01-31_13:05:00 2024-01-02_00:05:00", ""),
        ("1/2/24 3/4/24", "string", None, "four digits"),
        ("2024/1/2 2024/11/3", "date", "2024-01-02 2024-11-03", ""),
        ("2024年1月2日 2024年11月13日", "date", "2024-01-02 2024-11-13", ""),
        ("1/2/2024 1/31/2024", "date", "2024-01-02 2024-01-31", ""),
        ("31-Jan-2024 1-Feb-2024", "date", "2024-01-31 2024-02-01", ""),
        ("2024/1/2_9:30 2024/1/3_19:05", "timestamp", "2024-01-02_09:30:00 2024-01-03_19:05:00", ""),
        ("2024-01-02T09:30:00Z", "timestamp", "2024-01-02_09:30:00", "UTC"),
        ("2024-01-02T09:30:00+08:00", "string", None, "time zone"),
    ],
)
def test_a_column(imported, each_hive, values, type_, text, notice):
    made = imported("a.csv", "v\n" + "".join(f'"{value}"\n' for value in values.split()).replace("_", " "))
    assert made.schema == f"v {type_}"
    assert made.text.replace(" ", "_").split() == (text or values).split()
    assert notice in made.notices and bool(notice) == bool(made.notices)


def test_a_late_value_decides_the_type(imported):
    made = imported("a.csv", "v\n" + "1\n" * 5000 + "007\n")
    assert (made.schema, made.rows[-1]) == ("v string", ("007",))


def test_a_title_that_is_longer_than_the_table(imported):
    assert imported("a.csv", "Sales\nby day\nin euros\nnet\na;b\n1;2\n").rows == [(1, 2)]


def test_one_column_may_hold_a_separator(imported):
    assert imported("a.csv", "note\nx\ny; z\nw\n").rows == [("x",), ("y; z",), ("w",)]


def test_names(imported, each_hive):
    made = imported("a.csv", ",date,姓名,a.b,A B,a_b_2,growth %,2nd,`;${x}\n0,a,李雷,c,d,e,f,g,h\n")
    assert made.schema.replace(" string", "") == "column_1 int, date, 姓名, a_b, a_b_3, a_b_2, growth_pct, 2nd, x"
    assert made.rows == [(0, "a", "李雷", *"cdefgh")]
    assert made.notices == "In a query, `date`, `姓名`, `2nd` must be in backticks."


def test_a_short_row_ends_in_nulls(imported):
    assert imported("a.csv", "a,b,c\n1,2,3\n4\n5,6,7\n").rows == [(1, 2, 3), (4, None, None), (5, 6, 7)]


def test_a_header_alone_makes_an_empty_table(imported):
    made = imported("a.csv", "a,b\n")
    assert (made.schema, made.rows) == ("a string, b string", [])


@pytest.mark.parametrize("name", ["_a.csv", "it's ${x}; [1].csv", "销售.CSV", "a.csv.gz"])
def test_any_file_name(imported, name):
    assert imported(name, gzip.compress(PLAIN.encode()) if name.endswith(".gz") else PLAIN).text == TEXT


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        (" \n,,\n", {}, "is empty"),
        ('a,b\n1,"x\n2,y\n', {}, "do not line up"),
        ("a,b\n" + "1,2\n" * 200 + "1,2,3\n", {}, "Row 202"),
        ("a,b\n1,Smith, Ann\n2,Bo\n", {}, "Row 2 has a value in column 3"),
        ("name\nSmith, Ann\nBo\nCy\n", {}, "Row 2 has a value in column 2"),
        pytest.param("x" * 200_000 + ",b\n1,2\n", {}, "first row is too long", id="long"),
        ("a,b\n".encode("utf-16-le"), {}, "NUL"),
        (PLAIN, {"encoding": "nope"}, "no encoding named"),
        (PLAIN, {"sheet": "x"}, "--sheet does not apply"),
        (PLAIN, {"text": "nme"}, "Did you mean name"),
        (PLAIN, {"header": 9}, "has 3 rows"),
        (PLAIN, {"separator": "::"}, "one ASCII character"),
        ("a," * 2001, {}, "the limit is 2,000"),
    ],
)
def test_refusals(session, content, options, message):
    Path("a.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(HiveError, match=message):
        session.import_file("a.csv", **options)
    assert session.sql("SHOW TABLES").row_count == 0


def test_empty_cells_are_null_in_every_type(imported, each_hive):
    made = imported("a.csv", "k,n,f,d,e,t,b,s\n1,1,1.5,2024-01-31,31/1/2024,2024-01-31 09:30:00,true,x\n2,,,,,,,\n")
    assert made.rows[1] == (2, *[None] * 7)


def test_null_applies_to_text_too(imported):
    assert imported("a.csv", "n,s\n-999,?\n1,\n2,x\n", null=["-999", "?"]).rows == [(None, None), (1, None), (2, "x")]
