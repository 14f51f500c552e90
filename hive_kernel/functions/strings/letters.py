"""Changing the case and the order of a string's characters."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.casts import cast
from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.masks import mend
from hive_kernel.columns.text_bytes import TextBytes, text_of
from hive_kernel.context import Context
from hive_kernel.datatypes import BOOLEAN, STRING, DataType
from hive_kernel.functions.parameters import PRIMITIVE_AS_TEXT, TEXT, TEXT_LIKE, method, takes
from hive_kernel.functions.registry import scalar

_KEEPS_TEXT_TYPE = takes(PRIMITIVE_AS_TEXT, returns=lambda call: call.types[0] if call.types[0].is_text else STRING)
# Arrow changes one character into one, whatever its neighbours; these need more, as ß does to become SS.
_SPECIAL_CASES = "[ßİŉǰΐΣΰևẖ-ẚ\u1f50-\u1fff\ufb00-\ufb17]"
# To Java a no-break space is not white space.
_WORD_START = re.compile(r"(?<![\S\x85\xa0\u2007\u202f])\S")
_WORD_START_BEYOND_ASCII = r"(?:^|[\x00- ])[^\x00-\x7f]|[\x{1680}\x{2000}-\x{205f}\x{3000}]"


def _recased(
    text: Column,
    for_ascii: Callable[[pa.Array], pa.Array],
    for_unicode: Callable[[pa.Array], pa.Array],
    exactly: Callable[[str], str],
) -> Column:
    if TextBytes(text).is_ascii:
        return Column(STRING, for_ascii(text.array))
    special = Column(BOOLEAN, pc.match_substring_regex(text.array, _SPECIAL_CASES)).values()
    draft = Column(STRING, for_unicode(text.array))
    return mend(draft, special, lambda rest: map_values(exactly, STRING, rest), text)


def in_capitals(text: Column) -> Column:
    return _recased(text, pc.ascii_upper, pc.utf8_upper, str.upper)


@scalar("upper ucase", _KEEPS_TEXT_TYPE, example=("upper('Hive')", "HIVE"))
def upper(text: Column, *, returns: DataType, context: Context) -> Column:
    """`text` in capitals."""
    return cast(in_capitals(text), returns, context)


@scalar("lower lcase", _KEEPS_TEXT_TYPE, example=("lower('Hive')", "hive"))
def lower(text: Column, *, returns: DataType, context: Context) -> Column:
    """`text` in small letters."""
    return cast(_recased(text, pc.ascii_lower, pc.utf8_lower, str.lower), returns, context)


@scalar("initcap", takes(TEXT), example=("initcap('the OLD mill-house')", "The Old Mill-house"))
def initcap(text: Column) -> Column:
    """`text` with a capital at its start and after white space, and small letters elsewhere."""
    small = _recased(text, pc.ascii_lower, pc.utf8_lower, str.lower)
    data = (source := TextBytes(small)).data
    starts_word = np.append(True, (data - ord("\t") < 5) | (data - 0x1C < 5))  # ASCII's two runs of spaces
    starts_word[source.starts] = True
    raised = starts_word[:-1] & (data - ord("a") < 26)
    draft = text_of(STRING, data - raised * np.uint8(ord("a") - ord("A")), source.offsets, source.valid)
    if source.is_ascii:
        return draft
    doubtful = Column(BOOLEAN, pc.match_substring_regex(small.array, _WORD_START_BEYOND_ASCII)).values()
    return mend(draft, doubtful, partial(map_values, partial(_WORD_START.sub, _in_title_case), STRING), small)


def _in_title_case(letter: re.Match[str]) -> str:
    return title if len(title := letter[0].title()) == 1 else letter[0]


@scalar("reverse", method(TEXT_LIKE), example=("reverse('abc')", "cba"))
def reverse(text: Column) -> Column:
    """The characters in reverse order."""
    return Column(STRING, (pc.ascii_reverse if TextBytes(text).is_ascii else pc.utf8_reverse)(text.array))
