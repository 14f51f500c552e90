"""Notices for the two mistakes that make a regular expression quietly do something else."""

from __future__ import annotations

import re

from hive_kernel.columns.column import Column
from hive_kernel.columns.java_regex import matches
from hive_kernel.context import Context

_LONE_METACHARACTERS = {
    ".": "matches any character",
    "|": "is a choice between nothing and nothing",
    "||": "is a choice between nothing and nothing",
    "^": "is the start of the text",
    "$": "is the end of the text",
}
# The group is what is left of \d+, \w{3} or (\s) once a string literal has dropped the backslash.
_BARE_SHORTHAND = re.compile(
    r"\\.|\[[^\]]*\]|((?<![A-Za-z])[dwsDWS](?=[+*{])|(?:^|(?<=\())[dws](?=\)|$))", re.DOTALL
)


def check_separator(pattern: Column, context: Context) -> None:
    """Warn of a separator such as '.' that was surely meant as plain text."""
    if pattern.is_constant and (meaning := _LONE_METACHARACTERS.get(pattern.value)):
        mended = "".join(rf"\\{character}" for character in pattern.value)
        context.notify(
            f"'{pattern.value}' is read as a regular expression, where it {meaning}. "
            f"For the text itself write '{mended}'."
        )


def check_backslashes(text: Column, pattern: Column, context: Context) -> None:
    r"""Warn where a pattern finds nothing and would find something had `\d` not lost its backslash."""
    if not (written := pattern.value if pattern.is_constant else None):
        return
    meant = _BARE_SHORTHAND.sub(lambda part: f"\\{part[1]}" if part[1] else part[0], written)
    if meant == written:
        return
    found = matches(text, written).values()
    if len(written) == 1 and found.any():  # one letter that is there was probably meant
        return
    if (matches(text, meant).values() & ~found).any():
        doubled = meant.replace("\\", r"\\")
        context.notify(
            f"The pattern arrived as '{written}': a string literal drops a single backslash. "
            f"If you meant digits, word characters or spaces, write '{doubled}'."
        )
