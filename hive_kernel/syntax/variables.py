"""Putting values in place of `${name}`, which happens to a statement's text before it is parsed."""

from __future__ import annotations

import re
from collections.abc import Callable

from hive_kernel.errors import HiveError
from hive_kernel.syntax.script import MAX_STATEMENT_LENGTH

_REFERENCE = re.compile(r"\$\{([^}$ ]+)\}")

# Hive's own limit on depth is a setting, which must not be a way to hang.
_MAX_DEPTH = 1000


def substitute(text: str, value_of: Callable[[str], str | None], depth: int) -> str:
    """Replace each reference that has a value, then those in the values, and so on `depth` times."""
    depth = min(depth, _MAX_DEPTH)
    work_left = 4 * MAX_STATEMENT_LENGTH
    for _ in range(depth + 1):
        if (replaced := _substitute_once(text, value_of)) is None:
            return text
        text = replaced
        if (work_left := work_left - len(text)) < 0:
            raise _too_long()
    raise HiveError(
        f"Variable substitution depth is deeper than {depth}",
        hint="A variable's value names that variable, directly or through others.",
    )


def _substitute_once(text: str, value_of: Callable[[str], str | None]) -> str | None:
    """Replace each reference that has a value. None where there is no such reference."""
    length, found = len(text), False

    def replacement(reference: re.Match[str]) -> str:
        nonlocal length, found
        if (value := value_of(reference[1])) is None:
            return reference[0]
        length, found = length + len(value) - len(reference[0]), True
        if length > MAX_STATEMENT_LENGTH:
            raise _too_long()
        return value

    replaced = _REFERENCE.sub(replacement, text)
    return replaced if found else None


def _too_long() -> HiveError:
    return HiveError(
        f"Variable substitution makes the statement longer than {MAX_STATEMENT_LENGTH:,} characters",
        hint="Look for variables whose values name each other.",
    )
