"""Random queries agree with DuckDB, whatever the chunks, the join order and the optimiser's settings."""

import random

import duckdb
import pytest

from hive_kernel.executor import scan
from tests.queries.random_queries import COLUMNS, TABLES, Queries, random_inserts
from tests.tunings import ALL_LARGE

QUERIES_A_SEED = 40
SETTINGS = {
    "hive.auto.convert.join": ["true", "false"],
    "hive.auto.convert.join.noconditionaltask": ["true", "false"],
    "hive.cbo.enable": ["true", "false"],
    "hive.fetch.task.conversion": ["none", "minimal", "more"],
    "hive.groupby.skewindata": ["true", "false"],
    "hive.mapjoin.smalltable.filesize": ["1", "25000000"],
    "hive.optimize.ppd": ["true", "false"],
    "hive.optimize.reducededuplication": ["true", "false"],
    "hive.optimize.skewjoin": ["true", "false"],
    "mapreduce.job.reduces": ["-1", "3"],
}


@pytest.fixture
def as_if_large(monkeypatch, tune):
    """A batch for each file, joins ordered by estimates, runtime filters, and few pairs to a batch."""
    tune(**ALL_LARGE | {"batch_rows": 2, "join_pairs_per_batch": 7})
    monkeypatch.setattr(scan, "_MAX_USEFUL_SELECTIVITY", 1)


def cases(session, seed):
    """Each query, with the lines that DuckDB gives for it on the same tables."""
    duck = duckdb.connect()
    duck.sql("SET threads=1")
    for statement in [*(f"CREATE TABLE {name} ({COLUMNS})" for name in TABLES), *random_inserts(random.Random(seed))]:
        session.sql(statement)
        duck.sql(statement)
    queries = Queries(seed)
    for query in (queries.query() for _ in range(QUERIES_A_SEED)):
        lines = ("\t".join("NULL" if cell is None else str(cell) for cell in row) for row in duck.sql(query).fetchall())
        yield query, sorted(lines)


@pytest.mark.parametrize("seed", range(3))
def test_small_tables(session, rows, seed):
    for query, expected in cases(session, seed):
        assert sorted(rows(query)) == expected, query


@pytest.mark.parametrize("seed", range(3, 6))
def test_the_paths_that_large_tables_take(session, rows, seed, as_if_large):
    for query, expected in cases(session, seed):
        assert sorted(rows(query)) == expected, query


@pytest.mark.parametrize("seed", range(6, 9))
def test_no_optimiser_setting_changes_the_rows(session, rows, seed):
    rng = random.Random(seed)
    for query, expected in cases(session, seed):
        settings = "".join(f"SET {name}={rng.choice(values)};" for name, values in SETTINGS.items())
        assert sorted(rows(settings + query)) == expected, settings + query
        analyzed = session.sql(f"EXPLAIN ANALYZE {query}").stages.operators()
        assert {operator.counted.rows for operator in analyzed if operator.name == "ListSink"} == {len(expected)}
