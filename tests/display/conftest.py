from tests.notebook.conftest import cell, shell
from tests.planner.conftest import samples, samples_folder

__all__ = ["cell", "samples", "samples_folder", "shell"]
