"""Avro on generated schemas: our reading and writing against fastavro's."""

import io
import json
import random
from itertools import count

import fastavro
import pytest

from hive_kernel.storage.formats import format_of, storage
from hive_kernel.storage.formats.avro.container import Block, read_blocks
from hive_kernel.storage.formats.avro.schemas import parse_avro_schema, type_of
from hive_kernel.storage.formats.base import Layout, Split

SEEDS = range(60)
PRIMITIVES = ["boolean", "int", "long", "float", "double", "string", "bytes"]


class Maker:
    """Schemas, and the bytes of values that fit them."""

    def __init__(self, seed):
        self.random, self._numbers = random.Random(seed), count()
        self._null_share = self.random.choice([0, 0.1, 0.9])

    def record(self, depth=0):
        fields = [{"name": f"f{at}", "type": self._member(depth)} for at in range(self.random.randint(1, 4))]
        return {"type": "record", "name": f"r{next(self._numbers)}", "fields": fields}

    def _member(self, depth):
        shape = self.random.random()
        if shape < 0.2:
            return self._branch(depth)
        branches = self.random.sample(PRIMITIVES, 3) if shape < 0.35 else [self._branch(depth)]
        branches.insert(self.random.randint(0, len(branches)), "null")
        return branches

    def _branch(self, depth):
        name = f"n{next(self._numbers)}"
        leaves = [
            *PRIMITIVES,
            {"type": "enum", "name": name, "symbols": [f"s{at}" for at in range(70)]},
            {"type": "fixed", "name": name, "size": 3},
            {"type": "int", "logicalType": "date"},
            {"type": "bytes", "logicalType": "decimal", "precision": 38, "scale": 2},
        ]
        if depth == 2 or self.random.random() < 0.6:
            return self.random.choice(leaves)
        inner = self._member(depth + 1)
        nested = [{"type": "array", "items": inner}, {"type": "map", "values": inner}, self.record(depth + 1)]
        return self.random.choice(nested)

    def spelled(self, schema):
        own = schema if isinstance(schema, dict) else {"type": schema}
        kind, generator = own["type"], self.random
        if isinstance(kind, list):
            is_null = generator.random() < self._null_share
            branch = "null" if is_null else generator.choice([each for each in kind if each != "null"])
            return plain("int", kind.index(branch)) + self.spelled(branch)
        if kind == "record":
            return b"".join(self.spelled(field["type"]) for field in own["fields"])
        if kind in ("array", "map"):
            keys = [plain("string", f"k{at}") if kind == "map" else b"" for at in range(generator.randrange(4))]
            items = b"".join(key + self.spelled(own.get("items") or own["values"]) for key in keys)
            return (plain("int", len(keys)) + items if keys else b"") + b"\0"
        if kind == "fixed":
            return generator.randbytes(3)
        if own.get("logicalType") == "decimal":
            digits = self._integer(generator.choice([20, 64, 120]))
            return plain("bytes", digits.to_bytes((digits ^ digits >> 200).bit_length() // 8 + 1, signed=True))
        values = {
            "null": None,
            "boolean": generator.random() < 0.5,
            "int": self._integer(17 if "logicalType" in own else 32),
            "long": self._integer(64),
            "enum": generator.randrange(70),
            "string": "é" * generator.choice([0, 1, 5, 31, 32, 100]),
            "bytes": generator.randbytes(generator.choice([0, 3, 64])),
        }
        return plain("int" if kind == "enum" else kind, values.get(kind, generator.randrange(99) / 4))

    def blocks(self, schema):
        counts = [self.random.randrange(9) for _ in range(12)]
        return [Block(0, rows, b"".join(self.spelled(schema) for _ in range(rows))) for rows in counts]

    def _integer(self, bits):
        return self.random.randrange(-(2 ** (bits - 1)), 2 ** (bits - 1)) >> self.random.randrange(bits)


def plain(schema, value):
    fastavro.schemaless_writer(stream := io.BytesIO(), schema, value)
    return stream.getvalue()


def container(schema, blocks):
    header = plain({"type": "map", "values": "bytes"}, {"avro.schema": json.dumps(schema).encode()})
    parts = [b"Obj\x01" + header, *(plain("long", block.rows) + plain("bytes", block.contents) for block in blocks)]
    return bytes(16).join([*parts, b""])


@pytest.mark.parametrize("seed", SEEDS)
def test_writes_the_rows_that_it_read(context, tmp_path, seed):
    maker, path = Maker(seed), tmp_path / "f"
    path.write_bytes(original := container(declared := maker.record(), maker.blocks(declared)))
    fields = parse_avro_schema(text := json.dumps(declared))["fields"]
    names, types = [field["name"] for field in fields], [type_of(field["type"]) for field in fields]
    layout, avro = Layout(names, types, storage.AVRO, {"avro.schema.literal": text}), format_of(storage.AVRO)
    avro.write(
        stream := io.BytesIO(), layout, [*avro.read(Split(path), layout, names, context).columns.values()], context
    )
    assert list(fastavro.reader(io.BytesIO(stream.getvalue()))) == list(fastavro.reader(io.BytesIO(original)))
    sizes = [sum(len(block.contents) for block in read_blocks(data)[1]) for data in (original, stream.getvalue())]
    assert sizes[0] == sizes[1]


def test_a_union_keeps_its_tag(rows):
    union = "create_union(tag, 5, 5L, 'x') FROM (SELECT explode(array(0, 1, 2)) AS tag) tags"
    script = f"CREATE TABLE t (u UNIONTYPE<INT, BIGINT, STRING>) STORED AS AVRO; INSERT INTO t SELECT {union}"
    assert rows(f"{script}; SELECT * FROM t") == ["{0:5}", "{1:5}", '{2:"x"}']
