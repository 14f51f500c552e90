"""Functions and operators on dates, timestamps and intervals."""
