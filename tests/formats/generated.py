"""A seeded table of every type. Encoders choose by the data, so each column has runs, steps, repeats and noise."""

import random
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

STRETCH = 40
SECOND = 10**9


def _numbers(generator, low, high):
    def anywhere():
        return generator.randint(low, high)

    numbers = [low, high, 0, None, *[anywhere()] * STRETCH, *[None] * STRETCH]
    for step in 1, -7, 1000, SECOND // 1000, SECOND // 10:
        start = anywhere() // step * step
        numbers += [min(max(start + at * step, low), high) for at in range(STRETCH)]
    numbers += sorted(generator.randint(0, min(high, SECOND)) for _ in range(STRETCH))
    numbers += generator.choices([anywhere(), anywhere(), None], k=STRETCH)
    numbers += [anywhere() if at % 25 == 0 else generator.randrange(9) for at in range(STRETCH)]
    return numbers + [anywhere() for _ in range(STRETCH)]


def generated(seed):
    """The columns as CREATE TABLE lists them, and the rows."""
    generator = random.Random(seed)

    def column(arrow, low, high, make=int):
        return pa.array([None if n is None else make(n) for n in _numbers(generator, low, high)], arrow)

    def text(limit):
        return column(pa.string(), 0, 10**limit - 1, lambda n: str(n).replace("7", "é").replace("8", "中"))

    def decimals(precision, scale):
        most = 10**precision - 1
        return column(pa.decimal128(precision, scale), -most, most, lambda n: Decimal(f"{n}e-{scale}"))

    def times():
        return column(pa.timestamp("ns"), -2 * 10**18, 4 * 10**18)

    def lists(items):
        offsets = [0, *sorted(generator.choices(range(len(items)), k=len(items)))]
        # Text spells a list of one NULL as it spells NULL, so there are none of those.
        nulls = [
            (start == end and start % 2 == 0) or (end == start + 1 and not items[start].is_valid)
            for start, end in pairwise(offsets)
        ]
        return pa.ListArray.from_arrays(offsets, items).take(pa.array(range(len(items)), mask=np.array(nulls)))

    integers = {"TINYINT": pa.int8(), "SMALLINT": pa.int16(), "INT": pa.int32(), "BIGINT": pa.int64()}
    columns = {
        name: column(arrow, -(2 ** (arrow.bit_width - 1)), 2 ** (arrow.bit_width - 1) - 1)
        for name, arrow in integers.items()
    }
    columns |= {
        "BOOLEAN": column(pa.bool_(), 0, 1, bool),
        "FLOAT": column(pa.float32(), -(2**14), 2**14, lambda n: n / 4),
        "DOUBLE": column(pa.float64(), -(10**9), 10**9, lambda n: n / 1000),
        "DECIMAL(7,2)": decimals(7, 2),
        "DECIMAL(18,0)": decimals(18, 0),
        "DECIMAL(38,10)": decimals(38, 10),
        "STRING": text(12),
        "VARCHAR(5)": text(5),
        "CHAR(3)": text(3),
        "BINARY": column(pa.binary(), 0, 10**6, lambda n: b"#%d" % n),
        "DATE": column(pa.date32(), -100_000, 2_932_896, lambda n: date(1970, 1, 1) + timedelta(n)),
        "TIMESTAMP": times(),
        "ARRAY<TIMESTAMP>": lists(times()),
        "STRUCT<p:STRING,q:ARRAY<DECIMAL(5,2)>>": pa.StructArray.from_arrays([text(2), lists(decimals(5, 2))], "pq"),
        "MAP<STRING,INT>": column(pa.map_(pa.string(), pa.int32()), 0, 999, lambda n: [(f"k{n}", n or None)][: n % 5]),
    }
    declared = ", ".join(f"c{at} {type_}" for at, type_ in enumerate(columns))
    return declared, pa.table(list(columns.values()), names=[f"c{at}" for at in range(len(columns))])


def external(name, declared, storage, folder):
    return f"CREATE EXTERNAL TABLE {name} ({declared}) {storage} LOCATION '{folder.as_uri()}'"


def source(seed, folder):
    """The statement that makes table `source`, over a Parquet file of the generated rows."""
    declared, table = generated(seed)
    folder.mkdir()
    pq.write_table(table, folder / "rows", version="1.0", use_deprecated_int96_timestamps=True)
    return external("source", declared, "STORED AS PARQUET", folder)
