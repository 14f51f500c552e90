"""The catalog of databases, tables and partitions."""

from hive_kernel.storage.metastore.catalog import Metastore

__all__ = ["Metastore"]
