"""On random queries and settings: the rows shown add up to the counts, and a traced row's sources reproduce it."""

import random
import re

import duckdb
import numpy as np
import pandas as pd
import pytest

from tests.planner.test_conservation import CHOICES
from tests.queries.random_queries import COLUMNS, TABLES, Queries, random_inserts

SETTINGS = {
    **CHOICES,
    "hive.map.aggr": ["true", "true", "false"],
    "tez.grouping.max-size": ["9", "30", "1073741824"],
    "tez.grouping.min-size": ["1"],
    "mapreduce.input.fileinputformat.split.maxsize": ["9", "30", "256000000"],
}
ENGINES = [
    "SET hive.execution.engine=mr",
    "SET hive.execution.engine=tez",
    "SET hive.execution.engine=tez; SET hive.auto.convert.join.noconditionaltask.size=100",
]
ENDINGS = [
    "SELECT * FROM ({}) q",
    "SELECT * FROM ({}) q",
    "SELECT k, rank() OVER (PARTITION BY s ORDER BY v NULLS FIRST) AS v, s FROM ({}) q",
    "SELECT * FROM ({}) q ORDER BY k NULLS FIRST, v NULLS FIRST, s NULLS FIRST LIMIT 2",
    "SELECT count(*) AS k, max(v) AS v, min(s) AS s FROM ({}) q",
]


def analyzed(session, seed, count):
    chance, queries = random.Random(seed), Queries(seed)
    session.sql(ENGINES[seed % len(ENGINES)])
    for statement in [*(f"CREATE TABLE {name} ({COLUMNS})" for name in TABLES), *random_inserts(chance)]:
        session.sql(statement)
    for _ in range(count):
        query = chance.choice(ENDINGS).format(queries.query())
        chosen = {name: chance.choice(values) for name, values in SETTINGS.items()}
        if "GROUPING SETS" in query:
            chosen["hive.map.aggr"] = "true"
        settings = "".join(f"SET {name}={value};" for name, value in chosen.items())
        yield query, settings, session.sql(f"{settings} EXPLAIN ANALYZE {query}")


def tuples(frame):
    return [tuple(None if cell is pd.NA else cell for cell in row) for row in frame.itertuples(index=False)]


def result_of(plan):
    return plan.rows_at("ListSink").drop(columns="_added")


@pytest.mark.parametrize("seed", range(3))
def test_the_rows_shown_add_up_to_the_counts(session, seed):
    for query, settings, plan in analyzed(session, seed, 15):
        script, wiring = settings + query, plan.diagnosis.profile.wiring
        assert sorted(map(repr, tuples(result_of(plan)))) == sorted(map(repr, tuples(session.sql(query).to_pandas())))
        for operator in wiring.operators:
            leaving = plan.diagnosis.profile.leaving(operator)
            by_task = operator.counted.rows_by_task
            assert np.bincount(leaving.tasks, minlength=len(by_task)).tolist() == by_task, script
            assert sum(by_task) == operator.counted.rows, script
            for feed in wiring.feeds[operator]:
                entering, sent = plan.diagnosis.profile.entering(operator, feed), feed.sender.counted
                assert len(entering.numbers) == sent.rows, script
                if feed.edge and sent.loads and not sent.loads.rows_set_aside:
                    loads = sent.loads.rows_by_reducer
                    assert np.bincount(entering.tasks, minlength=len(loads)).tolist() == loads, script
                if operator.name == "Filter Operator":
                    assert sent.rows - entering.is_marked.sum() == operator.counted.rows, script


def on_sources_alone(query, plan, traced):
    """The query's rows in DuckDB, where each use of a table has only the rows that the trace lit in it."""
    duck, lit = duckdb.connect(), {}
    for operator in (each for each in plan.diagnosis.profile.wiring.operators if each.scan):
        rows = traced.rows_at(operator, neighbours=True)
        lit.setdefault(operator.scan.alias, {}).update(
            zip(rows.index.get_level_values("row"), tuples(rows), strict=True)
        )
    for alias in re.findall(r"\b[abc] (t\d+)", query):
        duck.sql(f"CREATE TABLE {alias} ({COLUMNS})")
        for row in lit.get(alias, {}).values():
            duck.execute(f"INSERT INTO {alias} VALUES (?, ?, ?)", row)
    return duck.sql(re.sub(r"\b[abc] (t\d+)", r"\1", query).removesuffix("LIMIT 2")).fetchall()


@pytest.mark.parametrize("seed", range(3, 6))
def test_the_sources_of_a_row_reproduce_it(session, seed):
    tried = 0
    for query, settings, plan in analyzed(session, seed, 20):
        if "NOT IN (SELECT max" in query:  # The list's rows only rule rows out, but without them its max is NULL.
            continue
        result = result_of(plan)
        for number, row in list(zip(result.index.get_level_values("row"), tuples(result), strict=True))[-2:]:
            assert row in on_sources_alone(query, plan, plan.trace("ListSink", number)), settings + query
            tried += 1
    assert tried > 10


@pytest.mark.parametrize("seed", range(6, 9))
def test_an_input_row_reaches_the_rows_that_it_made_or_is_lost_for_a_reason(session, seed):
    for query, settings, plan in analyzed(session, seed, 12):
        profile = plan.diagnosis.profile
        end = profile.wiring.operators[plan.operators().query("operator == 'ListSink'").index[0]]
        for scan in (each for each in profile.wiring.operators if each.scan and each.counted.rows):
            trace = profile.trace(scan, 0)
            assert end in trace.rows or trace.losses, settings + query
            for number in trace.rows.get(end, ())[:1]:
                assert 0 in profile.trace(end, number).rows[scan], settings + query
