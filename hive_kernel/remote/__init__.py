"""Statements that run on a cluster's HiveServer2, and plans that come from one.

`router` decides what goes where. `server` runs a statement as an `operation` over a `connection` to an `address`,
and `results` turns the answer into the same columns that a local statement gives. `protocol` and `values` describe
the wire, and know nothing of clients. Thrift is imported only on connecting.
"""

from hive_kernel.remote.errors import ConnectionFailedError, ServerError
from hive_kernel.remote.plans import read_plan
from hive_kernel.remote.router import Router

__all__ = ["ConnectionFailedError", "Router", "ServerError", "read_plan"]
