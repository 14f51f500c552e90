"""What an import may do to the warehouse, and the three ways to start one."""

from pathlib import Path

import pytest

from hive_kernel import HiveError, Session, UnsupportedError
from hive_kernel.cli import main
from hive_kernel.session.importing import importer
from hive_kernel.storage.warehouse.confinement import CONFINEMENT_VARIABLE


@pytest.fixture(autouse=True)
def sales(session):
    Path("sales.csv").write_text("id\n" + "".join(f"{number}\n" for number in range(8)))


def test_the_result_is_a_preview(session):
    result = session.import_file(Path("sales.csv"))
    assert (result.table, result.imported_rows, result.to_text()) == ("default.sales", 8, "0\n1\n2\n3\n4\n")
    assert result.summary == "Imported 8 rows from sales.csv into default.sales"


@pytest.mark.parametrize(("file", "table"), [("Café 2024 (1).csv", "cafe_2024_1"), ("order.tsv", "order")])
def test_the_table_is_named_after_the_file(session, rows, file, table):
    session.import_file(Path("sales.csv").rename(file))
    assert rows(f"SELECT count(*) FROM `{table}`") == ["8"]


def test_the_database(session, rows):
    session.sql("CREATE DATABASE a; CREATE DATABASE b; USE a")
    assert [session.import_file("sales.csv", name).table for name in (None, "B.s")] == ["a.sales", "b.s"]
    with pytest.raises(HiveError, match="Database does not exist"):
        session.import_file("sales.csv", "c.s")


def test_other_tables_are_left_alone(session, rows, each_hive):
    session.sql("CREATE TEMPORARY TABLE sales_raw AS SELECT 'mine' AS x")
    session.import_file("sales.csv")
    with pytest.raises(HiveError, match="already exists"):
        session.import_file("sales.csv")
    assert "replacing" in session.import_file("sales.csv", replace=True).summary
    assert rows("SELECT count(*) FROM sales") + rows("SELECT * FROM sales_raw") == ["8", "mine"]


def test_a_table_that_holds_the_file_is_not_replaced(session):
    Path("data").mkdir()
    path = Path("sales.csv").rename("data/sales.csv")
    session.sql(f"CREATE TABLE sales (id INT) LOCATION '{path.parent.resolve().as_uri()}'")
    with pytest.raises(HiveError, match="as its own data"):
        session.import_file(path, replace=True)
    assert path.exists()


@pytest.mark.parametrize("failure", [KeyboardInterrupt, HiveError("late")])
@pytest.mark.parametrize("content", ["id\n1\n", 'id\n"a\nb"\n'])
def test_whole_or_not_at_all(session, rows, monkeypatch, failure, content):
    def fail(*_):
        raise failure

    session.import_file("sales.csv")
    dfs = session.environment.warehouse.dfs
    before = sorted(filter(Path.is_file, dfs.rglob("*")))
    Path("sales.csv").write_text(content)
    monkeypatch.setattr(importer, "_require_every_value", fail)
    with pytest.raises((KeyboardInterrupt, HiveError)):
        session.import_file("sales.csv", replace=True)
    assert rows("SHOW TABLES") + rows("SELECT count(*) FROM sales") == ["sales", "8"]
    assert sorted(filter(Path.is_file, dfs.rglob("*"))) == before


def test_an_exercise_imports_only_its_own_files(tmp_path, monkeypatch):
    (root := tmp_path / "exercise").mkdir()
    (root / "own.csv").write_text("id\n1\n")
    monkeypatch.setenv(CONFINEMENT_VARIABLE, str(root))
    with Session(root / "warehouse", samples=False) as confined:
        assert confined.import_file(root / "own.csv").imported_rows == 1
        for outside in ("sales.csv", root / ".." / "sales.csv"):
            with pytest.raises(UnsupportedError, match="outside the exercise"):
                confined.import_file(outside)


def test_a_missing_file(session):
    with pytest.raises(HiveError, match=r"Did you mean sales\.csv"):
        session.import_file("sale.csv")


def test_the_command(rows, capsys):
    arguments = ["import", "sales.csv", "--warehouse", "warehouse", "--hive", "4", "--table", "s"]
    assert main(arguments) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("Imported 8 rows") and "CAST(id AS INT) AS id" in printed
    assert rows("SELECT sum(id) FROM s") == ["28"]
    assert main(arguments) != 0
    assert "--replace" in capsys.readouterr().err
