"""Where the value of a `${name}` comes from, and what to say of one that has none."""

from __future__ import annotations

import os
import platform
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from hive_kernel.commands.environment import Environment
from hive_kernel.errors import HiveError, Span
from hive_kernel.notices import Notice
from hive_kernel.syntax.tokens import QUOTED
from hive_kernel.syntax.variables import substitute
from hive_kernel.users import current_user

_PYTHON_REFERENCE = re.compile(r"\$\{py:(?P<name>[^}$ ]+)\}")
_PLAIN_REFERENCE = re.compile(r"\$\{((?:\w+:)?[A-Za-z_][\w.]*)\}")
_SYSTEM_PROPERTIES: dict[str, Callable[[], object]] = {
    "user.name": current_user,
    "user.home": lambda: os.path.expanduser("~"),  # noqa: PTH111 - Path.home() may raise
    "user.dir": Path.cwd,
    "java.io.tmpdir": tempfile.gettempdir,
    "os.name": platform.system,
    "file.separator": lambda: os.sep,
    "path.separator": lambda: os.pathsep,
    "file.encoding": lambda: "UTF-8",
}


def with_values(text: str, environment: Environment) -> str:
    """A statement's text with its variables replaced."""
    if environment.settings.flag("hive.variable.substitute"):
        depth = environment.settings.number("hive.variable.substitute.depth")
        text = substitute(text, lambda reference: value_of(reference, environment), depth)
    # Last and once, so that a ${...} inside a Python string stays text.
    return _with_python_values(text, environment) if "${py:" in text else text


def _with_python_values(text: str, environment: Environment) -> str:
    """A literal is safe only where HiveQL reads it as one: not in a comment, in quotes or in a shell."""

    def replacement(match: re.Match[str]) -> str:
        inner = _PYTHON_REFERENCE.search(match[0])
        if inner is None or match[0].startswith(("--", "/*")):
            return match[0]
        if (literal := environment.python_value(inner["name"])) is None:
            return match[0]
        if text.lower().startswith(("!", "dfs")):
            raise HiveError(f"{inner[0]} is a HiveQL literal, which a shell command cannot take")
        if inner[0] != match[0]:
            hint = f"Write it without them. For part of a string: concat('...', {inner[0]})."
            raise HiveError(f"{inner[0]} brings its own quotes", hint=hint, span=Span(*match.span()))
        return literal

    return re.sub(f"(?s){QUOTED.pattern}|{_PYTHON_REFERENCE.pattern}", replacement, text)


def value_of(reference: str, environment: Environment) -> str | None:
    """The value of `namespace:name`. A bare name is a hivevar."""
    namespace, _, name = reference.partition(":")
    match namespace:
        case "hiveconf" | "metaconf" if name:  # A server fills in its own settings.
            return None if environment.server else setting_value(name, environment)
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
    if not environment.settings.flag("hive.variable.substitute") or not (match := _PLAIN_REFERENCE.search(text)):
        return None
    reference, name = match[1], match[1].rpartition(":")[2]
    if value_of(reference, environment) is not None or (environment.server and "conf:" in reference):
        return None
    unset = f"{match[0]} has no value, so it stays as it is."
    for namespace in ("hivevar", "hiveconf"):
        if value_of(f"{namespace}:{name}", environment) is not None:
            return Notice(f"{unset} Did you mean ${{{namespace}:{name}}}?")
    if reference.startswith(("env:", "py:")):
        return Notice(unset)
    return Notice(unset, f"SET {reference if ':' in reference else f'hivevar:{name}'}=...;")
