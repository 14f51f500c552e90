"""The functions that are there to fail a query."""

from __future__ import annotations

from hive_kernel.compute.casts import can_cast
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import ANYTHING, POSITION, CallSite, Signature, takes
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, INT, VOID, BoundedText
from hive_kernel.core.errors import ExecutionError


def _assertion(call: CallSite) -> Signature:
    call.require_count(1, 1)
    if not can_cast(call.types[0], BOOLEAN) or isinstance(call.types[0], BoundedText):
        raise call.wrong_type(0, "boolean")
    is_truncated = call.types[0].is_floating or call.types[0].is_integral  # so 0.5 is false here, unlike in CAST
    return Signature([INT if is_truncated else BOOLEAN], VOID)


@scalar("assert_true", _assertion, deterministic=False, example=("assert_true(1 < 2)", "NULL"))
def assert_true(condition: Column) -> Column:
    """Fail the query unless the condition is true for every row."""
    if not condition.values().all():
        raise ExecutionError("ASSERT_TRUE(): assertion failed.")
    return Column.constant(VOID, None, len(condition))


@scalar(
    "sq_count_check",
    takes(POSITION._replace(target=BIGINT, kept=()), ANYTHING, returns=BIGINT, least=1),
    example=("sq_count_check(1)", "1"),
)
def count_check(count: Column, for_in: Column | None = None) -> Column:
    """The count, but fail the query if it is over 1; or, with any second argument, if it is 0 or NULL.

    Hive's plans for subqueries call it.
    """
    if for_in is None and (count.values() > 1).any():
        raise ExecutionError("Scalar subquery expression returns more than one row.")
    if for_in is not None and not count.values().all():
        raise ExecutionError("IN/NOT IN subquery with aggregate returning zero result.")
    return count


@scalar(
    "cardinality_violation",
    takes(ANYTHING, returns=INT, variadic=True),
    example=("SELECT if(x > 1, cardinality_violation(x), 0) FROM (SELECT explode(array(1)) AS x) t", "0"),
)
def cardinality_violation(*values: Column) -> Column:
    """Fail the query if any row gets here, naming these values. Hive's plan for MERGE calls it."""
    if not len(values[0]):
        return Column.of(INT, [])
    texts = (printed(column.slice(0, 1)).value for column in values)
    named = ",".join("null" if text is None else text for text in texts)
    raise ExecutionError(f"Cardinality Violation in Merge statement: {named}")
