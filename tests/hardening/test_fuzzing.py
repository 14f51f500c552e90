"""A quick, seeded share of what `python -m tests.hardening.fuzzing` does at length."""

from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hive_kernel import HiveError
from hive_kernel.commands import scripts
from hive_kernel.sql.script import split_script
from tests.hardening import calls
from tests.hardening.fuzzing import REACHES_OUT, fault_of, faults, fuzz
from tests.hardening.mutation import KEYWORDS, SYMBOLS

SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
OPENINGS = ["SELECT ", "SET ", "SET hivevar:a=", "RESET ", "USE ", "SHOW TABLES ", "DESCRIBE ", "dfs -ls ", ""]
PIECES = st.sampled_from([*SYMBOLS, " ", " -- ", "a", "1", "${hivevar:a}"]) | st.sampled_from(KEYWORDS)
SCRIPTS = st.tuples(st.sampled_from(OPENINGS), st.lists(PIECES | st.characters()).map("".join)).map("".join)


@pytest.mark.parametrize(
    "pattern", ["basics_*", "ddl_alter_*", "ddl_variables", "newer", "partition_static", "query_*"]
)
def test_mutated_statements(pattern):
    assert list(faults(pattern, seed=0, each=0.5)) == []


def test_every_function_on_the_edges_of_every_type(session):
    for statement in calls.SETUP:
        session.sql(statement)
    found = [(fault_of(query, session), query) for query in calls.queries(Random(0), 1)]
    assert [(kind, query) for kind, query in found if kind] == []


@SEEDED
@given(SCRIPTS.filter(lambda script: not REACHES_OUT.search(script)))
def test_any_text(session, script):
    assert fault_of(script, session) is None


@SEEDED
@given(st.lists(st.text("a;'\"`\\-/*\n ")))
def test_a_script_is_never_split_inside_a_string(texts):
    escaped = (text.replace("\\", "\\\\").replace("'", "\\'") for text in texts)
    statements = [f"SELECT '{text}'" for text in escaped]
    assert [source.text for source in split_script("; -- it's; done\n".join(statements))] == statements


@pytest.mark.parametrize(("failure", "kind"), [(KeyError(), "KeyError"), (HiveError("late"), "changed")])
def test_the_fuzzer_notices_a_fault(monkeypatch, failure, kind):
    def fail(*_):
        raise failure

    monkeypatch.setattr(scripts, "is_interrupt_pending", fail)
    [fault] = fuzz(["CREATE TABLE t AS SELECT 1 AS n"], Random(0), 0)
    assert fault.kind.startswith(kind)


@pytest.mark.parametrize(
    "script", ["SHOW FUNCTIONS 'a{99999999999}'", "SHOW FUNCTIONS '[[a]'", "SELECT _unicode_escape 0x5C7564383030"]
)
def test_what_once_ended_in_a_traceback(session, script):
    assert fault_of(script, session) is None
