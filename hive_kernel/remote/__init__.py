"""Statements that run on a cluster's HiveServer2, and plans that come from one.

`router` decides what goes where. `server` runs a statement over a `connection` to an `address`,
and `results` turns the answer into the same columns that a local statement gives.
"""

from hive_kernel.remote.connection import ConnectionFailedError, ServerError
from hive_kernel.remote.plans import read_plan
from hive_kernel.remote.router import Router

__all__ = ["ConnectionFailedError", "Router", "ServerError", "read_plan"]
