"""Lines of nested JSON on generated types: pyarrow's reading and the outline's against Python's parsing."""

import json
import random
import re

import pytest

from hive_kernel import HiveError
from hive_kernel.columns.printing import printed
from hive_kernel.datatypes import BOOLEAN, DATE, DOUBLE, FLOAT, INT, STRING, ArrayType, DecimalType, MapType, StructType
from hive_kernel.formats import storage
from hive_kernel.formats.base import Layout
from hive_kernel.formats.serdes import json_lines
from hive_kernel.formats.serdes.json_lines import alike, outline, typed
from hive_kernel.formats.text import decode_lines
from hive_kernel.formats.text.lines import lines_of

FITTING = {
    INT: ["0", "-7", "123456"],
    DOUBLE: ["1", "-0.0", "2.5e3"],
    FLOAT: ["0.1", "16777217"],
    DecimalType(5, 2): ["1", "2.50", "-999.99"],
    BOOLEAN: ["true", "false"],
    DATE: ['"2024-02-29"', '"2024-2-9"'],
    STRING: ['""', '"null"', '"é{[,:]} "', r'"a\"b\\"', r'"\u4e2d\n"', f'"{"x" * 70}"'],
}
MISFITS = ["1e999", "NaN", "1000", "2.555", "3000000000", '"12"', '"x"', "true", "[ ]", '{"a" : [1, "b"]}', r'"\ud800"']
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


@pytest.fixture
def answer(context, monkeypatch):
    def read(lines, struct, *shortcuts):
        with monkeypatch.context() as patch:
            patch.setattr(json_lines, "LEAST_ROWS_FOR_SHORTCUTS", 1)
            for module, name in (alike, "read"), (typed, "read"), (outline, "objects_in"):
                if module not in shortcuts:
                    patch.setattr(module, name, lambda *_: None)
            layout = Layout(struct.names, struct.types, storage.STORED_AS["JSONFILE"])
            try:
                batch = decode_lines("\n".join(lines).encode(), layout, context)
            except HiveError as error:
                return str(error)
        return [printed(column).to_list() for column in batch.columns.values()], batch.notices

    return read


@pytest.mark.parametrize("seed", range(40))
def test_as_python_parses(answer, seed):
    maker = Maker(seed)
    struct = maker.struct()
    for oddity in 0, 0.005, 0.01, 0.02, 0.05:
        lines = [maker.line(struct, oddity) for _ in range(20)]
        assert answer(lines, struct, outline) == (expected := answer(lines, struct))
        assert answer(lines, struct, typed) == expected or "not a valid JSON" in expected


@pytest.mark.parametrize("seed", range(5))
def test_outlines_just_what_is_valid(seed):
    generator, tokens = random.Random(seed), [*"{}[],: 1", '"a"', '"a":', "null", "\\", '"']
    for _ in range(200):
        line = re.findall('"a":|.', '{"a":[1,{"a":1,"a":[]}],"a":{}}')
        for _ in range(generator.randrange(3)):
            at = generator.randrange(len(line))
            line[at : at + generator.randrange(4)] = generator.choices(tokens, k=generator.randrange(2))
        try:
            is_valid = isinstance(json.loads(text := "".join(line)), dict)
        except ValueError:
            is_valid = False
        assert (outline.objects_in(lines_of(f"{{}}\n{text}\n{{}}".encode())) is not None) == is_valid, text


@pytest.mark.parametrize("shortcut", [typed, outline], ids=["typed", "outline"])
@pytest.mark.parametrize(
    "lines", [['{"a":1}{"a":2}', " ", '{"a":3}'], ['{"a":1}{"a":2}', '{"a":', "3}"], ["null"], ["", ""], [" ", ""]]
)
def test_a_row_is_a_line(answer, shortcut, lines):
    struct = StructType(("a",), (INT,))
    assert answer(lines, struct, shortcut) == answer(lines, struct)


def test_maps_capitals_and_blank_lines_need_no_parsing(answer, monkeypatch):
    monkeypatch.delattr(json_lines, "Parsed")
    struct = StructType(("userid", "m"), (INT, MapType(INT, DATE)))
    columns, _ = answer(['{"userId": 1, "m": {"2": "2024-01-02"}}', "", ' {"m": {}} '], struct, outline)
    assert columns == [["1", None, None], ['{2:"2024-01-02"}', None, "{}"]]
