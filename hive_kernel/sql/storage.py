"""ROW FORMAT and STORED AS, which tables, directories and TRANSFORM share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from hive_kernel.core.errors import UnsupportedError
from hive_kernel.sql.cursor import Cursor

_DELIMITERS = (
    ("FIELDS TERMINATED BY", "field.delim"),
    ("ESCAPED BY", "escape.delim"),
    ("COLLECTION ITEMS TERMINATED BY", "colelction.delim"),  # Hive's own spelling
    ("MAP KEYS TERMINATED BY", "mapkey.delim"),
    ("LINES TERMINATED BY", "line.delim"),
    ("NULL DEFINED AS", "serialization.null.format"),
)


@dataclass(frozen=True)
class StorageClause:
    """A statement's format clauses. DELIMITED's options are stored as SerDe properties."""

    delimited: bool = False
    serde: str | None = None
    serde_properties: Mapping[str, str] = field(default_factory=dict)
    stored_as: str | None = None  # in capitals
    input_format: str | None = None
    output_format: str | None = None


def parse_storage(cursor: Cursor) -> StorageClause:
    """`[ROW FORMAT ...] [STORED AS ...]`"""
    clause = parse_row_format(cursor)
    if cursor.at("STORED", "BY"):
        raise UnsupportedError("STORED BY needs a Java storage handler", span=cursor.token.span)
    if not cursor.accept("STORED"):
        return clause
    cursor.expect("AS")
    if not cursor.accept("INPUTFORMAT"):
        return replace(clause, stored_as=cursor.name().upper())
    input_format = cursor.string()
    cursor.expect("OUTPUTFORMAT")
    output_format = cursor.string()
    parse_drivers(cursor)
    return replace(clause, input_format=input_format, output_format=output_format)


def parse_drivers(cursor: Cursor) -> None:
    """`[INPUTDRIVER 'class' OUTPUTDRIVER 'class']`, which Hive's grammar has kept and nothing in Hive reads."""
    if cursor.accept("INPUTDRIVER"):
        cursor.string()
        cursor.expect("OUTPUTDRIVER")
        cursor.string()


def parse_row_format(cursor: Cursor) -> StorageClause:
    """`[ROW FORMAT ...]`"""
    if not cursor.accept("ROW"):
        return StorageClause()
    cursor.expect("FORMAT")
    if cursor.expect_any("DELIMITED", "SERDE") == "SERDE":
        serde = cursor.string()
        has_properties = cursor.accept("WITH", "SERDEPROPERTIES")
        return StorageClause(serde=serde, serde_properties=parse_properties(cursor) if has_properties else {})
    properties = {}
    for phrase, name in _DELIMITERS:
        first, *rest = phrase.split()
        if (first != "ESCAPED" or "field.delim" in properties) and cursor.accept(first):
            cursor.expect(*rest)
            properties[name] = cursor.string()
    return StorageClause(delimited=True, serde_properties=properties)


def parse_properties(cursor: Cursor) -> dict[str, str]:
    """`('key' = 'value', ...)`"""

    def pair() -> tuple[str, str]:
        key = cursor.string()
        cursor.expect("=")
        return key, cursor.string()

    return dict(cursor.parenthesized(pair))
