"""What the kernel tells the JupyterLab extension."""

import json
import tomllib

import pytest

from hive_kernel.session import outline
from hive_magics.panel import answer
from tests.highlighted_words import MODULE, words_module


@pytest.fixture
def hive(shell):
    return shell.run_line_magic("hive", "")


@pytest.fixture
def preview(shell):
    return lambda query: answer(shell, "preview", json.dumps(query)).data


@pytest.fixture
def under(shell):
    """Opens each entry along a path, and gives the children of the last."""

    def children(*path):
        choices = [[path[: depth + 1], True] for depth in range(len(path))]
        entries = answer(shell, "outline", json.dumps(choices)).data["entries"]
        for name in path:
            [entries] = [entry["children"] for entry in entries if entry["name"] == name]
        return entries

    return children


def names(entries):
    return [entry["name"] for entry in entries]


def test_the_highlighted_words_are_those_that_are_declared():
    assert MODULE.read_text(encoding="utf-8") == words_module(), "Run python -m tests.highlighted_words"


def test_the_extension_has_the_projects_version():
    project = tomllib.loads((MODULE.parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extension = json.loads(MODULE.with_name("package.json").read_text(encoding="utf-8"))
    assert (extension["name"], extension["version"]) == (project["name"], project["version"])


def test_looking_makes_no_warehouse(under, tmp_path):
    assert names(under()) == ["default", "samples"]
    assert "staff" in names(under("samples"))
    assert not (tmp_path / "hive-warehouse").exists()


def test_only_the_database_in_use_starts_open(hive, under):
    hive.sql("CREATE DATABASE shop; USE shop; CREATE TEMPORARY TABLE cart (id INT)")
    default, samples, shop = under()
    assert (default["children"], samples["children"]) == (None, None)
    assert (shop["detail"], names(shop["children"])) == ("in use", ["cart"])


def test_names_are_quoted_where_a_statement_needs_it(hive, under):
    hive.sql("CREATE TABLE `order` (`from` INT COMMENT 'who', `名字` STRING) PARTITIONED BY (`date` STRING)")
    hive.sql("INSERT INTO `order` PARTITION (`date`='x') VALUES (1, 'a')")
    [table] = under("default")
    *columns, _ = under("default", "order")
    assert [each["detail"] for each in columns] == ["int", "string", "string · partition key"]
    assert (
        hive.sql(f"SELECT {', '.join(each['text'] for each in columns)} FROM {table['text']}").to_text() == "1\ta\tx\n"
    )


@pytest.mark.parametrize(
    ("type_", "values"),
    [
        ("STRING", ["'a'", r"'it\'s\; \\ --'", "concat('$', '{hivevar:x}')", "'<b>北京</b>'", "NULL"]),
        ("BIGINT", ["9007199254740993", "9007199254740992", "-9007199254740993", "NULL"]),
        ("DATE", ["'2024-02-29'", "'2024-03-01'", "NULL"]),
        ("DECIMAL(5,2)", ["1.5", "-2"]),
    ],
)
def test_each_partitions_preview_has_its_own_row(hive, under, preview, type_, values):
    hive.sql("SET hivevar:x=a; SET hive.exec.dynamic.partition.mode=nonstrict")
    hive.sql(f"CREATE TABLE t (id INT) PARTITIONED BY (p {type_})")
    for number, value in enumerate(values):
        hive.sql(f"INSERT INTO t PARTITION (p) SELECT {number}, CAST({value} AS {type_})")
    found = [preview(each["query"])["rows"] for each in under("default", "t", "Partitions")]
    assert sorted([row[0] for row in rows] for rows in found) == [[str(number)] for number in range(len(values))]


def test_a_preview_tells_null_from_empty_and_shows_control_characters(preview):
    rows = preview(r"SELECT CAST(NULL AS INT), '', 'NULL', 'a\001b', repeat('x', 500)")["rows"]
    assert rows == [[None, "", "NULL", r"a\001b", "x" * 199 + "…"]]


def test_a_preview_that_fails_gives_hives_message(preview):
    assert "Table not found 'gone'" in preview("SELECT * FROM gone")["message"]


def test_a_long_list_is_cut_and_says_so(hive, under):
    count = outline.MAX_CHILDREN + 1
    hive.sql(f"CREATE TABLE wide ({', '.join(f'c{number} INT' for number in range(count))})")
    *columns, note = under("default", "wide")
    assert (len(columns), note["name"]) == (1_000, "The first 1,000 of 1,001. SHOW lists all the columns.")
