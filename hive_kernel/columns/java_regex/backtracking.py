"""Matching one value at a time with the `regex` library, against a clock."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from hive_kernel.columns.java_regex.translation import translate
from hive_kernel.errands import stop_if_abandoned
from hive_kernel.errors import ExecutionError, UnsupportedError

if TYPE_CHECKING:
    from regex import Match

# A column may take this long, and longer by the amount of text that has been searched so far.
SECONDS_ALLOWED = 2.0
_SECONDS_PER_CHARACTER = 2e-5
_CHARACTERS_PER_SEARCH = 10


class Matcher:
    """Java's `Matcher`, for the values of one column."""

    def __init__(self, pattern: str) -> None:
        import regex

        self._pattern = pattern
        try:
            self._compiled = regex.compile(translate(pattern).whole.exact)
        except regex.error as error:
            raise UnsupportedError(f"The regular expression {pattern} is not supported: {error}") from None
        self._deadline = time.monotonic() + SECONDS_ALLOWED

    def first(self, text: str) -> Match[str] | None:
        try:
            return self._compiled.search(text, timeout=self._seconds_for(text))
        except TimeoutError:
            raise self._too_slow(text) from None

    def all(self, text: str) -> Iterator[Match[str]]:
        start, allowed_for = 0, text
        try:
            while start <= len(text):
                found = self._compiled.finditer(text, start, timeout=self._seconds_for(allowed_for))
                start, allowed_for = len(text) + 1, ""
                for match in found:
                    yield match
                    if match.start() == match.end():  # unlike Python, Java now moves on by a character
                        start = match.end() + 1
                        break
        except TimeoutError:
            raise self._too_slow(text) from None

    def replace(self, text: str, replacement: Sequence[str | int]) -> str:
        pieces, copied = [], 0
        for match in self.all(text):
            pieces.append(text[copied : match.start()])
            pieces += [part if isinstance(part, str) else match[part] or "" for part in replacement]
            copied = match.end()
        return "".join(pieces) + text[copied:]

    def split(self, text: str, most_splits: int | None) -> list[str]:
        pieces: list[str] = []
        copied = 0
        for match in self.all(text):
            if len(pieces) == most_splits:
                break
            if match.end():  # a match of nothing at the start gives no empty piece
                pieces.append(text[copied : match.start()])
                copied = match.end()
        return [*pieces, text[copied:]]

    def _seconds_for(self, text: str) -> float:
        """The time that is left, once this text has added its share."""
        stop_if_abandoned()
        now = time.monotonic()
        # Time saved on earlier texts does not pile up, since nothing interrupts a search in a worker thread.
        self._deadline = min(self._deadline, now + SECONDS_ALLOWED)
        self._deadline += (len(text) + _CHARACTERS_PER_SEARCH) * _SECONDS_PER_CHARACTER
        return max(self._deadline - now, 0)

    def _too_slow(self, text: str) -> ExecutionError:
        return ExecutionError(
            f"The regular expression {self._pattern} was stopped: it takes too long on {text[:60]!r}",
            hint="A repeat inside a repeat, such as (a+)+ or (.*)*, tries every way to divide the text.",
        )
