"""Shuffling rows into parts that fit in memory, so that all the rows of one key are in one part, in their own order.

The parts go by the key's hash. Where their order has to be that of the keys, they are ranges, whose bounds come from a
sample of the rows seen so far. A part that turns out too large is shuffled again, by ranges from a sample of all of it.
Each bound's own rows are a part of their own, so that this ends, and a frequent key is known to be a single one.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups, distinct_rows
from hive_kernel.compute.columns.hashes import hash_rows
from hive_kernel.compute.columns.selection import Indices, Selection
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.errors import OnError
from hive_kernel.core.memory import OutputEstimate
from hive_kernel.executor.execution import Batch, Execution
from hive_kernel.executor.frames import Columns, take
from hive_kernel.executor.hive_array import HiveArray
from hive_kernel.executor.spilling.holding import Held, size_of
from hive_kernel.executor.spilling.row_files import SIZE, Blocks, RowFile, SpilledRows, in_pieces, part_size, runs_of
from hive_kernel.planner.logical.nodes import SortKey, field_for

_MAX_PARTS = 512  # With more, a batch's blocks would be too small to repay their calls.
_SAMPLED_PER_PART = 32
_SHARE_OF_BOUNDS_KEPT = 0.9
_TOLERATED_EXCESS = 2.5  # A part of up to so many times the usual size is not shuffled again.

_ONE_KEY_HINT = (
    "Rows that do not fit are split by their key, but the rows of one key have to fit together. "
    "Filter that key out, add a column to the key, or read fewer columns."
)

# From a batch's keys: its rows part by part, and how many each part has.
Partitioner = Callable[[Sequence[SortColumn]], tuple[Indices, Indices]]


class Keyed(NamedTuple):
    """An input whose keys are among its columns."""

    rows: Held
    keys: tuple[SortKey, ...]

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(field_for(key.expression) for key in self.keys)


class Part(NamedTuple):
    """Each input's rows that have some of the keys."""

    inputs: Sequence[SpilledRows]
    is_one_large_key: bool = False


def keyed(rows: Held, keys: Sequence[SortKey], execution: Execution) -> Keyed:
    """With a column for each key that is computed, since one such as rand() has to be the same after the shuffle."""
    fields = [field_for(key.expression) for key in keys]
    computed = {field: key.expression for field, key in zip(fields, keys, strict=True) if field is not key.expression}

    def with_keys(frame: pd.DataFrame) -> pd.DataFrame:
        evaluate = execution.evaluator(frame)
        return frame.assign(**{field.label: HiveArray(evaluate(key)) for field, key in computed.items()})

    plain = tuple(key._replace(expression=field) for field, key in zip(fields, keys, strict=True))
    return Keyed(rows.map(with_keys, execution) if computed else rows, plain)


def shuffle(inputs: Sequence[Keyed], execution: Execution, *, ordered: bool) -> list[Part]:
    """Reads the inputs to their ends. Where `ordered`, each part's keys sort before those of the next."""
    keys, frames = [each.keys for each in inputs], [each.rows.frames for each in inputs]
    sizes = [size_of(rows.frames) * (1 + len(rows.waiting) / len(rows.frames)) for rows, _ in inputs]
    count = _count_parts(sum(sizes))
    if ordered:
        share = count * _SAMPLED_PER_PART / sum(map(len, chain(*frames)))
        samples = [_sample(own, share, frame) for own, some in zip(keys, frames, strict=True) for frame in some]
        bounds = _leading_keys(_bounds(samples, count))
        partition, is_exact = _by_range(bounds), len(bounds) == len(keys[0])
    else:
        partition, is_exact = partial(_by_hash, count), False
    files = [RowFile(some[0], execution) for some in frames]
    batches = [each.rows.batches() for each in inputs]
    return list(_Shuffle(keys, execution).parts(files, batches, partition, is_exact=is_exact))


def each_part(parts: Sequence[Part], run: Callable[[Part], pd.DataFrame], of: str, execution: Execution) -> list[Batch]:
    """A batch for each part. Large keys take turns, and one that is too large is named in the error."""
    turn = threading.Lock()

    def run_alone(part: Part) -> pd.DataFrame:
        with turn, blaming_one_key(of, part.inputs[0].length, execution):
            return run(part)

    return [partial(run_alone if part.is_one_large_key else run, part) for part in parts]


def blaming_one_key(of: str, length: int, execution: Execution) -> OnError[MemoryError]:
    estimate = OutputEstimate(f"a single key of {of}", _ONE_KEY_HINT, output_rows=length)
    return OnError(MemoryError, lambda _: execution.context.output_estimates.append(estimate))


class _Shuffle(NamedTuple):
    keys: Sequence[Sequence[SortKey]]  # of each input
    execution: Execution

    def parts(
        self, files: Sequence[RowFile], inputs: Sequence[list[Batch]], partition: Partitioner, *, is_exact: bool
    ) -> Iterator[Part]:
        """`is_exact` says that these are ranges of the whole key, so that every second part has a single one."""
        tables = list(map(partial(self._write, partition), files, self.keys, inputs))
        sizes = np.sum([table[:, :, SIZE].sum(axis=1) for table in tables], axis=0)
        for run in runs_of(sizes.tolist()):
            rows = [SpilledRows.of(file, np.concatenate(table[run])) for file, table in zip(files, tables, strict=True)]
            if sizes[run].sum() <= _TOLERATED_EXCESS * part_size():
                yield Part(rows)
            elif is_exact and (run.start + sizes[run].argmax()) % 2:
                yield Part(rows, is_one_large_key=True)
            else:
                yield from self._split(rows)

    def _write(self, partition: Partitioner, file: RowFile, keys: Sequence[SortKey], batches: list[Batch]) -> Blocks:
        """The blocks of each part."""

        def write(frame: pd.DataFrame) -> Blocks:
            order, counts = partition(_key_columns(keys, frame))
            return file.write(take(frame, order), [0, *counts.cumsum().tolist()])

        tasks = self.execution.map(lambda frame: list(map(write, in_pieces(frame))), batches)
        batches.clear()
        return np.stack(list(chain(*self.execution.run_once(tasks))), axis=1)

    def _split(self, inputs: Sequence[SpilledRows]) -> Iterator[Part]:
        execution, count = self.execution, _count_parts(sum(rows.size for rows in inputs))
        share = count * _SAMPLED_PER_PART / sum(rows.length for rows in inputs)
        samples = []
        for keys, rows in zip(self.keys, inputs, strict=True):
            samples += execution.run_all(execution.map(partial(_sample, keys, share), rows.batches()))
        files = [RowFile(rows.first_blocks(0).frame(), execution) for rows in inputs]
        partition = _by_range(_bounds(samples, count))
        return self.parts(files, [rows.batches() for rows in inputs], partition, is_exact=True)


def _count_parts(size: float) -> int:
    return min(max(math.ceil(size / part_size()), 2), _MAX_PARTS)


def _key_columns(keys: Sequence[SortKey], frame: pd.DataFrame) -> list[SortColumn]:
    columns = Columns(frame)
    return [SortColumn(columns[field_for(key.expression).label], key.descending, key.nulls_first) for key in keys]


def _by_hash(count: int, keys: Sequence[SortColumn]) -> tuple[Indices, Indices]:
    parts = Groups((hash_rows([key.column for key in keys]) >> 32) * count >> 32, count)
    return parts.order(), parts.sizes()


def _sample(keys: Sequence[SortKey], share: float, frame: pd.DataFrame) -> list[SortColumn]:
    """The values are copied, so that they do not keep the frame alive."""
    count = min(math.ceil(len(frame) * share), len(frame))
    rows = Selection(np.random.default_rng(0).choice(len(frame), count, replace=False))
    taken = [(key, key.column.take(rows)) for key in _key_columns(keys, frame)]
    return [key._replace(column=Column(column.type, column.array)) for key, column in taken]


def _bounds(samples: Sequence[Sequence[SortColumn]], count: int) -> list[SortColumn]:
    """Keys that cut the sample into so many equal ranges. A frequent one is there several times."""
    keys = [some[0]._replace(column=concatenate([key.column for key in some])) for some in zip(*samples, strict=True)]
    order = sort_order(keys)
    rows = Selection(order.take(np.arange(1, count) * len(order) // count))
    return [key._replace(column=key.column.take(rows)) for key in keys]


def _leading_keys(bounds: Sequence[SortColumn]) -> Sequence[SortColumn]:
    """As few as tell most of the bounds apart, since each costs a sort of every batch."""
    columns = [key.column for key in bounds]
    enough = _SHARE_OF_BOUNDS_KEPT * Groups.by(columns).count
    return next(bounds[:width] for width in range(1, len(bounds) + 1) if Groups.by(columns[:width]).count >= enough)


def _by_range(bounds: Sequence[SortColumn]) -> Partitioner:
    """The parts are the rows before the first bound, those equal to it, those before the second, and so on."""
    different = Selection(distinct_rows([key.column for key in bounds]))
    marks, count = [key.column.take(different) for key in bounds], len(different)

    def partition(keys: Sequence[SortColumn]) -> tuple[Indices, Indices]:
        # The sort is stable, so the two copies of a bound come to stand before and after the rows that equal it.
        marked = zip(keys, marks, strict=False)
        order = sort_order([key._replace(column=concatenate([mark, key.column, mark])) for key, mark in marked])
        is_mark = (order < count) | (order >= len(order) - count)
        return order[~is_mark] - count, np.diff([-1, *np.flatnonzero(is_mark), len(order)]) - 1

    return partition
