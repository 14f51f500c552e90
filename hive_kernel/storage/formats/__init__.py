"""File formats and SerDes: bytes to columns and back, as Hive reads and writes them."""

from hive_kernel.storage.formats.registry import READ_SETTINGS, format_of, serde_of

__all__ = ["READ_SETTINGS", "format_of", "serde_of"]
