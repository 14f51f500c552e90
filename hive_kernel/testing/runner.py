"""What the `hiveql` fixture gives a test: tables from rows, scripts with variables, and a comparison of rows."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

import pandas as pd
import pyarrow as pa

from hive_kernel.commands.result import Result
from hive_kernel.commands.scripts import read_script
from hive_kernel.compute.casts.pandas_bridge import from_arrow, to_arrow, to_pandas
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.wording import counted
from hive_kernel.session import Session
from hive_kernel.sql.quoting import quoted

Rows = Iterable[Sequence[Any]] | pd.DataFrame

_GIVEN = "rows_given_to_the_test"
_PARTITION_MODE = "hive.exec.dynamic.partition.mode"
_MOST_LINES_SHOWN = 40


class Runner:
    def __init__(self, session: Session) -> None:
        self.session = session
        session.environment.refuses_unset_variables = True

    def sql(self, script: str, /, **variables: object) -> Result:
        """Run a script. The variables are set first, as by `--hivevar`."""
        self.session.environment.variables |= {f"hivevar:{name}": str(value) for name, value in variables.items()}
        return self.session.sql(script)

    def run_file(self, path: str | os.PathLike[str], /, **variables: object) -> Result:
        return self.sql(read_script(os.fspath(path)), **variables)

    def create(self, table: str, rows: Rows, columns: str | None = None) -> None:
        """`columns` is as in CREATE TABLE. A DataFrame needs none."""
        if columns is not None:
            self.sql(f"CREATE TABLE {table} ({columns}) STORED AS ORC")
            self.insert(table, rows)
        elif isinstance(rows, pd.DataFrame):
            self._store(f"CREATE TABLE {table} STORED AS ORC AS", rows)
        else:
            raise TypeError('Rows need their columns, as in columns="id INT, name STRING"')

    def insert(self, table: str, rows: Rows) -> None:
        """Add rows that have each of the table's columns in order, its partition columns last."""
        shape = self.sql(f"SELECT * FROM {table} LIMIT 0")
        frame = to_pandas(shape.names, _typed(rows, shape))
        if not len(frame):
            return
        described = self.sql(f"DESCRIBE {table}")
        names = [name.strip() for name, *_ in described]
        # DESCRIBE lists each partition column a second time.
        keys = [f"`{name}`" for name in shape.names if names.count(name) > 1]
        self._store(f"INSERT INTO {table}" + f" PARTITION ({', '.join(keys)})" * bool(keys), frame)

    def assert_rows(self, actual: str | Result, expected: Rows, *, ordered: bool = False) -> None:
        """Fail, with the rows that differ, unless a query or a result has just these."""
        __tracebackhide__ = True
        result = self.sql(actual) if isinstance(actual, str) else actual
        if not result.columns:
            raise AssertionError(f"The statement gives no rows: {result.summary or 'it is not a query'}")
        wanted, got = _lines(_typed(expected, result)), _lines(result.columns)
        if not ordered:
            wanted, got = sorted(wanted), sorted(got)
        if wanted != got:
            raise AssertionError(_difference(result.names, wanted, got))

    def _store(self, opening: str, frame: pd.DataFrame) -> None:
        settings = self.session.environment.settings
        mode = settings.get(_PARTITION_MODE) or ""
        settings.set(_PARTITION_MODE, "nonstrict")
        self.session.register(_GIVEN, frame)
        try:
            self.sql(f"{opening} SELECT * FROM {_GIVEN}")
        finally:
            self.session.unregister(_GIVEN)
            settings.set(_PARTITION_MODE, mode)


def _typed(rows: Rows, shape: Result) -> list[Column]:
    """The values in the types of a result's columns. One that does not fit is an error, where Hive would make NULL."""
    if isinstance(rows, pd.DataFrame):
        rows = rows.astype(object).where(rows.notna(), None).itertuples(index=False, name=None)
    listed = list(rows)
    for row in listed:
        if not isinstance(row, tuple | list) or len(row) != len(shape.names):
            raise ValueError(f"A row is a tuple of {', '.join(shape.names)}, and this is not: {row!r}")
    columns = []
    for at, (name, column) in enumerate(zip(shape.names, shape.columns, strict=True)):
        arrow = to_arrow(column).type
        cells = (_cell(row[at], arrow, column.type, name) for row in listed)
        columns.append(from_arrow(pa.concat_arrays([pa.array([], arrow), *cells])))
    return columns


def _cell(value: object, arrow: pa.DataType, type_: DataType, name: str) -> pa.Array:
    """A date, a time or a number may be given as text."""
    try:
        if value is None or type_.is_text or not type_.is_primitive:
            return pa.array([value], arrow)
        # Through text, since a float is rounded to a decimal's scale without an error.
        is_exact = pa.types.is_decimal(arrow) and isinstance(value, int | float | Decimal)
        return pa.array([str(value) if is_exact else value]).cast(arrow)
    except (pa.ArrowException, OverflowError, TypeError):
        raise ValueError(f"{value!r} does not fit the column {name}, whose type is {type_}") from None


def _lines(columns: Sequence[Column]) -> list[str]:
    """Text is quoted, so that a space or the word NULL shows."""
    cells = [
        [
            "NULL" if text is None else quoted(text) if column.type.is_text else text
            for text in printed(column).to_list()
        ]
        for column in columns
    ]
    return list(map(", ".join, zip(*cells, strict=True)))


def _difference(names: Sequence[str], wanted: Sequence[str], got: Sequence[str]) -> str:
    _, _, *hunks = difflib.unified_diff(wanted, got, n=2, lineterm="")
    lines = ["  ..." if line.startswith("@@") else f"{line[0]} {line[1:]}" for line in hunks[1:]]
    if len(lines) > _MOST_LINES_SHOWN:
        lines[_MOST_LINES_SHOWN:] = [f"  ... and {counted(len(lines) - _MOST_LINES_SHOWN, 'more line')}"]
    heading = f"Expected {counted(len(wanted), 'row')}, and got {len(got):,}. - is missing, and + was not expected."
    return "\n".join([heading, f"  {', '.join(names)}", *lines])
