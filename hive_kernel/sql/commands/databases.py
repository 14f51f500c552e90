"""CREATE, ALTER and DROP DATABASE, and USE."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from hive_kernel.core.versions import MANAGED_KEYWORDS
from hive_kernel.sql.commands import statement
from hive_kernel.sql.definitions import (
    accept_phrase,
    parse_comment,
    parse_if_exists,
    parse_if_not_exists,
    parse_location,
)
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.storage import parse_properties
from hive_kernel.sql.tree import Statement


@dataclass(frozen=True)
class CreateDatabase(Statement):
    name: str
    if_not_exists: bool
    comment: str | None
    location: str | None
    managed_location: str | None
    properties: Mapping[str, str]


@dataclass(frozen=True)
class AlterDatabase(Statement):
    name: str
    properties: Mapping[str, str] = field(default_factory=dict)
    owner: tuple[str, str] | None = None  # USER, ROLE or GROUP, and the name
    location: str | None = None
    managed_location: str | None = None


@dataclass(frozen=True)
class DropDatabase(Statement):
    name: str
    if_exists: bool
    cascade: bool


@dataclass(frozen=True)
class Use(Statement):
    name: str


@statement("CREATE DATABASE", "CREATE SCHEMA")
def parse_create_database(parser: Parser) -> CreateDatabase:
    _skip_opening(parser)
    if_not_exists = parse_if_not_exists(parser)
    name, comment, location = parser.name(), parse_comment(parser), parse_location(parser)
    managed_location = _managed_location(parser)
    properties = parse_properties(parser) if accept_phrase(parser, "WITH", "DBPROPERTIES") else {}
    return CreateDatabase(name, if_not_exists, comment, location, managed_location, properties)


@statement("ALTER DATABASE", "ALTER SCHEMA")
def parse_alter_database(parser: Parser) -> AlterDatabase:
    _skip_opening(parser)
    name = parser.name()
    if parser.at("RENAME"):
        hint = "Hive cannot rename a database. Move each table to a new one with ALTER TABLE ... RENAME TO."
        raise parser.unexpected("SET", hint)
    parser.expect("SET")
    if (managed_location := _managed_location(parser)) is not None:
        return AlterDatabase(name, managed_location=managed_location)
    match parser.expect_any("DBPROPERTIES", "OWNER", "LOCATION"):
        case "DBPROPERTIES":
            return AlterDatabase(name, properties=parse_properties(parser))
        case "OWNER":
            kind = parser.expect_any("USER", "ROLE", "GROUP")
            return AlterDatabase(name, owner=(kind, parser.name(keep_case=True)))
    return AlterDatabase(name, location=parser.string())


@statement("DROP DATABASE", "DROP SCHEMA")
def parse_drop_database(parser: Parser) -> DropDatabase:
    _skip_opening(parser)
    if_exists = parse_if_exists(parser)
    return DropDatabase(parser.name(), if_exists, parser.accept_any("RESTRICT", "CASCADE") == "CASCADE")


@statement("USE")
def parse_use(parser: Parser) -> Use:
    parser.expect("USE")
    if parser.at("DATABASE"):
        raise parser.unexpected("a name", "Write just USE and the database's name.")
    return Use(parser.name())


def _managed_location(parser: Parser) -> str | None:
    if parser.token.key != "MANAGEDLOCATION":
        return None
    parser.require(MANAGED_KEYWORDS)
    parser.advance()
    return parser.string()


def _skip_opening(parser: Parser) -> None:
    parser.advance()
    parser.expect_any("DATABASE", "SCHEMA")
