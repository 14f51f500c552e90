"""What is timed. Most statements store their rows as Parquet files under the folder OUT, where they are checked."""

from __future__ import annotations

from typing import NamedTuple

from benchmarks.memory.tables import COLUMNS


class Statement(NamedTuple):
    hive: str
    duckdb: str
    # What is compared of each stored row. Nothing is stored if this is empty, and then the results are compared.
    checked: str = ""


def _stored(query: str, checked: str = "*") -> Statement:
    return Statement(f"CREATE TABLE o STORED AS PARQUET LOCATION 'file://OUT' AS {query}", _copy(query), checked)


def _shown(query: str) -> Statement:
    return Statement(query, query)


def _copy(query: str, name: str = "rows", options: str = "") -> str:
    return f"COPY ({query}) TO 'OUT/{name}' (FORMAT parquet{options})"


def _table(name: str, layout: str = "", without: str = "") -> str:
    columns = ", ".join(f"{column} {type_}" for column, type_, _ in COLUMNS["events"] if column != without)
    return f"CREATE TABLE {name} ({columns}) {layout} STORED AS PARQUET LOCATION 'file://OUT/{name}'"


_BUT_CITY = "id, account, code, quantity, amount, logged, url"
_EVENT = f"{_BUT_CITY}, city"
_HALVES = [f"WHERE quantity {test} 5" for test in ("<", ">=")]

STATEMENTS = {
    "copy": _stored("SELECT * FROM events"),
    "partitions": Statement(
        f"SET hive.exec.dynamic.partition.mode=nonstrict; {_table('o', 'PARTITIONED BY (city STRING)', 'city')};"
        f"INSERT INTO o PARTITION (city) SELECT {_EVENT} FROM events",
        _copy("FROM events", options=", PARTITION_BY city"),
        _EVENT,
    ),
    "buckets": Statement(
        f"{_table('o', 'CLUSTERED BY (id) INTO 16 BUCKETS')}; INSERT INTO o SELECT * FROM events",
        _copy("SELECT *, id % 16 AS bucket FROM events", options=", PARTITION_BY bucket"),
        _EVENT,
    ),
    "multi-insert": Statement(
        f"{_table('a')}; {_table('b')};"
        f"FROM events INSERT INTO a SELECT * {_HALVES[0]} INSERT INTO b SELECT * {_HALVES[1]}",
        f"{_copy(f'FROM events {_HALVES[0]}', 'a')}; {_copy(f'FROM events {_HALVES[1]}', 'b')}",
        _EVENT,
    ),
    "gzip-limit": _shown("SELECT * FROM packed LIMIT 5"),
    "gzip-copy": _stored("SELECT * FROM packed"),
    "few-groups": _shown("SELECT city, count(*), sum(amount) FROM events GROUP BY city ORDER BY city"),
    "sort": _stored("SELECT * FROM events ORDER BY logged, id", f"row_number() OVER (), {_EVENT}"),
    "sort-reversed": _stored("SELECT * FROM events ORDER BY id DESC", f"row_number() OVER (), {_EVENT}"),
    "latest": _stored(
        f"SELECT {_EVENT} FROM (SELECT *, row_number() OVER (PARTITION BY account ORDER BY logged DESC, id) AS n"
        " FROM events) ranked WHERE n = 1"
    ),
    "window": _stored("SELECT *, sum(amount) OVER (PARTITION BY account ORDER BY id) AS so_far FROM events"),
    "distinct": _stored("SELECT DISTINCT account, city, logged, url FROM events"),
    "groups": _stored("SELECT url, count(*) AS n, sum(amount) AS total, max(logged) AS seen FROM events GROUP BY url"),
    "count-distinct": _shown("SELECT city, count(DISTINCT code) FROM events GROUP BY city ORDER BY city"),
    "except": _stored("SELECT code FROM events EXCEPT SELECT receipt FROM payments"),
    "join": _stored("SELECT e.*, p.payer FROM events e JOIN payments p ON e.id = p.event"),
    "outer-join": _stored("SELECT e.*, p.payer FROM events e FULL JOIN payments p ON e.code = p.receipt"),
}
