"""What a notebook does for a learner of the course, beyond its exercises."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell

from hive_kernel import HiveError, Session


@contextmanager
def naming_prerequisites(session: Session) -> Iterator[None]:
    """An error of a lesson's cell that was run too early says what to run first."""
    try:
        yield
    except HiveError as error:
        from hive_kernel.classroom.prerequisites import what_to_run_first

        error.hint = what_to_run_first(error, session.environment.database) or error.hint
        raise


def keep_bookmark(shell: InteractiveShell) -> None:
    """`start.py` names a file, to learn from it the notebook in which a cell last ran. Jupyter names the notebook."""
    bookmark, notebook = os.environ.get("HIVE_KERNEL_BOOKMARK"), os.environ.get("JPY_SESSION_NAME")
    if not (bookmark and notebook):
        return

    def write(_: object) -> None:
        with suppress(OSError):  # A lost bookmark must not fail a cell.
            Path(bookmark).write_bytes(os.fsencode(notebook))

    shell.events.register("pre_run_cell", write)
