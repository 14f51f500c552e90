"""Tables unlike TPC-H's: string and sparse keys, NULLs and skew."""

from __future__ import annotations

from pathlib import Path

import duckdb

from benchmarks.contenders import DATA

# Each column's name, Hive type, and value for row i. DuckDB's `hash` is the source of chance.
_SKEWED = "CAST(floor(pow(hash(i, {}) % 1000000 / 1e6, 3) * KEYS) AS BIGINT)"
_TABLES = {
    "events": [
        ("id", "BIGINT", "i"),
        ("account", "BIGINT", f"CASE WHEN i % 20 > 0 THEN hash({_SKEWED.format(1)}) >> 2 END"),
        ("code", "STRING", f"CASE WHEN i % 25 > 0 THEN 'c' || hex(hash({_SKEWED.format(2)})) END"),
        ("city", "STRING", "CASE WHEN i % 50 > 0 THEN 'city ' || hash(i, 3) % 40 END"),
        ("quantity", "INT", "hash(i, 4) % 9 + 1"),
        ("price", "DOUBLE", "hash(i, 5) % 100000000 / 1e5"),
        ("amount", "DECIMAL(12,2)", "hash(i, 6) % 1000000 / 100"),
        ("sold", "DATE", "DATE '2020-01-01' + CAST(hash(i, 7) % 1500 AS INT)"),
        ("logged", "STRING", "TIMESTAMP '2024-01-01' + to_seconds(CAST(hash(i, 8) % 30000000 AS BIGINT))"),
        ("url", "STRING", "'https://shop.example/' || hash(i, 9) % 5000 || '/item?id=' || hash(i, 10) % 10000000"),
        ("tags", "STRING", "'t' || hash(i, 11) % 90 || ',t' || hash(i, 12) % 70 || ',t' || hash(i, 13) % 50"),
        ("body", "STRING", "json_object('user', 'u' || i, 'item', json_object('size', i % 97, 'hot', i % 3 = 0))"),
    ],
    "accounts": [
        ("account", "BIGINT", "hash(i) >> 2"),
        ("code", "STRING", "'c' || hex(hash(i))"),
        ("tier", "INT", "i % 5"),
    ],
}


def _file(name: str, rows: int) -> Path:
    file, keys = DATA / f"events-{rows}" / name / f"{name}.parquet", rows // 10
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        values = ", ".join(f"CAST({value} AS {type_}) AS {column}" for column, type_, value in _TABLES[name])
        count = rows if name == "events" else keys
        query = f"SELECT {values.replace('KEYS', str(keys))} FROM range({count}) t(i)"
        duckdb.sql(query).write_parquet(str(file))
    return file


def for_hive(rows: int) -> list[str]:
    return [
        f"CREATE EXTERNAL TABLE {name} ({', '.join(f'{column} {type_}' for column, type_, _ in columns)})"
        f" STORED AS PARQUET LOCATION '{_file(name, rows).parent.as_uri()}'"
        for name, columns in _TABLES.items()
    ]


def for_duckdb(rows: int) -> list[str]:
    return [f"CREATE VIEW {name} AS FROM read_parquet('{_file(name, rows)}')" for name in _TABLES]
