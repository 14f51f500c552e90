"""Run the tutorials and save them with their outputs: `python -m tests.tutorials.save [NUMBER ...] [--no-run]`.

Each translated notebook is then assembled from the English one. With `--no-run`, only that is done.
Only what is the same on every run is kept, so a diff shows just what changed for the reader.
"""

import re
import sys
import tempfile
from itertools import product
from pathlib import Path

import nbformat

from hive_kernel.display.export import exportable
from tests.tutorials.running import TUTORIALS, code_cells, kernel_for
from tests.tutorials.translating import LANGUAGES, NOTEBOOKS, path_in, translated

_TIME = r"(?:\d+ ms|\d+\.\d s)"
_SMALL = re.escape(exportable("<small>"))
_UNWANTED = re.compile(
    "|".join(
        [
            # GitHub drops them, and so does JupyterLab in a fresh clone. The rule that hides a picture's copy stays.
            r"<div[^>]*><style>\.hq\{.*?</style></div>",
            r"<style scoped>.*?</style>",  # of a DataFrame
            r" hq-[0-9a-f]{32}",
            r" Time: \d+\.\d\d ms",  # of an operator, under EXPLAIN ANALYZE
            rf" · {_TIME}\b",
            rf" \u2002{_SMALL}{_TIME}</span>",
            rf"(?<={_SMALL}){_TIME}(?: · |(?=</span>))",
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
            output.get("metadata", {}).pop("hiveql", None)
            for kind, content in output.get("data", {}).items():
                output.data[kind] = _UNWANTED.sub("", content)
    return notebook


def _is_lasting(output):
    return "data" not in output or any(map(output.data.get, ("text/html", "text/plain", "image/svg+xml")))


def write(notebook, path):
    path.write_text(nbformat.writes(settled(notebook)) + "\n", encoding="utf-8", newline="\n")


def main(numbers, is_run):
    for path in TUTORIALS if is_run else ():
        if not numbers or int(path.name[:2]) in numbers:
            with tempfile.TemporaryDirectory() as folder, kernel_for(path, Path(folder)) as kernel:
                write(kernel.run_all(), path)
            print(f"{path.name}: {path.stat().st_size // 1000} kB")
    for language, path in product(LANGUAGES, NOTEBOOKS):
        write(translated(path, language), path_in(language, path))


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:] if each != "--no-run"], is_run="--no-run" not in sys.argv)
