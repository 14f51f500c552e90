"""SHOW and DESCRIBE, in the layouts that Hive prints."""
