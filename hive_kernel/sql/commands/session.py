"""The grammar of statements about the session: SET, SOURCE, `dfs`, `!command`, and those that need a cluster."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NoReturn

from hive_kernel.core.errors import UnsupportedError
from hive_kernel.sql.commands import raw_statement, statement
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.tree import Statement

_HADOOP_FS_COMMAND = re.compile(
    r"(?:sudo\s+(?:-u\s+\S+\s+)?)?(?:\S*/)?(?:hdfs\s+dfs|hadoop\s+d?fs)(?:\s+(.*))?", re.DOTALL
)
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+""")
_BEFORE_AN_OPERATOR = re.compile(r"""(?:'[^']*'|"[^"]*"|[^|&<>])*""")


@dataclass(frozen=True)
class ListSettings(Statement):
    verbose: bool


@dataclass(frozen=True)
class ShowSetting(Statement):
    name: str


@dataclass(frozen=True)
class SetValue(Statement):
    name: str
    value: str


@dataclass(frozen=True)
class Reset(Statement):
    names: tuple[str, ...]


@dataclass(frozen=True)
class ShowConf(Statement):
    name: str


@dataclass(frozen=True)
class RunScript(Statement):
    path: str


@dataclass(frozen=True)
class Dfs(Statement):
    words: tuple[str, ...]
    piped_to: str | None = None  # a shell command


@dataclass(frozen=True)
class Shell(Statement):
    command: str


@raw_statement(r"set(?!\s+(?:role|autocommit)\s+\w+\Z)(?:\s+(.*))?")
def parse_set(match: re.Match[str]) -> ListSettings | ShowSetting | SetValue:
    name, equals, value = (match[1] or "").partition("=")
    if equals:
        return SetValue(name.strip(), value.strip())
    return ListSettings(verbose=bool(name)) if name in ("", "-v") else ShowSetting(name)


@raw_statement(r"reset(?:\s+(.*))?")
def parse_reset(match: re.Match[str]) -> Reset:
    return Reset(tuple(word for word in (match[1] or "").split() if word != "-d"))


@raw_statement(r"source\s+(.+)")
def parse_source(match: re.Match[str]) -> RunScript:
    return RunScript(match[1])


@statement("SHOW CONF")
def parse_show_conf(parser: Parser) -> ShowConf:
    parser.expect("SHOW", "CONF")
    return ShowConf(parser.string())


@raw_statement(r"dfs(?:\s+(.*))?")
def parse_dfs(match: re.Match[str]) -> Dfs:
    return Dfs(_split_words(match[1] or ""))


@raw_statement(r"!\s*(.*)")
def parse_shell(match: re.Match[str]) -> Dfs | Shell:
    if (hadoop := _HADOOP_FS_COMMAND.fullmatch(match[1])) is None:
        return Shell(match[1])
    line = hadoop[1] or ""
    arguments = _BEFORE_AN_OPERATOR.match(line)
    assert arguments is not None
    rest = line[arguments.end() :]
    if rest and not re.match(r"\|[^|]", rest):
        hint = "Give each command a line of its own. To save a file's text, use -get or -getmerge."
        raise UnsupportedError(f"A file system command can be followed by a pipe, but not by {rest}", hint=hint)
    return Dfs(_split_words(arguments[0]), rest[1:] or None)


def _split_words(line: str) -> tuple[str, ...]:
    """Split as a shell does, except that a backslash is plain text, as in a Windows path."""
    return tuple(_QUOTED.sub(r"\1\2", word) for word in _WORD.findall(line))


def _declare_unsupported(need: str, hint: str, *openings: str) -> None:
    """Declare statements that only make sense on a cluster with many users. Each is refused with the reason."""

    def rule(parser: Parser) -> NoReturn:
        words = " ".join(parser.peek(ahead).key for ahead in range(3))
        opening = next(opening for opening in openings if words.startswith(opening))
        raise UnsupportedError(f"{opening} needs {need}", hint=hint, span=parser.token.span)

    statement(*openings)(rule)


_declare_unsupported(
    "a cluster's users and roles",
    "Here you may do everything, so leave this statement out.",
    *("GRANT", "REVOKE", "CREATE ROLE", "DROP ROLE", "SET ROLE"),
    *("SHOW GRANT", "SHOW ROLES", "SHOW ROLE GRANT", "SHOW CURRENT ROLES", "SHOW PRINCIPALS"),
)
_declare_unsupported(
    "a cluster's lock manager",
    "Each statement takes the locks that it needs. ALTER TABLE name ENABLE OFFLINE keeps readers out.",
    *("LOCK", "UNLOCK", "SHOW LOCKS"),
)
_declare_unsupported(
    "a cluster's transaction manager",
    "As in Hive, each statement is a transaction of its own, which commits when it ends.",
    *("START TRANSACTION", "COMMIT", "ROLLBACK", "SET AUTOCOMMIT", "ABORT TRANSACTIONS"),
)
_declare_unsupported("a second cluster", "EXPORT and IMPORT copy a table between warehouses.", "REPL")
_declare_unsupported("HiveServer2", "Interrupt the kernel to stop a statement.", "KILL QUERY")
