"""Running the command of a TRANSFORM, in a folder that holds the files that ADD FILE named."""

from __future__ import annotations

import os
import re
import shutil
import stat
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.disk import require_disk_space
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.memory import ALWAYS_AFFORDABLE, memory_limit
from hive_kernel.core.wording import in_bytes
from hive_kernel.storage.warehouse.confinement import confined_command
from hive_kernel.storage.warehouse.files import explain_os_errors

_WORD = re.compile(r""" *((?:"[^"]*"|'[^']*'|[^ ])+)""")
_SHELL_WORDS = frozenset(["|", ">", "<", "&&"])
_SECONDS_BETWEEN_CHECKS = 0.05
_ERROR_BYTES_SHOWN = 2000
_MAX_GROWTH = 10  # of a large input


class Script:
    """A command and its scratch folder, which lasts as long as the `with` block."""

    def __init__(self, command: str, context: Context) -> None:
        self._command = command
        self._words = _split(command)
        if context.confined_to:
            self._words = confined_command(self._words, context.confined_to)
        self._context = context
        self.tasks: set[int] = set()
        self._bytes_fed = 0

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            self._errors, self._folder = self._scratch / "errors", self._scratch / "work"
            self._folder.mkdir()
            for path, kind in self._context.resources.items():
                _bring(path, self._folder / path.name, unpack=kind == "archive")
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def feed(self, task: int, lines: bytes) -> None:
        """Add to the input of one task's copy of the command."""
        self.tasks.add(task)
        self._bytes_fed += len(lines)
        if self._bytes_fed > ALWAYS_AFFORDABLE:
            require_disk_space(self._scratch, len(lines), self._context.output_estimates)
        with explain_os_errors(self._scratch), (self._scratch / f"input-{task}").open("ab") as stream:
            stream.write(lines)

    def run(self, task: int) -> Path:
        """The file of what a task's copy writes. Files carry its lines both ways, so no full pipe can stall it."""
        source, output = self._scratch / f"input-{task}", self._scratch / f"output-{task}"
        most = max(memory_limit() // 4, _MAX_GROWTH * source.stat().st_size)
        process = self._start(source, output)
        try:
            while process.poll() is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_BETWEEN_CHECKS)
                check_cancelled()
                if (size := output.stat().st_size + self._errors.stat().st_size) > most:
                    raise ExecutionError(f"{self._command} wrote more than {in_bytes(most)}", hint="Does it ever stop?")
                if size > ALWAYS_AFFORDABLE:
                    require_disk_space(self._scratch, 0, ())
        finally:
            process.kill()
            process.wait()
        os.truncate(source, 0)
        with self._errors.open("rb") as errors:
            errors.seek(max(self._errors.stat().st_size - _ERROR_BYTES_SHOWN, 0))
            complaints = errors.read().decode(errors="replace").strip()
        if process.returncode:
            raise ExecutionError(
                "An error occurred when trying to close the Operator running your custom script:"
                f" {self._command} ended with status {process.returncode}\n{complaints}".rstrip(),
                code=20003,
                hint=self._shell_hint(),
            )
        if complaints:
            self._context.notify(f"{self._command} wrote to its standard error: {complaints}")
        return output

    def _start(self, source: Path, output: Path) -> subprocess.Popen[bytes]:
        # `python` is then the kernel's own, with the libraries that the notebook has.
        search_path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path(), str(self._folder)])
        name, *arguments = self._words or [""]
        program = shutil.which(self._folder / name if os.path.dirname(name) else name, path=search_path)  # noqa: PTH120
        if program is None:
            raise self._cannot_start("there is no such program", f"A script of your own needs ADD FILE {name}.")
        environment = os.environ | {"PATH": search_path, "PYTHONUTF8": "1"}
        with source.open("rb") as stdin, output.open("wb") as stdout, self._errors.open("wb") as stderr:
            try:
                return subprocess.Popen(
                    [program, *arguments], stdin=stdin, stdout=stdout, stderr=stderr, cwd=self._folder, env=environment
                )
            except (OSError, ValueError) as error:
                hint = f"Name the interpreter too: USING 'python {self._command}'."
                raise self._cannot_start(str(getattr(error, "strerror", error)), hint) from None

    def _cannot_start(self, reason: str, hint: str) -> ExecutionError:
        return ExecutionError(f"Unable to initialize custom script {self._command}: {reason}", code=20000, hint=hint)

    def _shell_hint(self) -> str | None:
        if _SHELL_WORDS.isdisjoint(self._words):
            return None
        return """No shell reads the command. For a pipe, write USING 'sh -c "one | other"'."""


def _split(command: str) -> list[str]:
    """Hive's rule: spaces part the words, and quotes go only where they enclose a whole word."""
    words = _WORD.findall(command)
    return [word[1:-1] if len(word) > 1 and word[0] == word[-1] in "'\"" else word for word in words]


def _bring(source: Path, copy: Path, *, unpack: bool) -> None:
    """A copy, so that no script can spoil the user's own file."""
    try:
        if source.is_dir():
            shutil.copytree(source, copy, symlinks=True, dirs_exist_ok=True)
        elif unpack and zipfile.is_zipfile(source):
            shutil.unpack_archive(source, copy, "zip")
        elif unpack:
            shutil.unpack_archive(source, copy, filter="data")
        else:
            shutil.copyfile(source, copy)
            copy.chmod(stat.S_IRWXU)
    except (OSError, tarfile.TarError, zipfile.BadZipFile) as error:
        hint = f"DELETE {'ARCHIVE' if unpack else 'FILE'} {source} takes it off the list."
        raise ExecutionError(f"The added file {source} cannot be read: {error}", hint=hint) from None
