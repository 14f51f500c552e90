"""The options of an import, which `%import_file`, `hiveql import` and `Session.import_file` share."""

from __future__ import annotations

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import dataclass

from hive_kernel.core.errors import HiveError


class FileImportError(HiveError):
    """A file that cannot be imported as it is, or with these options."""

    kind = "ImportException"


@dataclass(frozen=True)
class Options:
    table: str | None = None
    replace: bool = False
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    key: str | None = None
    header: int | None = None
    footer: int | None = None
    decimal: str | None = None
    dates: str | None = None
    null: Sequence[str] = ()
    text: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("null", "text"):
            if isinstance(value := getattr(self, name), str):
                object.__setattr__(self, name, [value])
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        is_character = self.separator is None or (len(self.separator) == 1 and self.separator not in '"\\\r\n\0')
        for name, is_valid, wanted in [
            ("separator", is_character and (self.separator or "").isascii(), "one ASCII character, or the word tab"),
            ("header", (self.header or 0) >= 0, "a row's number, or 0"),
            ("footer", (self.footer or 0) >= 0, "a number of rows"),
            ("decimal", self.decimal in (None, "point", "comma"), "point or comma"),
            ("dates", self.dates in (None, "dmy", "mdy"), "dmy or mdy"),
        ]:
            if not is_valid:
                raise FileImportError(f"--{name} takes {wanted}, and not {getattr(self, name)!r}")

    def require_only(self, kind: str, *applicable: str) -> None:
        """Refuse an option that means nothing for this kind of file."""
        for name, value in vars(self).items():
            if name not in ("table", "replace", *applicable) and value not in (None, (), []):
                raise FileImportError(f"--{name} does not apply to {kind}")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="FILE", help="CSV, TSV, Excel, JSON, Parquet or ORC")
    add("--table", metavar="NAME", help="the new table; by default it is named after the file")
    add("--replace", action="store_true", help="drop a table that has that name")
    add("--encoding", metavar="NAME", help="such as gbk, cp1252 or utf-16; by default utf-8")
    add("--separator", metavar="CHARACTER", help="what stands between the fields: a character, or the word tab")
    add("--sheet", metavar="NAME", help="which sheet of a workbook")
    add("--key", metavar="NAME", help="the key of the array of rows, where one JSON object is around it")
    add("--header", metavar="ROW", type=int, help="the row with the column names, from 1; 0 if there is none")
    add("--footer", metavar="ROWS", type=int, help="how many rows at the end are not data")
    add("--decimal", metavar="point|comma", help="the decimal mark")
    add("--dates", metavar="dmy|mdy", help="whether 01/02/2024 starts with the day or the month")
    add("--null", metavar="TEXT", action="append", default=[], help="a value that means NULL; may be repeated")
    add("--text", metavar="COLUMN", action="append", default=[], help="keep a column as a STRING; may be repeated")
