"""The parser: HiveQL text to syntax trees.

What a user typed is parsed with the settings, as the chosen Hive would. Stored text, such as a view's, is parsed
without them, and may then hold the syntax of any Hive.
"""

from __future__ import annotations

from hive_kernel.core.datatypes import DataType
from hive_kernel.core.host import load_all_in
from hive_kernel.core.settings import Settings
from hive_kernel.sql.commands import parse_raw_statement, parse_tokenized_statement
from hive_kernel.sql.cursor import Cursor
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.tree import Expression, Query, Statement
from hive_kernel.sql.types import parse_type


def parse_statement(text: str, settings: Settings | None = None) -> Statement:
    """Parse one statement, given without its semicolon."""
    load_all_in(f"{__name__}.commands")
    if (raw := parse_raw_statement(text)) is not None:
        return raw
    parser = Parser(text, settings)
    return parser.finished(parse_tokenized_statement(parser))


def parse_query(text: str, settings: Settings | None = None) -> Query:
    parser = Parser(text, settings)
    return parser.finished(parser.query())


def parse_expression(text: str) -> Expression:
    parser = Parser(text)
    return parser.finished(parser.expression())


def parse_type_name(text: str) -> DataType:
    cursor = Cursor(text)
    return cursor.finished(parse_type(cursor))
