"""Judging an answer against the solution: on the data as it is, and then on its variant."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from hive_kernel.classroom.attempts import attempt, sample_rows
from hive_kernel.classroom.checks import Check, Finding
from hive_kernel.classroom.model import Block, Exercise, SheetError
from hive_kernel.classroom.outcome import Difference, Outcome, difference
from hive_kernel.classroom.variants import thinned
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.planner.logical.join_strategy import JoinStrategy
from hive_kernel.planner.stages.operators import OperatorKind
from hive_kernel.session.samples import Samples

TYPED_ROWS_WARNING = "no variant changes its rows, so they could be typed in. Add a ### Variant that does."

_UNLESS_AN_ALIAS = re.compile(r"(?<!\bas )\b\w+")
_DROPPED = re.compile(r"\bdrop\s+table\s+(?:if\s+exists\s+)?(?:samples\.)?`?(\w+)")
_ORDER_BEFORE_LIMIT = re.compile(r"(?is)\bORDER\s+BY\b(?:(?!\b(?:FROM|ORDER)\b)[^;])*?(?=\bLIMIT\b)")
_SHUFFLING = (OperatorKind.REDUCE_SINK, OperatorKind.JOIN, OperatorKind.MAP_JOIN, OperatorKind.MERGE_JOIN)


class Grade(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    FRAGILE = "wrong on the variant"
    ERROR = "error"
    UNANSWERED = "unanswered"
    UNCHECKED = "unchecked"  # The sheet is a handout, with no solution to compare with.


class Round(NamedTuple):
    """One run of an answer."""

    exercise: Exercise  # with the variant that it ran on
    outcome: Outcome
    wanted: Result | None
    difference: Difference
    findings: Sequence[tuple[Check, Finding]]

    @property
    def unmet(self) -> list[tuple[str, str]]:
        """Each check that failed, and what was seen instead."""
        return [(check.text, finding.seen) for check, finding in self.findings if finding.met is False]

    @property
    def passed(self) -> bool:
        return not (self.outcome.error or self.difference or self.unmet)


@dataclass(frozen=True)
class Verdict:
    grade: Grade
    first: Round
    on_variant: Round | None = None
    # What the sheet says of the mistake that this answer is the same as.
    advice: str = ""

    @property
    def last(self) -> Round:
        return self.on_variant or self.first


def judge(exercise: Exercise, answer: Sequence[Block], caller: Environment | None = None) -> Verdict:
    first, second = _round(exercise, answer, False, caller), None
    for variant in _variants(exercise) if first.passed and exercise.solution.blocks else ():
        if not (second := _round(variant, answer, True, caller)).passed:
            break
    last = second or first
    if last.passed:
        return Verdict(Grade.RIGHT if exercise.solution.blocks else Grade.UNCHECKED, first, second)
    grade = Grade.FRAGILE if second else Grade.ERROR if first.outcome.error else Grade.WRONG
    return Verdict(grade, first, second, _advice(last, varied=second is not None))


def accepts_typed_rows(exercise: Exercise) -> bool:
    """Whether the solution has the same rows on every variant, so that an answer could just list them."""
    if not exercise.solution.blocks or _run_solution(exercise, False).rows is None:
        return False
    return not any(_changes_rows(exercise, variant) for variant in _variants(exercise))


def added_rows(exercise: Exercise) -> Mapping[str, tuple[Result, Sequence[int]]]:
    """The sample tables that the solution names, as the variant has them, and which of their rows are new."""
    # By its words, since a plan leaves out a table whose statistics answer the query.
    code = exercise.code.lower()
    names = set(_UNLESS_AN_ALIAS.findall(code)).intersection(Samples.table_names) - set(_DROPPED.findall(code))
    return {name: _added_to(name) for name in sorted(names) if _added_to(name)[1]}


def validate(exercise: Exercise) -> list[str]:
    """The problems with an exercise: its solution must pass, and each of its mistakes must not."""
    if not exercise.solution.blocks:
        return ["it has no solution"]
    last = judge(exercise, exercise.solution.blocks).last
    faults = [f'the solution fails "{check}": {seen}' for check, seen in last.unmet]
    if last.difference:
        faults.append("the solution gives other rows each time that it runs")
    passing = (each for each in exercise.mistakes if judge(exercise, each.blocks).grade == Grade.RIGHT)
    return faults + [f"the mistake at line {each.blocks[0].line} passes" for each in passing]


@lru_cache(maxsize=128)
def _variants(exercise: Exercise) -> list[Exercise]:
    """The written variant, and if that leaves the solution's rows as they are, one that changes them."""
    written = [exercise] if exercise.variant.blocks or added_rows(exercise) else []
    if _run_solution(exercise, False).rows is None or (written and _changes_rows(exercise, exercise)):
        return written
    for variant in thinned(exercise):
        with suppress(SheetError):  # Not every table can be written, and a solution may need the rows that went.
            if _changes_rows(exercise, variant) and not _cuts_through_a_tie(variant):
                return [*written, variant]
    return written


def _changes_rows(exercise: Exercise, variant: Exercise) -> bool:
    return bool(difference(_run_solution(variant, True).rows, _run_solution(exercise, False).rows))


def _cuts_through_a_tie(variant: Exercise) -> bool:
    """Whether the solution's LIMIT chooses among equal rows there, where a right answer might choose others."""
    if not _ORDER_BEFORE_LIMIT.search(variant.code):
        return False

    def rows(direction: str) -> Result | None:
        key = rf"\g<0>, rand(1) {direction} "
        blocks = [each._replace(text=_ORDER_BEFORE_LIMIT.sub(key, each.text)) for each in variant.solution.blocks]
        return attempt(variant, blocks, varied=True).rows

    return bool(difference(rows("ASC"), rows("DESC")))


@cache
def _added_to(table: str) -> tuple[Result, Sequence[int]]:
    varied = sample_rows(table, varied=True)
    return varied, difference(varied, sample_rows(table, varied=False)).extra


@lru_cache(maxsize=128)
def _run_solution(exercise: Exercise, varied: bool) -> Outcome:
    outcome = attempt(exercise, exercise.solution.blocks, varied=varied)
    if outcome.error:
        raise exercise.fault(f"the solution fails{' on the variant' * varied}.\n{outcome.error}")
    if outcome.rows is None and not exercise.checks:
        hint = "End the solution with a query, or add ### Compare or ### Checks."
        raise exercise.fault("there is nothing to judge an answer by", hint)
    return outcome


@lru_cache(maxsize=32)
def _run_mistake(exercise: Exercise, mistake: tuple[Block, ...], varied: bool) -> Round:
    return _round(exercise, mistake, varied, None)


def _round(exercise: Exercise, answer: Sequence[Block], varied: bool, caller: Environment | None) -> Round:
    solved = _run_solution(exercise, varied) if exercise.solution.blocks else None
    wanted = solved.rows if solved else None
    outcome = attempt(exercise, answer, varied=varied, caller=caller)
    if outcome.error:
        return Round(exercise, outcome, wanted, Difference(), [])
    if solved.query_plans is None if solved else exercise.compare:
        outcome.query_plans = None  # No query is asked for, so this one is only the learner's look at their work.
    findings = [(check, check.judge(outcome, wanted)) for check in exercise.checks_on(varied=varied)]
    return Round(exercise, outcome, wanted, difference(outcome.rows, wanted), findings)


def _advice(failed: Round, *, varied: bool) -> str:
    for mistake in failed.exercise.mistakes:
        if mistake.prose and _fail_alike(failed, _run_mistake(failed.exercise, mistake.blocks, varied)):
            return mistake.prose
    return ""


def _fail_alike(one: Round, other: Round) -> bool:
    """Whether two answers did the same thing. Failing the same checks is not enough: there are many ways to."""
    error, other_error = one.outcome.error, other.outcome.error
    if error and other_error:
        return error.message == other_error.message
    if error or other_error or (one.outcome.rows is None) != (other.outcome.rows is None):
        return False
    if one.unmet != other.unmet or difference(one.outcome.rows, other.outcome.rows):
        return False
    # Where the rows are right, the mistake is in how they were made.
    return bool(one.difference) or _shuffles(one.outcome) == _shuffles(other.outcome)


def _shuffles(outcome: Outcome) -> Counter[tuple[OperatorKind, JoinStrategy | None]]:
    """The operators that decide what is shuffled. Filters and projections vary with how a query is written."""
    return Counter((each.kind, each.strategy) for each in outcome.operators if each.kind in _SHUFFLING)
