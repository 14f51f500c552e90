"""SET, RESET and SHOW CONF."""

from __future__ import annotations

from hive_kernel.commands.defining.clauses import ddl_failure
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.variables import setting_value, value_of
from hive_kernel.context import Context
from hive_kernel.errors import HiveError
from hive_kernel.result import Result
from hive_kernel.settings import checks
from hive_kernel.settings.catalog import catalog
from hive_kernel.settings.honoured import HONOURED
from hive_kernel.settings.own import OWN_SETTINGS
from hive_kernel.settings.secrets import is_hidden, is_secret
from hive_kernel.syntax.commands.settings import Assignment, ListSettings, Reset, ShowConf, ShowSetting

_VARIABLES = ("hivevar:", "system:")
_SETTINGS = ("hiveconf:", "metaconf:")


@handles(Assignment)
def assign(statement: Assignment, environment: Environment, context: Context) -> Result:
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
    name = statement.name
    if is_hidden(name):
        return _lines([f"{name} is a hidden config"])
    if name.startswith((*_VARIABLES, *_SETTINGS, "env:")):
        if (value := value_of(name, environment)) is None:
            raise HiveError(f"{name} is undefined", hint=f"SET {name}=value; gives it a value.")
    elif (value := setting_value(name, environment)) is None and (value := value_of(name, environment)) is None:
        if " " in name:
            context.notify("SET needs = between a name and its value.", f"SET {'='.join(name.split(None, 1))};")
        elif not checks.is_known(name) and (hint := checks.spelling_hint(name)):
            context.notify(hint)
        return _lines([f"{name} is undefined"])
    return _lines([f"{name}={value}"])


@handles(ListSettings)
def list_settings(statement: ListSettings, environment: Environment, context: Context) -> Result:
    """Hive lists the process's environment too, which would put its secrets into a saved notebook."""
    values = {
        name: value
        for name, value in catalog().defaults.items()
        if statement.verbose or name.startswith(("hive.", "hive_kernel."))
    }
    values |= {**environment.settings.changed, **environment.variables}
    return _lines([_shown(name, value) for name, value in sorted(values.items()) if not is_hidden(name)])


@handles(Reset)
def reset(statement: Reset, environment: Environment, context: Context) -> Result:
    """As in Hive, a bare RESET leaves variables and the user's own names alone."""
    names = statement.names or [name for name in environment.settings.changed if checks.is_known(name)]
    for name in names:
        environment.settings.reset(name)
    return Result(summary=f"Reset {', '.join(statement.names) or 'every setting'}")


@handles(ShowConf)
def show_conf(statement: ShowConf, environment: Environment, context: Context) -> Result:
    name = statement.name
    if name not in catalog().types:
        raise ddl_failure(f"invalid configuration name {name}", checks.spelling_hint(name))
    if name in OWN_SETTINGS:
        description = OWN_SETTINGS[name].description
    else:
        choices = catalog().choices.get(name)
        description = f"Expects one of [{', '.join(choices)}]. " if choices else ""
        description += "Honoured here." if name in HONOURED else "Accepted, with no effect here."
    row = (catalog().defaults.get(name, ""), catalog().types[name], description)
    return Result.listing(("default", "type", "desc"), [row])


def _assign_setting(name: str, value: str, environment: Environment, context: Context) -> None:
    checks.check_assignment(name, value)
    name = environment.settings.current_name(name)
    environment.settings.set(name, value)
    if mistake := checks.mistake_in(name, value):
        context.notices.append(mistake)
    elif name not in environment.idle_settings and (idle := checks.lack_of_effect(name)):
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
