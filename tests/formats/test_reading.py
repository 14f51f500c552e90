"""The vector readers against plain Python, and the shortcuts that only large files take."""

import gzip
import io
import json
import random
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal

import fastavro
import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
import pytest

from hive_kernel import HiveError
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.scaled import Scaled
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, DOUBLE, FLOAT, SMALLINT, STRING, DecimalType
from hive_kernel.storage.formats import format_of, parquet, storage, sync_markers, text
from hive_kernel.storage.formats.base import BLOCK_OFFSET, Layout
from hive_kernel.storage.formats.binary_numbers import packed_vints, vints_in
from hive_kernel.storage.formats.storage import JSON, MULTI_DELIMIT, OPENX_JSON, Storage
from hive_kernel.storage.formats.text import decode_lines

COMMAS = Storage(serde_properties={"field.delim": ","})


def read_all(path, layout, context, names=None):
    file_format, names = format_of(layout.storage), names or layout.names
    batches = [file_format.read(split, layout, names, context) for split in file_format.splits(path, layout)]
    return [concatenate([batch.columns[name] for batch in batches]).to_list() for name in names]


@pytest.mark.parametrize(("delimiter", "serde"), [(",", storage.LAZY_SIMPLE), (",,", MULTI_DELIMIT)])
def test_splits_as_python_does(context, delimiter, serde):
    layout = Layout(list("abc"), [STRING] * 3, Storage(serde=serde, serde_properties={"field.delim": delimiter}))
    generator = random.Random(0)
    for _ in range(300):
        data = bytes(generator.choices(b"xy,,,\n\r", k=generator.randrange(20)))
        expected = [[*line.decode().split(delimiter), None, None][:3] for line in data.splitlines()]
        columns = decode_lines(data, layout, context).columns.values()
        assert [list(row) for row in zip(*(column.to_list() for column in columns), strict=True)] == expected


@pytest.mark.parametrize("odd_one", [None, "-1", "", "1x", "1.", ".", "123456789", "1:", "/"])
@pytest.mark.parametrize("spelling", ["{}", "{}.25", "{}.125"])
def test_short_numbers(context, spelling, odd_one):
    generator = random.Random(1)
    texts = [spelling.format(generator.randrange(10 ** generator.randint(1, 4))) for _ in range(300)]
    texts += [] if odd_one is None else [odd_one]
    layout = Layout(["m", "n"], [DecimalType(5, 2), SMALLINT], COMMAS)
    columns = decode_lines("".join(f"{each},{each}\n" for each in texts).encode(), layout, context).columns
    values = [None if each in ("", "1x", ".", "1:", "/", "123456789") else Decimal(each) for each in texts]
    rounded = [value and value.quantize(Decimal("0.01"), ROUND_HALF_UP) for value in values]
    assert columns["m"].to_list() == [value if value is not None and value < 1000 else None for value in rounded]
    assert columns["n"].to_list() == [value and int(value) for value in values]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_splits_hold_each_line_once(context, tmp_path, monkeypatch, ending):
    monkeypatch.setattr(text, "SPLIT_BYTES", 37)
    lines = [f"{number},{'x' * (number % 11)}" for number in range(200)]
    path = tmp_path / "data"
    path.write_bytes(data := ending.join(["id,name", *lines, "end"]).encode())
    skips = {"skip.header.line.count": "1", "skip.footer.line.count": "1"}
    layout = Layout(["id", "name"], [BIGINT, STRING], COMMAS, skips)
    assert len(format_of(COMMAS).splits(path, layout)) > 10
    ids, offsets = read_all(path, layout, context, ["id", BLOCK_OFFSET])
    assert ids == list(range(200))
    assert all(data.startswith(line.encode(), offset) for line, offset in zip(lines, offsets, strict=True))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [0, 100])
def test_a_compressed_file_is_decoded_in_runs_of_lines(context, tmp_path, monkeypatch, ending, width):
    monkeypatch.setattr(text, "SPLIT_BYTES", 37)
    names = ["x" * (number % 11 + width * (number % 7 == 0)) for number in range(200)]
    lines = ["id,name", *(f"{number},{name}" for number, name in enumerate(names)), "end"]
    (path := tmp_path / "data.gz").write_bytes(gzip.compress(ending.join(lines).encode()))
    skips = {"skip.header.line.count": "1", "skip.footer.line.count": "1"}
    layout = Layout(["id", "name"], [BIGINT, STRING], COMMAS, skips)
    assert read_all(path, layout, context) == [list(range(200)), names]


@pytest.mark.parametrize("width", [1, 300])
def test_skipped_lines_may_be_longer_than_a_split(context, tmp_path, monkeypatch, width):
    monkeypatch.setattr(text, "SPLIT_BYTES", 100)
    (tmp_path / "f").write_text("\n".join(map(str, [*["x" * width] * 3, *range(200), *["y" * width] * 2])))
    layout = Layout(["id"], [BIGINT], COMMAS, {"skip.header.line.count": "3", "skip.footer.line.count": "2"})
    assert read_all(tmp_path / "f", layout, context) == [list(range(200))]
    assert (len(format_of(COMMAS).splits(tmp_path / "f", layout)) > 1) == (width == 1)


@pytest.mark.parametrize("copies", [1, 300])
def test_a_decimal_too_large_is_noticed(load, copies):
    assert "too large" in load("(m DECIMAL(3,1))", "1.5\n100.5\n" * copies).notices[0].text


@pytest.mark.parametrize("name", ["TEXTFILE", "SEQUENCEFILE", "RCFILE", "ORC", "PARQUET", "AVRO", "JSONFILE"])
def test_many_rows_read_back(context, tmp_path, monkeypatch, name):
    monkeypatch.setattr(parquet, "ROWS_PER_SPLIT", 5000)
    generator = random.Random(2)
    makers = {
        BIGINT: lambda: generator.randint(-(2**63), 2**63 - 1) >> generator.randrange(64),
        STRING: lambda: "é" * generator.choice([0, 1, 2, 150]),
        DecimalType(20, 3): lambda: Decimal(generator.randint(-(10**19), 10**19) >> generator.randrange(64)) / 1000,
        DOUBLE: generator.random,
        FLOAT: lambda: generator.randrange(100) / 4,
        BOOLEAN: lambda: generator.random() < 0.5,
    }
    values = [[make() if generator.random() < 0.9 else None for _ in range(997)] * 18 for make in makers.values()]
    layout, path = Layout(list("abcdef"), list(makers), storage.STORED_AS[name]), tmp_path / "000000_0"
    with path.open("wb") as stream:
        format_of(layout.storage).write(stream, layout, list(map(Column.of, makers, values)), context)
    assert read_all(path, layout, context) == values
    if name == "AVRO":
        assert [row["a"] for row in fastavro.reader(io.BytesIO(path.read_bytes()))] == values[0]


@pytest.mark.parametrize("name", ["SEQUENCEFILE", "RCFILE", "AVRO"])
def test_splits_between_sync_marks(context, tmp_path, monkeypatch, name):
    layout, path = Layout(["id"], [BIGINT], storage.STORED_AS[name]), tmp_path / "000000_0"
    with path.open("wb") as stream:
        format_of(layout.storage).write(stream, layout, [Column.of(BIGINT, range(140_000))], context)
    whole = read_all(path, layout, context, ["id", BLOCK_OFFSET])
    monkeypatch.setattr(sync_markers, "SPLIT_BYTES", 150_000)
    assert len(format_of(layout.storage).splits(path, layout)) > 1
    assert read_all(path, layout, context, ["id", BLOCK_OFFSET]) == whole
    assert whole[0] == list(range(140_000))


def test_variable_length_integers():
    numbers = Column.of(
        BIGINT, [sign * (2**bits - less) for bits in range(63) for less in (0, 1, 113) for sign in (1, -1)]
    )
    assert vints_in(packed_vints(numbers.values())).tolist() == numbers.to_list()


def test_parquet_keeps_the_compact_forms(context, tmp_path):
    prices = pa.array([Decimal("1.25"), None] * 5000, pa.decimal128(9, 2))
    pq.write_table(pa.table({"Price": prices, "flag": pa.array(["a", None] * 5000, pa.string_view())}), tmp_path / "f")
    layout = Layout(["price", "flag"], [DecimalType(9, 2), STRING], storage.PARQUET)
    (split,) = format_of(layout.storage).splits(tmp_path / "f", layout)
    price, flag = format_of(layout.storage).read(split, layout, layout.names, context).columns.values()
    assert isinstance(price, Scaled) and price.array == prices
    assert flag.dictionary()[0].to_list() == ["a", None]


def test_parquet_timestamps_of_other_writers(load):
    noon, stream = [datetime(2024, 7, 1, 12)], io.BytesIO()
    pq.write_table(pa.table({"wall": noon, "instant": pa.array(noon, pa.timestamp("us", "UTC"))}), stream)
    result = load("(wall TIMESTAMP, instant TIMESTAMP) STORED AS PARQUET", stream.getvalue())
    assert result.to_text() == "2024-07-01 12:00:00\t2024-07-01 05:00:00\n"


@pytest.mark.parametrize("name", ["ORC", "PARQUET", "RCFILE", "AVRO"])
@pytest.mark.parametrize("first", ["0001-01-01 00:00:00", "1960-05-06 07:08:09.5"])
def test_early_timestamps_read_back(rows, name, first):
    times = [first, "1901-01-01 00:00:00.25", "1969-12-31 23:59:59.5", "2024-01-01 00:00:00.125"]
    values = ", ".join(f"('{time}')" for time in times)
    assert (
        rows(f"CREATE TABLE t (x TIMESTAMP) STORED AS {name}; INSERT INTO t VALUES {values}; SELECT * FROM t") == times
    )


@pytest.mark.parametrize("name", ["ORC", "PARQUET", "AVRO"])
def test_a_number_too_large_for_its_column_is_null(session, tmp_path, name):
    stored = f"STORED AS {name} LOCATION '{(tmp_path / 't').as_uri()}'"
    values = "5000000000 AS a, 300 AS b, 1e30 AS c, -2.7 AS d, array(7, 5000000000) AS e"
    session.sql(f"CREATE TABLE wide {stored} AS SELECT {values}")
    session.sql(f"CREATE EXTERNAL TABLE t (a INT, b SMALLINT, c BIGINT, d INT, e ARRAY<INT>) {stored}")
    result = session.sql("SELECT * FROM t")
    assert result.to_text() == "NULL\t300\tNULL\t-2\t[7,null]\n"
    assert "holds BIGINT values that do not fit the table's INT" in result.notices[0].text


def test_an_insert_loses_no_row_to_a_header_or_a_footer(rows):
    skips = "'skip.header.line.count' = '2', 'skip.footer.line.count' = '1'"
    script = f"CREATE TABLE t (a INT, b STRING) TBLPROPERTIES ({skips}); INSERT INTO t VALUES (1, 'x'), (2, 'y')"
    assert rows(f"{script}; SELECT * FROM t") == ["1\tx", "2\ty"]


JSON_COLUMNS = "(id INT, at DATE, pay DECIMAL(20,2), tags ARRAY<STRING>, who STRUCT<name:STRING>, raw STRING)"


@pytest.mark.parametrize("copies", [1, 300])
@pytest.mark.parametrize(
    "row",
    [
        {"id": 1, "at": "2024-01-02", "pay": 2.5, "tags": ["a", None], "who": {"name": "Ada"}, "raw": "[1]"},
        {"ID": 1, "at": "2024-01-02", "pay": 2.5, "tags": ["a", None], "who": {"name": "Ada"}, "raw": "[1]"},
        {"id": 1, "at": "2024-01-02", "pay": 2.5, "tags": ["a", None], "who": {"Name": "Ada"}, "raw": "[1]"},
        {"id": "1", "at": "2024-1-2", "pay": 2.499, "tags": ["a", None], "who": {"name": "Ada"}, "raw": [1]},
    ],
)
def test_json(load, row, copies):
    result = load(f"{JSON_COLUMNS} ROW FORMAT SERDE '{JSON}'", f"{json.dumps(row)}\n" * copies)
    assert result.to_text() == '1\t2024-01-02\t2.50\t["a",null]\t{"name":"Ada"}\t[1]\n' * copies


def test_json_is_written_as_json(session, tmp_path):
    session.sql(
        f"CREATE TABLE t STORED AS JSONFILE LOCATION '{(tmp_path / 't').as_uri()}' "
        "AS SELECT 'a\"\\n' AS s, map(1, date '2024-01-02') AS m, cast(NULL AS INT) AS n"
    )
    assert json.loads((tmp_path / "t" / "000000_0").read_text()) == {"s": 'a"\n', "m": {"1": "2024-01-02"}, "n": None}


def test_malformed_json_names_the_file_and_the_line(load):
    with pytest.raises(HiveError, match=r"(?s)data\.csv.*'\[1, 2\]'.*one whole JSON object"):
        load("(a INT) STORED AS JSONFILE", '{"a": 1}\n[1, 2]\n')


def test_openx_properties(load):
    properties = "'ignore.malformed.json' = 'true', 'mapping.ts' = 'Timestamp'"
    result = load(
        f"(ts INT) ROW FORMAT SERDE '{OPENX_JSON}' WITH SERDEPROPERTIES ({properties})", '{"timestamp": 1}\n{\n'
    )
    assert result.to_text() == "1\nNULL\n"


def test_the_older_regex_serde_writes(rows):
    properties = "'input.regex' = '(.*) is (.*)%', 'output.format.string' = '%1$s is %2$s%%'"
    serde = f"SERDE '{storage.CONTRIB_REGEX}' WITH SERDEPROPERTIES ({properties})"
    create = f"CREATE TABLE t (a STRING, b STRING) ROW FORMAT {serde}"
    assert rows(f"{create}; INSERT INTO t VALUES ('x', '5'); SELECT * FROM t") == ["x\t5"]


@pytest.mark.parametrize("odd_one", [None, "x234567890.25", "1.2345678.25", "-123456789.25"])
def test_numbers_of_two_words(context, odd_one):
    generator = random.Random(2)
    texts = [f"{generator.randrange(10 ** generator.randint(1, 13))}.25" for _ in range(300)]
    lines = "\n".join([*texts, odd_one] if odd_one else texts)
    column = decode_lines(lines.encode(), Layout(["m"], [DecimalType(15, 2)], COMMAS), context).columns["m"]
    last = [] if odd_one is None else [Decimal(odd_one) if odd_one[0] == "-" else None]
    assert column.to_list() == [*map(Decimal, texts), *last]


@pytest.mark.parametrize("other", [1, Decimal("1" * 30), [Decimal("1.5")], {"small": Decimal("2.5")}])
def test_parquet_decimals_stored_as_integers(context, tmp_path, other):
    small, large = [Decimal("-1.25"), None], [None, Decimal("99999999999999.9999")]
    table = pa.table({"other": [other, other], "small": small, "large": large})
    pq.write_table(table, tmp_path / "data", store_decimal_as_integer=True)
    layout = Layout(["small", "large"], [DecimalType(5, 3), DecimalType(18, 4)], storage.PARQUET)
    assert read_all(tmp_path / "data", layout, context) == [small, large]


def test_parquet_values_are_decoded_as_they_are_stored(context, tmp_path):
    """Neither as decimals of 128 bits, nor in the Arrow types of the writer, for which no range would be known."""
    prices, texts = [Decimal("-9999999.99"), None, Decimal("0.50"), Decimal("7.00")], ["a", "b", None, "d"]
    columns = [
        pa.array([{"inner": [each]} for each in prices]),
        pa.array(prices, pa.decimal128(9, 2)),
        pa.array(texts, pa.string_view()),
        pa.array(prices, pa.decimal128(18, 2)),
        pa.array(texts).dictionary_encode(),
    ]
    table = pa.table(columns, names=["nested", "narrow", "viewed", "wide", "coded"])
    numbered = pa.schema(field.with_metadata({"PARQUET:field_id": "7"}) for field in table.schema)
    with pq.ParquetWriter(tmp_path / "data", numbered, store_decimal_as_integer=True) as writer:
        writer.write_table(table.cast(numbered))
    layout = Layout(table.column_names[1:], [DecimalType(9, 2), STRING, DecimalType(18, 2), STRING], storage.PARQUET)
    assert read_all(tmp_path / "data", layout, context) == [prices, texts, prices, texts]
    splits = format_of(layout.storage).splits(tmp_path / "data", layout)
    assert splits[0].schema.types[1:] == [pa.decimal32(9, 2), pa.string(), pa.decimal64(18, 2), pa.string()]
    (stripe,) = format_of(layout.storage).statistics(splits, layout, layout.names, context)
    assert [each[1:3] for each in stripe.columns.values()] == [(prices[0], prices[3]), (b"a", b"d")] * 2


@pytest.mark.parametrize("key", ["kÉ", "Ké", "\u212aé", r"\u004b\u00e9", "ID", r"I\u0064"])
def test_json_keys_in_any_case(context, key):
    lines = [json.dumps({"id": 1, "ké": 1, "other": [0] * (at % 3)}, ensure_ascii=False) for at in range(300)]
    name = json.loads(f'"{key}"').lower()
    data = "\n".join([*lines, f'{{"{key}" : 2}}']).encode()
    column = decode_lines(data, Layout([name], [BIGINT], storage.STORED_AS["JSONFILE"]), context).columns[name]
    assert column.to_list() == [1] * 300 + [2]


def test_json_keys_that_no_column_reads_take_no_room(context, monkeypatch):
    tables, read_json = [], pa.json.read_json
    monkeypatch.setattr(pa.json, "read_json", lambda *given: tables.append(read_json(*given)) or tables[-1])
    data = "\n".join(json.dumps({"id": at, "tags": {f"key{at}": 1}}) for at in range(300)).encode()
    column = decode_lines(data, Layout(["id"], [BIGINT], storage.STORED_AS["JSONFILE"]), context).columns["id"]
    assert column.to_list() == list(range(300))
    assert [table.column_names for table in tables] == [["id"]]
