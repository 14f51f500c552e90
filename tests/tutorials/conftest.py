from tests.notebook.conftest import cell, shell

__all__ = ["cell", "shell"]
