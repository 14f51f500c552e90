"""LATERAL VIEW, and a table function as a SELECT list."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hive_kernel.columns.nested import owners
from hive_kernel.columns.selection import Selection
from hive_kernel.executor.execution import Chunk, Execution, operator
from hive_kernel.executor.frames import frame_of, take_columns
from hive_kernel.planner.plan import Generate
from hive_kernel.warehouse.memory import limit_exceeded_by


@operator(Generate)
def run_generate(node: Generate, execution: Execution) -> Sequence[Chunk]:
    def generate(frame: pd.DataFrame) -> pd.DataFrame:
        columns, evaluate = execution.open(frame)
        arguments = map(evaluate, node.arguments)
        sources, values = node.function.kernel(
            *arguments, returns=node.returns, context=execution.context, length=len(frame), memory=limit_exceeded_by
        )
        generated = {field.id: column for field, column in zip(node.outputs, values, strict=True)}
        if node.outer and not (counts := np.bincount(sources, minlength=len(frame))).all():
            sources = owners(np.maximum(counts, 1))
            is_generated = counts[sources] > 0
            rows = np.where(is_generated, np.cumsum(is_generated) - 1, -1)
            generated = take_columns(generated, Selection(rows, nullable=True))
        return frame_of({**take_columns(columns, sources), **generated}, len(sources))

    return execution.map(node.input, generate, shared=True)
