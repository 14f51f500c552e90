"""Running statements for the command line, whether they come from a script or from the prompt."""

from __future__ import annotations

import re

from hive_kernel.cli.printing import Printer
from hive_kernel.commands.scripts import run_source
from hive_kernel.errors import HiveError
from hive_kernel.interrupts import guarded
from hive_kernel.session import Session
from hive_kernel.syntax.script import split_script

QUIT = re.compile(r"quit|exit|!(?:q|quit|exit)", re.IGNORECASE)


class Quit(BaseException):
    """`quit` or `exit`, at any depth of SOURCE."""


class Console:
    def __init__(self, session: Session) -> None:
        self.session, self.environment = session, session.environment
        self.printer = Printer(self.environment.settings)
        self.environment.on_statement = self._begin
        session.router.on_page = self.printer.rows

    @guarded
    def run(self, script: str) -> HiveError | None:
        """Raises the first error. Where the settings pass over errors, gives the last statement's, if any."""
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

    def _begin(self, statement: str) -> None:
        if QUIT.fullmatch(statement):
            raise Quit
        self.printer.begin(statement)
