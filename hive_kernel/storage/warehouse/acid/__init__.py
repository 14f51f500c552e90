"""Compacting transactional tables.

`layout/` says which folders a table has, and how they are read. `writes.py` has what a statement adds.
"""
