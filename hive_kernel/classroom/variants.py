"""Variants that nobody wrote: an exercise's data with some rows left out, so that rows typed in by hand go wrong.

Leaving rows out keeps what a question may take for granted: ids stay unique, and no NULL or new value appears.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from hive_kernel.classroom.attempts import prepared, tables_in
from hive_kernel.classroom.model import SQL, Block, Exercise, Passage
from hive_kernel.core.errors import HiveError
from hive_kernel.session import Session
from hive_kernel.sql.quoting import backticked
from hive_kernel.storage.metastore.model import Table

_STEP = 3
_PARTITION_MODE = "hive.exec.dynamic.partition.mode"


def thinned(exercise: Exercise) -> Iterator[Exercise]:
    """The exercise with each such variant after its own. Every row is left out by one of them."""
    for removal in (*_without_rows(exercise), *_without_lines(exercise)):
        prose = f"{exercise.variant.prose}\n\n{removal.prose}".strip()
        yield replace(exercise, variant=Passage(exercise.variant.blocks + removal.blocks, prose))


def _without_rows(exercise: Exercise) -> Iterator[Passage]:
    words = set(re.findall(r"\w+", exercise.code.lower()))
    with prepared(exercise, varied=True) as session:
        tables = [table for table in tables_in(session.environment) if table.name in words and table.location]
        sizes = [(_row_count(session, table), table) for table in tables]
        restore = f"SET {session.sql(f'SET {_PARTITION_MODE}').to_text().strip()};"
    # The largest first: other tables are least likely to refer to its rows.
    for size, table in sorted(sizes, key=lambda pair: -pair[0]):
        for first in range(1, min(size, _STEP) + 1):
            script = _overwrite(table, first)
            if table.partition_columns:
                script = f"SET {_PARTITION_MODE}=nonstrict;\n{script}\n{restore}"
            yield Passage((Block(SQL, script),), f"Every third row of `{table.name}` is left out, from row {first}.")


def _row_count(session: Session, table: Table) -> int:
    with suppress(HiveError):  # A table that cannot be read may be what the exercise is about.
        return session.sql(f"SELECT 1 FROM {table.quoted_name}").row_count
    return 0


def _overwrite(table: Table, first: int) -> str:
    keys = [backticked(column.name) for column in table.partition_columns]
    columns = ", ".join([*(backticked(column.name) for column in table.columns), *keys])
    partition = f" PARTITION ({', '.join(keys)})" if keys else ""
    return (
        f"INSERT OVERWRITE TABLE {table.quoted_name}{partition} SELECT {columns}\n"
        f"FROM (SELECT *, row_number() OVER () AS row__number FROM {table.quoted_name}) numbered\n"
        f"WHERE row__number % {_STEP} <> {first % _STEP};"
    )


def _without_lines(exercise: Exercise) -> Iterator[Passage]:
    """For a file that has no table until the answer makes one. Its first line may be a header."""
    for block in (block for block in exercise.setup if block.is_file):
        lines = block.text.splitlines(keepends=True)
        for first in range(1, min(len(lines), _STEP + 1)):
            kept = "".join(line for at, line in enumerate(lines) if at not in range(first, len(lines), _STEP))
            yield Passage((block._replace(text=kept),), f"Some lines of `{block.label}` are left out.")
