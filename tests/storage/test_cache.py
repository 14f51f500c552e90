"""Which files a query decodes, and that none is ever answered from a stale cache."""

import os
import time
from pathlib import Path

import pytest

from hive_kernel.storage.formats.text import TextFile
from hive_kernel.storage.warehouse import files


@pytest.fixture
def decoded(monkeypatch):
    """Each read of a text file, as `directory/file`, since the last call."""
    reads, read = [], TextFile.read

    def recorded(self, split, *arguments):
        reads.append(f"{split.path.parent.name}/{split.path.name}")
        return read(self, split, *arguments)

    def drain():
        drained, reads[:] = sorted(reads), []
        return drained

    monkeypatch.setattr(TextFile, "read", recorded)
    return drain


def age(folder, seconds=60):
    """A large file written just now is not cached."""
    moment = int(time.time()) - seconds
    for path in Path(folder).glob("**/*"):
        os.utime(path, (moment, moment))


def test_a_column_is_decoded_once(session, rows, decoded):
    session.sql("CREATE TABLE t AS SELECT 1 AS a, 'x' AS b")
    age("warehouse/dfs")
    assert (rows("SELECT a FROM t"), decoded()) == (["1"], ["t/000000_0"])
    assert (rows("SELECT a + 1 FROM t"), decoded()) == (["2"], [])
    assert (rows("SELECT b, a FROM t"), decoded()) == (["x\t1"], ["t/000000_0"])
    session.sql("INSERT INTO t VALUES (2, 'y')")
    assert (rows("SELECT * FROM t"), decoded()) == (["1\tx", "2\ty"], ["t/000000_0_copy_1"])


@pytest.mark.parametrize("aged", [False, True])
def test_an_overwritten_table_is_read_again(session, rows, aged):
    session.sql("CREATE TABLE t (a INT)")
    for value in range(10):
        session.sql(f"INSERT OVERWRITE TABLE t VALUES ({value})")
        if aged:
            age("warehouse/dfs")
        assert rows("SELECT * FROM t") == [str(value)]


def test_a_file_edited_in_place_is_read_again(session, rows, tmp_path):
    session.sql(f"CREATE EXTERNAL TABLE t (a INT) LOCATION 'file://{tmp_path.as_posix()}/data'")
    for value in range(100, 200):
        (tmp_path / "data/a.txt").write_text(f"{value}\n")
        if value % 10 == 0:
            age("data", value)
        assert rows("SELECT * FROM t") == [str(value)]


@pytest.mark.parametrize(("lines", "reads"), [(1, []), (30_000, ["data/a.txt"])])
def test_a_new_file_is_cached_only_by_its_bytes(session, rows, decoded, tmp_path, monkeypatch, lines, reads):
    """On a clock that never ticks, so that only the bytes tell of a change."""
    described, is_settled = files._data_file, False
    monkeypatch.setattr(files, "_data_file", lambda *of: described(*of)._replace(version=(), is_settled=is_settled))
    session.sql(f"CREATE EXTERNAL TABLE t (a INT) LOCATION 'file://{tmp_path.as_posix()}/data'")
    (tmp_path / "data/a.txt").write_text("10\n" * lines)
    assert (rows("SELECT max(a) FROM t"), decoded()) == (["10"], ["data/a.txt"])
    assert (rows("SELECT max(a) FROM t"), decoded()) == (["10"], reads)
    (tmp_path / "data/a.txt").write_text("20\n" * lines)
    assert rows("SELECT max(a) FROM t") == ["20"]
    (tmp_path / "data/a.txt").write_text("30\n" * lines)
    is_settled = True
    assert rows("SELECT max(a) FROM t") == ["30"]


def test_a_change_of_definition_is_not_answered_from_the_cache(session, rows):
    session.sql("CREATE TABLE t AS SELECT '1,2' AS a")
    age("warehouse/dfs")
    assert rows("SELECT * FROM t") == ["1,2"]
    assert rows("ALTER TABLE t SET SERDEPROPERTIES ('field.delim'=','); SELECT * FROM t") == ["1"]
    assert rows("ALTER TABLE t CHANGE a a DOUBLE; SELECT * FROM t") == ["1.0"]
    assert rows("ALTER TABLE t SET TBLPROPERTIES ('skip.header.line.count'='1'); SELECT * FROM t") == []


def test_a_notice_comes_back_with_cached_columns(session, decoded, tmp_path):
    (tmp_path / "a.csv").write_text("1,2\n3,4\n")
    session.sql("CREATE TABLE t (a INT, b INT); LOAD DATA LOCAL INPATH 'a.csv' INTO TABLE t")
    age("warehouse/dfs")
    first = session.sql("SELECT * FROM t").notices
    assert first and decoded()
    assert (session.sql("SELECT * FROM t").notices, decoded()) == (first, [])


def test_pruning_and_sampling_skip_files(session, rows, decoded):
    session.sql(
        """
        CREATE TABLE t (a INT) PARTITIONED BY (p INT) CLUSTERED BY (a) INTO 2 BUCKETS;
        SET hive.exec.dynamic.partition.mode=nonstrict;
        INSERT INTO t PARTITION (p) VALUES (1, 1), (2, 1), (3, 2), (4, 2), (5, 3), (6, 3)
        """
    )
    assert (rows("SELECT a FROM t WHERE p * 2 = 4"), decoded()) == (["4", "3"], ["p=2/000000_0", "p=2/000001_0"])
    sample = "SELECT a FROM t TABLESAMPLE (BUCKET 2 OUT OF 2) WHERE p <> 2"
    assert (rows(sample), decoded()) == (["1", "5"], ["p=1/000001_0", "p=3/000001_0"])


def test_a_table_too_large_for_the_cache_does_not_thrash_it(session, rows, decoded, tmp_path):
    session.sql("CREATE TABLE small AS SELECT 1 AS a; CREATE TABLE large (a BIGINT)")
    for number in range(10):
        (tmp_path / f"warehouse/dfs/user/hive/warehouse/large/{number}").write_text("1234567\n" * 10_000)
    age("warehouse/dfs")
    cache = session.environment.warehouse.cache
    cache.budget = 350_000
    for expected in 11, 6, 6:
        assert rows("SELECT a FROM small") + rows("SELECT count(a) FROM large") == ["1", "100000"]
        assert len(decoded()) == expected
        assert cache.size <= cache.budget


def test_the_table_used_longest_ago_makes_room(session, rows, decoded, tmp_path):
    for name in "abc":
        session.sql(f"CREATE TABLE {name} (a BIGINT)")
        (tmp_path / f"warehouse/dfs/user/hive/warehouse/{name}/0").write_text("1234567\n" * 10_000)
    age("warehouse/dfs")
    session.environment.warehouse.cache.budget = 200_000
    for name in "abacab":
        rows(f"SELECT count(a) FROM {name}")
    assert decoded() == ["a/0", "b/0", "b/0", "c/0"]
