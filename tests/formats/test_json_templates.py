"""JSON that is read by a template, against the same JSON parsed row by row."""

import random

import pytest

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.functions.json import extracting, templates
from hive_kernel.core.datatypes import STRING

ROWS = 450
SHAPES = [
    '{"a":%s}',
    '{"a": %s, "b": %s, "A": %s}',
    ' { "a" : %s , "b":{"a":%s,"c":[%s,%s]},"é, a long key":%s}\t',
    '{"b":[{"a":%s},{"a":%s}],"a":%s,"c":{},"a":%s}',
    '{"a":[[%s],[%s,%s]],"b":%s}',
]
PATHS = ["$.a", "$.b", "$.z", "$.b.a", "$.b.c[1]", "$.b.c[2]", "$.b[1].a", "$.b.a[0]", "$.a[1][0]", "$.a[*]", "$.a.b"]
NUMBERS = ["0", "7", "1234567", "9" * 25]
VALUES = [
    *NUMBERS,
    *["-0", "-12", "2.50", "0.0001", "1e5", "-1.5E-3", "1e999", "true", "false", "null"],
    *['""', '"null"', '"12"', '"é{[,:"', '"2024-02-29"', '"2024-02-29 01:02:03"', f'"{"x" * 70}"', '"\t"'],
]
DIRT = ["01", "1.", ".5", "-", "+1", "1e", "tru", "nulll", "NaN", "9" * 40, '"\\""', '"\\n"', '"', "", "[1]", '1,"a":2']


@pytest.fixture
def matches(monkeypatch, tune):
    """Which documents fitted, each time that a template was used."""
    found, match = [], templates.Template.match
    tune(json_block_bytes=3000)
    monkeypatch.setattr(templates.Template, "match", lambda *given: found.append(match(*given)) or found[-1])
    return found


def documents(generator, shape, dirt_share):
    pools = [generator.choice([NUMBERS, VALUES, VALUES[-8:]]) for _ in range(shape.count("%s"))]
    for _ in range(ROWS):
        text = shape % tuple(generator.choice(DIRT if generator.random() < dirt_share else pool) for pool in pools)
        at = generator.randrange(len(text) + 1)
        yield text[:at] + generator.choice('"}, x') + text[at + 1 :] if generator.random() < dirt_share else text


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", SHAPES)
def test_in_a_column(context, tune, matches, shape, seed):
    generator = random.Random(f"{shape}{seed}")
    texts = [None if generator.random() < 0.02 else text for text in documents(generator, shape, 0.03)]
    column = Column.of(STRING, ["skipped", *texts]).slice(1, ROWS + 1)

    def answers():
        paths, keys = ([Column.constant(STRING, text, ROWS) for text in own] for own in (PATHS, ["a", "z", None]))
        found = [extracting.get_json_object(column, path, context=context) for path in paths]
        return [own.to_list() for own in (*found, *extracting.json_tuple(column, *keys, context=context).columns)]

    by_template = answers()
    assert matches and all(0.5 < fits.mean() < 1 for fits, _ in matches)
    tune(min_rows_for_json_template=ROWS + 1)
    assert by_template == answers()
