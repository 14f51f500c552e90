"""Writing names and strings so that they parse back as they were."""

from __future__ import annotations

import re

from hive_kernel.syntax.keywords import RESERVED

_BARE_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", ";": "\\;", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'"


def backticked(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def backticked_if_needed(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) and name.upper() not in RESERVED else backticked(name)


def quoted_table_name(qualified: str) -> str:
    """`database.table` for a statement. Neither part of a table's name can hold a full stop."""
    return ".".join(map(backticked_if_needed, qualified.split(".")))
