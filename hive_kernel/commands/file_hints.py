"""Hints for someone who wants to query a file, as other tools allow, or who asks for help."""

from __future__ import annotations

import re
import shlex

from hive_kernel.core.errors import HiveError

_SUFFIX = r"\.(?:csv|tsv|txt|xlsx?|ods|json|jsonl|ndjson|parquet|orc)(?:\.gz|\.bz2)?"
_FILE_AS_TABLE = re.compile(
    rf"""\b(?:FROM|JOIN)\s+(?:(?:\w+\.)?(['"`])(?P<quoted>[^'"`\n]+{_SUFFIX})\1|(?P<bare>[\w./~-]+{_SUFFIX})(?![\w.]))"""
    r"""|(?:\w+\.)?\bread_(?:csv|json|ndjson|parquet|excel|xlsx)(?:_auto)?\s*\(\s*['"](?P<argument>[^'"\n]+)""",
    re.IGNORECASE,
)
_HELP = re.compile(r"(?i)\s*[\\.]?(?:help|\?)\s*")


def file_hint(text: str, error: HiveError) -> str | None:
    if _HELP.fullmatch(text):
        return (
            "In a notebook, %import_file sales.csv makes a table from your own file, and %%hive? lists the options. "
            "In a terminal, they are hiveql import and hiveql --help. The database samples has tables to start with."
        )
    for found in _FILE_AS_TABLE.finditer(text):
        if error.span and found.start() <= error.span.end and error.span.start < found.end():
            path = shlex.quote(found["quoted"] or found["bare"] or found["argument"])
            return (
                "Hive queries tables, and not files. This line makes a table from the file "
                f"(in a terminal, it starts with hiveql import):\n  %import_file {path}"
            )
    return None
