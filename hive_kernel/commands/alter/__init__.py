"""ALTER TABLE and ALTER VIEW, a kind of change to a module."""
