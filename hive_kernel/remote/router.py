"""Which statements go to a server, and the commands that open, use and close the connection."""

from __future__ import annotations

import getpass
import os
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core import sandbox
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError, ParseError, UnsupportedError
from hive_kernel.core.notices import Notice
from hive_kernel.remote.address import PASSWORD_HINT, PASSWORD_VARIABLE, Address, parse_url
from hive_kernel.remote.plans import is_pasted_plan, read_plan
from hive_kernel.remote.uploading import upload
from hive_kernel.sql.commands import parse_raw_statement
from hive_kernel.sql.commands.session import Dfs
from hive_kernel.sql.cursor import Cursor

if TYPE_CHECKING:
    from hive_kernel.remote.operation import OnVertices
    from hive_kernel.remote.server import Server

CONNECTION_COMMAND = re.compile(r"!\s*(connect|close|upload)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
# What concerns this end of the connection: files, the shell, variables, and the client's own settings.
_FOR_THE_CLIENT = re.compile(
    r"!|source\s|(?:re)?set\s+(?:hivevar:|env:|hive_kernel\.|hive\.cli\.|hive\.session\.silent)", re.IGNORECASE
)
_EXPLAIN = re.compile(r"explain\s", re.IGNORECASE)


def _ask_at_terminal(prompt: str) -> str | None:
    return getpass.getpass(prompt) if sys.stdin and sys.stdin.isatty() else None


class Router:
    """Sees each statement first. While `server` is set, even if its connection is lost, no query runs locally."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self.server: Server | None = None
        # Gives None where there is nobody to ask.
        self.ask_password: Callable[[str], str | None] = _ask_at_terminal
        # Takes a query's rows as they arrive, all of them, in place of the result.
        self.on_page: Callable[[Result], None] | None = None
        # Told of a running Tez job's vertices, and of none when it has ended.
        self.on_vertices: OnVertices = None
        # Whether columns are left as the server has them: named `staff.name`, and with nested values as text.
        self.as_sent = False

    def __call__(self, text: str, context: Context) -> Result | None:
        """A statement's result, or None where it is for the local warehouse."""
        if command := CONNECTION_COMMAND.fullmatch(text):
            handler = {"connect": self._connect, "close": self._close, "upload": self._upload}
            return handler[command[1].lower()](command[2] or "", context)
        if is_pasted_plan(text):
            return read_plan(text)
        if self.server is None:
            return None
        if _FOR_THE_CLIENT.match(text):
            if isinstance(parse_raw_statement(text), Dfs):
                hint = "dfs -ls /; runs on the server. !close returns to the local warehouse."
                raise HiveError("That command would act on the local warehouse's files", hint=hint)
            return None
        result = self.server.run(text, context, self.on_page, self.on_vertices)
        return _as_plan(result) if _EXPLAIN.match(text) else result

    def connect(self, url: str, user: str | None = None, password: str | None = None) -> Result:
        """Any earlier connection is kept until the new one stands."""
        sandbox.forbid("connecting to another server")
        if self._environment.warehouse.confined_to:
            raise UnsupportedError("An exercise or a graded notebook cannot connect to a server")
        address = parse_url(url)
        if not (find_spec("thrift") and find_spec("puresasl")):
            hint = "The cluster extra brings them, and so does: pip install thrift pure-sasl"
            raise UnsupportedError("Connecting to a server needs Thrift and SASL, which are not installed", hint=hint)
        from hive_kernel.remote.server import Server

        address = replace(address, user=user or address.user)
        password = password or self._password_for(address)
        server = Server(address, password, as_sent=self.as_sent)
        self.close()
        self.server = self._environment.server = server
        self._environment.variables |= {f"hivevar:{name}": value for name, value in address.variables.items()}
        summary = f"Connected to {server.product} at {address}, in the database {server.database}"
        return Result(summary=summary, notices=_security_notices(address, password))

    def close(self) -> None:
        if server := self.server:
            self.server = self._environment.server = None
            server.close()

    def _password_for(self, address: Address) -> str | None:
        """Only a named user has one, so that it is not handed to every server that one tries."""
        if not address.user or address.mechanism != "PLAIN":
            return None
        if PASSWORD_VARIABLE in os.environ:
            return os.environ[PASSWORD_VARIABLE]
        try:
            return self.ask_password(f"Password for {address.user} at {address}: ")
        except EOFError:
            raise HiveError("No password was given", hint="Press Enter if the server needs none.") from None

    def _connect(self, arguments: str, context: Context) -> Result:
        words = [word.strip("'\"") for word in arguments.split()]
        if not words:
            raise ParseError("!connect needs a URL", hint="!connect jdbc:hive2://host:10000/database [user]")
        if any(words[2:]):
            raise HiveError("!connect takes no password, which would be saved with it", hint=PASSWORD_HINT)
        return self.connect(*words[:2])

    def _close(self, arguments: str, context: Context) -> Result:
        if arguments:
            raise ParseError("!close takes nothing after it")
        closed = f"Closed the connection to {self.server.address}" if self.server else "No connection is open"
        self.close()
        return Result(summary=f"{closed}; statements run on the local warehouse")

    def _upload(self, arguments: str, context: Context) -> Result:
        try:
            cursor = Cursor(arguments)
            source = cursor.table_name()
            target = cursor.finished(cursor.table_name() if cursor.accept("TO") else source)
        except ParseError:
            raise ParseError("!upload takes a table's name", hint="!upload samples.staff [TO my.staff]") from None
        if self.server is None:
            raise HiveError("!upload needs a server", hint="!connect jdbc:hive2://host:10000/database")
        try:
            return upload(source, target, self.server, self._environment, context)
        except HiveError as error:
            error.span = None  # It points into a query of our own.
            raise


def _as_plan(result: Result) -> Result:
    """Spark gives a whole plan as one value, where Hive gives a row for each line."""
    try:
        plan = read_plan(result.to_text())
    except ParseError:
        return result
    plan.statistics = result.statistics
    return plan


def _security_notices(address: Address, password: str | None) -> list[Notice]:
    if address.encrypted and not address.verified:
        return [Notice("The server's certificate was not checked, so anyone on the way could pose as it.")]
    if password and not address.encrypted:
        return [Notice("The password was sent unencrypted. If the server offers TLS, add ;ssl=true to the URL.")]
    return []
