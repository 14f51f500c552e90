"""The process that runs one client's session.

A process, since a statement is cancelled by interrupting the main thread, one that will not stop can be killed, and
the sandbox holds for a whole process. The warehouse is made to be shared by processes, and survives a kill.
"""

from __future__ import annotations

import _thread
import os
import signal
import threading
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from types import SimpleNamespace
from typing import NamedTuple

import pyarrow as pa

from hive_kernel.commands.dispatch import execute
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core import sandbox
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import ExecutionError, HiveError, ParseError
from hive_kernel.core.host import guarded, load_all_in
from hive_kernel.core.memory import within_memory
from hive_kernel.remote.protocol import State
from hive_kernel.remote.values import carried_values
from hive_kernel.serving.catalog import CALLS
from hive_kernel.serving.options import Options
from hive_kernel.serving.results import as_served, use_server_defaults
from hive_kernel.session import Session
from hive_kernel.sql.commands.session import SetValue
from hive_kernel.sql.quoting import backticked
from hive_kernel.sql.script import split_script

_SANDBOX_HINT = "The server's owner can allow more: hiveql serve --allow-folder FOLDER, or --no-sandbox."
_TABLE_NOT_FOUND = 10001

load_all_in("hive_kernel.commands")  # Once, in the process from which the workers are forked.


class Request(NamedTuple):
    method: str
    fields: SimpleNamespace


class Failure(NamedTuple):
    message: str
    sql_state: str = "08S01"
    code: int = 1
    is_in_compiling: bool = False

    @staticmethod
    def of(error: HiveError) -> Failure:
        if isinstance(error, ExecutionError):
            return Failure(f"Error while processing statement: {error}", code=error.code or 1)
        sql_state = "42S02" if error.code == _TABLE_NOT_FOUND else "42000"
        return Failure(f"Error while compiling statement: {error}", sql_state, error.code or 40000, True)


@dataclass
class Outcome:
    state: State = State.FINISHED
    failure: Failure | None = None
    names: Sequence[str] = ()
    types: Sequence[DataType] = ()
    values: Sequence[pa.Array] = ()
    log: list[str] = field(default_factory=list)

    @staticmethod
    def failed(failure: Failure) -> Outcome:
        return Outcome(State.ERROR, failure)

    @property
    def size(self) -> int:
        return sum(values.nbytes for values in self.values)


def run(options: Options, requests: Connection, cancellations: Connection) -> None:
    """Answer each request, until the server closes the pipe."""
    worker = _Worker(cancellations)
    with Session(options.warehouse, hive=options.hive) as session, suppress(EOFError, ConnectionError):
        use_server_defaults(session.environment.settings)
        if options.is_sandboxed:
            sandbox.enter([session.environment.warehouse.dfs, *options.allowed_folders], _SANDBOX_HINT)
        while True:
            requests.send(worker.answer(session, *requests.recv()))


class _Worker:
    """Requests are numbered, so that a cancellation that comes late does not stop the next one."""

    def __init__(self, cancellations: Connection) -> None:
        self._running: int | None = None
        self._cancelled = -1
        signal.signal(signal.SIGINT, self._stop_if_cancelled)  # Ctrl-C at the terminal is for the server to handle.
        threading.Thread(target=self._listen, args=[cancellations], daemon=True).start()

    def answer(self, session: Session, number: int, request: Request, room: int) -> Outcome:
        try:
            return self._run(session, number, request, room)
        except KeyboardInterrupt:
            return Outcome(State.CANCELED)
        except HiveError as error:
            return Outcome.failed(Failure.of(error))
        except Exception as error:
            traceback.print_exc()
            return Outcome.failed(
                Failure(f"A bug in HiveQL Notebook: {type(error).__name__}. The server printed more.")
            )

    @guarded  # After a commit no interrupt is taken, so a write that is called cancelled has changed nothing.
    def _run(self, session: Session, number: int, request: Request, room: int) -> Outcome:
        try:
            self._running = number
            self._stop_if_cancelled()
            return _outcome(_result(session, *request), room)
        finally:
            self._running = None

    def _stop_if_cancelled(self, *_: object) -> None:
        if self._running == self._cancelled:
            self._running = None
            raise KeyboardInterrupt

    def _listen(self, cancellations: Connection) -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                self._cancelled = cancellations.recv()
                _thread.interrupt_main()
        os._exit(1)  # The server has died.


def _result(session: Session, method: str, fields: SimpleNamespace) -> Result:
    if method == "OpenSession":
        return _configure(session, fields.configuration or {})
    if method in CALLS:
        return CALLS[method].answer(session.environment, fields)
    if len(list(split_script(statement := fields.statement or ""))) != 1:
        raise ParseError("HiveServer2 takes one statement at a time", hint="Have your tool run the text as a script.")
    with _overlaid(session.environment, fields.confOverlay or {}):
        return as_served(session.sql(statement), session.environment.settings)


def _configure(session: Session, configuration: Mapping[str, str]) -> Result:
    for name, value in configuration.items():
        if name != "use:database":
            _assign(session.environment, name.removeprefix("set:"), value)
    return session.sql(f"USE {backticked(configuration.get('use:database') or 'default')}")


@contextmanager
def _overlaid(environment: Environment, overlay: Mapping[str, str]) -> Iterator[None]:
    """Settings for one statement."""
    settings = environment.settings
    before = {name: settings.changed.get(name) for name in map(settings.current_name, overlay)}
    try:
        for name, value in overlay.items():
            _assign(environment, f"hiveconf:{name}", value)
        yield
    finally:
        for name, earlier in before.items():
            if earlier is None:
                settings.reset(name)
            else:
                settings.set(name, earlier)


def _assign(environment: Environment, name: str, value: str) -> None:
    execute(SetValue(name, value), environment, environment.new_context())


@within_memory()
def _outcome(result: Result, room: int) -> Outcome:
    log = [f"INFO  : {result.summary}"] if result.summary else []
    log += [f"WARN  : {line}" for notice in result.notices for line in str(notice).splitlines()]
    types, values = [column.type for column in result.columns], list(map(carried_values, result.columns))
    outcome = Outcome(names=result.names, types=types, values=values, log=log)
    if outcome.size > room:
        raise ExecutionError(
            f"The result takes {outcome.size:,} bytes, and the session has room for {room:,}",
            hint="Ask for fewer rows or columns, or close the session's other results.",
        )
    return outcome
