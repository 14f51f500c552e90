"""The SerDe property timestamp.formats."""

from __future__ import annotations

from collections.abc import Sequence

from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.errors import UnsupportedError


def parse_formatted(text: Column, patterns: Sequence[str], usual: Column, context: Context) -> Column:
    raise UnsupportedError("timestamp.formats is not supported")
