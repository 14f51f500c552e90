"""Telling text that may hold a password or a key, so that no history or log keeps it."""

from __future__ import annotations

import re

from hive_kernel.core.settings.catalog import Catalog, catalog

_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase)|pa?swd|pwd|secret|token|credentials?|jwt"
    r"|(?:access|secret|private|api)[._-]?key(?:[._-]?id)?|(?:account\.key|azure\.sas)(?:\.[\w-]+){0,9})"
)
# A value that is written out, and is not empty or a reference such as ${env:NAME}.
_VALUE = r"""(?!["']?\$\{[\w:.-]+\}["']?(?:[\s;,)]|$))(?:[^\s;"']|'[^']|"[^"])"""
_FORMS = (
    rf"\bset\s+[\w.:-]{{0,200}}{_SECRET_NAME}\s*=\s*{_VALUE}",
    rf"""{_SECRET_NAME}["']\]?\s*=\s*{_VALUE}""",  # in TBLPROPERTIES, or os.environ
    rf"(?:[;?&#]|\s-D|(?:conf|var|define|env)\s+)[\w.:-]{{0,200}}{_SECRET_NAME}={_VALUE}",  # in a URL, or an option
    rf"""password(?:\s*=\s*["']|=(?=\w+\s)){_VALUE}""",
    rf"\s--[\w-]{{0,50}}{_SECRET_NAME}[= ]\s*{_VALUE}",
    r"://[^/\s:@]*:[^\s@]{1,200}@",
    rf"\b(?:beeline|mysql\w*|sshpass)\b(?:.|\\\n){{0,2000}}?\s(?-i:-p)\s*{_VALUE}",
    r"\bcurl\b.{0,2000}?\s(?:-u|--user)\s*\S+:\S",
    r"!\s*connect[ \t]+\S*[^\s;][ \t]+\S*[^\s;][ \t]+[^\s;]",  # a URL, a user, and more
    r"!\s*connect[ \t]+\S*://[^/;\s]*@",
    r"""\.connect\([^,()]+,[^,()]+,\s*["']""",
)
_SECRET = re.compile("|".join(_FORMS), re.IGNORECASE)
_NAMES_A_SECRET = re.compile(rf"{_SECRET_NAME}\Z", re.IGNORECASE)

LEFT_OUT = "(left out, since it may hold a password)"


def may_hold_secret(text: str) -> bool:
    """It errs towards yes, which costs only a line of history."""
    return bool(_SECRET.search(text))


def is_secret(name: str, value: str) -> bool:
    """Whether a setting's or a variable's value must not be shown unasked."""
    return bool(_NAMES_A_SECRET.search(name)) or is_hidden(name, catalog()) or may_hold_secret(value)


def is_hidden(name: str, known: Catalog) -> bool:
    """Whether Hive refuses to show this setting even when it is asked to."""
    return name in known.defaults["hive.conf.hidden.list"].split(",")
