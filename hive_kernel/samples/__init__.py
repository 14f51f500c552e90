"""The database `samples` and its raw files: invented data, shaped for the lessons."""

from hive_kernel.samples.database import Samples

__all__ = ["Samples"]
