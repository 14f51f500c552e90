"""An IPython shell that hands a cell to the `%%hive` magic unless it is told that it is Python."""

from __future__ import annotations

from ipykernel.zmqshell import ZMQInteractiveShell

from hive_kernel.kernel.cells import asked_about, is_python, split_cell, without_header

_MAGICS = "get_ipython().magics_manager.registry['HiveMagics']"


class HiveShell(ZMQInteractiveShell):
    # For the whole of a request, since magics such as %time send their code through here too.
    speaks_python = False

    def transform_cell(self, raw_cell: str) -> str:
        if self.speaks_python or is_python(raw_cell):
            return str(super().transform_cell(without_header(raw_cell)))
        if name := asked_about(raw_cell):
            return f"{_MAGICS}.show_help({name!r})\n"
        magics, script = split_cell(raw_cell)
        python = super().transform_cell(magics) if magics else ""
        if script.strip():
            python += f"{_MAGICS}.run({script!r})\n"
        return python
