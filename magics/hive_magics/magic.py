"""The `%%hive` magic: parsing its options, running its HiveQL, and showing or returning the results."""

from __future__ import annotations

import atexit
import getpass
import re
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

from IPython.core import page
from IPython.core.error import StdinNotImplementedError, UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, line_cell_magic, magics_class, needs_local_scope, no_var_expand
from traitlets import Bool, CUnicode, Int, TraitError, Unicode, observe, validate

from hive_kernel import Result, Session
from hive_kernel.commands.plan_rows import TracedRow
from hive_kernel.commands.scripts import read_script
from hive_kernel.core.errors import ExecutionError, HiveError, did_you_mean
from hive_kernel.core.host import guarded
from hive_kernel.core.versions import Version
from hive_kernel.display import View, show
from hive_kernel.display.charts import MAX_ROWS
from hive_kernel.display.outputs import publish
from hive_kernel.display.plans import pair_plans
from hive_kernel.display.plans.focus import Opening
from hive_kernel.display.progress import Progress
from hive_kernel.display.versions import comparisons_output
from hive_kernel.session.completion import help_at
from hive_kernel.session.variables import frame_named, literal_named
from hive_magics.course import naming_prerequisites

# `-- ` with a space starts a comment.
_OPTION = re.compile(r"\s*(--?[a-z]+)(?![^\s=])")
_VALUE = re.compile(r"""[ \t=]+(?:"([^"]*)"|'([^']*)'|(\S+))""")
_TARGET = re.compile(r"\s*([^\W\d]\w*)\s*<<")
_OPTIONS_BELOW = re.compile(r"^[ \t]*%hive[ \t]+(--?[a-z].*)\s*\Z", re.MULTILINE)
_SHORT = {"-f": "--file", "-n": "--rows"}
_FLAGS = ("--page", "--show", "--versions", "--play", "--bare")
_WITH_VALUES = ("--file", "--rows", "--chart", "--step", "--find", "--trace", "--to", "--from")


@dataclass(frozen=True)
class Arguments:
    script: str = ""
    target: str | None = None
    file: str | None = None
    rows: int | None = None
    chart: str | None = None
    page: bool = False
    show: bool = False
    versions: bool = False
    opening: Opening | None = None
    translation: tuple[str, str] | None = None  # --to or --from, and the dialect
    bare: bool = False  # Nothing takes the magic's value.


def _parse_line(line: str) -> Arguments:
    given: dict[str, str] = {}
    position, target = 0, None
    while True:
        if target is None and (assignment := _TARGET.match(line, position)):
            target, position = assignment[1], assignment.end()
        elif option := _OPTION.match(line, position):
            name = _SHORT.get(option[1], option[1])
            given[name], position = _value_of(name, line, option.end())
        else:
            break
    rows, chart = given.get("--rows"), given.get("--chart")
    if rows is not None and not (rows.isdecimal() and len(rows) < 10 and int(rows)):
        raise UsageError(f"--rows takes a number from 1 up, and not {rows}.")
    if chart is not None and chart not in MAX_ROWS:
        raise UsageError(f"--chart takes {' or '.join(MAX_ROWS)}, and not {chart}.")
    if "--versions" in given and (target or given.keys() & {"--chart", "--page", "--show"}):
        raise UsageError("--versions shows three answers, so they cannot be kept, paged or drawn.")
    opening = Opening(given.get("--step"), given.get("--find"), given.get("--trace"), "--play" in given)
    if opening != Opening() and (target or "--versions" in given):
        raise UsageError("--step, --find, --trace and --play are for the plan viewer, and not for << or --versions.")
    if opening.play and opening != Opening(play=True):
        raise UsageError("--play opens the tab Play, and --step, --find and --trace the tab Rows. Choose one.")
    translation = next(((name, given[name].lower()) for name in ("--to", "--from") if name in given), None)
    if translation and (target or given.keys() - {translation[0], "--file", "--bare"}):
        raise UsageError(f"{translation[0]} translates and runs nothing, so it takes no other option but --file.")
    return Arguments(
        script=line[position:].strip(),
        target=target,
        file=given.get("--file"),
        rows=int(rows) if rows else None,
        chart=chart,
        page="--page" in given,
        show="--show" in given,
        versions="--versions" in given,
        opening=opening if opening != Opening() else None,
        translation=translation,
        bare="--bare" in given,
    )


def _value_of(name: str, line: str, position: int) -> tuple[str, int]:
    """An option's value, and where it ends."""
    if name in _FLAGS:
        return "", position
    if name not in _WITH_VALUES:
        hint = did_you_mean(name, _FLAGS + _WITH_VALUES) or "%%hive? lists the options."
        raise UsageError(f"There is no option {name}. {hint}")
    if not (value := _VALUE.match(line, position)):
        raise UsageError(f"{name} needs a value after it.")
    return "".join(value.groups("")), value.end()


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
    hive = CUnicode("2.3", help="The Hive whose answers are given: 2.3, 3.1 or 4.").tag(config=True)

    shell: Any  # IPython declares most of its parts as optional.

    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self._last: Result | None = None  # with rows
        self._on_screen: Result | None = None
        self._locals: Mapping[str, Any] = {}
        self.shell.configurables.append(self)
        self.shell.display_formatter.ipython_display_formatter.for_type(Result, self._display)
        self.shell.display_formatter.ipython_display_formatter.for_type(TracedRow, self._display_trace)
        self.shell.events.register("post_execute", self._forget_screen)

    @cached_property
    def session(self) -> Session:
        session = Session(self.warehouse, hive=self.hive)
        environment = session.environment
        environment.frames = lambda name: frame_named(
            name, session.frames if name in session.frames else self._variables()
        )
        environment.python_variables = self._variables
        environment.python_value = lambda name: literal_named(name, self._variables(), environment.settings.zone)
        session.router.ask_password = _ask_password
        atexit.register(session.close)
        return session

    @no_var_expand
    @needs_local_scope
    @line_cell_magic("hive")  # type: ignore[arg-type]
    def run_magic(self, line: str, cell: str | None = None, local_ns: Mapping[str, Any] | None = None) -> object:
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
            --versions               run as Hive 2.3, 3.1 and 4, write nothing, and show where they differ
            --to spark|trino|duckdb  translate the cell, run nothing, and say what may differ
            --from mysql             the same, into HiveQL
            --step NAME              open an EXPLAIN ANALYZE on the rows of a table or an operator
            --find VALUE             show only the rows there that have the value
            --trace VALUE            follow the first row that has the value
            --play                   open it on the tab that plays its shuffles

        In the HiveQL::

            FROM df                  a DataFrame, where no table has that name
            ${py:name}               a Python value as a literal; a list as 1, 2, 3
            ${samples}               the folder of the raw sample files
            !connect URL [USER]      run what follows on a HiveServer2, until !close

        The last result with rows is `_hive`. Try `SHOW TABLES IN samples`, Tab and Shift-Tab.
        `%config HiveMagics` lists the settings of the display.
        """
        self._locals = local_ns or {}
        try:
            # The magic's own line counts, so that an error's line is the cell's.
            return self._run_line(_parse_line(line)) if cell is None else self.run_cell(f"\n{cell}", line)
        finally:
            self._locals = {}

    def run_cell(self, cell: str, line: str = "") -> Result | None:
        """`line` follows `%%hive`. A last line such as `%hive --page`, which a footer invites, adds to its options."""
        if below := _OPTIONS_BELOW.search(cell):
            options = _parse_line(below[1])
            if not (options.script or options.file):
                cell, line = cell[: below.start()], f"{below[1]} {line}"
        arguments = _parse_line(line)
        return self.run(arguments.script + cell, arguments)

    def run(self, script: str, arguments: Arguments = _PLAIN) -> Result | None:
        """Run a cell. Its last result is given back for `_` and `Out`, and is not shown a second time."""
        if arguments.target:
            self._keep(script, arguments)
            return None
        view = self._view(arguments)
        if arguments.file and (arguments.versions or arguments.translation):
            script = f"{read_script(arguments.file)}\n;{script}"
        if arguments.translation:
            from hive_magics.translating import show_translation

            show_translation(script, *arguments.translation, self.session.environment)
            return None
        if arguments.versions:
            publish(comparisons_output(self.session.compare_versions(script), view.max_rows))
            return None
        self._on_screen = self._execute(script, arguments.file, lambda result: show(result, view))
        return self._on_screen

    def show_help(self, name: str) -> None:
        page.page(help_at(name, len(name), self.session.environment) or f"Nothing is named {name}.")

    def _run_line(self, arguments: Arguments) -> object:
        if not (arguments.script or arguments.file or arguments.translation):
            return self._recall(arguments)
        if arguments.target:
            self._keep(arguments.script, arguments)
        elif arguments.bare or arguments.versions or arguments.translation:
            self.run(arguments.script, arguments)
        else:
            rows = self._quietly(arguments.script, arguments)
            return rows.to_pandas() if rows else None
        return None

    def _recall(self, arguments: Arguments) -> Session | None:
        if replace(arguments, bare=False) == _PLAIN:
            return self.session
        if self._last is None:
            raise UsageError("No statement has given rows yet. First run the cell that has the query.")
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
            if arguments.show or arguments.chart or arguments.page or arguments.opening:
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
        self.session.router.on_vertices = progress.report_vertices
        try:
            with progress if hasattr(self.shell, "kernel") else nullcontext(), naming_prerequisites(self.session):
                results = chain.from_iterable(self.session.run(each, progress.report) for each in scripts)
                for result in pair_plans(results):
                    if result.columns:
                        self._last = self.shell.user_ns["_hive"] = result
                    receive(result)
        except KeyboardInterrupt as interrupt:
            hint = "The statements before this one have run, and none is left half done."
            if self.session.router.server:
                hint = " ".join([*getattr(interrupt, "__notes__", ()), "The statements before it have run."])
            raise ExecutionError("interrupted", hint=hint) from None
        return result

    def _view(self, arguments: Arguments) -> View:
        return View(arguments.rows or self.max_rows, arguments.page, arguments.chart, self.footer, arguments.opening)

    def _variables(self) -> Mapping[str, Any]:
        shared: dict[str, Any] = self.shell.user_ns
        return shared if self._locals is shared or not self._locals else {**shared, **self._locals}

    def _display(self, result: Result) -> None:
        if result is not self._on_screen:
            show(result, self._view(_PLAIN))

    def _display_trace(self, traced: TracedRow) -> None:
        show(traced.result, self._view(Arguments(opening=Opening(row=traced.start))))

    def _forget_screen(self) -> None:
        self._on_screen = None

    @validate("hive")
    def _name_version(self, proposal: Mapping[str, Any]) -> str:
        try:
            return Version.named(proposal["value"]).value
        except HiveError as error:
            raise TraitError(f"{error.message}. {error.hint}") from None

    @observe("hive")
    def _switch_version(self, change: Mapping[str, Any]) -> None:
        if "session" in vars(self):
            self.session.environment.settings.set_default_version(Version(change["new"]))

    @observe("warehouse")
    def _close_session(self, change: object) -> None:
        if session := self.__dict__.pop("session", None):
            session.close()
