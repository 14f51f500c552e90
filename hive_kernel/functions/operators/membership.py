"""IN with a list of values."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Constant
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.comparing import EQUAL, compare
from hive_kernel.columns.keys import as_integers, encode_column
from hive_kernel.columns.selection import Mask
from hive_kernel.datatypes import BOOLEAN, VOID
from hive_kernel.functions.coercion import common_type
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature
from hive_kernel.tuning import tuning


def _list(call: CallSite) -> Signature:
    call.require_count(2, None)
    if (shared := common_type(dict.fromkeys(call.types))) is None:
        items = ", ".join(map(str, dict.fromkeys(call.types[1:])))
        raise call.wrong_arguments(
            f"The arguments for IN should be the same type! Types are: {{{call.types[0]} IN ({items})}}"
        )
    return Signature([shared] * len(call.arguments), BOOLEAN)


@scalar("in", _list, usage="a IN (b, c, ...)", example=("2 IN (1, NULL)", "NULL"))
def is_in(value: Column, *items: Column) -> Column:
    """Whether the value equals one of the items. Where it equals none and one is NULL, so is the answer."""
    constants = [item.single for item in items if isinstance(item, Constant)]
    if len(constants) <= (1 if value.type.is_integral else tuning.max_in_list_compared) or value.type == VOID:
        answers = [compare(EQUAL, value, item).array for item in items]
    else:
        answers = [compare(EQUAL, value, item).array for item in items if not item.is_constant]
        answers.append(_in_set(value, constants))
    return Column(BOOLEAN, reduce(pc.or_kleene, answers))


def _in_set(value: Column, constants: Sequence[Column]) -> pa.Array:
    members = concatenate(constants)
    known = members.valid()
    found = _found(value, members if known is None else members.take(np.flatnonzero(known)))
    valid = value.valid()
    if known is not None:
        valid = found if valid is None else valid & found
    return Column.from_numpy(BOOLEAN, found, valid).array


def _found(value: Column, members: Column) -> Mask:
    if (integers := as_integers(value)) is not None and (wanted := as_integers(members)) is not None:
        return np.isin(integers.values(), wanted.values())
    if value.type.is_primitive:
        return Column(BOOLEAN, pc.is_in(value.array, members.array)).values()
    codes = encode_column(concatenate([value, members])).codes
    return np.isin(codes[: len(value)], codes[len(value) :])
