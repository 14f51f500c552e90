"""Functions that lay out numbers and other values as text, as Java does."""
