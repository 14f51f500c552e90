"""Values that will not read back as they were written."""

from __future__ import annotations

from collections.abc import Set

from hive_kernel.context import Context
from hive_kernel.formats.base import Layout
from hive_kernel.formats.misreads.wording import literal, set_serde_properties
from hive_kernel.formats.storage import LAZY_SIMPLE, TEXTFILE

_LINE_ENDS = frozenset(b"\r\n")


def warn_of_unguarded(characters: Set[int], name: str, layout: Layout, context: Context) -> None:
    """Say that column `name` holds these separators or line ends, with no escape before them."""
    if layout.storage.input_format != TEXTFILE.input_format:
        characters = characters - _LINE_ENDS
    if not characters:
        return
    properties = {} if "escape.delim" in layout.options else {"escape.delim": "\\"}
    if characters & _LINE_ENDS:
        fate = "a line break, so its row will read back as several"
        properties["serialization.escape.crlf"] = "true"
    else:
        fate = f"the delimiter {literal(chr(min(characters)))}, so it will read back cut in two"
    text = f"A value of {name} holds {fate}."
    if layout.table and properties and layout.storage.serde == LAZY_SIMPLE:
        context.notify(f"{text} Escape it, and write the rows again:", set_serde_properties(layout, properties))
    else:
        context.notify(text)
