"""Binding: a syntax tree's names resolved and its expressions typed, once, into a plan."""

from __future__ import annotations

from hive_kernel.planner.logical.binding import compound, select
from hive_kernel.planner.logical.binding.binder import Binder, Mentions
from hive_kernel.planner.logical.binding.sinks import (
    bind_insert,
    bind_result,
    bind_stored,
    with_repeated_names_numbered,
)

__all__ = [
    "Binder",
    "Mentions",
    "bind_insert",
    "bind_result",
    "bind_stored",
    "compound",
    "select",
    "with_repeated_names_numbered",
]
