"""The grammar of each statement, with a module for each topic, and the registry that finds a rule by its first words.

Importing a module registers its statements.
"""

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
_MAX_OPENING_WORDS = 4


def statement(*openings: str) -> Callable[[Rule], Rule]:
    """Register the rule for statements that start with any of these phrases. The rule parses the phrase too."""

    def declare(rule: Rule) -> Rule:
        OPENINGS.update({tuple(opening.split()): rule for opening in openings})
        return rule

    return declare


def raw_statement(pattern: str) -> Callable[[RawRule], RawRule]:
    """Register the rule for statements that are not tokenized, such as SET. `pattern` must match the whole text."""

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
    """Parse the statement at the cursor, with the rule whose opening phrase is the longest match."""
    words = tuple([parser.peek(ahead).key for ahead in range(_MAX_OPENING_WORDS)])
    for length in range(_MAX_OPENING_WORDS, 0, -1):
        if rule := OPENINGS.get(words[:length]):
            return rule(parser)
    # Consume the words that match some opening, so that the error points at the word that is wrong.
    length = 0
    while True:
        choices = {opening[length] for opening in OPENINGS if opening[:length] == words[:length]}
        if not parser.accept_any(*choices):
            raise parser.unexpected(" or ".join(sorted(choices)) if length else "a statement")
        length += 1
