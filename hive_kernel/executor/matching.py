"""Finding the pairs of rows that meet a join's condition."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column, Constant
from hive_kernel.columns.key_index import KeyIndex
from hive_kernel.columns.selection import Indices
from hive_kernel.context import Context
from hive_kernel.errands import stop_if_abandoned
from hive_kernel.executor.bands import Band, BandedPairs, Side
from hive_kernel.executor.frames import Columns, slice_columns, take_columns
from hive_kernel.expressions.evaluator import Evaluator
from hive_kernel.expressions.nodes import Expr
from hive_kernel.lazy import lazy
from hive_kernel.planner.plan import Join

_PAIRS_A_BATCH = 2**17
_PAIRS_WORTH_A_SORT = 24
# Pairs that bands find must be put in order again, which costs as much as trying so many.
_PAIRS_WORTH_A_BANDED = 3
_ROWS_WORTH_A_PASS = 2000
_MOST_PAIRS_AT_ONCE = 2**22
_PAIRS_WORTH_AN_ESTIMATE = 2**16
_PAIRS_FOR_ONE_SAMPLED, _LEAST_PAIRS_SAMPLED = 2**10, 2**9

# Rows of the streamed side, or None for each of them once, and the held rows that they match.
Pairs = tuple[Indices | None, Indices]


class Held(NamedTuple):
    """The side of a join that is kept whole, and indexed by its keys."""

    join: Join
    columns: Columns
    by_key: KeyIndex
    bands: Sequence[Band]
    context: Context


class Probe:
    """Rows of the streamed side, and the way to their matches that tries fewest pairs."""

    def __init__(self, held: Held, columns: Columns, keys: Sequence[Column]) -> None:
        self.held, self.columns, self.keys, self.length = held, columns, keys, len(keys[0])
        self._banded: BandedPairs | None = None
        if held.bands and self.multiplied > _PAIRS_WORTH_A_SORT * (held.by_key.length + self.length):
            banded = BandedPairs(held.bands, self._sides(), held.context)
            self._banded = banded if banded.count * _PAIRS_WORTH_A_BANDED < self.multiplied else None

    @lazy
    def multiplied(self) -> int:
        """The pairs whose keys are equal; or none, where no row can have two."""
        return 0 if self.held.by_key.is_unique else self.held.by_key.count_pairs(self.keys)

    def count_matches(self) -> int:
        """Exact if equal keys are the whole condition, else from a sample. Too few to matter may count as none."""
        condition, tried = self.held.join.residual, self._count_candidates()
        if condition is None:
            return tried
        if tried <= max(self.length, _PAIRS_WORTH_AN_ESTIMATE):
            return 0
        one_in = tried // min(max(tried // _PAIRS_FOR_ONE_SAMPLED, _LEAST_PAIRS_SAMPLED), _PAIRS_A_BATCH)
        # The trial must not use up the numbers of rand(seed), or give a notice.
        trial = replace(self.held.context, call_states={}, notices=[])
        return one_in * sum(len(self._meeting(condition, *pairs, trial)) for pairs in self._sample(one_in))

    def count_parts(self, pairs: int) -> int:
        """Into how many these rows can be cut, for each to try so many pairs and pay for sorting the held side."""
        least = max(pairs, _PAIRS_WORTH_A_SORT * self.held.by_key.length) if self.held.bands else pairs
        return self._count_candidates() // least

    def matches(self) -> Iterator[Pairs]:
        """The pairs whose keys are equal and that meet the rest of the condition, a batch at a time."""
        condition = self.held.join.residual
        if condition is not None and condition.is_deterministic and self._meets_few_rows():
            yield self._matches_of_each_held_row(condition)
            return
        for own, held in self._candidates():
            stop_if_abandoned()
            if condition is None:
                yield own, held
                continue
            kept = self._meeting(condition, own, held, self.held.context)
            yield kept if own is None else own.take(kept), held.take(kept)

    def in_order(self, batches: Sequence[Pairs]) -> Pairs:
        """The batches as one, by streamed row and then by held row."""
        own, held = batches[0] if len(batches) == 1 else map(np.concatenate, zip(*batches, strict=True))
        return (own, held) if self._banded is None or own is None else self._sorted(own, held)

    def _sorted(self, own: Indices, held: Indices) -> Pairs:
        bits = self.held.by_key.length.bit_length()
        packed = np.left_shift(own, bits, dtype=np.int64) | held
        packed.sort()
        return packed >> bits, packed & ((1 << bits) - 1)

    def _sides(self) -> list[Side]:
        held = Side(Evaluator(self.held.columns, self.held.by_key.length, self.held.context), self.held.by_key.columns)
        own = Side(Evaluator(self.columns, self.length, self.held.context), self.keys)
        return [held, own] if self.held.join.indexes_left else [own, held]

    def _count_candidates(self) -> int:
        return self._banded.count if self._banded else self.multiplied

    def _candidates(self) -> Iterator[Pairs]:
        if self._banded is None:
            return self.held.by_key.pairs(self.keys, _PAIRS_A_BATCH)
        return self._own_first(self._banded.in_batches(_PAIRS_A_BATCH))

    def _sample(self, one_in: int) -> Iterable[Pairs]:
        if self._banded is None:
            return [self.held.by_key.sample(self.keys, one_in)]
        return self._own_first(self._banded.sample(one_in))

    def _own_first(self, batches: Iterable[Sequence[Indices]]) -> Iterator[Pairs]:
        return ((right, left) if self.held.join.indexes_left else (left, right) for left, right in batches)

    def _meeting(self, condition: Expr, own: Indices | None, held: Indices, context: Context) -> Indices:
        """Which of these pairs meet it."""
        paired = self.columns if own is None else take_columns(self.columns, own)
        evaluate = Evaluator({**paired, **take_columns(self.held.columns, held)}, len(held), context)
        return np.flatnonzero(evaluate(condition).values())

    def _meets_few_rows(self) -> bool:
        count = self.held.by_key.length
        are_few = 0 < count * _ROWS_WORTH_A_PASS <= self.length and count * self.length <= _MOST_PAIRS_AT_ONCE
        return are_few and not self.held.join.keys and self._banded is None

    def _matches_of_each_held_row(self, condition: Expr) -> Pairs:
        """Each of a few held rows stands as constants, on which a pattern or a search is far quicker."""
        matches = np.empty((self.length, self.held.by_key.length), np.bool_)
        for row in range(self.held.by_key.length):
            stop_if_abandoned()
            single = slice_columns(self.held.columns, row, row + 1)
            constants = {label: Constant(column, self.length) for label, column in single.items()}
            truths = Evaluator({**self.columns, **constants}, self.length, self.held.context)(condition)
            matches[:, row] = truths.values()
        places = np.flatnonzero(matches)
        own = places // self.held.by_key.length
        return own, places - own * self.held.by_key.length
