"""HiveQL that a sentence offers as a template is taken from it, filled in, and gives the rows."""

import re

import pytest

from hive_kernel import HiveError

T = "CREATE TABLE t (x INT, s STRING); INSERT INTO t VALUES (1, 'ab'), (2, 'cd');"
P = """CREATE TABLE p (x INT) PARTITIONED BY (k INT);
    INSERT INTO p PARTITION (k=1) VALUES (1); INSERT INTO p PARTITION (k=2) VALUES (2);"""
INDEX = "CREATE INDEX i ON TABLE t (x) AS {} WITH DEFERRED REBUILD;"
COMPACT = INDEX.format("'COMPACT'")
FILE = "INSERT OVERWRITE DIRECTORY '/in' SELECT 7;"
AS_3, AS_4 = "SET hive_kernel.version=3.1;", "SET hive_kernel.version=4;"
TRANSACTIONAL = "TBLPROPERTIES ('transactional'='true'{});"
OF_T, OF_P, OF_U = "SELECT * FROM t", "SELECT * FROM p", "SELECT * FROM u"
T_ROWS, P_ROWS = "1,ab 2,cd", "1,1 2,2"
REFERRING = "CREATE TABLE u (x INT, FOREIGN KEY (x) REFERENCES t (x) DISABLE NOVALIDATE);"
ABOVE_LEAST = "WHERE x > (SELECT min(x) FROM t)"
MATCH_PATH = "SELECT days FROM matchpath(ON (SELECT x day, 20 delay FROM t) q ORDER BY day {})"

# The script that earns the advice, which runs after T; a pattern for the offer; a script with {} for the offer;
# its sorted rows; and what fills the offer's blanks, in pairs.
# fmt: off
DEFINITIONS = [
    ("CREATE VIEW v AS SELECT 1; ALTER TABLE v ADD COLUMNS (b INT)", "ALTER VIEW .*", "{}; SELECT * FROM v", "1,2",
     "name", "v", "...", "1, 2"),
    ("CREATE TABLE o STORED AS ORC AS SELECT * FROM t; ALTER TABLE o REPLACE COLUMNS (x INT)", "CREATE .* SELECT",
     "{} x FROM o;" + OF_U, "1 2", "...", "u"),
    (P + "ALTER TABLE p ADD PARTITION (k=1)", "ADD .* PARTITION", "ALTER TABLE p {} (k=1);" + OF_P, P_ROWS),
    ("CREATE TABLE a (x INT) PARTITIONED BY (k INT) CLUSTERED BY (x) INTO 2 BUCKETS; INSERT INTO a PARTITION (k=1) "
     f"VALUES (1); {AS_3} CREATE TABLE u (x INT) PARTITIONED BY (k INT) CLUSTERED BY (x) INTO 2 BUCKETS;"
     "ALTER TABLE u EXCHANGE PARTITION (k=1) WITH TABLE a", "INSERT",
     "{} INTO u PARTITION (k=1) SELECT x FROM a;" + OF_U, "1,1"),
    (P + "INSERT OVERWRITE DIRECTORY '/user/hive/warehouse/p/k=3' SELECT 3;"
     "ALTER TABLE p PARTITION (k=1) RENAME TO PARTITION (k=3)", "MSCK .* TABLE", "{} p;" + OF_P, P_ROWS + " 3,3"),
    (P + "SET hive.archive.enabled=true; ALTER TABLE p ARCHIVE", r"PARTITION \(.*\)",
     "ALTER TABLE p ARCHIVE {};" + OF_P, P_ROWS, "...", "k=1"),
    ("ALTER TABLE t INTO 2 BUCKETS", "CLUSTERED .* BUCKETS", "ALTER TABLE t {};" + OF_T, T_ROWS,
     "column", "x", " n ", " 2 "),
    (P.replace("(k INT)", "(k INT) STORED AS ORC") + "ALTER TABLE p CONCATENATE", r"PARTITION \(.*\)",
     "ALTER TABLE p {} CONCATENATE;" + OF_P, P_ROWS, "...", "k=1"),
    (COMPACT + "DROP TABLE default__t_i__", "DROP INDEX .*;", "{} SHOW TABLES", "t", "name", "i", "table", "t"),
    *((INDEX.format("'BTREE'"), f"'{kind}'", INDEX + "ALTER INDEX i ON t REBUILD; SELECT x FROM default__t_i__", "1 2")
      for kind in ("COMPACT", "BITMAP")),
    ("CREATE TABLE u (x INT) CLUSTERED BY (x) INTO 1 BUCKETS " + TRANSACTIONAL.format(""), "STORED AS ORC",
     "CREATE TABLE u (x INT) CLUSTERED BY (x) INTO 1 BUCKETS {} " + TRANSACTIONAL.format("")
     + "INSERT INTO u VALUES (1);" + OF_U, "1"),
    ("ALTER TABLE t ADD PARTITION (k=1)", "CREATE TABLE .* BY",
     "{} (k INT); INSERT INTO u PARTITION (k=1) VALUES (2);" + OF_U, "2,1", "...", "u (x INT)"),
    ("ALTER TABLE t MODIFY x BIGINT", "CHANGE .* type", "ALTER TABLE t {}; SELECT y FROM t", "1 2",
     "old_name new_name type", "x y BIGINT"),
    (P + "ALTER TABLE p RECOVER PARTITIONS", "MSCK .* name", "{};" + OF_P, P_ROWS, "name", "p"),
    ("ALTER TABLE t ADD y INT", r"ADD .*\)", "ALTER TABLE t {}; SELECT y FROM t", "NULL NULL",
     "name type, ...", "y INT"),
    ("ALTER TABLE t DROP COLUMN s", r"REPLACE .*\)", "ALTER TABLE t {};" + OF_T, "1 2", "those that stay", "x INT"),
    ("ALTER DATABASE default RENAME TO d", "ALTER .* TO", "CREATE DATABASE d; {} d.t; SELECT * FROM d.t", T_ROWS,
     "...", "t"),
    ("CREATE TABLE u PARTITIONED BY (k INT) AS SELECT 1", "INSERT",
     "CREATE TABLE u (x INT) PARTITIONED BY (k INT); {} INTO u PARTITION (k=2) SELECT 1;" + OF_U, "1,2"),
    ("CREATE TABLE u (y INT) AS SELECT 1", "AS", "CREATE TABLE u AS SELECT 1 {} y; SELECT y FROM u", "1"),
    ("CREATE MATERIALIZED VIEW u (y) AS SELECT x FROM t", "AS",
     "CREATE MATERIALIZED VIEW u AS SELECT x {} y FROM t; SELECT y FROM u", "1 2"),
    ("CREATE TABLE u (x INT) PARTITION BY (k INT)", "PARTITIONED BY",
     "CREATE TABLE u (x INT) {} (k INT); INSERT INTO u PARTITION (k=2) SELECT 1;" + OF_U, "1,2"),
    ("CREATE TABLE u (x INT, PRIMARY KEY (x) DISABLE VALIDATE)", "NOVALIDATE",
     "CREATE TABLE u (x INT, PRIMARY KEY (x) DISABLE {}); INSERT INTO u VALUES (1);" + OF_U, "1"),
    *((f"CREATE TABLE u (s {wrong})", offer, "CREATE TABLE u (s {}); INSERT INTO u VALUES ('7');" + OF_U, "7")
      for wrong, offer in [("ENUM('a')", "STRING"), ("VARCHAR", "STRING"), ("VARCHAR", r"\w+\(20\)"),
                           ("INT(11)", r"just (\w+)")]),
    ("CREATE TABLE u (id INT AUTO_INCREMENT)", r"row_number.*\(\)", "SELECT {} FROM t", "1 2"),
    ("CREATE TABLE u (x INT) IGNORE 1 LINES", r"TBLPROPERTIES .*\)",
     "CREATE EXTERNAL TABLE u (x INT) LOCATION '/user/hive/warehouse/t' {};" + OF_U, "2"),
    ("CREATE TABLE u (x INT) ROW FORMAT DELIMITED OPTIONALLY", "ROW FORMAT SERDE '.*'",
     "CREATE TABLE u (s STRING) {}; INSERT INTO u VALUES ('a;b');" + OF_U, "a;b"),
    ("SELECT * FROM t ('a' = 'b')", "ALTER .* TBLPROPERTIES", "{} ('skip.header.line.count' = '1');" + OF_T, "2,cd",
     "...", "t"),
    *((AS_3 + f"CREATE TABLE u (s STRING, x INT DEFAULT {wrong})", r"CAST\(.*INT\)",
       "CREATE TABLE u (s STRING, x INT DEFAULT {}); INSERT INTO u (s) VALUES ('a');" + OF_U, "a,-1")
      for wrong in ("-1", "CAST(-1 AS INT)")),
    (AS_3 + REFERRING, "ALTER .*;", "{}" + REFERRING + "INSERT INTO u VALUES (1);" + OF_U, "1"),
    (AS_3 + "ALTER TABLE t ADD COLUMNS (y INT NOT NULL)", "CHANGE COLUMN",
     "ALTER TABLE t ADD COLUMNS (y INT); ALTER TABLE t {} y y INT NOT NULL DISABLE; SELECT y FROM t", "NULL NULL"),
]

WRITES = [
    (P + "dfs -touchz /user/hive/warehouse/p/junk; MSCK REPAIR TABLE p", "SET .*;",
     "{} MSCK REPAIR TABLE p;" + OF_P, P_ROWS),
    ("CREATE TABLE u (x INT) PARTITIONED BY (k STRING);"
     "INSERT OVERWRITE DIRECTORY '/user/hive/warehouse/u/k=a%3Ab' SELECT 3; MSCK REPAIR TABLE u", "SET .*;",
     "{} MSCK REPAIR TABLE u;" + OF_U, "3,a:b"),
    *((FILE + "CREATE EXTERNAL TABLE u (x INT) LOCATION '/in'; TRUNCATE TABLE u", offer, right + OF_U, "")
      for offer, right in [("INSERT OVERWRITE", "{} TABLE u SELECT 1 WHERE false;"), ("dfs -rm", "{} /in/*;")]),
    (P + "ALTER TABLE p SET FILEFORMAT ORC; INSERT INTO p PARTITION (k=1) VALUES (3)", "INSERT OVERWRITE",
     "{} TABLE p PARTITION (k=1) SELECT x FROM p WHERE k = 1; INSERT INTO p PARTITION (k=1) VALUES (3);" + OF_P,
     P_ROWS + " 3,1"),
    (P + "SET hive.exec.dynamic.partition.mode=nonstrict; FROM t INSERT OVERWRITE TABLE p PARTITION (k=1) SELECT 5 "
     "WHERE x = 1 INSERT OVERWRITE TABLE p PARTITION (k) SELECT 6, 1 WHERE x = 2", "UNION ALL",
     "INSERT OVERWRITE TABLE p PARTITION (k) SELECT 5, 1 {} SELECT 6, 1;" + OF_P, "2,2 5,1 6,1"),
    ("DELETE FROM t WHERE x = 1", "INSERT OVERWRITE", "{} TABLE t SELECT * FROM t WHERE x <> 1;" + OF_T, "2,cd"),
    (AS_3 + "SET hive.support.concurrency=true; SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;"
     "CREATE TABLE u (x INT) " + TRANSACTIONAL.format(", 'transactional_properties'='insert_only'")
     + "DELETE FROM u", "INSERT OVERWRITE", "{} TABLE u SELECT 1;" + OF_U, "1"),
    ("INSERT OVERWRITE t SELECT 3, 'e'", "INSERT .* name", "{} SELECT 3, 'e';" + OF_T, "3,e", "name", "t"),
    ("CREATE TABLE u (a ARRAY<INT>); INSERT INTO u SELECT NULL", r"if\(.*\)", "INSERT INTO u SELECT {};" + OF_U,
     "NULL", "x", "array(1)"),
    ("CREATE TABLE u STORED AS PARQUET AS SELECT map(nullif(s, 'ab'), x) m FROM t", r"coalesce\(.*\)",
     "CREATE TABLE u STORED AS PARQUET AS SELECT map({}, x) m FROM t; SELECT m[''] FROM u", "1 NULL",
     "key", "nullif(s, 'ab')"),
    ("CREATE TABLE u STORED AS RCFILE AS SELECT unhex('') b", "ORC",
     "CREATE TABLE u STORED AS {} AS SELECT unhex('') b; SELECT length(b) FROM u", "0"),
    (FILE + "CREATE TABLE u (s STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe' "
     "WITH SERDEPROPERTIES ('input.regex' = '(.*)'); INSERT INTO u VALUES ('a')", "LOAD DATA",
     "{} INPATH '/in' INTO TABLE u;" + OF_U, "7"),
    (FILE + "LOAD DATA INFILE '/in' INTO TABLE t", "LOAD .* TABLE t", "{}; SELECT x FROM t", "1 2 7",
     "[LOCAL]", "", "file", "/in"),
    ("CREATE TABLE o STORED AS PARQUET AS SELECT array(1) a;"
     "CREATE EXTERNAL TABLE u (a INT) STORED AS PARQUET LOCATION '/user/hive/warehouse/o';" + OF_U,
     "ALTER TABLE .* CHANGE", "SET hive.metastore.disallow.incompatible.col.type.changes=false; {} a a ARRAY<INT>;"
     + OF_U, "[1]", "...", "u"),
    (P + "SET hive.metastore.disallow.incompatible.col.type.changes=false; ALTER TABLE p CHANGE x x ARRAY<INT>;"
     + OF_P, "CASCADE", "ALTER TABLE p CHANGE x x ARRAY<INT> {};" + OF_P, "[1],1 [2],2"),
]

QUERIES = [
    ("SELECT count(x, s) FROM t", r"count\(\*.*y\)", "SELECT {} FROM t", "2,2,2", "or ", "", "y", "s"),
    ("SELECT group_concat(array(s)) FROM t", r"concat_ws.*\)", "SELECT {} FROM t", "ab,cd", "(x)", "(s)"),
    ("SELECT count_distinct(x, x, nothing) FROM t", r"count\(.*\)", "SELECT {} FROM t", "2"),
    ("SELECT median(x, x) FROM t", r"percentile_approx\(.*\)", "SELECT {} FROM t WHERE x = 2", "2.0"),
    ("SELECT str_to_date(s, s) FROM t", r"from_unixtime.*\)", "SELECT to_date({})", "2024-01-05",
     "text, pattern", "'05/01/2024', 'dd/MM/yyyy'"),
    ("SELECT to_char(s, s) FROM t", r"date_format.*\)", "SELECT {}", "05/01/2024",
     "x, pattern", "'2024-01-05', 'dd/MM/yyyy'"),
    ("SELECT unnest(x, x) FROM t", r"explode.*\)", "SELECT {}", "1 2", "(x)", "(array(1, 2))"),
    (AS_4 + "SELECT x FROM t WHERE cast(x AS BIGINT) = concat(x)", r"CAST\(.*\)",
     "SELECT x FROM t WHERE cast(x AS BIGINT) = {}", "1 2", "the string", "concat(x)"),
    ("SELECT x FROM t HAVING x > 1", "WHERE", "SELECT x FROM t {} x > 1", "2"),
    ("SELECT explode(array(x)) FROM t GROUP BY x", "FROM .* item", "SELECT item {}", "1 2", "...", "array(x)"),
    ("SELECT 1 FROM t LATERAL VIEW explode(array(x))", "LATERAL .* item", "SELECT item FROM t {}", "1 2",
     "...", "array(x)"),
    (MATCH_PATH.format(""), r"arg1.*\)", MATCH_PATH, "2"),
    ("SELECT noop(x) FROM t", "FROM .* alias", "SELECT * {}", T_ROWS, "...", "x"),
    (AS_4 + "SELECT * FROM t TABLESAMPLE (10 PERCENT)", r"TABLESAMPLE .*\)\)", "SELECT count(*) <= 2 FROM t {}",
     "true"),
    ("SELECT x FROM t WHERE x NOT IN (SELECT nullif(x, 2) FROM t)", "NOT EXISTS",
     "SELECT x FROM t WHERE {} (SELECT 1 FROM t o WHERE nullif(o.x, 2) = t.x)", "2"),
    (AS_3 + "SELECT x FROM t WHERE EXISTS (SELECT max(x) FROM t o WHERE o.x = t.x + 1)", "SELECT 1",
     "SELECT x FROM t WHERE EXISTS ({} FROM t o WHERE o.x = t.x + 1)", "1"),
    ("SET hive.mapred.mode=strict; SELECT x FROM t ORDER BY x", "LIMIT", "SELECT x FROM t ORDER BY x {} 5", "1 2"),
    *(("SELECT x FROM t WHERE x = (SELECT x FROM t)", offer, "SELECT x FROM t WHERE x " + right, rows, "...", "FROM t")
      for offer, right, rows in [(r"\(SELECT .*\)", "= {}", "2"), ("IN", "{} (SELECT x FROM t)", "1 2")]),
    (AS_3 + "SELECT 1 FROM t LEFT ANTI JOIN t o ON o.x = 1", r"WHERE .*\)", "SELECT x FROM t {}", "2",
     "FROM ...", "FROM t o", "...", "o.x = t.x + 1"),
    (AS_3 + "SELECT x FROM t GROUP BY GROUPING SETS (x, s)", r"GROUP BY .*\)", "SELECT x FROM t {}", "1 2 NULL NULL",
     "a, b", "x, s"),
    ("SELECT t.x FROM t, t o ON t.x = o.x", "JOIN", "SELECT t.x FROM t {} t o ON t.x = o.x", "1 2"),
    (AS_4 + "SELECT * FROM (VALUES (1, 2)) t (a, b)", r"TABLE .*\)", "SELECT b FROM {}", "2", "...", "(1, 2)"),
    ("SELECT sum(x) OVER (ORDER BY x ROWS 0 PRECEDING) FROM t", "CURRENT ROW",
     "SELECT sum(x) OVER (ORDER BY x ROWS {}) FROM t", "1 2"),
    ("SELECT * FROM (SELECT 1)", r"\(SELECT .* t", "SELECT * FROM {}", "1", "...", "1"),
    ("SELECT x FROM t WHERE x IN (WITH w AS (SELECT 1 y) SELECT y FROM w)", "WITH",
     "{} w AS (SELECT 1 y) SELECT x FROM t WHERE x IN (SELECT y FROM w)", "1"),
    (AS_3 + "SELECT left(s, 1, 1) FROM t", r"substr.*\)", "SELECT {} FROM t", "a,b c,d",
     "x", "s", " for left, and", ",", "n)", "1)"),
    (AS_3 + "SELECT x FROM t WHERE s LIKE SOME ('a%')", "LIKE ANY", "SELECT x FROM t WHERE s {} ('a%')", "1"),
    ("WITH a AS (SELECT 1) WITH b AS (SELECT 2) SELECT * FROM b", "WITH",
     "{} a AS (SELECT 1), b AS (SELECT 2) SELECT * FROM b", "2"),
    ("SELECT TOP 1 x FROM t UNION ALL SELECT nothing", "LIMIT 1", "SELECT x FROM t ORDER BY x {}", "1"),
    ("SELECT DISTINCT ON (s) * FROM t", r"row_number.*\)", "SELECT x FROM (SELECT x, {} n FROM t) q WHERE n = 1", "1",
     "...", "x > 0 ORDER BY x"),
    (AS_4 + "SELECT * FROM `default.t`", r"Write (\S+)\.", "SELECT * FROM {}", T_ROWS),
    *(("SELECT ngrams(s, 1, 1) FROM t", offer, "SELECT ngrams({}, 1, 1)[0].ngram FROM t WHERE x = 1", '["ab"]',
       "text", "s") for offer in (r"sentences\(text\)", r"split\(.*\)")),
    ("SELECT get_json_object('[1, 2]', '$[?(@ > 1)]')", "WHERE",
     "SELECT n FROM (SELECT explode(array(1, 2)) n) q {} n > 1", "2"),
    ("SELECT next_day(x, 'MO') FROM t", r"from_unixtime\(.*\)", "SELECT next_day({}, 'MO')", "2024-01-08",
     "seconds", "1704456000"),
    ("SELECT trunc(current_date)", r"trunc\(day.*\)", "SELECT {}", "2024-01-01", "day", "'2024-01-05'"),
    ("SELECT shiftleft(NULL, 1Y)", "CAST", "SELECT shiftleft({}(NULL AS INT), 1Y)", "NULL"),
    (AS_4 + "SELECT cast_format(x, s, s) FROM t", r"CAST\(.*\)", "SELECT {}", "2024-01-05", "...", "'05/01/2024'"),
    (AS_3 + f"SET hive.cbo.enable=false; SELECT x FROM t {ABOVE_LEAST}", "SET .*;",
     "{} SELECT x FROM t " + ABOVE_LEAST, "2"),
    (AS_3 + f"SELECT x FROM (SELECT x FROM t SORT BY x) q {ABOVE_LEAST}", "CREATE .* AS",
     "{} SELECT x FROM t SORT BY x; SELECT x FROM part " + ABOVE_LEAST, "2", "...", "part"),
    ("SELECT x FROM t WHERE x IN (SELECT x FROM t o WHERE o.s = t.s ORDER BY x LIMIT 1)", r"row_number.*\)",
     "SELECT t.x FROM t JOIN (SELECT x, s, {} n FROM t) o ON o.s = t.s AND o.x = t.x WHERE n = 1", "1 2",
     "...", "s ORDER BY x"),
    (AS_4 + "SELECT substr(s, 2Y) FROM t", r"CAST\(.*\)", "SELECT substr(s, {}) FROM t", "b d", "...", "2Y"),
    (AS_4 + "SELECT regexp_extract_all(s, s) FROM t", r"split.*\)", "SELECT {}", '["1","23"]', "(x,", "('a1b23c',"),
]

SESSION = [
    ("USE DATABASE default", "USE", "{} default; SHOW TABLES", "t"),
    (P + "SHOW PARTITIONS TABLE p", "SHOW PARTITIONS", "{} p", "k=1 k=2"),
    ("USE nowhere", "SHOW .*;", "{}", "default"),
    ("SELECT * FROM nowhere.t", "SHOW .*;", "{}", "default"),
    ("SELECT * FROM nothing", "SHOW .*;", "{}", "t"),
    ("SET hivevar:n", "SET .*;", "{} SELECT ${n}", "7", "value", "7"),
]
# fmt: on
CASES = DEFINITIONS + WRITES + QUERIES + SESSION


@pytest.fixture
def offer(session):
    def offered(wrong, pattern):
        try:
            advice = " ".join(map(str, session.sql(T + wrong).notices))
        except HiveError as error:
            advice = error.hint or error.message
        found = re.search(pattern, advice)
        assert found, advice
        return found[found.re.groups]

    return offered


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0][-40:]}: {case[1]}")
def test_a_template_gives_the_rows(offer, rows, case):
    wrong, pattern, right, expected, *fills = case
    fix = offer(wrong, pattern)
    for blank, text in zip(fills[::2], fills[1::2], strict=True):
        fix = fix.replace(blank, text)
    assert sorted(row.replace("\t", ",") for row in rows(right.replace("{}", fix))) == expected.split()


@pytest.mark.parametrize(
    ("wrong", "pattern", "right", "listed"),
    [
        (
            "ALTER TABLE t ADD CONSTRAINT one PRIMARY KEY (x) DISABLE NOVALIDATE; ALTER TABLE t DROP CONSTRAINT two",
            "DESCRIBE .*;",
            "{}",
            "one",
        ),
        (COMPACT + "ALTER INDEX other ON t REBUILD", "SHOW .*;", "{}", "default__t_i__"),
        ("ALTER TABLE t COMMENT 'hi'", r"SET .*\)", "ALTER TABLE t {}; SHOW TBLPROPERTIES t ('comment')", "..."),
        ("dfs -nothing", "dfs .*;", "{}", "-ls"),
        ("SHOW TABLE t", "DESCRIBE", "{} t", "string"),
        ("DESCRIBE TABLE t", "DESCRIBE", "{} t", "string"),
    ],
)
def test_a_listing_has_what_was_sought(offer, rows, wrong, pattern, right, listed):
    assert listed in "\n".join(rows(right.format(offer(wrong, pattern))))
