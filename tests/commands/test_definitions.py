import re
from pathlib import Path

import pytest

from hive_kernel import HiveError, Session

LOGS = """
    CREATE TABLE logs (id INT) PARTITIONED BY (y INT, m INT);
    INSERT INTO logs PARTITION (y = 2023, m = 12) VALUES (1);
    INSERT INTO logs PARTITION (y = 2024, m = 1) VALUES (2);
"""


@pytest.fixture
def files(tmp_path):
    """What is in the default database's directory, down to the files."""
    root = tmp_path / "warehouse/dfs/user/hive/warehouse"
    leaves = lambda: (path for path in root.rglob("*") if path.is_file() or not any(path.iterdir()))  # noqa: E731
    return lambda: sorted(path.relative_to(root).as_posix() for path in leaves())


@pytest.mark.parametrize("page", ["statements.md", "settings.md", "hive-3-and-4.md"])
def test_the_examples_in_the_manual_run(session, page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    results = [result for block in re.findall(r"(?s)```sql\n(.*?)```", text) for result in session.run(block)]
    assert results
    assert all(result.summary or result.row_count for result in results)


def test_dropping_a_partition_leaves_no_empty_directory(session, files):
    session.sql(LOGS + "ALTER TABLE logs DROP PARTITION (y < 2024)")
    assert files() == ["logs/y=2024/m=1/000000_0"]


def test_renaming_moves_the_directories(rows, files):
    script = """
        ALTER TABLE logs PARTITION (y = 2023, m = 12) RENAME TO PARTITION (y = 2022, m = 1);
        CREATE DATABASE old; ALTER TABLE logs RENAME TO old.events;
        SELECT * FROM old.events ORDER BY id
    """
    assert rows(LOGS + script) == ["1\t2022\t1", "2\t2024\t1"]
    assert files() == ["old.db/events/y=2022/m=1/000000_0", "old.db/events/y=2024/m=1/000000_0"]


def test_a_rename_onto_leftover_files_changes_nothing(session, rows):
    session.sql(LOGS + "CREATE EXTERNAL TABLE gone (id INT); INSERT INTO gone VALUES (9); DROP TABLE gone")
    with pytest.raises(HiveError, match="already exists"):
        session.sql("ALTER TABLE logs RENAME TO gone")
    assert rows("SELECT count(*) FROM logs") == ["2"]


@pytest.mark.parametrize(("external", "left"), [("TRUE", 2), ("FALSE", 0)])
def test_only_a_managed_table_takes_its_files_with_it(session, files, external, left):
    session.sql(LOGS + f"ALTER TABLE logs SET TBLPROPERTIES ('EXTERNAL' = '{external}'); DROP TABLE logs")
    assert len(files()) == left


@pytest.mark.parametrize(
    "script",
    [
        "CREATE TABLE t (a STRING) LOCATION '{uri}'; DROP TABLE t PURGE",
        "CREATE DATABASE d LOCATION '{uri}'; DROP DATABASE d",
        "CREATE TABLE t (a INT) PARTITIONED BY (p INT); ALTER TABLE t ADD PARTITION (p=1) LOCATION '{uri}';"
        "ALTER TABLE t DROP PARTITION (p = 1) PURGE",
        "CREATE TABLE t (a INT) PARTITIONED BY (p INT); ALTER TABLE t ADD PARTITION (p=1) LOCATION '{uri}';"
        "ALTER TABLE t PARTITION (p = 1) RENAME TO PARTITION (p = 2); DROP TABLE t",
        "CREATE TABLE t (a STRING); CREATE INDEX i ON TABLE t (a) AS 'COMPACT' WITH DEFERRED REBUILD "
        "LOCATION '{uri}'; ALTER INDEX i ON t REBUILD; DROP INDEX i ON t",
    ],
)
def test_a_users_own_files_are_never_destroyed(session, tmp_path, script):
    (folder := tmp_path / "mine").mkdir()
    (folder / "essay.txt").write_text("mine")
    session.sql(script.format(uri=folder.as_uri()))
    kept_for_good = (path for path in tmp_path.rglob("essay.txt") if ".Trash" not in path.parts)
    assert [path.read_text() for path in kept_for_good] == ["mine"]


@pytest.mark.parametrize("name", ["`../x`", "`a\\b`", "`..`", "x" * 129])
def test_a_name_cannot_lead_out_of_its_directory(session, name):
    for kind in ("TABLE {} (a INT)", "DATABASE {}"):
        with pytest.raises(HiveError):
            session.sql(f"CREATE {kind.format(name)}")


def test_a_temporary_table_belongs_to_its_session(session, tmp_path):
    session.sql("CREATE TEMPORARY TABLE t (a INT); INSERT INTO t VALUES (1)")
    with Session(tmp_path / "warehouse", samples=False) as other:
        assert other.sql("SHOW TABLES").row_count == 0


def test_columns_added_without_cascade_name_the_partitions_and_the_fix(session, rows):
    [notice] = session.sql(LOGS + "ALTER TABLE logs ADD COLUMNS (note STRING)").notices
    assert "y=2023/m=12, y=2024/m=1" in notice.text
    session.sql(notice.fix)
    assert rows("INSERT INTO logs PARTITION (y = 2024, m = 1) VALUES (3, 'x'); SELECT max(note) FROM logs") == ["x"]
    assert not session.sql("ALTER TABLE logs ADD COLUMNS (other INT) CASCADE").notices


def test_buckets_follow_a_renamed_column(rows):
    script = """
        CREATE TABLE t (a INT) CLUSTERED BY (a) SORTED BY (a) INTO 2 BUCKETS;
        ALTER TABLE t CHANGE a b INT; INSERT INTO t VALUES (3), (2), (1);
        SELECT b FROM t TABLESAMPLE (BUCKET 2 OUT OF 2)
    """
    assert rows(script) == ["1", "3"]


@pytest.mark.parametrize(
    ("protection", "refused"),
    [
        ("logs ENABLE NO_DROP", "DROP TABLE logs"),
        ("logs ENABLE NO_DROP CASCADE", "ALTER TABLE logs DROP PARTITION (y = 2023)"),
        ("logs PARTITION (y = 2023, m = 12) ENABLE NO_DROP", "DROP TABLE logs"),
        ("logs PARTITION (y = 2023, m = 12) ENABLE NO_DROP", "ALTER TABLE logs DROP PARTITION (y < 2030)"),
        ("logs ENABLE OFFLINE", "SELECT * FROM logs"),
        ("logs PARTITION (y = 2023, m = 12) ENABLE OFFLINE", "SELECT * FROM logs WHERE y = 2023"),
        ("logs PARTITION (y = 2023, m = 12) ENABLE OFFLINE", "INSERT INTO logs PARTITION (y=2023, m=12) VALUES (3)"),
    ],
)
def test_protection_refuses_until_its_hint_is_run(session, files, protection, refused):
    [notice] = session.sql(f"{LOGS} ALTER TABLE {protection}").notices
    assert "Hive 2.3 refuses it" in notice.text
    with pytest.raises(HiveError, match=r"protected|offline") as caught:
        session.sql(refused)
    assert len(files()) == 2
    session.sql(f"{caught.value.hint} {refused}")


def test_a_protected_table_saves_its_whole_database(session, rows):
    session.sql("CREATE DATABASE d; CREATE TABLE d.a AS SELECT 1 x; CREATE TABLE d.b (x INT)")
    with pytest.raises(HiveError, match="protected"):
        session.sql("ALTER TABLE d.b ENABLE NO_DROP; DROP DATABASE d CASCADE")
    assert rows("SELECT x FROM d.a") == ["1"]


def test_concatenate_merges_files_and_keeps_rows(rows, files):
    script = """
        CREATE TABLE t (a INT) PARTITIONED BY (p INT) STORED AS ORC;
        INSERT INTO t PARTITION (p = 1) VALUES (1); INSERT INTO t PARTITION (p = 1) VALUES (2);
        ALTER TABLE t PARTITION (p = 1) CONCATENATE; SELECT a FROM t
    """
    assert rows(script) == ["1", "2"]
    assert files() == ["t/p=1/000000_0"]


@pytest.mark.parametrize("column", ["a INT DEFAULT absent()", "a INT DEFAULT b", "a INT CHECK (absent > 0)"])
def test_a_default_or_check_that_cannot_be_worked_out_creates_nothing(session, rows, column):
    with pytest.raises(HiveError):
        session.sql(f"CREATE TABLE t ({column}, b INT)")
    assert rows("SHOW TABLES") == []


def test_a_location_that_is_a_file_names_its_directory(session, tmp_path):
    (tmp_path / "a.csv").write_text("1")
    with pytest.raises(HiveError, match="names the directory"):
        session.sql(f"CREATE EXTERNAL TABLE t (a INT) LOCATION '{(tmp_path / 'a.csv').as_uri()}'")


def test_an_error_in_a_views_query_points_into_the_statement(session):
    with pytest.raises(HiveError) as caught:
        session.sql("CREATE TABLE t (a INT);\nCREATE VIEW v AS\nSELECT b FROM t")
    assert caught.value.excerpt.splitlines() == ["  line 3: SELECT b FROM t", "                 ^"]


def test_a_table_of_2000_columns_works(session, rows):
    session.sql(f"CREATE TABLE wide ({', '.join(f'c{number} INT' for number in range(2000))})")
    session.sql(f"INSERT INTO wide VALUES ({', '.join(map(str, range(2000)))})")
    session.sql("ALTER TABLE wide CHANGE c1999 last BIGINT")
    assert len(rows("DESCRIBE wide")) == 2000
    assert rows("SELECT c7, last FROM wide") == ["7\t1999"]


@pytest.mark.parametrize(
    ("stored_as", "rewriting"),
    [
        ("ORC", "ALTER TABLE t PARTITION (p = 1) CONCATENATE"),
        ("RCFILE", "ALTER TABLE t PARTITION (p = 1) CONCATENATE"),
        ("RCFILE", "TRUNCATE TABLE t PARTITION (p = 1) COLUMNS (unused)"),
    ],
)
def test_rewriting_a_partition_keeps_a_column_added_without_cascade(rows, stored_as, rewriting):
    script = f"""
        CREATE TABLE t (a INT, unused INT) PARTITIONED BY (p INT) STORED AS {stored_as};
        INSERT INTO t PARTITION (p = 1) VALUES (1, 0);
        ALTER TABLE t ADD COLUMNS (b INT);
        INSERT INTO t PARTITION (p = 1) VALUES (2, 0, 20);
        {rewriting};
        ALTER TABLE t PARTITION (p = 1) ADD COLUMNS (b INT);
        SELECT a, b FROM t
    """
    assert rows(script) == ["1\tNULL", "2\t20"]


@pytest.mark.parametrize(
    "script",
    [
        "ALTER TABLE `order` ADD COLUMNS (b INT)",
        "ALTER TABLE `order` SET TBLPROPERTIES ('external' = 'true')",
        "ALTER TABLE `order` DROP PARTITION (p = 2)",
        "dfs -rm -r /user/hive/warehouse/user.db/order/p=1; MSCK REPAIR TABLE `order`",
        "LOAD DATA LOCAL INPATH 'words.txt' INTO TABLE `order` PARTITION (p = 1); SELECT * FROM `order`",
        """CREATE EXTERNAL TABLE `table` (a INT) LOCATION "{folder}/it's" """,
    ],
)
def test_a_suggested_statement_runs_whatever_the_names(session, tmp_path, script):
    (tmp_path / "words.txt").write_text("1\n2.5\n")
    (tmp_path / "it's").mkdir()
    session.sql("""
        CREATE DATABASE `user`; USE `user`; CREATE TABLE `order` (`a``b` INT) PARTITIONED BY (p INT);
        ALTER TABLE `order` ADD PARTITION (p = 1)
    """)
    [notice] = session.sql(script.format(folder=tmp_path.as_posix())).notices
    session.sql(notice.fix)
