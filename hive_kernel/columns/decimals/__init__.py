"""Exact decimal arithmetic."""

from hive_kernel.columns.decimals.exact import Exact, Rounding, aligned, narrowest_type, repeated, trimmed
from hive_kernel.columns.decimals.scaling import calculated, quotient, rescale

__all__ = ["Exact", "Rounding", "aligned", "calculated", "narrowest_type", "quotient", "repeated", "rescale", "trimmed"]
