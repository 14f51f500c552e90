"""Copy the course's notebooks and the manual into a folder. A file that is there already is kept."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from hive_kernel.core.wording import counted

_INSTALLED_AT = "share/hiveql-notebook/tutorials/"
# In a clone the manual is beside the course, and in a copy it is inside.
_MOVED_LINKS = {b"](../docs/": b"](docs/", b"](../tutorials/": b"](../"}


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hiveql tutorials", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("tutorials"), help="by default, tutorials")
    folder = parser.parse_args(arguments).folder
    if not (installed := _installed_files()):
        parser.exit(1, "The tutorials were not installed with this copy of hiveql-notebook. Install it again.\n")
    missing = [name for name in installed if not os.path.lexists(folder / name)]
    try:
        for name in missing:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(_relinked(installed[name]))
    except OSError as error:
        parser.exit(1, f"The tutorials could not be copied: {error}\n")
    kept = f", and kept the {len(installed) - len(missing)} that it had" if len(missing) < len(installed) else ""
    print(f"Copied {counted(len(missing), 'file')} to {folder}{kept}. Open 00_contents.ipynb there in JupyterLab.")
    return 0


def _relinked(path: Path) -> bytes:
    content = path.read_bytes()
    for old, new in _MOVED_LINKS.items() if path.suffix in (".ipynb", ".md") else ():
        content = content.replace(old, new)
    return content


def _installed_files() -> dict[str, Path]:
    """By their names within the course."""
    files = (file for file in metadata.files("hiveql-notebook") or () if _INSTALLED_AT in file.as_posix())
    return {file.as_posix().partition(_INSTALLED_AT)[2]: Path(str(file.locate())) for file in files}
