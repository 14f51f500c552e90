"""Hints for text that belongs to another tool: a template's placeholder, Python, a MySQL clause."""

from __future__ import annotations

import ast
import re
import warnings

from hive_kernel.core.errors import Span

_PLACEHOLDER = re.compile(
    r"\{\{\s*(\w+)\s*\}\}|\#?\{(\w+)\}|%\((\w+)\)s|(?<![\w:$])[:$@&]([A-Za-z_]\w*)|\?|\$\d+|%[sd]\b"
)
_PYTHON = (ast.Import, ast.ImportFrom, ast.Assign, ast.AugAssign, ast.FunctionDef, ast.ClassDef, ast.For, ast.Call)
_LOAD = (
    "LOAD DATA [LOCAL] INPATH 'file' INTO TABLE t only copies the file. The table says how to read it: "
    "ROW FORMAT for its delimiters, OpenCSVSerde for quoted fields, 'skip.header.line.count' for a header."
)
_NO_INDEX = "Hive has no keys that speed a search: remove it, and see PARTITIONED BY."
# By a statement's first word, and the word at which it fails.
_MYSQL_CLAUSES = {
    **{("LOAD", word): _LOAD for word in ("INFILE", "FIELDS", "COLUMNS", "LINES", "IGNORE", "ENCLOSED", "CHARACTER")},
    **{
        ("CREATE", word): "Hive has no ENCLOSED BY. For quoted fields, write ROW FORMAT SERDE "
        "'org.apache.hadoop.hive.serde2.OpenCSVSerde' in place of ROW FORMAT DELIMITED and its options."
        for word in ("ENCLOSED", "OPTIONALLY")
    },
    **{
        ("CREATE", word): "Hive does not number rows: remove it, and insert row_number() OVER () as the id."
        for word in ("AUTO_INCREMENT", "AUTOINCREMENT", "IDENTITY", "SERIAL")
    },
    ("CREATE", "UNSIGNED"): "Hive's numbers are all signed: remove UNSIGNED, and take the next wider type.",
    ("CREATE", "ENUM"): "Hive has no ENUM: use STRING.",
    ("CREATE", "COLLATE"): "Hive compares text by its UTF-8 bytes: remove COLLATE and its name.",
    ("CREATE", "IGNORE"): "To skip a header, write TBLPROPERTIES ('skip.header.line.count' = '1').",
}


def foreign_hint(text: str, at: Span) -> str | None:
    """What to say of a statement that does not parse at `at`, if it was written for something else."""
    if _is_python(text):
        return "This is Python. In the HiveQL kernel, start its cell with the line %%python."
    for match in _PLACEHOLDER.finditer(text):
        if match.start() <= at.start < match.end():
            name = next(filter(None, match.groups()), "name")
            return (
                f"{match[0]} is another tool's placeholder. Run SET hivevar:{name}=...; and write ${{{name}}}. "
                f"In a notebook, ${{py:{name}}} is the value of a Python variable."
            )
    if text.startswith(("#", "//")) and at.start == 0:
        return "A comment starts with --."
    if re.search(r"(?i)\bDISTINCT\s+ON$", text[: at.end]):
        return "Number each group's rows in a subquery, by row_number() OVER (PARTITION BY ...), and keep the first."
    return _MYSQL_CLAUSES.get((text.split(maxsplit=1)[0].upper(), text[at.start : at.end].upper()))


def _is_python(text: str) -> bool:
    """`SELEC (1)` is Python too, but only a lower-case name that touches its parenthesis looks like it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    looks_like_sql = re.match(r"(?i:select|values)\b|\(|\w+ \(|[A-Z]+\(", text)
    return not looks_like_sql and any(isinstance(node, _PYTHON) for node in ast.walk(module))
