"""Lines of nested JSON on generated types: pyarrow's reader gives the values, notices and errors of Python's."""

import json
import random

import pytest

from hive_kernel.compute.casts.printing import printed
from hive_kernel.core.datatypes import (
    BINARY,
    BOOLEAN,
    DATE,
    DOUBLE,
    FLOAT,
    INT,
    STRING,
    TIMESTAMP,
    ArrayType,
    BoundedText,
    DecimalType,
    MapType,
    StructType,
)
from hive_kernel.storage.formats import storage
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.errors import DamageError
from hive_kernel.storage.formats.registry import serde_of
from hive_kernel.storage.formats.serdes.json import decoding
from hive_kernel.storage.formats.text import lines_of

FITTING = {
    INT: ["0", "-7", "123456"],
    DOUBLE: ["1", "-0.0", "2.5e3"],
    FLOAT: ["0.1", "16777217"],
    DecimalType(5, 2): ["1", "2.50", "-999.99"],
    BOOLEAN: ["true", "false"],
    BoundedText("varchar", 2): ['"a"', '"é "', '"abc"'],
    BINARY: ['"/wA="', '"text!"'],
    TIMESTAMP: ['"2024-02-29 01:02:03.5"', '"29/02/2024"'],
    DATE: ['"2024-02-29"', '"2024-2-9"'],
    STRING: ['""', '"null"', '"é{[,:]} "', r'"a\"b\\"', r'"\u4e2d\n"', f'"{"x" * 70}"'],
}
MISFITS = ["1e999", "NaN", "1000", "2.555", "3000000000", '"12"', '"x"', "true", "[ ]", '{"a" : [1, "b"]}', r'"\ud800"']
MISFITS += ["Inf", "-NaN", "-Infinity", "-0", "1.0", "1e2", "1E-2", "0.000", "01", "1e-999", "1e39", "9" * 50]
MISFITS += ['""', '" 1"', '"+1"', '".5"', '"1."', '"1e2"', '"NaN"', r'"\udc00"', r'"\x"', '"\t"', r'"\u0000"']
NOISE = ["", " ", "\t", '"', "\\", "}", "{", "]", ",", "\n", "{}", "null"]


class Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self._blanks = self.random.choice([[""], ["", " ", " \t "]])

    def struct(self, depth=0):
        names = tuple(self.random.sample(["a", "b", "é"], self.random.randint(1, 3)))
        return StructType(names, tuple(self._type(depth) for _ in names))

    def _type(self, depth):
        if depth == 2 or self.random.random() < 0.5:
            return self.random.choice(list(FITTING))
        inner = self._type(depth + 1)
        return self.random.choice([ArrayType(inner), MapType(STRING, inner), self.struct(depth + 1)])

    def line(self, type_, oddity):
        text = self._filled(type_, oddity)
        at = self.random.randrange(len(text) + 1)
        return text[:at] + self.random.choice(NOISE) + text[at + 1 :] if self.random.random() < oddity else text

    def _value(self, type_, oddity):
        if self.random.random() < oddity:
            return self.random.choice(MISFITS)
        return "null" if self.random.random() < 0.1 else self._filled(type_, oddity)

    def _filled(self, type_, oddity):
        if type_.is_primitive:
            return self.random.choice(FITTING[type_])
        if isinstance(type_, ArrayType):
            return self._listed("[%s]", [self._value(type_.element, oddity) for _ in range(self.random.randrange(3))])
        if isinstance(type_, MapType):
            keys = self.random.sample(["k", "K", "", "é,"], self.random.randrange(4))
            members = [(key, type_.value) for key in keys]
        else:
            members = [*zip(type_.names, type_.types, strict=True), ("other", ArrayType(STRING))]
            members = self.random.sample(members, self.random.randint(len(members) - 2, len(members)))
        if members and self.random.random() < oddity:
            members.append((self.random.choice([str, str.upper])(members[0][0]), members[0][1]))
        spell = json.JSONEncoder(ensure_ascii=self.random.random() < oddity).encode
        pairs = [f"{self._padded(spell(key))}:{self._padded(self._value(own, oddity))}" for key, own in members]
        return self._listed("{%s}", pairs)

    def _listed(self, brackets, parts):
        return brackets % self._padded(",".join(map(self._padded, parts)))

    def _padded(self, text):
        return text.join(self.random.choices(self._blanks, k=2))


OPENX_PROPERTIES = [
    {"ignore.malformed.json": "true"},
    {"case.insensitive": "false", "mapping.b": "A"},
    {"mapping.a": "B", "mapping.b": "a", "json.binary.format": "base64"},
    {"mapping.a": "b", "timestamp.formats": "dd/MM/yyyy"},
]
STORAGES = [
    storage.STORED_AS["JSONFILE"],
    *(storage.Storage(serde=storage.OPENX_JSON, serde_properties=own) for own in OPENX_PROPERTIES),
]


@pytest.fixture
def compare(context, monkeypatch):
    """Checks that the readers agree, and says whether pyarrow's took the lines."""

    def answer(lines, layout, names, reader):
        with monkeypatch.context() as patch:
            patch.setattr(decoding, "read_with_arrow", reader)
            try:
                batch = serde_of(layout.storage).decode(lines, layout, names, context)
            except DamageError as error:
                return str(error)
        return batch.length, [printed(column).to_list() for column in batch.columns.values()], batch.notices

    def check(texts, struct, stored, names):
        lines, layout = lines_of("\n".join(texts).encode()), Layout(struct.names, struct.types, stored, table="t")
        batches, read = [], decoding.read_with_arrow
        by_pyarrow = answer(lines, layout, names, lambda *given: batches.append(read(*given)) or batches[-1])
        assert by_pyarrow == answer(lines, layout, names, lambda *_: None), texts
        return batches[0] is not None

    return check


@pytest.mark.parametrize("seed", range(4))
def test_generated_lines(compare, seed):
    taken = 0
    for case in range(150):
        maker = Maker(f"{seed} {case}")
        struct, oddity = maker.struct(), maker.random.choice([0, 0.01, 0.03, 0.1])
        lines = [maker.line(struct, oddity) for _ in range(8)]
        names = maker.random.sample(struct.names, maker.random.randint(0, len(struct.names)))
        taken += compare(lines, struct, maker.random.choice(STORAGES), names)
    assert taken > 30


@pytest.mark.parametrize("type_", FITTING, ids=str)
@pytest.mark.parametrize("names", [["a"], []], ids=["read", "unread"])
def test_every_odd_value(compare, type_, names):
    for value in MISFITS:
        compare([f'{{"a":{FITTING[type_][0]}}}', f'{{"a":{value}}}'], StructType(("a",), (type_,)), STORAGES[0], names)


@pytest.mark.parametrize(
    "lines",
    [['{"a":1}{"a":2}', " ", '{"a":3}'], ['{"a":1}{"a":2}', '{"a":', "3}"], ['{"a":1}\0{"a":2}'], ["null"], ["", ""]],
)
def test_a_row_is_a_line(compare, lines):
    assert not compare(lines, StructType(("a",), (INT,)), STORAGES[0], ["a"])
