"""Judging an answer against the solution: on the data as it is, and then on its variant."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from typing import NamedTuple

from hive_kernel.classroom.attempts import attempt, sample_rows
from hive_kernel.classroom.checks import Check, Finding
from hive_kernel.classroom.model import Block, Exercise
from hive_kernel.classroom.outcome import Difference, Outcome, difference
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.session.samples import Samples

_UNLESS_AN_ALIAS = re.compile(r"(?<!\bas )\b\w+")


class Grade(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    FRAGILE = "wrong on the variant"
    ERROR = "error"
    UNANSWERED = "unanswered"
    UNCHECKED = "unchecked"  # The sheet is a handout, with no solution to compare with.


class Round(NamedTuple):
    """One run of an answer."""

    outcome: Outcome
    wanted: Result | None
    difference: Difference
    findings: Sequence[tuple[Check, Finding]]

    @property
    def unmet(self) -> list[str]:
        return [check.text for check, finding in self.findings if finding.met is False]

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
    if first.passed and exercise.solution.blocks and has_variant(exercise):
        second = _round(exercise, answer, True, caller)
    last = second or first
    if last.passed:
        return Verdict(Grade.RIGHT if exercise.solution.blocks else Grade.UNCHECKED, first, second)
    grade = Grade.FRAGILE if second else Grade.ERROR if first.outcome.error else Grade.WRONG
    return Verdict(grade, first, second, _advice(exercise, last, varied=second is not None))


def has_variant(exercise: Exercise) -> bool:
    return bool(exercise.variant.blocks or added_rows(exercise))


def added_rows(exercise: Exercise) -> Mapping[str, tuple[Result, Sequence[int]]]:
    """The sample tables that the solution names, as the variant has them, and which of their rows are new."""
    code = " ".join(block.text for block in (*exercise.setup, *exercise.solution.blocks, *exercise.compare))
    # By its words, since a plan leaves out a table whose statistics answer the query.
    names = sorted(set(_UNLESS_AN_ALIAS.findall(code.lower())).intersection(Samples.table_names))
    return {name: _added_to(name) for name in names if _added_to(name)[1]}


def validate(exercise: Exercise) -> list[str]:
    """The problems with an exercise: its solution must pass, and each of its mistakes must not."""
    if not exercise.solution.blocks:
        return ["it has no solution"]
    last = judge(exercise, exercise.solution.blocks).last
    faults = [
        f'the solution fails "{check.text}": {finding.seen}' for check, finding in last.findings if finding.met is False
    ]
    if last.difference:
        faults.append("the solution gives other rows each time that it runs")
    passing = (each for each in exercise.mistakes if judge(exercise, each.blocks).grade == Grade.RIGHT)
    return faults + [f"the mistake at line {each.blocks[0].line} passes" for each in passing]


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
    wanted = _run_solution(exercise, varied).rows if exercise.solution.blocks else None
    outcome = attempt(exercise, answer, varied=varied, caller=caller)
    if outcome.error:
        return Round(outcome, wanted, Difference(), [])
    findings = [(check, check.judge(outcome, wanted)) for check in exercise.checks_on(varied=varied)]
    return Round(outcome, wanted, difference(outcome.rows, wanted), findings)


def _advice(exercise: Exercise, failed: Round, *, varied: bool) -> str:
    for mistake in exercise.mistakes:
        if mistake.prose and _fail_alike(failed, _run_mistake(exercise, mistake.blocks, varied)):
            return mistake.prose
    return ""


def _fail_alike(one: Round, other: Round) -> bool:
    error, other_error = one.outcome.error, other.outcome.error
    if error and other_error:
        return error.message == other_error.message
    if error or other_error or (one.outcome.rows is None) != (other.outcome.rows is None):
        return False
    return one.unmet == other.unmet and not difference(one.outcome.rows, other.outcome.rows)
