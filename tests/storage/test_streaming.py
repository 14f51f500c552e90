"""Writes that take their rows part by part, and compressed files that are read split by split."""

import bz2
import errno
import gzip
import random
import re
import shutil
import weakref
import zlib
from itertools import count, pairwise
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from pyarrow import orc

from hive_kernel import HiveError, Session
from hive_kernel.executor import sinks
from hive_kernel.storage.formats import compressed_text, compression, text
from hive_kernel.storage.warehouse import stager
from tests.tunings import ALL_SPILLED

ROWS = 600
SOURCE = """CREATE EXTERNAL TABLE source (n INT, word STRING, price DECIMAL(7, 2), seen TIMESTAMP)
    ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{}';
    SET hive.exec.dynamic.partition.mode=nonstrict;"""
COLUMNS = "n INT, word STRING, price DECIMAL(7, 2), seen TIMESTAMP"
PARTITIONED = f"CREATE TABLE t ({COLUMNS}) PARTITIONED BY (p INT)"
MAPPERS = "SET mapreduce.input.fileinputformat.split.maxsize=6000;"
COPY = "INSERT OVERWRITE TABLE t SELECT * FROM source"
BY_PARTITION = "INSERT OVERWRITE TABLE t PARTITION (p) SELECT *, if(n < 590, n % 3, NULL) FROM source"
FORMATS = "TEXTFILE", "ORC", "PARQUET", "AVRO", "SEQUENCEFILE", "RCFILE"
CODEC = """SET hive.exec.compress.output=true;
    SET mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.{}Codec;"""
MARGINS = "TBLPROPERTIES ('skip.header.line.count' = '2', 'skip.footer.line.count' = '1')"

WRITES = {
    **{name: f"CREATE TABLE t STORED AS {name} AS SELECT * FROM source" for name in FORMATS},
    **{f"{name}, merged": f"{MAPPERS} {PARTITIONED} STORED AS {name}; {BY_PARTITION}" for name in FORMATS},
    **{
        f"{name} in {codec}": f"{CODEC.format(codec)} CREATE TABLE t STORED AS {name} AS SELECT * FROM source"
        for name, codec in [
            *(("TEXTFILE", codec) for codec in ("Default", "Gzip", "BZip2", "Snappy")),
            *((name, "Default") for name in FORMATS[3:]),
        ]
    },
    "blocks": f"""{CODEC.format("Default")} SET mapreduce.output.fileoutputformat.compress.type=BLOCK;
        CREATE TABLE t STORED AS SEQUENCEFILE AS SELECT * FROM source""",
    "margins": f"CREATE TABLE t ({COLUMNS}) {MARGINS}; {COPY}",
    "margins in Gzip": f"{CODEC.format('Gzip')} CREATE TABLE t ({COLUMNS}) {MARGINS}; {COPY}",
    "UTF-16": f"CREATE TABLE t ({COLUMNS}) TBLPROPERTIES ('serialization.encoding' = 'UTF-16'); {COPY}",
    "mappers": f"{MAPPERS} SET hive.merge.mapfiles=false; CREATE TABLE t AS SELECT * FROM source WHERE n > 300",
    "mappers merged": f"{MAPPERS} CREATE TABLE t STORED AS ORC AS SELECT * FROM source WHERE n > 300",
    "scripts": f"""{MAPPERS} SET hive.merge.mapfiles=false;
        CREATE TABLE t AS SELECT TRANSFORM(price, n, seen) USING 'sort' AS price, n, seen FROM source""",
    "no rows": f"{MAPPERS} CREATE TABLE t STORED AS PARQUET AS SELECT * FROM source WHERE n < 0",
    "buckets": f"CREATE TABLE t ({COLUMNS}) CLUSTERED BY (word) INTO 4 BUCKETS STORED AS ORC; {COPY}",
    "sorted buckets": f"""CREATE TABLE t ({COLUMNS}) PARTITIONED BY (p INT)
        CLUSTERED BY (n) SORTED BY (price, n) INTO 3 BUCKETS; {BY_PARTITION}""",
    "skewed": f"CREATE TABLE t ({COLUMNS}) SKEWED BY (word) ON ('w1') STORED AS DIRECTORIES; {COPY}",
    "branches": f"""CREATE TABLE t ({COLUMNS}) PARTITIONED BY (p INT); FROM source
        INSERT INTO TABLE t PARTITION (p) SELECT *, n % 2 INSERT INTO TABLE t PARTITION (p = 1) SELECT * WHERE n > 9""",
    "directory": """INSERT OVERWRITE DIRECTORY '/out' STORED AS PARQUET SELECT n AS `_col0` FROM source;
        CREATE EXTERNAL TABLE t (`_col0` INT) STORED AS PARQUET LOCATION '/out'""",
}


@pytest.fixture
def source(tmp_path):
    draw = random.Random(1)
    lines = (
        f"{n},w{draw.randrange(9)},{draw.randrange(9999) / 4},2020-01-01 10:00:{n % 60:02}.5\n" for n in range(ROWS)
    )
    (folder := tmp_path / "source").mkdir()
    (folder / "rows.csv").write_text("".join(lines))
    return SOURCE.format(folder.as_uri())


@pytest.fixture
def stream(tune, monkeypatch):
    """From the call on, the source comes in some twenty batches, and a write holds only a few of them."""

    def stream(write_buffer_bytes=4000):
        monkeypatch.setattr(text, "SPLIT_BYTES", 1000)
        tune(
            write_buffer_bytes=write_buffer_bytes, piece_bytes=2000, min_rows_to_reserve=1, small_file_bytes_per_batch=1
        )
        tune(batch_bytes=1000, max_inline_rows=0)

    return stream


@pytest.fixture
def pieces(monkeypatch):
    written, write = [], stager.Stager._write_piece
    monkeypatch.setattr(stager.Stager, "_write_piece", lambda *of: written.append(of[1]) or write(*of))
    return written


def stored(folder, script, hive="2.3", extra=""):
    """The files that the script leaves, each row with its file, and the table's counts."""
    with Session(folder, samples=False, hive=hive) as session:
        session.sql(script)
        rows = session.sql(f"SELECT INPUT__FILE__NAME, {extra}* FROM t").to_text()
        counts = [line for line in session.sql("SHOW TBLPROPERTIES t").to_text().split("\n") if line.startswith("num")]
        assert not [path for path in folder.glob("work/*/**/*") if path.is_file()]
    return sorted(path.relative_to(folder) for path in (folder / "dfs").rglob("*")), rows, counts


def files_of(folder):
    return [path for path in folder.glob("dfs/**/t/**/*") if path.is_file() and path.name[0] != "_"]


@pytest.mark.parametrize("name", WRITES)
def test_a_write_in_parts_leaves_the_files_of_a_write_at_once(tmp_path, source, stream, pieces, name):
    whole = stored(tmp_path / "whole", source + WRITES[name])
    pieces.clear()
    stream()
    assert stored(tmp_path / "parts", source + WRITES[name]) == whole
    assert name == "no rows" or any(piece.first_row for piece in pieces)


@pytest.mark.parametrize("name", ["TEXTFILE", "TEXTFILE, merged", "margins", "UTF-16", "sorted buckets"])
def test_text_is_the_same_to_the_byte(tmp_path, source, stream, name):
    stored(tmp_path / "whole", source + WRITES[name])
    stream()
    stored(tmp_path / "parts", source + WRITES[name])
    whole, parts = ([path.read_bytes() for path in sorted(files_of(tmp_path / own))] for own in ("whole", "parts"))
    assert parts == whole != []


def test_a_joined_file_has_true_statistics_and_can_be_skipped_through(tmp_path, source, stream, rows):
    stream()
    rows(f"{source} {WRITES['PARQUET']}; CREATE TABLE o STORED AS ORC AS SELECT * FROM source")
    file = pq.ParquetFile(*files_of(tmp_path / "warehouse"))
    groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
    assert len(groups) > 15
    assert file.metadata.num_rows == ROWS
    for at, group in enumerate(groups):
        numbers = file.read_row_group(at)["n"].to_pylist()
        assert (group.column(0).statistics.min, group.column(0).statistics.max) == (numbers[0], numbers[-1])
    assert orc.ORCFile(*(tmp_path / "warehouse").glob("dfs/**/o/*")).read()["n"].to_pylist() == list(range(ROWS))
    for table in "t", "o":
        assert rows(f"SET hive.optimize.index.filter=true; SELECT n FROM {table} WHERE n IN (7, 577)") == ["7", "577"]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    "late", ["1582-10-10 01:00:00", "2021-03-14 02:30:00", "1969-12-31 23:59:58.5", "0100-01-01 00:00:00.123456789"]
)
def test_a_late_time_that_the_first_pieces_could_not_have_held(tmp_path, monkeypatch, source, stream, name, late):
    monkeypatch.setenv("TZ", "America/New_York")
    times = f"CASE n WHEN 3 THEN TIMESTAMP '1000-01-01 00:00:00' WHEN 590 THEN TIMESTAMP '{late}' ELSE seen END"
    script = f"{source} CREATE TABLE t STORED AS {name} AS SELECT {times} AS seen FROM source"
    whole = stored(tmp_path / "whole", script)
    stream()
    assert stored(tmp_path / "parts", script) == whole


TRANSACTIONAL = f"""SET hive.support.concurrency=true;
    SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;
    {PARTITIONED} STORED AS ORC TBLPROPERTIES ('transactional' = 'true');"""


def unnumbered(rows):
    return sorted(re.sub(r'"rowid":\d+', "", rows).splitlines())


EACH_PARTITION = "".join(f"; ALTER TABLE t PARTITION (p = {p}) COMPACT '{{0}}'" for p in range(3))
MERGE = """; MERGE INTO t USING (SELECT 2 * n AS n, price FROM source) s ON t.n = s.n
    WHEN MATCHED AND t.price < 500 THEN DELETE WHEN MATCHED THEN UPDATE SET price = s.price
    WHEN NOT MATCHED THEN INSERT VALUES (s.n, 'added', s.price, NULL, s.n % 5)"""


@pytest.mark.parametrize(
    ("layout", "then"),
    [
        ("", ""),
        ("", EACH_PARTITION.format("minor")),
        ("CLUSTERED BY (n) INTO 2 BUCKETS", EACH_PARTITION.format("major")),
        ("CLUSTERED BY (n) INTO 2 BUCKETS", MERGE),
    ],
    ids=["changes", "minor", "major", "merge"],
)
def test_row_ids_run_on_through_the_pieces(tmp_path, source, stream, tune, pieces, layout, then):
    script = f"""{source} {TRANSACTIONAL.replace("STORED", f"{layout} STORED")}
        {BY_PARTITION}; {BY_PARTITION.replace("OVERWRITE", "INTO")};
        DELETE FROM t WHERE n % 5 > 2; UPDATE t SET word = 'new' WHERE n > 100{then}"""
    files, rows, counts = stored(tmp_path / "whole", script, "4", "ROW__ID, ")
    pieces.clear()
    stream()
    tune(**ALL_SPILLED | {"spilled_part_bytes": 8000})
    in_parts = stored(tmp_path / "parts", script, "4", "ROW__ID, ")
    if then == MERGE:  # A join that spills gives its rows in another order, and so they get other numbers.
        rows, in_parts = unnumbered(rows), (in_parts[0], unnumbered(in_parts[1]), in_parts[2])
    assert in_parts == (files, rows, counts)
    assert any(piece.first_row for piece in pieces if piece.write and piece.write.deletes)
    assert "COMPACT" not in then or any(piece.first_row for piece in pieces if not piece.write)
    for file in map(orc.ORCFile, files_of(tmp_path / "parts")):
        stripes = [file.read_stripe(at).to_pylist() for at in range(file.nstripes)]
        ids = [[(row["originalTransaction"], row["bucket"], row["rowId"]) for row in stripe] for stripe in stripes]
        assert (every := [each for own in ids for each in own]) == sorted(set(every))
        assert file.metadata[b"hive.acid.key.index"].decode() == "".join("{},{},{};".format(*own[-1]) for own in ids)
        assert sum(map(int, file.metadata[b"hive.acid.stats"].split(b","))) == file.nrows


def test_a_late_partition_whose_directory_has_later_writes_renumbers_the_earlier_pieces(tmp_path, source, stream):
    script = f"""{source} {TRANSACTIONAL} dfs -mkdir -p /user/hive/warehouse/t/p=1/delta_0000007_0000007_0000;
        INSERT INTO TABLE t PARTITION (p) SELECT *, if(n < 590, 0, 1) FROM source"""
    whole = stored(tmp_path / "whole", script, "4", "ROW__ID, ")
    assert whole[1].count('"writeid":8') == ROWS
    stream()
    assert stored(tmp_path / "parts", script, "4", "ROW__ID, ") == whole


def test_no_part_is_in_memory_while_the_next_is_computed(source, stream, rows, monkeypatch):
    stream(write_buffer_bytes=1)
    earlier, stack = [], sinks._stacked

    def stacked(frames):
        assert not any(each() for each in earlier)
        frame = stack(frames)
        earlier.append(weakref.ref(frame.iloc[:, 0].array.column.values()))
        return frame

    monkeypatch.setattr(sinks, "_stacked", stacked)
    rows(f"{source} CREATE TABLE t STORED AS PARQUET AS SELECT n + 1 AS n FROM source; SELECT 1")
    rows("INSERT OVERWRITE DIRECTORY '/out' SELECT n + 1, word FROM source")
    assert len(earlier) >= 6


def test_too_many_partitions_are_all_counted_and_not_written(source, stream, rows, pieces):
    rows(f"{source} CREATE TABLE t (n INT) PARTITIONED BY (p INT)")
    stream()
    with pytest.raises(HiveError, match=f"make {ROWS} partitions"):
        rows("INSERT INTO t PARTITION (p) SELECT n, n FROM source")
    assert len(pieces) <= 100


@pytest.mark.parametrize("step", ["write", "join", "query"])
def test_a_failure_after_some_pieces_leaves_nothing(tmp_path, source, stream, rows, monkeypatch, pieces, step):
    rows(f"{source} CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
    stream(write_buffer_bytes=1)
    if step != "query":
        work = getattr(text.TextFile, step)

        def fill_the_disk(*of):
            if len(pieces) > 2:
                raise OSError(errno.ENOSPC, "No space left on device")
            work(*of)

        monkeypatch.setattr(text.TextFile, step, fill_the_disk)
    check = "assert_true(n < 599) IS NULL" if step == "query" else "true"
    with pytest.raises(HiveError, match="ASSERT_TRUE" if step == "query" else "(?s)No space left.*Free some space"):
        rows(f"INSERT OVERWRITE TABLE t SELECT if({check}, n, length(word) + price) FROM source")
    assert pieces[1:]
    assert rows("SELECT * FROM t") == ["1"]
    assert not list(tmp_path.glob("warehouse/work/**/piece-*"))


@pytest.mark.parametrize("order", ["", "ORDER BY 1"], ids=["stored", "spilled"])
def test_a_runaway_join_stops_before_the_disk_is_full(tmp_path, source, stream, tune, rows, monkeypatch, order):
    rows(f"{source} SET hive.groupby.orderby.position.alias=true")
    stream()
    tune(batch_rows=5000, max_bytes_held=100_000)
    roomy, asked = shutil.disk_usage(tmp_path), count()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: roomy._replace(free=2**40 if next(asked) < 3 else 10**8))
    with pytest.raises(HiveError, match=r"(?s)the join would give .* too many for the disk.*100 MB.*Check the ON"):
        rows(f"CREATE TABLE t AS SELECT a.n, b.word FROM source a JOIN source b {order}")
    assert rows("SHOW TABLES") == ["source"]
    assert not list(tmp_path.glob("warehouse/work/**/piece-*"))
    rows("CREATE TABLE small AS SELECT 1")


@pytest.mark.parametrize(
    ("query", "keeps_order"),
    [
        ("SELECT DISTINCT price, n FROM source", False),
        ("SELECT a.n, b.price FROM source a FULL JOIN source b ON a.n = b.n + 9 WHERE b.n % 7 > 0 OR a.n < 5", False),
        ("SELECT n, rank() OVER (PARTITION BY word ORDER BY price) FROM source", True),
        ("SELECT price, count(*) FROM source GROUP BY price DISTRIBUTE BY price SORT BY price DESC", True),
        ("SELECT price, count(*) FROM source GROUP BY price ORDER BY price DESC", True),
        ("SELECT TRANSFORM(price) USING 'cat' AS p FROM (SELECT DISTINCT price FROM source) s", True),
    ],
)
def test_spilled_rows_reach_the_same_files_and_are_sorted_only_if_asked(tmp_path, source, tune, query, keeps_order):
    script = f"{source} SET mapreduce.job.reduces=3; CREATE TABLE t AS {query}"
    files, whole, _ = stored(tmp_path / "whole", script)
    tune(**ALL_SPILLED | {"spilled_part_bytes": 8000, "min_bytes_to_optimize": 0})
    same_files, parts, _ = stored(tmp_path / "parts", script)
    assert (same_files, sorted(parts.splitlines())) == (files, sorted(whole.splitlines()))
    assert (parts == whole) == keeps_order


PACKERS = {
    ".gz": gzip.compress,
    ".deflate": zlib.compress,
    ".bz2": bz2.compress,
    ".snappy": compression.codec_of_file(Path("a.snappy")).compress,
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_any_compressed_split_can_be_read_in_any_order(tmp_path, suffix):
    draw = random.Random(suffix)
    for _ in range(30):
        header, footer = draw.randrange(4), draw.randrange(4)
        lines = [draw.randbytes(draw.choice([0, 3, 9, 200])).hex().encode() for _ in range(draw.randrange(20, 60))]
        data = draw.choice([b"\n", b"\r\n"]).join(lines) + draw.choice([b"", b"\n"])
        cuts = [0, *sorted(draw.sample(range(len(data)), 5)), len(data)]
        (path := tmp_path / f"a{suffix}").write_bytes(b"".join(PACKERS[suffix](data[a:b]) for a, b in pairwise(cuts)))
        splits = compressed_text.compressed_splits(path, compression.codec_of_file(path), 40, header, footer)
        read = {split.number: split.cursor.read(split.number) for split in draw.sample(splits, len(splits))}
        parts = [read[number] for number in range(len(splits))]
        assert b"".join(part.data for part in parts) == data
        assert all(data.startswith(part.data, part.offset) for part in parts)
        assert all(part.data.endswith(b"\n") for part in parts[:-1] if part.data)
        assert len(next(part for part in parts if part.data).data.splitlines()) >= header
        assert len(parts[-1].data.splitlines()) >= footer


def test_a_limit_unpacks_only_the_start_and_a_scan_unpacks_once(tmp_path, rows, stream, monkeypatch, tune):
    lines = b"".join(b"%d\n" % n for n in range(9000))
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"title\n" + lines + b"total\n"))
    rows("CREATE TABLE t (n INT) TBLPROPERTIES ('skip.header.line.count' = '1', 'skip.footer.line.count' = '1')")
    stream()
    tune(min_bytes_to_optimize=0)
    rows("LOAD DATA LOCAL INPATH 'a.gz' INTO TABLE t")
    steps, advance = [], compressed_text.Cursor._advance
    monkeypatch.setattr(compressed_text.Cursor, "_advance", lambda own: steps.append(own._next) or advance(own))
    assert rows("SELECT * FROM t LIMIT 2") == ["0", "1"]
    assert rows("SELECT * FROM t WHERE n > 4 LIMIT 1") == ["5"]
    assert max(steps) < 3
    steps.clear()
    assert rows("SELECT count(*), sum(n), rand(1) < 2 FROM t") == [f"9000\t{sum(range(9000))}\ttrue"]
    assert len(steps) == len(set(steps)) > 20


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_compressed_file_that_is_cut_short_fails_at_its_end(tmp_path, rows, stream, suffix):
    (tmp_path / f"a{suffix}").write_bytes(PACKERS[suffix](b"".join(b"%d\n" % n for n in range(9000)))[:-9])
    stream()
    rows(f"CREATE TABLE t (n INT); LOAD DATA LOCAL INPATH 'a{suffix}' INTO TABLE t")
    for _ in range(2):
        with pytest.raises(HiveError, match="Unexpected end of input stream"):
            rows("SELECT count(*) FROM t")
