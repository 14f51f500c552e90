"""Changing the case and order of characters, measuring strings, and measuring their similarity."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts import cast
from hive_kernel.compute.columns.column import Column, valid_in_all
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.text_bytes import TextBytes, text_of
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import (
    PRIMITIVE_AS_TEXT,
    TEXT,
    TEXT_LIKE,
    CallSite,
    Signature,
    method,
    takes,
)
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, BOOLEAN, INT, STRING, DataType
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.versions import CASE_CHANGE_ERROR_CODE

# Arrow changes one character into one, whatever its neighbours; these need more, as ß does to become SS.
_SPECIAL_CASES = "[ßİŉǰΐΣΰևẖ-ẚ\u1f50-\u1fff\ufb00-\ufb17]"
# To Java a no-break space is not white space.
_WORD_START = re.compile(r"(?<![\S\x85\xa0\u2007\u202f])\S")
_WORD_START_BEYOND_ASCII = r"(?:^|[\x00- ])[^\x00-\x7f]|[\x{1680}\x{2000}-\x{205f}\x{3000}]"

_MEASURABLE = takes(TEXT.or_binary(), returns=INT, type_code=10014)
_SOUNDS = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123012-02245501262301-202")
_SOUNDEX_LENGTH = 4
_MAX_COMPARISONS = 10**10  # A running comparison cannot be cancelled.


def _same_text_type(call: CallSite) -> Signature:
    code = 10014 if call.settings.has(CASE_CHANGE_ERROR_CODE) else 10016
    parameters, _ = takes(PRIMITIVE_AS_TEXT, type_code=code)(call)
    return Signature(parameters, call.types[0] if call.types[0].is_text else STRING)


def _change_case(
    text: Column,
    for_ascii: Callable[[pa.Array], pa.Array],
    for_unicode: Callable[[pa.Array], pa.Array],
    exactly: Callable[[str], str],
) -> Column:
    if TextBytes(text).is_ascii:
        return Column(STRING, for_ascii(text.array))
    special = Column(BOOLEAN, pc.match_substring_regex(text.array, _SPECIAL_CASES)).values()
    result = Column(STRING, for_unicode(text.array))
    return patch_rows(result, special, lambda rest: map_values(exactly, STRING, rest), text)


def to_upper(text: Column) -> Column:
    return _change_case(text, pc.ascii_upper, pc.utf8_upper, str.upper)


@scalar("upper ucase", _same_text_type, example=("upper('Hive')", "HIVE"))
def upper(text: Column, *, returns: DataType, context: Context) -> Column:
    """`text` in capitals."""
    return cast(to_upper(text), returns, context)


@scalar("lower lcase", _same_text_type, example=("lower('Hive')", "hive"))
def lower(text: Column, *, returns: DataType, context: Context) -> Column:
    """`text` in small letters."""
    return cast(_change_case(text, pc.ascii_lower, pc.utf8_lower, str.lower), returns, context)


@scalar("initcap", takes(TEXT), example=("initcap('the OLD mill-house')", "The Old Mill-house"))
def initcap(text: Column) -> Column:
    """`text` with a capital at its start and after white space, and small letters elsewhere."""
    small = _change_case(text, pc.ascii_lower, pc.utf8_lower, str.lower)
    data = (source := TextBytes(small)).data
    starts_word = np.append(True, (data - ord("\t") < 5) | (data - 0x1C < 5))  # ASCII's two runs of spaces
    starts_word[source.starts] = True
    raised = starts_word[:-1] & (data - ord("a") < 26)
    result = text_of(STRING, data - raised * np.uint8(ord("a") - ord("A")), source.offsets, source.valid)
    if source.is_ascii:
        return result
    inexact = Column(BOOLEAN, pc.match_substring_regex(small.array, _WORD_START_BEYOND_ASCII)).values()
    return patch_rows(result, inexact, partial(map_values, partial(_WORD_START.sub, _in_title_case), STRING), small)


def _in_title_case(letter: re.Match[str]) -> str:
    return title if len(title := letter[0].title()) == 1 else letter[0]


@scalar("reverse", method(TEXT_LIKE), example=("reverse('abc')", "cba"))
def reverse(text: Column) -> Column:
    """The characters in reverse order."""
    return Column(STRING, (pc.ascii_reverse if TextBytes(text).is_ascii else pc.utf8_reverse)(text.array))


@scalar("octet_length", _MEASURABLE, example=("octet_length('né')", "3"))
def octet_length(text: Column) -> Column:
    """The number of bytes of `text` in UTF-8."""
    return Column(INT, pc.binary_length(text.array).cast(INT.arrow))


@scalar("character_length char_length", _MEASURABLE, example=("character_length('né')", "2"))
def character_length(text: Column) -> Column:
    """The number of characters. BINARY is read as UTF-8."""
    if TextBytes(text).is_ascii:
        return octet_length(text)
    return Column(INT, pc.utf8_length(text.array.view(STRING.arrow)).cast(INT.arrow))


@scalar("length", _MEASURABLE, example=("length('né')", "2"))
def length(text: Column) -> Column:
    """The number of characters of a string, or of bytes of a BINARY."""
    return octet_length(text) if text.type == BINARY else character_length(text)


@scalar("ascii", method(TEXT_LIKE, returns=INT), example=("ascii('Abc')", "65"))
def first_byte(text: Column) -> Column:
    """The first byte of `text` in UTF-8, which is negative beyond ASCII; 0 for the empty string."""
    source = TextBytes(text)
    filled, codes = source.starts < source.ends, np.zeros(len(text), np.int32)
    codes[filled] = source.data.view(np.int8)[source.starts[filled]]
    return Column.from_numpy(INT, codes, source.valid)


@scalar(
    "levenshtein", takes(TEXT.or_null(), TEXT.or_null(), returns=INT), example=("levenshtein('kitten', 'sitting')", "3")
)
def levenshtein(first: Column, second: Column) -> Column:
    """The fewest characters to insert, delete or change to turn one string into the other."""
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cpdist

    comparisons = np.multiply(*(character_length(side).values() for side in (first, second)), dtype=np.int64)
    if comparisons.max(initial=0) > _MAX_COMPARISONS:
        raise ExecutionError(f"levenshtein would compare over {_MAX_COMPARISONS:,} pairs of characters in one row")
    firsts, seconds = (side.array.fill_null("").to_numpy(zero_copy_only=False) for side in (first, second))
    distances = cpdist(firsts, seconds, scorer=Levenshtein.distance, dtype=np.int32)
    return Column.from_numpy(INT, distances.ravel(), valid_in_all(first, second))


@scalar("soundex", takes(TEXT.or_null()), example=("soundex('Robert')", "R163"))
def soundex(name: Column) -> Column:
    """A letter and three digits that English names share when they sound alike. NULL for other alphabets."""
    return map_values(_soundex, STRING, name)


def _soundex(name: str) -> str | None:
    letters = "".join(filter(str.isalpha, name)).upper()
    if not letters or not letters[0].isascii():
        return None if letters else ""
    code, last = letters[0], letters[0].translate(_SOUNDS)
    for sound in letters[1:].translate(_SOUNDS).replace("-", ""):
        if len(code) == _SOUNDEX_LENGTH:
            break
        if not sound.isascii():
            return None
        if sound not in ("0", last):
            code += sound
        last = sound
    return code.ljust(_SOUNDEX_LENGTH, "0")
