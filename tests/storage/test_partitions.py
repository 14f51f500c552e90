import cProfile
import os
import random
import unicodedata
from pathlib import Path

import pytest

from hive_kernel import HiveError

DYNAMIC = "SET hive.exec.dynamic.partition.mode=nonstrict;"


def test_odd_values_get_directories_that_any_file_system_keeps_apart(session, rows, tmp_path):
    chance = random.Random(4)
    values = {"US", "us", "Us", "a.", "a ", "..", "<x>|", "É", "é", "e\u0301", "a/b", "A/b", "5%", "%35", "北京"}
    values |= {"".join(chance.choices("aA.<%:é É", k=3)) for _ in range(40)}
    listed = ", ".join(f"('{value}', '{value}')" for value in sorted(values))
    session.sql(f"CREATE TABLE t (a STRING) PARTITIONED BY (p STRING); {DYNAMIC}")
    for _ in range(2):
        session.sql(f"INSERT OVERWRITE TABLE t PARTITION (p) VALUES {listed}")
    names = [path.name for path in (tmp_path / "warehouse/dfs/user/hive/warehouse/t").iterdir()]
    assert len({unicodedata.normalize("NFD", name).casefold() for name in names}) == len(values)
    assert not [name for name in names if set(name) & set('<>:"/\\|?*') or name.endswith((".", " "))]
    expected = sorted(f"{value}\t{value}" for value in values)
    assert sorted(rows("SELECT * FROM t")) == expected
    session.sql(
        """
        CREATE EXTERNAL TABLE found (a STRING) PARTITIONED BY (p STRING) LOCATION '/user/hive/warehouse/t';
        SET hive.msck.path.validation=ignore;
        MSCK REPAIR TABLE found
        """
    )
    assert sorted(rows("SELECT * FROM found")) == expected


def test_a_value_too_long_for_a_directory_is_refused_whole(session, rows):
    session.sql(f"CREATE TABLE t (a INT) PARTITIONED BY (p STRING); {DYNAMIC}")
    with pytest.raises(HiveError):
        session.sql(f"INSERT INTO t PARTITION (p) VALUES (1, 'a'), (2, '{'x' * 300}')")
    assert rows("SHOW PARTITIONS t") == rows("dfs -ls /user/hive/warehouse/t") == []


def test_five_thousand_partitions_take_work_that_grows_linearly(session, rows, tmp_path):
    (tmp_path / "numbers").write_text("".join(f"{number}\n" for number in range(5000)))
    session.sql("CREATE TABLE numbers (n INT); LOAD DATA LOCAL INPATH 'numbers' INTO TABLE numbers")
    session.sql(
        f"{DYNAMIC} SET hive.exec.max.dynamic.partitions=5000;SET hive.exec.max.dynamic.partitions.pernode=5000"
    )

    def calls_for(count):
        """Python's calls stand for time, which a busy machine would blur."""
        with cProfile.Profile() as profile:
            session.sql(f"CREATE TABLE t{count} (a INT) PARTITIONED BY (p INT)")
            session.sql(f"INSERT INTO t{count} PARTITION (p) SELECT n, n FROM numbers WHERE n < {count}")
            assert len(rows(f"SHOW PARTITIONS t{count}")) == count
            assert rows(f"SELECT a FROM t{count} WHERE p = 7") == ["7"]
        return sum(entry.callcount for entry in profile.getstats())

    calls_for(10)
    assert calls_for(5000) < 21 * calls_for(250)


@pytest.mark.parametrize(
    "rest",
    [
        "t WHERE d = '2024-02-01'",
        "t WHERE month(d) = 2 AND a > 0",
        "one JOIN t ON t.d = '2024-02-01'",
        "one LEFT JOIN t ON one.n < t.a AND substr(t.d, 6, 2) = '02'",
    ],
)
def test_a_pruned_directory_is_never_opened(session, rows, monkeypatch, rest):
    session.sql(f"CREATE TABLE one AS SELECT 1 AS n; CREATE TABLE t (a INT) PARTITIONED BY (d STRING); {DYNAMIC}")
    session.sql("INSERT INTO t PARTITION (d) VALUES (1, '2024-01-01'), (2, '2024-02-01'), (3, '2024-03-01')")
    opened = set()
    with monkeypatch.context() as patch:
        for lister in os.scandir, os.listdir:
            patch.setattr(os, lister.__name__, lambda path, real=lister: opened.add(Path(path).name) or real(path))
        assert rows(f"SELECT a FROM {rest}") == ["2"]
    assert {name for name in opened if name.startswith("d=")} == {"d=2024-02-01"}


def test_partitions_that_share_a_directory_are_written_and_dropped_together(session, rows):
    session.sql(f"CREATE TABLE t (a INT) PARTITIONED BY (p INT); {DYNAMIC}")
    session.sql(
        "ALTER TABLE t ADD PARTITION (p=1) LOCATION '/x' PARTITION (p=2) LOCATION '/x' PARTITION (p=3) LOCATION '/x/y'"
    )
    session.sql("dfs -rm -r /x; INSERT INTO t PARTITION (p) VALUES (1, 1), (2, 2), (3, 3)")
    assert rows("SELECT a FROM t WHERE p <> 2 ORDER BY a") == ["1", "2", "3"]
    assert rows("ALTER TABLE t DROP PARTITION (p > 0); dfs -rm -r .Trash; dfs -find / -name x") == []


def test_directories_added_without_msck_are_named(session, tmp_path):
    session.sql(
        "CREATE TABLE t (a INT) PARTITIONED BY (d STRING, h INT);INSERT INTO t PARTITION (d='a', h=1) VALUES (1)"
    )
    assert not session.sql("SELECT * FROM t").notices
    for name in "d=a/h=2", "d=b/h=1":
        (folder := tmp_path / "warehouse/dfs/user/hive/warehouse/t" / name).mkdir(parents=True)
        (folder / "rows.txt").write_text("2\n")
    [notice] = session.sql("SELECT * FROM t").notices
    assert "d=b, d=a/h=2" in notice.text
    result = session.sql(f"{notice.fix} SELECT * FROM t")
    assert (result.row_count, result.notices) == (3, [])


def test_msck_of_hive_3_drops_what_is_gone(session, rows):
    session.sql("CREATE TABLE t (a INT) PARTITIONED BY (p INT); ALTER TABLE t ADD PARTITION (p=1)")
    session.sql("dfs -mv /user/hive/warehouse/t/p=1 /user/hive/warehouse/t/p=2")
    assert rows("MSCK REPAIR TABLE t SYNC PARTITIONS; SHOW PARTITIONS t") == ["p=2"]


def test_a_column_added_without_cascade_is_explained(session, rows):
    session.sql(
        """
        CREATE TABLE t (a INT) PARTITIONED BY (p INT);
        INSERT INTO t PARTITION (p=1) VALUES (1);
        ALTER TABLE t ADD COLUMNS (b STRING);
        INSERT OVERWRITE TABLE t PARTITION (p=1) VALUES (1, 'x')
        """
    )
    result = session.sql("SELECT * FROM t")
    [notice] = result.notices
    assert result.to_text() == "1\tNULL\t1\n"
    assert rows(f"{notice.fix} SELECT * FROM t") == ["1\tx\t1"]


def test_two_formats_are_not_mixed_in_one_partition(session, rows):
    session.sql("CREATE TABLE t (a INT) PARTITIONED BY (p INT); INSERT INTO t PARTITION (p=1) VALUES (1)")
    with pytest.raises(HiveError, match="another format"):
        session.sql("ALTER TABLE t SET FILEFORMAT ORC; INSERT INTO t PARTITION (p=1) VALUES (2)")
    assert rows("INSERT OVERWRITE TABLE t PARTITION (p=1) SELECT a + 1 FROM t; SELECT * FROM t") == ["2\t1"]
