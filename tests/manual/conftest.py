from tests.cli.conftest import hiveql, own_home
from tests.notebook.conftest import cell, shell
from tests.remote.conftest import no_password_and_no_proxy, serve

__all__ = ["cell", "hiveql", "no_password_and_no_proxy", "own_home", "serve", "shell"]
