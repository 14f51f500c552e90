"""The logical plan: what was asked. The binder builds it, and the rules rewrite it."""
