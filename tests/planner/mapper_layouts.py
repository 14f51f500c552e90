"""Layouts of files and settings, and a recorder of what a real Hive's mappers do with each.

    python -m tests.planner.mapper_layouts --hive 3.1 [--tez] [NAME ...]

Hive reads the very files that we do, through `BlockFileSystem`. Each mapper of a map-only job writes a file, which
shows its rows. The number of mappers is from the job's log, and the rows that a GROUP BY's send from its counters.
"""

import argparse
import bz2
import gzip
import json
import re
import tempfile
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import orc

from hive_kernel import Session
from tests.oracle.reference_hive import ReferenceHive, add_hive_option

RECORDED = Path(__file__).with_suffix(".json")
ON_TEZ = " on Tez"
BLOCK, MAX, MAPS = "dfs.blocksize", "mapreduce.input.fileinputformat.split.maxsize", "mapreduce.job.maps"
MIN, AVERAGE = "mapreduce.input.fileinputformat.split.minsize", "hive.merge.smallfiles.avgsize"
_IO = "org.apache.hadoop.hive.ql.io"
PLAIN = {"hive.input.format": f"{_IO}.HiveInputFormat"}
BUCKETIZED = dict.fromkeys(["hive.input.format", "hive.tez.input.format"], f"{_IO}.BucketizedHiveInputFormat")
BUCKET_JOIN = {"hive.optimize.bucketmapjoin": "true", "hive.ignore.mapjoin.hint": "false"}
SORT_MERGE = BUCKET_JOIN | {"hive.optimize.bucketmapjoin.sortedmerge": "true"}
_JOIN = "SELECT /*+ MAPJOIN(b) */ a.id FROM buckets a JOIN buckets2 b ON a.id = b.id"
_FEW, _OTHERS = (f"SELECT {function}(id) AS id FROM small GROUP BY k" for function in ("max", "min"))
_LOGGERS = tuple(
    f"org.apache.hadoop.{name}"
    for name in ("mapreduce.JobSubmitter", "mapred.Task", "hive.ql.exec.Task", "hive.ql.exec.tez.TezTask")
)
_ALWAYS = {
    "hive.merge.mapfiles": "false",
    "hive.stats.autogather": "false",
    "hive.tez.exec.print.summary": "false",
    "hive.disable.unsafe.external.table.operations": "false",
}
_KEPT_BY_RESET = {
    BLOCK: 2**27,
    "tez.grouping.min-size": 50 * 2**20,
    "tez.grouping.max-size": 2**30,
    "tez.grouping.split-waves": 1.7,
}
_TRANSACTIONS = {
    "hive.support.concurrency": "true",
    "hive.txn.manager": "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager",
}


def sizes(size):
    """Splits of about this size, on either engine."""
    return {MAX: size, BLOCK: size, "tez.grouping.min-size": size, "tez.grouping.max-size": size}


def groups(least, most):
    return {"tez.grouping.min-size": least, "tez.grouping.max-size": most}


class Layout(NamedTuple):
    table: str
    settings: dict = {}  # noqa: RUF012
    query: str | None = None  # that needs no reducer, in the place of all the table's ids
    merges: bool = False

    @property
    def tables(self):
        return self.table.split()

    @property
    def map_only(self):
        return self.query or f"SELECT id FROM {self.table}"

    @property
    def grouped(self):
        return f"SELECT k, count(*) FROM {self.table} GROUP BY k"

    def set_statements(self, hive):
        merging = {"hive.merge.mapfiles": "true", "hive.merge.tezfiles": "true"} if self.merges else {}
        settings = _KEPT_BY_RESET | _ALWAYS | merging | self.settings
        if hive.endswith(ON_TEZ):
            settings["hive.execution.engine"] = "tez"
        if hive == "2.3":
            del settings["hive.disable.unsafe.external.table.operations"]
        if self.table in TRANSACTIONAL:
            settings |= _TRANSACTIONS
        return [f"SET {name}={value}" for name, value in settings.items()]


LAYOUTS = {
    "one file": Layout("one"),
    "one file, cut": Layout("one", {MAX: 30000} | groups(10000, 30000)),
    "one file, cut at line ends": Layout("one", sizes(25000)),
    "old names": Layout("one", {"mapred.max.split.size": 45000, "mapred.min.split.size": 100} | groups(1, 45000)),
    "blocks": Layout("one", {BLOCK: 16384, MAX: 40000} | groups(20000, 40000)),
    "blocks larger than splits": Layout("one", {BLOCK: 40960, MAX: 15000} | groups(5000, 15000)),
    "least for a node": Layout("small", {MAX: 20000, f"{MIN}.per.node": 15000, f"{MIN}.per.rack": 15000}),
    "small files": Layout("small"),
    "small files, combined": Layout("small", {MAX: 12000} | groups(6000, 12000)),
    "uneven files": Layout("uneven", sizes(20480)),
    "uneven files, in waves": Layout("uneven", groups(1, 10**9) | {"tez.grouping.split-waves": 3}),
    "plain": Layout("one", PLAIN | groups(1, 10**9)),
    "plain, small files": Layout("small", PLAIN | groups(1, 1)),
    "plain, more maps": Layout("uneven", PLAIN | {"mapred.map.tasks": 7} | groups(30000, 10**9)),
    "plain, least size": Layout("one", PLAIN | {MAPS: 10, MIN: 31000} | groups(1, 1000)),
    "plain, blocks": Layout("one", PLAIN | sizes(16384)),
    "plain, partitions": Layout("parts", PLAIN | {MAPS: 7} | groups(1, 5000)),
    "combining on Tez": Layout("small", {"hive.tez.input.format": f"{_IO}.CombineHiveInputFormat", MAX: 25000}),
    "bucketized": Layout("uneven", BUCKETIZED | sizes(10240)),
    "gzip": Layout("gz", sizes(2048)),
    "gzip files, combined": Layout("gzs", sizes(20480)),
    "bzip2": Layout("bz", sizes(81920)),
    "header": Layout("header", sizes(20480)),
    "headers, small files": Layout("headers"),
    "footer, plain": Layout("footer", PLAIN | sizes(20480)),
    "orc": Layout("orcs"),
    "orc, cut": Layout("orcs", sizes(30720)),
    "orc, plain": Layout("orcs", PLAIN | {MAX: 40000} | groups(1, 1)),
    "parquet, cut": Layout("parquets", sizes(30720)),
    "sequence file": Layout("sequences", sizes(30720)),
    "avro": Layout("avros", sizes(30720)),
    "rcfile": Layout("rcs", sizes(30720)),
    "no files": Layout("nothing"),
    "empty files": Layout("empties"),
    "empty files, plain": Layout("empties", PLAIN | groups(1, 1)),
    "partitions": Layout("parts"),
    "partitions, cut": Layout("parts", sizes(15360)),
    "partitions, pruned": Layout("parts", sizes(8192), "SELECT id FROM parts WHERE p > 0"),
    "two tables": Layout("one small", {}, "SELECT id FROM one UNION ALL SELECT id FROM small"),
    "a union with no table": Layout("one", sizes(30720), "SELECT id FROM one UNION ALL SELECT 1"),
    "a union of constants": Layout("one", {}, "SELECT 1 AS id UNION ALL SELECT 2 UNION ALL SELECT 3"),
    "a union with reducers": Layout("one small", sizes(61440), f"SELECT id FROM one UNION ALL {_FEW}"),
    "a union of reducers": Layout("small", {"mapreduce.job.reduces": 3}, f"{_FEW} UNION ALL {_OTHERS}"),
    "a script": Layout("one", sizes(30720), "SELECT TRANSFORM (id) USING 'cat' FROM one"),
    "a script that counts": Layout("one", sizes(30720), "SELECT TRANSFORM (id) USING 'wc -l' AS n FROM one"),
    "a script on reducers": Layout(
        "one",
        {"mapreduce.job.reduces": 3},
        "SELECT TRANSFORM (k) USING 'uniq' AS k FROM (SELECT k FROM one CLUSTER BY k) t",
    ),
    "buckets": Layout("buckets"),
    "sorted group by": Layout("buckets", {}, "SELECT max(k) FROM buckets GROUP BY id"),
    "map join": Layout("one buckets2", sizes(30720), "SELECT a.id FROM one a JOIN buckets2 b ON a.id = b.id"),
    "bucket map join": Layout("buckets buckets2", BUCKET_JOIN, _JOIN),
    "sort-merge join": Layout("buckets buckets2", SORT_MERGE, _JOIN),
    "merged": Layout("one", sizes(20480), merges=True),
    "merged in parts": Layout("one", sizes(10240) | {"hive.merge.size.per.task": 3000, AVERAGE: 2000}, merges=True),
    "too large to merge": Layout("one", sizes(20480) | {AVERAGE: 1000}, merges=True),
    "deltas": Layout("acid"),
    "deltas, ungrouped": Layout("acid", groups(1, 1)),
    "insert-only": Layout("appended"),
    # Last, since this setting has no value to go back to.
    "a count of groups": Layout("small", {"tez.grouping.split-count": 4}),
}


def _rows(first, count):
    """Of 50 bytes as a line. A key is in a run of rows, so that what a mapper sends shows which it read."""
    return [(at, at // 70 % 23, sha256(str(at).encode()).hexdigest()[:39]) for at in range(first, first + count)]


def _text(first, count):
    return "".join(f"{at:06}\x01{key:02}\x01{filler}\n" for at, key, filler in _rows(first, count)).encode()


def _text_files(counts, suffix="", encode=bytes):
    return {f"f{at:02}{suffix}": encode(_text(sum(counts[:at]), count)) for at, count in enumerate(counts)}


def _columnar(write):
    ids, keys, fillers = zip(*_rows(0, 3000), strict=True)
    write(
        pa.table({"id": pa.array(ids, pa.int32()), "k": pa.array(keys, pa.int32()), "s": fillers}),
        sink := pa.BufferOutputStream(),
    )
    return {"f": sink.getvalue().to_pybytes()}


_SORTED = "CLUSTERED BY (id) SORTED BY (id) INTO {} BUCKETS"
# Each table's clauses, and its files, or else the number of rows that we insert.
TABLES = {
    "one": ("", lambda: _text_files([2000])),
    "small": ("", lambda: _text_files([100] * 14)),
    "uneven": ("", lambda: _text_files([900, 30, 30, 500, 10, 1300, 60])),
    "gz": ("", lambda: _text_files([2000], ".gz", gzip.compress)),
    "gzs": ("", lambda: _text_files([300] * 7, ".gz", gzip.compress)),
    "bz": ("", lambda: _text_files([11000], ".bz2", lambda text: bz2.compress(text, 1))),
    "header": ("TBLPROPERTIES ('skip.header.line.count'='1')", lambda: _text_files([2000])),
    "headers": ("TBLPROPERTIES ('skip.header.line.count'='1')", lambda: _text_files([100] * 4)),
    "footer": ("TBLPROPERTIES ('skip.footer.line.count'='2')", lambda: _text_files([1000, 900])),
    "orcs": ("STORED AS ORC", lambda: _columnar(lambda *to: orc.write_table(*to, stripe_size=1024, batch_size=300))),
    "parquets": ("STORED AS PARQUET", lambda: _columnar(lambda *to: pq.write_table(*to, 400, compression="none"))),
    "sequences": ("STORED AS SEQUENCEFILE", 2000),
    "avros": ("STORED AS AVRO", 4000),
    "rcs": ("STORED AS RCFILE", 2000),
    "nothing": ("", dict),
    "empties": ("", lambda: _text_files([0, 100, 0, 0, 50])),
    "parts": (
        "PARTITIONED BY (p INT)",
        lambda: {
            f"p={at % 3}/{name}": data for at, (name, data) in enumerate(_text_files([200, 400, 90, 300]).items())
        },
    ),
    "buckets": (_SORTED.format(4), 2000),
    "buckets2": (_SORTED.format(2), 500),
}
# Each Hive writes these for itself. The recorded Hive 2.3 has no transactions.
TRANSACTIONAL = {
    "acid": "STORED AS ORC TBLPROPERTIES ('transactional'='true')",
    "appended": "TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only')",
}


def create_statements(name, folder):
    if name in TRANSACTIONAL:
        inserts = [f"INSERT INTO {name} VALUES ({at}, 1, 'a'), ({at + 10}, 2, 'b')" for at in range(3)]
        return [f"CREATE TABLE {name} (id INT, k INT, s STRING) {TRANSACTIONAL[name]}", *inserts]
    clauses, has_properties, properties = TABLES[name][0].partition("TBLPROPERTIES")
    location = f"LOCATION '{(folder / name).as_uri()}' {has_properties}{properties}"
    created = f"CREATE EXTERNAL TABLE {name} (id INT, k INT, s STRING) {clauses} {location}"
    return [created, *([f"MSCK REPAIR TABLE {name}"] if "PARTITIONED" in clauses else [])]


def make_tables(session, folder):
    """Write every table's files below the folder."""
    for name, (_, contents) in TABLES.items():
        (folder / name).mkdir(parents=True)
        for path, data in ({} if isinstance(contents, int) else contents()).items():
            (folder / name / path).parent.mkdir(exist_ok=True)
            (folder / name / path).write_bytes(data)
        session.sql(";".join(create_statements(name, folder)))
        if isinstance(contents, int):
            session.sql(f"INSERT INTO {name} SELECT * FROM bz WHERE id < {contents}")


def rows_in_files(folder):
    """Which task gets which split is left open, so the files are in order of size."""
    return sorted(path.read_bytes().count(b"\n") for path in folder.rglob("0*") if path.is_file())


def _observe(hive, version, layout, folder, created):
    def run(statement):
        if (answer := hive.sql(statement)).error:
            raise RuntimeError(f"{statement}: {answer.error}")
        return answer

    run("RESET")
    for statement in [*layout.set_statements(version), f"SET system:{BLOCK}={layout.settings.get(BLOCK, 2**27)}"]:
        run(statement)
    for name in set(layout.tables) - created:
        created.add(name)
        for statement in create_statements(name, folder):
            run(statement)
    with tempfile.TemporaryDirectory() as scratch:
        log = run(f"INSERT OVERWRITE DIRECTORY '{Path(scratch).as_uri()}/out' {layout.map_only}").log
        seen = {"files": rows_in_files(Path(scratch))}
    of_vertices = dict(re.findall(r"(Map \d+): \d+(?:\(\S+\))?/(\d+)", log)).values()
    seen["tasks"] = sorted(map(int, of_vertices or re.findall(r"number of splits:(\d+)", log)))
    if not (layout.query or layout.merges):
        run("SET hive.tez.exec.print.summary=true")
        sent = re.findall(r"(?:Map output records=|RECORDS_OUT_INTERMEDIATE_Map_1: )(\d+)", run(layout.grouped).log)
        seen["sent"] = sum(map(int, sent))
        if seen["files"] and not seen["sent"]:
            raise RuntimeError("Tez in one process lost its counters, as it now and then does: record this one again")
    return seen


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--tez", action="store_true", help="for 3.1, whose default is MapReduce")
    add_hive_option(parser)
    options = parser.parse_args()
    version, created = options.hive + ON_TEZ * options.tez, set()
    site = {"fs.file.impl": "BlockFileSystem", "hive.explain.user": "false", "hive.server2.in.place.progress": "false"}
    with (
        tempfile.TemporaryDirectory() as scratch,
        ReferenceHive(hive=options.hive, site=site, loggers=_LOGGERS) as hive,
    ):
        with Session(f"{scratch}/ours", samples=False, hive=options.hive) as session:
            make_tables(session, folder := Path(scratch, "data"))
        # Once it has answered a GROUP BY, the in-process Hive 4 leaves no files from a graph of several vertices.
        for name in sorted(options.names or LAYOUTS, key=lambda name: not LAYOUTS[name].query):
            if version == "2.3" and LAYOUTS[name].table in TRANSACTIONAL:
                continue
            try:
                seen = _observe(hive, version, LAYOUTS[name], folder, created)
            except (RuntimeError, TypeError) as error:
                print(name, "failed:", error, flush=True)
                continue
            print(name, seen, flush=True)
            recorded = json.loads(RECORDED.read_text()) if RECORDED.exists() else {}
            recorded[f"{version}: {name}"] = seen
            lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in sorted(recorded.items()))
            RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
