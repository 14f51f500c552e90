"""Cutting delimited text into fields, as a spreadsheet does. Arrow's reader does the work, but wants even rows."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from hive_kernel.session.importing.options import FileImportError

_IN_QUOTES = '"(?:[^"]|"")*"'
_MAX_BLOCK_BYTES = 2**30


def read_fields(data: bytes, separator: str, width: int) -> list[pa.Array]:
    """`width` columns of text. A short row, or an empty one, is filled with empty fields."""
    short: dict[int, str] = {}
    long: list[int] = []

    def set_aside(row: csv.InvalidRow) -> str:
        if row.actual_columns > width:
            long.append(row.number)
            return "error"
        short[row.number - 1] = row.text + separator * (width - row.actual_columns) + "\n"
        return "skip"

    try:
        table = _read(data, separator, width, set_aside)
    except pa.ArrowInvalid as error:
        if long == [1]:  # It has more fields than could be counted for `width`.
            raise FileImportError("The first row is too long to be the start of a table") from None
        raise _misaligned(f"Row {long[0]} has more than {width} fields" if long else str(error)) from None
    if short:
        is_short = np.zeros(len(table) + len(short), np.bool_)
        is_short[list(short)] = True
        order = np.where(is_short, len(table) + is_short.cumsum(), (~is_short).cumsum()) - 1
        table = pa.concat_tables([table, _read("".join(short.values()).encode(), separator, width)]).take(order)
    return [column.combine_chunks() for column in table.columns]


def without_leading_spaces(data: bytes, separator: str) -> bytes:
    """So that a quote after `, ` opens a field."""
    spaced_field = rf" *((?:{_IN_QUOTES})?[^{_ends(separator)}]*[{_ends(separator)}]?)"
    return bytes(pc.replace_substring_regex(pa.scalar(data, pa.large_binary()), spaced_field, r"\1").as_py())


def require_closed_quotes(data: bytes, separator: str) -> None:
    """Arrow would take the rest of the file for one value."""
    ends = _ends(separator)
    field = rf'(?:{_IN_QUOTES})?(?:[^"{ends}][^{ends}]*)?'
    if not has_only_fields(data, separator, field):
        raise _misaligned("A quote is still open at the end of the file")


def has_only_fields(data: bytes, separator: str, field: str) -> bool:
    """Whether each field matches this pattern."""
    pattern = rf"^{field}(?:[{_ends(separator)}]{field})*$"
    return bool(pc.match_substring_regex(pa.scalar(data, pa.large_binary()), pattern).as_py())


def _ends(separator: str) -> str:
    return rf"\x{ord(separator):02x}\r\n"


def _read(
    data: bytes, separator: str, width: int, on_uneven: Callable[[csv.InvalidRow], str] | None = None
) -> pa.Table:
    names = list(map(str, range(width)))
    return csv.read_csv(
        pa.py_buffer(b"\xef\xbb\xbf" + (data or b"\n")),  # Arrow drops one byte order mark, which must not be data.
        # Threads would not know a row's number.
        csv.ReadOptions(column_names=names, use_threads=False, block_size=min(len(data) + 4, _MAX_BLOCK_BYTES)),
        csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=on_uneven
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )


def _misaligned(reason: str) -> FileImportError:
    hint = "A value that holds the separator must be in double quotes, and each quote must be closed."
    return FileImportError(f"The rows do not line up. {reason}", hint=hint)
