"""What an exercise can require beyond its rows, each in a phrase that is also shown to the learner."""

from hive_kernel.classroom.checks import plans, rows, state
from hive_kernel.classroom.checks.phrases import PHRASES, Check, Finding, find_check, nearest_phrase

__all__ = ["PHRASES", "Check", "Finding", "find_check", "nearest_phrase", "plans", "rows", "state"]
