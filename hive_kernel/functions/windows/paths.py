"""The runs of rows that `matchpath` finds."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.nested import lists_of, runs
from hive_kernel.datatypes import BOOLEAN, ArrayType, DataType
from hive_kernel.errors import HiveError
from hive_kernel.functions.kinds import Kernel, WindowFunction
from hive_kernel.functions.signatures import CallSite, Signature
from hive_kernel.functions.windows.aggregating import require_room_for_frames
from hive_kernel.functions.windows.frames import Frames


class _Step(NamedTuple):
    symbol: int
    least: int  # rows that it must take
    repeats: bool


def path_finder(pattern: str, symbols: Sequence[str]) -> WindowFunction:
    """Takes each row as a struct, and each symbol's test. Gives the path from a row, or NULL where none starts."""
    places = {symbol.lower(): place for place, symbol in enumerate(symbols)}
    steps = []
    for part in pattern.rstrip(".").split("."):
        repeats = part.endswith(("*", "+"))
        if (symbol := part[:-1] if repeats else part).lower() not in places:
            hint = f"The pattern joins {', '.join(symbols)} with dots and no spaces; each may end in * or +."
            raise HiveError(f"Unknown Symbol {symbol}", hint=hint)
        steps.append(_Step(places[symbol.lower()], int(not part.endswith("*")), repeats))
    return WindowFunction(name="matchpath", typing=_typing, kernel=Kernel(partial(_paths, steps)))


def _typing(call: CallSite) -> Signature:
    return Signature([call.types[0], *[BOOLEAN] * len(call.types[1:])], ArrayType(call.types[0]))


def _paths(steps: Sequence[_Step], frames: Frames, rows: Column, *tests: Column, returns: DataType) -> Column:
    """Every row's path grows at once, a step at a time. As in Hive, no step gives rows back to a later one."""
    starts, stops = frames.window.rows, frames.window.partitions.end
    ends, matches = starts, np.ones(frames.count, np.bool_)
    for symbol, least, repeats in steps:
        failing = np.append(np.flatnonzero(~tests[symbol].values()), frames.count)
        passing = np.minimum(failing.take(failing.searchsorted(ends)), stops) - ends
        matches &= passing >= least
        ends = ends + (passing if repeats else np.minimum(passing, 1))
    sizes = np.maximum(ends - starts, 1) * matches  # A path always holds the row that it starts from.
    require_room_for_frames("matchpath", sizes, collects=True)
    return lists_of(returns, rows.take(runs(starts, sizes)), sizes, matches)
