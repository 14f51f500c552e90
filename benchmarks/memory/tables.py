"""CSV files of any size: events, with skewed and NULL keys; and a payment for every second one."""

from __future__ import annotations

import gzip
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.contenders import DATA, Contender

_EVENTS_PER_GIGABYTE = 8_700_000
_GZIP_MEMBER_BYTES = 8 << 20

# Each column's name, Hive type, and value for row i. DuckDB's `hash` is the source of chance.
_ACCOUNT = "CAST(floor(pow(hash(i, 1) % 100000000 / 1e8, 2) * ROWS / 5) AS BIGINT)"
COLUMNS = {
    "events": [
        ("id", "BIGINT", "i"),
        ("account", "BIGINT", f"CASE WHEN i % 200 > 0 THEN {_ACCOUNT} END"),
        ("code", "STRING", "'c' || hex(hash(i))"),
        ("city", "STRING", "'city' || hash(i, 3) % 40"),
        ("quantity", "INT", "hash(i, 4) % 9 + 1"),
        ("amount", "DECIMAL(12,2)", "hash(i, 6) % 1000000 / 100"),
        ("logged", "STRING", "TIMESTAMP '2024-01-01' + to_seconds(CAST(hash(i, 8) % 30000000 AS BIGINT))"),
        ("url", "STRING", "'https://shop.example/catalog/' || hash(i, 9) % 5000 || '/item?id=' || hash(i, 10) % 10000"),
    ],
    "payments": [
        ("event", "BIGINT", "2 * i"),
        ("receipt", "STRING", "'c' || hex(hash(2 * i))"),
        ("payer", "STRING", "'payer ' || hash(i, 11) % 1000000 || '@mail.example'"),
    ],
}
TABLES = COLUMNS | {"packed": COLUMNS["events"]}  # the events again, as one .gz


def _file(name: str, gigabytes: float) -> Path:
    file = DATA / f"memory-{gigabytes:g}" / name / ("events.csv.gz" if name == "packed" else f"{name}.csv")
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        unfinished = file.parent.with_suffix(".unfinished")
        if name == "packed":
            _compress(_file("events", gigabytes), unfinished)
        else:
            rows = round(gigabytes * _EVENTS_PER_GIGABYTE) // (1 if name == "events" else 2)
            values = ", ".join(f"CAST({value} AS {type_})" for _, type_, value in COLUMNS[name])
            query = f"SELECT {values.replace('ROWS', str(rows))} FROM range({rows}) t(i)"
            with Contender("duckdb") as maker:
                maker.run(f"COPY ({query}) TO '{unfinished}' (FORMAT csv, HEADER false)")
        unfinished.rename(file)
    return file


def _compress(source: Path, target: Path) -> None:
    with source.open("rb") as plain, target.open("wb") as packed, ThreadPoolExecutor() as threads:
        members = iter(partial(plain.read, _GZIP_MEMBER_BYTES), b"")
        while some := list(islice(members, 4)):
            packed.writelines(threads.map(partial(gzip.compress, compresslevel=1), some))


def for_hive(name: str, gigabytes: float) -> str:
    return (
        f"CREATE EXTERNAL TABLE {name} ({', '.join(f'{column} {type_}' for column, type_, _ in TABLES[name])})"
        f" ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{_file(name, gigabytes).parent.as_uri()}'"
    )


def for_duckdb(name: str, gigabytes: float) -> str:
    columns = {column: type_ for column, type_, _ in TABLES[name]}
    options = f"columns = {columns}, header = false, auto_detect = false"
    return f"CREATE VIEW {name} AS FROM read_csv('{_file(name, gigabytes)}', {options})"
