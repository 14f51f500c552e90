"""How much may stay in memory only because a copy of the part that is wanted would take time."""

from __future__ import annotations

from typing import Protocol

from hive_kernel.memory.system import ALWAYS_AFFORDABLE, memory_limit

_SHARE_OF_MEMORY = 1 / 16


class Weighed(Protocol):
    @property
    def nbytes(self) -> int: ...


class Leeway:
    def __init__(self) -> None:
        self._allowed: set[int] = set()
        self._bytes = 0

    def allows(self, whole: Weighed) -> bool:
        """Whether it may stay. What is asked about again, as a join's held side is, counts once."""
        if id(whole) not in self._allowed:
            total = self._bytes + whole.nbytes
            if total > ALWAYS_AFFORDABLE and total > memory_limit() * _SHARE_OF_MEMORY:
                return False
            self._bytes = total
            self._allowed.add(id(whole))
        return True
