"""What the import of a file gives back."""

from __future__ import annotations

from dataclasses import dataclass

from hive_kernel.commands.result import Result


@dataclass(repr=False, kw_only=True)
class Imported(Result):
    """The first rows of the new table, and the HiveQL that made it."""

    table: str
    imported_rows: int
    script: str

    def __repr__(self) -> str:
        return f"<Result: {self.summary}>"
