"""Which properties each SerDe reads, so that no other is ignored in silence."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches

from hive_kernel.compute.casts import parts_of
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, DataType, StructType
from hive_kernel.storage.formats import storage
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.dialect import COLLECTION_DELIMITER, NEWER_COLLECTION_DELIMITER
from hive_kernel.storage.formats.misreads import literal, set_serde_properties, set_table_properties

BINARY_FORMAT = "json.binary.format"
MAPPING = "mapping."

# Hive and Spark write these into every definition, whatever its SerDe.
_HARMLESS = "serialization.format", "line.delim", "path"
_OF_TEXT = "serialization.encoding", "skip.header.line.count", "skip.footer.line.count"
_OF_DELIMITED = (
    *_OF_TEXT,
    *("field.delim", COLLECTION_DELIMITER, NEWER_COLLECTION_DELIMITER, "mapkey.delim", "escape.delim"),
    *("serialization.null.format", "serialization.escape.crlf", "serialization.last.column.takes.rest"),
    *("hive.serialization.extend.nesting.levels", "hive.serialization.extend.additional.nesting.levels"),
    "timestamp.formats",
)
_OF_REGEX = *_OF_TEXT, "input.regex", "input.regex.case.insensitive"
_OF_JSON = *_OF_TEXT, "timestamp.formats", BINARY_FORMAT
# By the last parts of a class's name, since some moved between packages.
_READ: Mapping[str, Collection[str]] = {
    ".LazySimpleSerDe": _OF_DELIMITED,
    ".ColumnarSerDe": _OF_DELIMITED,
    ".MultiDelimitSerDe": _OF_DELIMITED,
    ".OpenCSVSerde": (*_OF_TEXT, "separatorChar", "quoteChar", "escapeChar"),
    storage.CONTRIB_REGEX: (*_OF_REGEX, "output.format.string"),
    ".RegexSerDe": _OF_REGEX,
    storage.OPENX_JSON: (*_OF_JSON, "ignore.malformed.json", "case.insensitive", "dots.in.keys"),
    ".JsonSerDe": _OF_JSON,
}
# Properties that are not read, with the value that matches what is always done.
_IMPLIED = {"explicit.null": "true", "text.ignore.extra.fields": "true", "case.insensitive": "true"}
_MIN_SIMILARITY = 0.8


def initial_properties(serde: str, types: Iterable[DataType]) -> dict[str, str]:
    """What a new table is given. JSON keeps a BINARY as Hive 4 does, but a stored table without this has plain text."""
    has_binary = BINARY in _nested_types(types)
    return {BINARY_FORMAT: "base64"} if has_binary and BINARY_FORMAT in _read_by(serde) else {}


def warn_of_ignored(given: Mapping[str, str], layout: Layout, context: Context, *, of_table: bool = False) -> None:
    """Give a notice for each new property that has no effect. A table may have any property, so only typos count."""
    serde, options = layout.storage.serde, layout.options
    known, serde_name = set(_read_by(serde)), serde.rpartition(".")[2]
    if serde == storage.OPENX_JSON:
        structs = (own for own in _nested_types(layout.types) if isinstance(own, StructType))
        known |= {MAPPING + name.lower() for names in (layout.names, *(own.names for own in structs)) for name in names}
    if "timestamp.formats" in known and "SSSS" in given.get("timestamp.formats", ""):
        context.notify("timestamp.formats keeps three digits of a second's fraction, however many the pattern reads.")
    by_lower_case = {name.lower(): name for name in known}
    for name, value in given.items() if known else ():
        if name in known or name in _HARMLESS or _IMPLIED.get(name) == value.lower():
            continue
        text, fix = f"{serde_name} does not read the property {literal(name)} here, so it has no effect.", None
        # Any two mappings look alike, so only their capitals are corrected.
        similarity = 1 if name.lower().startswith(MAPPING) else _MIN_SIMILARITY
        close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=similarity)
        if close and (meant := by_lower_case[close[0]]) not in options:
            text += f" Did you mean {literal(meant)}?"
            fix = (set_table_properties if of_table else set_serde_properties)(layout, {meant: value})
        elif name.startswith(MAPPING) and serde == storage.OPENX_JSON:
            text += " After 'mapping.' comes the name of a column or a field, and the value is its key."
        elif serde_name == "JsonSerDe" and (name.startswith(MAPPING) or name in _READ[storage.OPENX_JSON]):
            text += f" It belongs to {storage.OPENX_JSON}."
        elif of_table:
            continue
        context.notify(text, fix)


def _read_by(serde: str) -> Collection[str]:
    return next((names for ending, names in _READ.items() if serde.endswith(ending)), ())


def _nested_types(types: Iterable[DataType]) -> Iterator[DataType]:
    for type_ in types:
        yield type_
        yield from () if type_.is_primitive else _nested_types(parts_of(type_))
