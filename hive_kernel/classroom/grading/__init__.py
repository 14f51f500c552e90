"""Grading notebooks by running them, and never by what their saved outputs say."""

from hive_kernel.classroom.grading.marking import Marks, grade_notebook
from hive_kernel.classroom.grading.notebooks import notebooks_in
from hive_kernel.classroom.grading.spreadsheet import write_csv

__all__ = ["Marks", "grade_notebook", "notebooks_in", "write_csv"]
