"""Queries, and the statements that put rows and files into tables or take them out."""
