"""Where an INSERT's rows go, what it costs, and what is said when they cannot be read back."""

import os

import pytest

from hive_kernel import HiveError
from hive_kernel.storage.metastore import catalog

NONSTRICT = "SET hive.exec.dynamic.partition.mode=nonstrict"
HOME = "/user/hive/warehouse"


@pytest.mark.parametrize(
    ("first", "second", "expected", "is_noticed"),
    [
        ("OVERWRITE TABLE p PARTITION (d) SELECT a, d WHERE a < 3", "a = 3", ["1", "2", "3"], False),
        ("OVERWRITE TABLE p PARTITION (d=9) SELECT a WHERE a = 1", "a > 1", ["1", "2", "3"], False),
        ("OVERWRITE TABLE p PARTITION (d) SELECT a, d WHERE a = 1", "a > 1", ["2", "3"], True),
        ("OVERWRITE TABLE p PARTITION (d=1) SELECT a WHERE a = 1", "a > 1", ["2", "3"], True),
    ],
)
def test_branches_write_partitions_of_one_table_as_in_hive(session, rows, first, second, expected, is_noticed):
    session.sql(f"{NONSTRICT}; CREATE TABLE s (a INT, d INT); INSERT INTO s VALUES (1, 1), (2, 1), (3, 2)")
    session.sql("CREATE TABLE p (a INT) PARTITIONED BY (d INT)")
    result = session.sql(f"FROM s INSERT {first} INSERT OVERWRITE TABLE p PARTITION (d) SELECT a, d WHERE {second}")
    assert bool(result.notices) == is_noticed
    assert rows("SELECT a FROM p ORDER BY a") == expected


def test_branches_may_add_to_one_dynamic_partition_but_not_name_it_twice(session, rows):
    session.sql(f"{NONSTRICT}; CREATE TABLE s AS SELECT 1 AS a; CREATE TABLE p (a INT) PARTITIONED BY (d INT)")
    assert not session.sql("FROM s" + " INSERT INTO p PARTITION (d) SELECT a, 1" * 2).notices
    assert rows("SELECT * FROM p") == ["1\t1"] * 2
    with pytest.raises(HiveError, match="10087"):
        session.sql("FROM s" + " INSERT INTO p PARTITION (d=1) SELECT a" * 2)


@pytest.mark.parametrize(
    ("type_", "value", "read"),
    [
        *(("INT", value, "NULL") for value in ("2024.0", "7.5", " 8", "1e2", "99999999999", "abc")),
        ("INT", "+9", "9"),
        ("INT", "010", "10"),
        ("DATE", "20240105", "NULL"),
        ("DATE", "2024-1-6", "2024-01-06"),
        ("STRING", "abc", "abc"),
    ],
)
@pytest.mark.parametrize(
    "script",
    [
        f"{NONSTRICT}; INSERT INTO p PARTITION (k) SELECT 1, '{{}}'",
        f"INSERT OVERWRITE DIRECTORY '{HOME}/p/k={{}}' SELECT 1; MSCK REPAIR TABLE p",
        "SET hive.typecheck.on.insert=false; ALTER TABLE p ADD PARTITION (k='{0}');"
        f"INSERT OVERWRITE DIRECTORY '{HOME}/p/k={{0}}' SELECT 1",
    ],
    ids=["insert", "msck", "add"],
)
def test_a_value_that_does_not_fit_reads_as_null_with_a_notice(session, rows, script, type_, value, read):
    session.sql(f"CREATE TABLE p (a INT) PARTITIONED BY (k {type_})")
    notices = session.sql(script.format(value)).notices
    assert [value in notice.text for notice in notices] == [True] * (read == "NULL")
    assert rows("SELECT k FROM p") == [read]


def test_a_null_is_no_misfit_and_only_an_unquoted_fraction_is_cut(session, rows):
    session.sql(f"{NONSTRICT}; CREATE TABLE p (a INT) PARTITIONED BY (k INT); ALTER TABLE p ADD PARTITION (k=5.5)")
    assert not session.sql("INSERT INTO p PARTITION (k) SELECT 1, CAST(NULL AS INT)").notices
    with pytest.raises(HiveError, match="10248"):
        session.sql("ALTER TABLE p ADD PARTITION (k='6.5')")
    assert rows("SHOW PARTITIONS p") == ["k=5", "k=__HIVE_DEFAULT_PARTITION__"]


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("", "", "there was no such directory"),
        ("", "dfs -rm -r /in", "there is no such directory"),
        ("dfs -mkdir /in; dfs -put rows /in/_rows", "", "such as _rows"),
        ("", "dfs -put rows /in/.rows", "such as .rows"),
        ("dfs -mkdir /in", "", None),
        ("", "dfs -touchz /in/_SUCCESS", None),
        ("", "dfs -put rows /in/_rows; dfs -put rows /in/rows", None),
        ("", "INSERT INTO e VALUES (1); dfs -rm /in/*", None),
    ],
)
def test_a_scan_says_why_an_external_table_has_no_files(session, tmp_path, before, after, reason):
    (tmp_path / "rows").write_text("1\n")
    assert not session.sql(f"{before}; CREATE EXTERNAL TABLE e (a INT) LOCATION '/in'; {after}").notices
    assert [reason in notice.text for notice in session.sql("SELECT * FROM e").notices] == [True] * bool(reason)


def test_a_new_table_in_its_usual_place_is_quiet(session):
    assert not session.sql("CREATE EXTERNAL TABLE e (a INT); SELECT * FROM e").notices


@pytest.mark.parametrize(
    "insert",
    [
        "INSERT INTO p PARTITION (k=1) VALUES (1)",
        "INSERT INTO p PARTITION (k) VALUES (1, 1), (1, 500)",
        "INSERT OVERWRITE TABLE p PARTITION (k=2) VALUES (1)",
    ],
)
def test_an_insert_looks_at_neither_every_file_nor_every_partition(session, tmp_path, monkeypatch, insert):
    session.sql(f"{NONSTRICT}; CREATE TABLE p (a INT) PARTITIONED BY (k INT)")
    session.sql("ALTER TABLE p ADD " + " ".join(f"PARTITION (k={k})" for k in range(200)))
    for number in range(200):
        (tmp_path / f"warehouse/dfs{HOME}/p/k=1/000000_0_copy_{number}").write_text("1\n")
    session.sql("INSERT INTO p PARTITION (k) VALUES (1, 1), (1, 2)")
    seen, listdir, from_json = [], os.listdir, catalog.from_json
    for name in ("listdir", "scandir"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, real=real: seen.extend(listdir(path)) or real(path))
    monkeypatch.setattr(catalog, "from_json", lambda *record: seen.append(record) or from_json(*record))
    session.sql(insert)
    assert 0 < len(seen) < 30


def test_the_totals_take_in_files_that_came_another_way(session, rows, tmp_path):
    session.sql("CREATE TABLE t (a INT);" + "INSERT INTO t VALUES (1);" * 6)
    (folder := tmp_path / f"warehouse/dfs{HOME}/t").joinpath("more").write_text("22\n")
    session.sql("INSERT INTO t VALUES (1); INSERT INTO t VALUES (1)")
    assert {"numFiles\t9", "totalSize\t19"} <= set(rows("SHOW TBLPROPERTIES t"))
    names = sorted(path.name for path in folder.iterdir())
    assert names == ["000000_0", *(f"000000_0_copy_{n}" for n in range(1, 8)), "more"]


def test_renaming_repairs_a_partition_with_a_fraction(session, rows):
    session.sql(f"{NONSTRICT}; CREATE TABLE t (a INT) PARTITIONED BY (y INT)")
    session.sql("INSERT INTO t PARTITION (y) SELECT 1, CAST(2024 AS DOUBLE)")
    assert rows("SELECT y FROM t") == ["NULL"]
    assert rows("ALTER TABLE t PARTITION (y='2024.0') RENAME TO PARTITION (y=2024); SELECT y FROM t") == ["2024"]
