"""Apache Hive's answers in a notebook, in milliseconds and with no Java."""

from hive_kernel.errors import HiveError, UnsupportedError
from hive_kernel.functions.python.decorators import udaf, udf, udtf
from hive_kernel.result import Result
from hive_kernel.session import Session

__all__ = ["HiveError", "Result", "Session", "UnsupportedError", "udaf", "udf", "udtf"]
