"""Mutation testing: small edits of a solution, of the kinds that learners get wrong. The data should refuse each.

The edits are made on tokens, so a mutant may not run at all. It is then refused like any other wrong answer.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_kernel.classroom.judging import Grade, judge
from hive_kernel.classroom.model import SQL, Block, Exercise
from hive_kernel.sql.script import split_script
from hive_kernel.sql.tokens import Token, tokenize

_REPLACEMENTS = {
    ">": ">=",
    ">=": ">",
    "<": "<=",
    "<=": "<",
    "<=>": "=",
    "JOIN": "LEFT JOIN",
    "INNER JOIN": "LEFT JOIN",
    "LEFT JOIN": "JOIN",
    "LEFT OUTER JOIN": "JOIN",
    "LEFT SEMI JOIN": "JOIN",
    "RIGHT JOIN": "JOIN",
    "RIGHT OUTER JOIN": "JOIN",
    "FULL JOIN": "LEFT JOIN",
    "FULL OUTER JOIN": "LEFT JOIN",
    "CROSS JOIN": None,  # It has no condition, so no other kind differs from it.
    "VIEW OUTER": "VIEW",
    "UNION ALL": "UNION",
    "UNION": "UNION ALL",
    "DISTINCT": "",
    "ROWS BETWEEN": "RANGE BETWEEN",
    "RANGE BETWEEN": "ROWS BETWEEN",
    "UNBOUNDED PRECEDING": "1 PRECEDING",
    "UNBOUNDED FOLLOWING": "CURRENT ROW",
    "RANK (": "row_number(",
    "DENSE_RANK (": "rank(",
    "ROW_NUMBER (": "rank(",
    "INT": "STRING",
    "BIGINT": "STRING",
    "DOUBLE": "INT",
}
_LONGEST_PHRASE = max(len(phrase.split()) for phrase in _REPLACEMENTS)
_NESTING = {"(": 1, "CASE": 1, ")": -1, "END": -1}
_JOINING = {"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "LATERAL"}
_CLAUSES = {"WHERE", "GROUP", "HAVING", "WINDOW", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE", "LIMIT", "INSERT", "WHEN"}
_AFTER_A_CONDITION = _JOINING | _CLAUSES | {"UNION", "INTERSECT", "EXCEPT", "MINUS"}


class Mutant(NamedTuple):
    line: int
    old: str
    new: str
    blocks: tuple[Block, ...]

    def __str__(self) -> str:
        return f"line {self.line}: " + (f"`{self.new}` for `{self.old}`" if self.new else f"no `{self.old}`")


class _Edit(NamedTuple):
    first: Token
    last: Token
    text: str


def survivors(exercise: Exercise) -> list[Mutant]:
    """The mutants that pass. Each means the same as the solution, or shows a case that the data lacks."""
    return [each for each in mutants(exercise.solution.blocks) if judge(exercise, each.blocks).grade == Grade.RIGHT]


def mutants(blocks: tuple[Block, ...]) -> Iterator[Mutant]:
    for at, block in enumerate(blocks):
        for start, end, new in sorted(_edits(block.text)) if block.label == SQL else ():
            mutated = block._replace(text=block.text[:start] + new + block.text[end:])
            line, old = block.line + block.text.count("\n", 0, start), " ".join(block.text[start:end].split())
            yield Mutant(line, old, new, (*blocks[:at], mutated, *blocks[at + 1 :]))


def _edits(script: str) -> Iterator[tuple[int, int, str]]:
    """Where each starts and ends in the script, and its new text."""
    line_starts, position = [0, *(match.end() for match in re.finditer("\n", script))], 0
    for source in (source for source in split_script(script) if source.is_sql):
        offset = script.index(source.text, max(position, line_starts[source.line - 1]))
        position, tokens = offset + len(source.text), tokenize(source.text)
        for first, last, text in (*_replacements(tokens), *_dropped_predicates(tokens), *_dropped_defaults(tokens)):
            yield offset + first.start, offset + last.end, text


def _replacements(tokens: Sequence[Token]) -> Iterator[_Edit]:
    """The longest phrase wins, so that LEFT JOIN is not also taken for JOIN."""
    at = 0
    while at < len(tokens):
        runs = (tokens[at : at + length] for length in range(_LONGEST_PHRASE, 0, -1))
        run = next((run for run in runs if _phrase(run) in _REPLACEMENTS), tokens[at : at + 1])
        if (text := _REPLACEMENTS.get(_phrase(run))) is not None:
            yield _Edit(run[0], run[-1], text)
        at += len(run)


def _phrase(tokens: Sequence[Token]) -> str:
    return " ".join(token.key for token in tokens)


def _dropped_predicates(tokens: Sequence[Token]) -> Iterator[_Edit]:
    """Each operand of a condition's ANDs and ORs becomes the constant that has no effect there."""
    for at in (at for at, token in enumerate(tokens) if token.key in ("WHERE", "HAVING", "ON")):
        bounds, in_between = [at], False
        for place in _same_depth(tokens, at + 1):
            key = tokens[place].key
            if key in ("AND", "OR") and not in_between:
                bounds.append(place)
            elif key in ("AND", "BETWEEN"):
                in_between = key == "BETWEEN"
            elif key in _AFTER_A_CONDITION:
                break
        if tokens[at].key == "ON" and len(bounds) == 1:
            continue  # A cross product is slow, and never passes.
        for before, after in zip(bounds, [*bounds[1:], place], strict=True):
            neighbours = {tokens[before].key, tokens[after].key}
            neutral = "FALSE" if "OR" in neighbours and "AND" not in neighbours else "TRUE"
            yield _Edit(tokens[before + 1], tokens[after - 1], neutral)


def _dropped_defaults(tokens: Sequence[Token]) -> Iterator[_Edit]:
    """`coalesce(x, 0)` becomes `coalesce(x, NULL)`."""
    for at in (at for at in range(len(tokens)) if _phrase(tokens[at : at + 2]) in ("COALESCE (", "NVL (")):
        *inside, end = _same_depth(tokens, at + 2)
        if commas := [place for place in inside if tokens[place].key == ","]:
            yield _Edit(tokens[commas[-1] + 1], tokens[end - 1], "NULL")


def _same_depth(tokens: Sequence[Token], start: int) -> Iterator[int]:
    """The places outside any parentheses or CASE, and last that of what closes the enclosing one or the statement."""
    depth = 0
    for place in range(start, len(tokens) - 1):
        depth += _NESTING.get(tokens[place].key, 0)
        if depth <= 0:
            yield place
        if depth < 0:
            return
    yield len(tokens) - 1
