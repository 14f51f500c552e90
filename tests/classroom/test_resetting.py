import sqlite3
from contextlib import closing

import pytest

from hive_kernel import Session
from hive_kernel.cli import main


@pytest.fixture
def learner(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HIVE_KERNEL_WAREHOUSE", raising=False)
    with Session() as session:
        session.sql("CREATE TABLE mine AS SELECT 7 AS a")
        yield session


def contents_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_warehouse_is_emptied_into_its_trash_under_a_running_session(learner, tmp_path):
    folder = tmp_path / "hive-warehouse"
    for path in ["notes.txt", "outside/a.txt", "hive-warehouse/notes.txt", "hive-warehouse/dfs/tmp/a.txt"]:
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(path)
    learner.sql(f"CREATE DATABASE d; CREATE TABLE d.t (a STRING) LOCATION '{tmp_path.as_uri()}/outside'")
    learner.sql("CREATE TEMPORARY TABLE kept AS SELECT 1")

    assert main(["reset"]) == 0

    assert learner.sql("SHOW TABLES").to_text() == "kept\n"
    assert learner.sql("SELECT * FROM kept").to_text() == "1\n"
    assert learner.sql("SHOW DATABASES").to_text() == "default\nsamples\n"
    assert learner.sql("CREATE TABLE mine (a INT); SELECT * FROM mine").row_count == 0
    assert all((tmp_path / path).exists() for path in ["notes.txt", "outside/a.txt", "hive-warehouse/notes.txt"])
    [old] = (folder / "trash").iterdir()
    assert (old / "dfs/tmp/a.txt").exists()
    with Session(old) as before:
        assert before.sql("SELECT * FROM mine").to_text() == "7\n"


def test_the_samples_come_back_and_no_file_is_lost(learner, tmp_path):
    folder = tmp_path / "hive-warehouse"
    learner.sql("SELECT '${samples}'; TRUNCATE TABLE samples.staff; DROP TABLE samples.poems")
    learner.sql("CREATE TABLE samples.poems (a STRING) LOCATION '/verse'; CREATE TABLE samples.own AS SELECT 1")
    own = ["samples/staff.csv", "samples/own.csv", "dfs/verse/a", "dfs/user/hive/warehouse/samples.db/staff/b"]
    for path in own:
        (folder / path).write_text(path)

    assert main(["reset", "--samples"]) == 0

    counts = [learner.sql(f"SELECT * FROM {name}").row_count for name in ("samples.staff", "samples.own", "mine")]
    assert counts == [14, 1, 1]
    assert (folder / "samples/staff.csv").read_text().startswith("1,Amara")
    assert {path.encode() for path in own} <= set(contents_under(folder).values())


@pytest.mark.parametrize("options", [[], ["--samples"]])
@pytest.mark.parametrize("kind", ["missing", "file", "plain", "empty-metastore", "other-metastore"])
def test_a_folder_that_is_not_a_warehouse_is_refused(tmp_path, capsys, kind, options):
    (tmp_path / "file").write_text("mine")
    for name in ("plain", "empty-metastore", "other-metastore"):
        (tmp_path / name / "dfs").mkdir(parents=True)
        (tmp_path / name / "dfs/thesis.txt").write_text("mine")
    (tmp_path / "empty-metastore/metastore.db").touch()
    with closing(sqlite3.connect(tmp_path / "other-metastore/metastore.db")) as other:
        other.execute("CREATE TABLE t (a)")
    before = contents_under(tmp_path)
    assert main(["reset", str(tmp_path / kind), *options]) == 1
    assert "is not a warehouse" in capsys.readouterr().err
    assert contents_under(tmp_path) == before
    assert not (tmp_path / "missing").exists()
