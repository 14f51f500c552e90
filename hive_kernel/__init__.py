"""Apache Hive's answers in a notebook, in milliseconds and with no Java."""

from typing import TYPE_CHECKING

from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.core.host import load

if TYPE_CHECKING:
    from hive_kernel.commands.result import Result
    from hive_kernel.compute.functions.python.declaring import udaf, udf, udtf
    from hive_kernel.session import Session

__all__ = ["HiveError", "Result", "Session", "UnsupportedError", "udaf", "udf", "udtf"]

_MODULES = {
    "Result": "commands.result",
    "Session": "session",
    **dict.fromkeys(["udaf", "udf", "udtf"], "compute.functions.python.declaring"),
}


def __getattr__(name: str) -> object:
    """The engine loads on first use, so that `hiveql` answers --help and Ctrl-C at once."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(load(f"{__name__}.{_MODULES[name]}"), name)


def load_ipython_extension(shell: object) -> None:
    """What `%load_ext hive_kernel` calls. The magics stand on this package, so they are loaded by name."""
    load("hive_magics").load_ipython_extension(shell)
