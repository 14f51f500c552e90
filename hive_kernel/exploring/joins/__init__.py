"""A join of two tables: which rows match, and which rows each strategy moves."""
