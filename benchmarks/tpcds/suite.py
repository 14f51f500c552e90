"""TPC-DS on Parquet files, beside DuckDB on the same files."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from benchmarks.contenders import Contender, Run
from benchmarks.measuring import race
from benchmarks.tpcds import queries, tables


def main(numbers: Sequence[int] = queries.NUMBERS) -> None:
    """As Hive 4, since older ones refuse some of the subqueries."""
    texts = {f"Q{number}": (queries.for_hive(number), queries.for_duckdb(number)) for number in numbers}
    with (
        Contender("hive", tables.for_hive(), BENCHMARK_HIVE="4") as ours,
        Contender("duckdb", tables.for_duckdb()) as duckdb,
    ):
        runners: dict[str, Callable[[tuple[str, str]], Run]] = {
            "First run": lambda text: ours.first_run(text[0]),
            "Cached": lambda text: ours.run(text[0]),
            "DuckDB": lambda text: duckdb.run(text[1]),
        }
        race("TPC-DS SF1 on Parquet", texts, runners, [("First run", "DuckDB"), ("Cached", "DuckDB")], rounds=3)
