"""Tab and Shift-Tab inside `%%hive` and `%hive`, in a Python notebook."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from IPython.core.completer import CompletionContext, SimpleCompletion, SimpleMatcherResult, context_matcher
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
    def matcher(context: CompletionContext) -> SimpleMatcherResult:
        earlier_lines = context.full_text.split("\n")[: context.cursor_line]
        cursor = sum(len(line) + 1 for line in earlier_lines) + context.cursor_position
        if found := script_at(context.full_text, cursor):
            start, candidates = complete(*found, environment_for(context.full_text, environment()))
        elif explorer := _EXPLORER.search(context.full_text, 0, cursor):
            from hive_magics.exploring import complete_explorer

            found = (text := explorer[1] or explorer[2] or ""), len(text)
            start, candidates = complete_explorer(text, environment())
        else:
            return {"completions": []}
        # IPython replaces its own idea of the word, which takes in any `alias.` before it.
        kept = context.token[: max(0, len(context.token) - (found[1] - start))]
        completions = [SimpleCompletion(kept + each.text, type=each.kind) for each in candidates]
        return {"completions": completions, "suppress": True, "ordered": True}

    shell.Completer.custom_matchers.append(context_matcher(identifier="hive", priority=100)(matcher))

    def inspect(inspect_python: Callable[..., Any], code: str, cursor_pos: int, *arguments: Any, **options: Any) -> Any:
        if not (found := script_at(code, cursor_pos)):
            return inspect_python(code, cursor_pos, *arguments, **options)
        return inspection_reply(help_at(*found, environment_for(code, environment())))

    if kernel := getattr(shell, "kernel", None):
        wrap_method(kernel, "do_inspect", inspect)  # IPython's own hook is told only a name.
