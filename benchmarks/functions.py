"""Every function on a million rows, beside DuckDB's nearest equivalent on a table in its own memory."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks import events
from benchmarks.contenders import Contender, Run
from benchmarks.measuring import interleaved, milliseconds, print_table

ROWS = 1_000_000
_SLOWEST_LISTED = 40
_SECONDS_WORTH_REPEATING = 0.2
# More columns, from those of `events`, with DuckDB's spelling where it has its own.
_COLUMNS = {
    "digits": ["CAST(id * 7919 AS STRING)"],
    "fraction": ["CAST(price AS STRING)"],
    "wide": ["CAST(account AS DECIMAL(24,4))"],
    "moment": ["CAST(logged AS TIMESTAMP)"],
    "loose": ["replace(replace(logged, '-0', '-'), ' 0', ' ')"],
    "phrase": ["concat(' Order ', id, ' left the ', if(id % 9 = 0, 'café', 'shop'), '. It is late. ')"],
    "markup": ["concat('<a><b>', id % 10000, '</b><b>2</b></a>')"],
    "items": ["split(tags, ',')"],
    "labels": ["map('a', url, 'b', tags)", "MAP {'a': url, 'b': tags}"],
    "pairs": [
        "array(named_struct('k', price, 'v', id), named_struct('k', price * price, 'v', id))",
        "[{'k': price, 'v': id}, {'k': price * price, 'v': id}]",
    ],
    "coded": ["base64(CAST(url AS BINARY))", "base64(encode(url))"],
    "secret": ["aes_encrypt(url, 'sixteen byte key')", "NULL"],
}
# Each query sums up its column `x`, so that little else is timed and the answers can be compared.
_SUMMARY = "SELECT count(x), max(x) FROM "
_SOURCES = {
    "aggregates": ["(SELECT {} AS x FROM t GROUP BY city) s"],
    "partitioned": ["{}"],
    "totals": ["(SELECT {} AS x FROM t GROUP BY ROLLUP (city, quantity)) s"],
    "tables": ["t LATERAL VIEW {}", "(SELECT {} AS x FROM t) s"],
}


class Case(NamedTuple):
    name: str
    call: str
    hive: str
    duckdb: str | None
    is_compared: bool


def cases() -> Iterator[Case]:
    text = Path(__file__).with_name("functions.txt").read_text(encoding="utf-8")
    for family, lines in re.findall(r"(?ms)^\[(\w+)\]\n(.*?)(?:\n\n|\Z)", text):
        sources = _SOURCES.get(family, ["(SELECT {} AS x FROM t) s"])
        for name, call, arrow, peer in re.findall(r"(?m)^([^#\s]+) +(.*?)(?: ([=~]>) ?(.*))?$", lines):
            duckdb = _SUMMARY + sources[-1].format(peer or call) if peer or not arrow else None
            yield Case(name, call, _SUMMARY + sources[0].format(call), duckdb, arrow != "~>")


def for_hive(rows: int) -> list[str]:
    """The last statement leaves every column in the cache."""
    columns = ", ".join(f"{spellings[0]} AS {name}" for name, spellings in _COLUMNS.items())
    return [
        *events.for_hive(rows),
        "SET hive.local.time.zone=UTC",
        "INSERT OVERWRITE LOCAL DIRECTORY 'lines' SELECT url FROM events LIMIT 1000",
        f"CREATE TABLE t STORED AS PARQUET AS SELECT *, {columns} FROM events",
        "SELECT * FROM t WHERE rand() < 0",
    ]


def for_duckdb(rows: int) -> list[str]:
    columns = ", ".join(f"{spellings[-1]} AS {name}" for name, spellings in _COLUMNS.items())
    return [*events.for_duckdb(rows), f"CREATE TABLE t AS SELECT *, {columns} FROM events"]


def _measured(case: Case, ours: Contender, duckdb: Contender) -> list[Run]:
    runners = {"ours": partial(ours.run, case.hive)}
    if case.duckdb:
        runners["DuckDB"] = partial(duckdb.run, case.duckdb)
    runs = interleaved(runners, 1, checked=case.is_compared)
    if runs["ours"].seconds < _SECONDS_WORTH_REPEATING:
        runs = interleaved(runners, 3, checked=case.is_compared)
    return list(runs.values())


def main() -> None:
    with Contender("hive", for_hive(ROWS)) as ours, Contender("duckdb", for_duckdb(ROWS)) as duckdb:
        timed = [(case.call, *(run.seconds for run in _measured(case, ours, duckdb))) for case in cases()]
    paired = sorted(((mine / peer[0], mine, call) for call, mine, *peer in timed if peer), reverse=True)
    alone = sorted(((mine, call) for call, mine, *peer in timed if not peer), reverse=True)
    ratios = [ratio for ratio, _, _ in paired]
    print_table(
        f"Functions on {ROWS:,} rows",
        ["Calls", "With an equivalent", "Geometric mean ratio to DuckDB", "Over 2"],
        [[len(timed), len(ratios), geometric_mean(ratios), sum(ratio > 2 for ratio in ratios)]],
    )
    print_table(
        "The slowest beside DuckDB",
        ["Call", "Time", "Ratio to DuckDB"],
        ([_code(call), milliseconds(mine), ratio] for ratio, mine, call in paired[:_SLOWEST_LISTED]),
    )
    print_table("With no equivalent", ["Call", "Time"], ([_code(call), milliseconds(mine)] for mine, call in alone))


def _code(call: str) -> str:
    return "`` {} ``".format(call.replace("|", "\\|"))
