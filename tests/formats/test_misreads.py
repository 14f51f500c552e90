"""A misread file gets a notice whose statement mends it, and a well-read one gets none."""

import gzip

import pytest

from hive_kernel.storage.formats.storage import JSON, OPEN_CSV, REGEX
from tests.formats.exchange import FIXTURES
from tests.manual.pages import examples

COLUMNS = "(id INT, name STRING, pay DOUBLE)"
CSV = f"{COLUMNS} ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
CLEAN = "1,Zoë,2.5\n2,Bo,4.0\n3,Cy,6.5\n"
ROWS = CLEAN.replace(",", "\t")
SKIPS_HEADER = "TBLPROPERTIES ('skip.header.line.count' = '1')"

WELL_READ = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "byte order mark": "\ufeff" + CLEAN,
    "delimiter at the end": CLEAN.replace("\n", ",\n"),
}
MENDED = {
    "default delimiter": (COLUMNS, CLEAN, "(the default)"),
    "semicolons": (CSV, CLEAN.replace(",", ";"), "'1;Zoë;2.5'"),
    "slash t": (CSV.replace("','", "'/t'"), ROWS, "not '/t'"),
    "double colons": (CSV.replace("','", "'::'"), CLEAN.replace(",", "::"), "only one byte of '::'"),
    "full-width comma": (CSV.replace("','", "'，'"), CLEAN.replace(",", "，"), "only one byte"),
    "aligned": (CSV.replace("','", "' '"), "1  Zoë 2.5\n2  Bo  4.0\n3  Cy  6.5\n", "runs of blanks"),
    "header": (CSV, "ID,Name,Pay\n" + CLEAN, "'ID,Name,Pay'"),
    "chinese header": (CSV, "编号,姓名,工资\n" + CLEAN, "header"),
    "title and header": (CSV, "Pay in 2024\n\nid,name,pay\n" + CLEAN, "3 lines"),
    "no header": (f"{CSV} {SKIPS_HEADER}", CLEAN, "looks like a row"),
    "total": (CSV, CLEAN + "Total,,13.0\n", "ends with a total"),
    "quotes": (CSV, CLEAN.replace("Bo", '"Bo"'), "every column a STRING"),
    "csv serde": (f"{COLUMNS} ROW FORMAT SERDE '{OPEN_CSV}'", ROWS, "'\\t'"),
    "windows-1252": (CSV, CLEAN.encode("cp1252"), "reads 'Zoë'"),
    "utf-16": (CSV, CLEAN.encode("utf-16"), "UTF-16"),
    "json": (
        CSV,
        '{"id":1,"name":"Zoë","pay":2.5}\n{"id":2,"name":"Bo","pay":4}\n{"id":3,"name":"Cy","pay":6.5}',
        "JSON",
    ),
}
EXPLAINED = {
    "decimal comma": (CSV.replace("','", "'|'"), "1|a|2,5\n", "translate(pay"),
    "grouping": (CSV.replace("','", "'|'"), "1|a|$1,200.50\n", "currency sign"),
    "blanks": ("(a INT, b INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','", "1, 2\n", "trim(b)"),
    "too large": ("(a INT)", "13800138000\n", "`a` BIGINT"),
    "fraction": ("(a INT)", "1.5\n", "lose their fraction"),
    "day first": ("(d DATE)", "01/03/2019\n15/07/2020\n", "dd/MM/yyyy"),
    "date with time": ("(d DATE)", "2019-03-01 10:00:00\n", "cast(d AS TIMESTAMP)"),
    "spreadsheet days": ("(d DATE)", "43525\n", "1899-12-30"),
    "one and zero": ("(b BOOLEAN)", "1\n0\n", "extended_boolean_literal"),
    "items": ("(a ARRAY<STRING>)", "x|y\nz|w\n", "'colelction.delim' = '|'"),
    "gbk": (CSV, "1,张三,2\n".encode("gbk"), "reads '张三'"),
    "blank line": (CSV, CLEAN + "\n", "1 of 4 lines"),
    "empty cells": (CSV, CLEAN + ",,\n", "1 of 4 lines"),
    "short line": (CSV, CLEAN + "4,Di\n", "'4,Di'"),
    "long line": (CSV, CLEAN + "4,Di,1,5\n", "'4,Di,1,5'"),
    "other order": (f"{CSV} {SKIPS_HEADER}", "pay,name,id\n2,a,1\n", "by position"),
    "spreadsheet": (CSV, b"PK\x03\x04\x14\x00", "Save it as CSV"),
    "unnamed gzip": (CSV, gzip.compress(CLEAN.encode()), "ends in .gz"),
    "orc": (CSV, (FIXTURES / "orc" / "000000_0").read_bytes(), "SET FILEFORMAT ORC"),
    "other names": ("(zip INT) STORED AS PARQUET", (FIXTURES / "parquet" / "000000_0").read_bytes(), "by name"),
    "break in quotes": (f"{COLUMNS} ROW FORMAT SERDE '{OPEN_CSV}'", '1,a,2\n1,"a\nb",2\n', "never closed"),
    "other keys": (f"{COLUMNS} ROW FORMAT SERDE '{JSON}'", '{"id":1,"pay":2,"who":"a"}', "reads who"),
    "no match": (
        f"(a INT) ROW FORMAT SERDE '{REGEX}' WITH SERDEPROPERTIES ('input.regex' = '(\\d+)')",
        "12\n",
        "'\\\\d'",
    ),
}


@pytest.mark.parametrize("contents", WELL_READ.values(), ids=WELL_READ)
def test_just_works(load, contents):
    result = load(CSV, contents)
    assert (result.to_text(), result.notices) == (ROWS, [])


@pytest.mark.parametrize(
    ("definition", "contents"),
    [
        ("(line STRING)", "id,name\n" + CLEAN),
        (CSV, "1,a,\n2,b,\\N\n3,c,N/A\n"),
        (CSV, "1,Ada King\n2,Bo\n"),
        (CSV, '1,5" disk,2\n2,"Good" show,3\n'),
        ("(id INT, doc STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t'", '1\t{"a":"b","c":1}\n'),
        (f"{CSV} {SKIPS_HEADER}", "number,who,wage\n" + CLEAN),
    ],
)
def test_stays_quiet(load, definition, contents):
    assert load(definition, contents).notices == []


@pytest.mark.parametrize(("definition", "contents", "cause"), MENDED.values(), ids=MENDED)
def test_the_statement_mends_it(session, load, definition, contents, cause):
    (notice,) = load(definition, contents).notices
    assert cause in notice.text
    session.sql(notice.fix)
    mended = session.sql("SELECT * FROM t")
    assert (mended.to_text(), mended.notices) == (ROWS, [])


@pytest.mark.parametrize(("definition", "contents", "cause"), EXPLAINED.values(), ids=EXPLAINED)
def test_the_cause_is_named(load, definition, contents, cause):
    (notice,) = load(definition, contents).notices
    assert cause in str(notice)


def test_many_files_earn_one_notice_and_the_cache_repeats_it(session, load, tmp_path):
    load(CSV, "1;a;2\n")
    (tmp_path / "t" / "more.csv").write_text("2;b;3\n")
    assert [len(session.sql("SELECT id FROM t").notices) for _ in range(2)] == [1, 1]


def test_a_partition_is_mended_by_its_name(session, tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN, encoding="utf-8")
    session.sql(f"CREATE TABLE t {COLUMNS} PARTITIONED BY (p STRING)")
    session.sql("LOAD DATA LOCAL INPATH 'a.csv' INTO TABLE t PARTITION (p = 'it\\'s')")
    (notice,) = session.sql("SELECT * FROM t").notices
    assert session.sql(f"{notice.fix} SELECT id, name, pay FROM t").to_text() == ROWS


@pytest.mark.parametrize("value", ["a,b", "a\\nb"])
def test_a_value_that_will_not_read_back(session, value):
    insert = f"INSERT OVERWRITE TABLE t VALUES (1, '{value}', 2)"
    (notice,) = session.sql(f"CREATE TABLE t {CSV}; {insert}").notices
    mended = session.sql(f"{notice.fix} {insert}; SELECT name = '{value}' FROM t")
    assert (mended.to_text(), mended.notices) == ("true\n", [])


def test_the_manual_shows_a_real_notice(session, tmp_path):
    (tmp_path / "pay.csv").write_text("1\tAda\t2.5\n")
    session.sql(f"CREATE TABLE pay {CSV}; LOAD DATA LOCAL INPATH 'pay.csv' INTO TABLE pay")
    assert [f"{notice}\n" for notice in session.sql("SELECT * FROM pay").notices] == examples("docs/formats.md", "text")
