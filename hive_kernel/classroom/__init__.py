"""Exercises: reading a teacher's sheet, checking an answer, grading notebooks and starting again."""
