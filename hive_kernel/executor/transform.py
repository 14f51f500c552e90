"""TRANSFORM: rows go to a command's standard input as lines, and its lines come back as rows."""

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
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from operator import call
from pathlib import Path
from typing import Self, cast

import pandas as pd

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.disk import require_disk_space
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.memory import ALWAYS_AFFORDABLE, memory_limit
from hive_kernel.core.wording import in_bytes
from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import empty_frame, frame_of
from hive_kernel.executor.spilling import kept
from hive_kernel.planner.logical.nodes import DELIMITED_JSON, Transform
from hive_kernel.planner.physical.nodes import TransformExec
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.storage import Storage
from hive_kernel.storage.formats.text import decode_lines, encode_lines, line_readers
from hive_kernel.storage.warehouse.confinement import confined_command
from hive_kernel.storage.warehouse.files import explain_os_errors

# Running the command of a TRANSFORM, in a folder that holds the files that ADD FILE named.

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


# TRANSFORM: rows go to a command's standard input as lines, and its lines come back as rows.

_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


@operator(TransformExec)
def run_transform(node: TransformExec, execution: Execution) -> Sequence[Batch]:
    """Each task's lines wait in a file, so neither they nor the command's have to fit in memory."""
    transform, context = node.transform, execution.context
    with ExitStack() as stack:
        script = None  # Hive starts the command when the first row arrives.
        for frame in filter(len, map(call, execution.batches(node.input))):
            script = script or stack.enter_context(Script(transform.command, context))
            for task, share in frame.groupby(transform.task.label) if transform.task else [(0, frame)]:
                arguments = list(map(execution.evaluator(share), transform.arguments))
                script.feed(cast(int, task), _lines(transform, arguments, context))
        if script is None:
            return [Computed(empty_frame(node.fields))]
        splits = ((task, read) for task in sorted(script.tasks) for read in line_readers(script.run(task)))
        return kept([partial(_rows, node, task, read, context) for task, read in splits], execution)


def _rows(node: TransformExec, task: int, read: Callable[[], bytes], context: Context) -> pd.DataFrame:
    transform = node.transform
    names = tuple(field.name for field in transform.outputs)
    layout = Layout(names, tuple(field.type for field in transform.outputs), transform.output_storage)
    decoded = decode_lines(read(), layout, context)
    columns = [_unescaped(decoded.columns[name], context) for name in names]
    if transform.task:
        columns.append(Column.constant(transform.task.type, task, decoded.length))
    return frame_of(node.labels, columns, decoded.length)


def _lines(node: Transform, columns: Sequence[Column], context: Context) -> bytes:
    storage = node.input_storage
    if storage.serde == DELIMITED_JSON:
        storage = Storage(serde_properties=storage.serde_properties)
        columns = [column if column.type.is_primitive else printed(column) for column in columns]
    columns = [_escaped(column, context) for column in columns]
    names = tuple(f"_col{position}" for position in range(len(columns)))
    layout = Layout(names, tuple(column.type for column in columns), storage)
    return encode_lines(layout, columns, context)


def _is_escaped(column: Column, context: Context) -> bool:
    return column.type.is_text and context.settings.flag("hive.transform.escape.input")


def _escaped(column: Column, context: Context) -> Column:
    if not _is_escaped(column, context):
        return column
    table = str.maketrans(_ESCAPES)
    return map_values(lambda text: text.translate(table), column.type, column)


def _unescaped(column: Column, context: Context) -> Column:
    if not _is_escaped(column, context):
        return column
    return map_values(lambda text: re.sub(r"\\[\\tnr]", lambda found: _UNESCAPES[found[0]], text), column.type, column)
