"""Tab and Shift-Tab inside `%%hive` and `%hive`, in a Python notebook."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Any

from IPython.core.completer import Completion
from IPython.core.interactiveshell import InteractiveShell

from hive_kernel.commands.environment import Environment
from hive_kernel.core.host import wrap_method
from hive_kernel.session.cells import without_leading_comments
from hive_kernel.session.completion import complete, environment_for, help_at, inspection_reply

_CELL_MAGIC = re.compile(r"\s*%%(?:hive\s|exercise .*\n)")
_LINE_MAGIC = re.compile(r"\s*(?:\w+\s*=\s*)?%hive\s")
_EXPLORER = re.compile(r"\A\s*%%explore\s((?s:.*))|^ *%explore (.*)\Z", re.MULTILINE)


def script_at(cell: str, cursor: int) -> tuple[str, int] | None:
    """The HiveQL that the cursor is in, and the cursor's place in that."""
    if magic := _CELL_MAGIC.match(without_leading_comments(cell), 0, cursor):
        return cell[magic.end() :], cursor - magic.end()
    if magic := _LINE_MAGIC.match(cell, cell.rfind("\n", 0, cursor) + 1, cursor):
        return cell[magic.end() :].partition("\n")[0], cursor - magic.end()
    return None


def assist_editing(shell: InteractiveShell, environment: Callable[[], Environment]) -> None:
    def completions(
        complete_python: Callable[..., Iterable[Completion]], text: str, offset: int
    ) -> Iterable[Completion]:
        if found := script_at(text, offset):
            start, candidates = complete(*found, environment_for(text, environment()))
        elif explorer := _EXPLORER.search(text, 0, offset):
            from hive_magics.exploring import complete_explorer

            found = (line := explorer[1] or explorer[2] or ""), len(line)
            start, candidates = complete_explorer(line, environment())
        else:
            return complete_python(text, offset)
        start += offset - found[1]
        return (Completion(start, offset, each.text, type=each.kind, signature=each.detail) for each in candidates)

    wrap_method(shell.Completer, "completions", completions)  # Before IPython 8.6, a matcher is told only one line.

    def inspect(inspect_python: Callable[..., Any], code: str, cursor_pos: int, *arguments: Any, **options: Any) -> Any:
        if not (found := script_at(code, cursor_pos)):
            return inspect_python(code, cursor_pos, *arguments, **options)
        return inspection_reply(help_at(*found, environment_for(code, environment())))

    if kernel := getattr(shell, "kernel", None):
        wrap_method(kernel, "do_inspect", inspect)  # IPython's own hook is told only a name.
