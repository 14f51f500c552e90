"""Splitting a script into statements, and substituting `${name}` variables in each before it is parsed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hive_kernel.core.errors import HiveError, ParseError, Span
from hive_kernel.sql.tokens import IN_QUOTES

MAX_STATEMENT_LENGTH = 5_000_000

_COMMENT = r"--[^\n]*|/\*(?!\+).*?\*/"
_GAP = re.compile(rf"(?:[\s;\ufeff]+|{_COMMENT})*+", re.DOTALL)
# An unclosed quote or comment ends at the next semicolon, so that its end is searched for only once.
_UNCLOSED = r"""(?:['"`]|/\*(?!\+))[^;]*+"""
_SQL = re.compile(rf"""(?:[^;'"`/\\-]++|{IN_QUOTES}|{_COMMENT}|{_UNCLOSED}|\\;|[^;])*+""", re.DOTALL)
# In commands such as SET and dfs, a quote that does not close on its line is plain text, and /* is part of a path.
_COMMAND = re.compile(r"""(?:'[^'\n]*'|"[^"\n]*"|(?<=\s)--\s[^\n]*|\\;|[^;])*+""")
_SHELL = re.compile(r"""(?:'[^'\n]*'|"[^"\n]*"|\\;|[^;\n])*+""")
# A JDBC URL contains semicolons, and the options after them may be the ones that turn on encryption.
_CONNECT = re.compile(r"(?:[^;\n]|;(?=[^\s;]))*+")
_CONNECT_OPENING = re.compile(r"!\s*connect\b", re.IGNORECASE)
_COMMAND_OPENING = re.compile(r"(?:set|reset|dfs|add|source)\b", re.IGNORECASE)
_TRAILING_COMMENT = re.compile(r"(?<=\s)--\s")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_PROMPT = re.compile(r"(?:hive(?: \(\w+\))?|beeline|\d+: jdbc:hive2:\S*)>")

_REFERENCE = re.compile(r"\$\{([^}$ ]+)\}")

# Hive's depth limit is a setting. This cap keeps a huge value from hanging the session.
_MAX_SUBSTITUTION_DEPTH = 1000


class SourceText(NamedTuple):
    """A statement without its semicolon, and where in the script it starts."""

    text: str
    line: int
    terminated: bool
    is_sql: bool  # and not a command such as SET, in which quotes and /* may be plain text


def split_script(script: str) -> Iterator[SourceText]:
    """The statements of a script. Comments between statements are dropped, and comments inside them are kept."""
    position, line = 0, 1
    while (start := _end_of(_GAP, script, position)) < len(script):
        line += script.count("\n", position, start)
        is_command = bool(_COMMAND_OPENING.match(script, start))
        body = _SHELL if script[start] == "!" else _COMMAND if is_command else _SQL
        position = _end_of(_CONNECT if _CONNECT_OPENING.match(script, start) else body, script, start)
        text = script[start:position].rstrip()
        if body is not _SQL:
            text = _without_trailing_comment(text).replace("\\;", ";")
        _check_statement_text(text)
        yield SourceText(text, line, terminated=body is _SHELL or position < len(script), is_sql=body is _SQL)
        line += script.count("\n", start, position)


def substitute(text: str, value_of: Callable[[str], str | None], depth: int) -> str:
    """Replace each reference that has a value, then those in the values, and so on `depth` times."""
    depth = min(depth, _MAX_SUBSTITUTION_DEPTH)
    work_left = 4 * MAX_STATEMENT_LENGTH
    for _ in range(depth + 1):
        if (replaced := _substitute_once(text, value_of)) is None:
            return text
        text = replaced
        if (work_left := work_left - len(text)) < 0:
            raise _too_long()
    raise HiveError(
        f"Variable substitution depth is deeper than {depth}",
        hint="A variable's value names that variable, directly or through others.",
    )


def _end_of(pattern: re.Pattern[str], script: str, start: int) -> int:
    match = pattern.match(script, start)
    assert match is not None
    return match.end()


def _without_trailing_comment(command: str) -> str:
    """A comment counts only on the last line, and after the last quote."""
    comment = _TRAILING_COMMENT.search(command, max(map(command.rfind, "\n'\"")) + 1)
    return command[: comment.start()].rstrip() if comment else command


def _check_statement_text(text: str) -> None:
    if len(text) > MAX_STATEMENT_LENGTH:
        hint = "Put that much data in a file, and LOAD it."
        raise ParseError(f"the statement is longer than {MAX_STATEMENT_LENGTH:,} characters", hint=hint)
    if not text.isascii() and (half := _SURROGATE.search(text)):
        hint = "The text was probably read in the wrong encoding. Save it as UTF-8."
        raise ParseError(f"the statement holds {half[0]!a}, which is not a character", hint=hint)


def refuse_prompt(source: SourceText) -> None:
    if prompt := _PROMPT.match(text := source.text):
        cleaned = re.sub(r"(?m)^[\s.]*> ?", "", text[prompt.end() :]).strip()
        hint = f"{prompt[0]} is a prompt, pasted with the statement. Run just:\n  {cleaned}"
        error = ParseError("cannot recognize input near a prompt", span=Span(*prompt.span()), hint=hint)
        raise error.within(text, source.line)


def _substitute_once(text: str, value_of: Callable[[str], str | None]) -> str | None:
    """Replace each reference that has a value. None where there is no such reference."""
    length, found = len(text), False

    def replacement(reference: re.Match[str]) -> str:
        nonlocal length, found
        if (value := value_of(reference[1])) is None:
            return reference[0]
        length, found = length + len(value) - len(reference[0]), True
        if length > MAX_STATEMENT_LENGTH:
            raise _too_long()
        return value

    replaced = _REFERENCE.sub(replacement, text)
    return replaced if found else None


def _too_long() -> HiveError:
    return HiveError(
        f"Variable substitution makes the statement longer than {MAX_STATEMENT_LENGTH:,} characters",
        hint="Look for variables whose values name each other.",
    )
