"""Java's SimpleDateFormat patterns, taken apart."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from hive_kernel.columns.times.pattern_fixes import fix_pattern, replace_letter
from hive_kernel.errors import ExecutionError

DATE_LETTERS, TIME_LETTERS, ZONE_LETTERS = "GyYMLwWDdFEu", "aHkKhms", "zZX"
_LETTERS = DATE_LETTERS + TIME_LETTERS + ZONE_LETTERS + "S"
_LONGEST_PATTERN = 1000
_TOKEN = re.compile(r"(([A-Za-z])\2*)|''|'((?:[^']|'')*+)'|[^A-Za-z']+|'")


class Field(NamedTuple):
    """A letter and how often it is repeated."""

    letter: str
    width: int

    @property
    def is_number(self) -> bool:
        return self.letter not in "GEazZX" and not (self.letter in "ML" and self.width >= 3)


Pattern = tuple[Field | str, ...]


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Pattern:
    """The fields of a pattern, and the text between them."""
    if len(pattern) > _LONGEST_PATTERN:
        raise ExecutionError(f"A date pattern may have {_LONGEST_PATTERN} characters, not {len(pattern)}")
    parts: list[Field | str] = []
    for token in _TOKEN.finditer(pattern):
        if token[0] == "'":
            raise ExecutionError(f"Unterminated quote in the date pattern {pattern}")
        if not token[1]:
            parts.append((token[0] if token[3] is None else token[3]).replace("''", "'"))
        elif token[2] not in _LETTERS:
            raise ExecutionError(f"Illegal pattern character '{token[2]}'", hint=_hint_for_letter(pattern))
        elif token[1].startswith("XXXX"):
            raise ExecutionError(f"invalid ISO 8601 format: length={len(token[1])}")
        else:
            parts.append(Field(token[2], len(token[1])))
    return tuple(parts)


def _hint_for_letter(pattern: str) -> str:
    fixed, reasons = fix_pattern(pattern)
    if fixed is None:
        return f"{reasons[0]}, such as 'yyyy-MM-dd HH:mm:ss'."
    if reasons and all(token[2] in _LETTERS for token in _TOKEN.finditer(fixed) if token[1]):
        java = fixed if "w" in fixed else replace_letter(fixed, "Y", "y")
        return f"{reasons[0]}: write {java!r}."
    return "Put letters that stand for themselves in single quotes: \"yyyy-MM-dd'T'HH:mm:ss\"."


def letters_of(pattern: Pattern) -> str:
    return "".join(part.letter for part in pattern if isinstance(part, Field))
