"""Functions that measure, cut, join and search plain text. All count characters, not bytes."""
