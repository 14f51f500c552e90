"""Whichever Hives make, fill, rewrite and read a table, and in whatever zone, its times stay as they were given."""

import random
from datetime import datetime, timedelta
from itertools import product

import pytest

from hive_kernel.core.versions import Version
from hive_kernel.storage.formats import storage

STORAGES = {
    **{name: f"STORED AS {name}" for name in ("textfile", "sequencefile", "rcfile", "orc", "parquet", "avro")},
    "rcfile_text": f"ROW FORMAT SERDE '{storage.COLUMNAR}' STORED AS RCFILE",
    "sequence_binary": f"ROW FORMAT SERDE '{storage.LAZY_BINARY}' STORED AS SEQUENCEFILE",
    "json": f"ROW FORMAT SERDE '{storage.JSON}'",
}
# A time that each zone's clocks skip, and one that they show twice.
ZONES = {
    "America/Los_Angeles": ("2024-03-10 02:30:00", "2024-11-03 01:30:00"),
    "America/Sao_Paulo": ("2018-11-04 00:00:00", "2019-02-16 23:30:00"),
    "Australia/Lord_Howe": ("2023-10-01 02:15:00", "2023-04-02 01:45:00"),
    "Pacific/Apia": ("2011-12-30 12:00:00", "2012-04-01 03:30:00"),
}
SKIPPED, SKIPPED_DAY = ZONES["America/Los_Angeles"][0], "1582-10-10 00:00:00"
COLUMNS = "t TIMESTAMP, d DATE, a ARRAY<TIMESTAMP>"


def insert(times):
    listed = ", ".join(f"'{time}'" for time in times)
    typed = f"SELECT cast(x AS TIMESTAMP) AS t FROM (SELECT explode(array({listed})) AS x) texts"
    return f"INSERT INTO t SELECT t, cast(t AS DATE), array(t) FROM ({typed}) times"


def printed(times):
    return "".join(f'{time}\t{time[:10]}\t["{time}"]\n' for time in sorted(times))


def any_times(generator):
    return [str(datetime(1, 1, 1) + timedelta(days=generator.randrange(800_000), hours=12)) for _ in range(5)]


@pytest.fixture
def as_hive(session):
    session.sql("SET hive.local.time.zone=America/Los_Angeles")
    return lambda version, script: session.sql(f"SET hive_kernel.version={version}; {script}").to_text()


@pytest.mark.parametrize("name", STORAGES)
def test_times_outlast_every_hive(session, as_hive, on_each, name):
    generator = random.Random(name)
    for maker, writer in product(Version, repeat=2):
        skipped, repeated = ZONES[zone := generator.choice(list(ZONES))]
        first, second = [repeated, *any_times(generator)], any_times(generator)
        for version, times in (maker, first), (writer, second):
            times += [] if version is Version.V2 else [skipped, SKIPPED_DAY]
        session.sql(f"DROP TABLE IF EXISTS t; SET hive.local.time.zone={zone}")
        as_hive(maker, f"CREATE TABLE t ({COLUMNS}) {STORAGES[name]}; {insert(first)}")
        as_hive(writer, insert(second))
        script = "INSERT OVERWRITE TABLE t SELECT * FROM t; SELECT * FROM t ORDER BY t"
        assert on_each(script) == [printed(first + second)] * 3


@pytest.mark.parametrize("name", STORAGES)
def test_a_newer_hives_table_keeps_its_times_in_another_zone(as_hive, on_each, name):
    as_hive(4, f"CREATE TABLE t ({COLUMNS}) {STORAGES[name]}; {insert([SKIPPED])}")
    as_hive(2.3, "SET hive.local.time.zone=Asia/Tokyo; INSERT OVERWRITE TABLE t SELECT * FROM t")
    assert on_each("SET hive.local.time.zone=America/Los_Angeles; SELECT * FROM t") == [printed([SKIPPED])] * 3


@pytest.mark.parametrize("name", STORAGES)
@pytest.mark.parametrize("time", [SKIPPED, SKIPPED_DAY])
def test_a_copy_that_hive_2_makes(as_hive, name, time):
    as_hive(4, f"CREATE TABLE t ({COLUMNS}); {insert([time])}")
    assert as_hive(2.3, f"CREATE TABLE c {STORAGES[name]} AS SELECT * FROM t; SELECT * FROM c") == printed([time])


@pytest.mark.parametrize(
    "definition",
    [
        "",
        f"ROW FORMAT SERDE '{storage.REGEX}' WITH SERDEPROPERTIES ('input.regex'='(.*)')",
        "TBLPROPERTIES ('timestamp.formats'='dd/MM/yyyy')",
    ],
)
def test_hive_2_moves_loaded_text_only_in_a_table_of_its_own(as_hive, tmp_path, definition):
    (tmp_path / "in.txt").write_text(f"{SKIPPED}\n")
    load = "LOAD DATA LOCAL INPATH 'in.txt' OVERWRITE INTO TABLE t"
    assert (
        as_hive(2.3, f"CREATE TABLE t (t TIMESTAMP) {definition}; {load}; SELECT * FROM t") == "2024-03-10 03:30:00\n"
    )
    as_hive(4, load)
    assert as_hive(2.3, "SELECT * FROM t") == f"{SKIPPED}\n"


@pytest.mark.parametrize(
    "move",
    [
        f"ALTER TABLE old EXCHANGE PARTITION (p='{SKIPPED}') WITH TABLE new",
        "EXPORT TABLE new TO '/e'; IMPORT TABLE old FROM '/e'",
    ],
)
def test_a_partition_keeps_its_times_in_an_older_table(as_hive, on_each, move):
    as_hive(4, "CREATE TABLE new (t TIMESTAMP) PARTITIONED BY (p TIMESTAMP)")
    as_hive(4, f"INSERT INTO new PARTITION (p='{SKIPPED}') VALUES ('{SKIPPED}')")
    as_hive(2.3, f"CREATE TABLE old LIKE new; {move}")
    assert on_each("SELECT * FROM old") == [f"{SKIPPED}\t{SKIPPED}\n"] * 3


@pytest.mark.parametrize("name", ["rcfile", "sequence_binary", "avro"])
def test_a_newer_table_over_the_files_of_hive_2(as_hive, on_each, name):
    times = ["1000-01-01 00:00:00", "2024-07-01 12:00:00"]
    as_hive(2.3, f"CREATE TABLE t ({COLUMNS}) {STORAGES[name]} LOCATION '/t'; {insert(times)}")
    as_hive(4, f"CREATE EXTERNAL TABLE over_t ({COLUMNS}) {STORAGES[name]} LOCATION '/t'")
    assert on_each("SELECT * FROM over_t") == [printed(times)] * 3


@pytest.mark.parametrize(("type_", "time"), [("TIMESTAMP", SKIPPED), ("DATE", SKIPPED_DAY[:10])])
@pytest.mark.parametrize(
    ("version", "write"),
    [
        (2.3, "INSERT INTO old PARTITION (p) SELECT * FROM new"),
        (2.3, "MERGE INTO old USING new ON old.n = new.n WHEN NOT MATCHED THEN INSERT VALUES (new.n, new.p)"),
        (4, "ALTER TABLE old ADD PARTITION (p='{}'); SET hive_kernel.version=2.3; {}"),
        (4, "ALTER TABLE old PARTITION (p='{2}') RENAME TO PARTITION (p='{0}'); SET hive_kernel.version=2.3; {1}"),
    ],
)
def test_a_partition_value_is_kept_in_a_table_of_hive_2(session, as_hive, on_each, type_, time, version, write):
    session.sql("SET hive.exec.dynamic.partition.mode=nonstrict; SET hive.support.concurrency=true")
    session.sql("SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager")
    columns, other = f"(n INT) PARTITIONED BY (p {type_})", f"2000{time[4:]}"
    as_hive(4, f"CREATE TABLE new {columns}; INSERT INTO new PARTITION (p='{time}') VALUES (1)")
    as_hive(2.3, f"CREATE TABLE old {columns} STORED AS ORC TBLPROPERTIES ('transactional'='true')")
    as_hive(2.3, f"ALTER TABLE old ADD PARTITION (p='{other}')")
    as_hive(version, write.format(time, f"INSERT INTO old PARTITION (p='{time}') VALUES (1)", other))
    assert on_each("SELECT * FROM old") == [f"1\t{time}\n"] * 3
