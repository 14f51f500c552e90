"""Eight queries such as a course teaches, on five million rows of Parquet, beside DuckDB on the same files."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from benchmarks import events
from benchmarks.contenders import Contender, Run
from benchmarks.measuring import race

ROWS = 5_000_000
QUERIES = {
    "Filter and count": "SELECT count(*) FROM events WHERE city = 'city 7' AND quantity > 5",
    "Group": "SELECT city, count(*), avg(price) FROM events GROUP BY city ORDER BY city NULLS FIRST",
    "Top ten": "SELECT id, city, price FROM events ORDER BY price DESC, id LIMIT 10",
    "Totals by month": """
        SELECT year(sold) AS y, month(sold) AS m, sum(amount) FROM events
        GROUP BY year(sold), month(sold) ORDER BY y, m""",
    "Join and group": """
        SELECT a.tier, sum(e.amount) AS total FROM events e JOIN accounts a ON e.account = a.account
        GROUP BY a.tier ORDER BY total DESC""",
    "Count distinct": "SELECT quantity, count(DISTINCT city) FROM events GROUP BY quantity ORDER BY quantity",
    "CASE and HAVING": """
        SELECT city, sum(CASE WHEN price > 500 THEN quantity ELSE 0 END) AS dear FROM events
        WHERE sold >= DATE '2023-01-01' GROUP BY city HAVING count(*) > 100 ORDER BY city NULLS FIRST""",
    "Rank in groups": """
        SELECT city, id, place FROM (
            SELECT city, id, row_number() OVER (PARTITION BY city ORDER BY price DESC, id) AS place FROM events
        ) t WHERE place <= 3 ORDER BY city NULLS FIRST, place""",
}


def _in_new_process(engine: str, setup: Sequence[str], query: str) -> Run:
    """The process's start and the tables' definitions are not counted."""
    with Contender(engine, setup) as contender:
        return contender.run(query)


def main() -> None:
    for_hive, for_duckdb = events.for_hive(ROWS), events.for_duckdb(ROWS)
    with Contender("hive", [*for_hive, *QUERIES.values()]) as ours, Contender("duckdb", for_duckdb) as duckdb:
        runners = {
            "New process": partial(_in_new_process, "hive", for_hive),
            "DuckDB, new": partial(_in_new_process, "duckdb", for_duckdb),
            "Cached": ours.run,
            "DuckDB": duckdb.run,
        }
        race("Course-style queries", QUERIES, runners, [("New process", "DuckDB, new"), ("Cached", "DuckDB")], rounds=3)
