"""`%%hive` and `%hive`, which the HiveQL kernel runs its cells through as well."""

from __future__ import annotations

from collections.abc import Callable

from IPython.core.interactiveshell import InteractiveShell

from hive_kernel.core.host import mark_bare_calls, wrap_method
from hive_kernel.core.settings.secrets import LEFT_OUT, may_hold_secret
from hive_kernel.session.cells import without_leading_comments
from hive_magics.course import keep_bookmark
from hive_magics.editing import assist_editing
from hive_magics.exercises import ExerciseMagics, give_bodies
from hive_magics.exploring import ExploreMagics
from hive_magics.importing import ImportMagics
from hive_magics.magic import HiveMagics
from hive_magics.samples import SampleMagics

__all__ = ["HiveMagics", "load_ipython_extension"]


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Loading again keeps the session."""
    if "HiveMagics" in shell.magics_manager.registry:
        return
    magics = HiveMagics(shell)
    shell.register_magics(magics)
    shell.register_magics(ExploreMagics(magics))
    shell.register_magics(ExerciseMagics(magics))
    shell.register_magics(ImportMagics(magics))
    shell.register_magics(SampleMagics(magics))
    shell.input_transformers_cleanup.insert(0, _drop_leading_comments)
    shell.input_transformers_cleanup.append(give_bodies)
    shell.input_transformers_post.append(mark_bare_calls)
    wrap_method(shell.history_manager, "store_inputs", _store_without_secrets)
    keep_bookmark(shell)
    assist_editing(shell, lambda: magics.session.environment)


def _drop_leading_comments(lines: list[str]) -> list[str]:
    """IPython takes a cell magic only from the first line that is not blank."""
    return without_leading_comments("".join(lines)).splitlines(keepends=True)


def _store_without_secrets(
    store: Callable[..., None], line_num: int, source: str, source_raw: str | None = None
) -> None:
    """IPython's history is a file that outlasts the notebook."""
    if may_hold_secret(source_raw or source):
        source = source_raw = f"# {LEFT_OUT}"  # A line stays, since In[n] goes by position.
    store(line_num, source, source_raw)
