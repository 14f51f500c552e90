"""Running statements with Beeline's commands, messages and way with errors."""

from __future__ import annotations

import re
from collections.abc import Iterable

from hive_kernel.cli.arguments import EMBEDDED_URL, URL_PASSWORD
from hive_kernel.cli.beeline.formats import BATCH_ROWS, Format, Row, format_for, rows_of
from hive_kernel.cli.beeline.options import Preferences
from hive_kernel.cli.console import Console, Printer, write
from hive_kernel.commands.result import Result
from hive_kernel.commands.scripts import run_source
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError, ParseError, UnsupportedError
from hive_kernel.core.host import guarded
from hive_kernel.core.settings import Settings
from hive_kernel.serving.results import as_served, use_server_defaults
from hive_kernel.session import Session
from hive_kernel.sql.quoting import backticked
from hive_kernel.sql.script import split_script

_COMMAND = re.compile(r"!\s*(\w*)\s*(.*)", re.DOTALL)
# The commands that are one of the `hive` command's under another name.
_SYNONYMS = {"sh": "!", "run": "source ", "close": "!close ", "q": "!q", "quit": "!q", "exit": "!q"}


class BeelineConsole(Console):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session, BeelinePrinter(session.environment.settings, preferences))
        self.preferences = preferences
        use_server_defaults(session.environment.settings)
        session.router.as_sent = True
        self._ask_password, session.router.ask_password = session.router.ask_password, lambda _: None
        self.environment.route = self._route

    def connect(self, url: str, user: str | None = None, password: str | None = None) -> Result:
        """An empty password is asked for. None is sent as none, so that a script does not stop to ask."""
        if embedded := EMBEDDED_URL.fullmatch(url):
            self.session.router.close()
            return self.session.sql(f"USE {backticked(embedded[1] or 'default')}")
        if password == "":
            password = self._ask_password("Enter password: ")
        in_url = URL_PASSWORD.search(url)
        return self.session.router.connect(URL_PASSWORD.sub("", url), user, password or (in_url[1] if in_url else None))

    @guarded
    def run(self, script: str, *, may_go_on: bool = True) -> None:
        """Raises the first error. With `force` it goes on instead, as Beeline does, at the next line."""
        failed_line = 0
        for source in split_script(script):
            if source.line == failed_line:
                continue
            try:
                if (command := _COMMAND.fullmatch(source.text)) and command[1].lower() in _SYNONYMS:
                    source = source._replace(text=_SYNONYMS[command[1].lower()] + command[2])
                elif command and command[1].lower() not in ("connect", "set", "outputformat"):
                    hint = "!sh COMMAND runs one in the shell. The others are !connect, !close, !run, !set and !quit."
                    raise UnsupportedError(f"Unknown command: {command[1]}", hint=hint)
                for result in run_source(source, self.environment, self.printer.progress):
                    self.printer.end(result)
            except HiveError as error:
                if not (may_go_on and self.preferences.force):
                    raise
                self.report(error)
                failed_line = source.line + source.text.count("\n")

    def report(self, error: HiveError) -> None:
        self.printer.say(f"Error: {error}")

    def _route(self, text: str, context: Context) -> Result | None:
        name, *words = text.lstrip("! ").split() if text.startswith("!") and text.strip("! ") else [""]
        match name.lower(), words:
            case "connect", [_, *login]:
                user, password, *_ = [*(word.strip("'\"") or None for word in login), None, None]
                return self.connect(words[0].strip("'\""), user, password)
            case ("set", [option, value]) | ("outputformat" as option, [value]):
                try:
                    self.preferences.set(option.lower(), value)
                except ValueError as error:
                    raise ParseError(str(error)) from None
                return Result()
            case "set" | "outputformat", _:
                raise ParseError("!set takes a name and a value, and !outputformat a value")
        return self.session.router(text, context)


class BeelinePrinter(Printer):
    def __init__(self, settings: Settings, preferences: Preferences) -> None:
        self._preferences = preferences
        super().__init__(settings)

    @property
    def _is_silent(self) -> bool:
        return self.silent or self._preferences.silent

    def begin(self, statement: str) -> None:
        self.verbose = self._preferences.verbose
        super().begin(statement)
        self._format: Format | None = None
        self._waiting: list[Row] = []

    def rows(self, result: Result) -> None:
        self._clear_bar()
        self._notices |= dict.fromkeys(result.notices)
        if self._statement.startswith("!"):
            write(result.to_text())
        elif result.names:
            result = as_served(result, self._settings)
            self._format = self._format or format_for(result.names, self._preferences)
            self._rows += result.row_count
            for start in range(0, result.row_count, BATCH_ROWS):
                self._waiting += rows_of(result, start, self._preferences)
                if self._preferences.incremental and len(self._waiting) >= BATCH_ROWS:
                    self._print(self._format, self._waiting[:BATCH_ROWS])
                    del self._waiting[:BATCH_ROWS]

    def end(self, result: Result) -> None:
        self.rows(result)
        if self._format:
            self._print(self._format, self._waiting)
            _write_lines(self._format.closing())
        if result.summary:
            self._remark(f"INFO  : {result.summary}")
        for notice in self._notices:
            self.say(f"Notice: {notice}")
        if self._statement and not self._statement.startswith("!"):
            rows = "1 row" if self._rows == 1 else f"{self._rows:,} rows" if self._rows else "No rows"
            seconds = f" ({result.statistics.seconds:.3f} seconds)" if self._preferences.showelapsedtime else ""
            self._remark(f"{rows} {'selected' if self._format else 'affected'}{seconds}")

    def _print(self, format_: Format, rows: list[Row]) -> None:
        if not self._has_begun:
            _write_lines(format_.opening(rows))
        self._has_begun = True
        _write_lines(format_.lines(rows))


def _write_lines(lines: Iterable[str]) -> None:
    write("".join(f"{line}\n" for line in lines))
