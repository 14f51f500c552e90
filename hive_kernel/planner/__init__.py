"""Three plans of a statement: what was asked (logical), how we run it (physical), and what Hive would run (stages)."""
