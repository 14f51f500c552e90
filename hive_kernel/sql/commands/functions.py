"""The statements about functions, macros and the files that they need."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import ParseError
from hive_kernel.core.versions import SHOW_FUNCTIONS_NEEDS_LIKE
from hive_kernel.sql.commands import raw_statement, statement
from hive_kernel.sql.definitions import parse_if_exists
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.quoting import is_unreserved_keyword
from hive_kernel.sql.tokens import Kind
from hive_kernel.sql.tree import Expression, Statement, TableName
from hive_kernel.sql.types import parse_type

_RESOURCE_KINDS = ("FILE", "JAR", "ARCHIVE")


class Resource(NamedTuple):
    kind: str  # file, jar or archive
    path: str


@dataclass(frozen=True)
class CreateFunction(Statement):
    name: TableName
    source: str
    temporary: bool
    resources: tuple[Resource, ...]


@dataclass(frozen=True)
class DropFunction(Statement):
    name: TableName
    temporary: bool
    if_exists: bool


@dataclass(frozen=True)
class CreateMacro(Statement):
    name: str
    parameters: tuple[tuple[str, DataType], ...]
    body: Expression


@dataclass(frozen=True)
class ShowFunctions(Statement):
    pattern: str | None
    like: bool


@dataclass(frozen=True)
class DescribeFunction(Statement):
    name: str
    extended: bool


class ReloadFunctions(Statement):
    pass


@dataclass(frozen=True)
class ResourceCommand(Statement):
    verb: str  # add, list or delete
    kind: str
    paths: tuple[str, ...]


@statement("CREATE FUNCTION", "CREATE TEMPORARY FUNCTION")
def parse_create_function(parser: Parser) -> CreateFunction:
    parser.expect("CREATE")
    temporary = parser.accept("TEMPORARY")
    parser.expect("FUNCTION")
    name = parser.table_name()
    parser.expect("AS")
    source = parser.string()

    def resource() -> Resource:
        return Resource(parser.expect_any(*_RESOURCE_KINDS).lower(), parser.string())

    return CreateFunction(name, source, temporary, parser.separated(resource) if parser.accept("USING") else ())


@statement("DROP FUNCTION", "DROP TEMPORARY FUNCTION", "DROP TEMPORARY MACRO")
def parse_drop_function(parser: Parser) -> DropFunction:
    parser.expect("DROP")
    temporary = parser.accept("TEMPORARY")
    parser.expect_any("FUNCTION", "MACRO")
    if_exists = parse_if_exists(parser)
    return DropFunction(parser.table_name(), temporary, if_exists)


@statement("CREATE TEMPORARY MACRO")
def parse_create_macro(parser: Parser) -> CreateMacro:
    parser.expect("CREATE", "TEMPORARY", "MACRO")
    if parser.settings and is_unreserved_keyword(parser.token.key, parser.settings):
        hint = f"{parser.token.text} is a keyword; as a macro's name it needs backticks: `{parser.token.text}`."
        parser.refuse_if_exact("a name", hint)
    name = parser.name()
    if parser.accept("(", ")"):
        return CreateMacro(name, (), parser.expression())
    return CreateMacro(name, parser.parenthesized(lambda: (parser.name(), parse_type(parser))), parser.expression())


@statement("SHOW FUNCTIONS")
def parse_show_functions(parser: Parser) -> ShowFunctions:
    parser.expect("SHOW", "FUNCTIONS")
    like = parser.accept("LIKE")
    if parser.at_end and not like:
        return ShowFunctions(None, like)
    if not like and parser.has(SHOW_FUNCTIONS_NEEDS_LIKE):
        raise parser.unexpected("LIKE", SHOW_FUNCTIONS_NEEDS_LIKE.explanation)
    return ShowFunctions(parser.string() if parser.token.kind is Kind.STRING else str(parser.table_name()), like)


@statement("DESCRIBE FUNCTION", "DESC FUNCTION")
def parse_describe_function(parser: Parser) -> DescribeFunction:
    parser.advance()
    parser.expect("FUNCTION")
    extended = parser.accept("EXTENDED")
    if parser.at_end:
        raise parser.unexpected("a function's name")
    # Operators and keywords are functions too.
    name = parser.advance().text
    if parser.accept("."):
        name += f".{parser.name()}"
    return DescribeFunction(name.lower(), extended)


@statement("RELOAD")
def parse_reload(parser: Parser) -> ReloadFunctions:
    parser.expect("RELOAD")
    parser.accept_any("FUNCTION", "FUNCTIONS")
    return ReloadFunctions()


@raw_statement(r"(add|list|delete)\s+(file|jar|archive)s?(?:\s+(.*))?")
def parse_resource_command(match: re.Match[str]) -> ResourceCommand:
    verb, kind, rest = match[1].lower(), match[2].lower(), match[3] or ""
    paths = tuple("".join(groups) for groups in re.findall(r"""'([^']+)'|"([^"]+)"|(\S+)""", rest))
    if verb == "add" and not paths:
        raise ParseError("Usage: add [FILE|JAR|ARCHIVE] <value> [<value>]*")
    return ResourceCommand(verb, kind, paths)
