"""Where the value of a `${name}` comes from, and what to say of one that has none."""

from __future__ import annotations

import os
import platform
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from hive_kernel.commands.environment import Environment
from hive_kernel.notices import Notice
from hive_kernel.syntax.variables import substitute, substitute_once
from hive_kernel.users import current_user

_PLAIN_REFERENCE = re.compile(r"\$\{((?:\w+:)?[A-Za-z_][\w.]*)\}")
_SYSTEM_PROPERTIES: dict[str, Callable[[], object]] = {
    "user.name": current_user,
    "user.home": Path.home,
    "user.dir": Path.cwd,
    "java.io.tmpdir": tempfile.gettempdir,
    "os.name": platform.system,
    "file.separator": lambda: os.sep,
    "path.separator": lambda: os.pathsep,
    "file.encoding": lambda: "UTF-8",
}


def with_values(text: str, environment: Environment) -> str:
    """A statement's text with its variables replaced."""

    def python_value(reference: str) -> str | None:
        return environment.python_value(reference[3:]) if reference.startswith("py:") else None

    if environment.settings.flag("hive.variable.substitute"):
        depth = environment.settings.number("hive.variable.substitute.depth")
        text = substitute(text, lambda reference: value_of(reference, environment), depth)
    # Last and once, so that a ${...} inside a Python string stays text.
    return substitute_once(text, python_value) or text


def value_of(reference: str, environment: Environment) -> str | None:
    """The value of `namespace:name`. A bare name is a hivevar."""
    namespace, _, name = reference.partition(":")
    match namespace:
        case "hiveconf" | "metaconf" if name:
            return setting_value(name, environment)
        case "env" if name:
            return os.environ.get(name)
        case "system" if name in _SYSTEM_PROPERTIES:
            return environment.variables.get(reference, str(_SYSTEM_PROPERTIES[name]()))
        case "system" | "hivevar" if name:
            return environment.variables.get(reference)
    value = environment.variables.get(f"hivevar:{reference}")
    computed = environment.computed_variables.get(reference)
    return computed() if value is None and computed else value


def setting_value(name: str, environment: Environment) -> str | None:
    """As in Hadoop, a bare `${name}` in a setting's value means another setting."""
    settings = environment.settings
    value = settings.get(name)
    return value and substitute(value, settings.get, settings.number("hive.variable.substitute.depth"))


def unset_variable(text: str, environment: Environment) -> Notice | None:
    """A remark on the first reference that substitution left in `text`."""
    if not environment.settings.flag("hive.variable.substitute") or not (
        match := _PLAIN_REFERENCE.search(text)
    ):
        return None
    reference, name = match[1], match[1].rpartition(":")[2]
    if value_of(reference, environment) is not None:
        return None
    unset = f"{match[0]} has no value, so it stays as it is."
    for namespace in ("hivevar", "hiveconf"):
        if value_of(f"{namespace}:{name}", environment) is not None:
            return Notice(f"{unset} Did you mean ${{{namespace}:{name}}}?")
    if reference.startswith(("env:", "py:")):
        return Notice(unset)
    return Notice(unset, f"SET {reference if ':' in reference else f'hivevar:{name}'}=...;")
