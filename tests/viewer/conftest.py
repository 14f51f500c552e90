from tests.notebook.conftest import cell, shell
from tests.plans.conftest import samples, samples_folder

__all__ = ["cell", "samples", "samples_folder", "shell"]
