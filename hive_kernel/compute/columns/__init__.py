"""Array algorithms with SQL's NULL rules."""
