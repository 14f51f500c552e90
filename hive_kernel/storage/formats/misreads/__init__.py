"""Noticing that Hive's rules turn a file into NULLs or garbage, and saying which statement mends it."""
