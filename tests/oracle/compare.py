"""Run generated expressions and queries on the product and on real Hive, and print how they differ.

python -m tests.oracle.compare --seed 1 --expressions 2000 --queries 50
"""

from __future__ import annotations

import argparse
import os
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.oracle.generating.departures import departure_of, is_crash
from tests.oracle.generating.expressions import Expression, Expressions, select
from tests.oracle.generating.queries import Queries, Query
from tests.oracle.reference_hive import Answer
from tests.oracle.replay import TIMEZONE, Engine, Execute, difference, product, reference

ERROR_CODE = re.compile(r"\[Error \d+\]")
BATCH = 40
EXPRESSIONS_A_TABLE = 2000
QUERIES_A_TABLE = 50


class Difference(NamedTuple):
    kind: str
    sql: str
    detail: str


def compared(sql: str, ours: Answer, hives: Answer, *, ordered: bool) -> tuple[str, str] | None:
    """In what respect two answers differ, and how."""
    if ours.error and hives.error:
        code = ERROR_CODE.search(hives.error)
        is_same = code is None or code[0] in ours.error
        return None if is_same else ("error code", f"wanted {hives.error[:160]!r}, got {ours.error[:60]!r}")
    if ours.error or hives.error:
        error = " ".join((ours.error or hives.error or "").split())
        return "only we refuse" if ours.error else "only Hive refuses", error[:240]
    if ours.schema != hives.schema:
        return "type", f"wanted {hives.schema}, got {ours.schema}"
    step = {"sql": sql, "expect": "ordered" if ordered else "unordered", "rows": hives.rows}
    return ("value", fault) if (fault := difference(step, ours)) else None


def answers(expressions: Sequence[Expression], hive: Execute) -> list[Answer]:
    """Hive's answer to each, from one SELECT that is halved where it fails or a value holds a tab."""
    answer = hive(select([expression.sql for expression in expressions]))
    if len(expressions) == 1:
        return [answer]
    rows = [row.split("\t") for row in answer.rows]
    if answer.error or any(len(row) != len(expressions) for row in rows):
        half = len(expressions) // 2
        return answers(expressions[:half], hive) + answers(expressions[half:], hive)
    return [Answer([row[place] for row in rows], [["e0", type_]]) for place, (_, type_) in enumerate(answer.schema)]


def expression_differences(seed: int, count: int, engine: Engine, tally: Counter[str]) -> Iterator[Difference]:
    with tempfile.TemporaryDirectory() as folder, product() as ours, engine() as hive:
        generator = Expressions(seed, Path(folder), ours, hive("SHOW FUNCTIONS").rows)
        hive(generator.setup)
        while count:
            accepted: list[Expression] = []
            refused: list[Expression] = []
            while count and len(accepted) < BATCH:
                if row := departure_of(expression := generator.make()):
                    tally[f"steered clear of: {row}"] += 1
                else:
                    (refused if expression.answer.error else accepted).append(expression)
                    count -= 1
            for batch in filter(None, [accepted, *([expression] for expression in refused)]):
                for expression, answer in zip(batch, answers(batch, hive), strict=True):
                    tally[f"expressions {_outcome(answer)}"] += 1
                    if is_crash(answer):
                        continue
                    if found := compared(expression.sql, expression.answer, answer, ordered=True):
                        yield _described(expression, answer, *found)
                    # Only on what agrees to the last digit, so that a difference is the outermost call's.
                    elif answer.rows == expression.answer.rows:
                        generator.build_on(expression)


def _outcome(hives: Answer) -> str:
    if is_crash(hives):
        return "that crash Hive, not compared"
    return "that Hive refuses" if hives.error else "that Hive answers"


def _described(expression: Expression, hives: Answer, respect: str, detail: str) -> Difference:
    types = ", ".join(operand.type for operand in expression.operands)
    if respect == "value":
        pairs = enumerate(zip(hives.rows, expression.answer.rows, strict=False))
        row = next((row for row, (wanted, got) in pairs if f"wanted {wanted!r}, got {got!r}" == detail), 0)
        detail += f" for {[operand.answer.rows[row] for operand in expression.operands]}"
    return Difference(f"{expression.name}: {respect}", expression.sql, f"({types}) {detail}")


def query_differences(seed: int, count: int, engine: Engine, tally: Counter[str]) -> Iterator[Difference]:
    with product() as ours, engine() as hive:

        def smallest(query: Query, label: str) -> Difference | None:
            mine, hives = ours(query.sql), hive(query.sql)
            tally[f"{label} {_outcome(hives)}"] += 1
            if is_crash(hives) or not (found := compared(query.sql, mine, hives, ordered=query.kind == "top")):
                return None
            inner = next(filter(None, (smallest(part, "parts of queries") for part in query.parts)), None)
            return inner or Difference(f"{query.kind} query: {found[0]}", query.sql, found[1])

        generator = Queries(seed)
        for statement in generator.setup:
            assert not (error := ours(statement).error or hive(statement).error), error
        yield from filter(None, (smallest(generator.make(), "queries") for _ in range(count)))


def main(engine: Engine = reference) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=1, help="the first; each new table takes the next")
    parser.add_argument("--expressions", type=int, default=2000)
    parser.add_argument("--queries", type=int, default=50)
    parser.add_argument("--show", type=int, default=3, help="how many cases of each kind")
    options = parser.parse_args()
    os.environ["TZ"] = TIMEZONE
    tally: Counter[str] = Counter()
    kinds: dict[str, list[tuple[int, Difference]]] = defaultdict(list)
    for search, total, share in [
        (expression_differences, options.expressions, EXPRESSIONS_A_TABLE),
        (query_differences, options.queries, QUERIES_A_TABLE),
    ]:
        for seed, done in enumerate(range(0, total, share), options.seed):
            for found in search(seed, min(share, total - done), engine, tally):
                kinds[found.kind].append((seed, found))
    for kind, cases in sorted(kinds.items()):
        print(f"{kind} ({len(cases)})")
        for seed, found in sorted(cases, key=lambda case: len(case[1].sql))[: options.show]:
            print(f"    {found.sql}\n        seed {seed}: {found.detail}")
    for label, count in sorted(tally.items()):
        print(f"{count:>7,} {label}")
    print(f"{sum(map(len, kinds.values())):>7,} differences, of {len(kinds)} kinds")
    return bool(kinds)


if __name__ == "__main__":
    sys.exit(main())
