"""The notice for a separator that, as a regular expression, quietly does something else."""

from __future__ import annotations

from hive_kernel.columns.column import Column
from hive_kernel.context import Context

_LONE_METACHARACTERS = {
    ".": "matches any character",
    "|": "is a choice between nothing and nothing",
    "||": "is a choice between nothing and nothing",
    "^": "is the start of the text",
    "$": "is the end of the text",
}


def check_separator(pattern: Column, context: Context) -> None:
    """Warn of a separator such as '.' that was surely meant as plain text."""
    if pattern.is_constant and (meaning := _LONE_METACHARACTERS.get(pattern.value)):
        mended = "".join(rf"\\{character}" for character in pattern.value)
        context.notify(
            f"'{pattern.value}' is read as a regular expression, where it {meaning}. "
            f"For the text itself write '{mended}'."
        )
