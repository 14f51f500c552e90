"""Arithmetic, bitwise and comparison operators."""
