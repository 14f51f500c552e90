"""Bytes as base 64 text, and back."""

from __future__ import annotations

import binascii
import re

import numpy as np

from hive_kernel.columns.buffers import Bytes
from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.marks import Marks
from hive_kernel.columns.masks import known, mend
from hive_kernel.columns.nested import runs
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.columns.text_bytes import TextBytes, text_of
from hive_kernel.datatypes import BINARY, STRING
from hive_kernel.functions.encodings.octets import filled_out
from hive_kernel.functions.parameters import BYTES, TEXT_LIKE, method
from hive_kernel.functions.registry import scalar

_NOT_BASE_64 = re.compile(r"(?s)=.*|[^A-Za-z0-9+/=]")


@scalar("base64", method(BYTES.or_null()), example=("base64(cast('Hive' AS BINARY))", "SGl2ZQ=="))
def to_base64(data: Column) -> Column:
    """Bytes as base 64 text."""
    # With each value filled out to whole groups of three bytes, one call encodes them all.
    missing = -np.diff(TextBytes(data).offsets) % 3
    filled = TextBytes(filled_out(data, [b"", b"\0", b"\0\0"], missing))
    digits = np.frombuffer(bytearray(binascii.b2a_base64(filled.data.data, newline=False)), np.uint8)
    offsets = filled.offsets // 3 * 4
    missing *= offsets[1:] > offsets[:-1]
    digits[runs(offsets[1:] - missing, missing)] = ord("=")
    return text_of(STRING, digits, offsets, filled.valid)


@scalar("unbase64", method(TEXT_LIKE, returns=BINARY), example=("unbase64('SGl2ZQ==')", "Hive"))
def from_base64(text: Column) -> Column:
    """The bytes that base 64 text stands for. Characters that have no place in it are skipped."""
    given = TextBytes(text)
    missing = _padding(given)
    strays = Marks(given.data, _is_no_digit).count_before(given.offsets)
    regular = (np.diff(given.offsets) % 4 == 0) & (np.diff(strays) == missing) & known(text)
    source = given if regular.all() else TextBytes(given.cut(given.starts, given.ends, regular))
    data = np.frombuffer(binascii.a2b_base64(source.data.tobytes().replace(b"=", b"A")), np.uint8)
    groups = TextBytes(text_of(BINARY, data, source.offsets // 4 * 3, None))
    draft = groups.cut(groups.starts, groups.ends - missing * regular, regular)
    return mend(draft, ~regular, lambda rest: map_values(_from_irregular_base64, BINARY, rest), text)


def _padding(text: TextBytes) -> Indices:
    """How many of each row's last two bytes are its closing `=` signs."""
    if not len(text.data):
        return np.zeros(len(text.ends), np.int64)
    last, second = ((text.data.take(text.ends - back, mode="clip") == ord("=")) for back in (1, 2))
    return np.where(last & (text.ends > text.starts), 1 + second, 0)


def _is_no_digit(block: Bytes) -> Mask:
    is_letter, is_numeral = (block | 0x20) - ord("a") < 26, block - ord("/") < 11  # `/` comes just before `0`
    return np.asarray(~(is_letter | is_numeral | (block == ord("+"))))


def _from_irregular_base64(text: str) -> bytes:
    digits = _NOT_BASE_64.sub("", text.replace("-", "+").replace("_", "/"))
    return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
