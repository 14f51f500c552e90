"""The warehouse: all reading and writing of stored data goes through this package."""

from hive_kernel.storage.warehouse.files import DataFile
from hive_kernel.storage.warehouse.folder import Warehouse
from hive_kernel.storage.warehouse.transaction import Transaction

__all__ = ["DataFile", "Transaction", "Warehouse"]
