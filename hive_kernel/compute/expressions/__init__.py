"""Typed expressions and their evaluator."""
