"""TPC-H on Parquet and on text files, beside DuckDB and Spark; and its memory at ten times the size."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from benchmarks.contenders import Contender, Run, python_with
from benchmarks.measuring import Ratio, interleaved, megabytes, milliseconds, print_table, race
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


def memory() -> None:
    """Scans of lineitem at SF1 and SF10, in a process that is denied more than 2 GB."""
    scans = {
        "Q1": queries()[0],
        "Q6": queries()[5],
        "Every column of a few rows": "SELECT * FROM lineitem WHERE l_partkey = 5",
        "Count distinct, in groups": "SELECT l_shipmode, count(DISTINCT l_shipdate) FROM lineitem GROUP BY l_shipmode",
        "A sum for each supplier": "SELECT l_suppkey, sum(l_quantity) FROM lineitem GROUP BY l_suppkey",
    }

    def rows() -> Iterator[list[object]]:
        for label, query in scans.items():
            runs = []
            for scale in 1, 10:
                setup = Tables("parquet", scale, ["lineitem"]).for_hive()
                with Contender("hive", setup, BENCHMARK_MEMORY_CAP="2000000000") as ours:
                    runs.append(interleaved({"ours": partial(ours.first_run, query)}, 3)["ours"])
            small, large = runs
            yield [
                label,
                milliseconds(small.seconds),
                milliseconds(large.seconds),
                large.seconds / small.seconds,
                megabytes(large),
            ]

    print_table("Scaling", ["Query", "SF1", "SF10", "Growth", "Peak at SF10"], rows())
