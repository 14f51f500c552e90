"""`%%hive` and `%hive`, which the HiveQL kernel runs its cells through as well."""

from __future__ import annotations

from IPython.core.interactiveshell import InteractiveShell

from hive_magics.editing import assist_editing
from hive_magics.exercises import ExerciseMagics, give_bodies
from hive_magics.exploring import ExploreMagics
from hive_magics.history import keep_secrets_out
from hive_magics.magic import HiveMagics, show_bare_calls

__all__ = ["HiveMagics", "load_ipython_extension"]


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Loading again keeps the session."""
    if "HiveMagics" in shell.magics_manager.registry:
        return
    magics = HiveMagics(shell)
    shell.register_magics(magics)
    shell.register_magics(ExploreMagics(magics))
    shell.register_magics(ExerciseMagics(magics))
    shell.input_transformers_cleanup.append(give_bodies)
    shell.input_transformers_post.append(show_bare_calls)
    keep_secrets_out(shell.history_manager)
    assist_editing(shell, lambda: magics.session.environment)
