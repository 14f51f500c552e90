"""SET, RESET, SHOW CONF and SOURCE."""

from __future__ import annotations

import re
from dataclasses import dataclass

from hive_kernel.syntax.queries import Parser
from hive_kernel.syntax.statements import raw_statement, statement
from hive_kernel.syntax.tree import Statement


@dataclass(frozen=True)
class ListSettings(Statement):
    verbose: bool


@dataclass(frozen=True)
class ShowSetting(Statement):
    name: str


@dataclass(frozen=True)
class Assignment(Statement):
    name: str
    value: str


@dataclass(frozen=True)
class Reset(Statement):
    names: tuple[str, ...]


@dataclass(frozen=True)
class ShowConf(Statement):
    name: str


@dataclass(frozen=True)
class Source(Statement):
    path: str


@raw_statement(r"set(?!\s+(?:role|autocommit)\s+\w+\Z)(?:\s+(.*))?")
def parse_set(match: re.Match[str]) -> ListSettings | ShowSetting | Assignment:
    name, equals, value = (match[1] or "").partition("=")
    if equals:
        return Assignment(name.strip(), value.strip())
    return ListSettings(verbose=bool(name)) if name in ("", "-v") else ShowSetting(name)


@raw_statement(r"reset(?:\s+(.*))?")
def parse_reset(match: re.Match[str]) -> Reset:
    return Reset(tuple(word for word in (match[1] or "").split() if word != "-d"))


@raw_statement(r"source\s+(.+)")
def parse_source(match: re.Match[str]) -> Source:
    return Source(match[1])


@statement("SHOW CONF")
def parse_show_conf(parser: Parser) -> ShowConf:
    parser.expect("SHOW", "CONF")
    return ShowConf(parser.string())
