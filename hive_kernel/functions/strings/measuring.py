"""The length of a string, its first byte, and how like another it is."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, valid_in_all
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.text_bytes import TextBytes
from hive_kernel.datatypes import BINARY, INT, STRING
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.parameters import TEXT, TEXT_LIKE, method, takes
from hive_kernel.functions.registry import scalar

_MEASURABLE = takes(TEXT.or_binary(), returns=INT, type_code=10014)
_SOUNDS = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123012-02245501262301-202")
_SOUNDEX_LENGTH = 4
_MOST_COMPARISONS = 10**10  # Nothing can stop one that is under way.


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
    if comparisons.max(initial=0) > _MOST_COMPARISONS:
        raise ExecutionError(f"levenshtein would compare over {_MOST_COMPARISONS:,} pairs of characters in one row")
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
