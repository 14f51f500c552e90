"""Run the tutorials and save them with their outputs: `python -m tests.tutorials.save [NUMBER ...]`.

Only what is the same on every run is kept, so a diff shows just what changed for the reader.
"""

import re
import sys
import tempfile
from pathlib import Path

import nbformat

from tests.tutorials.running import TUTORIALS, code_cells, kernel_for

_WIDGET = "application/vnd.jupyter.widget-view+json"
_TIME = r"(?:\d+ ms|\d+\.\d s)"
_UNWANTED = re.compile(
    "|".join(
        [
            r"<style[^>]*>.*?</style>",  # GitHub drops them, and so does JupyterLab in a fresh clone.
            r" plan-[0-9a-f]{32}",
            r" Time: \d+\.\d\d ms",  # of an operator, under EXPLAIN ANALYZE
            rf" · {_TIME}\b",
            rf" \u2002<small>{_TIME}</small>",
            rf"(?<=<small>){_TIME}(?: · |(?=</small>))",
            rf"^{_TIME}(?: · |$)",
        ]
    ),
    re.DOTALL | re.MULTILINE,
)


def settled(notebook):
    """The notebook without timings, ids, stylesheets, spent progress bars and live controls."""
    for cell in code_cells(notebook):
        cell.outputs = [output for output in cell.outputs if _is_lasting(output)]
        for output in cell.outputs:
            for kind, content in output.get("data", {}).items():
                output.data[kind] = _UNWANTED.sub("", content)
    return notebook


def _is_lasting(output):
    return "data" not in output or (_WIDGET not in output.data and any(output.data.values()))


def main(numbers):
    for path in TUTORIALS:
        if not numbers or int(path.name[:2]) in numbers:
            with tempfile.TemporaryDirectory() as folder, kernel_for(path, Path(folder)) as kernel:
                notebook = settled(kernel.run_all())
            path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
            print(f"{path.name}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main([int(number) for number in sys.argv[1:]])
