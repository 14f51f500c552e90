"""`dfs`, `!hdfs dfs`, `!hadoop fs` and any other `!command`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from hive_kernel.errors import UnsupportedError
from hive_kernel.syntax.statements import raw_statement
from hive_kernel.syntax.tree import Statement

_HADOOP = re.compile(r"(?:sudo\s+(?:-u\s+\S+\s+)?)?(?:\S*/)?(?:hdfs\s+dfs|hadoop\s+d?fs)(?:\s+(.*))?", re.DOTALL)
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+""")
_BEFORE_AN_OPERATOR = re.compile(r"""(?:'[^']*'|"[^"]*"|[^|&<>])*""")


@dataclass(frozen=True)
class Dfs(Statement):
    words: tuple[str, ...]
    piped_to: str | None = None  # a shell command


@dataclass(frozen=True)
class Shell(Statement):
    command: str


@raw_statement(r"dfs(?:\s+(.*))?")
def parse_dfs(match: re.Match[str]) -> Dfs:
    return Dfs(_words(match[1] or ""))


@raw_statement(r"!\s*(.*)")
def parse_shell(match: re.Match[str]) -> Dfs | Shell:
    if (hadoop := _HADOOP.fullmatch(match[1])) is None:
        return Shell(match[1])
    line = hadoop[1] or ""
    arguments = _BEFORE_AN_OPERATOR.match(line)
    assert arguments is not None
    rest = line[arguments.end() :]
    if rest and not re.match(r"\|[^|]", rest):
        hint = "Give each command a line of its own. To save a file's text, use -get or -getmerge."
        raise UnsupportedError(f"A file system command can be followed by a pipe, but not by {rest}", hint=hint)
    return Dfs(_words(arguments[0]), rest[1:] or None)


def _words(line: str) -> tuple[str, ...]:
    """A backslash is plain text, as in a Windows path."""
    return tuple(_QUOTED.sub(r"\1\2", word) for word in _WORD.findall(line))
