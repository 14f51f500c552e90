"""Taking parts of a string: substrings, sentences and words."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts.numbers import convert_number
from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.mapping import are_constant, map_values, or_default, per_option
from hive_kernel.compute.columns.nested import elements_of, lists_of
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.columns.text_bytes import TextBytes, fixed_text
from hive_kernel.compute.functions.availability import takes_other_functions
from hive_kernel.compute.functions.coercion import as_decimal
from hive_kernel.compute.functions.java_values import to_strings
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import (
    BYTES,
    INTEGER,
    PRIMITIVE_AS_TEXT,
    TEXT,
    TEXT_LIKE,
    CallSite,
    Parameter,
    Signature,
    method,
    takes,
)
from hive_kernel.compute.java.regex import STRINGS, split
from hive_kernel.core.datatypes import BIGINT, BINARY, INT, STRING, VOID, ArrayType
from hive_kernel.core.versions import FUNCTIONS_OF_HIVE_4, FUNCTIONS_TAKE_MORE_TYPES, in_words

if TYPE_CHECKING:
    from regex import Pattern

_ALL_THE_REST = 2**31 - 1

_TEXT_AND_COUNT = method(TEXT_LIKE, INTEGER.or_null())


_ANY_INTEGER = Parameter("an integer", lambda type_: type_.is_integral, INT, kept=("bigint",))
_SENTENCES = ArrayType(STRINGS)

# The rules of Java's `BreakIterator` for words and sentences.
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


def characters(text: Column, skipped: Numbers | int, count: Numbers | int, valid: Mask | None) -> Column:
    """`count` characters of each value after the first `skipped`; a negative one counts from the end."""
    source = TextBytes(text)
    bounds = source.characters_before(source.offsets)
    row_starts, row_ends = bounds[:-1], bounds[1:]
    starts: Numbers = np.where(np.less(skipped, 0), row_ends, row_starts) + skipped
    starts = np.where(starts < row_starts, row_ends, np.minimum(starts, row_ends))
    ends: Numbers = np.minimum(starts + np.maximum(count, 0), row_ends)
    return source.cut(source.bytes_before(starts), source.bytes_before(ends), valid)


def _substring(call: CallSite) -> Signature:
    call.refuse_ambiguous_null()
    # Of the methods that take a bare NULL, Hive finds the one for BINARY first only when there is a count.
    is_binary = call.types[:1] == [BINARY] or (call.types[:1] == [VOID] and len(call.types) == 3)
    subject, returns = (BYTES.or_null(), BINARY) if is_binary else (TEXT_LIKE, STRING)
    takes_bigint = call.settings.has(FUNCTIONS_TAKE_MORE_TYPES)
    position = (_ANY_INTEGER if takes_bigint else INTEGER).or_null()
    if takes_bigint and call.types[1:] and all(type_.name in ("tinyint", "smallint") for type_ in call.types[1:]):
        error = call.wrong_arguments(f"Ambiguous method for {call.name}: it takes an INT or a BIGINT")
        error.hint = "Convert it with CAST(... AS INT)."
        raise error
    return method(subject, position, position, returns=returns, least=2)(call)


def _as_int(position: Column) -> Column:
    """NULL where a BIGINT is too large."""
    return position if position.type == INT else convert_number(convert_number(position, as_decimal(BIGINT)), INT)


@scalar("substr substring mid", _substring, example=("substr('planet', 2, 3)", "lan"))
def substr(text: Column, start: Column, count: Column | None = None) -> Column:
    """`count` characters from `start`, or all the rest. The first is at 1 and the last at -1."""
    start, count = _as_int(start), _as_int(or_default(count, INT, _ALL_THE_REST, text))
    if are_constant(start, count) and (start.value or 0) > 0 and (count.value or 0) > 0:
        first, stop = start.value - 1, start.value - 1 + count.value
        if text.type == STRING and not TextBytes(text).is_ascii:
            return Column(STRING, pc.utf8_slice_codeunits(text.array, first, stop))
        sliced = pc.binary_slice(text.array.view(BINARY.arrow), first, stop)
        return Column(text.type, sliced.view(text.type.arrow))
    starts = start.values()
    return characters(text, starts - (starts > 0), count.values(), valid_in_all(text, start, count))


@scalar("left", _TEXT_AND_COUNT, example=("left('planet', 4)", "plan"))
def left(text: Column, count: Column) -> Column:
    """The first `count` characters."""
    return substr(text, Column.constant(INT, 1, len(text)), count)


@scalar("right", _TEXT_AND_COUNT, example=("right('planet', 3)", "net"))
def right(text: Column, count: Column) -> Column:
    """The last `count` characters."""
    source = TextBytes(text)
    bounds = source.characters_before(source.offsets)
    starts = np.maximum(bounds[1:] - np.maximum(count.values(), 0), bounds[:-1])
    return source.cut(source.bytes_before(starts), source.ends, valid_in_all(text, count))


@scalar(
    "substring_index",
    takes(TEXT, TEXT.as_text_if_constant(), INTEGER),
    example=("substring_index('www.apache.org', '.', 2)", "www.apache"),
)
def substring_index(text: Column, delimiter: Column, count: Column) -> Column:
    """What comes before the `count`th delimiter; for a negative count, after that one from the end."""
    delimiter = to_strings(delimiter)
    parts = per_option(_up_to_delimiter, STRING, text, delimiter, count)
    if not (delimiter.has_nulls or count.has_nulls):
        return parts
    # Hive stops at an empty argument before it sees that a later one is NULL.
    is_empty = pc.or_kleene(pc.equal(text.array, ""), pc.and_(text.array.is_valid(), pc.equal(delimiter.array, "")))
    return Column(STRING, pc.if_else(is_empty, fixed_text(""), parts.array))


def _up_to_delimiter(text: Column, delimiter: str, count: int) -> Column:
    source = TextBytes(text)
    if not (delimiter and count):
        return source.cut(source.starts, source.starts, source.valid)
    needle = delimiter.encode()
    occurrences = source.occurrences(needle)
    first, beyond = (
        occurrences.count_before(source.starts),
        occurrences.count_before(np.maximum(source.ends - len(needle) + 1, 0)),
    )
    enough = np.flatnonzero(beyond - first >= abs(count))
    starts, ends = source.starts.copy(), source.ends.copy()
    if count > 0:
        ends[enough] = occurrences.positions[first[enough] + count - 1]
    else:  # Hive steps over only the first character of the delimiter
        starts[enough] = occurrences.positions[beyond[enough] + count] + len(delimiter[0].encode())
    return source.cut(starts, ends, source.valid)


def _trimming(call: CallSite) -> Signature:
    if len(call.arguments) == 2 and not (
        takes_other_functions(call.settings) or call.settings.has(FUNCTIONS_OF_HIVE_4)
    ):
        error = call.wrong_count(f"{call.name} takes 1 argument, got 2", 10014)
        error.hint = f"It takes the characters to remove in Hive {in_words(FUNCTIONS_OF_HIVE_4.versions)}."
        raise error
    text = TEXT.or_null() if call.settings.has(FUNCTIONS_TAKE_MORE_TYPES) else TEXT
    return method(text, text, least=1)(call)


def _trim(trim: Callable[[pa.Array, str], pa.Array], text: Column, unwanted: Column | None) -> Column:
    def strip(values: Column, members: str) -> Column:
        return Column(STRING, trim(values.array, members))

    return per_option(strip, STRING, text, or_default(unwanted, STRING, " ", text))


@scalar("trim", _trimming, example=("trim('  a b ')", "a b"))
def trim(text: Column, unwanted: Column | None = None) -> Column:
    """`text` without the spaces, or any of the `unwanted` characters, at its ends. Tabs stay."""
    return _trim(pc.ascii_trim if unwanted is None else pc.utf8_trim, text, unwanted)


@scalar("ltrim", _trimming, example=("ltrim('  a')", "a"))
def left_trim(text: Column, unwanted: Column | None = None) -> Column:
    """`text` without the spaces, or any of the `unwanted` characters, at its start."""
    return _trim(pc.ascii_ltrim if unwanted is None else pc.utf8_ltrim, text, unwanted)


@scalar("rtrim", _trimming, example=("rtrim('a  ')", "a"))
def right_trim(text: Column, unwanted: Column | None = None) -> Column:
    """`text` without the spaces, or any of the `unwanted` characters, at its end."""
    return _trim(pc.ascii_rtrim if unwanted is None else pc.utf8_rtrim, text, unwanted)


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
