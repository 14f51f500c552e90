"""Errors that a statement can earn, worded as Hive words them and then explained."""

from __future__ import annotations

import difflib
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import ContextDecorator
from typing import Generic, NamedTuple, Self, TypeVar

Raised = TypeVar("Raised", bound=Exception)

_EXCERPT_MARGIN = 60


class Span(NamedTuple):
    """A range of characters in a statement's text."""

    start: int
    end: int


class HiveError(Exception):
    """A statement that Hive refuses or fails. Never a bug of ours."""

    kind = "SemanticException"

    def __init__(
        self, message: str, *, code: int | None = None, hint: str | None = None, span: Span | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.hint = hint
        self.span = span
        self.statement: str | None = None
        self.first_line = 1
        self.script_path: str | None = None  # the innermost file that SOURCE was running

    def within(self, statement: str, first_line: int = 1) -> Self:
        """Name the text that `span` points into, unless an inner script already has."""
        if self.statement is None:
            self.statement, self.first_line = statement, first_line
        return self

    @property
    def headline(self) -> str:
        """The first line, which starts as Hive's does so that a search finds Hive's answers."""
        code = f" [Error {self.code}]:" if self.code else ""
        return f"FAILED: {self.kind}{code} {self.message}"

    @property
    def excerpt(self) -> str | None:
        """The offending line above a row of carets."""
        if self.statement is None or self.span is None:
            return None
        text, start = self.statement.replace("\t", " "), self.span.start
        before = text[:start].rpartition("\n")[2]
        rest = text[start:].partition("\n")[0].rstrip()
        if len(before) > _EXCERPT_MARGIN:
            before = "..." + before[-_EXCERPT_MARGIN:]
        if len(rest) > _EXCERPT_MARGIN:
            rest = rest[:_EXCERPT_MARGIN] + "..."
        line_number = self.first_line + text.count("\n", 0, start)
        before = f"  line {line_number}: {before}"
        carets = "^" * max(1, terminal_width(rest[: self.span.end - start]))
        return f"{before}{rest}\n{' ' * terminal_width(before)}{carets}"

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.headline, self.excerpt, self.hint and f"Hint: {self.hint}"]))

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a Python traceback."""
        return str(self).split("\n")


class ParseError(HiveError):
    """Text that is not HiveQL."""

    kind = "ParseException"


class PartitionSpecError(HiveError):
    """A `PARTITION (...)` that does not fit its table's partition columns."""

    kind = "ValidationFailureSemanticException"


class FunctionArgumentError(HiveError):
    """Arguments that `count` or a table function refuses, for which Hive has no error code."""

    kind = "UDFArgumentException"


class ExecutionError(HiveError):
    """A statement that compiled and then failed."""

    kind = "Execution Error,"


class DdlError(ExecutionError):
    """A definition that compiles, but that Hive's metastore then refuses."""

    _TASK = "return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask."

    def __init__(
        self, reason: str, *, return_code: int | None = None, hint: str | None = None, span: Span | None = None
    ) -> None:
        super().__init__(f"{self._TASK} {reason}", hint=hint, span=span)
        self._return_code = return_code or 40000

    def show_return_code(self) -> None:
        """Word it as Hive 4 does."""
        task = f"return code {self._return_code} from org.apache.hadoop.hive.ql.ddl.DDLTask."
        self.message = self.message.replace(self._TASK, task, 1)


class UnsupportedError(HiveError):
    """Something that Hive does and we do not."""

    kind = "UnsupportedOperationException"


class OnError(ContextDecorator, Generic[Raised]):
    """Shows an error of one kind to `react`, which may raise another. It costs a third of a `contextmanager`."""

    def __init__(self, kind: type[Raised], react: Callable[[Raised], None]) -> None:
        self._kind, self._react = kind, react

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        del traceback  # An error that `react` raises would keep it, and all that its frames hold.
        if isinstance(error, self._kind):
            self._react(error)


def pointing_at(span: Span | None) -> OnError[HiveError]:
    """Give `span` to any HiveError raised inside that has none of its own."""

    def point(error: HiveError) -> None:
        error.span = error.span or span

    return OnError(HiveError, point)


def closest(name: str, candidates: Iterable[str]) -> list[str]:
    """The few candidates that are close to `name`, the closest first."""
    return difflib.get_close_matches(name.lower(), list(candidates), cutoff=0.7)


def did_you_mean(name: str, candidates: Iterable[str], quote: Callable[[str], str] = str) -> str | None:
    """A hint that names the closest candidate, where one is close."""
    matches = closest(name, candidates)
    return f"Did you mean {quote(matches[0])}?" if matches else None


def terminal_width(text: str) -> int:
    """Columns on a terminal, where Chinese characters take two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
