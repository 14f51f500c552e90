"""Functions written in Python, where Hive takes Java classes."""
