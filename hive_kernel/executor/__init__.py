"""The executor: operators that take and give pandas DataFrames, a batch of rows at a time."""

from __future__ import annotations

from hive_kernel.executor import aggregate, generate, join, rowwise, scan, sort, transform, window
from hive_kernel.executor.execution import Execution
from hive_kernel.executor.sinks import Output, Part, run_plan, stream_plan

# Importing an operator's module registers it.
__all__ = [
    "Execution",
    "Output",
    "Part",
    "aggregate",
    "generate",
    "join",
    "rowwise",
    "run_plan",
    "scan",
    "sort",
    "stream_plan",
    "transform",
    "window",
]
