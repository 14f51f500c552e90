"""The Jupyter kernels: an IPython kernel that runs each cell as HiveQL, unless it is marked as Python."""

from __future__ import annotations

import ast
import re
from importlib.metadata import version
from typing import Any

from ipykernel.ipkernel import IPythonKernel
from ipykernel.zmqshell import ZMQInteractiveShell
from traitlets import Type

from hive_kernel import load_ipython_extension
from hive_kernel.core.versions import Version
from hive_kernel.session import Session
from hive_kernel.session.cells import without_leading_comments
from hive_kernel.session.completion import complete, environment_for, help_at, inspection_reply, is_finished

_MAGICS = "get_ipython().magics_manager.registry['HiveMagics']"

_PYTHON_HEADER = re.compile(r"\s*%%python3?[ \t]*(?=\r?\n|\Z)")
_LINE_MAGICS = re.compile(r"(?:(?:\s*+(?:--|#)[^\n]*+)*+\s*+%(?!%)[^\n]*)*")  # with any comments above each
_QUESTION = re.compile(r"\s*([\w.]+)\?\??\s*")


class HiveShell(ZMQInteractiveShell):
    """Hands a cell to the `%%hive` magic, unless it is told that the cell is Python."""

    # For the whole of a request, since magics such as %time send their code through here too.
    speaks_python = False

    def transform_cell(self, raw_cell: str) -> str:
        if self.speaks_python or _is_python(raw_cell):
            return str(super().transform_cell(_without_header(raw_cell)))
        if name := _asked_about(raw_cell):
            return f"{_MAGICS}.show_help({name!r})\n"
        magics, script = _split_cell(raw_cell)
        python = super().transform_cell(magics) if magics else ""
        if script.strip():
            python += f"{_MAGICS}.run_cell({script!r})\n"
        return python


class HiveKernel(IPythonKernel):
    """IPython's kernel underneath, for its magics and its widgets."""

    implementation = "hiveql-notebook"
    implementation_version = version("hiveql-notebook")
    # JupyterLab tries the mode's name, which our extension adds, and then its MIME type. MySQL is nearest to Hive.
    language_info = {  # noqa: RUF012
        "name": "sql",
        "mimetype": "text/x-sql",
        "file_extension": ".hql",
        "codemirror_mode": {"name": "hiveql", "mime": "text/x-mysql"},
        "pygments_lexer": "mysql",
    }
    shell_class = Type(HiveShell)
    shell: HiveShell

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        load_ipython_extension(self.shell)
        release = Version(self.shell.magics_manager.registry["HiveMagics"].hive).release
        self.language_info = {**self.language_info, "version": release}
        self._banner = f"HiveQL Notebook, as Hive {release}. End a statement with a semicolon. %%hive? gives help."

    @property
    def banner(self) -> str:  # type: ignore[override]  # IPython's kernel has no setter either.
        return self._banner

    @property
    def hive(self) -> Session:
        session: Session = self.shell.magics_manager.registry["HiveMagics"].session
        return session

    async def do_execute(
        self, code: str, silent: bool, store_history: bool = True, *arguments: Any, **options: Any
    ) -> Any:
        # Editors such as VS Code send Python of their own, which they keep out of the history.
        is_probe = (silent or not store_history) and _parses_as_python(code)
        self.shell.speaks_python = is_probe or _is_python(code)
        return await super().do_execute(code, silent, store_history, *arguments, **options)

    def do_complete(self, code: str, cursor_pos: int | None) -> Any:
        cursor = len(code) if cursor_pos is None else cursor_pos
        if _is_for_ipython(code, cursor):
            return super().do_complete(_without_header(code), cursor)
        start, candidates = complete(_without_magics(code), cursor, environment_for(code, self.hive.environment))
        details = [
            {"start": start, "end": cursor, "text": text, "type": kind, "signature": detail}
            for text, kind, detail in candidates
        ]
        return {
            "status": "ok",
            "matches": [candidate.text for candidate in candidates],
            "cursor_start": start,
            "cursor_end": cursor,
            "metadata": {"_jupyter_types_experimental": details},
        }

    def do_inspect(self, code: str, cursor_pos: int, detail_level: int = 0, omit_sections: Any = ()) -> Any:
        if _is_for_ipython(code, cursor_pos):
            return super().do_inspect(_without_header(code), cursor_pos, detail_level, omit_sections)
        return inspection_reply(
            help_at(_without_magics(code), cursor_pos, environment_for(code, self.hive.environment))
        )

    def do_history(self, *arguments: Any, **options: Any) -> Any:
        """IPython gives this session its number in a tail or a search, but calls it 0 in a range."""
        reply = super().do_history(*arguments, **options)
        assert self.shell.history_manager
        current = self.shell.history_manager.session_number
        return {**reply, "history": [(session or current, *entry) for session, *entry in reply["history"]]}

    def do_is_complete(self, code: str) -> Any:
        if code.lstrip().startswith("%"):
            return super().do_is_complete(code)
        if _asked_about(code) or is_finished(code):
            return {"status": "complete"}
        return {"status": "incomplete", "indent": ""}


def _is_for_ipython(code: str, cursor: int) -> bool:
    """Python, or the line of a magic. IPython passes those of `%hive` back to HiveQL."""
    is_explorer = code.lstrip().startswith("%%explore")
    return _is_python(code) or is_explorer or code[:cursor].rpartition("\n")[2].startswith("%")


# Which language a cell is in.


def _is_python(cell: str) -> bool:
    return bool(_PYTHON_HEADER.match(cell))


def _without_header(cell: str) -> str:
    """A `%%python` cell with a comment for that word, so that every position stays as it was."""
    return cell.replace("%%", "##", 1) if _is_python(cell) else cell


def _without_magics(cell: str) -> str:
    """A cell with spaces for its lines of magics."""
    return re.sub(r"(?m)^%.*", lambda line: " " * len(line[0]), cell)


def _parses_as_python(cell: str) -> bool:
    try:
        ast.parse(cell)
    except (SyntaxError, ValueError):
        return False
    return True


def _asked_about(cell: str) -> str | None:
    """The name in a cell such as `lpad?`."""
    question = _QUESTION.fullmatch(cell)
    return question[1] if question else None


def _split_cell(cell: str) -> tuple[str, str]:
    """The magics at the top, for IPython, and the HiveQL under them, on the lines where it stands."""
    if without_leading_comments(cell).lstrip().startswith("%%"):
        return cell, ""
    magics = _LINE_MAGICS.match(cell)
    assert magics is not None
    return re.sub(r"(?m)^[ \t]*(?:--|#).*", "", magics[0]), "\n" * magics[0].count("\n") + cell[magics.end() :]
