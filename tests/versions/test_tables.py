from itertools import product

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.core.versions import Version
from hive_kernel.storage.metastore.protection import TURN_ON_TRANSACTIONS

PAIRS = list(product(Version, repeat=2))
FILE = "regexp_extract(INPUT__FILE__NAME, '[^/]+$', 0)"
COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
ACID = "STORED AS ORC TBLPROPERTIES ('transactional'='true')"
FRESH = "DROP DATABASE IF EXISTS d CASCADE; CREATE DATABASE d; USE d;"
PARSE = "ParseException"


def as_hive(version):
    return f"SET hive_kernel.version={version};"


def notices(session, script):
    return " ".join(map(str, session.sql(script).notices))


@pytest.mark.parametrize(
    ("script", "answers"),
    [
        (
            "CREATE TABLE t (a INT); CREATE INDEX i ON TABLE t (a) AS 'COMPACT' WITH DEFERRED REBUILD",
            ["", PARSE, PARSE],
        ),
        ("CREATE TABLE t (a INT); ALTER TABLE t ENABLE OFFLINE; ALTER TABLE t DISABLE OFFLINE", ["", PARSE, PARSE]),
        ("CREATE TABLE t (a INT) STORED AS JSONFILE", ["", "Unrecognized file format", ""]),
        ("CREATE EXTERNAL TABLE t AS SELECT 1 AS a", ["10070", "10070", ""]),
        ("CREATE TABLE t PARTITIONED BY (k) AS SELECT 'x' AS k, 1 AS a; SELECT * FROM t", [PARSE, PARSE, "1\tx\n"]),
        ("CREATE TABLE t AS SELECT a, a FROM (SELECT 1 AS a) s; SELECT a_1 FROM t", ["10036", "10036", "1\n"]),
        ("CREATE TABLE t (a INT); SHOW TBLPROPERTIES t ('bucketing_version')", ["not have", "2\t \n", "version\t2\n"]),
        (
            "CREATE TABLE t (a INT) PARTITIONED BY (k STRING); INSERT INTO t VALUES (1, 'x'); SHOW PARTITIONS t",
            ["Need to specify", "k=x\n", "k=x\n"],
        ),
        (
            "CREATE TABLE t (a INT) PARTITIONED BY (k INT); INSERT INTO t PARTITION (k) VALUES (1, 2)",
            ["10096", "10096", ""],
        ),
        (f"CREATE TABLE t (a INT) {ACID}", ["", "10265", "10265"]),
        ("CREATE MANAGED TABLE t (a INT)", [PARSE, PARSE, "10265"]),
        ("CREATE EXTERNAL TABLE t (a INT NOT NULL)", ["", "10326", "10326"]),
        ("CREATE TABLE t (a INT) PARTITIONED BY (k INT NOT NULL)", ["", "10326", "10326"]),
        ("CREATE TABLE t (a BIGINT DEFAULT 1)", ["", "10326", "10326"]),
        ("CREATE TABLE t (a INT NOT NULL DEFAULT 1)", ["", PARSE, PARSE]),
        ("CREATE TABLE t (a INT PRIMARY KEY)", [PARSE, "10326", "10326"]),
        ("CREATE TABLE t (a STRING); ALTER TABLE t CHANGE a a DOUBLE", ["", "", "return code 40013 from"]),
        ("CREATE DATABASE d", ["return code 1 from", "return code 1 from", "return code 10242 from"]),
        ("CREATE TABLE t (a INT); CREATE MATERIALIZED VIEW v AS SELECT a FROM t", ["", *["non-transactional"] * 2]),
        (
            "CREATE TABLE t (a INT); CREATE MATERIALIZED VIEW v DISABLE REWRITE AS SELECT a FROM t; DROP TABLE t",
            ["", *["materialized views [d.v]"] * 2],
        ),
        ("CREATE TABLE t (a INT); SELECT * FROM t TABLESAMPLE (50 PERCENT)", ["", "", "Percentage sampling"]),
        (
            "CREATE EXTERNAL TABLE t (a INT) TBLPROPERTIES ('external.table.purge'='true'); TRUNCATE TABLE t",
            ["10146", "10146", ""],
        ),
        ("CREATE TABLE ab (a INT); SHOW TABLES LIKE 'a*'", ["ab\n", "ab\n", ""]),
        ("CREATE TABLE ab (a INT); SHOW TABLES LIKE '_%'", ["", "", "ab\n"]),
        ("CREATE TABLE t (b INT, a INT); SHOW COLUMNS IN t", [f"{x:20}\n{y:20}\n" for x, y in ("ba", "ab", "ba")]),
        ("CREATE TABLE t (a INT); DESCRIBE FORMATTED t", ["MANAGED_TABLE", "OwnerType", "EXTERNAL_TABLE"]),
        ("CREATE TABLE t (a INT); DESCRIBE FORMATTED t a", ["# col_name", "\nbitVector", "\nbit_vector"]),
        ("CREATE VIEW v AS SELECT 1 AS a; SHOW TABLES WHERE table_type = 'VIRTUAL_VIEW'", [PARSE, PARSE, "v\n"]),
        (
            "CREATE TABLE t (a INT) PARTITIONED BY (k INT); "
            "ALTER TABLE t ADD PARTITION (k=9) PARTITION (k=10) PARTITION (k=11); "
            "SHOW PARTITIONS t WHERE k < 11 ORDER BY k DESC LIMIT 1",
            [PARSE, PARSE, "k=10\n"],
        ),
    ],
)
def test_each_hive_has_its_own_definitions(on_each, script, answers):
    for answer, wanted in zip(on_each(f"{FRESH} {script}"), answers, strict=True):
        assert wanted in answer if wanted else answer == ""


def test_a_chosen_hive_has_no_notice_of_what_hive_2_lacks(session):
    script = "CREATE TABLE t (a INT NOT NULL, b INT DEFAULT 1) PARTITIONED BY (k INT)"
    assert not notices(session, f"{as_hive('3.1')} {script}")
    assert not notices(session, "MSCK REPAIR TABLE t SYNC PARTITIONS")
    assert not notices(session, f"{TURN_ON_TRANSACTIONS} CREATE TABLE u (a INT) {ACID}")


@pytest.mark.parametrize(("maker", "user"), PAIRS)
def test_a_table_keeps_the_hash_of_its_buckets(rows, maker, user):
    rows(f"{as_hive(maker)} CREATE TABLE t (a INT) CLUSTERED BY (a) INTO 3 BUCKETS; INSERT INTO t VALUES (0), (3)")
    rows(f"{as_hive(user)} INSERT INTO t VALUES (1), (2), (4); CREATE TABLE u LIKE t; INSERT INTO u SELECT * FROM t")
    for table in "tu":
        second = rows(f"SELECT a FROM {table} TABLESAMPLE (BUCKET 2 OUT OF 3) ORDER BY a")
        assert second == (["1", "4"] if maker is Version.V2 else ["0", "1"])
        assert rows(f"SELECT a FROM {table} WHERE {FILE} LIKE '000001%' ORDER BY a") == second


@pytest.mark.parametrize("maker", [Version.V2, Version.V4])
@pytest.mark.parametrize("key", ["cast(concat('2020-07-0', n, ' 10:11:12.5') AS TIMESTAMP)", "n * 1.25", "n / 3"])
def test_a_sample_finds_the_rows_of_a_bucket_under_every_version(rows, on_each, maker, key):
    rows(f"{as_hive(maker)} CREATE TABLE k AS SELECT n, {key} AS k FROM (SELECT explode(array(1,2,3,4,5,6,7)) n) s")
    rows("CREATE TABLE t LIKE k; ALTER TABLE t CLUSTERED BY (k) INTO 7 BUCKETS; INSERT INTO t SELECT * FROM k")
    on_each("INSERT INTO t SELECT * FROM k")
    [bucket] = rows(f"SELECT DISTINCT cast(substr({FILE}, 1, 6) AS INT) + 1 FROM t WHERE n = 1")
    assert on_each(f"SELECT count(*) FROM t TABLESAMPLE (BUCKET {bucket} OUT OF 7) WHERE n = 1") == ["4\n"] * 3


def test_files_never_move_to_a_table_with_another_hash(rows):
    shape = "(a INT) PARTITIONED BY (k INT) CLUSTERED BY (a) INTO 3 BUCKETS"
    rows(f"CREATE TABLE old {shape}; INSERT INTO old PARTITION (k=1) VALUES (0); EXPORT TABLE old TO '/out'")
    rows(f"{as_hive(4)} CREATE TABLE new {shape}")
    for move in ("ALTER TABLE new EXCHANGE PARTITION (k=1) WITH TABLE old", "IMPORT TABLE new FROM '/out'"):
        with pytest.raises(HiveError, match="bucket"):
            rows(move)
    assert rows("IMPORT TABLE copy FROM '/out'; SELECT a FROM copy TABLESAMPLE (BUCKET 1 OUT OF 3)") == ["0"]


@pytest.mark.parametrize("clause", ["", "PARTITIONED BY (k)"])
def test_dropping_an_import_leaves_the_export(rows, clause):
    rows(f"{as_hive(4)} CREATE TABLE t {clause} AS SELECT 1 AS a, 2 AS k; EXPORT TABLE t TO '/out'")
    rows("IMPORT EXTERNAL TABLE u FROM '/out'; DROP TABLE u; IMPORT TABLE u FROM '/out'; DROP TABLE u")
    assert rows("IMPORT TABLE u FROM '/out'; SELECT * FROM u") == ["1\t2"]


@pytest.mark.parametrize("stored_as", ["TEXTFILE", "ORC", "PARQUET", "AVRO"])
def test_a_stored_timestamp_reads_the_same_under_every_version(rows, on_each, stored_as):
    for number, maker in enumerate(Version):
        rows(
            f"{as_hive(maker)} CREATE TABLE t{number} STORED AS {stored_as} AS SELECT TIMESTAMP '2020-07-01 10:11:12' a"
        )
        assert on_each(f"SELECT a FROM t{number}") == ["2020-07-01 10:11:12\n"] * 3


def test_only_hive_3_warns_of_its_own_buckets(session):
    session.sql(f"{as_hive(4)} CREATE TABLE t (a INT) CLUSTERED BY (a) INTO 3 BUCKETS")
    warned = ["older hash" in notices(session, f"{as_hive(each)} INSERT INTO t VALUES (1)") for each in Version]
    assert warned == [False, True, False]
    session.sql(f"{as_hive(3.1)} CREATE TABLE single (a INT) CLUSTERED BY (a) INTO 1 BUCKETS")
    assert not session.sql("INSERT INTO single VALUES (1)").notices


def test_load_finds_partitions_and_buckets(rows, tmp_path):
    (tmp_path / "in.csv").write_text("0,x\n2,x\n1,y\n")
    rows(f"{as_hive(4)} CREATE TABLE t (a INT) PARTITIONED BY (k STRING) CLUSTERED BY (a) INTO 3 BUCKETS {COMMAS}")
    rows("LOAD DATA LOCAL INPATH 'in.csv' INTO TABLE t")
    assert rows(f"SELECT a, k, {FILE} FROM t ORDER BY a") == ["0\tx\t000001_0", "1\ty\t000001_0", "2\tx\t000002_0"]


@pytest.mark.parametrize(("maker", "user"), PAIRS)
def test_a_table_keeps_its_rule_for_drop_and_a_users_files_reach_the_trash(session, tmp_path, maker, user):
    kinds = {
        "plain": ("", "", True),
        "outside": ("EXTERNAL", "", False),
        "purged": ("EXTERNAL", "TBLPROPERTIES ('external.table.purge'='true')", maker is not Version.V3),
    }
    for name, (kind, properties, is_removed) in kinds.items():
        (folder := tmp_path / name).mkdir()
        (folder / f"{name}.txt").write_text("1\n")
        session.sql(f"{as_hive(maker)} CREATE {kind} TABLE {name} (a INT) LOCATION '{folder.as_uri()}' {properties}")
        session.sql(f"{as_hive(user)} DROP TABLE {name}")
        assert folder.exists() != is_removed
        assert any((tmp_path / "warehouse" / "trash").rglob(f"{name}.txt")) == is_removed


def test_truncating_an_external_table_by_force_sends_a_users_files_to_the_trash(rows, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "a.txt").write_text("1\n")
    rows(f"{as_hive(4)} CREATE EXTERNAL TABLE t (a INT) LOCATION '{folder.as_uri()}'; TRUNCATE TABLE t FORCE")
    assert rows("SELECT * FROM t") == []
    assert [file.read_text() for file in (tmp_path / "warehouse" / "trash").rglob("a.txt")] == ["1\n"]


@pytest.mark.parametrize("user", Version)
def test_a_plain_table_of_hive_4_moves_and_empties_under_any_version(rows, user):
    rows(f"{as_hive(4)} CREATE TABLE t (a INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 2)")
    rows(f"{as_hive(user)} ALTER TABLE t RENAME TO u; ALTER TABLE u PARTITION (k=2) RENAME TO PARTITION (k=3)")
    assert rows("SELECT a FROM u WHERE INPUT__FILE__NAME LIKE '%/u/k=3/%'") == ["1"]
    assert rows("TRUNCATE TABLE u; SELECT * FROM u") == []


def test_managed_tables_have_their_own_place_in_hive_4(rows):
    rows(f"{as_hive(4)} {TURN_ON_TRANSACTIONS} CREATE DATABASE d LOCATION '/out' MANAGEDLOCATION '/in'; USE d")
    rows(
        "CREATE TABLE loose AS SELECT 1 AS a; CREATE MANAGED TABLE kept AS SELECT 1 AS a; ALTER TABLE kept RENAME TO k"
    )
    place = "SELECT regexp_extract(INPUT__FILE__NAME, '(out|in)/[a-z]+/', 0) FROM"
    assert rows(f"{place} loose") + rows(f"{place} k") == ["out/loose/", "in/k/"]
    with pytest.raises(HiveError, match="Illegal location"):
        rows("CREATE MANAGED TABLE astray (a INT) LOCATION '/elsewhere'")


def test_only_decimals_may_have_spaces_in_a_file(on_each, session, tmp_path):
    (tmp_path / "in.txt").write_text(" 3\n")
    session.sql("CREATE TABLE t (a INT); LOAD DATA LOCAL INPATH 'in.txt' INTO TABLE t; SET hive_kernel.version=4")
    assert [session.sql("SELECT a FROM t").to_text(), *on_each("SELECT a FROM t")] == ["NULL\n"] * 4


def test_decimals_that_one_hive_read_do_not_leak_into_another(on_each, session, tmp_path):
    (tmp_path / "in.txt").write_text(" 3\n")
    session.sql("CREATE TABLE t (a DECIMAL(4,2)); LOAD DATA LOCAL INPATH 'in.txt' INTO TABLE t")
    assert on_each("SELECT a FROM t") == on_each("SELECT a FROM t") == ["NULL\n", "NULL\n", "3.00\n"]


@pytest.mark.parametrize(("maker", "user"), PAIRS)
def test_text_that_one_hive_wrote_reads_the_same_in_another(rows, maker, user):
    rows(f"{as_hive(maker)} CREATE TABLE t (b BINARY, a ARRAY<INT>) {COMMAS} COLLECTION ITEMS TERMINATED BY '|'")
    rows("INSERT INTO t SELECT cast('hi' AS BINARY), array(1, 2)")
    assert rows(f"{as_hive(user)} SELECT cast(b AS STRING), a FROM t") == ["hi\t[1,2]"]


def test_the_samples_are_the_same_whichever_hive_makes_and_reads_them(tmp_path):
    def contents(session):
        names = session.sql("SHOW TABLES IN samples").to_text().split()
        return {name: session.sql(f"SELECT * FROM samples.{name} LIMIT 500").to_text() for name in names}

    with Session(tmp_path / "old") as old, Session(tmp_path / "new", hive="4") as new:
        expected = contents(old)
        assert len(expected) > 3
        for version in reversed(Version):
            new.sql(as_hive(version))
            assert contents(new) == expected


def test_what_each_hive_records_of_a_view(session, on_each):
    session.sql("CREATE DATABASE db")
    create = "DROP VIEW IF EXISTS db.v; CREATE VIEW db.v (a) AS SELECT 1 AS n"
    assert ["bucketing_version\t2" in each for each in on_each(f"{create}; SHOW TBLPROPERTIES db.v")] == [
        False,
        True,
        True,
    ]
    names = [(words[2], words[-1]) for words in map(str.split, on_each(f"{create}; SHOW CREATE TABLE db.v"))]
    assert names == [("`db.v`", "`db.v`"), ("`db.v`", "`db.v`"), ("`db`.`v`", "`v`")]


def test_a_notice_of_a_load_into_buckets_names_the_table(session, tmp_path):
    (tmp_path / "wide.txt").write_text("1\x01extra\n")
    session.sql("SET hive_kernel.version=4; CREATE TABLE b (n INT) CLUSTERED BY (n) INTO 2 BUCKETS")
    (notice,) = session.sql("LOAD DATA LOCAL INPATH 'wide.txt' INTO TABLE b").notices
    assert "lines of default.b," in notice.text


@pytest.mark.parametrize(("selected", "notices"), [("count(*)", 0), ("n", 1)])
def test_a_multi_insert_is_told_of_a_dropped_order_only_if_it_shows(session, selected, notices):
    session.sql("SET hive_kernel.version=4; CREATE TABLE a (n BIGINT); CREATE TABLE b (n BIGINT)")
    branches = f"INSERT INTO a SELECT max(n) INSERT INTO b SELECT {selected}"
    assert len(session.sql(f"FROM (SELECT n FROM a ORDER BY n) s {branches}").notices) == notices
