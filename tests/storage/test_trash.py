"""What is removed inside `dfs/` stays in `.Trash`, within its limits."""

import shutil
import time
from contextlib import suppress

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.storage.warehouse import trash
from tests.storage.test_commits import around_each_step

TABLE = "/user/hive/warehouse/d.db/t"
SETUP = """CREATE DATABASE d; USE d; CREATE TABLE t (a STRING) PARTITIONED BY (k INT);
    INSERT INTO t PARTITION (k=1) VALUES ('old'); INSERT OVERWRITE DIRECTORY '/in' SELECT 'new';"""
OF_A_TABLE = [
    "DROP TABLE t",
    "ALTER TABLE t DROP PARTITION (k=1)",
    "DROP DATABASE d CASCADE",
    "TRUNCATE TABLE t",
    "INSERT OVERWRITE TABLE t PARTITION (k=1) VALUES ('new')",
    "LOAD DATA INPATH '/in' OVERWRITE INTO TABLE t PARTITION (k=1)",
]
OF_A_PATH = [
    f"dfs -rm -r {TABLE}/k=1",
    f"dfs -cp -f /in/000000_0 {TABLE}/k=1",
    f"INSERT OVERWRITE DIRECTORY '{TABLE}/k=1' SELECT 'new'",
]


def kept(session):
    paths = session.environment.warehouse.dfs.glob("user/*/.Trash/**/*")
    return sorted(path.read_text().strip() for path in paths if path.is_file())


def drop_tables_of(session, *values):
    for value in values:
        session.sql(f"CREATE TABLE x AS SELECT '{value}' a; DROP TABLE x")


@pytest.mark.parametrize("statement", OF_A_TABLE + OF_A_PATH)
def test_removed_files_keep_their_path_in_the_trash(session, statement):
    session.sql(SETUP + statement)
    assert session.sql(f"dfs -cat .Trash/*{TABLE}/k=1/*").to_text() == "old\n"


@pytest.mark.parametrize(
    "script",
    [
        "DROP TABLE t PURGE",
        "ALTER TABLE t DROP PARTITION (k=1) PURGE",
        f"dfs -rm -r -skipTrash {TABLE}/k=1",
        "DROP TABLE t; dfs -rm -r .Trash",
        "DROP TABLE t; dfs -rm -r .Trash/*",
        "CREATE TEMPORARY TABLE u AS SELECT 1 a; DROP TABLE u",
        "CREATE TABLE u (a INT) STORED AS ORC TBLPROPERTIES ('transactional'='true');"
        "INSERT INTO u VALUES (1); INSERT INTO u VALUES (2); ALTER TABLE u COMPACT 'major'",
    ],
)
def test_what_skips_the_trash(session, script):
    session.sql(SETUP + script)
    assert not kept(session)


@pytest.mark.parametrize("statement", OF_A_TABLE)
@pytest.mark.parametrize("flag", ["auto.purge", "skip.trash"])
@pytest.mark.parametrize("version", ["2.3", "3.1", "4"])
def test_a_tables_properties_skip_it_as_in_each_hive(session, version, flag, statement):
    """As the real ones do with fs.trash.interval set."""
    session.sql(f"SET hive_kernel.version={version}; {SETUP} ALTER TABLE t SET TBLPROPERTIES ('{flag}'='TRUE')")
    session.sql(statement)
    is_kept = "DATABASE" in statement if version == "4" else flag == "skip.trash"
    assert kept(session) == ["old"] * is_kept


def test_the_oldest_go_when_there_are_too_many(session, monkeypatch):
    monkeypatch.setattr(trash, "MAX_CHECKPOINTS", 2)
    drop_tables_of(session, *"abcdefg")
    assert kept(session) == ["f", "g"]


def test_the_oldest_make_room_but_not_for_what_could_never_fit(session, monkeypatch):
    monkeypatch.setattr(trash, "MAX_BYTES", 10)
    drop_tables_of(session, "aaa", "bbb", "ccc")
    [notice] = session.sql("CREATE TABLE x AS SELECT 'far too long' a; DROP TABLE x").notices
    assert "gone for good" in notice.text
    assert kept(session) == ["bbb", "ccc"]


@pytest.mark.parametrize(("days", "left"), [(6, ["a"]), (8, [])])
def test_a_later_write_expires_old_files(session, monkeypatch, days, left):
    drop_tables_of(session, "a")
    later = time.time() + days * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    session.sql("CREATE TABLE y (a INT)")
    assert kept(session) == left


def test_expiry_follows_no_link(session, tmp_path):
    (mine := tmp_path / "mine/2001-01-01_00.00.00_1").mkdir(parents=True)
    (other := session.environment.warehouse.dfs / "user/other").mkdir(parents=True)
    try:
        (other / ".Trash").symlink_to(mine.parent)
    except OSError:
        pytest.skip("no links here")
    drop_tables_of(session, "a")
    assert mine.exists()


def test_after_a_crash_at_any_step_the_rows_are_in_the_table_or_in_the_trash(session, tmp_path):
    session.sql(SETUP)
    copies, outcomes = [], set()
    folder = session.environment.warehouse.folder
    with around_each_step(lambda: copies.append(shutil.copytree(folder, tmp_path / f"crash{len(copies)}"))):
        session.sql("DROP TABLE t")
    for copy in copies:
        with Session(copy, samples=False) as recovered:
            recovered.sql("CREATE TABLE other AS SELECT 1 a")
            rows = ""
            with suppress(HiveError):
                rows = recovered.sql("SELECT a FROM d.t").to_text()
            outcomes.add((rows, *kept(recovered)))
    assert outcomes == {("old\n",), ("", "old")}
