"""Finding a plan in what was pasted, and taking off what Beeline, Hue or a log put round its lines."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from itertools import pairwise

from hive_kernel.sql.commands import OPENINGS


class Form(Enum):
    JSON = "json"
    LONG = "long"
    SHORT = "short"


# Where a plan starts. JSON has its mark further in, and its quotes may have been escaped.
_MARK = re.compile(
    r"(?P<json>STAGE DEPENDENCIES(?=[\\\"&]))|(?P<long>STAGE DEPENDENCIES:)"
    r"|(?P<short>Plan (?:not )?optimized by CBO(?:[^\n\"&<'|]*\.)?(?=[ \t|'\"/<]*(?:Explain>|>)?$)"
    r"|Vertex dependency in root stage"
    r"|(?P<stage>Stage-\d+)(?=[^\w\n]*(?:/Explain>\s*</result>\s*<result>)?\n{1,2}.*(?:Operator|\{)))",
    re.MULTILINE,
)
_JSON_START = re.compile(r"\{\s*(?:\"|&quot;)")
_LONE_BRACE = re.compile(r"(?<!\": )\{ *$", re.MULTILINE)
_BOX_SIDE, _BOX_RULE = "| ", re.compile(r"(?:.* )?\+-+\+\s*")
_FRAME = re.compile(r"\|?\s*['\"]?Explain['\"]?\s*\|?|</?result(?:set)?>")
_LEADING_COMMENTS = re.compile(r"(?:[\s;\ufeff]+|--.*|/\*(?s:.*?)\*/)*+")
_COMMAND = re.compile(r"[!(]|(?:set|reset|dfs|add|source|list)\b", re.IGNORECASE)
_COLUMN_NAME = re.compile(r"Explain\s++(?=[\W\d]|STAGE DEP|Plan |Vertex dep|Stage-)(?![(/-])")


def find_plan(text: str) -> tuple[Form, int] | None:
    """The form of the first plan in the text, and where it starts."""
    if not (mark := _MARK.search(text)):
        return None
    return next(form for form in Form if mark[form.value]), _start_of(text, mark)


def is_pasted_plan(script: str) -> bool:
    """A statement that quotes a plan, or comes before one, is still a statement."""
    if "Stage-" not in script and "DEPENDENCIES" not in script:
        return False
    text = _LEADING_COMMENTS.sub("", _plain(script), count=1)
    return bool(_COLUMN_NAME.match(text) or not _starts_statement(text)) and find_plan(text) is not None


def _starts_statement(text: str) -> bool:
    word = re.split(r"\W", text, maxsplit=1)[0].upper()
    return bool(_COMMAND.match(text)) or any(opening[0] == word for opening in OPENINGS)


def split_plans(text: str) -> list[str]:
    """Plans of one form, pasted one after another, perhaps with semicolons between."""
    text = _plain(text)
    marks = list(_MARK.finditer(text))
    # Every plan has one mark like the first, unless that is merely a stage's name.
    firsts = [each for each in marks[1:] if each[0][:5] == marks[0][0][:5] and not each["stage"]]
    starts = [text.rfind("\n", 0, _start_of(text, each)) + 1 for each in firsts]
    cuts = sorted({0, *starts, len(text)})
    return [text[start:end].rstrip().removesuffix(";") for start, end in pairwise(cuts)] or [text]


def unwrap(text: str) -> list[str]:
    """The lines as Hive printed them. What surrounds the plan's first line shows what surrounds the others."""
    text = _plain(text).rstrip("\n")
    if not (plan := find_plan(text)):
        return text.split("\n")
    _, start = plan
    before, after = text[:start].rpartition("\n")[2], text[start:].partition("\n")[0].rstrip()
    prefix, decode = _prefix_like(before), _decoder(before, after)
    pasted = [(line, prefix.match(line)) for line in text.split("\n")]
    # Where rows have a prefix, a blank line without one only separates them.
    is_spaced = sum(bool(found) for _, found in pasted) > 1
    lines = []
    for line, found in pasted:
        if found:
            lines.append(decode(line[found.end() :]))
        elif (line or not is_spaced) and not (before.endswith(_BOX_SIDE) and _BOX_RULE.fullmatch(line)):
            lines.append(line)
    # CSV quotes only the lines that need it.
    return [_from_csv(line) for line in lines if not _FRAME.fullmatch(line.strip())]


def _start_of(text: str, mark: re.Match[str]) -> int:
    """JSON starts on its mark's line, unless it has been laid out over many."""
    if not mark["json"]:
        return mark.start()
    line = text.rfind("\n", 0, mark.start()) + 1
    if brace := _JSON_START.search(text, line, mark.start()):
        return brace.start()
    braces = [brace.start() for brace in _LONE_BRACE.finditer(text, 0, line)]
    return braces[-1] if braces else line


def _prefix_like(example: str) -> re.Pattern[str]:
    """Times, row numbers and their padding differ from line to line. The last gap does not: indentation follows."""
    words = example.split()
    shape = r"\s+".join(r"\d+".join(map(re.escape, re.split(r"\d+", word))) for word in words)
    gap = example[len(example.rstrip()) :]
    return re.compile(rf"{' *' if words else ''}{shape}(?:{gap}|\s*$)")


def _decoder(before: str, after: str) -> Callable[[str], str]:
    if before.endswith(_BOX_SIDE):
        return lambda line: line.rstrip().removesuffix("|").rstrip()
    if closing := next((each for each in ("</Explain>", '"/>') if after.endswith(each)), None):
        return lambda line: html.unescape(line.rstrip().removesuffix(closing))
    if before.endswith("'"):
        return lambda line: line.rstrip().removesuffix("'")
    if before.endswith('"'):
        return lambda line: line.rstrip().removesuffix('"').replace('""', '"')
    return lambda line: line


def _from_csv(line: str) -> str:
    is_quoted = len(line) > 1 and line[0] == line[-1] == '"' and '"' not in line[1:-1].replace('""', "")
    return line[1:-1].replace('""', '"') if is_quoted else line


def _plain(text: str) -> str:
    """With plain spaces and line ends, and with the rows of Beeline's --outputformat=json as lines."""
    if (start := text.find('{"resultset":')) >= 0:
        with suppress(ValueError, RecursionError, KeyError, TypeError):
            document, end = json.JSONDecoder().raw_decode(text, start)
            text = text[:start] + "\n".join(row["Explain"] for row in document["resultset"]) + text[end:]
    return text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\N{NO-BREAK SPACE}", " ")
