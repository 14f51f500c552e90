"""Syntax trees to plans: binding, rewriting, choosing as Hive does, and explaining."""
