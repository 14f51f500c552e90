"""Running plans: DataFrames in and out, and one operator to a module, which importing it declares."""

from __future__ import annotations

from hive_kernel.executor import aggregate, arrange, generate, join, rowwise, scan, transform, window

__all__ = ["aggregate", "arrange", "generate", "join", "rowwise", "scan", "transform", "window"]
