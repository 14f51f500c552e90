"""What a user is told when the memory does not suffice."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from hive_kernel.errors import ExecutionError, OnError
from hive_kernel.loading import give_back_freed
from hive_kernel.wording import in_bytes

_LEAST_ROWS_BLAMED = 10_000


class RefusedMemoryError(MemoryError):
    """A claim for more than is free."""

    def __init__(self, needed: float, free: float) -> None:
        super().__init__(f"It needs about {in_bytes(needed)} more, and {in_bytes(free)} is free.")


@dataclass
class Growth:
    """The rows that a join or a table function has been given so far, and those that it makes of them."""

    subject: str
    hint: str
    given: int = 0
    made: int = 0
    is_estimate: bool = False

    def spell_made(self) -> str:
        return f"about {float(f'{self.made:.2g}'):,.0f}" if self.is_estimate else f"{self.made:,}"


def within_memory(growths: Sequence[Growth] = ()) -> OnError[MemoryError]:
    """Memory that is denied fails the statement, as a full heap does in Hive."""
    return OnError(MemoryError, partial(_fail, growths))


def _fail(growths: Sequence[Growth], error: MemoryError) -> None:
    # IPython keeps the last error, which must not keep the rows that filled the memory.
    error.__traceback__ = error.__context__ = None
    gc.collect()
    give_back_freed()
    message = "the statement ran out of memory"
    hint = "Read fewer rows or columns, or aggregate before you join or sort."
    most = max(growths, key=lambda growth: growth.made - growth.given, default=None)
    if most and most.made > max(2 * most.given, _LEAST_ROWS_BLAMED):
        message = f"{most.subject} would give {most.spell_made()} rows or more, too many for the memory"
        hint = most.hint
    figures = f".\n{error}" if isinstance(error, RefusedMemoryError) else ""
    raise ExecutionError(message + figures, hint=hint) from None
