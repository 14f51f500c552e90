"""Candidate repairs of habits from other languages. Each is only a guess, until a trial has bound it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from hive_kernel.core.errors import Span
from hive_kernel.sql.quoting import RESERVED, backticked
from hive_kernel.sql.tokens import IN_QUOTES, QUOTED, unescape

UNQUOTED_DATE = r"(?:19|20)\d\d[-/](?:0?[1-9]|1[0-2])[-/][0-3]?\d|[0-3]?\d[-/][0-3]?\d[-/](?:19|20)\d\d"
_NAME = r"(?:[A-Za-z]\w*|`[^`]+`)"
_STRING = rf"(?=['\"])(?:{IN_QUOTES})"
_PARENTHESES = r"\((?:[^()]|\([^()]*\))*\)"


class Repair(NamedTuple):
    """The whole of a changed statement, and why it was changed."""

    text: str
    reason: str


def habit_repairs(text: str, at: Span) -> Iterator[Repair]:
    """The repairs of any habit that shows at `at`, the likeliest first. Each repairs all its occurrences."""
    for pattern, replacement, reason in [
        (r"//", " DIV ", "Division of whole numbers is DIV."),
        (r"(?:#|//)(?P<rest>[^\n]*)", r"--\g<rest>", "A comment starts with --."),
        (rf"\b(?P<date>(?:{UNQUOTED_DATE})(?: \d\d:\d\d:\d\d)?)\b", r"'\g<date>'", "A date goes in quotes."),
        (rf"{_NAME}\.(?P<column>{_NAME}\.(?:{_NAME}|\*))", r"\g<column>", "A column is named without its database."),
        (
            rf"\b(?P<alias>(?:AS\s+)?\w+)\s+(?P<sample>TABLESAMPLE\s*{_PARENTHESES})",
            r"\g<sample> \g<alias>",
            "The alias comes after TABLESAMPLE.",
        ),
        (
            rf"\bDELIMITED\s+FIELDS\s+TERMINATED\s+BY\s*(?P<comma>{_STRING})\s*(?:OPTIONALLY\s+)?ENCLOSED\s+BY\s*"
            rf"(?P<quote>{_STRING})(?:\s*LINES\s+TERMINATED\s+BY\s*'\\n')?",
            r"SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' "
            r"WITH SERDEPROPERTIES ('separatorChar' = \g<comma>, 'quoteChar' = \g<quote>)",
            "Hive has no ENCLOSED BY. OpenCSVSerde reads quoted fields, and gives every column as a STRING.",
        ),
        (r"\bSYSDATE\b", "current_timestamp", "SYSDATE is Oracle's."),
    ]:
        if matches := _matches(pattern, text, at):
            yield Repair(_replaced(text, {match.span(): match.expand(replacement) for match in matches}), reason)
    if matches := _matches(rf"\bAS\s*(?P<name>{_STRING})", text, at):
        names = {match.span("name"): backticked(unescape(match["name"][1:-1])) for match in matches}
        yield Repair(_replaced(text, names), "An alias goes in backticks, not in quotes.")
    yield from _alias_for_table(text, at)


def _alias_for_table(text: str, at: Span) -> Iterator[Repair]:
    """`staff.name` after `FROM staff s`. A table with two aliases leaves the choice open."""
    if not (table := re.match(rf"({_NAME})\.", text[at.start :])):
        return
    name = re.escape(table[1])
    named = _matches(rf"(?:\bFROM\s|\bJOIN\s|,)\s*(?:{_NAME}\.)?{name}\s+(?:AS\s+)?(?P<alias>{_NAME})", text)
    aliases = {match["alias"] for match in named if match["alias"].upper() not in RESERVED}
    if len(aliases) == 1:
        alias = aliases.pop()
        uses = {match.span(): alias for match in _matches(rf"(?<![\w.]){name}(?=\.)", text)}
        yield Repair(_replaced(text, uses), f"Once {table[1]} has the alias {alias}, only the alias names it.")


def _matches(pattern: str, text: str, at: Span | None = None) -> list[re.Match[str]]:
    """The matches outside strings and comments; none unless one of them touches `at`."""
    found = re.finditer(rf"(?P<wanted>{pattern})|{QUOTED.pattern}", text, re.IGNORECASE | re.DOTALL)
    matches = [match for match in found if match["wanted"]]
    touches = at is None or any(match.start() <= at.end and at.start <= match.end() for match in matches)
    return matches if touches else []


def _replaced(text: str, replacements: dict[tuple[int, int], str]) -> str:
    for (start, end), replacement in sorted(replacements.items(), reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
