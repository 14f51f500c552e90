"""The grammar of type names."""

from __future__ import annotations

from hive_kernel.core import datatypes
from hive_kernel.core.datatypes import ArrayType, BoundedText, DataType, DecimalType, MapType, StructType, UnionType
from hive_kernel.core.errors import HiveError, ParseError, did_you_mean, pointing_at
from hive_kernel.core.versions import DECIMAL_HAS_OTHER_NAMES, LOCAL_TIME_ZONE_TYPE, REAL_IS_FLOAT
from hive_kernel.sql.cursor import Cursor
from hive_kernel.sql.quoting import backticked_if_needed

SIMPLE_TYPES: dict[str, DataType] = {
    "INTEGER": datatypes.INT,
    **{
        type_.name.upper(): type_
        for type_ in vars(datatypes).values()
        if isinstance(type_, datatypes.SimpleType) and type_ != datatypes.VOID and not type_.is_interval
    },
}
TYPE_WORDS = frozenset([*SIMPLE_TYPES, "DECIMAL", "CHAR", "VARCHAR", "ARRAY", "MAP", "STRUCT", "UNIONTYPE"])
_OTHER_DIALECTS = {
    "NUMBER": "DECIMAL(p,s)",
    "LONG": "BIGINT",
    "TEXT": "STRING",
    "VARCHAR2": "VARCHAR(n)",
    "NVARCHAR": "VARCHAR(n)",
    "BOOL": "BOOLEAN",
    "BLOB": "BINARY",
}


def parse_type(cursor: Cursor) -> DataType:
    cursor.deepen()
    with pointing_at(cursor.token.span):
        type_ = _nested_type(cursor) or _primitive_type(cursor)
    cursor.depth -= 1
    return type_


def _primitive_type(cursor: Cursor) -> DataType:
    word = cursor.token.key
    if word == "REAL":
        cursor.require(REAL_IS_FLOAT, "Here it is called FLOAT.")
        cursor.advance()
        return datatypes.FLOAT
    if word in ("NUMERIC", "DEC"):
        cursor.require(DECIMAL_HAS_OTHER_NAMES, "Here it is called DECIMAL(p,s).")
    if cursor.accept_any("DECIMAL", "NUMERIC", "DEC"):
        sizes = cursor.parenthesized(cursor.integer) if cursor.at("(") else ()
        if len(sizes) > 2:
            raise ParseError("DECIMAL takes a precision and a scale, and no more")
        return DecimalType(*sizes)
    if cursor.accept_any("CHAR", "VARCHAR"):
        if not cursor.accept("("):
            raise cursor.unexpected("a length", f"Write {word}(20), or use STRING, which has no limit.")
        length = cursor.integer()
        cursor.expect(")")
        return BoundedText(word.lower(), length)
    if word == "TIMESTAMPLOCALTZ" or (
        word == "TIMESTAMP" and cursor.peek().key == "WITH" and cursor.peek(2).key in ("LOCAL", "TIME")
    ):
        cursor.require(LOCAL_TIME_ZONE_TYPE)
        if cursor.advance().key == "TIMESTAMP":
            cursor.expect("WITH", "LOCAL", "TIME", "ZONE")
        return datatypes.TIMESTAMPLOCALTZ
    if word == "DATETIME":
        raise HiveError("DATETIME type isn't supported yet.", code=10099, hint="Hive calls it TIMESTAMP.")
    if word not in SIMPLE_TYPES:
        hint = f"Hive calls it {_OTHER_DIALECTS[word]}." if word in _OTHER_DIALECTS else None
        raise cursor.unexpected("a type", hint or did_you_mean(word, map(str.lower, TYPE_WORDS)))
    cursor.advance()
    if word == "DOUBLE":
        cursor.accept("PRECISION")
    if cursor.at("("):
        raise cursor.unexpected("the end of the type", f"{word} takes no width in Hive: write just {word}.")
    return SIMPLE_TYPES[word]


def _nested_type(cursor: Cursor) -> DataType | None:
    if not (word := cursor.accept_any("ARRAY", "MAP", "STRUCT", "UNIONTYPE")):
        return None
    cursor.expect("<")
    type_: DataType
    if word == "ARRAY":
        type_ = ArrayType(parse_type(cursor))
    elif word == "MAP":
        if cursor.token.key in ("ARRAY", "MAP", "STRUCT", "UNIONTYPE"):
            raise cursor.unexpected("a primitive type", "A map's key cannot be of a nested type.")
        key = _primitive_type(cursor)
        cursor.expect(",")
        type_ = MapType(key, parse_type(cursor))
    elif word == "STRUCT":
        names, types = zip(*cursor.separated(lambda: _struct_field(cursor)), strict=True)
        type_ = StructType(names, types)
    else:
        type_ = UnionType(cursor.separated(lambda: parse_type(cursor)))
    cursor.expect(">")
    return type_


def _struct_field(cursor: Cursor) -> tuple[str, DataType]:
    name = cursor.name(keep_case=True)
    cursor.expect(":")
    type_ = parse_type(cursor)
    if cursor.accept("COMMENT"):
        cursor.string()  # Hive keeps no comment on a field either.
    return name, type_


def format_type(type_: DataType) -> str:
    """The type as text that parses back, which `str` is not where a struct's field is named by a keyword."""
    match type_:
        case StructType(names, types):
            fields = zip(map(backticked_if_needed, names), map(format_type, types), strict=True)
            return f"struct<{','.join(map(':'.join, fields))}>"
        case ArrayType(element):
            return f"array<{format_type(element)}>"
        case MapType(key, value):
            return f"map<{key},{format_type(value)}>"
        case UnionType(alternatives):
            return f"uniontype<{','.join(map(format_type, alternatives))}>"
    return str(type_)
