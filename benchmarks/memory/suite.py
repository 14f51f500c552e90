"""Statements on a table that does not fit in memory, each in a new process, beside DuckDB at the same limit.

We learn the limit as on Binder, from MEM_LIMIT, and our process is ended if its resident memory ever passes it. DuckDB
is given 80% of the limit, which is its own default for a machine of that size, and is never ended.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence

from benchmarks.contenders import DATA, Contender, Run
from benchmarks.measuring import megabytes, print_table
from benchmarks.memory import tables
from benchmarks.memory.statements import STATEMENTS

_DUCKDB_SHARE = 0.8


def main(names: Sequence[str] = (*STATEMENTS,), gigabytes: float = 1, limit: float = 2) -> None:
    header = ["Statement", "Ours, s", "DuckDB, s", "Ratio", "Ratio of CPU time", "Our peak", "DuckDB's peak"]
    rows = (_row(name, gigabytes, int(limit * 1e9)) for name in names)
    print_table(f"A CSV file of {gigabytes:g} GB in {limit:g} GB of memory", header, rows)


def _row(name: str, gigabytes: float, limit: int) -> list[object]:
    statement = STATEMENTS[name]
    used = [table for table in tables.TABLES if re.search(rf"\b{table}\b", statement.hive)]
    setup = [tables.for_hive(table, gigabytes) for table in used]
    with Contender("hive", setup, MEM_LIMIT=str(limit), BENCHMARK_MEMORY_CAP=str(limit)) as contender:
        ours = _run(contender, statement.hive, statement.checked)
    setup = [f"SET memory_limit = '{int(limit * _DUCKDB_SHARE)}B'"]
    with Contender("duckdb", setup + [tables.for_duckdb(table, gigabytes) for table in used]) as contender:
        peer = _run(contender, statement.duckdb, statement.checked)
    if ours and peer and not ours.agrees_with(peer):
        raise AssertionError(f"{name}: we answer {ours.rows[:3]}, and DuckDB {peer.rows[:3]}")
    ratios = (
        [ours.seconds / peer.seconds, ours.cpu_seconds / peer.cpu_seconds] if ours and peer else ["not checked", ""]
    )
    seconds = [run.seconds if run else "failed" for run in (ours, peer)]
    return [name, *seconds, *ratios, *(megabytes(run) if run else "" for run in (ours, peer))]


def _run(contender: Contender, statement: str, checked: str) -> Run | None:
    """Stored rows are read again, off the clock, for their number and a sum of their hashes."""
    with tempfile.TemporaryDirectory(dir=DATA) as folder:
        try:
            run = contender.run(re.sub(r"\bOUT\b", lambda _: folder, statement))
        except RuntimeError:  # The engine has printed why.
            return None
        if not checked:
            return run
        rows = f"SELECT {checked} FROM read_parquet('{folder}/**')"
        with Contender("duckdb") as checker:
            # As text, since numbers are compared only to a few digits.
            digest = checker.run(f"SELECT count(*) || ' ' || sum(hash(*COLUMNS(*))) FROM ({rows})")
    return run._replace(row_count=digest.row_count, rows=digest.rows)
