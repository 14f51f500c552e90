"""One learner's way through the exercises: the hints that they have had, and how each answer did."""

from __future__ import annotations

import re
from collections import Counter

from hive_kernel.classroom import cards
from hive_kernel.classroom.attempts import is_blank
from hive_kernel.classroom.feedback import feedback
from hive_kernel.classroom.judging import Grade, judge
from hive_kernel.classroom.model import SQL, Block, Exercise, SheetError
from hive_kernel.classroom.sheets import find_exercise, find_sheet, lessons, names_sheet
from hive_kernel.commands.environment import Environment
from hive_kernel.display.outputs import Output

_STRAY_MAGIC = re.compile(r"(?m)^(%hint|%solution|%%hive)\b")


class Learner:
    def __init__(self) -> None:
        self.grades: dict[str, Grade] = {}
        self._hints_given = Counter[str]()
        self._current = ""

    def browse(self, name: str) -> Output:
        """The lessons, a sheet's exercises, or one question."""
        if not name:
            lists = cards.overview(map(find_sheet, lessons()), self.grades)
            return cards.card(lists, cards.remark("`%exercise 5` lists the exercises of lesson 5."))
        if names_sheet(name):
            sheet = find_sheet(name)
            first = f"{name.removesuffix('.md')}.{next(iter(sheet.exercises))}"
            return cards.card(cards.contents(sheet, self.grades), _how_to_answer(first))
        return cards.card(self._question(self._turn_to(name), with_checks=True), _how_to_answer(name))

    def answer(self, name: str, script: str, lender: Environment) -> Output:
        """The question, with the verdict on the lines under a magic's own."""
        exercise = self._turn_to(name)
        if is_blank(script):
            invitation = cards.remark("Write your answer in this cell, under its first line, and run it again.")
            return cards.card(self._question(exercise, with_checks=True), invitation)
        if stray := _STRAY_MAGIC.search(script):
            advice = cards.remark(f"`{stray[1]}` cannot go inside an answer. Use it in a cell of its own.")
            return cards.card(self._question(exercise, with_checks=True), advice)
        verdict = judge(exercise, [Block(SQL, script, line=2)], lender)
        self.grades[exercise.name] = verdict.grade
        shown = self._question(exercise, with_checks=verdict.grade == Grade.ERROR)
        return cards.card(shown, feedback(exercise, verdict, has_settings=bool(lender.settings.changed)))

    def hint(self, name: str) -> Output:
        """Those so far, and the next."""
        exercise = self._turn_to(name or self._current)
        self._hints_given[exercise.name] += 1
        given = self._hints_given[exercise.name]
        parts = [cards.hints(exercise, given)] if exercise.hints else []
        if given >= len(exercise.hints):
            last_resort = f" `%solution {self._current}` shows an answer." if exercise.solution.blocks else ""
            parts.append(cards.remark(f"There are no more hints.{last_resort}"))
        return cards.card(*parts)

    def solution(self, name: str) -> Output:
        exercise = self._turn_to(name or self._current)
        if not exercise.solution.blocks:
            return cards.card(cards.remark("This sheet was handed out without its solutions."))
        return cards.card(cards.solution(exercise))

    def _turn_to(self, name: str) -> Exercise:
        if not name:
            raise SheetError("No exercise is named", hint="Put its name on this line, such as 5.1.")
        exercise = find_exercise(name)
        self._current = name
        return exercise

    def _question(self, exercise: Exercise, *, with_checks: bool) -> Output:
        return cards.question(exercise, self._hints_given[exercise.name], with_checks=with_checks)


def _how_to_answer(name: str) -> Output:
    return cards.remark(f"To answer, start a cell with `%%exercise {name}` and write under that line.")
