"""Functions that take a pattern: LIKE, and those built on Java's regular expressions."""
