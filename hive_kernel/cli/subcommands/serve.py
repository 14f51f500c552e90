"""Serve the warehouse to Beeline, database tools and other clients of HiveServer2."""

from __future__ import annotations

import argparse
import os
import secrets
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import ip_address
from pathlib import Path

from hive_kernel.core.errors import ExecutionError, UnsupportedError
from hive_kernel.remote.address import PASSWORD_VARIABLE
from hive_kernel.serving.options import Options
from hive_kernel.session.locating import default_warehouse


def main(arguments: Sequence[str]) -> int:
    options = _parse_options(arguments)
    if not find_spec("thrift"):
        hint = "The cluster extra brings it, and so does: pip install thrift"
        raise UnsupportedError("Serving needs Thrift, which is not installed", hint=hint)
    from hive_kernel.serving.listener import Listener

    try:
        listener = Listener(options)
    except OSError as error:
        message = f"Could not listen on port {options.port} of {options.host}: {error.strerror}"
        raise ExecutionError(message, hint="--port 0 takes any port that is free.") from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, suppress(KeyboardInterrupt):
        _announce(options, listener.server_address[1])
        listener.serve_forever()
    return 0


def _announce(options: Options, port: int) -> None:
    """Only the URL goes to standard output, for a script to read. A password that the owner chose is not shown."""
    address = ip_address(options.host)
    host = "localhost" if address.is_unspecified else f"[{address}]" if address.version == 6 else address
    is_generated = options.password and PASSWORD_VARIABLE not in os.environ
    login = f";user=hive;password={options.password}" if is_generated else ""
    remarks = [f"Serving {options.warehouse} as Hive {options.hive}. Ctrl-C stops it."]
    if options.password is None:
        remarks.append("There is no password: every user and program on this computer can connect.")
    elif not is_generated:
        remarks.append(f"Log in with any name, and the password that is in {PASSWORD_VARIABLE}.")
    if not address.is_loopback:
        remarks.append("Other computers can connect, and nothing is encrypted, not even the password.")
    if not options.is_sandboxed:
        remarks.append("There is no sandbox: a client can run any program and use any file, as you.")
    print(*remarks, sep="\n", file=sys.stderr, flush=True)
    print(f"jdbc:hive2://{host}:{port}/default{login}", flush=True)


def _parse_options(arguments: Sequence[str]) -> Options:
    parser = argparse.ArgumentParser(prog="hiveql serve", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--port", type=int, default=Options.port, help="%(default)s by default; 0 takes one that is free")
    add("--host", type=ip_address, default=Options.host, metavar="ADDRESS", help="%(default)s by default")
    add("--warehouse", metavar="FOLDER", help="by default the nearest hive-warehouse")
    add("--hive", default=Options.hive, metavar="VERSION", help="answer as this Hive: 2.3 (the default), 3.1 or 4")
    add("--no-password", action="store_true", help="let in every user of this computer")
    add("--allow-folder", type=Path, action="append", default=[], metavar="FOLDER", help="let clients use its files")
    add("--no-sandbox", action="store_true", help="let clients run programs and Python, and use any file")
    add("--max-sessions", type=int, default=Options.max_sessions, metavar="N", help="%(default)s by default")
    add("--idle-minutes", type=float, default=Options.idle_seconds / 60, metavar="N", help="end a session after this")
    given = parser.parse_args(arguments)
    password = os.environ.get(PASSWORD_VARIABLE, secrets.token_hex(16))
    for is_wrong, complaint in [
        (not 0 <= given.port < 2**16, "--port takes 0 to 65535"),
        (given.max_sessions < 1, "--max-sessions takes 1 or more"),
        (not 0 < given.idle_minutes <= 10**6, "--idle-minutes takes a number above 0, up to a million"),
        (given.no_password and not given.host.is_loopback, "--no-password would let in other computers"),
        (not (password or given.no_password), f"{PASSWORD_VARIABLE} is empty"),
        *((not folder.is_dir(), f"{folder} is not a folder") for folder in given.allow_folder),
    ]:
        if is_wrong:
            parser.error(complaint)
    return Options(
        warehouse=Path(given.warehouse or default_warehouse()).expanduser().resolve(),
        hive=given.hive,
        host=str(given.host),
        port=given.port,
        password=None if given.no_password else password,
        is_sandboxed=not given.no_sandbox,
        allowed_folders=tuple(given.allow_folder),
        max_sessions=given.max_sessions,
        idle_seconds=60 * given.idle_minutes,
    )
