"""Which reducer Hive sends each row to."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.hashing import bucket_of
from hive_kernel.columns.java_random import JavaRandom
from hive_kernel.columns.portions import in_portions
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT
from hive_kernel.executor.execution import Chunk, Execution, operator, ready
from hive_kernel.executor.frames import frame_of
from hive_kernel.planner.plan import Dealt

_SEED_OF_UNKEYED_ROWS = 12345


@operator(Dealt)
def run_dealt(node: Dealt, execution: Execution) -> Sequence[Chunk]:
    columns, evaluate = execution.open(frame := execution.frame(node.input))
    reducers = reducer_of_each(
        [evaluate(key) for key in node.keys], len(frame), node.reducers, node.bucketing_version, execution.context
    )
    return [ready(frame_of({**columns, node.reducer.id: reducers}, len(frame)))]


def reducer_of_each(keys: Sequence[Column], length: int, reducers: int, version: int, context: Context) -> Column:
    """By the keys' hash; with no keys, by the same random numbers that one of Hive's mappers draws."""
    random = JavaRandom(_SEED_OF_UNKEYED_ROWS)

    def deal(own_keys: Sequence[Column], count: int) -> Column:
        if own_keys:
            chosen = bucket_of(own_keys, reducers, version, context.zone)
        else:
            chosen = (random.integers(count) & np.int32(2**31 - 1)) % reducers
        return Column.from_numpy(BIGINT, chosen.astype(np.int64))

    return in_portions(deal, keys, length, BIGINT)
