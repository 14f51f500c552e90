"""What the `hive` command's arguments and Beeline's have in common, and what tells them apart."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from itertools import pairwise

URL_PASSWORD = re.compile(r";password=([^;?#]*)", re.IGNORECASE)
EMBEDDED_URL = re.compile(r"jdbc:hive2://(?:/(\w*))?")  # Beeline then runs Hive in its own process.

_ONLY_IN_BEELINE = re.compile(r"(?i:--(?:outputformat|showheader|force)(?:=\w*)?|--silent=\w*)|-w")


def are_beelines(arguments: Sequence[str]) -> bool:
    """Whether they hold something that only Beeline takes."""
    url = next((value for option, value in pairwise(arguments) if option == "-u"), None)
    if url is not None and ("-p" in arguments or URL_PASSWORD.search(url) or EMBEDDED_URL.fullmatch(url)):
        return True
    return any(map(_ONLY_IN_BEELINE.fullmatch, arguments))


def name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("it takes NAME=VALUE, with no space round the =")
    return name, value
