"""Where the brackets, commas and colons of many lines of JSON stand, and whether they make valid objects.

No regular expression can match brackets. But one can check what follows what, and another each level by itself.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Numbers
from hive_kernel.columns.marks import Bits, Marks
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.datatypes import BINARY
from hive_kernel.formats.spans import Spans

_SQUARE_TO_CURLY = 0x20  # the one bit in which [ and ] differ from { and }
_DEEPEST = 100

_STRING = r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_SCALAR = rf"{_STRING}|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null"
# Here a space stands for any blanks.
_ITEM = rf"(?:\[ |\{{ {_STRING} : )*(?:{_SCALAR}|\[ \]|\{{ \}})(?: [\]}}])*"
_LINE = rf"^{_ITEM}(?: , (?:{_STRING} : )?{_ITEM})*$".replace(" ", r"[ \t\r\n]*")
_LEVELS = r"^(?:\{(?::(?:,:)*)?\}|\[,*\])*$"


class Punctuation(NamedTuple):
    by_level: Mapping[int, Indices]  # That of a line's own object is at level 1.
    backslashes: Marks

    @staticmethod
    def of_objects(lines: Spans) -> Punctuation | None:
        """None unless each is one valid object. The buffer may hold nothing else but blanks."""
        if not len(lines) or not _all_match(lines.to_array(), _LINE):
            return None
        strings = Bits(lines.marks(ord('"'), ord("\\"))).enclosed()
        places = (Bits(Marks(lines.octets, _is_punctuation)) - strings).positions
        signs = lines.octets.take(places)
        closing = _closes(signs)
        levels = np.cumsum(opens(signs).view(np.int8) - closing.view(np.int8), dtype=np.int32) + closing
        if not 1 <= levels.min(initial=1) <= levels.max(initial=0) <= _DEEPEST:
            return None
        outermost = places[(levels == 1) & ((signs == ord("{")) | (signs == ord("}")))]
        if not np.array_equal(outermost, np.column_stack([lines.starts, lines.ends - 1]).reshape(-1)):
            return None
        order = np.argsort(levels.astype(np.int8), kind="stable")
        if not _all_match(pa.array([signs.take(order).tobytes()], BINARY.arrow), _LEVELS):
            return None
        by_level = enumerate(np.split(places.take(order), np.cumsum(np.bincount(levels))))
        return Punctuation(defaultdict(lambda: places[:0], by_level), lines.marks(ord("\\")))


def opens(signs: Numbers) -> Mask:
    found: Mask = signs | _SQUARE_TO_CURLY == ord("{")
    return found


def _closes(signs: Numbers) -> Mask:
    found: Mask = signs | _SQUARE_TO_CURLY == ord("}")
    return found


def _is_punctuation(block: Numbers) -> Mask:
    found: Mask = opens(block) | _closes(block) | (block == ord(",")) | (block == ord(":"))
    return found


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, pattern)).as_py())
