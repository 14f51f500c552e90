"""Values and what is computed from them: columns, casts, functions and expressions."""
