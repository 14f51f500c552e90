"""LATERAL VIEW, and a table function as a SELECT list."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import owners
from hive_kernel.columns.selection import Indices, Selection
from hive_kernel.executor.execution import Chunk, Execution, operator
from hive_kernel.executor.frames import Columns, columns_of, frame_of, slice_frame, take_columns
from hive_kernel.executor.growth import BYTES_TO_BUILD_A_ROW, Counted, Grower
from hive_kernel.memory.claims import claim
from hive_kernel.memory.shortage import Growth
from hive_kernel.planner.plan import Generate

_HINT = "Each LATERAL VIEW multiplies the rows before it. Filter them first, or shorten the arrays."


@operator(Generate)
def run_generate(node: Generate, execution: Execution) -> Sequence[Chunk]:
    def count_chunk(frame: pd.DataFrame) -> Counted:
        _, evaluate = execution.open(frame)
        return count(frame, list(map(evaluate, node.arguments)))

    def count(frame: pd.DataFrame, arguments: Sequence[Column]) -> Counted:
        def count_part(start: int, stop: int) -> Counted:
            return count(slice_frame(frame, start, stop), [argument.slice(start, stop) for argument in arguments])

        made = node.function.count_rows(*arguments) if node.function.count_rows else 0
        return Counted(len(frame), made, partial(generate, frame, arguments), count_part, lambda rows: made // rows)

    def generate(frame: pd.DataFrame, arguments: Sequence[Column]) -> pd.DataFrame:
        sources, values = node.function.kernel(
            *arguments, returns=node.returns, context=execution.context, length=len(frame)
        )
        generated = {field.id: column for field, column in zip(node.outputs, values, strict=True)}
        if node.outer:
            sources, generated = _with_barren_rows(sources, generated, len(frame))
        return frame_of({**take_columns(columns_of(frame), sources), **generated}, len(sources))

    grower = Grower(node, execution, Growth(f"{node.function.name}()", _HINT))
    return grower.chunks(execution.chunks(node.input), count_chunk)


def _with_barren_rows(sources: Indices, generated: Columns, length: int) -> tuple[Indices, Columns]:
    """With a row of NULLs for each input row that gave none."""
    if (counts := np.bincount(sources, minlength=length)).all():
        return sources, generated
    with claim(len(sources) * BYTES_TO_BUILD_A_ROW):
        sources = owners(np.maximum(counts, 1))
        is_generated = counts[sources] > 0
        rows = np.where(is_generated, np.cumsum(is_generated) - 1, -1)
    return sources, take_columns(generated, Selection(rows, nullable=True))
