"""LATERAL VIEW, and a table function as a SELECT list: each input row beside the rows that the function makes of it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.nested import owners
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.core.memory import OutputEstimate, reserve
from hive_kernel.executor.execution import Batch, Execution, operator
from hive_kernel.executor.frames import between, frame_of, side_by_side, take, with_null_row
from hive_kernel.executor.output_guard import BYTES_TO_BUILD_A_ROW, Counted, OutputGuard
from hive_kernel.planner.physical.nodes import GenerateExec

_HINT = "Each LATERAL VIEW multiplies the rows before it. Filter them first, or shorten the arrays."


@operator(GenerateExec)
def run_generate(node: GenerateExec, execution: Execution) -> Sequence[Batch]:
    view, function = node.generate, node.generate.function

    def count_batch(frame: pd.DataFrame) -> Counted:
        return count(frame, list(map(execution.evaluator(frame), view.arguments)))

    def count(frame: pd.DataFrame, arguments: Sequence[Column]) -> Counted:
        def count_part(start: int, stop: int) -> Counted:
            return count(between(frame, start, stop), [argument.slice(start, stop) for argument in arguments])

        made = function.count_rows(*arguments) if function.count_rows else 0
        return Counted(len(frame), made, partial(generate, frame, arguments), count_part, lambda rows: made // rows)

    def generate(frame: pd.DataFrame, arguments: Sequence[Column]) -> pd.DataFrame:
        sources, columns = function.kernel(
            *arguments, returns=view.returns, context=execution.context, length=len(frame)
        )
        generated = frame_of([field.label for field in view.outputs], columns, len(sources))
        if view.outer:
            sources, generated = _with_unmatched(sources, generated, len(frame))
        return side_by_side(take(frame, sources), generated, node.labels)

    guard = OutputGuard(node, execution, OutputEstimate(f"{function.name}()", _HINT))
    return guard.batches(execution.batches(node.input), count_batch)


def _with_unmatched(sources: Indices, generated: pd.DataFrame, length: int) -> tuple[Indices, pd.DataFrame]:
    """With a row of NULLs for each input row that gave none."""
    if (counts := np.bincount(sources, minlength=length)).all():
        return sources, generated
    with reserve(len(sources) * BYTES_TO_BUILD_A_ROW):
        sources = owners(np.maximum(counts, 1))
        is_generated = counts[sources] > 0
        rows = np.where(is_generated, np.cumsum(is_generated) - 1, len(generated))
        return sources, take(with_null_row(generated), rows)
