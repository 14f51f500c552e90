"""Dividing prose into sentences and words, by the rules of Java's `BreakIterator`."""

from __future__ import annotations

from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.java_regex import STRINGS, split
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.nested import elements_of, lists_of
from hive_kernel.datatypes import ArrayType
from hive_kernel.functions.parameters import PRIMITIVE_AS_TEXT, takes
from hive_kernel.functions.registry import scalar

if TYPE_CHECKING:
    from regex import Pattern

_SENTENCES = ArrayType(STRINGS)

_KANJI = r"\u3005\u4e00-\u9fa5\uf900-\ufa2d"
_KATAKANA, _HIRAGANA = r"\u30a1-\u30fa\u30fd\u30fe", r"\u3041-\u3094\u309d\u309e"
_KANA_MARKS = r"\u3099-\u309c\u30fb\u30fc"
_MARKS = r"[\p{Mn}\p{Me}\p{Cf}]*"
_LETTERS = rf"(?:[\p{{L}}\p{{Mc}}--[{_KANJI}{_KATAKANA}{_HIRAGANA}{_KANA_MARKS}]]{_MARKS})+"
_DIGITS = rf"(?:\p{{N}}{_MARKS})+"
_WORD = rf"""{_LETTERS}(?:[\p{{Pd}}\p{{Pc}}\u2027"'.]{_LETTERS})*[\u0964\u0965]?"""
_NUMBER = rf"""{_DIGITS}(?:["',\u066b.]{_DIGITS})*"""
_FROM_NUMBER = rf"(?:{_NUMBER}{_WORD})*(?:{_NUMBER}[%&\xa2\u066a\u2030\u2031]?)?"
_TOKEN = (
    rf"[{_KATAKANA}{_KANA_MARKS}]+|[{_HIRAGANA}{_KANA_MARKS}]+|[{_KANJI}]+"
    rf"|(?:{_WORD}|[\p{{Sc}}#.--\xa2]|(?=\p{{N}})){_FROM_NUMBER}"
)

_SPACE, _CLOSING = r"[\t\r\f\n\u2028\p{Zs}]", r"""\p{Pe}\p{Pf}"'"""
_PERIOD, _OTHER_STOPS = r".\uff0e", r"!?\u3002\uff01\uff1f"
_OPENING = rf"""[[^\p{{L}}\p{{N}}{_SPACE}{_CLOSING}{_PERIOD}{_OTHER_STOPS},\u2029]"']"""
_SENTENCE_END = (
    rf"[{_OTHER_STOPS}][{_OTHER_STOPS}{_PERIOD}{_CLOSING}]*{_SPACE}*|[\u0964\u0965]{_SPACE}*|\u2029"
    # A period ends a sentence only before what looks like the start of another.
    rf"|(?<![{_PERIOD}])[{_PERIOD}][{_PERIOD}{_CLOSING}]*"
    rf"(?:{_SPACE}+(?=[\p{{L}}--\p{{Ll}}])|{_SPACE}{{2,}}(?=\p{{L}})|{_SPACE}*(?={_OPENING}+\p{{L}}))"
)


@scalar(
    "sentences",
    takes(PRIMITIVE_AS_TEXT, PRIMITIVE_AS_TEXT, PRIMITIVE_AS_TEXT, returns=_SENTENCES, least=1),
    example=("sentences('It rained. Did it stop?')", '[["It","rained"],["Did","it","stop"]]'),
)
def sentences(text: Column, language: Column | None = None, country: Column | None = None) -> Column:
    """An array of sentences, each an array of its words. The rules are the same for every language."""
    whole, counts = elements_of(map_values(_sentences, STRINGS, text))
    # No word has a space in it, and what lies between spaces repeats, so each such piece is divided once.
    pieces, sizes = elements_of(split(whole, " "))
    words, words_in_pieces = elements_of(map_values(_words, STRINGS, pieces))
    lengths = np.add.reduceat(words_in_pieces, sizes.cumsum() - sizes)
    return lists_of(_SENTENCES, lists_of(STRINGS, words, lengths), counts, text.valid())


def _sentences(text: str) -> list[str]:
    ends = [0, *(end.end() for end in _compiled(_SENTENCE_END).finditer(text)), len(text)]
    return [text[start:end] for start, end in pairwise(ends) if start < end]


def _words(text: str) -> list[str]:
    return [word for word in _compiled(_TOKEN).findall(text) if word[0].isalpha() or word[0].isdecimal()]


@cache
def _compiled(pattern: str) -> Pattern[str]:
    import regex

    return regex.compile(pattern, regex.VERSION1)
