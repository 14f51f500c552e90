"""Two EXPLAINs in one cell are compared."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hive_kernel.commands.explain import Explanation
from hive_kernel.result import Result


def paired(results: Iterable[Result]) -> Iterator[Result]:
    """The results, but as one for two plans between which no statement gives rows."""
    pending: list[Result] = []  # a plan, and the results without rows that have followed it
    try:
        for result in results:
            if pending and isinstance(first := pending[0], Explanation) and isinstance(result, Explanation):
                ready, pending = [*pending[1:], first.beside(result)], []
            elif isinstance(result, Explanation) or (pending and not result.columns):
                ready, pending = [], [*pending, result]
            else:
                ready, pending = [*pending, result], []
            yield from ready
    except (Exception, KeyboardInterrupt):
        yield from pending
        raise
    yield from pending
