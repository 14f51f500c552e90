"""The kernel's side of the panel of tables in JupyterLab. `labextension/kernel.js` asks."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import JSON

from hive_kernel import HiveError, Session
from hive_kernel.core.wording import counted
from hive_kernel.display.markup import shortened, visible
from hive_kernel.display.tables import printed_rows
from hive_kernel.session.outline import Outline

_MAX_VALUE_LENGTH = 200


def answer(shell: InteractiveShell, question: str, argument: str) -> JSON:
    """`argument` is in JSON."""
    try:
        session = shell.magics_manager.registry["HiveMagics"].session
        respond = _preview if question == "preview" else _outline
        return JSON(respond(session, json.loads(argument)))
    except HiveError as error:
        return JSON({"message": "\n".join(filter(None, [error.headline, error.hint]))})


def _outline(session: Session, choices: list[tuple[list[str], bool]]) -> dict[str, Any]:
    outline = Outline(session.environment, {tuple(path): is_open for path, is_open in choices})
    server = session.router.server
    place = server.address if server else "/".join(session.environment.warehouse.folder.parts[-2:])
    return {"place": str(place), "entries": list(map(asdict, outline.databases()))}


def _preview(session: Session, query: str) -> dict[str, Any]:
    result = session.sql(query)
    columns = zip(result.names, result.columns, strict=True)
    rows = printed_rows(result.columns, 0, result.row_count)
    return {
        "columns": [{"name": name, "is_numeric": column.type.is_numeric} for name, column in columns],
        "rows": [[text and visible(shortened(text, _MAX_VALUE_LENGTH)) for text in row] for row in rows],
        "notes": [counted(result.row_count, "row"), *(notice.text for notice in result.notices)],
    }
