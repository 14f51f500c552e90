"""What goes wrong on a server, and on the way to it."""

from __future__ import annotations

import re

from hive_kernel.errors import ExecutionError, HiveError

_WRAPPING = re.compile(r"(?:(?:[\w$]+\.)+\w+Exception: |Error while \w+ statement: |Error running query: |FAILED: )*")
_HIVE_HEADLINE = re.compile(r"(\w+Exception|Execution Error,) (?:\[Error (?P<code>\d{1,9})\]: )?")
_SPARK_HEADLINE = re.compile(r"\[[\w.]+\] (?:[\w$]+\.)+(\w+Exception):\s+")
_STACK_TRACE = re.compile(r"\n\s+at [\w$./<>]+\(")
_HINTS = {
    "Invalid SessionHandle": "The server has ended this session, perhaps for being idle. !connect again.",
    **dict.fromkeys(
        ["[Error 10001]", "[TABLE_OR_VIEW_NOT_FOUND]"],
        "This ran on the server. !upload NAME copies a local table or a DataFrame there.",
    ),
}


class ConnectionFailedError(HiveError):
    """A server that cannot be reached, or no longer answers."""

    kind = "ConnectionException"


class ServerError(ExecutionError):
    """A statement that the server refused or failed, in the server's words."""

    @classmethod
    def saying(cls, report: str | None) -> ServerError:
        """Without the wrapping and the Java stack, so that Hive's errors start as the local ones do."""
        text = _STACK_TRACE.split(report or "The server gave no reason", maxsplit=1)[0]
        text = _WRAPPING.sub("", text, count=1).strip()
        hint = next((hint for sign, hint in _HINTS.items() if sign in text), None)
        if not (headline := _HIVE_HEADLINE.match(text) or _SPARK_HEADLINE.match(text)):
            return cls(text, hint=hint)
        code = headline.groupdict().get("code")
        error = cls(text[headline.end() :], code=int(code) if code else None, hint=hint)
        error.kind = headline[1]
        return error
