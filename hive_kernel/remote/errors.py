"""A server's errors, worded and placed as the local ones are."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hive_kernel.core.errors import ExecutionError, HiveError, Span

_PREFIXES = re.compile(r"(?:(?:[\w$]+\.)+\w+Exception: |Error while \w+ statement: |Error running query: |FAILED: )*")
_HIVE_HEADLINE = re.compile(r"(\w+Exception|Execution Error,) (?:\[Error (?P<code>\d{1,9})\]: )?")
_SPARK_HEADLINE = re.compile(r"\[[\w.]+\] (?:[\w$]+\.)+(\w+Exception):\s+")
_STACK_TRACE = re.compile(r"\n\s+at [\w$./<>]+\(")
_CAUSE = re.compile(r"^Caused by: (?:[\w$]+\.)*(.*)", re.MULTILINE)
_TEZ_IDS = re.compile(r", vertexId=.*?attempt_[\d_]+:(?:(?:[\w$]+\.)+\w+Exception: )*")
_HINTS = {
    "Invalid SessionHandle": "The server has ended this session, perhaps for being idle. !connect again.",
    **dict.fromkeys(
        ["[Error 10001]", "[TABLE_OR_VIEW_NOT_FOUND]"],
        "This ran on the server. !upload NAME copies a local table or a DataFrame there.",
    ),
}
_POSITION = re.compile(r"(?:\d+:\d+ )?[Ll]ine (\d{1,9}):(\d{1,9}) |(\d{1,9}):(\d{1,9}) ")
_NAMED = re.compile(r"'+([^']+)'|Invalid function '?(\w+)")
_TOKEN = re.compile(r"`[^`]*`|\w+|\S|")


class ConnectionFailedError(HiveError):
    """A server that cannot be reached, or no longer answers."""

    kind = "ConnectionException"


class ServerError(ExecutionError):
    """A statement that the server refused or failed, in the server's words."""

    @classmethod
    def from_report(cls, report: str | None) -> ServerError:
        """Without the wrapping and the Java stacks, but with each cause, once."""
        report = report or "The server gave no reason"
        text = _STACK_TRACE.split(report, maxsplit=1)[0]
        text = _TEZ_IDS.sub(": ", _PREFIXES.sub("", text, count=1), count=1).strip()
        for cause in _CAUSE.findall(report):
            if (cause.partition(": ")[2] or cause).strip() not in text:
                text += f"\nCaused by: {cause.strip()}"
        hint = next((hint for sign, hint in _HINTS.items() if sign in text), None)
        if not (headline := _HIVE_HEADLINE.match(text) or _SPARK_HEADLINE.match(text)):
            return cls(text, hint=hint)
        code = headline.groupdict().get("code")
        error = cls(text[headline.end() :], code=int(code) if code else None, hint=hint)
        error.kind = headline[1]
        return error

    def locate_in(self, statement: str) -> None:
        """Point at the place that Hive's message gives, or else at the one word that it names."""
        named = _NAMED.search(self.message)
        word = (named[1] or named[2]).lower() if named else None
        if " in definition of " in self.message:  # The place is in a view's text.
            starts = []
        elif position := _POSITION.match(self.message):
            line, column = (int(number) for number in position.groups() if number)
            starts = list(_offsets(statement, line, column))
        elif named and named[2]:
            starts = [call.start() for call in re.finditer(rf"\b{word}\s*\(", statement, re.IGNORECASE)]
        else:
            starts = []
        tokens = [token for start in starts if (token := _TOKEN.match(statement, start))]
        if token := max(tokens, key=lambda token: token[0].strip("`").lower() == word, default=None):
            self.span = Span(*token.span())


def _offsets(statement: str, line: int, column: int) -> Iterator[int]:
    """Where a position is as Hive 4 counts; and as 3.1 does, which drops indentation and empty lines first."""
    for start_of_line in (r"^", r"^[ \t]*(?=\S)(?!--)"):
        lines = list(re.finditer(rf"{start_of_line}(.*)", statement, re.MULTILINE))
        if 0 < line <= len(lines) and column <= len(lines[line - 1][1]):
            start = lines[line - 1].start(1) + column
            if not statement[start : start + 1].isspace():
                yield start
