"""Hive's own faults, which it shows by dying, or by answering otherwise when asked the same in another way."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tests.oracle.generating.expressions import TABLE, Expression, select
from tests.oracle.generating.queries import Query, Source
from tests.oracle.reference_hive import Answer
from tests.oracle.replay import Execute

# Words from each fault's row.
CRASH = "A Java exception"
NEIGHBOURS = "Other expressions in the same SELECT"
OPTIMIZER = "A rewrite by the optimizer"
LAZY_VALUES = "A value read from a text table"
INNER_QUERIES = "A query or a join inside another"
NARROW_AVERAGE = "A window's `avg` of a DECIMAL"
SPLIT_CONDITION = "The splitting of an outer join's ON"
UNCONVERTED_TEXT = "`<=>` of a number or a date and a string"
LATE_CONSTANT = "An element of a constant array or map"
COST_BASED = "The cost-based optimizer of 3.1 and 4"
VECTORIZED = "Vectorized execution"
ROWS = (
    VECTORIZED,
    COST_BASED,
    LATE_CONSTANT,
    UNCONVERTED_TEXT,
    NARROW_AVERAGE,
    SPLIT_CONDITION,
    CRASH,
    NEIGHBOURS,
    OPTIMIZER,
    LAZY_VALUES,
    INNER_QUERIES,
)

# Only those that are not meant as a refusal. Hive refuses a bad argument with other exceptions.
_CRASH = re.compile(
    r"(NullPointer|ClassCast|IndexOutOfBounds|NegativeArraySize)Exception"
    r"|Hive (2 I|i)nternal error|AssertionError|Decimal precision out of allowed range"
)
_CBO = "hive.cbo.enable"
_REWRITES = (
    "hive.optimize.constant.propagation",
    "hive.optimize.ppd",
    "hive.optimize.reducededuplication",
    "hive.auto.convert.join",
    "hive.merge.nway.joins",
)
_ORC_COPY = f"{TABLE}_as_orc"
_VECTORIZED = "hive.vectorized.execution.enabled"


class Retelling(NamedTuple):
    """Hive's answer to a statement that means the same, and the fault that this way of asking avoids."""

    row: str
    answer: Answer


def set_up(hive: Execute) -> None:
    """Make the copy in ORC row by row: the vectorized reader takes an empty array in a text file for one element."""
    (before,) = hive(f"SET {_VECTORIZED}").rows
    copy = f"CREATE TABLE {_ORC_COPY} STORED AS ORC AS SELECT * FROM {TABLE}"
    for statement in f"SET {_VECTORIZED}=false", copy, f"SET {before}":
        assert not (error := hive(statement).error), error


def is_crash(answer: Answer) -> bool:
    return bool(_CRASH.search(answer.error or ""))


def retold_call(call: Expression, hives: Answer, hive: Execute) -> Iterator[Retelling]:
    yield Retelling(NEIGHBOURS, hive(select([call.sql])))
    yield Retelling(OPTIMIZER, _unoptimized(select([call.sql]), hive))
    yield from _without_cost_based_optimizer(select([call.sql]), hive)
    if elements := {operand.sql for operand in call.operands if operand.is_constant and "[" in operand.sql}:
        pattern = "|".join(map(re.escape, elements))
        yield Retelling(LATE_CONSTANT, hive(select([re.sub(pattern, r"if(rand() < 2, \g<0>, NULL)", call.sql)])))
    # A table's format cannot account for a type, or for a refusal on purpose.
    if is_crash(hives) or hives.schema == call.answer.schema:
        yield Retelling(LAZY_VALUES, hive(select([call.sql], _ORC_COPY)))


def retold_query(query: Query, hives: Answer, hive: Execute) -> Iterator[Retelling]:
    yield Retelling(OPTIMIZER, _unoptimized(query.sql, hive))
    yield from _without_cost_based_optimizer(query.sql, hive)
    if hive(f"SET {_VECTORIZED}").rows == [f"{_VECTORIZED}=true"]:
        yield Retelling(VECTORIZED, _with_settings_off(query.sql, hive, _VECTORIZED))
    if (widened := _with_wide_averages(query.sql, hives)) != query.sql:
        yield Retelling(NARROW_AVERAGE, hive(widened))
    if query.outer_join_conditions:
        yield Retelling(SPLIT_CONDITION, _unoptimized(_with_whole_conditions(query), hive))
    if query.text_beside_numbers:
        sql = query.sql
        for text in query.text_beside_numbers:
            sql = sql.replace(f" ON {text} <=> ", f" ON CAST({text} AS double) <=> ")
        yield Retelling(UNCONVERTED_TEXT, hive(sql))
    with _stored("part", [part.sql for part in query.parts], hive) as tables:

        def on_stored_parts(text: str) -> str:
            for part, table in zip(query.parts, tables, strict=True):
                text = text.replace(part.sql, f"SELECT * FROM {table}")
            return text

        sql, join = on_stored_parts(query.sql), query.first_join
        answers = [_unoptimized(sql, hive)] if tables else []
        if join is not None:
            answers.append(_on_stored_join(sql, join._replace(sql=on_stored_parts(join.sql)), hive))
    yield from (Retelling(INNER_QUERIES, answer) for answer in answers)


def _with_wide_averages(sql: str, hives: Answer) -> str:
    """With the argument of each window's `avg` of a DECIMAL given more digits before the point."""
    types = dict(map(tuple, hives.schema))

    def widened(item: re.Match[str]) -> str:
        argument, window, name = item.groups()
        if not (digits := re.fullmatch(r"decimal\(\d+,(\d+)\)", types.get(name, ""))):
            return item[0]
        return f"CAST(avg(CAST({argument} AS decimal(30,{int(digits[1]) - 4}))) {window} AS {types[name]}) AS {name}"

    items, *rest = sql.partition(" FROM ")
    return "".join([re.sub(r"avg\((\S+)\) (OVER \([^()]*\)) AS (c\d+)", widened, items), *rest])


def _with_whole_conditions(query: Query) -> str:
    """With each outer join's ON as one call on both sides, which Hive cannot split into keys and filters."""
    sql = query.sql
    for condition, *columns in query.outer_join_conditions:
        always = " AND ".join(f"({column} IS NULL OR {column} IS NOT NULL)" for column in columns)
        sql = sql.replace(f" ON {condition}", f" ON if({always}, {condition}, FALSE)")
    return sql


def _on_stored_join(sql: str, join: Source, hive: Execute) -> Answer:
    names = {column: column.replace(".", "_") for column, _ in join.columns}
    selected = ", ".join(f"{column} AS {name}" for column, name in names.items())
    with _stored("join", [f"SELECT {selected} FROM {join.sql}"], hive) as (table,):
        sql, renamed = sql.replace(join.sql, table), {column: f"{table}.{name}" for column, name in names.items()}
        return _unoptimized(re.sub(r"\w+\.\w+", lambda column: renamed.get(column[0], column[0]), sql), hive)


def _without_cost_based_optimizer(sql: str, hive: Execute) -> Iterator[Retelling]:
    if hive(f"SET {_CBO}").rows == [f"{_CBO}=true"]:
        yield Retelling(COST_BASED, _unoptimized(sql, hive, _CBO))


def _unoptimized(sql: str, hive: Execute, *others: str) -> Answer:
    return _with_settings_off(sql, hive, *_REWRITES, *others)


def _with_settings_off(sql: str, hive: Execute, *settings: str) -> Answer:
    for setting in settings:
        hive(f"SET {setting}=false")
    answer = hive(sql)
    for setting in settings:
        hive(f"SET {setting}=true")
    return answer


@contextmanager
def _stored(label: str, queries: Sequence[str], hive: Execute) -> Iterator[list[str]]:
    tables = [f"stored_{label}_{number}" for number in range(len(queries))]
    for table, query in zip(tables, queries, strict=True):
        hive(f"CREATE TABLE {table} STORED AS ORC AS {query}")
    yield tables
    for table in tables:
        hive(f"DROP TABLE IF EXISTS {table}")
