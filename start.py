"""Set up HiveQL Notebook in .venv, with nothing but Python, and then open it or test it."""

from __future__ import annotations

import contextlib
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path
from urllib.parse import quote

USAGE = """\
python start.py [lab] [OPTIONS]   open the course where you stopped; the options are JupyterLab's
python start.py test [OPTIONS]    run the tests; the options are pytest's
python start.py lint              check the style, the types and the layers"""

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PROGRAMS = HOME / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = PROGRAMS / "python"
FIRST_LESSON = "tutorials/01_first_queries.ipynb"
# Each kernel writes its notebook's path here as it runs a cell.
BOOKMARK = HOME / "bookmark"


def run(*command: str | Path) -> None:
    """Run a program in the project's folder, and end with its status if it fails."""
    # As if .venv were activated, so that a notebook or a terminal in JupyterLab finds `hiveql`.
    path = os.pathsep.join([str(PROGRAMS), *os.get_exec_path()])
    with subprocess.Popen(command, cwd=ROOT, env={**os.environ, "PATH": path}) as process:
        while process.returncode is None:
            # Ctrl-C reaches the program too, and JupyterLab asks before it stops.
            with contextlib.suppress(KeyboardInterrupt):
                process.wait()
    if process.returncode:
        sys.exit(process.returncode)


def install(extra: str) -> None:
    """Install the project with one of its extras, unless that was done since its settings last changed."""
    # Even an editable install makes a copy of the JupyterLab extension.
    sources = [ROOT / "pyproject.toml", *sorted(ROOT.glob("labextension/*.*"))]
    wanted = hashlib.sha256(bytes(ROOT) + b"".join(path.read_bytes() for path in sources)).hexdigest()
    stamp = HOME / f"installed-{extra}"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {HOME}. The first time takes a minute or two.", flush=True)
    if not (HOME / "pyvenv.cfg").exists():
        venv.create(HOME, symlinks=sys.platform != "win32", with_pip=True)
    elif not any(PROGRAMS.glob("pip*")):  # Another tool made it, or its making was cut short.
        run(PYTHON, "-m", "ensurepip")
    run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", f".[{extra}]")
    stamp.write_text(wanted)


def notebook_to_open() -> str:
    """The one in which a cell last ran, if it is still in the project's folder, and otherwise the first lesson."""
    with contextlib.suppress(OSError, ValueError):
        last = (ROOT / os.fsdecode(BOOKMARK.read_bytes())).resolve()
        if last.is_file():
            return last.relative_to(ROOT).as_posix()
    return FIRST_LESSON


def main(arguments: list[str]) -> None:
    task, *options = arguments if arguments and not arguments[0].startswith("--") else ["lab", *arguments]
    if task == "lab" and options != ["--help"]:
        install("lab")
        os.environ["HIVE_KERNEL_BOOKMARK"] = str(BOOKMARK)
        url = f"/lab/tree/{quote(notebook_to_open())}"
        # In a container the only user is often root.
        run(PYTHON, "-m", "jupyterlab", "--allow-root", f"--LabApp.default_url={url}", *options)
    elif task == "test":
        install("test")
        run(PYTHON, "-m", "pytest", *options)
    elif task == "lint":
        install("lint")
        run(PROGRAMS / "ruff", "check")
        run(PROGRAMS / "ruff", "format", "--check")
        for platform in ("linux", "darwin", "win32"):  # so that a call that only some systems have is an error
            run(PROGRAMS / "mypy", "--platform", platform, "--cache-dir", f".mypy_cache/{platform}")
        run(PROGRAMS / "lint-imports")
    else:
        sys.exit(USAGE)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("HiveQL Notebook needs Python 3.11 or newer.")
    main(sys.argv[1:])
