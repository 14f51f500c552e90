"""Many kinds of work on a thousand rows and on five million, beside DuckDB on the same Parquet files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import events
from benchmarks.contenders import Contender
from benchmarks.measuring import interleaved, milliseconds, print_table
from hive_kernel.storage.formats.storage import OPEN_CSV

SIZES = {1000: 21, 5_000_000: 3}  # and the rounds at each
_STORED = "id, city, code, quantity, price, amount, sold"
# What DuckDB's COPY and readers call each format. It has none of the last four, which are set beside Parquet.
_FORMATS = {
    "TEXTFILE": "csv",
    "OpenCSVSerde": "csv",
    "JSONFILE": "json",
    **dict.fromkeys(["PARQUET", "ORC", "AVRO", "SEQUENCEFILE", "RCFILE"], "parquet"),
}


class Case(NamedTuple):
    name: str
    hive: str
    duckdb: str
    writes: bool = False
    uncached: bool = False


def queries() -> Iterator[Case]:
    script = Path(__file__).with_name("wide.hql").read_text()
    for name, text in re.findall(r"(?ms)^\n-- (.*?)\n(.*?);$", script):
        hive, _, duckdb = text.partition("\nduckdb: ")
        yield Case(name, hive, duckdb or hive)


def _files() -> Iterator[Case]:
    rows, summary = (
        f"SELECT {_STORED} FROM events",
        # OpenCSVSerde makes every column a STRING, and may turn NULL into an empty one.
        "SELECT max(code), max(city), sum(amount), sum(price), max(sold)",
    )
    for name, kind in _FORMATS.items():
        clause = f"ROW FORMAT SERDE '{OPEN_CSV}'" if name == "OpenCSVSerde" else f"STORED AS {name}"
        write = f"DROP TABLE IF EXISTS t PURGE; CREATE TABLE t {clause} AS {rows}"
        yield Case(f"write {name}", write, f"COPY ({rows}) TO 't.{kind}'", writes=True)
        yield Case(f"read {name}", f"{summary} FROM t", f"{summary} FROM 't.{kind}'", uncached=True)
    table = "DROP TABLE IF EXISTS t PURGE; CREATE TABLE t (id BIGINT, code STRING, price DOUBLE)"
    copy = "COPY (SELECT id, code, price, {} AS p FROM events) TO 'p' (FORMAT csv, PARTITION_BY p, OVERWRITE)"
    dynamic = "SET hive.exec.dynamic.partition.mode=nonstrict; INSERT INTO t PARTITION (city)"
    yield Case(
        "dynamic partitions",
        f"{table} PARTITIONED BY (city STRING); {dynamic} SELECT id, code, price, city FROM events",
        copy.format("city"),
        writes=True,
    )
    bucketed = f"{table} CLUSTERED BY (id) INTO 16 BUCKETS; INSERT INTO t SELECT id, code, price FROM events"
    yield Case("buckets", bucketed, copy.format("id % 16"), writes=True)


def _others() -> Iterator[Case]:
    rows = ", ".join(f"({at}, 'name {at}', {at / 8})" for at in range(10_000))
    values = f"DROP TABLE IF EXISTS v; CREATE TABLE v (id INT, name STRING, x DOUBLE); INSERT INTO v VALUES {rows}"
    yield Case("VALUES of 10,000 rows", values, values, writes=True)
    analyzed = next(f"EXPLAIN ANALYZE {case.hive}" for case in queries() if case.name.startswith("join"))
    yield Case("EXPLAIN ANALYZE", analyzed, analyzed, writes=True)


def measured(rows: int, cases: list[Case]) -> Iterator[tuple[float, float]]:
    with Contender("hive", events.for_hive(rows)) as ours, Contender("duckdb", events.for_duckdb(rows)) as duckdb:
        for case in cases:
            runners = {
                "ours": partial(ours.first_run if case.uncached else ours.run, case.hive),
                "DuckDB": partial(duckdb.run, case.duckdb),
            }
            mine, peer = interleaved(runners, SIZES[rows], checked=not case.writes).values()
            yield mine.seconds, peer.seconds


def main() -> None:
    cases = [*queries(), *_files(), *_others()]
    table = [
        [case.name, *(cell for mine, peer in times for cell in (milliseconds(mine), mine / peer))]
        for case, *times in zip(cases, *(list(measured(rows, cases)) for rows in SIZES), strict=True)
    ]
    header = ["Work", *(label for rows in SIZES for label in (f"{rows:,} rows", "Ratio to DuckDB"))]
    print_table("Other work", header, sorted(table, key=lambda row: row[-1], reverse=True))
