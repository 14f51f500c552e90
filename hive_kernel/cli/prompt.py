"""The `hive>` prompt."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from hive_kernel.cli.console import QUIT, Console
from hive_kernel.commands.environment import Environment
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings.secrets import may_hold_secret
from hive_kernel.session.completion import complete, help_at, is_finished

_HISTORY_FILE = "~/.hiveql_history"
_GREETING = "End a statement with a semicolon. Tab completes, name? gives help, and Ctrl-D leaves."


def run_prompt(console: Console) -> None:
    """Run what is typed, until Ctrl-D or `quit`. An error or Ctrl-C ends only its own statement."""
    environment = console.environment
    prompt = PromptSession[str](
        lambda: f"{_prompt_text(environment)}> ",
        multiline=True,
        prompt_continuation=lambda width, *_: "> ".rjust(width),
        key_bindings=_keys(),
        history=_History(os.path.expanduser(_HISTORY_FILE)),  # noqa: PTH111 - Path.home() may raise
        completer=_Completer(environment),
        complete_while_typing=False,
        output=create_output(sys.stderr),  # Standard output may be a file, and takes only rows.
    )
    if not console.printer.silent:
        console.printer.say(_GREETING)
    while True:
        try:
            typed = prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        _answer(typed, console)


def _answer(typed: str, console: Console) -> None:
    try:
        if name := _asked_about(typed):
            console.printer.say(help_at(name, len(name), console.environment) or "Nothing has that name.")
        else:
            console.run(typed)
    except HiveError as error:
        console.printer.say(error)
    except KeyboardInterrupt as interrupt:
        console.printer.say("\n".join(["Interrupted", *getattr(interrupt, "__notes__", ())]))


def _asked_about(typed: str) -> str | None:
    name = typed.strip().removesuffix("?")
    return name if name != typed.strip() and name.replace(".", "_").isidentifier() else None


def _prompt_text(environment: Environment) -> str:
    settings = environment.settings
    name = settings.get("hive.cli.prompt") or ""
    if server := environment.server:  # It must never be in doubt where a DROP will land.
        return f"{name} ({server}/{server.database})"
    return f"{name} ({environment.database})" if settings.flag("hive.cli.print.current.db") else name


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter")
    def run_or_continue(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif is_finished(buffer.text) or QUIT.fullmatch(buffer.text.strip()) or _asked_about(buffer.text):
            buffer.validate_and_handle()
        else:
            buffer.newline(copy_margin=False)

    return keys


class _Completer(Completer):
    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        cursor = document.cursor_position
        start, candidates = complete(document.text, cursor, self._environment)
        return (Completion(text, start - cursor, display_meta=detail or kind) for text, kind, detail in candidates)


class _History(FileHistory):
    """Readable by its owner alone, and without any line that may hold a password."""

    def store_string(self, string: str) -> None:
        if not may_hold_secret(string):
            with suppress(OSError):  # A home folder that cannot be written costs only the history.
                Path(str(self.filename)).touch(0o600)
                super().store_string(string)
