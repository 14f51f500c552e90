"""Aggregates: one value for each group of rows, or for each row's window frame."""
