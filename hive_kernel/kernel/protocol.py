"""The kernel's answers to Jupyter's requests."""

from __future__ import annotations

from importlib.metadata import version
from typing import Any

from ipykernel.ipkernel import IPythonKernel
from traitlets import Type

from hive_kernel import load_ipython_extension
from hive_kernel.completion import complete, environment_for, help_at, inspection_reply, is_finished
from hive_kernel.kernel.cells import asked_about, is_python, parses_as_python, without_header, without_magics
from hive_kernel.kernel.shell import HiveShell
from hive_kernel.session import Session


class HiveKernel(IPythonKernel):
    """IPython's kernel underneath, for its magics and its widgets."""

    implementation = "hiveql-notebook"
    implementation_version = version("hiveql-notebook")
    # Neither JupyterLab nor Pygments knows Hive, so these name the nearest SQL that they do know.
    language_info = {  # noqa: RUF012
        "name": "sql",
        "version": "2.3.9",
        "mimetype": "text/x-sql",
        "file_extension": ".hql",
        "codemirror_mode": "mysql",
        "pygments_lexer": "mysql",
    }
    banner = "HiveQL Notebook. End a statement with a semicolon. %%hive? gives help."
    shell_class = Type(HiveShell)
    shell: HiveShell

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        load_ipython_extension(self.shell)

    @property
    def hive(self) -> Session:
        session: Session = self.shell.magics_manager.registry["HiveMagics"].session
        return session

    async def do_execute(
        self, code: str, silent: bool, store_history: bool = True, *arguments: Any, **options: Any
    ) -> Any:
        # Editors such as VS Code send Python of their own, which they keep out of the history.
        is_probe = (silent or not store_history) and parses_as_python(code)
        self.shell.speaks_python = is_probe or is_python(code)
        return await super().do_execute(code, silent, store_history, *arguments, **options)

    def do_complete(self, code: str, cursor_pos: int | None) -> Any:
        cursor = len(code) if cursor_pos is None else cursor_pos
        if _is_for_ipython(code, cursor):
            return super().do_complete(without_header(code), cursor)
        start, candidates = complete(without_magics(code), cursor, environment_for(code, self.hive.environment))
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
            return super().do_inspect(without_header(code), cursor_pos, detail_level, omit_sections)
        return inspection_reply(help_at(without_magics(code), cursor_pos, environment_for(code, self.hive.environment)))

    def do_history(self, *arguments: Any, **options: Any) -> Any:
        """IPython gives this session its number in a tail or a search, but calls it 0 in a range."""
        reply = super().do_history(*arguments, **options)
        assert self.shell.history_manager
        current = self.shell.history_manager.session_number
        return {**reply, "history": [(session or current, *entry) for session, *entry in reply["history"]]}

    def do_is_complete(self, code: str) -> Any:
        if code.lstrip().startswith("%"):
            return super().do_is_complete(code)
        if asked_about(code) or is_finished(code):
            return {"status": "complete"}
        return {"status": "incomplete", "indent": ""}


def _is_for_ipython(code: str, cursor: int) -> bool:
    """Python, or the line of a magic. IPython passes those of `%hive` back to HiveQL."""
    is_explorer = code.lstrip().startswith("%%explore")
    return is_python(code) or is_explorer or code[:cursor].rpartition("\n")[2].startswith("%")
