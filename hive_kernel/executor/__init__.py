"""Running plans: one operator to a module, DataFrames in and out. Importing a module declares its operator."""

from __future__ import annotations

from hive_kernel.executor import aggregate, arrange, generate, join, rowwise, scan, transform, window

__all__ = ["aggregate", "arrange", "generate", "join", "rowwise", "scan", "transform", "window"]
