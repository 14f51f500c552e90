"""Java's character classes, as explicit sets that mean the same in any engine.

A set is an integer whose bit `n` says whether it has the code point `n`. So `|` is union, `&` is
intersection and `~` is complement.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np


def between(first: int, last: int) -> int:
    return (2 << last) - (1 << first)


def _spans(*spans: str) -> int:
    """The set of these characters and ranges: "az" is a to z."""
    return sum(between(ord(span[0]), ord(span[-1])) for span in spans)


EVERYTHING = ~0
NEWLINE = _spans("\n")
LINE_ENDS = _spans("\n", "\r", "\x85", "\u2028\u2029")
NOT_ASCII = ~_spans("\0\x7f")
_SURROGATES = between(0xD800, 0xDFFF)
_UPPER, _LOWER, _DIGIT, _SPACE = _spans("AZ"), _spans("az"), _spans("09"), _spans("\t\r", " ")
_ALPHANUMERIC = _UPPER | _LOWER | _DIGIT
_ASCII_CLASSES = {
    "Lower": _LOWER,
    "Upper": _UPPER,
    "ASCII": ~NOT_ASCII,
    "Alpha": _UPPER | _LOWER,
    "Digit": _DIGIT,
    "Alnum": _ALPHANUMERIC,
    "Punct": _spans("!~") & ~_ALPHANUMERIC,
    "Graph": _spans("!~"),
    "Print": _spans(" ~"),
    "Blank": _spans(" ", "\t"),
    "Cntrl": _spans("\0\x1f", "\x7f"),
    "XDigit": _spans("09", "af", "AF"),
    "Space": _SPACE,
}
_SHORTHANDS = {
    "d": _DIGIT,
    "s": _SPACE,
    "w": _ALPHANUMERIC | _spans("_"),
    "h": _spans(" ", "\t", "\xa0", "\u1680", "\u180e", "\u2000\u200a", "\u202f", "\u205f", "\u3000"),
    "v": _spans("\n\r", "\x85", "\u2028\u2029"),
}
SHORTHAND_LETTERS = frozenset("dswhvDSWHV")
_JAVA_CLASSES = {
    "javaLowerCase": r"\p{Lowercase}",
    "javaUpperCase": r"\p{Uppercase}",
    "javaDigit": r"\p{Nd}",
    "javaLetter": r"\p{L}",
    "javaLetterOrDigit": r"[\p{L}\p{Nd}]",
    "javaAlphabetic": r"\p{Alphabetic}",
    "javaIdeographic": r"\p{Ideographic}",
    "javaSpaceChar": r"\p{Z}",
    "javaWhitespace": r"(?![\xa0\u2007\u202f])[\p{Z}\t-\r\x1c-\x1f]",
}


def shorthand(letter: str, unicode: bool) -> int:
    """The class that a backslash before this letter stands for."""
    lower = letter.lower()
    members = _matching(f"\\{lower}") if unicode and lower in "dsw" else _SHORTHANDS[lower]
    return members if letter == lower else ~members


def named(name: str, unicode: bool) -> int | None:
    """The class `\\p{name}`, or None where Java has none."""
    if name in _ASCII_CLASSES and not unicode:
        return _ASCII_CLASSES[name]
    if name in _JAVA_CLASSES:
        return _matching(_JAVA_CLASSES[name])
    is_category = len(name) <= 2 and name.istitle()
    if is_category or name in _ASCII_CLASSES or name.startswith(("Is", "In")) or "=" in name:
        return _matching(rf"\p{{{name.removeprefix('Is')}}}") or None
    return None


def in_either_case(members: int, unicode: bool) -> int:
    members |= (members & _UPPER) << 32 | (members & _LOWER) >> 32
    if unicode:
        members |= _matching(f"(?i){format_class(members)}")
    return members


def format_class(members: int) -> str:
    """The set in the syntax that RE2 and the `regex` library share."""
    negated = members < 0
    spans = list(_ranges((~members if negated else members) & ~_SURROGATES))
    if not spans:
        negated, spans = not negated, [(0, sys.maxunicode)]
    body = "".join(escaped(low) + (f"-{escaped(high)}" if high > low else "") for low, high in spans)
    return f"[^{body}]" if negated else f"[{body}]"


def escaped(code: int) -> str:
    return chr(code) if code > 0x7F or chr(code).isalnum() else f"\\x{code:02x}"


def _ranges(members: int) -> Iterator[tuple[int, int]]:
    while members:
        high = members.bit_length() - 1
        low = (members ^ between(0, high)).bit_length()
        yield low, high
        members &= (1 << low) - 1


@lru_cache(64)
def _matching(pattern: str) -> int:
    """The characters that a pattern of the `regex` library matches; none where it is not a pattern."""
    import regex

    try:
        runs = regex.finditer(f"(?:{pattern})+", _all_characters())
    except regex.error:
        return 0
    return sum(between(run.start(), run.end() - 1) for run in runs)


@cache
def _all_characters() -> str:
    return np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
