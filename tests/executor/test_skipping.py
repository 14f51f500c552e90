"""A scan skips the stripes and row groups that its filter rules out, and that never changes a row."""

import random
import re
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from hive_kernel import HiveError, Session
from hive_kernel.storage.formats import parquet

FORMATS = ["ORC", "PARQUET"]
FLOATS = ["CAST('-Infinity' AS DOUBLE)", "-1.5D", "-0.0D", "0.0D", "0.1D", "2D", "1E30D", "CAST('NaN' AS DOUBLE)"]
TEXTS = ["''", "' '", "'10'", "'9'", "'a'", "'a '", "'ab'", "'abcd'", "'b'", "'é'", "'北京'", "'😀'", f"'{'z' * 1100}'"]
DAYS = ["0001-01-01", "1500-03-01", "1582-10-04", "1582-10-15", "1969-12-31", "2024-03-01", "2024-03-02", "9999-12-31"]
VALUES = {
    "TINYINT": ["-128", "-1", "0", "1", "2", "127"],
    "BIGINT": ["-9223372036854775807", "-1", "0", "2", "9007199254740992", "9007199254740993"],
    "FLOAT": FLOATS,
    "DOUBLE": FLOATS,
    "DECIMAL(5,2)": ["-200.5", "-1.28", "0", "0.1", "1.27", "1.28", "2.56", "999.99"],
    "DECIMAL(38,10)": ["-99999999999999999999999.5BD", "-0.0000000001BD", "0", "1.5", "12345678901234567890.1BD"],
    "STRING": TEXTS,
    "VARCHAR(3)": TEXTS,
    "CHAR(3)": TEXTS,
    "DATE": [f"'{day}'" for day in DAYS],
    "TIMESTAMP": ["'1900-01-01 00:00:00'", "'2024-03-01 00:00:00'", "'2024-03-01 00:00:00.000000001'"],
}


def skipped(session, query):
    """How many stripes EXPLAIN ANALYZE says were skipped."""
    return sum(map(int, re.findall(r"Skipped stripes: (\d+)", session.sql(f"EXPLAIN ANALYZE {query}").to_text())))


def generated_condition(chance, types, depth=2):
    if depth and chance.random() < 0.4:
        left, right = (generated_condition(chance, types, depth - 1) for _ in range(2))
        return chance.choice([f"({left} AND {right})", f"({left} OR {right})", f"(NOT ({left} OR {right}))"])
    name, type_ = chance.choice(list(types.items()))
    own = [*VALUES[type_], "NULL"] + ["1.5", "0.1D", "'2'"] * (VALUES[type_][0][0] != "'")
    first, second = (chance.choice([value, value, f"CAST({value} AS {type_})"]) for value in chance.choices(own, k=2))
    if chance.random() < 0.15:
        name = f"CAST({name} AS {chance.choice(['STRING', 'DOUBLE', 'FLOAT', 'INT', 'DECIMAL(4,1)', 'VARCHAR(1)'])})"
    operator, negation = chance.choice(["=", "<>", "<", "<=", ">", ">=", "<=>"]), chance.choice(["", "NOT"])
    return chance.choice(
        [
            f"({negation} {name} {operator} {first})",
            f"({negation} {first} {operator} {name})",
            f"({name} {negation} BETWEEN {first} AND {second})",
            f"({name} {negation} IN ({first}, {second}))",
            f"({name} IS {negation} NULL)",
        ]
    )


@pytest.mark.parametrize(("seed", "hive"), [(0, "2.3"), (1, "4")])
@pytest.mark.parametrize("stored_as", FORMATS)
def test_skipping_never_changes_the_rows(tmp_path, monkeypatch, stored_as, seed, hive):
    monkeypatch.setattr(parquet, "_ROWS_BETWEEN_CHECKS", 3)
    chance, types = random.Random(f"{seed}{stored_as}"), {f"c{at}": type_ for at, type_ in enumerate(VALUES)}
    rows = []
    for _ in range(12):  # A stripe's values lie close together, so that there is something to skip.
        near = {
            type_: [*VALUES[type_], "NULL", "NULL"][chance.randrange(len(VALUES[type_]) + 1) :][:2] for type_ in VALUES
        }
        near = {
            type_: [*own, *chance.choice([[], [], own[:1] * 9, ["NULL"], VALUES[type_][-1:]])]
            for type_, own in near.items()
        }
        rows += [", ".join(f"CAST({chance.choice(own)} AS {type_})" for type_, own in near.items()) for _ in range(3)]
    with Session(tmp_path, samples=False, hive=hive) as session:
        session.sql(
            f"""CREATE TABLE t (id INT, {", ".join(map(" ".join, types.items()))}) STORED AS {stored_as}
            TBLPROPERTIES ('orc.stripe.row.count' = '3', 'parquet.block.size' = '1');
            INSERT INTO t SELECT stack({len(rows)}, {", ".join(f"{at}, {row}" for at, row in enumerate(rows))})"""
        )
        skips = 0
        for _ in range(120):
            condition = generated_condition(chance, types)
            try:
                truths = session.sql(f"SELECT id, {condition} FROM t").to_text().splitlines()
            except HiveError:
                continue
            query = f"SELECT id FROM t WHERE {condition}"
            assert session.sql(query).to_text().split() == [row.split()[0] for row in truths if "true" in row], query
            skips += skips < 20 and skipped(session, query) > 0
        assert skips == 20


@pytest.fixture(params=FORMATS)
def numbers(request, session):
    """400 rows in order, in four stripes."""
    session.sql(
        f"""CREATE TABLE t STORED AS {request.param}
        TBLPROPERTIES ('orc.stripe.row.count' = '100', 'parquet.block.size' = '1') AS
        SELECT n, concat('k', 1000 + n) AS s, date_add('2024-01-01', n) AS d, CAST(n AS DECIMAL(9,2)) AS m,
          CAST(n AS DOUBLE) AS x, if(n = 7, NULL, 1) AS rare
        FROM (SELECT posexplode(split(space(399), ' ')) AS (n, blank)) numbered"""
    )
    return session


def test_each_kind_of_condition_skips(numbers):
    expected = {
        "n = 150": 3,
        "n > 299.5": 3,
        "n IN (1, 399)": 2,
        "n NOT BETWEEN 50 AND 350": 2,
        "n < 100 OR s >= 'k1300'": 2,
        "d IN ('2024-01-05', '2024-01-06')": 3,
        "m <= 100 AND length(s) = 5": 2,
        "x < 100": 3,
        "rare IS NULL": 3,
        "rare <> 1": 4,
        "n + 1 = 5": 0,
        "n = 5 OR length(s) = 5": 0,
        "n = 5 AND rand(1) < 0.5": 0,
    }
    assert {each: skipped(numbers, f"SELECT n FROM t WHERE {each}") for each in expected} == expected


def test_analyze_counts_the_rows_read_and_says_what_hive_needs(numbers):
    query = "EXPLAIN ANALYZE SELECT n FROM t WHERE n = 150"
    text = numbers.sql(query).to_text()
    assert "Counted: Num rows: 100" in text
    assert "Skipped stripes: 3 of 4 Num rows: 300 (Hive needs hive.optimize.index.filter=true)" in text
    assert "Hive needs" not in numbers.sql(f"SET hive.optimize.index.filter=true; {query}").to_text()
    assert "Skipped" not in numbers.sql(f"SET hive.optimize.ppd=false; {query}").to_text()


def test_a_row_keeps_its_offset(numbers, rows):
    query = "SELECT BLOCK__OFFSET__INSIDE__FILE FROM t"
    assert rows(f"{query} WHERE n = 250") == rows(query)[250:251]


def test_a_changed_type_is_judged_as_it_is_read(numbers, rows):
    numbers.sql("""SET hive.metastore.disallow.incompatible.col.type.changes=false;
        ALTER TABLE t CHANGE n n TINYINT; ALTER TABLE t CHANGE s s VARCHAR(2); ALTER TABLE t CHANGE m m STRING;
        ALTER TABLE t ADD COLUMNS (added INT)""")
    for condition, count in ("n IS NULL", 272), ("s = 'k1'", 400), ("m > '9'", 11), ("added IS NULL", 400):
        assert rows(f"SELECT count(*) FROM t WHERE {condition}") == rows(f"SELECT sum(if({condition}, 1, 0)) FROM t")
        assert abs(int(rows(f"SELECT count(*) FROM t WHERE {condition}")[0]) - count) <= 1


@pytest.mark.parametrize("tuning", [{}, {"min_bytes_to_optimize": 0}], ids=["at once", "the filter's columns first"])
def test_a_transactional_table_skips_stripes_and_keeps_its_row_ids(session, rows, tune, tuning):
    tune(**tuning)
    session.sql("""CREATE TABLE t (a ARRAY<INT>, n INT) STORED AS ORC TBLPROPERTIES ('orc.stripe.row.count' = '1');
        INSERT INTO t SELECT array(9), n FROM (SELECT explode(array(1, 2, 3)) AS n) s;
        ALTER TABLE t SET TBLPROPERTIES ('transactional' = 'true');
        INSERT INTO t SELECT array(9), n FROM (SELECT explode(array(0, 4, NULL)) AS n) s;
        UPDATE t SET n = 9 WHERE n = 2; ALTER TABLE t ADD COLUMNS (added INT)""")
    query = "SELECT n, ROW__ID.rowid FROM t WHERE n >= 2 AND added IS NULL ORDER BY n"
    assert (rows(query), skipped(session, query)) == (["3\t2", "4\t1", "9\t0"], 3)
    assert skipped(session, "SELECT n FROM t WHERE n IS NULL") == 6
    assert rows("SELECT a, n, ROW__ID.rowid FROM t WHERE n % 2 = 1") == ["[9]\t1\t0", "[9]\t3\t2", "[9]\t9\t0"]
    assert rows("DELETE FROM t WHERE n IN (3, 4); SELECT n FROM t ORDER BY n") == ["NULL", "0", "1", "9"]


@pytest.mark.parametrize("stored_as", FORMATS)
def test_skipped_numbers_that_are_compared_as_text_still_get_their_notice(session, stored_as):
    session.sql(f"CREATE TABLE t (s STRING) STORED AS {stored_as}; INSERT INTO t VALUES ('10'), ('25')")
    assert skipped(session, "SELECT s FROM t WHERE s > '9'") == 1
    assert session.sql("SELECT s FROM t WHERE s > '9'").notices
    assert not session.sql("SELECT s FROM t WHERE s > '30'").notices


def garbled(*values):
    return pa.array(values, pa.binary()).view(pa.string())


@pytest.mark.parametrize(
    ("stored_as", "values", "type_", "condition"),
    [
        ("PARQUET", pa.array([1, 2**32 - 1], pa.uint32()), "BIGINT", "c > 5"),
        ("PARQUET", pa.array([Decimal("1.26"), Decimal("1.31")]), "DECIMAL(2,1)", "c = 1.3 AND c > 1.29 AND c < 1.31"),
        *((each, pa.array([1, float("nan")]), "DOUBLE", "c > 5") for each in FORMATS),
        *((each, pa.array([float("nan"), 1]), "DOUBLE", "c < 5") for each in FORMATS),
        *((each, garbled(b"b\x80", "bé".encode()), "STRING", "c > 'b北'") for each in FORMATS),
        *((each, garbled(b"b\x80", "bé".encode()), "STRING", "c = 'b\ufffd'") for each in FORMATS),
    ],
)
def test_values_outside_another_writers_range_are_found(session, rows, stored_as, values, type_, condition):
    (orc.write_table if stored_as == "ORC" else pq.write_table)(pa.table({"c": values}), "file")
    session.sql(f"CREATE TABLE t (c {type_}) STORED AS {stored_as}; LOAD DATA LOCAL INPATH 'file' INTO TABLE t")
    assert rows(f"SELECT count(*) FROM t WHERE {condition}") == [str(rows(f"SELECT {condition} FROM t").count("true"))]
    assert rows(f"SELECT count(*) FROM t WHERE {condition}") != ["0"]


@pytest.mark.parametrize("damaged", [0, 1])
def test_a_row_group_of_the_wrong_type_is_an_error(session, tmp_path, damaged):
    pq.write_table(pa.table({"c": pa.array([1, 2], pa.int32())}), "file", row_group_size=1, store_schema=False)
    int32_chunk, int64_chunk = b"\x1c\x15\x02\x19", b"\x1c\x15\x04\x19"
    data = (tmp_path / "file").read_bytes()
    chunk = list(re.finditer(int32_chunk, data))[damaged]
    (tmp_path / "file").write_bytes(data[: chunk.start()] + int64_chunk + data[chunk.end() :])
    session.sql("CREATE TABLE t (c INT) STORED AS PARQUET; LOAD DATA LOCAL INPATH 'file' INTO TABLE t")
    # Newer releases of pyarrow find it first.
    with pytest.raises(HiveError, match=r"another type than the schema|INT64 vs\. INT32"):
        session.sql("SELECT c FROM t WHERE c = 1")


def test_a_file_without_statistics_is_read(session, rows):
    pq.write_table(pa.table({"c": [1, None]}), "file", row_group_size=1, write_statistics=False)
    session.sql("CREATE TABLE t (c INT) STORED AS PARQUET; LOAD DATA LOCAL INPATH 'file' INTO TABLE t")
    assert rows("SELECT c FROM t WHERE c IS NULL") == ["NULL"]


@pytest.mark.parametrize(
    ("stored_as", "name", "value", "lengths"),
    [
        ("ORC", "orc.stripe.size", 1024, [5000, 5000, 2000]),
        ("ORC", "orc.stripe.row.count", 7000, [7000, 5000]),
        ("PARQUET", "parquet.block.size", 20_000, [4001, 4001, 3998]),
    ],
)
def test_a_property_or_a_setting_sizes_the_stripes(session, rows, stored_as, name, value, lengths):
    query = "SELECT n FROM (SELECT posexplode(split(space(11999), ' ')) AS (n, blank)) numbered"
    session.sql(f"""CREATE TABLE a STORED AS {stored_as} TBLPROPERTIES ('{name}' = '{value}') AS {query};
        SET {name}={value}; CREATE TABLE b STORED AS {stored_as} AS {query}""")
    for table in "ab":
        assert rows(f"SELECT count(*) FROM {table} GROUP BY BLOCK__OFFSET__INSIDE__FILE") == list(map(str, lengths))
    with pytest.raises(HiveError, match=f"{name} cannot be '64MB'"):
        session.sql(f"SET {name}=64MB; INSERT INTO b VALUES (1)")
