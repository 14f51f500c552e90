"""An answer does not depend on how its arguments are stored: whole, sliced, gathered, constant or empty."""

import numpy as np
import pytest

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.compute.expressions.building import call, cast_to
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, DOUBLE, FLOAT, INT, STRING, BoundedText, DecimalType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings

TEXTS = ["0", "-7", "2.5", None, "16", "1e19", "NaN", "x", "10", "-1234567890123.0625", "3"]
TYPES = [INT, BIGINT, FLOAT, DOUBLE, DecimalType(7, 2), DecimalType(38, 18), STRING, BoundedText("char", 3), BOOLEAN]
NAMES = {
    1: "negative ~ not isnull isnotnull abs sign round bround floor ceil sqrt ln factorial bin hex unhex",
    2: "+ - * / % div pmod & shiftrightunsigned = <=> < and or pow log nullif coalesce hash murmur_hash",
    3: "between if case conv greatest",
    7: "in",
}
ROWS = np.array([4, 0, 9, 3, 3, 1, 2, 5, 6, 7, 8, 10] * 2)


def forms_of(column, generator):
    """Columns of 24 rows."""
    yield column.take(generator.permutation(ROWS))
    yield column.take(Selection(np.where(ROWS == 0, -1, ROWS), nullable=True))
    yield Column(column.type, column.take(np.tile(ROWS, 2)).array).slice(11, 35)
    yield Constant(column.take(generator.choice(ROWS, 1)), len(ROWS))


def check(build, count):
    context, generator, checked = Context(Settings()), np.random.default_rng(1), 0
    for type_ in TYPES:
        fields = [Field("x", type_) for _ in range(count)]
        try:
            expression = build(fields, context)
        except HiveError:
            continue

        def answer(columns, fields=fields, expression=expression):
            by_id = {field.label: column for field, column in zip(fields, columns, strict=True)}
            try:
                return printed(Evaluator(by_id, len(columns[0]), context)(expression)).to_list()
            except HiveError as error:
                return error.message

        source = cast_quietly(Column.of(STRING, TEXTS), type_, context)
        for _ in range(6):
            forms = [list(forms_of(source, generator))[generator.choice([0, 1, 2, 3, 3])] for _ in fields]
            assert answer(forms) == answer([Column.of(type_, form.to_list()) for form in forms]), expression
            assert answer([form.slice(0, 0) for form in forms]) == [], expression
        checked += 1
    assert checked


@pytest.mark.parametrize(("name", "count"), [(name, count) for count in NAMES for name in NAMES[count].split()])
def test_functions(name, count):
    check(lambda fields, context: call(name, fields, context), count)


@pytest.mark.parametrize("target", TYPES, ids=str)
def test_casts(target):
    check(lambda fields, context: cast_to(fields[0], target, context), 1)
