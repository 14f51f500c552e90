"""Hints and candidate repairs for text that is not HiveQL: template placeholders, Python, other SQL dialects.

A repair is only a guess. It is offered after the repaired statement has been parsed and bound.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from hive_kernel.core.errors import Span
from hive_kernel.sql.quoting import RESERVED, backticked
from hive_kernel.sql.tokens import IN_QUOTES, QUOTED, unescape

_PLACEHOLDER = re.compile(
    r"\{\{\s*(\w+)\s*\}\}|\#?\{(\w+)\}|%\((\w+)\)s|(?<![\w:$])[:$@&]([A-Za-z_]\w*)|\?|\$\d+|%[sd]\b"
)
_PYTHON = (ast.Import, ast.ImportFrom, ast.Assign, ast.AugAssign, ast.FunctionDef, ast.ClassDef, ast.For, ast.Call)
_LOAD = (
    "LOAD DATA [LOCAL] INPATH 'file' INTO TABLE t only copies the file. The table says how to read it: "
    "ROW FORMAT for its delimiters, OpenCSVSerde for quoted fields, 'skip.header.line.count' for a header."
)
_NO_INDEX = "Hive has no keys that speed a search: remove it, and see PARTITIONED BY."
# Keyed by the statement's first word and the word at which parsing fails.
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

UNQUOTED_DATE = r"(?:19|20)\d\d[-/](?:0?[1-9]|1[0-2])[-/][0-3]?\d|[0-3]?\d[-/][0-3]?\d[-/](?:19|20)\d\d"
_NAME = r"(?:[A-Za-z]\w*|`[^`]+`)"
_STRING = rf"(?=['\"])(?:{IN_QUOTES})"
_PARENTHESES = r"\((?:[^()]|\([^()]*\))*\)"


class Repair(NamedTuple):
    """The full text of a repaired statement, and the reason for the change."""

    text: str
    reason: str


def foreign_hint(text: str, at: Span) -> str | None:
    """The hint for a statement that fails to parse at `at`, if it was written for another tool."""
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


def common_repairs(text: str, at: Span) -> Iterator[Repair]:
    """Repairs for a common mistake at `at`, the most likely first. Each repairs every occurrence of its mistake."""
    for pattern, replacement, reason in [
        (r"//", " DIV ", "Division of whole numbers is DIV."),
        (r"(?:#|//)(?P<rest>[^\n]*)", r"--\g<rest>", "A comment starts with --."),
        (rf"\b(?P<date>(?:{UNQUOTED_DATE})(?: \d\d:\d\d:\d\d)?)\b", r"'\g<date>'", "A date goes in quotes."),
        (rf"{_NAME}\.(?P<column>{_NAME}\.(?:{_NAME}|\*))", r"\g<column>", "A column is named without its database."),
        (
            rf"\b(?P<alias>(?:AS\s+)?\w+)\s+(?P<sample>TABLESAMPLE\s*{_PARENTHESES})",
            r"\g<sample> \g<alias>",
            "The alias comes after TABLESAMPLE.",
        ),
        (
            rf"\bDELIMITED\s+FIELDS\s+TERMINATED\s+BY\s*(?P<comma>{_STRING})\s*(?:OPTIONALLY\s+)?ENCLOSED\s+BY\s*"
            rf"(?P<quote>{_STRING})(?:\s*LINES\s+TERMINATED\s+BY\s*'\\n')?",
            r"SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' "
            r"WITH SERDEPROPERTIES ('separatorChar' = \g<comma>, 'quoteChar' = \g<quote>)",
            "Hive has no ENCLOSED BY. OpenCSVSerde reads quoted fields, and gives every column as a STRING.",
        ),
        (r"\bSYSDATE\b", "current_timestamp", "SYSDATE is Oracle's."),
    ]:
        if matches := _matches(pattern, text, at):
            yield Repair(_replace_spans(text, {match.span(): match.expand(replacement) for match in matches}), reason)
    if matches := _matches(rf"\bAS\s*(?P<name>{_STRING})", text, at):
        names = {match.span("name"): backticked(unescape(match["name"][1:-1])) for match in matches}
        yield Repair(_replace_spans(text, names), "An alias goes in backticks, not in quotes.")
    yield from _alias_for_table(text, at)


def _is_python(text: str) -> bool:
    """`SELEC (1)` is valid Python too, so a call counts only if it is lower case with no space before `(`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    looks_like_sql = re.match(r"(?i:select|values)\b|\(|\w+ \(|[A-Z]+\(", text)
    return not looks_like_sql and any(isinstance(node, _PYTHON) for node in ast.walk(module))


def _alias_for_table(text: str, at: Span) -> Iterator[Repair]:
    """Repair `staff.name` after `FROM staff s`. A table with two aliases is ambiguous, and gets no repair."""
    if not (table := re.match(rf"({_NAME})\.", text[at.start :])):
        return
    name = re.escape(table[1])
    named = _matches(rf"(?:\bFROM\s|\bJOIN\s|,)\s*(?:{_NAME}\.)?{name}\s+(?:AS\s+)?(?P<alias>{_NAME})", text)
    aliases = {match["alias"] for match in named if match["alias"].upper() not in RESERVED}
    if len(aliases) == 1:
        alias = aliases.pop()
        uses = {match.span(): alias for match in _matches(rf"(?<![\w.]){name}(?=\.)", text)}
        yield Repair(_replace_spans(text, uses), f"Once {table[1]} has the alias {alias}, only the alias names it.")


def _matches(pattern: str, text: str, at: Span | None = None) -> list[re.Match[str]]:
    """The matches outside strings and comments; none unless one of them touches `at`."""
    found = re.finditer(rf"(?P<wanted>{pattern})|{QUOTED.pattern}", text, re.IGNORECASE | re.DOTALL)
    matches = [match for match in found if match["wanted"]]
    touches = at is None or any(match.start() <= at.end and at.start <= match.end() for match in matches)
    return matches if touches else []


def _replace_spans(text: str, replacements: dict[tuple[int, int], str]) -> str:
    for (start, end), replacement in sorted(replacements.items(), reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
