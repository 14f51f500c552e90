"""Each option that an import's messages name, and each message that points to `%import_file`, is applied."""

import re
import shlex
from argparse import ArgumentParser
from pathlib import Path

import openpyxl
import pytest

from hive_kernel import HiveError
from hive_kernel.session.importing.options import add_arguments

_OPTION = re.compile(r"(?:--replace )?--[a-z]+[ =](?:'[^']*'|\w[\w-]*)|--replace")


@pytest.fixture
def import_line(session):
    """Runs what follows `%import_file`."""
    add_arguments(parser := ArgumentParser())
    return lambda line: session.import_file(**vars(parser.parse_args(shlex.split(line))))


@pytest.fixture
def tables_by_option(session, rows, import_line):
    """Imports a file, and then again with each option that the error or notice offers."""

    def run(name):
        try:
            message = " ".join(map(str, import_line(name).notices))
        except HiveError as error:
            message = error.hint
        for option in _OPTION.findall(message):
            table = import_line(f"{name} {option}").table
            yield rows(f"SELECT * FROM {table}")
            session.sql(f"DROP TABLE {table}")

    return lambda name: list(run(name))


@pytest.mark.parametrize(
    ("content", "tables"),
    [
        ("d\n01/02/2024\n", [["2024-02-01"], ["2024-01-02"]]),
        ('n\n"1,234"\n', [["1234"], ["1.234"]]),
        ("n;m\n1.234;1\n", [["1.234\t1"], ["1234\t1"]]),
        ("n\tm\n1.234\t1,5\n", [["1.234\t1,5"], ["1234\t1.5"]]),
        ("land,2020\nPeru,7\n", [["Peru\t7"], ["land\t2020", "Peru\t7"]]),
        ("a,,c\n1,2,3\n", [["1\t2\t3"]]),
        ("a,b;c\n1,2;3\n", [["1.2\t3"]]),
        ("a,b\nx,1\nTotal,1\n\n", [["x\t1"], ["x\t1", "Total\t1"]]),
        ("a,b\nx,1\n合计,1\n\nSource: us\n", [["x\t1"], ["x\t1", "合计\t1", "Source: us\tNULL"]]),
        ("n\n1\n2\nnot known\n", [["1", "2", "NULL"]]),
        ("n\n1\nNA\n", [["1", "NA"]]),
        ('n\n"1,2"\n', [["1,2"]]),
        ('{"page": 1, "rows": [{"a": 1}, {"a": 2}]}', [["1", "2"], ['1\t[{"a":1},{"a":2}]']]),
    ],
)
def test_what_is_ambiguous_names_its_options(tables_by_option, content, tables):
    Path("a.txt").write_text(content, encoding="utf-8")
    assert tables_by_option("a.txt") == tables


@pytest.mark.parametrize("time", ["2024-03-10 02:30:00", "2024/3/10 2:30"])
def test_a_time_that_the_clocks_skip(session, tables_by_option, time):
    session.sql("SET hive.local.time.zone=America/New_York")
    Path("a.csv").write_text(f"at\n{time}\n")
    assert tables_by_option("a.csv") == [[time]]


@pytest.mark.parametrize(("encoding", "word"), [("gbk", "李雷"), ("cp1252", "José"), ("utf-16", "李雷")])
def test_an_encoding(import_line, encoding, word):
    Path("a.csv").write_text(f"id,name\n1,{word}\n", encoding=encoding)
    with pytest.raises(HiveError) as caught:
        import_line("a.csv")
    [option] = [each for each in _OPTION.findall(caught.value.hint) if encoding in each]
    assert import_line(f"a.csv {option}").to_text() == f"1\t{word}\n"


def save_workbook(**sheets):
    workbook = openpyxl.Workbook()
    for name, cells in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in cells:
            sheet.append(row)
    workbook.save("a.xlsx")


def test_a_value_that_hive_does_not_convert(session, tables_by_option):
    session.sql("SET hive_kernel.version=4")
    Path("a.csv").write_text("at\n31/1/2024 23:59:59\n31/1/2024 23:59:60\n")
    assert tables_by_option("a.csv") == [["31/1/2024 23:59:59", "31/1/2024 23:59:60"]]


def test_a_sheet(tables_by_option):
    save_workbook(small=[["a", "b"], [1, 2]], large=[["a", "b"], [3, 4], [5, 6]])
    assert tables_by_option("a.xlsx") == [["3\t4", "5\t6"]]


def test_a_sheet_of_notes_is_passed_over(import_line):
    save_workbook(notes=[["Read me"]], data=[["a", "b"], [3, 4]])
    result = import_line("a.xlsx")
    assert result.to_text() == "3\t4\n" and "'data'" in str(result.notices[0])


@pytest.mark.parametrize(
    ("existing", "name", "count"),
    [("TABLE a AS SELECT 0 AS x", "a.csv", 2), ("VIEW a AS SELECT 0 AS x", "a.csv", 1), (None, "销售.csv", 1)],
)
def test_the_name_of_the_table(session, tables_by_option, existing, name, count):
    session.sql(f"CREATE {existing}" if existing else "")
    Path(name).write_text("x\n1\n")
    assert tables_by_option(name) == [["1"]] * count


@pytest.mark.parametrize(
    "statement",
    [
        "SELECT * FROM sales.csv",
        "SELECT * FROM 'sales.csv' LIMIT 3",
        "SELECT * FROM csv.`sales.csv`",
        'SELECT * FROM "my data/sales.csv"',
        "SELECT * FROM read_csv('sales.csv')",
        "read_csv('sales.csv')",
        "help",
    ],
)
def test_a_file_as_a_table(advice_on, import_line, statement):
    Path("my data").mkdir()
    for path in ("sales.csv", "my data/sales.csv"):
        Path(path).write_text("id\n7\n")
    line = re.search(r"%import_file ('.*'|\S+)", advice_on(statement))[1]
    assert import_line(line).to_text() == "7\n"


def test_another_mistake_keeps_its_own_hint(session, advice_on):
    session.sql("CREATE DATABASE logs; CREATE TABLE logs.json (line STRING)")
    assert advice_on("SELECT lin FROM logs.json") == "Did you mean line?"


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_misread_file(advice_on, import_line, name):
    Path("a.csv").write_text('id,name\n1,"Smith, Ann"\n')
    save_workbook(data=[["id", "name"], [1, "Smith, Ann"]])
    notices = advice_on(
        "CREATE TABLE a (id INT, name STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';"
        f"LOAD DATA LOCAL INPATH '{name}' INTO TABLE a; SELECT * FROM a"
    )
    result = import_line(re.search(r"%import_file (\S+ --table \S+)", notices)[1])
    assert (result.schema, result.to_text()) == ([("id", "int"), ("name", "string")], "1\tSmith, Ann\n")


def test_a_quoted_line_break(advice_on, import_line):
    Path("a.csv").write_text('id,name\n1,"a\nb"\n')
    notices = advice_on(
        "CREATE TABLE a (id STRING, name STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' "
        "TBLPROPERTIES ('skip.header.line.count' = '1');"
        "LOAD DATA LOCAL INPATH 'a.csv' INTO TABLE a; SELECT * FROM a"
    )
    line = re.search(r"%import_file (FILE --table NAME)", notices)[1]
    assert import_line(line.replace("FILE", "a.csv")).to_text() == "1\ta\nb\n"
