"""Declaring a check by the phrase that asks for it."""

from __future__ import annotations

import difflib
import operator
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from hive_kernel.classroom.outcome import Outcome
from hive_kernel.commands.result import Result

_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_BOUNDS = {"at most": operator.le, "at least": operator.ge, "": operator.eq}
_PLACEHOLDERS = {
    "AMOUNT": rf"((?:at most |at least )?(?:\d[\d,]*|{'|'.join(_WORDS)}))",
    "NAMES": r"(\w+(?:(?:, and |, | and )\w+)*)",
    "NAME": r"([\w.]+)",
    "TEXT": r"(.+)",
}


class Finding(NamedTuple):
    met: bool | None  # None where it cannot be told
    seen: str = ""  # what the answer does instead


class Evidence(NamedTuple):
    outcome: Outcome
    wanted: Result | None  # the solution's rows


Judge = Callable[..., Finding]
Declared = TypeVar("Declared", bound=Judge)


class Phrase(NamedTuple):
    pattern: re.Pattern[str]
    example: str
    judge: Judge
    needs_counts: bool
    is_about_rows: bool


class Check(NamedTuple):
    text: str
    phrase: Phrase
    arguments: tuple[str, ...]

    @property
    def needs_counts(self) -> bool:
        return self.phrase.needs_counts

    @property
    def is_about_rows(self) -> bool:
        return self.phrase.is_about_rows

    def judge(self, outcome: Outcome, wanted: Result | None) -> Finding:
        return self.phrase.judge(Evidence(outcome, wanted), *self.arguments)


PHRASES: list[Phrase] = []


def phrase(
    pattern: str, example: str, *, needs_counts: bool = False, is_about_rows: bool = False
) -> Callable[[Declared], Declared]:
    """Declare a check. Its function is given the evidence, and then the text of each group."""
    expanded = re.sub(rf"\b(?:{'|'.join(_PLACEHOLDERS)})\b", lambda name: _PLACEHOLDERS[name[0]], pattern)

    def declare(judge: Declared) -> Declared:
        PHRASES.append(Phrase(re.compile(expanded, re.I), example, judge, needs_counts, is_about_rows))
        return judge

    return declare


def find_check(text: str) -> Check | None:
    plain = " ".join(text.replace("`", "").split()).removesuffix(".")
    for each in PHRASES:
        if match := each.pattern.fullmatch(plain):
            return Check(text, each, match.groups(""))
    return None


def nearest_phrase(text: str) -> str:
    return difflib.get_close_matches(text, [each.example for each in PHRASES], n=1, cutoff=0)[0]


def allows(amount: str, count: float) -> bool:
    """Whether a count is what `one`, `at most 3` or `at least 1,000` asks for."""
    bound, _, number = amount.lower().rpartition(" ")
    limit = _WORDS.index(number) if number in _WORDS else int(number.replace(",", ""))
    return bool(_BOUNDS[bound](count, limit))


def names_in(text: str) -> list[str]:
    return re.split(", and |, | and ", text.lower())
