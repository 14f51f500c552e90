"""What the error at a limit or a safeguard offers is applied, and gives the rows."""

import re

import pytest

from hive_kernel import HiveError
from hive_kernel.planner.logical.binding import select

SEVEN = "CREATE TABLE t AS SELECT 7 n;"
TOO_LARGE = {
    "many selects": "SELECT * FROM (SELECT * FROM (SELECT 7 n) a) b",
    "deep views": "WITH q0 AS (SELECT 7 n), "
    + ", ".join(f"q{at} AS (SELECT n FROM q{at - 1})" for at in range(1, 3000))
    + " SELECT * FROM q2999",
}


@pytest.mark.parametrize("query", TOO_LARGE.values(), ids=TOO_LARGE)
def test_a_statement_too_large(advice_on, rows, monkeypatch, query):
    monkeypatch.setattr(select, "MAX_SELECTS", 2 if query is TOO_LARGE["many selects"] else select.MAX_SELECTS)
    create = re.search("CREATE .* AS", advice_on(query))[0].replace("...", "part")
    assert rows(f"{create} SELECT 7 n; SELECT * FROM (SELECT * FROM part) b") == ["7"]


def test_a_setting_that_is_no_number(advice_on, rows):
    query = "SELECT n FROM t DISTRIBUTE BY n"
    reset = re.search("RESET .*;", advice_on(f"{SEVEN} SET mapred.reduce.tasks=many; {query}"))[0]
    assert rows(reset + query) == ["7"]


def test_a_table_whose_folder_must_stay(advice_on, rows):
    hint = advice_on("CREATE TABLE t (n INT) LOCATION '/'; DROP TABLE t")
    assert rows(re.search("ALTER .*;", hint)[0].replace("name", "t") + "DROP TABLE t; SHOW TABLES") == []


def test_a_file_of_another_file_system(advice_on, rows, tmp_path):
    (tmp_path / "a").write_text("7\n")
    local = re.search(
        "LOCAL", advice_on("CREATE TABLE t (n INT); LOAD DATA INPATH 'https://h.invalid/a' INTO TABLE t")
    )[0]
    assert rows(f"LOAD DATA {local} INPATH 'a' INTO TABLE t; SELECT * FROM t") == ["7"]


def test_a_header_among_the_rows(advice_on, rows, tmp_path):
    (tmp_path / "a").write_text("name\nbo\nname\nal\n")
    advice = advice_on(
        "CREATE TABLE t (name STRING) TBLPROPERTIES ('skip.header.line.count' = '1');"
        "LOAD DATA LOCAL INPATH 'a' INTO TABLE t; SELECT * FROM t"
    )
    assert rows(f"SELECT * FROM t {re.search('WHERE', advice)[0]} name <> 'name'") == ["bo", "al"]


def test_keeping_readers_out_without_a_lock(advice_on, rows):
    rows(SEVEN + re.search("ALTER .* OFFLINE", advice_on("LOCK TABLE t EXCLUSIVE"))[0].replace("name", "t"))
    with pytest.raises(HiveError, match=r"(?i)offline"):
        rows("SELECT * FROM t")


def test_a_file_put_beside_a_transactional_base(advice_on, rows):
    advice = advice_on("""
        SET hive_kernel.version=4;
        SET hive.support.concurrency=true;
        SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;
        CREATE TABLE t (n INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
        INSERT OVERWRITE TABLE t VALUES (1);
        INSERT OVERWRITE DIRECTORY '/in' STORED AS ORC SELECT 7;
        dfs -cp /in/000000_0 /user/hive/warehouse/t/;
        SELECT * FROM t""")
    load = re.search("LOAD DATA", advice)[0]
    assert rows(f"{load} INPATH '/in' INTO TABLE t; SELECT * FROM t ORDER BY n") == ["1", "7"]
