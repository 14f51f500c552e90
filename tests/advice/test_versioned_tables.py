"""What is offered about the tables of Hive 3.1 and 4 is taken from the message, and gives the rows."""

import re

import pytest

from hive_kernel import HiveError

T = "CREATE TABLE t (a INT); INSERT INTO t VALUES (1);"
KEEP = "DROP TABLE t; CREATE EXTERNAL TABLE t (a INT); SELECT a FROM t"
MULTI = "ROW FORMAT SERDE '{}' WITH SERDEPROPERTIES ('field.delim'='::')"


@pytest.mark.parametrize(
    ("wrong", "offer", "right", "expected"),
    [
        (f"{T} ALTER TABLE t SET TBLPROPERTIES ('EXTERNAL'='TRUE')", r"ALTER .*;", "{fix}" + KEEP, "1"),
        (
            "CREATE TABLE t (a INT) TBLPROPERTIES ('external.table.purge'='false')",
            r"ALTER .*;",
            "{fix} INSERT INTO t VALUES (1);" + KEEP,
            "1",
        ),
        (
            "CREATE MANAGED TABLE t (a INT) STORED AS ORC",
            r"SET .*;",
            "{fix} {wrong}; INSERT INTO t VALUES (1); UPDATE t SET a = 2; SELECT a FROM t",
            "2",
        ),
        (
            "CREATE TABLE t (a INT, b BIGINT DEFAULT 7)",
            r"DEFAULT CAST.*",
            "CREATE TABLE t (a INT, b BIGINT {fix}); INSERT INTO t (a) VALUES (1); SELECT b FROM t",
            "7",
        ),
        (
            "CREATE TABLE t (a INT, b INT DEFAULT -1)",
            r"CAST\(.*\)",
            "CREATE TABLE t (a INT, b INT DEFAULT {fix}); INSERT INTO t (a) VALUES (1); SELECT b FROM t",
            "-1",
        ),
        (f"{T} SHOW TABLES LIKE 't*'", r"'t.'", "SHOW TABLES LIKE {fix}", "t"),
        (
            f"{T} SELECT a FROM t TABLESAMPLE (100 PERCENT)",
            r"SET .*;",
            "{fix} SELECT a FROM t TABLESAMPLE (100 PERCENT)",
            "1",
        ),
        (
            f"{T} CREATE MATERIALIZED VIEW v AS SELECT a FROM t",
            "DISABLE REWRITE",
            "CREATE MATERIALIZED VIEW v {fix} AS SELECT a FROM t; SELECT a FROM v",
            "1",
        ),
        (
            f"{T} CREATE MATERIALIZED VIEW v DISABLE REWRITE AS SELECT a FROM t; DROP TABLE t",
            r"DROP MAT.*;",
            "{fix} DROP TABLE t; CREATE TABLE u (a INT); SHOW TABLES",
            "u",
        ),
        (
            f"CREATE TABLE t (a INT) {MULTI.format('org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe')}",
            r"(?<=it is ')[\w.]+",
            f"CREATE TABLE t (a INT) {MULTI.format('{fix}')}; INSERT INTO t VALUES (1); SELECT a FROM t",
            "1",
        ),
    ],
)
def test_an_offer_gives_the_rows(session, rows, wrong, offer, right, expected):
    try:
        advice = "\n".join(map(str, session.sql(f"SET hive_kernel.version=4; {wrong}").notices))
    except HiveError as error:
        advice = error.hint
    assert rows(right.format(fix=re.search(offer, advice)[0], wrong=wrong)) == [expected]
