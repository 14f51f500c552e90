"""The padding and escaping of Hive's listings."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from hive_kernel.commands.result import Result
from hive_kernel.core.datatypes import TIMESTAMPLOCALTZ
from hive_kernel.storage.metastore.model import Bucketing, ColumnDefinition
from hive_kernel.storage.warehouse.locations import uri_of

_WIDTH = 20
_JAVA_ESCAPES = {"\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", '"': '\\"', "\\": "\\\\"}
_JAVA_ESCAPED = re.compile(r'[\x00-\x1f"\\]')


def listing_result(names: Sequence[str], lines: Iterable[str]) -> Result:
    """A listing from lines with tabs between their cells. Hive prints a missing cell as a space."""
    rows = [line.split("\t", len(names) - 1) for text in lines for line in text.split("\n")]
    rows = [[*row, *" " * (len(names) - len(row))] for row in rows]
    cells = ([cell.strip() for cell in row] for row in rows)
    return Result.listing(names, cells, layout=["\t".join(row) for row in rows])


def padded(*cells: object) -> str:
    return "\t".join(str(cell).ljust(_WIDTH) for cell in cells)


def column_lines(columns: Iterable[ColumnDefinition], zone: str = "") -> Iterator[str]:
    for column in columns:
        type_ = f"{column.type}{zone}" if column.type == TIMESTAMPLOCALTZ else column.type
        yield commented(padded(column.name, type_), column.comment or "")


def commented(cells: str, comment: str) -> str:
    """A row that ends in a comment, whose later lines are aligned below its first."""
    blanks = re.sub(r"[^\t]", " ", cells)
    lines = re.split(r"\r\n|\r|\n", comment.rstrip("\r\n"))
    return f"{cells}\t" + f"\n{blanks}\t".join(map(padded, lines))


def property_lines(heading: str, properties: Mapping[str, str]) -> Iterator[str]:
    if properties:
        yield heading
        yield from ("\t" + padded(key, java_escaped(value)) for key, value in sorted(properties.items()))


def java_escaped(text: str) -> str:
    return _JAVA_ESCAPED.sub(lambda match: _JAVA_ESCAPES.get(match[0], f"\\u{ord(match[0]):04X}"), text)


def java_list(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def java_map(entries: Mapping[str, str]) -> str:
    return f"{{{', '.join(f'{key}={value}' for key, value in entries.items())}}}"


def skewed_paths(locations: Mapping[tuple[str, ...], str]) -> str:
    return java_map({java_list(values): uri_of(location) for values, location in sorted(locations.items())})


def sort_orders(buckets: Bucketing | None) -> str:
    keys = buckets.sorted_by if buckets else ()
    return java_list(f"Order(col:{key.name}, order:{int(not key.descending)})" for key in keys)
