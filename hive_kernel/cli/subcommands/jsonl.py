"""Put each object of a JSON file on a line of its own, as Hive needs. No value changes."""

from __future__ import annotations

import argparse
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]]*")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_LINE_BREAK = re.compile(r"[\r\n]\s*")  # Valid JSON has none inside a string.


def lines_in(text: str, key: str | None) -> Iterator[str]:
    """The objects that stand in a row or in arrays, or else those in the first array with this key."""
    decoder, between, at = json.JSONDecoder(), _BETWEEN_OBJECTS, 0
    if key is not None:
        if not (opening := re.search(rf'"{re.escape(key)}"\s*:\s*\[', text)):
            raise ValueError(f'no array has the key "{key}"')
        between, at = _BETWEEN_ITEMS, opening.end()
    while (gap := between.match(text, at)) and text[gap.end() : gap.end() + 1] not in ("", "]"):
        value, at = decoder.raw_decode(text, gap.end())
        if not isinstance(value, dict):
            raise json.JSONDecodeError("Expecting an object", text, gap.end())
        yield _LINE_BREAK.sub("", text[gap.end() : at]) + "\n"


def main(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hiveql jsonl", description=__doc__)
    parser.add_argument("source", type=Path, help="an array of objects, or objects one after another")
    parser.add_argument("target", type=Path, help="a new file")
    parser.add_argument("key", nargs="?", help="the key of the array, where one object is around it")
    arguments = parser.parse_args(words)
    try:
        text = arguments.source.read_text(encoding="utf-8-sig")
        with arguments.target.open("x", encoding="utf-8") as target:
            try:
                target.writelines(lines_in(text, arguments.key))
            except ValueError:
                target.close()
                arguments.target.unlink()
                raise
    except (OSError, ValueError) as error:
        parser.error(str(error))
    return 0
