"""The few lines of a file that tell how it was saved, and the words for them and for their fixes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hive_kernel.core.notices import Notice
from hive_kernel.sql.quoting import backticked, quoted_table_name
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.spans import Spans

# The few lines of a file that are enough to tell how it was saved.

_LINES = 24
_LONGEST_LINE = 2**14


@dataclass(frozen=True)
class Sample:
    path: Path
    lines: Spans
    skipped: Spans  # the header that the table passes over
    starts_file: bool
    ends_file: bool

    @cached_property
    def first(self) -> list[str]:
        return texts_of(self.lines[:_LINES])

    @cached_property
    def filled(self) -> list[str]:
        return [line for line in self.first if line.strip()]

    @property
    def was_written_by_hive(self) -> bool:
        return bool(re.match(r"\d{6}_\d", self.path.name))


def texts_of(lines: Spans) -> list[str]:
    return [line[:_LONGEST_LINE].decode(errors="replace") for line in lines.to_list()]


# Putting raw lines, delimiters and mending statements into words.

_LONGEST_SHOWN = 100
_ESCAPES = {**{code: f"\\{code:03o}" for code in range(32)}, **str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})}
# Hive's command line cuts a statement at any semicolon, even in a string.
_LITERAL_ESCAPES = {**_ESCAPES, **str.maketrans({"\\": "\\\\", "'": "\\'", ";": "\\073"})}


def misread(layout: Layout, cause: str, text: str, fix: str | None = None) -> Notice:
    """A notice that a statement shows once, however many of the table's files earn it."""
    return Notice(text, fix if layout.table else None, topic=f"{layout.table}: {cause}")


def shown(text: str | bytes) -> str:
    """A raw line or value between quotes: not too long, and with nothing in it invisible."""
    text = text if isinstance(text, str) else text.decode(errors="replace")
    return f"'{text[:_LONGEST_SHOWN].translate(_ESCAPES)}{'...' * (len(text) > _LONGEST_SHOWN)}'"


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


def _table(layout: Layout) -> str:
    return quoted_table_name(layout.table or "")


def _stored_part(layout: Layout) -> str:
    """A partition keeps its own format, which altering its table does not reach."""
    if not layout.partition:
        return _table(layout)
    values = ", ".join(f"{backticked(name)} = {literal(value)}" for name, value in layout.partition.items())
    return f"{_table(layout)} PARTITION ({values})"


def _listed(properties: Mapping[str, str]) -> str:
    return f"({', '.join(f'{literal(name)} = {literal(value)}' for name, value in properties.items())})"
