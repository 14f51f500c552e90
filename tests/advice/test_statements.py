"""What is offered about tables, partitions, settings and queries is taken from the message, and gives the rows."""

import re
from typing import NamedTuple

import pytest


class Case(NamedTuple):
    """`wrong` earns the advice, in which `offer` finds the fix. `right` has `{fix}`, and `{wrong}` to run it again."""

    setup: str
    wrong: str
    offer: str
    right: str
    rows: list[str]
    dots: str = "..."


T = "CREATE TABLE t (a INT, s STRING); INSERT INTO t VALUES (1, 'x'), (2, 'y');"
P = """CREATE TABLE p (a INT) PARTITIONED BY (k INT);
    INSERT INTO p PARTITION (k=1) VALUES (1); INSERT INTO p PARTITION (k=2) VALUES (2);"""
DYNAMIC = f"{P} SET hive.exec.dynamic.partition.mode=nonstrict;"
FILE = "INSERT OVERWRITE DIRECTORY '/in' SELECT 7;"
LINES = """INSERT OVERWRITE DIRECTORY '/in' SELECT explode(array('{}', '{}', '{}'));
    dfs -mv /in/000000_0 /in/rows.csv;"""
REGEX = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'"
MULTI = "ROW FORMAT SERDE 'org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe'"
CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
SET = r"SET \S+;"
STATEMENT = r"\b[A-Z]{3,} [^\n;]*;"
LAST_LINE = r"\n  (.*)$"
OF_T, OF_P = "SELECT * FROM t", "SELECT * FROM p"
T_ROWS, P_ROWS = ["1\tx", "2\ty"], ["1\t1", "2\t2"]

TABLES = {
    "a database with tables": Case(
        "CREATE DATABASE `order`; CREATE TABLE `order`.t (a INT);",
        "DROP DATABASE `order`",
        STATEMENT,
        "{fix} SHOW DATABASES",
        ["default"],
    ),
    "the current database dropped": Case(
        f"{T} CREATE DATABASE d; USE d;", "DROP DATABASE d", LAST_LINE, "{fix}" + OF_T, T_ROWS
    ),
    **{
        wrong: Case(f"{T} CREATE VIEW v AS SELECT 1;", wrong, r"DROP .*;", "{fix} SHOW TABLES", [left])
        for wrong, left in [
            ("DROP TABLE v", "t"),
            ("DROP TABLE IF EXISTS v", "t"),
            ("DROP VIEW t", "v"),
            ("DROP VIEW IF EXISTS t", "v"),
        ]
    },
    "a table of another database": Case(
        f"{T} CREATE DATABASE d; USE d;", OF_T, r"write (\S+),", "SELECT * FROM {fix}", T_ROWS
    ),
    "a table of a database named by a keyword": Case(
        f"CREATE DATABASE `order`; USE `order`; {T} USE default;", OF_T, "USE .*;", "{fix} {wrong}", T_ROWS
    ),
    "external in lower case": Case(
        T,
        "ALTER TABLE t SET TBLPROPERTIES ('external' = 'true')",
        LAST_LINE,
        "{fix} DROP TABLE t; CREATE TABLE t (a INT, s STRING);" + OF_T,
        T_ROWS,
    ),
    "a NULL with no type": Case(
        "",
        "CREATE TABLE n AS SELECT NULL AS `from`",
        r"Write (.*),",
        "CREATE TABLE n AS SELECT {fix}; FROM n SELECT *",
        ["NULL"],
    ),
    "a column's new type": Case(
        f"{T.replace('x', '3').replace('y', '4')} SET hive.metastore.disallow.incompatible.col.type.changes=true;",
        "ALTER TABLE t CHANGE s s INT",
        SET,
        "{fix} {wrong};" + OF_T,
        ["1\t3", "2\t4"],
    ),
    "CSV as a format": Case(
        "INSERT OVERWRITE DIRECTORY '/in' SELECT '1,x';",
        "CREATE TABLE t (a INT, s STRING) STORED AS CSV",
        r"ROW FORMAT .*FILE",
        "CREATE TABLE t (a INT, s STRING) {fix} LOCATION '/in';" + OF_T,
        ["1\tx"],
    ),
    "a delimiter of several characters": Case(
        "INSERT OVERWRITE DIRECTORY '/in' SELECT '1::x';",
        f"CREATE TABLE u (a INT) {MULTI}",
        r"WITH .*\)",
        f"CREATE TABLE t (a INT, s STRING) {MULTI} {{fix}} LOCATION '/in';" + OF_T,
        ["1\tx"],
    ),
    "a RegexSerDe with no pattern": Case(
        FILE,
        f"CREATE TABLE u (a INT) {REGEX}",
        r"WITH .*\)",
        f"CREATE TABLE t (a INT) {REGEX} {{fix}} LOCATION '/in';" + OF_T,
        ["7"],
        dots="(.)",
    ),
    "a group that is no column": Case(
        FILE,
        f"CREATE TABLE u (a INT) {REGEX} WITH SERDEPROPERTIES ('input.regex' = '(#)?(.)')"
        " LOCATION '/in'; SELECT * FROM u",
        r"\(\?:.*?\)",
        f"CREATE TABLE t (a INT) {REGEX} WITH SERDEPROPERTIES ('input.regex' = '{{fix}}?(.)') LOCATION '/in';" + OF_T,
        ["7"],
        dots="#",
    ),
    "a key that is not enforced": Case(
        "",
        "CREATE TABLE t (a INT, PRIMARY KEY (a))",
        r"add (.*)\.",
        "CREATE TABLE t (a INT, PRIMARY KEY (a) {fix}); INSERT INTO t VALUES (1), (1);" + OF_T,
        ["1", "1"],
    ),
    "another database's type": Case(
        "", "CREATE TABLE t (a TEXT)", r"calls it (\w+)", "SELECT CAST('long text' AS {fix})", ["long text"]
    ),
    "an UPDATE of a plain table": Case(
        T,
        "UPDATE t SET a = 3",
        r"STORED .*\)",
        "CREATE TABLE u (a INT) {fix}; INSERT INTO u VALUES (1); UPDATE u SET a = 3; SELECT * FROM u",
        ["3"],
    ),
    "an immutable table": Case(
        f"{T} ALTER TABLE t SET TBLPROPERTIES ('immutable' = 'true');",
        "INSERT INTO t VALUES (3, 'z')",
        r"INSERT \w+",
        "{fix} TABLE t VALUES (3, 'z');" + OF_T,
        ["3\tz"],
    ),
    "small text files": Case(
        f"{T} INSERT INTO t VALUES (3, 'z');",
        "ALTER TABLE t CONCATENATE",
        r"INSERT .*\.\.\.",
        "{fix}; SELECT count(*), count(DISTINCT input__file__name) FROM t",
        ["3\t1"],
        dots="* FROM t",
    ),
    "a stale materialized view": Case(
        f"{T} CREATE MATERIALIZED VIEW m AS SELECT sum(a) n FROM t; INSERT INTO t VALUES (3, 'z');",
        "SELECT * FROM m",
        LAST_LINE,
        "{fix} {wrong}",
        ["6"],
    ),
    "a table stored as directories": Case(
        f"{T} CREATE TABLE l (a INT) SKEWED BY (a) ON (1) STORED AS DIRECTORIES;"
        "INSERT OVERWRITE TABLE l SELECT a FROM t;",
        "SELECT * FROM l",
        LAST_LINE,
        "{fix} {wrong}",
        ["1", "2"],
    ),
    "an index in another database's words": Case(
        T,
        "CREATE INDEX i ON t (a)",
        r"AS .*REBUILD",
        "CREATE INDEX i ON TABLE t (a) {fix}; ALTER INDEX i ON t REBUILD; SELECT a FROM default__t_i__",
        ["1", "2"],
    ),
    "an aggregate index with no aggregates": Case(
        "CREATE TABLE t (a INT, b INT); INSERT INTO t VALUES (1, 2), (1, 3);",
        "CREATE INDEX i ON TABLE t (a) AS 'AGGREGATE' WITH DEFERRED REBUILD; ALTER INDEX i ON t REBUILD",
        r"IDXPROPERTIES .*'\)",
        "CREATE INDEX j ON TABLE t (a) AS 'AGGREGATE' WITH DEFERRED REBUILD {fix}; ALTER INDEX j ON t REBUILD;"
        "SELECT `_count_of_a`, `_sum_of_b` FROM default__t_j__",
        ["2\t5"],
    ),
    "a percent sign in SHOW": Case(T, "SHOW TABLES LIKE 't%'", r"Try (.*)\.", "SHOW TABLES LIKE {fix}", ["t"]),
    "an offline table": Case(f"{T} ALTER TABLE t ENABLE OFFLINE;", OF_T, STATEMENT, "{fix} {wrong}", T_ROWS),
    "a protected table": Case(
        f"{T} {P} ALTER TABLE t ENABLE NO_DROP;", "DROP TABLE t", STATEMENT, "{fix} {wrong}; SHOW TABLES", ["p"]
    ),
}

PARTITIONS = {
    "a protected partition": Case(
        f"{P} ALTER TABLE p PARTITION (k=1) ENABLE NO_DROP;",
        "ALTER TABLE p DROP PARTITION (k=1)",
        STATEMENT,
        "{fix} {wrong};" + OF_P,
        ["2\t2"],
    ),
    "partitions that their table protects": Case(
        f"{P} ALTER TABLE p ENABLE NO_DROP CASCADE;",
        "ALTER TABLE p DROP PARTITION (k=1)",
        STATEMENT,
        "{fix} {wrong};" + OF_P,
        ["2\t2"],
    ),
    "no partition to drop": Case(P, "ALTER TABLE p DROP PARTITION (k=3)", LAST_LINE, "{fix}", ["k=1", "k=2"]),
    "no partition to describe": Case(P, "DESCRIBE p PARTITION (k=3)", STATEMENT, "{fix}", ["k=1", "k=2"]),
    "a new type without CASCADE": Case(
        P,
        "ALTER TABLE p CHANGE a a DOUBLE",
        LAST_LINE,
        "{fix} INSERT INTO p PARTITION (k=1) VALUES (1.5); SELECT a FROM p",
        ["1.0", "1.5", "2.0"],
    ),
    **{
        f"a new column without CASCADE, {stored}": Case(
            P.replace("(k INT)", f"(k INT) STORED AS {stored}"),
            "ALTER TABLE p ADD COLUMNS (`from` STRUCT<`to`:INT>)",
            LAST_LINE,
            "{fix} INSERT INTO p PARTITION (k=1) SELECT 3, named_struct('to', 4); SELECT a, `from`.`to` FROM p",
            ["1\tNULL", "2\tNULL", "3\t4"],
        )
        for stored in ("TEXTFILE", "ORC", "PARQUET", "JSONFILE", "RCFILE")
    },
    "a read of a column that was added without CASCADE": Case(
        f"{P} ALTER TABLE p ADD COLUMNS (b INT); INSERT OVERWRITE TABLE p PARTITION (k=1) VALUES (1, 5);"
        "INSERT OVERWRITE TABLE p PARTITION (k=2) VALUES (2, 6);",
        "SELECT b FROM p",
        LAST_LINE,
        "{fix} {wrong}",
        ["5", "6"],
    ),
    "a read of a JSON column that was added without CASCADE": Case(
        "CREATE TABLE p (a INT) PARTITIONED BY (k INT) STORED AS JSONFILE; ALTER TABLE p ADD PARTITION (k=1);"
        "ALTER TABLE p ADD PARTITION (k=2); ALTER TABLE p ADD COLUMNS (b INT COMMENT 'new');"
        "INSERT INTO p PARTITION (k=1) VALUES (1, 5); INSERT INTO p PARTITION (k=2) VALUES (2, 6);",
        "SELECT b FROM p",
        LAST_LINE,
        "{fix} {wrong}",
        ["5", "6"],
    ),
    "a delimiter that old partitions lack": Case(
        "CREATE TABLE p (a INT, s STRING) PARTITIONED BY (k INT); INSERT OVERWRITE DIRECTORY '/in' SELECT '1;x';"
        "ALTER TABLE p ADD PARTITION (k=1) LOCATION '/in';",
        "ALTER TABLE p SET SERDEPROPERTIES ('field.delim' = ';')",
        LAST_LINE,
        "{fix}" + OF_P,
        ["1\tx\t1"],
    ),
    "a partition column's type": Case(
        P,
        "ALTER TABLE p CHANGE k k STRING",
        r"PARTITION COLUMN \(\w+",
        "ALTER TABLE p {fix} DOUBLE); SELECT k FROM p",
        ["1.0", "2.0"],
    ),
    "a partition column with no type": Case(
        "",
        "CREATE TABLE p (a INT) PARTITIONED BY (`date`)",
        r": (.*)\.",
        "CREATE TABLE p (a INT) PARTITIONED BY ({fix}); INSERT INTO p PARTITION (`date`='x') VALUES (1);" + OF_P,
        ["1\tx"],
    ),
    "archives turned off": Case(P, "ALTER TABLE p ARCHIVE PARTITION (k=1)", SET, "{fix} {wrong};" + OF_P, P_ROWS),
    "an archive of several partitions": Case(
        "CREATE TABLE p (a INT) PARTITIONED BY (k INT, h INT); INSERT INTO p PARTITION (k=1, h=1) VALUES (1);"
        "SET hive.archive.enabled=true; ALTER TABLE p ARCHIVE PARTITION (k=1);",
        "INSERT INTO p PARTITION (k=1, h=1) VALUES (2)",
        STATEMENT,
        "{fix} {wrong}; SELECT a FROM p",
        ["1", "2"],
    ),
    "statistics of no partition": Case(
        P.replace("k INT", "`date` INT").replace("k=", "`date`="),
        "ANALYZE TABLE p COMPUTE STATISTICS",
        r"PARTITION \(.*\)",
        "ANALYZE TABLE p {fix} COMPUTE STATISTICS; SELECT count(*) FROM p",
        ["2"],
    ),
    "the partition of NULLs": Case(
        f"{DYNAMIC} INSERT INTO p PARTITION (k) VALUES (3, NULL);",
        "ALTER TABLE p DROP PARTITION (k = NULL)",
        "'.*'",
        "ALTER TABLE p DROP PARTITION (k = {fix});" + OF_P,
        P_ROWS,
    ),
    "an INSERT into no partition": Case(
        P.replace("k INT", "`date` INT").replace("k=", "`date`="),
        "INSERT INTO p VALUES (3)",
        r"PARTITION \(.*\)",
        "INSERT INTO p {fix} VALUES (3);" + OF_P,
        [*P_ROWS, "3\t4"],
        dots="4",
    ),
    **{
        name: Case(
            setup,
            "INSERT INTO p PARTITION (k) VALUES (3, 3), (4, 4)",
            SET,
            "{fix} {wrong};" + OF_P,
            [*P_ROWS, "3\t3", "4\t4"],
        )
        for name, setup in {
            "strict dynamic partitions": P,
            "dynamic partitions turned off": f"{DYNAMIC} SET hive.exec.dynamic.partition=false;",
            "too many partitions in all": f"{DYNAMIC} SET hive.exec.max.dynamic.partitions=1;",
            "too many files": f"{DYNAMIC} SET hive.exec.max.created.files=1;",
        }.items()
    },
    "no partition to write": Case(
        f"{DYNAMIC} SET hive.error.on.empty.partition=true;",
        "INSERT INTO p PARTITION (k) SELECT * FROM p WHERE a > 2",
        SET,
        "{fix} {wrong};" + OF_P,
        P_ROWS,
    ),
}

FILES = {
    "a LOAD into no partition": Case(
        P + FILE,
        "LOAD DATA INPATH '/in' INTO TABLE p",
        r"PARTITION \(.*\)",
        "{wrong} {fix};" + OF_P,
        [*P_ROWS, "7\t3"],
        dots="3",
    ),
    "a LOAD of a directory of directories": Case(
        "CREATE TABLE t (a INT); INSERT OVERWRITE DIRECTORY '/in/below' SELECT 7;",
        "LOAD DATA INPATH '/in' INTO TABLE t",
        r"name (\S+)",
        "LOAD DATA INPATH '{fix}' INTO TABLE t;" + OF_T,
        ["7"],
    ),
    "a LOAD without LOCAL": Case(
        "CREATE TABLE t (a INT); INSERT OVERWRITE LOCAL DIRECTORY 'in' SELECT 7;",
        "LOAD DATA INPATH 'in' INTO TABLE t",
        r"LOAD .*INPATH",
        "{fix} 'in' INTO TABLE t;" + OF_T,
        ["7"],
    ),
    "a second LOAD": Case(
        "CREATE TABLE t (a INT); INSERT OVERWRITE LOCAL DIRECTORY 'in' SELECT 7;"
        "LOAD DATA LOCAL INPATH 'in' INTO TABLE t;",
        "LOAD DATA LOCAL INPATH 'in' INTO TABLE t",
        r"LOAD .*TABLE",
        "{fix} t;" + OF_T,
        ["7"],
        dots="LOCAL INPATH 'in'",
    ),
    "a LOAD into buckets": Case(
        f"{FILE} CREATE TABLE t (a INT) CLUSTERED BY (a) INTO 2 BUCKETS; SET hive.mapred.mode=strict;",
        "LOAD DATA INPATH '/in' INTO TABLE t",
        STATEMENT,
        "{fix} {wrong}; SELECT * FROM t TABLESAMPLE (BUCKET 2 OUT OF 2)",
        ["7"],
    ),
    "an IMPORT over a table": Case(
        f"{T} EXPORT TABLE t TO '/out'; ALTER TABLE t ADD COLUMNS (b INT);",
        "IMPORT FROM '/out'",
        r"IMPORT .*\.\.\.",
        "{fix}; SELECT * FROM new_name",
        T_ROWS,
        dots="'/out'",
    ),
    "a total under one row": Case(
        f"{LINES.format('id,name', '3,c', 'total,1')} CREATE TABLE t (id STRING, name STRING) {COMMAS} LOCATION '/in' "
        "TBLPROPERTIES ('skip.header.line.count' = '1');",
        OF_T,
        LAST_LINE,
        "{fix} {wrong}",
        ["3\tc"],
    ),
    "another separator under OpenCSVSerde": Case(
        f"{LINES.format('1|a', '2|b', '3|c')} CREATE TABLE t (id STRING, name STRING) {CSV} LOCATION '/in';",
        OF_T,
        LAST_LINE,
        "{fix} {wrong}",
        ["1\ta", "2\tb", "3\tc"],
    ),
    **{
        f"a written {name}": Case(
            f"CREATE TABLE t (a STRING, b STRING) {stored};",
            f"INSERT OVERWRITE TABLE t SELECT '{written}', 'z'",
            LAST_LINE,
            f"{{fix}} {{wrong}}; SELECT a = '{written}', b FROM t",
            ["true\tz"],
        )
        for name, stored, written in [
            ("delimiter", COMMAS, "x,y"),
            ("line break", COMMAS, r"x\ny"),
            ("backslash", CSV, r"x\\y"),
        ]
    },
    "dfs without a dash": Case(FILE, "dfs cat /in/*", r"dfs -\w+", "{fix} /in/*", ["7"]),
}

SETTINGS = {
    "a variable with no value": Case("", "SELECT '${n}'", LAST_LINE, "{fix} {wrong}", ["5"], dots="5"),
    "a setting with no value": Case("", "SELECT ${hiveconf:n}", SET, "{fix} {wrong}", ["5"], dots="5"),
    "a variable of the other namespace": Case("SET n=5;", "SELECT ${n}", r"mean (.*)\?", "SELECT {fix}", ["5"]),
    "a variable of the environment": Case("", "SET env:n=5", r"SET \S+", "{fix}; SELECT ${n}", ["5"], dots="5"),
    "a space after the colon": Case("", "SET hivevar: n=5", LAST_LINE, "{fix} SELECT ${n}", ["5"]),
    "no equals sign": Case("", "SET n 5", LAST_LINE, "{fix} SELECT ${hiveconf:n}", ["5"]),
    **{
        wrong: Case(P, wrong, LAST_LINE, "{fix} INSERT INTO p PARTITION (k) VALUES (3, 3);" + OF_P, [*P_ROWS, "3\t3"])
        for wrong in ("SET hive.exec.dynamic.partition.mode=nostrict", "SET HIVE.exec.dynamic.partition.mode=nonstrict")
    },
    "a misspelt setting": Case(
        T,
        "SET hive.groupby.postion.alias=true",
        r"mean (.*)\?",
        "SET {fix}=true; SELECT a FROM t GROUP BY 1",
        ["1", "2"],
    ),
    "too many reducers": Case(
        f"{T} SET mapreduce.job.reduces=99999999;", "SELECT a FROM t GROUP BY a", SET, "{fix} {wrong}", ["1", "2"]
    ),
    **{
        f"{setting}: {query}": Case(f"{T} {P} SET {setting};", query, SET, "{fix} {wrong}", ["1", "2"])
        for check, query in [
            ("large.query", "SELECT a FROM t ORDER BY a"),
            ("large.query", "SELECT a FROM p"),
            ("cartesian.product", "SELECT t.a FROM t JOIN (SELECT 1) q"),
            ("type.safety", "SELECT a FROM t WHERE CAST(a AS BIGINT) > '0'"),
        ]
        for setting in ("hive.mapred.mode=strict", f"hive.strict.checks.{check}=true")
    },
    "a ROLLUP without map aggregation": Case(
        f"{T} SET hive.map.aggr=false;",
        "SELECT sum(a) FROM t GROUP BY s WITH ROLLUP",
        SET,
        "{fix} {wrong}",
        ["1", "2", "3"],
    ),
    "two distinct counts of skewed data": Case(
        f"{T} SET hive.groupby.skewindata=true;",
        "SELECT count(DISTINCT a), count(DISTINCT s) FROM t",
        SET,
        "{fix} {wrong}",
        ["2\t2"],
    ),
    **{
        enforced: Case(
            f"{T} SET hive.ignore.mapjoin.hint=false; SET hive.optimize.{asked}=true;SET hive.enforce.{enforced}=true;",
            "SELECT /*+ MAPJOIN(u) */ t.a FROM t JOIN t u ON t.a = u.a",
            SET,
            "{fix} {wrong}",
            ["1", "2"],
        )
        for asked, enforced in [
            ("bucketmapjoin", "bucketmapjoin"),
            ("bucketmapjoin.sortedmerge", "sortmergebucketmapjoin"),
        ]
    },
}

QUERIES = {
    "a window function with no window": Case(
        T, "SELECT rank() FROM t", r"OVER \(.*\)", "SELECT rank() {fix} FROM t", ["1", "1"], dots="a"
    ),
    "a column in a rank": Case(
        T.replace("a INT", "`column` INT"),
        "SELECT row_number(s) OVER () FROM t",
        r": (.*)column\)",
        "SELECT {fix} s) FROM t",
        ["1", "2"],
    ),
    "a window with no definition": Case(
        T, "SELECT sum(a) OVER w FROM t", r"WINDOW .*\)", "{wrong} {fix}", ["1", "3"], dots="ORDER BY a"
    ),
    "a plain function in a lateral view": Case(
        T,
        "SELECT x FROM t LATERAL VIEW split(s, ',') v AS x",
        r"explode\(.*\)",
        "SELECT x FROM t LATERAL VIEW {fix} v AS x",
        ["x", "y"],
        dots="s, ','",
    ),
    "one table twice": Case(T, "SELECT 1 FROM t JOIN t", r"FROM .*b", "SELECT count(*) {fix}", ["4"]),
    "an ambiguous column named by a keyword": Case(
        T.replace("a INT", "`date` INT"),
        "SELECT `date` FROM t, t u",
        r"which: (\S+)",
        "SELECT sum({fix}) FROM t, t u",
        ["6"],
    ),
    "an ungrouped column named by a keyword": Case(
        T.replace("a INT", "`date` INT"),
        "SELECT `date`, count(*) FROM t",
        r"as in (.*)\.",
        "SELECT {fix} FROM t",
        ["2"],
    ),
    "an ungrouped column of a join": Case(
        T, "SELECT u.a, count(*) FROM t, t u", r"as in (.*)\.", "SELECT {fix} FROM t, t u", ["2"]
    ),
    "a comparison with NULL": Case(
        T, "SELECT a FROM t WHERE a <> NULL", r"Write x (.*)\.", "SELECT a FROM t WHERE a {fix}", ["1", "2"]
    ),
    "a number that is an empty string": Case(
        f"{T} INSERT INTO t VALUES (NULL, 'z');",
        "SELECT s FROM t WHERE a = ''",
        r"write (.*)\.",
        "SELECT s FROM t WHERE a {fix}",
        ["z"],
    ),
    "a NULL under NOT IN": Case(
        T,
        "SELECT a FROM t WHERE a NOT IN (SELECT nullif(a, 2) FROM t u)",
        r"WHERE .* NULL",
        "SELECT a FROM t WHERE a NOT IN (SELECT nullif(a, 2) FROM t u {fix})",
        ["2"],
        dots="nullif(a, 2)",
    ),
    "a name that is not ASCII": Case("", "SELECT 1 AS 名字", "`.*`", "SELECT {fix} FROM (SELECT 1 AS {fix}) q", ["1"]),
}

FUNCTIONS = {
    "a single backslash": Case(
        "", r"SELECT regexp_extract('a12', '\d+', 0)", r"Write (.*)\.", "SELECT regexp_extract('a12', {fix}, 0)", ["12"]
    ),
    "a group that is not there": Case(
        "",
        "SELECT regexp_extract('a12', '[0-9]+')",
        r"Group (\d)",
        "SELECT regexp_extract('a12', '[0-9]+', {fix})",
        ["12"],
    ),
    "a backslash in a replacement": Case(
        "", r"SELECT regexp_replace('a', 'a', '\\')", r"and ('.*')", "SELECT regexp_replace('a', 'a', {fix})", ["\\"]
    ),
    "a fraction for %d": Case(
        "", "SELECT printf('%d', 1.5D)", r"(%\w) takes fractions", "SELECT printf('{fix}', 1.5D)", ["1.500000"]
    ),
    "a lone percent sign": Case("", "SELECT printf('%d%', 5)", r"^\S+", "SELECT printf('%d{fix}', 5)", ["5%"]),
    "a number pattern": Case(
        "", "SELECT format_number(1, '#.#.#')", "'.*?'", "SELECT format_number(1234.5, {fix})", ["1,234.50"]
    ),
    "an XPath of one value": Case(
        "",
        "SELECT xpath('<a><b/></a>', 'count(a/b)')",
        r"xpath_int",
        "SELECT {fix}('<a><b/></a>', 'count(a/b)')",
        ["1"],
    ),
    "a percentile of fractions": Case(
        "", "SELECT percentile(1.5D, 0.5)", r"percentile_\w+", "SELECT {fix}(1.5D, 0.5)", ["1.5"]
    ),
    "a percentile over 1": Case(
        T, "SELECT percentile(a, 50) FROM t", r"is (.*)\.", "SELECT percentile(a, {fix}) FROM t", ["1.5"]
    ),
    "a median": Case(
        "CREATE TABLE t (x INT); INSERT INTO t VALUES (1), (2);",
        "SELECT median(x, x) FROM t",
        r"percentile\(.*?\)",
        "SELECT {fix} FROM t",
        ["1.5"],
    ),
    "a cast of an argument": Case(
        "", "SELECT repeat('a', 2L)", r"CAST\(.*\)", "SELECT repeat('a', {fix})", ["aa"], dots="2L"
    ),
    **{
        call: Case(
            "",
            f"SELECT {call} FROM (SELECT 'abc' x, 2 n, 'z' otherwise, array('a', 'b') items) q",
            r"write (.*)\.",
            "SELECT {fix} FROM (SELECT 'abc' x, 2 n, 'z' otherwise, array('a', 'b') items) q",
            [value],
        )
        for call, value in [
            ("array_join(items, ',')", "a,b"),
            ("current_schema()", "default"),
            ("ifnull(x, otherwise)", "abc"),
            ("left(x, n)", "ab"),
            ("right(x, n)", "bc"),
        ]
    },
}

CASES = TABLES | PARTITIONS | FILES | SETTINGS | QUERIES | FUNCTIONS


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_an_offer_gives_the_rows_and_leaves_nothing_to_fix(session, advice_on, case):
    session.sql(case.setup)
    advice = advice_on(case.wrong)
    found = re.search(case.offer, advice)
    assert found, advice
    fix = found[found.re.groups].replace("...", case.dots)
    result = session.sql(case.right.replace("{wrong}", case.wrong).replace("{fix}", fix))
    assert sorted(result.to_text().splitlines()) == case.rows
    assert not any(notice.fix for notice in result.notices)
