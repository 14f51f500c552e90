"""Running a magic's HiveQL, and showing or handing over its results."""

from __future__ import annotations

import atexit
import getpass
from collections import ChainMap
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from IPython.core import page
from IPython.core.error import StdinNotImplementedError, UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, line_cell_magic, magics_class, needs_local_scope, no_var_expand
from traitlets import Bool, Int, Unicode, observe

from hive_kernel import Result, Session
from hive_kernel.commands.script_files import read_script
from hive_kernel.completion import help_at
from hive_kernel.display import View, show
from hive_kernel.display.plans.pairing import paired
from hive_kernel.display.progress import Progress
from hive_kernel.errors import ExecutionError
from hive_kernel.interrupts import guarded
from hive_magics.arguments import Arguments, parse_line
from hive_magics.namespace import frame_named, literal_named

_PLAIN = Arguments()


def _ask_password(prompt: str) -> str | None:
    """The kernel turns this into a field whose text is never saved."""
    try:
        return getpass.getpass(prompt)
    except StdinNotImplementedError:  # The notebook is being run by a program.
        return None


@magics_class
class HiveMagics(Magics):
    """One session for a notebook."""

    max_rows = Int(50, min=1, help="The most rows that a table shows. A DataFrame is never cut.").tag(config=True)
    footer = Bool(True, help="Whether to show rows, time, jobs and partitions under a result.").tag(config=True)
    warehouse = Unicode("", help="The warehouse's folder. Changing it starts a new session.").tag(config=True)

    shell: Any  # IPython declares most of its parts as optional.

    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self._last: Result | None = None  # with rows
        self._on_screen: Result | None = None
        self._locals: Mapping[str, Any] = {}
        self.shell.configurables.append(self)
        self.shell.display_formatter.ipython_display_formatter.for_type(Result, self._display)
        self.shell.events.register("post_execute", self._forget_screen)

    @cached_property
    def session(self) -> Session:
        session = Session(self.warehouse)
        environment = session.environment
        environment.frames = lambda name: frame_named(name, self._variables())
        environment.python_value = lambda name: literal_named(name, self._variables(), environment.settings.zone)
        session.router.ask_password = _ask_password
        atexit.register(session.close)
        return session

    @no_var_expand
    @needs_local_scope
    @line_cell_magic
    def hive(self, line: str, cell: str | None = None, local_ns: Mapping[str, Any] | None = None) -> object:
        """Run HiveQL: any number of statements, with semicolons between.

        ::

            %%hive [OPTIONS]         run the cell, and show each result
            %%hive df <<             keep the last rows as the DataFrame df, and show none
            %hive SELECT ...         run one line, and show its result
            df = %hive SELECT ...    give its rows as a DataFrame
            %hive OPTIONS            show the last rows again, in another way
            session = %hive          give the Session, for session.udf and session.sql

        Options::

            -f, --file FILE          run the statements in FILE first
            -n, --rows N             show up to N rows
            --page                   show every row, a page at a time
            --chart bar|line         draw the later columns of numbers against the first
            --show                   show the rows even though they are kept

        In the HiveQL::

            FROM df                  a DataFrame, where no table has that name
            ${py:name}               a Python value as a literal; a list as 1, 2, 3
            ${samples}               the folder of the raw sample files
            !connect URL [USER]      run what follows on a HiveServer2, until !close

        The last result with rows is `_hive`. Try `SHOW TABLES IN samples`, Tab and Shift-Tab.
        `%config HiveMagics` lists the settings of the display.
        """
        arguments = parse_line(line)
        self._locals = local_ns or {}
        try:
            if cell is not None:
                # The magic's own line counts, so that an error's line is the cell's.
                return self.run(f"{arguments.script}\n{cell}", arguments)
            return self._run_line(arguments)
        finally:
            self._locals = {}

    def run(self, script: str, arguments: Arguments = _PLAIN) -> Result | None:
        """Run a cell. Its last result is given back for `_` and `Out`, and is not shown a second time."""
        if arguments.target:
            self._keep(script, arguments)
            return None
        view = self._view(arguments)
        self._on_screen = self._execute(script, arguments.file, lambda result: show(result, view))
        return self._on_screen

    def show_help(self, name: str) -> None:
        page.page(help_at(name, len(name), self.session.environment) or f"Nothing is named {name}.")

    def _run_line(self, arguments: Arguments) -> object:
        if not (arguments.script or arguments.file):
            return self._recall(arguments)
        if arguments.target:
            self._keep(arguments.script, arguments)
        elif arguments.bare:
            self.run(arguments.script, arguments)
        else:
            rows = self._quietly(arguments.script, arguments)
            return rows.to_pandas() if rows else None
        return None

    def _recall(self, arguments: Arguments) -> Session | None:
        if replace(arguments, bare=False) == _PLAIN:
            return self.session
        if self._last is None:
            raise UsageError("No statement has given rows yet.")
        if arguments.target:
            self.shell.user_ns[arguments.target] = self._last.to_pandas()
        else:
            show(self._last, self._view(arguments))
        return None

    def _keep(self, script: str, arguments: Arguments) -> None:
        assert arguments.target
        if (rows := self._quietly(script, arguments)) is None:
            raise UsageError(f"The statements ran, but none gave rows to keep in {arguments.target}.")
        self.shell.user_ns[arguments.target] = rows.to_pandas()

    def _quietly(self, script: str, arguments: Arguments) -> Result | None:
        """The last result with rows. Notices are shown even where results are not."""
        view = self._view(arguments)

        def remark(result: Result) -> None:
            if arguments.show or arguments.chart or arguments.page:
                show(result, view)
            elif result.notices:
                show(Result(summary=result.summary, notices=result.notices, statistics=result.statistics), view)

        before = self._last
        self._execute(script, arguments.file, remark)
        return None if self._last is before else self._last

    @guarded
    def _execute(self, script: str, file: str | None, receive: Callable[[Result], None]) -> Result | None:
        scripts = [read_script(file), script] if file else [script]
        progress, result = Progress(), None
        try:
            with progress if hasattr(self.shell, "kernel") else nullcontext():
                results = chain.from_iterable(self.session.run(each, progress.report) for each in scripts)
                for result in paired(results):
                    if result.columns:
                        self._last = self.shell.user_ns["_hive"] = result
                    receive(result)
        except KeyboardInterrupt:
            hint = "The statements before this one have run, and none is left half done."
            if self.session.router.server:
                hint = "The server was told to cancel this statement. Those before it have run."
            raise ExecutionError("interrupted", hint=hint) from None
        return result

    def _view(self, arguments: Arguments) -> View:
        return View(arguments.rows or self.max_rows, arguments.page, arguments.chart, self.footer)

    def _variables(self) -> Mapping[str, Any]:
        return ChainMap(dict(self._locals), self.shell.user_ns)

    def _display(self, result: Result) -> None:
        if result is not self._on_screen:
            show(result, self._view(_PLAIN))

    def _forget_screen(self) -> None:
        self._on_screen = None

    @observe("warehouse")
    def _close_session(self, change: object) -> None:
        if session := self.__dict__.pop("session", None):
            session.close()
