"""Which parser a statement's opening words call for."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from hive_kernel.sql.queries import Parser
from hive_kernel.sql.tree import Statement

Rule = TypeVar("Rule", bound=Callable[[Parser], Statement])
RawRule = TypeVar("RawRule", bound=Callable[[re.Match[str]], Statement])

OPENINGS: dict[tuple[str, ...], Callable[[Parser], Statement]] = {}
_RAW_RULES: list[tuple[re.Pattern[str], Callable[[re.Match[str]], Statement]]] = []
_LONGEST_OPENING = 4


def statement(*openings: str) -> Callable[[Rule], Rule]:
    """Declare the parser of statements that open with any of these phrases. It is handed the whole of one."""

    def declare(rule: Rule) -> Rule:
        OPENINGS.update({tuple(opening.split()): rule for opening in openings})
        return rule

    return declare


def raw_statement(pattern: str) -> Callable[[RawRule], RawRule]:
    """Declare the parser of statements that have no tokens, such as SET, by a pattern of the whole."""

    def declare(rule: RawRule) -> RawRule:
        _RAW_RULES.append((re.compile(pattern, re.IGNORECASE | re.DOTALL), rule))
        return rule

    return declare


def parse_raw_statement(text: str) -> Statement | None:
    for pattern, rule in _RAW_RULES:
        if match := pattern.fullmatch(text):
            return rule(match)
    return None


def parse_tokenized_statement(parser: Parser) -> Statement:
    """The statement at the cursor, by the longest opening that it has."""
    words = tuple([parser.peek(ahead).key for ahead in range(_LONGEST_OPENING)])
    for length in range(_LONGEST_OPENING, 0, -1):
        if rule := OPENINGS.get(words[:length]):
            return rule(parser)
    # Walk as far as some opening goes, so that the error points at the word that is wrong.
    length = 0
    while True:
        choices = {opening[length] for opening in OPENINGS if opening[:length] == words[:length]}
        if not parser.accept_any(*choices):
            raise parser.unexpected(" or ".join(sorted(choices)) if length else "a statement")
        length += 1
