"""Running a tutorial on a live kernel, in a folder and a warehouse of its own."""

import os
import threading
from contextlib import contextmanager
from pathlib import Path

import nbformat
import psutil
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[2] / "tutorials"
CONTENTS, *TUTORIALS = sorted(FOLDER.glob("[0-9]*.ipynb"))
KERNELS = {"3.1": "hive3", "4": "hive4"}


def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


class Kernel:
    """`peak_memory` is the most that its process has been seen to hold, in bytes."""

    def __init__(self, client):
        self._client = client
        self.peak_memory = 0

    def run_all(self):
        """A copy of the notebook with new outputs. Raises an error that no cell's tag expects."""
        client = self._client
        client.reset_execution_trackers()
        for index, cell in enumerate(client.nb.cells):
            client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
        return nbformat.from_dict(client.nb)

    def watch_memory(self, until):
        process = psutil.Process(self._client.km.provisioner.pid)
        while not until.wait(0.01):
            self.peak_memory = max(self.peak_memory, process.memory_info().rss)


@contextmanager
def kernel_for(path, folder, version=None):
    """The kernel that the tutorial names, or its like for another Hive, with none of the user's own configuration."""
    variables = {**os.environ, "IPYTHONDIR": str(folder / ".ipython")}
    variables.pop("HIVE_KERNEL_WAREHOUSE", None)
    client = NotebookClient(read(path), timeout=120, record_timing=False)
    if version:
        client.kernel_name = KERNELS[version]
    with client.setup_kernel(cwd=folder, env=variables):
        kernel, finished = Kernel(client), threading.Event()
        watcher = threading.Thread(target=kernel.watch_memory, args=[finished])
        watcher.start()
        try:
            yield kernel
        finally:
            finished.set()
            watcher.join()
