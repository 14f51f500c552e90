"""A notebook cell's text, before it is known to be HiveQL or Python."""

from __future__ import annotations

import re

_COMMENTS_ABOVE_A_MAGIC = re.compile(r"\A(?:\s*+(?:--|#)[^\n]*+)++(?=\s*+%%(?:hive|exercise|explore)\b)")


def without_leading_comments(cell: str) -> str:
    """With spaces for the comments above one of our cell magics, so that every position stays as it was."""
    return _COMMENTS_ABOVE_A_MAGIC.sub(lambda comments: re.sub(r"[^\n]", " ", comments[0]), cell)
