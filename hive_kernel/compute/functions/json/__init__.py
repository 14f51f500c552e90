"""Functions that read JSON text."""
