"""Choose among the directories of a table that is STORED AS DIRECTORIES.

FROM visits WHERE city = 'paris'
becomes   FROM visits' directory city=paris WHERE city = 'paris'
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress, product

from hive_kernel.columns.casts import as_text, cast_quietly
from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.datatypes import STRING
from hive_kernel.expressions.evaluator import Evaluator
from hive_kernel.expressions.nodes import Expr, Field, Literal
from hive_kernel.metastore.model import Partition, Skew, Table
from hive_kernel.warehouse import DataFile, Warehouse
from hive_kernel.warehouse.layout import file_layout

# A value of these types has several spellings, such as 0.0 and -0.0, and so may be in several directories.
_LOOSELY_SPELLED = ("float", "double", "char")


def files_that_may_match(
    table: Table,
    partition: Partition | None,
    fields: Sequence[Field],
    test: Expr,
    warehouse: Warehouse,
    context: Context,
) -> list[DataFile]:
    """`test` is a condition on `fields`, the skewed columns. A directory that cannot meet it is never listed."""
    skew = (layout := file_layout(partition or table)).skew
    assert skew is not None
    columns = {
        field.id: cast_quietly(Column.of(STRING, texts), field.type, context)
        for field, texts in zip(fields, zip(*skew.values, strict=True), strict=True)
    }
    wanted = set(compress(skew.values, Evaluator(columns, len(skew.values), context)(test).values()))
    relocated = [each for each in skew.relocated if each.values in wanted]
    in_place = wanted - {each.values for each in relocated}
    others = not (skew.is_thorough and _wants_only_skewed_values(test, fields, skew))
    pruned = layout.paths_without(in_place, others=others)
    elsewhere = (file for each in relocated for file in warehouse.files_under(each.location))
    return [*warehouse.files_of(table, partition, context, pruned), *elsewhere]


def _wants_only_skewed_values(test: Expr, fields: Sequence[Field], skew: Skew) -> bool:
    choices = [texts for field in fields if (texts := _allowed(field, test)) is not None]
    return len(choices) == len(fields) and set(skew.values).issuperset(product(*choices))


def _allowed(field: Field, test: Expr) -> set[str] | None:
    """The spellings of the only values that the test lets a field have. None where it lists none."""
    if test.is_call("and", "or"):
        parts = [part for operand in test.operands if (part := _allowed(field, operand)) is not None]
        if test.is_call("and"):
            return set.intersection(*parts) if parts else None
        return set.union(*parts) if len(parts) == len(test.operands) else None
    if not test.is_call("=", "in") or field.type.name in _LOOSELY_SPELLED:
        return None
    subject, *others = test.operands[::-1] if test.is_call("=") and test.operands[1] == field else test.operands
    constants = [each for each in others if isinstance(each, Literal) and each.type == field.type]
    if subject != field or len(constants) < len(others):
        return None
    return {text for each in constants for text in as_text(each.column).to_list()}
