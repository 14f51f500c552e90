"""The facts that the explorers draw, taken from real files, plans and runs."""
