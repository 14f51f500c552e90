"""On random queries and settings, the counts of EXPLAIN ANALYZE add up from one job to the next."""

import random

import pytest

from tests.queries.random_queries import COLUMNS, TABLES, Queries, random_inserts
from tests.queries.test_second_opinion import SETTINGS

CHOICES = {**SETTINGS, "hive.skewjoin.key": ["2", "4"], "hive.auto.convert.join": ["false", "false", "true"]}


def written_by(stages):
    operators = [each for stage in stages if stage.is_expected for each in stage.operators()]
    return sum(each.counted.rows for each in operators if each.name == "File Output Operator")


@pytest.mark.parametrize("seed", range(3))
def test_a_job_reads_what_was_written_and_deals_what_it_sends(session, seed):
    chance, queries = random.Random(seed), Queries(seed)
    for statement in [*(f"CREATE TABLE {name} ({COLUMNS})" for name in TABLES), *random_inserts(chance)]:
        session.sql(statement)
    for _ in range(40):
        settings = "".join(f"SET {name}={chance.choice(values)};" for name, values in CHOICES.items())
        script = f"{settings} EXPLAIN ANALYZE {queries.query()}"
        for operator in session.sql(script).stages.expected().operators():
            if loads := operator.counted.loads:
                assert sum(loads.rows_by_reducer) + loads.rows_set_aside == operator.counted.rows, script
            reads_results = any(each.rows is operator.rows for stage in operator.reads for each in stage.operators())
            if reads_results:
                assert operator.counted.rows == written_by(operator.reads), script
