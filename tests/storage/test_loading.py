import os

import pytest

from hive_kernel import HiveError
from hive_kernel.storage.formats.storage import OPEN_CSV


@pytest.fixture(autouse=True)
def numbers(session, tmp_path):
    (tmp_path / "numbers.txt").write_text("3\n2\n1\n4\n")
    session.sql("CREATE TABLE t (a INT)")


def test_loading_a_file_twice_says_so(session, tmp_path):
    load = "LOAD DATA LOCAL INPATH 'numbers.txt' INTO TABLE t"
    assert not session.sql(load).notices
    assert "numbers.txt was already in t" in session.sql(load).notices[0].text
    (tmp_path / "numbers.txt").write_text("5\n")
    assert not session.sql(load).notices


@pytest.mark.parametrize(
    ("clause", "hint"),
    [
        ("INPATH 'numbers.txt'", "write LOAD DATA LOCAL INPATH"),
        ("LOCAL INPATH 'number.txt'", "Did you mean numbers.txt?"),
        ("INPATH '/tmp/gone.txt'", "it is gone once it has been loaded"),
        ("INPATH 'https://h.invalid/a.txt'", "No host is contacted"),
        ("LOCAL INPATH 'file://home/a.txt'", "three slashes"),
    ],
)
def test_a_path_that_is_not_found_gets_its_likely_cause(session, clause, hint):
    with pytest.raises(HiveError) as caught:
        session.sql(f"LOAD DATA {clause} INTO TABLE t")
    assert hint in caught.value.hint


def test_an_hdfs_path_is_in_the_warehouse_whatever_its_host(session, rows):
    session.sql("!hadoop fs -put numbers.txt hdfs://namenode:8020/tmp/")
    session.sql("LOAD DATA INPATH 'hdfs://elsewhere:9000/tmp/num*' INTO TABLE t")
    assert rows("SELECT DISTINCT INPUT__FILE__NAME FROM t") == [
        "hdfs://localhost:9000/user/hive/warehouse/t/numbers.txt"
    ]
    assert rows("dfs -ls /tmp") == []


def test_files_of_one_name_from_several_directories_are_all_kept(session, rows, tmp_path):
    for number in "123":
        (tmp_path / f"day{number}").mkdir()
        (tmp_path / f"day{number}/log.txt").write_text(number)
    assert rows("LOAD DATA LOCAL INPATH 'day{1,[^12]}/*.txt' INTO TABLE t; SELECT * FROM t") == ["1", "3"]


def test_a_load_into_a_bucketed_table_deals_the_rows_as_hive_3_does(session, rows):
    result = session.sql(
        """
        CREATE TABLE b (a INT) PARTITIONED BY (p INT) CLUSTERED BY (a) SORTED BY (a) INTO 2 BUCKETS;
        LOAD DATA LOCAL INPATH 'numbers.txt' INTO TABLE b PARTITION (p=1)
        """
    )
    assert "Hive 3" in result.notices[0].text
    assert rows("dfs -cat /user/hive/warehouse/b/p=1/000001_0") == ["1", "3"]
    assert rows("SHOW TABLES") == ["b", "t"]


def test_a_text_file_in_a_parquet_table_is_loaded_with_a_notice(session):
    result = session.sql("CREATE TABLE q (a INT) STORED AS PARQUET; LOAD DATA LOCAL INPATH 'numbers.txt' INTO TABLE q")
    assert "LOAD converts nothing" in result.notices[0].text


def test_loading_an_empty_file_says_so(session, tmp_path):
    (tmp_path / "export.csv").touch()
    [notice] = session.sql("LOAD DATA LOCAL INPATH 'export.csv' INTO TABLE t").notices
    assert notice.text.startswith("export.csv: 0 bytes")


@pytest.mark.parametrize("row_format", ["DELIMITED FIELDS TERMINATED BY ','", f"SERDE '{OPEN_CSV}'"])
def test_a_space_after_each_delimiter_is_named(session, rows, tmp_path, row_format):
    (tmp_path / "people.csv").write_text("1, Ann Lee, Oslo\n2, Bo, Rome\n")
    session.sql(f"DROP TABLE t; CREATE TABLE t (id INT, name STRING, city STRING) ROW FORMAT {row_format}")
    query = "SELECT name FROM t WHERE city = 'Oslo'"
    result = session.sql(f"LOAD DATA LOCAL INPATH 'people.csv' INTO TABLE t; {query}")
    [notice] = result.notices
    assert (result.row_count, "a space after each delimiter" in notice.text) == (0, True)
    assert "trim()" in notice.text if "SERDE" in row_format else rows(f"{notice.fix} {query}") == ["Ann Lee"]


def test_an_overwrite_keeps_hidden_files(session, rows, tmp_path):
    (tmp_path / "warehouse/dfs/user/hive/warehouse/t/_README").write_text("not rows")
    assert rows("LOAD DATA LOCAL INPATH 'numbers.txt' OVERWRITE INTO TABLE t; SELECT count(*) FROM t") == ["4"]
    assert rows("dfs -cat /user/hive/warehouse/t/_README") == ["not rows"]


def test_a_name_that_is_not_utf8_is_loaded_and_listed(session, rows, tmp_path):
    try:
        (tmp_path / os.fsdecode(b"\xb1\xb1.txt")).write_text("7\n")
    except (OSError, UnicodeError):
        pytest.skip("this file system has no such names")
    session.sql("LOAD DATA LOCAL INPATH '??.txt' INTO TABLE t")
    assert rows("SELECT a, substr(INPUT__FILE__NAME, -6) FROM t") == ["7\t??.txt"]
    assert rows("dfs -ls -C /user/hive/warehouse/t") == ["/user/hive/warehouse/t/??.txt"]
