"""Generated rows of every type keep their values in every format, whoever writes them and whoever reads them."""

import os

import duckdb
import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from hive_kernel import HiveError
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.storage.formats.storage import COLUMNAR, LAZY_BINARY
from tests.formats.generated import UNION_TYPE, UNIONS, external, generated, source

SEED = int(os.environ.get("FORMATS_SEED", 0))
DECLARED, TABLE = generated(SEED)
STORAGES = {
    **{name: f"STORED AS {name}" for name in ("textfile", "sequencefile", "rcfile", "orc", "parquet", "avro")},
    "rcfile_text": f"ROW FORMAT SERDE '{COLUMNAR}' STORED AS RCFILE",
    "sequence_binary": f"ROW FORMAT SERDE '{LAZY_BINARY}' STORED AS SEQUENCEFILE",
}
TIMED = "c15", "c16"
# Avro holds timestamps to the millisecond.
ALL_BUT_TIMES = ", ".join(name for name in TABLE.column_names if name not in TIMED)
UNION_VALUES = [row[("c2", "c10", "c6", "c19")[(row["c0"] or 0) % 4]] for row in TABLE.drop_columns(TIMED).to_pylist()]
UNION_STORAGES = [name for name in STORAGES if name != "parquet"]
EMPTY_BINARY = "CREATE TABLE refused STORED AS RCFILE AS SELECT c13 FROM source"


def rows_for(name):
    """RCFile's binary SerDe cannot hold an empty VARCHAR or BINARY."""
    return "FROM source" + " WHERE nvl(length(c11), 1) > 0 AND nvl(length(c13), 1) > 0" * (name == "rcfile")


def values_of(table):
    """In a form in which NaN equals NaN, and -0.0 is not 0.0."""
    return list(map(repr, table.to_pylist()))


@pytest.fixture
def expected(rows, tmp_path):
    """Makes table `source`, and gives its rows."""
    return rows(f"{source(SEED, tmp_path / 'source')}; SELECT * FROM source")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "t").mkdir()
    return tmp_path / "t" / "rows"


@pytest.fixture
def read(rows, file):
    def select(storage, declared=DECLARED, selected="*"):
        return rows(f"{external('t', declared, f'STORED AS {storage}', file.parent)}; SELECT {selected} FROM t")

    return select


@pytest.mark.parametrize("name", [*STORAGES, "jsonfile"])
def test_we_read_what_we_write(rows, expected, name):
    storage, selected = STORAGES.get(name, "STORED AS JSONFILE"), ALL_BUT_TIMES if name == "avro" else "*"
    rows(f"CREATE TABLE t ({DECLARED}) {storage}; INSERT INTO t SELECT * {rows_for(name)}")
    assert rows(f"SELECT {selected} FROM t") == rows(f"SELECT {selected} {rows_for(name)}")
    assert rows("SELECT hex(c13) FROM t") == rows(f"SELECT hex(c13) {rows_for(name)}")


@pytest.mark.parametrize("name", UNION_STORAGES)
def test_we_read_the_unions_that_we_write(session, rows, expected, name):
    written = session.sql(f"CREATE TABLE t (u {UNION_TYPE}) {STORAGES[name]}; INSERT INTO t {UNIONS}")
    loses_tags = name == "avro"
    assert rows("SELECT * FROM t") == ["NULL" if loses_tags and row.endswith(":null}") else row for row in rows(UNIONS)]
    assert any("loses its tag" in notice.text for notice in written.notices) == loses_tags
    assert session.sql(f"INSERT INTO t {UNIONS} WHERE c0 = 4 AND c2 IS NOT NULL").notices == []


def test_rcfile_says_that_an_empty_varchar_will_be_null(session, rows):
    (notice,) = session.sql("CREATE TABLE t STORED AS RCFILE AS SELECT cast('' AS VARCHAR(5)) v").notices
    assert "will read as NULL" in notice.text
    assert rows("SELECT * FROM t") == ["NULL"]


def test_pyarrow_reads_and_writes_unions(rows, expected, read, file, tmp_path):
    rows(f"{external('ours', f'u {UNION_TYPE}', STORAGES['orc'], tmp_path / 'ours')}; INSERT INTO ours {UNIONS}")
    table = orc.read_table(*(tmp_path / "ours").glob("0*"))
    assert repr(table["u"].to_pylist()) == repr(UNION_VALUES)
    orc.write_table(table, file)
    assert read("ORC", f"u {UNION_TYPE}") == rows(UNIONS)


def test_fastavro_reads_and_writes_unions(rows, expected, read, file, tmp_path):
    rows(f"{external('ours', f'u {UNION_TYPE}', STORAGES['avro'], tmp_path / 'ours')}; INSERT INTO ours {UNIONS}")
    (written,) = (tmp_path / "ours").glob("0*")
    with written.open("rb") as ours, file.open("wb") as theirs:
        records = list(reader := fastavro.reader(ours))
        fastavro.writer(theirs, reader.writer_schema, records)
    assert repr([record["u"] for record in records]) == repr(UNION_VALUES)
    assert read("AVRO", f"u {UNION_TYPE}") == rows("SELECT * FROM ours")


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        (EMPTY_BINARY, "zero length"),
        (f"CREATE TABLE refused STORED AS JSONFILE AS {UNIONS}", r"(?i)union"),
        (f"CREATE TABLE refused STORED AS PARQUET AS {UNIONS}", "no unions"),
    ],
)
def test_a_value_that_a_format_cannot_hold_is_refused(rows, expected, statement, reason):
    with pytest.raises(HiveError, match=reason):
        rows(statement)


@pytest.mark.parametrize(("name", "read_table"), [("orc", orc.read_table), ("parquet", pq.read_table)])
def test_pyarrow_reads_what_we_write(rows, expected, file, name, read_table):
    rows(f"{external('t', DECLARED, STORAGES[name], file.parent)}; INSERT INTO t SELECT * FROM source")
    (written,) = file.parent.glob("0*")
    assert values_of(read_table(written).cast(TABLE.schema)) == values_of(TABLE)


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "bzip2", "xz"])
def test_fastavro_reads_and_writes(rows, expected, read, file, tmp_path, codec):
    rows(f"{external('ours', DECLARED, STORAGES['avro'], tmp_path / 'ours')}; INSERT INTO ours SELECT * FROM source")
    (written,) = (tmp_path / "ours").glob("0*")
    with written.open("rb") as ours, file.open("wb") as theirs:
        records = list(reader := fastavro.reader(ours))
        fastavro.writer(theirs, reader.writer_schema, records, codec=codec, sync_interval=2000)
    table = pa.Table.from_pylist(records, TABLE.schema)
    assert values_of(table.drop_columns(TIMED)) == values_of(TABLE.drop_columns(TIMED))
    assert read("AVRO") == rows("SELECT * FROM ours")


@pytest.mark.parametrize("version", ["0.11", "0.12"])
@pytest.mark.parametrize("codec", ["uncompressed", "zlib", "snappy", "lz4", "zstd"])
def test_orc_of_pyarrow(expected, read, file, version, codec):
    threshold = float(codec in ("zlib", "lz4"))
    orc.write_table(TABLE, file, file_version=version, compression=codec, dictionary_key_size_threshold=threshold)
    assert read("ORC") == expected


@pytest.mark.parametrize("page_version", ["1.0", "2.0"])
@pytest.mark.parametrize(
    "options",
    [
        *({"compression": codec} for codec in ("none", "gzip", "brotli", "lz4", "zstd")),
        {"store_decimal_as_integer": True, "store_schema": False, "use_compliant_nested_type": False},
        *(
            {"use_dictionary": False, "column_encoding": dict.fromkeys(columns.split(), encoding)}
            for encoding, columns in {
                "DELTA_BYTE_ARRAY": "c9 c10 c11 c12 c13 c17.p",
                "DELTA_LENGTH_BYTE_ARRAY": "c10 c11 c12 c13 c17.p",
                "DELTA_BINARY_PACKED": "c0 c1 c2 c3 c14 c15",
                "BYTE_STREAM_SPLIT": "c2 c3 c5 c6 c9",
                "RLE": "c4",
            }.items()
        ),
    ],
)
def test_parquet_of_pyarrow(expected, read, file, page_version, options):
    pq.write_table(TABLE, file, row_group_size=200, data_page_version=page_version, **options)
    assert read("PARQUET") == expected


@pytest.mark.parametrize("version", ["V1", "V2"])
def test_parquet_of_duckdb(expected, read, file, version):
    with duckdb.connect() as connection:
        # DuckDB lets the deltas of an INT32 outgrow 32 bits, which pyarrow refuses, so that column is widened.
        connection.register("generated_rows", TABLE.set_column(2, "c2", TABLE["c2"].cast(pa.int64())))
        connection.sql(f"COPY generated_rows TO '{file}' (FORMAT PARQUET, PARQUET_VERSION {version})")
    assert read("PARQUET") == expected


def test_delta_strings_that_take_little_room(read, file):
    names = [f"customer{n:06}" for n in range(5000)]
    pq.write_table(pa.table({"a": names}), file, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY")
    assert read("PARQUET", "a STRING") == names


@pytest.mark.parametrize(
    ("array", "declared", "shown"),
    [
        (pa.array([1700000000123], pa.timestamp("ms")), "BIGINT", "1700000000123"),
        (pa.array([[1700000000123]], pa.list_(pa.timestamp("us", "UTC"))), "ARRAY<BIGINT>", "[1700000000123]"),
        (pa.array([123], pa.time64("us")), "BIGINT", "123"),
        (pa.array([123], pa.time32("ms")), "INT", "123"),
        (pa.array([123], pa.duration("s")), "BIGINT", "123"),
        (pa.array(["a"]).dictionary_encode(), "STRING", "a"),
        (pa.array(["a"], pa.string_view()), "STRING", "a"),
        (pa.array([b"a"], pa.binary_view()), "STRING", "a"),
        (pa.array(["{}"], pa.json_()), "STRING", "{}"),
        (pa.array([12], pa.decimal32(5, 2)), "DECIMAL(5,2)", "12.00"),
        (pa.array([12], pa.decimal256(5, 2)), "DECIMAL(5,2)", "12.00"),
        (pa.array([[1]], pa.large_list(pa.int8())), "ARRAY<INT>", "[1]"),
    ],
)
def test_annotated_parquet_columns(read, file, array, declared, shown):
    pq.write_table(pa.table({"a": array}), file)
    assert read("PARQUET", f"a {declared}") == [shown]


FAR_TIMES = ["0001-01-01 00:00:00.000000001", "NULL", "1969-12-31 23:59:58.5", "9999-12-31 23:59:59.999999999"]
FAR_COLUMNS = "ts TIMESTAMP, a ARRAY<TIMESTAMP>, d DECIMAL(28,0)"
FAR_QUERY = (
    "SELECT ts, array(ts), 7 FROM (SELECT cast(x AS TIMESTAMP) ts "
    f"FROM (SELECT explode(array({str(FAR_TIMES)[1:-1]})) x) texts) times"
)


@pytest.mark.parametrize("name", ["orc", "parquet"])
def test_far_years_keep_their_nanoseconds(rows, name):
    rows(f"CREATE TABLE t ({FAR_COLUMNS}) {STORAGES[name]}; INSERT INTO t {FAR_QUERY}")
    assert rows("SELECT ts, a[0], d FROM t") == [f"{time}\t{time}\t7" for time in FAR_TIMES]


@pytest.mark.parametrize(("fraction", "notices"), [("123", 0), ("1234", 1)])
def test_avro_says_when_it_drops_digits(session, rows, fraction, notices):
    rows("CREATE TABLE t (ts TIMESTAMP) STORED AS AVRO")
    result = session.sql(f"INSERT INTO t VALUES ('1960-01-01 10:00:00.{fraction}'), (NULL)")
    assert sum("digits of a second" in str(notice) for notice in result.notices) == notices
    assert rows("SELECT * FROM t") == ["1960-01-01 10:00:00.123", "NULL"]


def test_a_map_with_optional_keys(read, file):
    maps = pa.array([[("a", 1), ("b", 2)], [("c", 3)]], pa.map_(pa.string(), pa.field("value", pa.int32(), False)))
    pq.write_table(pa.table({"m": maps}), file, store_schema=False)
    # pyarrow writes no such file. A required map with optional keys has as many levels, so the footer is edited.
    data = file.read_bytes().replace(b"\x35\x02\x18\x01m", b"\x35\x00\x18\x01m")
    for name in b"\x03key", b"\x05value":
        data = data.replace(b"\x25\x00\x18" + name, b"\x25\x02\x18" + name)
    file.write_bytes(data)
    with pytest.raises(pa.ArrowInvalid):
        pq.read_table(file)
    assert read("PARQUET", "m MAP<STRING,INT>") == ['{"a":1,"b":2}', '{"c":3}']


def test_an_avro_codec_that_we_lack_is_no_damage(read, file):
    with file.open("wb") as stream:
        fastavro.writer(stream, {"type": "record", "name": "r", "fields": [{"name": "a", "type": "int"}]}, [{"a": 1}])
    file.write_bytes(file.read_bytes().replace(b"avro.codec\x08null", b"avro.codec\x06lzo"))
    with pytest.raises(UnsupportedError, match="lzo"):
        read("AVRO", "a INT")


def test_encrypted_parquet_is_no_damage(read, file):
    file.write_bytes(b"PARE" + bytes(40) + b"PARE")
    with pytest.raises(HiveError, match="encrypted Parquet"):
        read("PARQUET", "a INT")


@pytest.mark.parametrize("name", ["orc", "rcfile", "rcfile_text"])
def test_concatenate_keeps_values(rows, expected, name):
    rows(f"CREATE TABLE t ({DECLARED}) {STORAGES[name]};" + f"INSERT INTO t SELECT * {rows_for(name)};" * 2)
    assert rows("ALTER TABLE t CONCATENATE; SELECT * FROM t") == rows(f"SELECT * {rows_for(name)}") * 2


@pytest.mark.parametrize("name", ["rcfile", "rcfile_text"])
def test_truncating_a_column_keeps_the_others(rows, expected, name):
    rows(f"CREATE TABLE t ({DECLARED}) {STORAGES[name]}; INSERT INTO t SELECT * {rows_for(name)}")
    kept = ["NULL\t" + row.partition("\t")[2] for row in rows(f"SELECT * {rows_for(name)}")]
    assert rows("TRUNCATE TABLE t COLUMNS (c0); SELECT * FROM t") == kept
