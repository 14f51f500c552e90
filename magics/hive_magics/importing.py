"""`%import_file`, and Tab after it."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser
from dataclasses import fields
from typing import Any, NoReturn

from IPython.core.error import TryNext, UsageError
from IPython.core.magic import Magics, line_magic, magics_class, no_var_expand

from hive_kernel.display import View, show
from hive_kernel.display import imports as imports  # It registers the display.
from hive_kernel.session.importing.options import Options, add_arguments
from hive_magics.magic import HiveMagics


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. A path with spaces goes in quotes, and %import_file? lists the options.")


_PARSER = _Parser(prog="%import_file", usage="%%import_file FILE [OPTIONS]", add_help=False, allow_abbrev=False)
add_arguments(_PARSER)


def _complete_option(shell: object, event: Any) -> list[str]:
    """IPython itself completes the path."""
    if not event.symbol.startswith("-"):
        raise TryNext
    return [f"--{option.name}" for option in fields(Options)]


@magics_class
class ImportMagics(Magics):
    def __init__(self, hive: HiveMagics) -> None:
        super().__init__(hive.shell)
        self._hive = hive
        hive.shell.set_hook("complete_command", _complete_option, str_key="%import_file")

    @no_var_expand
    @line_magic
    def import_file(self, line: str) -> None:
        words = shlex.shlex(line, posix=True)
        words.whitespace_split, words.commenters, words.escape = True, "", ""  # A backslash is part of a path.
        try:
            arguments = list(words)
        except ValueError:
            raise UsageError("A quote is never closed.") from None
        show(self._hive.session.import_file(**vars(_PARSER.parse_args(arguments))), View())

    import_file.__doc__ = (
        f"Make a typed table from a file, and show the HiveQL that does it.\n\n{_PARSER.format_help()}"
    )
