"""Detecting files that Hive's rules turn into NULLs or garbage, and offering a statement that fixes the table.

This module has what the checks share: the sample of lines that they examine, and the parts of their notices.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from hive_kernel.core.datatypes import STRING
from hive_kernel.core.notices import Notice
from hive_kernel.sql.quoting import backticked, quoted_table_name
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.spans import Spans
from hive_kernel.storage.formats.storage import OPEN_CSV, STORED_AS

_SAMPLE_LINES = 24
_MAX_LINE_BYTES = 2**14

_MAX_SHOWN_LENGTH = 100
_SKIPS = "skip.header.line.count", "skip.footer.line.count"
_ESCAPES = {**{code: f"\\{code:03o}" for code in range(32)}, **str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})}
# Hive's command line cuts a statement at any semicolon, even in a string.
_LITERAL_ESCAPES = {**_ESCAPES, **str.maketrans({"\\": "\\\\", "'": "\\'", ";": "\\073"})}


@dataclass(frozen=True)
class Sample:
    path: Path
    lines: Spans
    skipped: Spans  # the header lines that the table skips
    footer: Spans  # the footer lines that it skips
    starts_file: bool
    ends_file: bool

    @cached_property
    def first(self) -> list[str]:
        return texts_of(self.lines[:_SAMPLE_LINES])

    @cached_property
    def filled(self) -> list[str]:
        return [line for line in self.first if line.strip()]

    @property
    def was_written_by_hive(self) -> bool:
        return is_named_by_hive(self.path)


@dataclass(frozen=True)
class Alteration:
    """A change to how a text table is read, which can be tried on its files before it is offered."""

    properties: Mapping[str, str]
    serde: str | None = None
    file_format: str | None = None

    def is_of_table(self, layout: Layout) -> bool:
        """Whether it sets the table's properties, which reach every partition."""
        return not self.serde and any(name in _SKIPS or name in layout.properties for name in self.properties)

    def statement(self, layout: Layout) -> str:
        if self.file_format:
            return set_file_format(layout, self.file_format)
        if self.serde:
            return set_serde(layout, self.serde, self.properties)
        return (set_table_properties if self.is_of_table(layout) else set_serde_properties)(layout, self.properties)

    def applied(self, layout: Layout) -> Layout:
        if self.file_format:
            return replace(layout, storage=STORED_AS[self.file_format])
        if self.is_of_table(layout):
            return replace(layout, properties={**layout.properties, **self.properties})
        properties = {**layout.storage.serde_properties, **self.properties}
        storage = replace(layout.storage, serde=self.serde or layout.storage.serde, serde_properties=properties)
        types = [STRING] * len(layout.types) if self.serde == OPEN_CSV else layout.types
        return replace(layout, storage=storage, types=types)


@dataclass(frozen=True)
class Misread(Notice):
    alteration: Alteration | None = field(default=None, compare=False)  # what `fix` does, if it can be tried
    replaces_bytes: bool = False  # whether some became U+FFFD
    is_about_blank_lines: bool = False
    is_about_extra_fields: bool = False  # whether lines have more fields than there are columns
    is_about_rows: bool = False  # whether it applies regardless of which columns are read


def is_named_by_hive(path: Path) -> bool:
    return bool(re.match(r"\d{6}_\d", path.name))


def texts_of(lines: Spans) -> list[str]:
    return [line[:_MAX_LINE_BYTES].decode(errors="replace") for line in lines.to_list()]


def misread(layout: Layout, cause: str, text: str, fix: str | Alteration | None = None) -> Misread:
    """A notice that a statement shows once, however many of the table's files cause it."""
    topic, fix = f"{layout.table}: {cause}", fix if layout.table else None
    if isinstance(fix, Alteration):
        return Misread(text, fix.statement(layout), topic, fix)
    return Misread(text, fix, topic)


def shown(text: str | bytes) -> str:
    """A raw line or value between quotes: not too long, and with nothing in it invisible."""
    text = text if isinstance(text, str) else text.decode(errors="replace")
    return f"'{text[:_MAX_SHOWN_LENGTH].translate(_ESCAPES)}{'...' * (len(text) > _MAX_SHOWN_LENGTH)}'"


def literal(text: str) -> str:
    return f"'{text.translate(_LITERAL_ESCAPES)}'"


def set_serde_properties(layout: Layout, properties: Mapping[str, str]) -> str:
    if any(name in layout.properties for name in properties):
        return set_table_properties(layout, properties)
    return f"ALTER TABLE {_stored_part(layout)} SET SERDEPROPERTIES {_listed(properties)};"


def set_table_properties(layout: Layout, properties: Mapping[str, str]) -> str:
    return f"ALTER TABLE {_table(layout)} SET TBLPROPERTIES {_listed(properties)};"


def set_serde(layout: Layout, serde: str, properties: Mapping[str, str]) -> str:
    clause = f" WITH SERDEPROPERTIES {_listed(properties)}" if properties else ""
    return f"ALTER TABLE {_stored_part(layout)} SET SERDE '{serde}'{clause};"


def set_file_format(layout: Layout, name: str) -> str:
    return f"ALTER TABLE {_stored_part(layout)} SET FILEFORMAT {name};"


def change_column(layout: Layout, name: str, type_: str) -> str:
    cascade = " CASCADE" if layout.partition else ""
    return f"ALTER TABLE {_table(layout)} CHANGE {backticked(name)} {backticked(name)} {type_}{cascade};"


def create_table(name: str, layout: Layout, file_format: str) -> str:
    columns = ", ".join(f"{backticked(own)} {type_}" for own, type_ in zip(layout.names, layout.types, strict=True))
    options = layout.options.items()
    # Of a table's own properties, those with a dot or named for a character are the ones that a SerDe reads.
    of_serde = {key: value for key, value in options if ("." in key or key.endswith("Char")) and key not in _SKIPS}
    skips = {key: value for key, value in options if key in _SKIPS}
    return (
        f"CREATE TABLE {name} ({columns}) ROW FORMAT SERDE '{layout.storage.serde}'"
        + (f" WITH SERDEPROPERTIES {_listed(of_serde)}" if of_serde else "")
        + f" STORED AS {file_format}"
        + (f" TBLPROPERTIES {_listed(skips)};" if skips else ";")
    )


def partition_of(layout: Layout) -> str:
    """The clause that follows the table's name, if the files are a partition's."""
    values = ", ".join(f"{backticked(name)} = {literal(value)}" for name, value in layout.partition.items())
    return values and f" PARTITION ({values})"


def _table(layout: Layout) -> str:
    return quoted_table_name(layout.table or "")


def _stored_part(layout: Layout) -> str:
    """A partition keeps its own format, which altering its table does not reach."""
    return _table(layout) + partition_of(layout)


def _listed(properties: Mapping[str, str]) -> str:
    return f"({', '.join(f'{literal(name)} = {literal(value)}' for name, value in properties.items())})"
