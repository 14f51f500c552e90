"""Functions that describe the session and its environment."""

from __future__ import annotations

import binascii
import os
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.mapping import per_option
from hive_kernel.compute.columns.text_bytes import text_of
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import ANYTHING, PLAIN_STRING, TEXT, method, takes
from hive_kernel.core import sandbox
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BOOLEAN, STRING
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.users import current_user


@scalar("current_database current_schema", method(), example=("current_database()", "default"))
def current_database(*, context: Context, length: int) -> Column:
    """The database that USE chose."""
    return Column.constant(STRING, context.database, length)


@scalar("current_catalog", method(), example=("current_catalog()", "hive"))
def current_catalog(*, length: int) -> Column:
    """The catalog that holds the databases. There is only one."""
    return Column.constant(STRING, "hive", length)


@scalar("typeof", takes(ANYTHING), example=("typeof(1 / 2)", "double"))
def type_of(value: Column) -> Column:
    """The name of the value's type."""
    return Column.constant(STRING, str(value.type), len(value))


@scalar("current_user", takes(), example=("current_user() IS NOT NULL", "true"))
def current_user_(*, length: int) -> Column:
    """The name of the operating system's user."""
    return Column.constant(STRING, current_user(), length)


@scalar("logged_in_user", takes(), example=("logged_in_user()", "NULL"))
def logged_in_user(*, length: int) -> Column:
    """The name that was given to HiveServer2. NULL in a local session, where nobody logs in."""
    return Column.constant(STRING, None, length)


@scalar("version", method(), example=("split(version(), ' ')[0]", "2.3.9"))
def version(*, length: int, context: Context) -> Column:
    """The version of Hive whose answers these are, and then the name of the build."""
    return Column.constant(STRING, f"{context.settings.version.release} rhiveql-notebook", length)


@scalar("uuid", method(), deterministic=False, example=("length(uuid())", "36"))
def uuid(*, length: int) -> Column:
    """A new random UUID for each row."""
    random = np.frombuffer(os.urandom(16 * length), np.uint8).reshape(length, 16).copy()
    random[:, 6] = random[:, 6] & 0x0F | 0x40  # version 4
    random[:, 8] = random[:, 8] & 0x3F | 0x80  # of RFC 4122
    digits = np.frombuffer(binascii.hexlify(random.tobytes()), np.uint8).reshape(length, 32)
    text = np.full((length, 36), ord("-"), np.uint8)
    for dashes, (start, stop) in enumerate(pairwise([0, 8, 12, 16, 20, 32])):
        part = f"V{stop - start}"  # copied as one item
        text[:, start + dashes : stop + dashes].view(part)[:] = digits[:, start:stop].view(part)
    return text_of(STRING, text.ravel(), 36 * np.arange(length + 1), None)


@scalar(
    "in_file",
    takes(TEXT, PLAIN_STRING.constant(), returns=BOOLEAN),
    example=("in_file('red', CAST(NULL AS STRING))", "NULL"),
)
def in_file(text: Column, path: Column, *, context: Context) -> Column:
    """Whether `text` is a whole line of a local file, or of one that ADD FILE has named."""

    def is_listed(values: Column, name: str) -> Column:
        added = (resource for resource in context.resources if resource.name == Path(name).name)
        file = Path(name) if not sandbox.is_entered() and Path(name).exists() else next(added, Path(name))
        sandbox.check_file(file)
        if not file.is_file():
            raise ExecutionError(f"FileNotFoundException: {name}", hint=f"Paths start from {Path.cwd()}.")
        try:
            lines = [line.decode(errors="replace") for line in file.read_bytes().splitlines()]
        except OSError as error:
            raise ExecutionError(f"Cannot read {name}: {error.strerror}") from None
        listed = Column(BOOLEAN, pc.is_in(values.array, Column.of(STRING, lines).array))
        return Column.from_numpy(BOOLEAN, listed.values(), values.valid())

    return per_option(is_listed, BOOLEAN, text, path)
