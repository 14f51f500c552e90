"""Generated expressions and queries, checked without Hive. `tests.oracle.compare` runs them against it."""

import re

import pytest

from tests.oracle.comparing import answers, compared
from tests.oracle.generating.expressions import Expressions, select
from tests.oracle.generating.queries import Queries
from tests.oracle.generating.values import COLUMNS, ROWS, literal_of
from tests.oracle.reference_hive import Answer
from tests.oracle.replay import product
from tests.tunings import ALL_LARGE, ALL_SPILLED

PRIMITIVE_COLUMN = re.compile("|".join(rf"\b{name}\b" for name in COLUMNS if "<" not in COLUMNS[name][0]))


@pytest.fixture
def execute():
    """Gives an answer for a result or a HiveError, and lets any other exception fail the test."""
    with product() as running:
        yield running


def as_compared(printed, type_):
    """A constant DECIMAL prints without its trailing zeros, and its type may be narrower."""
    return re.sub(r"\.0+\b|(\.\d*[1-9])0+\b", r"\1", printed) if "decimal" in type_ else printed


def test_a_folded_expression_equals_the_same_one_on_columns(execute, tmp_path):
    generator, checked = Expressions(1, tmp_path, execute), 0
    for number in range(600):
        generator.build_on(expression := generator.make())
        place, rows = number % ROWS, expression.answer.rows
        row = generator.rows[place]
        constant = PRIMITIVE_COLUMN.sub(lambda name, row=row: literal_of(name[0], row[name[0]]), expression.sql)
        # Hive's masks heed only constant options, it orders a constant map's keys in another way, and it refuses
        # an interval of a constant NULL.
        if len(rows) != ROWS or constant == expression.sql or re.search(r"mask|map\(|INTERVAL \(CAST\(NULL", constant):
            continue
        folded = execute(select([constant]))
        assert folded.error is None, constant
        if expression.type.startswith("decimal(38") and folded.schema != expression.answer.schema:
            continue  # A constant counts only the digits that it has, which leaves room for more after the point.
        assert as_compared(folded.rows[place], expression.type) == as_compared(rows[place], expression.type), constant
        checked += 1
    assert checked > 250


def test_the_paths_for_large_inputs_change_no_answer(tmp_path, tune):
    def all_answers(seed):
        with product() as execute:
            expressions, queries = Expressions(seed, tmp_path, execute), Queries(seed)
            made = [expressions.make() for _ in range(600)]
            for statement in queries.setup:
                execute(statement)
            asked = [queries.make() for _ in range(40)]
            answered = [(each.sql, execute(each.sql), each.is_ordered) for each in asked]
            return [(each.sql, each.answer, True) for each in made] + answered

    as_shipped = all_answers(2)
    tune(**ALL_LARGE)
    for (sql, answer, is_ordered), (_, expected, _) in zip(all_answers(2), as_shipped, strict=True):
        assert compared(answer, expected, ordered=is_ordered) is None, sql


def test_spilling_changes_no_answer(execute, tune):
    generator = Queries(4)
    for statement in generator.setup:
        assert execute(statement).error is None
    queries = [generator.make() for _ in range(60)]
    in_memory = [execute(query.sql) for query in queries]
    tune(**ALL_SPILLED)
    for query, answer in zip(queries, in_memory, strict=True):
        assert compared(execute(query.sql), answer, ordered=query.is_ordered) is None, query.sql


def test_a_query_gives_the_same_rows_on_several_reducers_without_map_joins(execute):
    generator = Queries(1)
    for statement in generator.setup:
        assert execute(statement).error is None
    queries = [generator.make() for _ in range(60)]
    usual = [execute(query.sql) for query in queries]
    execute("SET mapreduce.job.reduces=3; SET hive.auto.convert.join=false; SET hive.optimize.ppd=false")
    for query, answer in zip(queries, usual, strict=True):
        assert answer.error is None, query.sql
        assert compared(execute(query.sql), answer, ordered=query.is_ordered) is None, query.sql


def test_a_failing_batch_is_halved_down_to_its_cause(execute, tmp_path):
    generator = Expressions(3, tmp_path, execute)
    batch = [generator.make() for _ in range(30)]
    assert any(expression.answer.error for expression in batch)
    for expression, answer in zip(batch, answers(batch, execute), strict=True):
        assert compared(expression.answer, answer) is None


def test_answers_are_compared_by_error_type_and_value():
    one = Answer(["1"], [["e0", "int"]])
    others = [Answer(error="no"), Answer(["1"], [["e0", "bigint"]]), Answer(["2"], one.schema)]
    respects = [compared(one, other)[0] for other in others]
    assert respects == ["only Hive refuses", "type", "value"]
