"""How opencsv 2.3, which Hive uses, reads a line."""

from __future__ import annotations

from typing import NamedTuple

from hive_kernel.formats.base import Layout


class Characters(NamedTuple):
    separator: str
    quote: str
    escape: str

    @staticmethod
    def of(layout: Layout) -> Characters:
        defaults = {"separatorChar": ",", "quoteChar": '"', "escapeChar": '"'}
        return Characters(*((layout.options.get(name) or default)[0] for name, default in defaults.items()))

    @property
    def reading_escape(self) -> str:
        return "\\" if self.escape == '"' else self.escape


def parse_line(line: str, characters: Characters) -> list[str | None]:
    """A line's fields. The last is None where its quote is never closed."""
    separator, quote, escape = characters.separator, characters.quote, characters.reading_escape
    fields: list[str | None] = []
    field, in_quotes, in_field, is_escaped = "", False, False, False
    for at, character in enumerate(line):
        following = line[at + 1 : at + 2]
        if is_escaped:
            field, is_escaped = field + character, False
        elif character == escape:
            is_escaped = (in_quotes or in_field) and following in (quote, escape)
        elif character == quote:
            is_escaped = (in_quotes or in_field) and following == quote
            in_field = not in_field
            if not is_escaped:
                in_quotes = not in_quotes
                if at > 2 and line[at - 1] != separator and following not in ("", separator):
                    field = "" if field.isspace() else field + quote
        elif character == separator and not in_quotes:
            fields.append(field)
            field, in_field = "", False
        else:
            field, in_field = field + character, True
    return [*fields, None if in_quotes else field]
