"""Finding what `CREATE FUNCTION f AS 'name'` names: Python code, or one of Hive's own Java classes."""

from __future__ import annotations

import importlib
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import resources
from pathlib import Path
from types import ModuleType

from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.python.calling import describe_error
from hive_kernel.compute.functions.python.declaring import declaration_of, python_function
from hive_kernel.compute.functions.registry import Function
from hive_kernel.core import sandbox
from hive_kernel.core.errors import ExecutionError, HiveError, UnsupportedError, did_you_mean

PYTHON_WAY = (
    "There is no Java here. Write the function in Python, and then:"
    " ADD FILE my_functions.py; CREATE TEMPORARY FUNCTION f AS 'my_functions.f';"
)
_HIVE_UDF_PACKAGE = "org.apache.hadoop.hive.ql.udf."


def load_function(name: str, source: str, files: Sequence[Path]) -> Function:
    """The function that `source` names, looked for among the added `files` first."""
    if source.startswith(_HIVE_UDF_PACKAGE) and (built_in := hive_classes().get(source[len(_HIVE_UDF_PACKAGE) :])):
        if built_in not in built_ins():
            raise UnsupportedError(f"{source} is the function {built_in}, which is not built here")
        return built_ins()[built_in]
    sandbox.forbid(f"loading the function {source}")
    module_name, _, attribute = source.rpartition(".")
    if not (module_name and all(map(str.isidentifier, source.split(".")))):
        raise _not_found(source)
    module = _load_module(module_name, source, files)
    body = getattr(module, attribute, None)
    if not callable(body):
        hint = did_you_mean(attribute, [key for key, value in vars(module).items() if callable(value)])
        raise ExecutionError(f"The module {module_name} has no function {attribute}", hint=hint)
    return python_function(name, body, declaration_of(body))


def _load_module(name: str, source: str, files: Sequence[Path]) -> ModuleType:
    added = [path for path in files if path.name == f"{name}.py"]
    try:
        with _importing_from(files):
            return _run_file(added[-1]) if added else importlib.import_module(name)
    except HiveError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise _not_found(source) from None
        raise ExecutionError(f"Loading {name} raised {describe_error(error)}") from error


def _run_file(path: Path) -> ModuleType:
    """A fresh module each time, so that creating the function again picks up an edit."""
    # Under a name of its own, so that a learner's `random.py` does not hide Python's.
    module = ModuleType(f"{__package__}.added.{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def _importing_from(files: Sequence[Path]) -> Iterator[None]:
    """Let added modules import one another, and whatever is in an added zip file."""
    entries = [str(path if path.suffix == ".zip" else path.parent) for path in files]
    sys.path.extend(entries)
    importlib.invalidate_caches()
    try:
        yield
    finally:
        for entry in entries:
            del sys.path[len(sys.path) - 1 - sys.path[::-1].index(entry)]


def _not_found(source: str) -> HiveError:
    message = f"return code 1 from org.apache.hadoop.hive.ql.exec.FunctionTask. Class {source} not found"
    return ExecutionError(message, hint=PYTHON_WAY)


@cache
def hive_classes() -> dict[str, str]:
    """The function that each of Hive's classes implements, as its DESCRIBE FUNCTION EXTENDED says."""
    classes: dict[str, str] = json.loads(resources.files(__package__).joinpath("hive_classes.json").read_bytes())
    return classes
