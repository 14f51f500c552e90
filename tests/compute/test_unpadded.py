"""The fast parsers of numbers whose widths vary agree with the regular expressions behind them."""

import random

import pytest

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.java.times import lenient, parsing
from hive_kernel.compute.java.times.patterns import compile_pattern
from hive_kernel.core.datatypes import STRING


def texts():
    draw = random.Random(0)
    for _ in range(3000):
        numbers = [draw.randrange(limit) for limit in (2300, 14, 33, 26, 62, 120)]
        text = "{}-{}-{} {}:{}:{}".format(*numbers)
        if draw.random() < 0.3:
            text = text[: draw.randrange(len(text))]
        if draw.random() < 0.3:
            at = draw.randint(0, len(text))
            text = text[:at] + draw.choice("0 -:.é") + text[at:]
        yield text if draw.random() > 0.02 else None


def listed(moments):
    return moments.timestamps().to_list()


def test_casts():
    text = Column.of(STRING, list(texts()))
    assert listed(parsing.read_timestamps(text)) == listed(parsing._read_any_timestamps(text))


@pytest.mark.parametrize("text_form", ["yyyy-M-d H:m:s", "yyyy-MM-dd", "yyyyM-d", "S-d-M h:", "yyy-D-", "yy-M-d"])
def test_patterns(text_form):
    text, pattern = Column.of(STRING, list(texts())), compile_pattern(text_form)
    assert listed(lenient.read_by_pattern(text, pattern)) == listed(lenient._read_by_regex(text, pattern, None))
