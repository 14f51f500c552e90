"""What the viewer is looking at."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import NamedTuple

from hive_kernel.planner.stages.operators import Operator


class Tab(StrEnum):
    PICTURE = auto()
    ROWS = auto()
    PLAY = auto()
    TEXT = auto()


class Opening(NamedTuple):
    """Where a cell asks the viewer to open."""

    step: str | None = None
    find: str | None = None
    trace: str | None = None  # a value in the row
    play: bool = False
    row: tuple[Operator, int] | None = None  # to trace, by its number


class Focus(NamedTuple):
    """Steps go by name, so that another plan of the same query can be shown at the same place."""

    tab: Tab = Tab.PICTURE
    side: int = -1  # of two plans
    step: str | None = None  # with none, the traced row's whole path, or else the result
    task: int | None = None
    find: str = ""
    traced: tuple[str, int] | None = None  # a step, and the number of a row that it gives
    frame: int = 0
