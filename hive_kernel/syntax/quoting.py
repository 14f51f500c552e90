"""Writing names and strings so that they parse back as they were."""

from __future__ import annotations

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", ";": "\\;", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'"


def backticked(name: str) -> str:
    return f"`{name.replace('`', '``')}`"
