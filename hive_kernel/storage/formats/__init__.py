"""File formats and SerDes: bytes to columns and back, as Hive reads and writes them."""

from hive_kernel.storage.formats.registry import format_of, reading_rules, serde_of

__all__ = ["format_of", "reading_rules", "serde_of"]
