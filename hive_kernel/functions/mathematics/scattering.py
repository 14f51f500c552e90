"""Random numbers and hashes."""

from __future__ import annotations

import secrets
from functools import cache
from typing import Any

import numpy as np
import numpy.typing as npt

from hive_kernel.columns.column import Column
from hive_kernel.columns.hashing import hive_hash
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, DOUBLE, INT
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature, converting

States = npt.NDArray[np.uint64]

# The generator that the documentation of java.util.Random specifies.
_MULTIPLIER, _INCREMENT, _STATE_MASK = 0x5DEECE66D, 0xB, 2**48 - 1
_BLOCK_ROWS = 2**13


@cache
def _jumps() -> tuple[States, States]:
    """After k + 1 steps a state has become `multipliers[k] * state + increments[k]`."""
    multipliers = np.multiply.accumulate(np.full(2 * _BLOCK_ROWS, _MULTIPLIER, np.uint64))
    return multipliers, (np.cumsum(multipliers) - multipliers + 1) * _INCREMENT


@scalar(
    "rand",
    converting([BIGINT], DOUBLE, least=0),
    deterministic=False,
    example=("rand(7)", "0.7306990420600421"),
)
def random_fraction(seed: Column | None = None, *, length: int, state: dict[str, Any]) -> Column:
    """A random number from 0 up to 1 for each row. With a seed, the same sequence as Java's every time."""
    if length and "seed" not in state:
        state["seed"] = (
            secrets.randbits(48) if seed is None else ((seed.value or 0) ^ _MULTIPLIER) & _STATE_MASK
        )
    multipliers, increments = _jumps()
    fractions = np.empty(length)
    for start in range(0, length, _BLOCK_ROWS):
        steps = 2 * min(_BLOCK_ROWS, length - start)
        states = ((multipliers[:steps] * state["seed"] + increments[:steps]) & _STATE_MASK).view(np.int64)
        state["seed"] = int(states[-1])
        fractions[start : start + _BLOCK_ROWS] = (states[::2] >> 22 << 27 | states[1::2] >> 21) * 2.0**-53
    return Column.from_numpy(DOUBLE, fractions)


def _any_values(call: CallSite) -> Signature:
    return Signature(call.types, INT)


@scalar("hash", _any_values, example=("hash('ab')", "3105"))
def java_hash(*values: Column, length: int, context: Context) -> Column:
    """The hash by which Hive 2 picks a row's bucket or reducer. An INT hashes to itself, and NULL to 0."""
    return (
        Column.from_numpy(INT, hive_hash(values, zone=context.zone))
        if values
        else Column.constant(INT, 0, length)
    )


@scalar("murmur_hash", _any_values, example=("murmur_hash(1)", "1321152925"))
def murmur_hash(*values: Column, length: int) -> Column:
    """The hash by which Hive 3 picks a row's bucket, in a table whose bucketing_version is 2."""
    return Column.from_numpy(INT, hive_hash(values, version=2)) if values else Column.constant(INT, 0, length)
