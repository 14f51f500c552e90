"""Whole scripts translated to and from other dialects, with what may differ. Importing this module loads sqlglot."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from hive_kernel.commands.environment import Environment
from hive_kernel.commands.settings import with_values
from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.sql import parse_statement
from hive_kernel.sql.quoting import RESERVED
from hive_kernel.sql.script import split_script
from hive_kernel.sql.translation import silencing_sqlglot

TARGETS = {"spark": "Spark SQL", "trino": "Trino", "duckdb": "DuckDB"}
SOURCES = {"mysql": "MySQL"}


class Translation(NamedTuple):
    script: str
    caveats: list[str]


class _Difference(NamedTuple):
    """What a translation leaves different, if a statement has one of these nodes."""

    dialects: tuple[str, ...]
    nodes: tuple[type[exp.Expr], ...]
    text: str


_DIFFERENCES = (
    _Difference(
        ("spark",),
        (exp.Cast, exp.Div, exp.Mod, exp.Bracket),
        "In ANSI mode, the default of Spark 4, a bad cast, a division by zero or a position past an array's end "
        "is an error. Hive gives NULL.",
    ),
    _Difference(
        tuple(TARGETS),
        (exp.Div, exp.Avg),
        "A quotient or an average of decimals may have another type, and other digits after the point.",
    ),
    _Difference(
        ("trino", "duckdb"),
        (exp.Bracket,),
        "Arrays count from 1 there, and from 0 in Hive. Check each subscript: a table's column keeps Hive's.",
    ),
    _Difference(
        ("trino", "duckdb"), (exp.Cast,), "A cast to a whole number rounds there, where Hive cuts the fraction off."
    ),
    _Difference(("trino", "duckdb"), (exp.ArraySize,), "The size of NULL is NULL there, and -1 in Hive."),
    _Difference(
        ("trino", "duckdb"),
        (exp.Substring,),
        "Position 0 of a string means the first character in Hive, but not there.",
    ),
    _Difference(
        ("trino", "duckdb"),
        (exp.Cluster, exp.Distribute, exp.Sort),
        "There are no reducers there, so the clauses that share rows among them and sort each one's are left out.",
    ),
    _Difference(
        ("trino", "duckdb"),
        (exp.Create, exp.Insert, exp.Alter, exp.LoadData),
        "Partitions, buckets, file formats, overwriting and loading work in other ways there, and may be refused.",
    ),
    _Difference(
        ("trino",),
        (exp.Predicate,),
        "Trino does not compare text with a number or a date, where Hive converts one of them.",
    ),
    _Difference(
        ("duckdb", "mysql"),
        (exp.RegexpLike, exp.RegexpExtract, exp.RegexpReplace, exp.RegexpSplit),
        "Hive's regular expressions are Java's, and some patterns mean something else in the other database.",
    ),
    _Difference(
        tuple(TARGETS),
        (exp.Greatest, exp.Least),
        "The greatest or least of some values is NULL in Hive if any of them is. There, NULLs may be skipped.",
    ),
    _Difference(
        (*TARGETS, "mysql"), (exp.Rand, exp.TableSample), "Random numbers and samples differ, even with the same seed."
    ),
    _Difference(
        ("mysql",),
        (exp.Predicate, exp.Group, exp.Distinct, exp.Order),
        "By default MySQL compares, groups and sorts text without regard to case or accents. Hive tells them apart.",
    ),
    _Difference(
        ("mysql",), (exp.Div, exp.Avg), "MySQL divides and averages whole numbers as decimals, Hive as doubles."
    ),
    _Difference(("mysql",), (exp.Cast,), "MySQL rounds in a cast to a whole number, where Hive cuts the fraction off."),
    _Difference(("mysql",), (exp.Length,), "MySQL's length counts bytes, and Hive's counts characters."),
    _Difference(
        ("mysql",),
        (exp.DateAdd, exp.DateSub),
        "Adding days or months may drop the time of day in Hive, and a month's last day moves to another's last.",
    ),
    _Difference(("mysql",), (exp.Create,), "Hive enforces no keys, and numbers no rows by itself."),
)


def to_dialect(script: str, dialect: str, environment: Environment) -> Translation:
    """Only what Hive would parse is translated, since sqlglot guesses at a typo."""
    statements, caveats = [], []
    for source in split_script(script):
        text = with_values(source.text, environment)
        try:
            parse_statement(text, environment.settings)
        except HiveError as error:
            error.within(text, source.line)
            raise
        for node in _parsed(text, "hive") if source.is_sql else [exp.Command()]:
            if isinstance(node, exp.Command):
                statements.append(re.sub(r"(?m)^", "-- ", text))
                caveats.append(f"Line {source.line} has no translation, and is kept as a comment.")
                continue
            sql, remarks = _written(node, dialect, dialect)
            statements.append(f"{sql};")
            caveats += remarks
            if names := sorted({call.name.lower() for call in node.find_all(exp.Anonymous)}):
                caveats.append(f"Copied as they are, so check that {TARGETS[dialect]} has them: {', '.join(names)}.")
    return Translation("\n\n".join(statements), list(dict.fromkeys(caveats)))


def from_dialect(script: str, dialect: str, environment: Environment) -> Translation:
    statements, caveats = [], []
    for number, node in enumerate(_parsed(script, dialect), 1):
        sql, remarks = _written(node, "hive", dialect)
        statements.append(f"{sql};")
        caveats += remarks
        if names := sorted({name for name in _called(node) if environment.functions.find(name) is None}):
            caveats.append(f"Hive has no function {' or '.join(names)}.")
        try:
            parse_statement(sql, environment.settings)
        except HiveError as error:
            caveats.append(f"Statement {number} is not yet HiveQL: {error.message}")
    return Translation("\n\n".join(statements), list(dict.fromkeys(caveats)))


def _parsed(script: str, dialect: str) -> list[exp.Expr]:
    try:
        with silencing_sqlglot():
            nodes = sqlglot.parse(script, read=dialect)
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        reason = str(error).partition("\n")[0]
        raise UnsupportedError(f"sqlglot, which translates, cannot read this as {dialect}: {reason}") from None
    return [node for node in nodes if node and not isinstance(node, exp.Semicolon)]


def _written(node: exp.Expr, dialect: str, other: str) -> tuple[str, list[str]]:
    """The statement in `dialect`, and what may differ between Hive and `other`."""
    remarks = [each.text for each in _DIFFERENCES if other in each.dialects and node.find(*each.nodes)]
    with silencing_sqlglot():
        try:
            return node.sql(dialect, pretty=True, unsupported_level=sqlglot.ErrorLevel.RAISE), remarks
        except sqlglot.UnsupportedError as error:
            remarks += [f"Not translated exactly: {reason}" for reason in str(error).split("\n\n")]
            return node.sql(dialect, pretty=True, unsupported_level=sqlglot.ErrorLevel.IGNORE), remarks


def _called(node: exp.Expr) -> Iterator[str]:
    """The functions that the statement calls once it is HiveQL."""
    for call in node.find_all(exp.Func):
        written = re.match(r"(\w+)\(", call.sql("hive", unsupported_level=sqlglot.ErrorLevel.IGNORE))
        if written and written[1].upper() not in RESERVED:
            yield written[1].lower()
