"""Running statements for the command line, whether they come from a script or from the prompt."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Iterable

from hive_kernel.commands.dispatch import execute
from hive_kernel.commands.result import Result
from hive_kernel.commands.scripts import run_source
from hive_kernel.core.context import Context
from hive_kernel.core.errors import ExecutionError, HiveError
from hive_kernel.core.host import guarded
from hive_kernel.core.memory import within_memory
from hive_kernel.core.notices import Notice
from hive_kernel.core.settings import Settings
from hive_kernel.core.settings.secrets import LEFT_OUT, may_hold_secret
from hive_kernel.remote.router import CONNECTION_COMMAND
from hive_kernel.session import Session
from hive_kernel.sql.commands.session import SetValue
from hive_kernel.sql.script import split_script

QUIT = re.compile(r"quit|exit|!(?:q|quit|exit)", re.IGNORECASE)

_PROGRESS_SECONDS = 1
# What Hive's client runs by itself, with no header and no timing.
_CLIENT_COMMAND = re.compile(r"!|(?:set|reset|dfs|add|list|delete\s+(?:file|jar|archive)s?)\b", re.IGNORECASE)


class Quit(BaseException):
    """`quit` or `exit`, at any depth of SOURCE."""


class Console:
    def __init__(self, session: Session, printer: Printer | None = None) -> None:
        self.session, self.environment = session, session.environment
        self.printer = printer or Printer(self.environment.settings)
        self.environment.on_statement = self._begin
        session.router.on_page = self.printer.rows

    @guarded
    def run(self, script: str) -> HiveError | None:
        """Raises the first error. Where the settings ignore errors, gives the last statement's, if any."""
        failure = None
        for source in split_script(script):
            failure = None
            try:
                for result in run_source(source, self.environment, self.printer.progress):
                    self.printer.end(result)
            except HiveError as error:
                if not self.environment.settings.flag("hive.cli.errors.ignore"):
                    raise
                self.printer.say(failure := error)
        return failure

    def assign(self, variables: Iterable[tuple[str, str]], settings: Iterable[tuple[str, str]]) -> None:
        """Not as a script, in which a value's semicolons and quotes would be read as HiveQL's."""
        environment = self.environment
        environment.variables |= {f"hivevar:{name}": value for name, value in variables}
        for name, value in settings:
            context = Context(environment.settings)
            if environment.route(f"SET {name}={value}", context) is None:
                execute(SetValue(name, value), environment, context)
            for notice in context.notices:
                self.printer.say(f"Notice: {notice}")

    def _begin(self, statement: str) -> None:
        if QUIT.fullmatch(statement):
            raise Quit
        self.printer.begin(statement)


class Printer:
    """Prints rows on standard output, and all else on standard error."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.silent = self.verbose = False
        self._bar_width = 0
        self.begin("")

    @property
    def _is_silent(self) -> bool:
        return self.silent or self._settings.flag("hive.session.silent")

    def begin(self, statement: str) -> None:
        self._statement, self._rows, self._has_begun = statement, 0, False
        self._notices: dict[Notice, None] = {}
        self._last_progress = time.monotonic()
        if self.verbose and statement:
            self.say(LEFT_OUT if may_hold_secret(statement) else statement)

    def progress(self, done: int, total: int) -> None:
        if time.monotonic() - self._last_progress < _PROGRESS_SECONDS or self._is_silent or not total:
            return
        self._last_progress = time.monotonic()
        if sys.stderr.isatty():
            bar = f"Running: {done / total:4.0%}"
            print(bar, end="\r", file=sys.stderr, flush=True)
            self._bar_width = len(bar)

    def rows(self, result: Result) -> None:
        """Some or all of the statement's rows."""
        self._clear_bar()
        if not self._has_begun and not _CLIENT_COMMAND.match(self._statement):
            self._remark("OK")
            if result.names and self._settings.flag("hive.cli.print.header"):
                write("\t".join(result.names) + "\n")
        self._has_begun = True
        with within_memory():
            for text in result.text_in_batches():
                write(text)
        self._rows += result.row_count if result.layout is None else len(result.layout)
        self._notices |= dict.fromkeys(result.notices)

    def end(self, result: Result) -> None:
        is_command = _CLIENT_COMMAND.match(self._statement)
        if result.summary and (not is_command or CONNECTION_COMMAND.fullmatch(self._statement)):
            self._remark(result.summary)
        self.rows(result)
        if not is_command:
            fetched = f", Fetched: {self._rows} row(s)" if self._rows else ""
            self._remark(f"Time taken: {result.statistics.seconds:.3f} seconds{fetched}")
        for notice in self._notices:
            self.say(f"Notice: {notice}")

    def say(self, text: object) -> None:
        self._clear_bar()
        print(text, file=sys.stderr, flush=True)

    def _remark(self, text: str) -> None:
        if not self._is_silent:
            self.say(text)

    def _clear_bar(self) -> None:
        if self._bar_width:
            print(" " * self._bar_width, end="\r", file=sys.stderr, flush=True)
            self._bar_width = 0


def write(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ExecutionError(f"The rows could not be written: {error.strerror}") from None
