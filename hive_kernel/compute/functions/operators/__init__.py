"""Arithmetic, bitwise, comparison and logical operators."""
