"""Reserved words, and the quoting of names and strings so that they parse back unchanged."""

from __future__ import annotations

import json
import re
from pathlib import Path

from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import RESERVED_WORDS_OF_HIVE_3, RESERVED_WORDS_OF_HIVE_4, Version

# Each Hive's keywords, as `tests.oracle.record_reserved_words` found them.
_RECORDED = json.loads(Path(__file__).with_name("reserved_words.json").read_text(encoding="utf-8"))
RESERVED_IN = {Version(version): frozenset(words["reserved"].split()) for version, words in _RECORDED.items()}
RESERVED = frozenset.intersection(*RESERVED_IN.values())
_EVER_RESERVED = frozenset.union(*RESERVED_IN.values())
SET_OPERATORS = {"UNION": "union", "INTERSECT": "intersect", "EXCEPT": "except", "MINUS": "except"}

_BARE_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", ";": "\\;", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def _keywords_of(settings: Settings) -> Version:
    if settings.has(RESERVED_WORDS_OF_HIVE_4):
        return Version.V4
    return Version.V3 if settings.has(RESERVED_WORDS_OF_HIVE_3) else Version.V2


def reserved_words(settings: Settings) -> frozenset[str]:
    return RESERVED_IN[_keywords_of(settings)]


def is_unreserved_keyword(word: str, settings: Settings) -> bool:
    return word in _RECORDED[_keywords_of(settings)]["unreserved"].split()


def quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'"


def backticked(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def backticked_if_needed(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) and name.upper() not in _EVER_RESERVED else backticked(name)


def quoted_table_name(qualified: str) -> str:
    """`database.table`, quoted for a statement. Neither part of a table's name can contain a dot."""
    return ".".join(map(backticked_if_needed, qualified.split(".")))
