"""Random numbers and hashes."""

from __future__ import annotations

import secrets
from typing import Any

from hive_kernel.columns.column import Column
from hive_kernel.columns.hashing import hive_hash
from hive_kernel.columns.java_random import JavaRandom
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, DOUBLE, INT
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature, converting


@scalar("rand", converting([BIGINT], DOUBLE, least=0), deterministic=False, example=("rand(7)", "0.7306990420600421"))
def random_fraction(seed: Column | None = None, *, length: int, state: dict[str, Any]) -> Column:
    """A random number from 0 up to 1 for each row. With a seed, the same sequence as Java's every time."""
    if not length:
        return Column.of(DOUBLE, [])
    if "random" not in state:
        state["random"] = JavaRandom(secrets.randbits(48) if seed is None else seed.value or 0)
    return Column.from_numpy(DOUBLE, state["random"].fractions(length))


def _any_values(call: CallSite) -> Signature:
    return Signature(call.types, INT)


@scalar("hash", _any_values, example=("hash('ab')", "3105"))
def java_hash(*values: Column, length: int, context: Context) -> Column:
    """The hash by which Hive 2 picks a row's bucket or reducer. An INT hashes to itself, and NULL to 0."""
    return Column.from_numpy(INT, hive_hash(values, zone=context.zone)) if values else Column.constant(INT, 0, length)


@scalar("murmur_hash", _any_values, example=("murmur_hash(1)", "1321152925"))
def murmur_hash(*values: Column, length: int, context: Context) -> Column:
    """The hash by which Hive 3 picks a row's bucket, in a table whose bucketing_version is 2."""
    return Column.from_numpy(INT, hive_hash(values, 2, context.zone)) if values else Column.constant(INT, 0, length)
