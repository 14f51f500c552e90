"""A statement that removes one table's folder never destroys another's files."""

import pytest

HOME = "/user/hive/warehouse"
TABLES = (
    "CREATE TABLE m (a STRING); CREATE TABLE p (a STRING) PARTITIONED BY (k INT); ALTER TABLE p ADD PARTITION (k=1)"
)


def in_trash(tmp_path):
    return [path.read_text() for path in tmp_path.glob("warehouse/trash/**/000000_0*")]


@pytest.mark.parametrize(
    ("location", "statement"),
    [
        ("m", "DROP TABLE m PURGE"),
        ("m/inner", "DROP TABLE m"),
        ("m", "TRUNCATE TABLE m"),
        ("m", "INSERT OVERWRITE TABLE m VALUES ('new')"),
        ("m/inner/deep", "INSERT OVERWRITE TABLE m VALUES ('new')"),
        ("m/inner", "ALTER TABLE m RENAME TO n; DROP TABLE n"),
        ("m/inner", f"INSERT OVERWRITE DIRECTORY '{HOME}/m' SELECT 1"),
        ("m/inner", f"dfs -rm -r {HOME}/m"),
        ("p/k=1", "ALTER TABLE p DROP PARTITION (k=1)"),
        ("p/k=1", "ALTER TABLE p PARTITION (k=1) RENAME TO PARTITION (k=2); DROP TABLE p"),
        ("d.db/e", "CREATE DATABASE d; DROP DATABASE d"),
    ],
)
@pytest.mark.parametrize(
    "other",
    [
        "CREATE EXTERNAL TABLE e (a STRING) LOCATION '{dfs}'; INSERT INTO e VALUES ('mine')",
        "CREATE TEMPORARY EXTERNAL TABLE e (a STRING) LOCATION '{local}'; INSERT INTO e VALUES ('mine')",
        "CREATE TABLE e (a STRING) PARTITIONED BY (k INT); ALTER TABLE e ADD PARTITION (k=1) LOCATION '{dfs}';"
        "INSERT INTO e PARTITION (k=1) VALUES ('mine')",
    ],
    ids=["external", "by file URI", "partition"],
)
def test_another_tables_files_go_to_the_trash(session, tmp_path, other, location, statement):
    dfs = f"{HOME}/{location}"
    session.sql(f"{TABLES}; {other.format(dfs=dfs, local=f'file://{tmp_path.as_posix()}/warehouse/dfs{dfs}')}")
    [notice] = session.sql(statement).notices
    assert "trash" in notice.text
    assert in_trash(tmp_path) == ["mine\n"]


@pytest.mark.parametrize("drop", ["DROP DATABASE d CASCADE", "DROP TABLE d.e; DROP TABLE d.m; DROP DATABASE d"])
def test_dropping_a_database_destroys_only_the_files_that_it_manages(session, tmp_path, drop):
    session.sql("CREATE DATABASE d; CREATE TABLE d.m AS SELECT 'managed' AS a; CREATE EXTERNAL TABLE d.e (a STRING)")
    session.sql("INSERT INTO d.e VALUES ('mine')")
    assert len(session.sql(drop).notices) == 1
    assert in_trash(tmp_path) == ["mine\n"]


@pytest.mark.parametrize(
    "script",
    [
        "INSERT OVERWRITE TABLE e VALUES ('new')",
        f"INSERT OVERWRITE DIRECTORY '{HOME}/m2' SELECT 1",
        f"dfs -rm -r {HOME}/m2",
        "INSERT INTO m VALUES ('a'); INSERT OVERWRITE TABLE m VALUES ('b'); ALTER TABLE m RENAME TO n; DROP TABLE n",
        "INSERT INTO p PARTITION (k=1) VALUES ('a'); ALTER TABLE p RENAME TO q; TRUNCATE TABLE q; DROP TABLE q",
        f"CREATE EXTERNAL TABLE unused (a INT) LOCATION '{HOME}/m/inner'; DROP TABLE m",
        "CREATE DATABASE d; CREATE TABLE d.t AS SELECT 1 AS a; CREATE EXTERNAL TABLE d.e (a INT);"
        "DROP DATABASE d CASCADE",
    ],
)
def test_what_a_statement_names_itself_is_simply_deleted(session, tmp_path, script):
    session.sql(f"{TABLES}; CREATE EXTERNAL TABLE e (a STRING) LOCATION '{HOME}/m2'; INSERT INTO e VALUES ('mine')")
    assert not session.sql(script).notices
    assert not in_trash(tmp_path)


def test_cascade_spares_an_external_table_inside_a_managed_one(session, tmp_path):
    session.sql("CREATE DATABASE d; CREATE TABLE d.m (a STRING)")
    session.sql(f"CREATE EXTERNAL TABLE d.e (a STRING) LOCATION '{HOME}/d.db/m/e'; INSERT INTO d.e VALUES ('mine')")
    session.sql("DROP DATABASE d CASCADE")
    assert in_trash(tmp_path) == ["mine\n"]
