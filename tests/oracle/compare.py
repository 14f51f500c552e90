"""Run generated expressions and queries on the product and on real Hive, and print how they differ.

python -m tests.oracle.compare --seed 1 --expressions 2000 --queries 50
python -m tests.oracle.compare --hive 4 --sweep 'index|date_.*'
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple

from hive_kernel import UnsupportedError
from tests.oracle.attributing import faults, row_for_call, row_for_query
from tests.oracle.comparing import Respect, answers, compared, differing_rows
from tests.oracle.generating.combinations import combinations
from tests.oracle.generating.expressions import Expression, Expressions
from tests.oracle.generating.queries import Queries, Query
from tests.oracle.reference_hive import Answer, add_hive_option
from tests.oracle.replay import TIMEZONE, Engine, Execute, product, reference

BATCH = 40
EXPRESSIONS_A_TABLE = 2000
QUERIES_A_TABLE = 50


class Difference(NamedTuple):
    row: str | None  # of docs/differences.md, where one accounts for it
    kind: str
    sql: str
    detail: str


class Engines(NamedTuple):
    """The product and what it is compared with, as one version of Hive."""

    other: Engine
    hive: str


def expression_differences(seed: int, count: int, engines: Engines, tally: Counter[str]) -> Iterator[Difference]:
    with _on_awkward_table(seed, engines) as (generator, hive):
        yield from _call_differences((generator.make() for _ in range(count)), generator, hive, tally)


def combination_differences(seed: int, names: str, engines: Engines, tally: Counter[str]) -> Iterator[Difference]:
    with _on_awkward_table(seed, engines) as (generator, hive):
        yield from _call_differences(combinations(generator, names), generator, hive, tally)


@contextmanager
def _on_awkward_table(seed: int, engines: Engines) -> Iterator[tuple[Expressions, Execute]]:
    with tempfile.TemporaryDirectory() as folder, product(engines.hive) as ours, engines.other(engines.hive) as hive:
        generator = Expressions(seed, Path(folder), partial(_answer_or_not_built, ours), hive("SHOW FUNCTIONS").rows)
        assert not (error := hive(generator.setup).error), error
        faults.set_up(hive)
        yield generator, hive


def _answer_or_not_built(ours: Execute, sql: str) -> Answer:
    try:
        return ours(sql)
    except UnsupportedError as error:
        return Answer(error=str(error))


def _call_differences(
    calls: Iterator[Expression], generator: Expressions, hive: Execute, tally: Counter[str]
) -> Iterator[Difference]:
    while made := list(islice(calls, BATCH)):
        accepted = [expression for expression in made if not expression.answer.error]
        refused = ([expression] for expression in made if expression.answer.error)
        for batch in filter(None, [accepted, *refused]):
            for expression, answer in zip(batch, answers(batch, hive), strict=True):
                tally[f"expressions {_outcome(answer)}"] += 1
                if found := compared(expression.answer, answer):
                    row = row_for_call(expression, answer, hive)
                    yield Difference(row, *_described(expression, answer, *found))
                # Only on what agrees to the last digit, so that a difference is the outermost call's.
                elif answer.rows == expression.answer.rows:
                    generator.build_on(expression)


def _outcome(hives: Answer) -> str:
    return "that Hive refuses" if hives.error else "that Hive answers"


def _described(expression: Expression, hives: Answer, respect: Respect, detail: str) -> tuple[str, str, str]:
    types = ", ".join(operand.type for operand in expression.operands)
    if respect == Respect.VALUE:
        row = next(iter(differing_rows(expression.answer, hives)), 0)
        detail += f" for {[operand.answer.rows[row] for operand in expression.operands]}"
    return f"{expression.name}: {respect}", expression.sql, f"({types}) {detail}"


def query_differences(seed: int, count: int, engines: Engines, tally: Counter[str]) -> Iterator[Difference]:
    with product(engines.hive) as ours, engines.other(engines.hive) as hive:

        def smallest(query: Query, label: str) -> Difference | None:
            mine, hives = ours(query.sql), hive(query.sql)
            tally[f"{label} {_outcome(hives)}"] += 1
            if not (found := compared(mine, hives, ordered=query.is_ordered)):
                return None
            if row := row_for_query(query, mine, hives, hive):
                return Difference(row, f"{query.kind} query: {found[0]}", query.sql, found[1])
            inner = next(filter(None, (smallest(part, "parts of queries") for part in query.parts)), None)
            return inner or Difference(None, f"{query.kind} query: {found[0]}", query.sql, found[1])

        generator = Queries(seed)
        for statement in generator.setup:
            assert not (error := ours(statement).error or hive(statement).error), error
        yield from filter(None, (smallest(generator.make(), "queries") for _ in range(count)))


def _differences(
    options: argparse.Namespace, engines: Engines, tally: Counter[str]
) -> Iterator[tuple[int, Difference]]:
    if options.sweep:
        yield from zip(repeat(options.seed), combination_differences(options.seed, options.sweep, engines, tally))
        return
    for search, total, share in [
        (expression_differences, options.expressions, EXPRESSIONS_A_TABLE),
        (query_differences, options.queries, QUERIES_A_TABLE),
    ]:
        for seed, done in enumerate(range(0, total, share), options.seed):
            yield from zip(repeat(seed), search(seed, min(share, total - done), engines, tally))


def _print_groups(groups: dict[str, list[tuple[int, Difference]]], shown: int) -> None:
    for title, cases in sorted(groups.items(), key=lambda group: -len(group[1])):
        print(f"{len(cases):>7,} {title}")
        for seed, found in sorted(cases, key=lambda case: len(case[1].sql))[:shown]:
            print(f"            {found.sql}\n                seed {seed}: {found.detail}")


def main(engine: Engine = reference) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=1, help="the first; each new table takes the next")
    parser.add_argument("--expressions", type=int, default=2000)
    parser.add_argument("--queries", type=int, default=50)
    parser.add_argument("--sweep", metavar="NAMES", help="instead, try every type on the functions that match this")
    parser.add_argument("--show", type=int, default=3, help="how many cases of each kind of unlisted difference")
    parser.add_argument("--show-listed", type=int, default=0, help="how many cases of each listed one")
    add_hive_option(parser)
    options = parser.parse_args()
    os.environ["TZ"] = TIMEZONE
    tally: Counter[str] = Counter()
    listed: dict[str, list[tuple[int, Difference]]] = defaultdict(list)
    unlisted: dict[str, list[tuple[int, Difference]]] = defaultdict(list)
    for seed, found in _differences(options, Engines(engine, options.hive), tally):
        (listed[found.row] if found.row else unlisted[found.kind]).append((seed, found))
    for label, count in sorted(tally.items()):
        print(f"{count:>7,} {label}")
    print(f"\nDifferences that docs/differences.md lists: {sum(map(len, listed.values())):,}")
    _print_groups(listed, options.show_listed)
    print(f"\nDifferences that it does not list: {sum(map(len, unlisted.values())):,}")
    _print_groups(unlisted, options.show)
    return bool(unlisted)


if __name__ == "__main__":
    sys.exit(main())
