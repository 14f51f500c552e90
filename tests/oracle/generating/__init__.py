"""Seeded expressions and queries, on which the product is compared with real Hive."""
