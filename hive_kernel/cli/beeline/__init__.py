"""Beeline's ways: its `options`, the `formats` of its rows, and a `console` with its commands and messages."""
