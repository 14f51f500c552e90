"""Apache Hive's answers in a notebook, in milliseconds and with no Java."""

from typing import TYPE_CHECKING

from hive_kernel.errors import HiveError, UnsupportedError
from hive_kernel.loading import load

if TYPE_CHECKING:
    from hive_kernel.functions.python.decorators import udaf, udf, udtf
    from hive_kernel.result import Result
    from hive_kernel.session import Session

__all__ = ["HiveError", "Result", "Session", "UnsupportedError", "udaf", "udf", "udtf"]

_MODULES = {
    "Result": "result",
    "Session": "session",
    **dict.fromkeys(["udaf", "udf", "udtf"], "functions.python.decorators"),
}


def __getattr__(name: str) -> object:
    """The engine loads on first use, so that `hiveql` answers --help and Ctrl-C at once."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(load(f"{__name__}.{_MODULES[name]}"), name)


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext hive_kernel` calls. The magics stand on this package, so they are loaded by name."""
    load("hive_magics").load_ipython_extension(shell)
