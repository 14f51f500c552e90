"""Destructive statements, aimed at a folder of the user's own files."""

from contextlib import suppress

import pytest

from hive_kernel import HiveError

DESTRUCTIVE = [
    "INSERT OVERWRITE LOCAL DIRECTORY '{path}' SELECT 1",
    "INSERT OVERWRITE DIRECTORY '{uri}' SELECT 1",
    "CREATE TABLE t (a STRING) LOCATION '{uri}'; DROP TABLE t PURGE",
    "CREATE TABLE t (a STRING) LOCATION '{uri}'; TRUNCATE TABLE t",
    "CREATE EXTERNAL TABLE t (a STRING) LOCATION '{uri}'; INSERT OVERWRITE TABLE t SELECT 'x'",
    "CREATE TABLE t (a STRING) LOCATION '{uri}'; LOAD DATA LOCAL INPATH 'new.txt' OVERWRITE INTO TABLE t",
    "CREATE TABLE t (a STRING) PARTITIONED BY (p INT); ALTER TABLE t ADD PARTITION (p=1) LOCATION '{uri}';"
    "ALTER TABLE t DROP PARTITION (p=1) PURGE",
    "CREATE TABLE t (a STRING) PARTITIONED BY (p INT); ALTER TABLE t ADD PARTITION (p=1) LOCATION '{uri}';"
    "SET hive.archive.enabled=true; ALTER TABLE t ARCHIVE PARTITION (p=1)",
    "CREATE TABLE t (a STRING) PARTITIONED BY (p INT); ALTER TABLE t ADD PARTITION (p=1) LOCATION '{uri}';"
    "ALTER TABLE t PARTITION (p=1) RENAME TO PARTITION (p=2)",
    "CREATE TABLE t (a STRING); CREATE INDEX i ON TABLE t (a) AS 'COMPACT' WITH DEFERRED REBUILD LOCATION '{uri}';"
    "ALTER INDEX i ON t REBUILD",
    "CREATE DATABASE d LOCATION '{uri}'; DROP DATABASE d CASCADE",
    "CREATE TEMPORARY TABLE t (a STRING) LOCATION '{uri}'; DROP TABLE t",
    "CREATE TABLE t (a STRING); LOAD DATA INPATH '{uri}/*.txt' INTO TABLE t; DROP TABLE t",
    "dfs -rm -r -skipTrash {uri}",
    "dfs -rm -r {uri}/*",
    "dfs -mv {uri} /moved; dfs -rm -r /moved",
    "dfs -moveFromLocal {path}/essay.txt /tmp; dfs -rm /tmp/essay.txt",
    "dfs -put -f new.txt {uri}/essay.txt",
    "dfs -getmerge file://{home}/new.txt {path}/essay.txt",
]
FILES = {"essay.txt": "an essay", ".hidden": "settings", "deep/notes.txt": "some notes"}


@pytest.fixture
def mine(session, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "people/me"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "people/me"))
    (tmp_path / "people/me").mkdir(parents=True)
    (tmp_path / "mine/deep").mkdir(parents=True)
    for name, text in FILES.items():
        (tmp_path / "mine" / name).write_text(text)
    (tmp_path / "new.txt").write_text("new\n")
    return tmp_path / "mine"


def link(path, target):
    try:
        path.symlink_to(target, target_is_directory=True)
    except OSError:
        pytest.skip("this user may not make links")


def surviving(tmp_path):
    paths = [*tmp_path.glob("mine/**/*"), *tmp_path.glob("warehouse/trash/**/*")]
    return {path.read_text() for path in paths if path.is_file()}


@pytest.mark.parametrize("script", DESTRUCTIVE)
@pytest.mark.parametrize("route", ["plain", "dots", "link", "link in dfs", "through a link in dfs", "dots in dfs"])
def test_each_file_is_still_there_or_in_the_trash(session, mine, tmp_path, script, route):
    home, path = tmp_path.as_posix(), {"dots": "people/../mine", "link": "alias"}.get(route, "mine")
    session.sql("dfs -ls /")
    if "link" in route:
        link(tmp_path / "alias", mine)
        link(tmp_path / "warehouse/dfs/alias", mine)
        link(tmp_path / "warehouse/dfs/above", tmp_path)
    in_dfs = {"link in dfs": "/alias", "through a link in dfs": "/above/mine", "dots in dfs": "/tmp/../../../mine"}
    with pytest.raises(HiveError) if route == "dots in dfs" and "{uri}" in script else suppress(HiveError):
        session.sql(script.format(path=path, home=home, uri=in_dfs.get(route, f"file://{home}/{path}")))
    assert surviving(tmp_path) >= set(FILES.values())


@pytest.mark.parametrize("script", DESTRUCTIVE)
def test_the_result_says_where_the_files_went(session, mine, tmp_path, script):
    result = session.sql(script.format(path="mine", home=tmp_path.as_posix(), uri=f"file://{mine.as_posix()}"))
    [trash] = (tmp_path / "warehouse/trash").iterdir()
    assert any(str(trash) in notice.text for notice in result.notices)
    assert [path.read_text() for path in trash.glob("**/mine/essay.txt")] == ["an essay"]


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("mine/deep", "the working directory"),
        ("mine", "the working directory"),
        ("people/me", "your home folder"),
        ("people", "your home folder"),
        ("warehouse", "the warehouse"),
        ("warehouse/dfs/user", "the warehouse"),
        ("warehouse/work", "the warehouse's own records"),
    ],
)
@pytest.mark.parametrize("script", ["INSERT OVERWRITE LOCAL DIRECTORY '{}' SELECT 1", "dfs -rm -r file://{}"])
def test_some_folders_are_refused(session, mine, tmp_path, monkeypatch, script, path, reason):
    session.sql("CREATE TABLE kept AS SELECT 1 AS a")
    monkeypatch.chdir(mine / "deep")
    with pytest.raises(HiveError, match=f"Refusing to .* {reason}"):
        session.sql(script.format((tmp_path / path).as_posix()))
    assert {name: (mine / name).read_text() for name in FILES} == FILES
    assert session.sql("SELECT * FROM kept").to_text() == "1\n"


def test_a_link_in_a_dropped_table_is_not_followed(session, mine, tmp_path):
    session.sql("CREATE TABLE t (a STRING)")
    link(tmp_path / "warehouse/dfs/user/hive/warehouse/t/alias", mine)
    session.sql("DROP TABLE t")
    assert {name: (mine / name).read_text() for name in FILES} == FILES


def test_files_in_dfs_do_not_go_to_the_lasting_trash(session, tmp_path):
    result = session.sql("CREATE TABLE t AS SELECT 1 AS a; DROP TABLE t")
    assert not result.notices
    assert not list(tmp_path.glob("warehouse/trash/**/000000_0"))
