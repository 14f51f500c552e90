"""TPC-H on Parquet and on text files, beside DuckDB and Spark."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from benchmarks.contenders import Contender, Run, python_with
from benchmarks.measuring import Ratio, race
from benchmarks.tpch.tables import Tables, queries


def _race(title: str, runners: Mapping[str, Callable[[str], Run]], ratios: Sequence[Ratio], rounds: int) -> None:
    race(title, {f"Q{number}": query for number, query in enumerate(queries(), 1)}, runners, ratios, rounds)


def parquet() -> None:
    """TPC-H SF1 on Parquet files, beside DuckDB on the same files and on its own tables."""
    tables = Tables("parquet")
    with (
        Contender("hive", tables.for_hive()) as ours,
        Contender("duckdb", tables.for_duckdb()) as duckdb,
        Contender("duckdb", tables.for_duckdb("TABLE")) as in_memory,
    ):
        runners = {
            "First run": ours.first_run,
            "Cached": ours.run,
            "DuckDB": duckdb.run,
            "DuckDB in memory": in_memory.run,
        }
        ratios = [("First run", "DuckDB"), ("Cached", "DuckDB"), ("Cached", "DuckDB in memory")]
        _race("TPC-H SF1 on Parquet", runners, ratios, rounds=3)


def text() -> None:
    """TPC-H SF1 on Hive's text files, beside DuckDB on the same files."""
    tables = Tables("tbl")
    with Contender("hive", tables.for_hive()) as ours, Contender("duckdb", tables.for_duckdb()) as duckdb:
        runners = {"First run": ours.first_run, "Cached": ours.run, "DuckDB": duckdb.run}
        _race("TPC-H SF1 on text", runners, [("First run", "DuckDB"), ("Cached", "DuckDB")], rounds=1)


def spark() -> None:
    """TPC-H SF1 on Parquet files, beside Spark in local mode once its JVM is warm."""
    tables = Tables("parquet")
    setup = [*tables.for_spark(), queries()[2]]
    with Contender("hive", tables.for_hive()) as ours, Contender("spark", setup, python_with("spark")) as peer:
        _race(
            "TPC-H SF1 beside Spark",
            {"First run": ours.first_run, "Spark": peer.run},
            [("First run", "Spark")],
            rounds=1,
        )
