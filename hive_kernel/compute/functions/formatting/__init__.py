"""Functions that format numbers and other values as text, as Java does."""
