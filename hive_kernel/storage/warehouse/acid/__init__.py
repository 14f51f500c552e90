"""Changing transactional tables: writes and compaction.

`layout/` says which folders a table has, and how they are read.
"""
