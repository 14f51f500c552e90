"""`%reset_samples`."""

from __future__ import annotations

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_magic, magics_class, no_var_expand

from hive_kernel import Result
from hive_kernel.display import View, show
from hive_magics.magic import HiveMagics


@magics_class
class SampleMagics(Magics):
    def __init__(self, hive: HiveMagics) -> None:
        super().__init__(hive.shell)
        self._hive = hive

    @no_var_expand
    @line_magic
    def reset_samples(self, line: str) -> None:
        """Put back the sample tables and raw files. Your own tables stay, and what is replaced goes to the trash."""
        from hive_kernel.classroom.resetting import reset_samples

        if line.strip():
            raise UsageError("%reset_samples takes nothing after it.")
        session = self._hive.session
        session.environment.warehouse.metastore.database("samples")  # A new warehouse is made by its first use.
        trash = reset_samples(session)
        show(Result(summary=f"The samples are as they came. The old ones are in {trash}"), View(footer=False))
