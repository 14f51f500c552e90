"""A hint for a query in another database's SQL, by way of sqlglot's translation."""

from __future__ import annotations

import re

_LONGEST_QUERY = 1000
# sqlglot also "mends" plain typos, by guessing, so it is asked only about forms that other databases have.
_FOREIGN = re.compile(
    r"::|\bILIKE\b|\bFETCH\s+(FIRST|NEXT)\b|\bPOSITION\s*\(|\bSUBSTRING\s*\([^,()]*\bFROM\b", re.IGNORECASE
)


def translated(query: str) -> str | None:
    """The query as sqlglot would write it for Hive, which the caller has still to check."""
    is_query = query[:6].upper().startswith(("SELECT", "WITH"))
    if not (is_query and len(query) <= _LONGEST_QUERY and _FOREIGN.search(query)):
        return None
    import sqlglot

    try:
        return sqlglot.transpile(query, read="hive", write="hive", unsupported_level=sqlglot.ErrorLevel.RAISE)[0]
    except Exception:  # Whatever goes wrong in there, the user's own error is the one to report.
        return None
