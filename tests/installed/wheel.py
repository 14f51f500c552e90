"""The project as a user of its wheel has it: built, and installed where the checkout cannot be seen."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
JUPYTER_PACKAGES = ("jupysql-plugin", "anywidget", "ipykernel", "jupyterlab", "jupyterlab-widgets", "nbconvert")


@dataclass(frozen=True)
class Installation:
    wheel: Path
    prefix: Path

    def path(self, name):
        """One of `sysconfig`'s folders, such as `scripts` or `purelib`."""
        return Path(sysconfig.get_path(name, "venv", {"base": self.prefix, "platbase": self.prefix}))

    def program(self, name):
        return shutil.which(name, path=self.path("scripts"))

    @property
    def variables(self):
        """The environment variables of a shell that has activated it."""
        kept = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        return {**kept, "PATH": os.pathsep.join([str(self.path("scripts")), *os.get_exec_path()])}

    def run(self, name, *arguments, cwd):
        """Run `python` or `hiveql`, which must succeed, and give what it printed."""
        return _run(self.program(name), *arguments, cwd=cwd, env=self.variables)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A new virtual environment with the wheel in it. It borrows the other packages, so nothing is downloaded."""
    home = tmp_path_factory.mktemp("installed")
    _run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", home, cwd=CHECKOUT)
    installation = Installation(next(home.glob("*.whl")), home / "venv")
    venv.create(installation.prefix, symlinks=sys.platform != "win32")
    pip = (sys.executable, "-m", "pip", "--python", installation.program("python"), "--disable-pip-version-check")
    _run(*pip, "install", "--no-deps", "--no-index", "--no-compile", installation.wheel, env=installation.variables)
    _lend_packages(installation)

    script = "import hive_kernel, hive_magics; print(hive_kernel.__file__); print(hive_magics.__file__)"
    for file in installation.run("python", "-c", script, cwd=home).splitlines():
        assert Path(file).resolve().is_relative_to(installation.prefix.resolve()), f"{file} is not the wheel's"
    return installation


def _lend_packages(installation):
    # Python does not read the .pth files of a folder that is added so, and one of those names the checkout.
    (installation.path("purelib") / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    # Jupyter looks for its pages, extensions and kernels under the prefix.
    for name in JUPYTER_PACKAGES:
        for file in metadata.files(name):
            if file.parts[0] == ".." and "jupyter" in file.parts[:-1] and file.suffix != ".map":
                target = Path(os.path.normpath(installation.path("purelib") / file))
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file.locate(), target)


def _run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
