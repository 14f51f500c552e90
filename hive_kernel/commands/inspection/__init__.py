"""SHOW, DESCRIBE and ANALYZE, with the output that Hive prints."""
