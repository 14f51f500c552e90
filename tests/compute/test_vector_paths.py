"""The whole-column methods agree with plain, one-value ones, on seeded text and across block edges."""

import random
import re
from decimal import ROUND_HALF_EVEN, Decimal

import pytest

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.functions import encodings
from hive_kernel.compute.functions.formatting.numbers import format_number
from hive_kernel.compute.functions.patterns import like
from hive_kernel.compute.functions.strings.searching import instr, locate
from hive_kernel.compute.functions.strings.substrings import substr
from hive_kernel.compute.java import regex
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DOUBLE, INT, STRING
from hive_kernel.core.settings import Settings

ROWS = 1200


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch, tune):
    tune(cache_block_bytes=64)


def texts(pieces, seed=0):
    """Values, and a column of them that starts part of the way into its buffers."""
    chance = random.Random(seed)
    values = ["".join(chance.choices(pieces, k=chance.randrange(8))) for _ in range(ROWS)]
    values[::17] = [None] * len(values[::17])
    return values, Column.of(STRING, ["skipped", *values]).slice(1, ROWS + 1)


def constant(value, type_=STRING):
    return Column.constant(type_, value, ROWS)


def each(function, values):
    return [None if value is None else function(value) for value in values]


@pytest.mark.parametrize("needle", ["a", "aa", "张", "b张a", "requests", "special requests"])
def test_instr(needle):
    values, column = texts(["a", "b", "张", "😀", "special ", "requests", "request"])
    assert instr(column, constant(needle)).to_list() == each(lambda value: value.find(needle) + 1, values)


@pytest.mark.parametrize("start", [None, 0, 1, 3, 40])
def test_locate_with_a_needle_for_each_row(start):
    values, column = texts(["a", "b", "张", "ab", "弡"])
    needles = random.Random(1).choices(["a", "ab", "aba", "张", "b张a", None], k=ROWS)
    expected = [
        None if None in (value, needle) else (start != 0) * (value.find(needle, (start or 1) - 1) + 1)
        for value, needle in zip(values, needles, strict=True)
    ]
    starts = [] if start is None else [constant(start, INT)]
    assert locate(Column.of(STRING, needles), column, *starts).to_list() == expected


def test_unbase64_of_regular_text_among_irregular():
    values, column = texts(["SGl2", "+/9z", "ZQ==", "YWI=", "=", "a", "@", "[", "`", "{", ":", ".", "张"])
    assert encodings.from_base64(column).to_list() == each(encodings._from_irregular_base64, values)


@pytest.mark.parametrize("start", [-9, -2, 1, 3])
def test_substr(start):
    values, column = texts("aé张😀")
    expected = each(lambda value: "" if -start > len(value) else value[start - (start > 0) :][:2], values)
    assert substr(column, constant(start, INT), constant(2, INT)).to_list() == expected


@pytest.mark.parametrize("pattern", ["%special%requests%", "%requests_", "%a%.", "_%special", "%%", "a%a"])
@pytest.mark.parametrize("extra", ["张", "\n"])
def test_like(pattern, extra):
    values, column = texts(["a", ".", "special", "requests", "speci", extra])
    expression = re.escape(pattern).replace("%", ".*").replace("_", ".")
    expected = each(lambda value: pattern == "%%" or re.fullmatch(expression, value) is not None, values)
    assert like(column, constant(pattern), context=Context(Settings())).to_list() == expected


@pytest.mark.parametrize("pattern", [r"(a+)(b)?", r"(\w)\b", r"(.)$", r"^([^a])", r"(?i)(A|张){2}", r"(a|ab)+?,"])
def test_re2_agrees_with_backtracking(pattern):
    _, column = texts("aab,张\n")
    forced = f"{pattern}(?=)"  # RE2 has no look-ahead
    for operation, arguments in [
        (regex.matches, ()),
        (regex.extract, (1,)),
        (regex.extract_all, (1,)),
        (regex.replace, ("<$1\\\\$0>",)),
        (regex.split, ()),
        (lambda *given: regex.groups(*given)[0], ()),
    ]:
        assert operation(column, pattern, *arguments).to_list() == operation(column, forced, *arguments).to_list()


def test_format_number_rounds_the_exact_value():
    chance = random.Random(2)
    values = [chance.randrange(-(10**7), 10**7) / chance.choice([8, 1000, 7]) for _ in range(ROWS)]
    expected = [f"{Decimal(value).quantize(Decimal('0.01'), ROUND_HALF_EVEN):,}" for value in values]
    assert format_number(Column.of(DOUBLE, values), constant(2, INT)).to_list() == expected
