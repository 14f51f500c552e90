"""Binding: a syntax tree's names resolved and its expressions typed, once, into a plan."""

from __future__ import annotations

from hive_kernel.planner.logical.binding import compound, select
from hive_kernel.planner.logical.binding.binder import Binder, Mentions
from hive_kernel.planner.logical.binding.sinks import bind_insert, bind_result, bind_stored

__all__ = ["Binder", "Mentions", "bind_insert", "bind_result", "bind_stored", "compound", "select"]
