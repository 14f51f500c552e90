"""Each statement that a notice about storage offers is run, and gives the rows that were meant."""

import pytest

from hive_kernel import HiveError


@pytest.mark.parametrize("location", ["data", "data/rows.txt", "{}/data", "{}/data/rows.txt"])
def test_a_location_that_meant_this_computer(session, rows, tmp_path, location):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/rows.txt").write_text("1\n2\n")
    path = location.format(tmp_path.as_posix())
    [notice] = session.sql(f"CREATE EXTERNAL TABLE e (a INT) LOCATION '{path}'").notices
    assert rows(f"{notice.fix} SELECT * FROM e") == ["1", "2"]


def test_directories_that_are_no_partitions_yet(session, rows):
    session.sql("INSERT OVERWRITE DIRECTORY '/in/k=1' SELECT 1")
    [notice] = session.sql("CREATE EXTERNAL TABLE p (a INT) PARTITIONED BY (k INT) LOCATION '/in'").notices
    assert rows(f"{notice.fix} SELECT * FROM p") == ["1\t1"]
    [notice] = session.sql("INSERT OVERWRITE DIRECTORY '/in/k=2' SELECT 2; SELECT * FROM p").notices
    assert rows(f"{notice.fix} SELECT * FROM p") == ["1\t1", "2\t2"]


def test_a_partition_whose_directory_is_gone(session, rows):
    session.sql("CREATE TABLE p (a INT) PARTITIONED BY (k INT); ALTER TABLE p ADD PARTITION (k=1) PARTITION (k=2)")
    [notice] = session.sql("dfs -rm -r /user/hive/warehouse/p/k=1; MSCK REPAIR TABLE p").notices
    assert rows(f"{notice.fix} SHOW PARTITIONS p") == ["k=2"]


def test_files_in_subdirectories(session, rows):
    session.sql("INSERT OVERWRITE DIRECTORY '/in/below' SELECT 1; CREATE EXTERNAL TABLE e (a INT) LOCATION '/in'")
    [notice] = session.sql("SELECT * FROM e").notices
    assert rows(f"{notice.fix} SELECT * FROM e") == ["1"]


def test_an_insert_into_an_archived_partition(session, rows):
    insert = "INSERT INTO p PARTITION (k=1) VALUES (1);"
    session.sql(f"CREATE TABLE p (a INT) PARTITIONED BY (k INT); {insert}")
    session.sql("SET hive.archive.enabled=true; ALTER TABLE p ARCHIVE PARTITION (k=1)")
    with pytest.raises(HiveError) as refusal:
        session.sql(insert)
    assert rows(f"{refusal.value.hint} {insert} SELECT a FROM p") == ["1", "1"]


def test_too_many_dynamic_partitions(session, rows):
    session.sql("SET hive.exec.dynamic.partition.mode=nonstrict; CREATE TABLE p (a INT) PARTITIONED BY (k INT)")
    session.sql("SET hive.exec.max.dynamic.partitions=1; SET hive.exec.max.dynamic.partitions.pernode=1")
    insert = "INSERT INTO p PARTITION (k) VALUES (1, 1), (2, 2);"
    with pytest.raises(HiveError) as refusal:
        session.sql(insert)
    assert rows(f"{refusal.value.hint.partition('run ')[2]} {insert} SELECT a FROM p") == ["1", "2"]
