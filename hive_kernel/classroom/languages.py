"""Showing exercises in another language. A translation pairs each English paragraph or message with its own words."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from markdown_it import MarkdownIt

TRANSLATIONS = Path(__file__).with_name("translations")

_BLOCKS = MarkdownIt("commonmark").enable("table")


class Message(str):
    """English text that keeps its template and values, so that it can be said again in another language."""

    template: str
    values: tuple[object, ...]

    def __new__(cls, template: str, *values: object) -> Self:
        message = super().__new__(cls, template.format(*values))
        message.template, message.values = template, values
        return message


@dataclass(frozen=True)
class Language:
    """What has no translation, such as a teacher's own sheet, stays as it is."""

    code: str
    texts: Mapping[str, str]  # by the English, on one line

    @classmethod
    def read(cls, path: Path) -> Self:
        pairs = tomllib.loads(path.read_text(encoding="utf-8"))["text"]
        return cls(path.stem, {on_one_line(pair["en"]): pair[path.stem] for pair in pairs})

    def text(self, english: str) -> str:
        if not isinstance(english, Message):
            return self.texts.get(on_one_line(english), english)
        values = (self.text(each) if isinstance(each, Message) else each for each in english.values)
        return self.text(english.template).format(*values)

    def say(self, template: str, *values: object) -> str:
        return self.text(Message(template, *values))

    def markdown(self, english: str) -> str:
        """Blocks of code have one source, and are kept."""
        if not self.texts:
            return english
        return "\n\n".join(block if is_code else self.text(block) for block, is_code in blocks_of(english))

    def notebook_name(self, stem: str) -> str:
        """A translated notebook lies beside the English one, so that they share a warehouse."""
        return f"{stem}.ipynb" if self.code == ENGLISH.code else f"{self.code}_{stem}.ipynb"


ENGLISH = Language("en", {})


def language_codes() -> list[str]:
    return [ENGLISH.code, *sorted(path.stem for path in TRANSLATIONS.glob("*.toml"))]


@cache
def find_language(code: str) -> Language:
    return ENGLISH if code == ENGLISH.code else Language.read(TRANSLATIONS / f"{code}.toml")


def blocks_of(markdown: str) -> Iterator[tuple[str, bool]]:
    """Each paragraph, heading, list, table or block of code, and whether it is code."""
    lines = markdown.split("\n")
    for token in _BLOCKS.parse(markdown):
        if token.level == 0 and token.map:
            yield "\n".join(lines[slice(*token.map)]).rstrip(), token.type in ("fence", "code_block")


def on_one_line(text: str) -> str:
    """Wrapping a paragraph anew does not outdate its translation."""
    return " ".join(text.split())
