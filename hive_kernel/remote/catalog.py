"""The server's databases, tables and columns, as completion asks for them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from hive_kernel.datatypes import STRING, SimpleType
from hive_kernel.metastore.model import ColumnDefinition, Database, Table
from hive_kernel.remote.line import Line
from hive_kernel.remote.operation import Operation
from hive_kernel.remote.schemas import named_type

# Places in the rows that JDBC's getTables and getColumns define.
_TABLE, _COLUMN, _TYPE, _SIZE, _SCALE, _REMARK = 2, 3, 5, 6, 8, 11


class ServerCatalog:
    """Each answer is kept until a statement may have changed it."""

    def __init__(self, line: Line, session: Any) -> None:
        self._line, self._session = line, session
        self._answers: dict[tuple[str, ...], list[tuple[str, ...]]] = {}

    def forget(self) -> None:
        self._answers.clear()

    def databases(self) -> Sequence[Database]:
        return [Database(name=row[0], location="") for row in sorted(self._rows("GetSchemas"))]

    def table_names(self, database: str) -> Collection[str]:
        if all(database != known.name for known in self.databases()):
            return ()
        # A name is taken as a pattern, in which an underscore matches any character.
        rows = self._rows("GetTables", schemaName=database, tableName="%")
        return {row[_TABLE] for row in rows if row[1] in (database, "")}

    def find_table(self, database: str, name: str) -> Table | None:
        if name not in self.table_names(database):
            return None
        rows = self._rows("GetColumns", schemaName=database, tableName=name)
        columns = (_column(row) for row in rows if row[1] in (database, "") and row[_TABLE] == name)
        return Table(database=database, name=name, columns=tuple(columns))

    def _rows(self, method: str, **patterns: str) -> list[tuple[str, ...]]:
        if (key := (method, *patterns.values())) not in self._answers:
            with Operation(self._line, method, sessionHandle=self._session, **patterns) as operation:
                self._answers[key] = operation.text_rows()
        return self._answers[key]


def _column(row: Sequence[str]) -> ColumnDefinition:
    sizes = {"DECIMAL": f"({row[_SIZE]},{row[_SCALE]})", **dict.fromkeys(["CHAR", "VARCHAR"], f"({row[_SIZE]})")}
    spelled = row[_TYPE] + sizes.get(row[_TYPE], "")
    type_ = named_type(spelled) or SimpleType(spelled.lower(), STRING.arrow)
    return ColumnDefinition(row[_COLUMN].lower(), type_, row[_REMARK] or None)
