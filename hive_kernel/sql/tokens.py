"""The tokenizer, with Hive's rules. There is no keyword token: the grammar decides what a word is."""

from __future__ import annotations

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from hive_kernel.core.errors import ParseError, Span
from hive_kernel.sql.quoting import backticked

_NUMBER = re.compile(r"\d+[YSLysl]|\d+(\.\d*)?(E[+-]?\d+)?(BD|D)?", re.IGNORECASE | re.ASCII)
_SIZE = re.compile(r"(\d{1,18})([BKMG])", re.IGNORECASE | re.ASCII)
_WORD = re.compile(r"\w+", re.ASCII)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[01][0-7]{2}|.)", re.DOTALL)
_ESCAPES = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a", "%": "\\%", "_": "\\_"}
IN_QUOTES = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|`[^`]*+`"""
QUOTED = re.compile(rf"--[^\n]*|/\*.*?\*/|{IN_QUOTES}", re.DOTALL)  # comments too
_OPENINGS = frozenset(["'", '"', "`", "/*"])
_FRACTION = r"(?i:\d+(?:\.\d*(?:E[+-]?\d+|E\w*)?|E[+-]\d+)(?:BD|D)?)"
_FREQUENT_TOKENS = r"[A-Za-z][\w$]*|[,()]"
# Letters after digits are part of the token (10L, 2nd_try), except after a fraction. DESCRIBE uses $elem$.
_TOKEN = re.compile(
    rf"(?=\S)(?:{_FREQUENT_TOKENS}|(?:`[^`]*`)++|{QUOTED.pattern}|{_FRACTION}|[\w$]+|<=>|[<>!=]=|<>|\|\||/\*|\S)",
    re.DOTALL | re.ASCII,
)
_NON_ASCII = re.compile(r"[^\t\n\r -~]+")
_QUOTED_OR_REST = re.compile(rf"""{QUOTED.pattern}|(['"`]|/\*).*""", re.DOTALL)
_DOUBLE_QUOTED = re.compile(rf'((?:"[^"]*+")++)|{QUOTED.pattern}', re.DOTALL)
_MAX_CLEANED_LINE_LENGTH = 2000
_LOOK_ALIKES = str.maketrans("‘’′“”。、•–—−", "'''\"\".,*---", "\ufeff\u200b")


class Kind(Enum):
    WORD = auto()
    QUOTED_NAME = auto()
    STRING = auto()
    NUMBER = auto()
    SIZE = auto()  # such as 10M
    SYMBOL = auto()
    HINT = auto()
    END = auto()


class Token(NamedTuple):
    kind: Kind
    text: str  # without quotes or escapes
    key: str  # what the grammar matches: a word in capitals, or a symbol
    start: int
    end: int

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)


def tokenize(text: str) -> list[Token]:
    if not text.isascii():
        _refuse_non_ascii(text)
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        if (raw := match[0]) in _OPENINGS:
            raise _unclosed_error(raw, Span(*match.span()))
        is_comment = raw[:2] in ("--", "/*")
        if not is_comment or (raw.startswith("/*+") and tokens and tokens[-1].kind is Kind.WORD):
            tokens.append(tuple.__new__(Token, _classify(raw) + match.span()))  # `Token(...)` takes twice as long.
    return [*tokens, Token(Kind.END, "<EOF>", "", len(text), len(text) + 1)]


def with_backticks(text: str) -> str:
    """Standard SQL's `"name"` in Hive's own quotes, so that text which is stored needs no setting to be read."""

    def requoted(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        return backticked(match[1][1:-1].replace('""', '"')).ljust(len(match[1]))  # What follows keeps its place.

    return _DOUBLE_QUOTED.sub(requoted, text)


def unescape(literal: str) -> str:
    """The value of a string literal, given without its quotes."""
    if "\\" not in literal:
        return literal
    # Through UTF-16, so that two \u escapes can make one character.
    return _ESCAPE.sub(_unescaped, literal).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(match: re.Match[str]) -> str:
    escape = match[1]
    if len(escape) == 1:
        return _ESCAPES.get(escape, escape)
    return chr(int(escape[1:], 16) if escape[0] == "u" else int(escape, 8))


@lru_cache(maxsize=1024)
def _classify(raw: str) -> tuple[Kind, str, str]:
    """A token's kind, text and key."""
    first = raw[0]
    if first in "'\"":
        return Kind.STRING, unescape(raw[1:-1]), ""
    if first == "`":
        return Kind.QUOTED_NAME, raw[1:-1].replace("``", "`"), ""
    if first.isdigit() and _NUMBER.fullmatch(raw):
        return Kind.NUMBER, raw, ""
    if first.isdigit() and _SIZE.fullmatch(raw):
        return Kind.SIZE, raw, ""
    if _WORD.fullmatch(raw):
        return Kind.WORD, raw, raw.upper()
    if raw.startswith("/*+"):
        return Kind.HINT, raw[3:-2], ""
    return Kind.SYMBOL, raw, raw


def _without_quoted(text: str) -> str:
    """The text with blanks for strings and comments, up to the first that is never closed."""
    return _QUOTED_OR_REST.sub(lambda match: match[0] if match[1] else " " * len(match[0]), text)


def _refuse_non_ascii(text: str) -> None:
    if not (match := _NON_ASCII.search(_without_quoted(text))):
        return
    character = match[0][0]
    if character.isalpha() and not unicodedata.normalize("NFKC", character).isascii():
        hint = f"A name that is not in ASCII needs backticks: `{match[0]}`. A string needs quotes."
    else:
        name = unicodedata.name(character, f"U+{ord(character):04X}").lower()
        line = text[text.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
        hint = f"This is a {name}, which often comes with pasted text."
        if len(line) <= _MAX_CLEANED_LINE_LENGTH:
            hint += f" The cleaned line:\n  {_clean_line(line)}"
    span = Span(match.start(), match.start() + 1)
    raise ParseError(f"character '{character}' not supported here", span=span, hint=hint)


def _clean_line(line: str) -> str:
    """The line with ASCII in place of its look-alikes, but for those inside proper quotes."""
    parts = re.split(f"({QUOTED.pattern})", line)
    parts[::2] = [unicodedata.normalize("NFKC", part.translate(_LOOK_ALIKES)) for part in parts[::2]]
    return "".join(parts).strip()


def _unclosed_error(opening: str, span: Span) -> ParseError:
    if opening == "/*":
        return ParseError("this comment never ends", span=span, hint="End it with */.")
    hint = f"Close it with {opening}. Inside a string, write a quote as \\' and a backslash as \\\\."
    return ParseError(f"this {opening} is never closed", span=span, hint=hint)
