"""Apache Hive's answers in a notebook, in milliseconds and with no Java."""

from hive_kernel.errors import HiveError, UnsupportedError
from hive_kernel.functions.python.decorators import udaf, udf, udtf
from hive_kernel.result import Result
from hive_kernel.session import Session

__all__ = ["HiveError", "Result", "Session", "UnsupportedError", "udaf", "udf", "udtf"]


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext hive_kernel` calls. The magics stand on this package, so they are loaded by name."""
    from importlib import import_module

    import_module("hive_magics").load_ipython_extension(shell)
