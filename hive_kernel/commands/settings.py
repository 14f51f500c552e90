"""SET, RESET and SHOW CONF, and the values that `${name}` references take."""

from __future__ import annotations

import os
import platform
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from hive_kernel.commands.definitions.clauses import ddl_failure
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core import sandbox
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError, Span
from hive_kernel.core.notices import Notice
from hive_kernel.core.settings import checks
from hive_kernel.core.settings.catalog import HONOURED, OWN_SETTINGS
from hive_kernel.core.settings.secrets import is_hidden, is_secret
from hive_kernel.core.users import current_user
from hive_kernel.sql.commands.session import ListSettings, Reset, SetValue, ShowConf, ShowSetting
from hive_kernel.sql.script import substitute
from hive_kernel.sql.tokens import QUOTED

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

_VARIABLES = ("hivevar:", "system:")
_SETTINGS = ("hiveconf:", "metaconf:")


def with_values(text: str, environment: Environment) -> str:
    """A statement's text with its variables replaced."""
    if environment.settings.flag("hive.variable.substitute"):
        depth = environment.settings.number("hive.variable.substitute.depth")
        text = substitute(text, lambda reference: _value_of(reference, environment), depth)
    # Python values go in last and only once, so that a ${...} inside a Python string stays text.
    return _with_python_values(text, environment) if "${py:" in text else text


def unset_variable(text: str, environment: Environment) -> Notice | None:
    """A notice about the first reference that substitution left in `text`."""
    if not environment.settings.flag("hive.variable.substitute") or not (match := _PLAIN_REFERENCE.search(text)):
        return None
    reference, name = match[1], match[1].rpartition(":")[2]
    if _value_of(reference, environment) is not None or (environment.server and "conf:" in reference):
        return None
    unset = f"{match[0]} has no value, so it stays as it is."
    for namespace in ("hivevar", "hiveconf"):
        if _value_of(f"{namespace}:{name}", environment) is not None:
            return Notice(f"{unset} Did you mean ${{{namespace}:{name}}}?")
    if reference.startswith(("env:", "py:")):
        return Notice(unset)
    return Notice(unset, f"SET {reference if ':' in reference else f'hivevar:{name}'}=...;")


@handles(SetValue)
def assign(statement: SetValue, environment: Environment, context: Context) -> Result:
    name, value = statement.name, statement.value
    if name.startswith("env:"):
        raise HiveError("env:* variables can not be set.", hint=f"SET hivevar:{name[4:]}=... makes a variable.")
    if "\n" in value and (command := _statement_inside(value)):
        context.notify(f"The value runs on into a line that starts with {command}. Is a semicolon missing?")
    if name.startswith(_VARIABLES):
        environment.variables[name] = value
        if ": " in name:
            text = "The space after the colon becomes part of the name, so that ${...} cannot find it."
            context.notify(text, f"SET {name.replace(' ', '')}={value};")
    else:
        _assign_setting(name.partition(":")[2] if name.startswith(_SETTINGS) else name, value, environment, context)
    return Result(summary=_shown(name, value))


@handles(ShowSetting)
def show_setting(statement: ShowSetting, environment: Environment, context: Context) -> Result:
    name, known = statement.name, environment.settings.catalog
    if is_hidden(name, known):
        return _lines([f"{name} is a hidden config"])
    if name.startswith((*_VARIABLES, *_SETTINGS, "env:")):
        if (value := _value_of(name, environment)) is None:
            raise HiveError(f"{name} is undefined", hint=f"SET {name}=value; gives it a value.")
    elif (value := _setting_value(name, environment)) is None and (value := _value_of(name, environment)) is None:
        if " " in name:
            context.notify("SET needs = between a name and its value.", f"SET {'='.join(name.split(None, 1))};")
        elif not checks.is_known(name, known) and (hint := checks.spelling_hint(name, known)):
            context.notify(hint)
        return _lines([f"{name} is undefined"])
    return _lines([f"{name}={value}"])


@handles(ListSettings)
def list_settings(statement: ListSettings, environment: Environment, context: Context) -> Result:
    """Hive lists the process's environment too, which would put its secrets into a saved notebook."""
    known = environment.settings.catalog
    values = {
        name: value
        for name, value in environment.settings.defaults.items()
        if statement.verbose or name.startswith(("hive.", "hive_kernel."))
    }
    values |= {**environment.settings.changed, **environment.variables}
    return _lines([_shown(name, value) for name, value in sorted(values.items()) if not is_hidden(name, known)])


@handles(Reset)
def reset(statement: Reset, environment: Environment, context: Context) -> Result:
    """As in Hive, a bare RESET leaves variables and the user's own names alone."""
    changed = environment.settings.changed
    names = statement.names or [
        name for name in changed if name.startswith("hive.") or checks.is_known(name, environment.settings.catalog)
    ]
    for name in names:
        environment.settings.reset(name)
    return Result(summary=f"Reset {', '.join(statement.names) or 'every setting'}")


@handles(ShowConf)
def show_conf(statement: ShowConf, environment: Environment, context: Context) -> Result:
    name, known = statement.name, environment.settings.catalog
    if name not in known.types:
        raise ddl_failure(f"invalid configuration name {name}", checks.spelling_hint(name, known))
    if name in OWN_SETTINGS:
        description = OWN_SETTINGS[name].description
    else:
        choices = known.choices.get(name)
        description = f"Expects one of [{', '.join(choices)}]. " if choices else ""
        description += "Honoured here." if name in HONOURED else "Accepted, with no effect here."
    row = (environment.settings.defaults.get(name, ""), known.types[name], description)
    return Result.listing(("default", "type", "desc"), [row])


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


def _value_of(reference: str, environment: Environment) -> str | None:
    """The value of `namespace:name`. A bare name is a hivevar."""
    namespace, _, name = reference.partition(":")
    match namespace:
        case "hiveconf" | "metaconf" if name:  # A server fills in its own settings.
            return None if environment.server else _setting_value(name, environment)
        case "env" if name:
            sandbox.forbid("reading an environment variable")
            return os.environ.get(name)
        case "system" if name in _SYSTEM_PROPERTIES:
            return environment.variables.get(reference, str(_SYSTEM_PROPERTIES[name]()))
        case "system" | "hivevar" if name:
            return environment.variables.get(reference)
    value = environment.variables.get(f"hivevar:{reference}")
    computed = environment.computed_variables.get(reference)
    return computed() if value is None and computed else value


def _setting_value(name: str, environment: Environment) -> str | None:
    """As in Hadoop, a bare `${name}` in a setting's value means another setting."""
    settings = environment.settings
    value = settings.get(name)
    return value and substitute(value, settings.get, settings.number("hive.variable.substitute.depth"))


def _assign_setting(name: str, value: str, environment: Environment, context: Context) -> None:
    checks.check_assignment(name, value, environment.settings.catalog)
    name = environment.settings.current_name(name)
    environment.settings.set(name, value)
    if mistake := checks.mistake_in(name, value, environment.settings.catalog):
        context.notices.append(mistake)
    elif name not in environment.idle_settings and (idle := checks.lack_of_effect(name, environment.settings)):
        environment.idle_settings.add(name)
        context.notices.append(idle)


def _shown(name: str, value: str) -> str:
    """A value may have come from ${env:...}, and an output is saved with its notebook."""
    return f"{name}={'***' if value and is_secret(name, value) else value}"


def _statement_inside(value: str) -> str | None:
    openings = (line.split()[0].upper() for line in value.splitlines()[1:] if line.strip())
    return next((word for word in openings if word in ("SET", "SELECT", "INSERT", "CREATE", "USE")), None)


def _lines(lines: list[str]) -> Result:
    return Result.listing(("set",), ([line] for line in lines))
