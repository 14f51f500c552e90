"""`%%hive --to` and `--from`."""

from __future__ import annotations

from IPython.core.error import UsageError

from hive_kernel import Result
from hive_kernel.commands.environment import Environment
from hive_kernel.core.notices import Notice
from hive_kernel.display import View, show
from hive_kernel.session.dialects import SOURCES, TARGETS, from_dialect, to_dialect


def show_translation(script: str, option: str, dialect: str, environment: Environment) -> None:
    """The script is printed as plain text, so that it can be copied whole."""
    dialects, translate = (TARGETS, to_dialect) if option == "--to" else (SOURCES, from_dialect)
    if dialect not in dialects:
        raise UsageError(f"{option} takes {' or '.join(dialects)}, and not {dialect}.")
    translation = translate(script, dialect, environment)
    if not translation.script:
        raise UsageError("There is no statement to translate.")
    print(translation.script, flush=True)
    summary = f"Translated {option.lstrip('-')} {dialects[dialect]} by sqlglot, and not run. Compare the rows of both."
    show(Result(summary=summary, notices=list(map(Notice, translation.caveats))), View(footer=False))
