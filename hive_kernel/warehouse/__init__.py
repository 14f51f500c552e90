"""The one door to stored data."""

from hive_kernel.warehouse.files import DataFile
from hive_kernel.warehouse.folder import Warehouse
from hive_kernel.warehouse.transaction import Transaction

__all__ = ["DataFile", "Transaction", "Warehouse"]
