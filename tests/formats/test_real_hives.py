"""Each real Hive reads the files that we write as that Hive, and we read its own. One process serves each Hive."""

import os

import pytest

from hive_kernel import Session
from tests.formats.exchange import CASES, SOURCE, run
from tests.formats.generated import UNION_TYPE, UNIONS, external, source
from tests.formats.test_round_trips import (
    DECLARED,
    EMPTY_BINARY,
    FAR_COLUMNS,
    FAR_QUERY,
    FAR_TIMES,
    SEED,
    STORAGES,
    UNION_STORAGES,
    rows_for,
)
from tests.oracle.reference_hive import ReferenceHive
from tests.oracle.releases import RELEASES
from tests.oracle.replay import TIMEZONE

OLD_TIMES = ["0001-01-01 00:00:00", "1000-03-01 05:00:00", "1582-10-04 12:00:00", "1850-01-01 00:00:00"]
TIMES = [*OLD_TIMES, "1960-01-01 00:00:00.5", "2024-11-03 01:30:00", "2200-07-01 00:00:00"]
BINARY_SERDE = "rcfile", "sequence_binary"
VECTORIZED = "hive.vectorized.execution.enabled"
ZONED = "TIMESTAMP WITH LOCAL TIME ZONE"


class Pair:
    """A real Hive and the kernel as that Hive, over the same folders."""

    def __init__(self, version, hive, session, folder):
        self.version, self._hive, self._session, self._folder = version, hive, session, folder

    def hive(self, *statements):
        return run(self._hive.sql, statements)

    def ours(self, *statements):
        return self._session.sql(";".join(statements)).to_text().splitlines()

    def refuses(self, statement):
        return self._hive.sql(statement).error

    def both(self, *statements):
        return self.hive(*statements), self.ours(*statements)

    def fill(self, name, create, fill):
        """Make the tables `ours_<name>` and `theirs_<name>` in both, and let each fill its own."""
        tables = f"ours_{name}", f"theirs_{name}"
        self.both(*(create(table, self._folder / table) for table in tables))
        self.ours(*fill(tables[0]))
        self.hive(*fill(tables[1]))
        return tables

    def exchange(self, name, declared, storage, query):
        """The rows that Hive reads from our files, and those that we read from its. Each agrees with the other."""
        tables = self.fill(
            name,
            lambda table, folder: external(table, declared, storage, folder),
            lambda table: [f"INSERT INTO {table} {query}"],
        )
        return [self.agreed(f"SELECT * FROM {table}") for table in tables]

    def agreed(self, query):
        hives, ours = self.both(query)
        assert ours == hives
        return hives


@pytest.fixture(scope="module", params=RELEASES)
def pair(request, tmp_path_factory):
    """`.ci/run` sets REQUIRE_HIVE, which turns a skip into a failure."""
    if missing := RELEASES[request.param].missing_programs():
        (pytest.fail if os.environ.get("REQUIRE_HIVE") else pytest.skip)(f"This Hive needs {' and '.join(missing)}")
    folder = tmp_path_factory.mktemp("exchange")
    with (
        ReferenceHive(TIMEZONE, hive=request.param) as hive,
        Session(folder / "warehouse", samples=False, hive=request.param) as session,
    ):
        pair = Pair(request.param, hive, session, folder)
        pair.ours(f"SET hive.local.time.zone={TIMEZONE}")
        pair.both(source(SEED, folder / "generated"), "ALTER TABLE source RENAME TO generated_rows", *SOURCE)
        yield pair


@pytest.fixture
def oldest(pair):
    if pair.version != "2.3":
        pytest.skip("One Hive is enough for a type that none of them fully supports")
    return pair


def generated(statement):
    return statement.replace("FROM source", "FROM generated_rows")


def of_texts(selected, texts):
    return f"SELECT {selected} FROM (SELECT explode(array({str(texts)[1:-1]})) AS x) texts"


@pytest.mark.parametrize("name", [*STORAGES, "orc_0_11"])
def test_generated_rows(pair, name):
    pair.hive(f"SET hive.exec.orc.write.format={'0.11' if name == 'orc_0_11' else '0.12'}")
    query = generated(f"SELECT * {rows_for(name)}")
    ours, _ = pair.exchange(name, DECLARED, STORAGES.get(name, STORAGES["orc"]), query)
    assert ours


@pytest.mark.parametrize("name", UNION_STORAGES)
def test_unions(oldest, name):
    without_nulls = " WHERE (c2 + c6) IS NOT NULL AND c10 IS NOT NULL AND c19 IS NOT NULL" * (name in BINARY_SERDE)
    ours, _ = oldest.exchange(f"unions_{name}", f"u {UNION_TYPE}", STORAGES[name], generated(UNIONS) + without_nulls)
    assert ours


@pytest.mark.parametrize("name", BINARY_SERDE)
def test_only_we_can_read_hives_binary_union_of_a_null(oldest, tmp_path, name):
    oldest.both(external(f"nulls_{name}", f"u {UNION_TYPE}", STORAGES[name], tmp_path / "nulls"))
    oldest.hive(f"INSERT INTO nulls_{name} {generated(UNIONS)}")
    assert oldest.refuses(f"SELECT * FROM nulls_{name}")
    assert oldest.ours(f"SELECT * FROM nulls_{name}") == oldest.hive(generated(UNIONS))


@pytest.mark.parametrize(
    "statement", [EMPTY_BINARY, f"CREATE TABLE refused STORED AS PARQUET AS SELECT * FROM ({UNIONS}) q"]
)
def test_hive_refuses_what_we_refuse(oldest, statement):
    assert oldest.refuses(generated(statement))


@pytest.mark.parametrize(
    ("storage", "value"), [("RCFILE", "cast('' AS VARCHAR(5))"), ("AVRO", "create_union(0, nullif(c0, c0) + 1, 'a')")]
)
def test_hive_loses_what_we_lose(oldest, storage, value):
    create = f"CREATE TABLE lossy_{storage} STORED AS {storage} AS SELECT {value} v FROM generated_rows WHERE c0 = 127"
    assert set(oldest.hive(create, f"SELECT * FROM lossy_{storage}")) == {"NULL"}


@pytest.mark.parametrize("name", CASES)
def test_every_type_and_codec(pair, name):
    if pair.version == "3.1" and CASES[name].codec == "Snappy":
        pytest.skip("Its Hadoop needs a native library for Snappy")
    pair.hive(f"SET {VECTORIZED}=false")  # With it, 3.1 reads an empty array in a text file as [null].
    tables = pair.fill(f"case_{name}", CASES[name].create, CASES[name].fill)
    pair.both("SET hive.exec.compress.output=false")
    pair.hive(f"SET {VECTORIZED}={str(pair.version != '2.3').lower()}")
    ours, theirs = (pair.agreed(f"SELECT * FROM {table}") for table in tables)
    # The newer Hives write the last second of 1969 a second late in ORC.
    assert ours == [row.replace("1970-01-01 00:00:00.5", "1969-12-31 23:59:59.5") for row in theirs]


@pytest.mark.parametrize("name", CASES)
def test_files_that_were_joined_from_pieces(pair, tmp_path, tune, name):
    if pair.version == "3.1" and CASES[name].codec == "Snappy":
        pytest.skip("Its Hadoop needs a native library for Snappy")
    if (pair.version, name) == ("3.1", "orc_early"):
        pytest.skip("It keeps a stripe's zone for later ones whose zone it has seen before, as docs/formats.md says")
    tune(piece_bytes=1, min_rows_to_reserve=1)
    pair.both(CASES[name].create(table := f"joined_{name}", tmp_path / "joined"))
    pair.ours(*CASES[name].fill(table), "SET hive.exec.compress.output=false")
    assert len(pair.agreed(f"SELECT * FROM {table}")) > 1


@pytest.mark.parametrize("name", STORAGES)
def test_times_of_every_age(pair, name):
    storage, query = STORAGES[name], of_texts("x, substr(x, 1, 10)", TIMES)
    expected = [f"{time}\t{time[:10]}" for time in TIMES]
    assert pair.exchange(f"times_{name}", "t TIMESTAMP, d DATE", storage, query) == [expected] * 2


@pytest.mark.parametrize("name", ["orc", "parquet"])
def test_far_years_with_nanoseconds(pair, name):
    ours, _ = pair.exchange(f"far_{name}", FAR_COLUMNS, STORAGES[name], FAR_QUERY)
    assert [row.partition("\t")[0] for row in ours] == FAR_TIMES


@pytest.mark.parametrize("name", ["textfile", "rcfile", "sequence_binary"])
def test_instants(pair, name):
    if pair.version == "2.3":
        pytest.skip("Hive 2.3 has no such type")
    instants = [f"{time} UTC" for time in (*TIMES[1:], "1960-01-01 00:00:00.123456789")] + ["none"]
    query = of_texts(f"cast(x AS {ZONED}), array(cast(x AS {ZONED}))", instants)
    ours, theirs = pair.exchange(f"instants_{name}", f"z {ZONED}, a ARRAY<{ZONED}>", STORAGES[name], query)
    assert ours == theirs
    assert len(ours) == len(instants)


@pytest.mark.parametrize(("name", "key"), [("textfile", "c2"), ("orc", "c10"), ("parquet", "c3, c14")])
def test_buckets(pair, name, key):
    storage = f"CLUSTERED BY ({key}) INTO 4 BUCKETS {STORAGES[name]}"
    tables = pair.fill(
        f"buckets_{name}",
        lambda table, folder: external(table, DECLARED, storage, folder),
        lambda table: [f"INSERT INTO {table} SELECT * FROM generated_rows"],
    )
    placed = f"{key}, regexp_extract(INPUT__FILE__NAME, '[0-9]{{6}}_0', 0)"
    for query in f"SELECT {placed} FROM {{}}", f"SELECT {key} FROM {{}} TABLESAMPLE (BUCKET 2 OUT OF 4)":
        answers = [sorted(rows) for table in tables for rows in pair.both(query.replace("{}", table))]
        assert answers[0]
        assert answers == [answers[0]] * 4
