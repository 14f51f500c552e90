"""Window functions: one value for each row, from the rows around it."""
