"""LATERAL VIEW, and a table function as a SELECT list."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hive_kernel.columns.nested import owners
from hive_kernel.columns.selection import Selection
from hive_kernel.errors import ExecutionError
from hive_kernel.executor.execution import Chunk, Execution, operator
from hive_kernel.executor.frames import frame_of, take_columns
from hive_kernel.planner.plan import Generate
from hive_kernel.warehouse.memory import limit_exceeded_by
from hive_kernel.wording import in_bytes

# A row's number in the input, its place among the elements, and the temporaries that make those.
_BYTES_A_ROW = 40


@operator(Generate)
def run_generate(node: Generate, execution: Execution) -> Sequence[Chunk]:
    held_sizes: list[float] = []

    def make_room(rows: float) -> None:
        if node in execution.held:
            held_sizes.append(rows)
            rows = sum(held_sizes)
        if limit := limit_exceeded_by(size := rows * _BYTES_A_ROW):
            message = f"the table function would give {rows:,.0f} rows or more, about {in_bytes(size)}"
            hint = "Each LATERAL VIEW multiplies the rows before it. Filter them first, or shorten the arrays."
            raise ExecutionError(f"{message}, with {in_bytes(limit)} of memory", hint=hint)

    def generate(frame: pd.DataFrame) -> pd.DataFrame:
        columns, evaluate = execution.open(frame)
        arguments = map(evaluate, node.arguments)
        sources, values = node.function.kernel(
            *arguments, returns=node.returns, context=execution.context, length=len(frame), make_room=make_room
        )
        generated = {field.id: column for field, column in zip(node.outputs, values, strict=True)}
        if node.outer and not (counts := np.bincount(sources, minlength=len(frame))).all():
            sources = owners(np.maximum(counts, 1))
            is_generated = counts[sources] > 0
            rows = np.where(is_generated, np.cumsum(is_generated) - 1, -1)
            generated = take_columns(generated, Selection(rows, nullable=True))
        return frame_of({**take_columns(columns, sources), **generated}, len(sources))

    return execution.map(node.input, generate)
