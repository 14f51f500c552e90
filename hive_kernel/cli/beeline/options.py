"""Beeline's command line. The long options are written in any case, as `--name=value`."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from hive_kernel.cli.arguments import name_and_value

FORMATS = ("table", "vertical", "csv2", "tsv2", "dsv", "csv", "tsv", "xmlattr", "xmlelements")

_LONG_OPTION = re.compile(r"(--[A-Za-z]+)(=.*)?")
# They change only Beeline's colours, speed or diagnostics.
_WITHOUT_EFFECT = ("color", "fastconnect", "maxwidth", "showdbinprompt", "shownestederrs", "showwarnings")


@dataclass
class Preferences:
    """What an option sets, and `!set` changes."""

    outputformat: str = "table"
    showheader: bool = True
    silent: bool = False
    force: bool = False
    verbose: bool = False
    showelapsedtime: bool = True
    nullemptystring: bool = False
    incremental: bool = True
    delimiterfordsv: str = "|"
    headerinterval: int = 100
    maxcolumnwidth: int = 50

    def set(self, name: str, text: str) -> None:
        """Raises ValueError for a name or a value that does not fit."""
        if name in _WITHOUT_EFFECT:
            return
        if name not in _READERS:
            raise ValueError(f"{name} is not supported. These are: {', '.join(_READERS)}")
        choices, read = _READERS[name]
        if not re.fullmatch(choices[0], text):
            raise ValueError(f"{name} takes {choices[1]}")
        setattr(self, name, read(text))


_READERS: dict[str, tuple[tuple[str, str], Callable[[str], object]]] = {
    "outputformat": (("|".join(FORMATS), f"one of {', '.join(FORMATS)}"), str),
    "delimiterfordsv": (("(?s).", "one character"), str),
    **dict.fromkeys(["headerinterval", "maxcolumnwidth"], ((r"[1-9]\d{0,8}", "a number above 0"), int)),
    **dict.fromkeys(
        [name for name, default in vars(Preferences()).items() if isinstance(default, bool)],
        (("(?i)true|false", "true or false"), lambda text: text.lower() == "true"),
    ),
}


@dataclass(frozen=True)
class Options:
    url: str | None
    user: str | None
    password: str | None = field(repr=False)  # Empty, where it is to be asked for.
    password_file: str | None
    scripts: Sequence[str]
    file: str | None
    initial_files: Sequence[str]
    variables: Sequence[tuple[str, str]]
    settings: Sequence[tuple[str, str]]
    warehouse: str | None
    hive: str
    preferences: Preferences


def parse_options(arguments: Sequence[str]) -> Options:
    parser = argparse.ArgumentParser(
        prog="hiveql beeline",
        usage="hiveql beeline [-u URL] [-e STATEMENTS | -f FILE] [OPTIONS]",
        description="Run HiveQL, as Beeline does. With no URL, or with jdbc:hive2://, use the local warehouse.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("-u", dest="url", help="jdbc:hive2://host:10000/database")
    add("-n", dest="user", help="the user on the server")
    add("-p", dest="password", nargs="?", const="", help="the password; with none, it is asked for")
    add("-w", "--password-file", metavar="FILE", help="or a file that holds it")
    add("-d", choices=["org.apache.hive.jdbc.HiveDriver"], dest="driver", help=argparse.SUPPRESS)
    script = parser.add_mutually_exclusive_group()
    script.add_argument("-e", dest="scripts", action="append", default=[], metavar="STATEMENTS", help="run these")
    script.add_argument("-f", dest="file", metavar="FILE", help="run this file")
    add("-i", dest="initial_files", action="append", default=[], metavar="FILE", help="run this file first")
    for name, destination, purpose in [
        ("hivevar", "variables", "set a variable"),
        ("hiveconf", "settings", "change a setting"),
    ]:
        add(
            f"--{name}",
            f"-{name}",
            dest=destination,
            action="append",
            default=[],
            type=name_and_value,
            metavar="NAME=VALUE",
            help=purpose,
        )
    add("--hive", default="2.3", metavar="VERSION", help="the Hive that the local warehouse answers as")
    add("--warehouse", metavar="FOLDER", help="the local warehouse; by default the nearest hive-warehouse")
    for name, (choices, _) in _READERS.items():
        add(f"--{name}", nargs="?", const="true", metavar="VALUE", help=choices[1])
    for name in _WITHOUT_EFFECT:
        add(f"--{name}", nargs="?", help=argparse.SUPPRESS)
    given, unknown = parser.parse_known_args(list(map(_in_lower_case, arguments)))
    if unknown:  # It is not quoted unless it is an option, since it may be a password.
        parser.error(f"unrecognized argument: {unknown[0].partition('=')[0] if unknown[0].startswith('--') else '***'}")
    values, preferences = vars(given), Preferences()
    del values["driver"]
    for name in [*_READERS, *_WITHOUT_EFFECT]:
        if (text := values.pop(name)) is not None:
            try:
                preferences.set(name, text)
            except ValueError as error:
                parser.error(f"--{error}")
    return Options(**values, preferences=preferences)


def _in_lower_case(argument: str) -> str:
    option = _LONG_OPTION.fullmatch(argument)
    return option[1].lower() + (option[2] or "") if option else argument
