"""A seeded table of every type. Encoders choose by the data, so each column has runs, steps, repeats and noise."""

import math
import random
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

STRETCH = 40
SECOND = 10**9
NOT_FINITE = [math.nan, math.inf, -math.inf]
# Over table `source`, each alternative with all of its column's values.
UNION_TYPE = "UNIONTYPE<INT,STRING,DOUBLE,ARRAY<DOUBLE>>"
UNIONS = "SELECT create_union(CAST(pmod(nvl(c0, 0), 4) AS INT), c2, c10, c6, c19) AS u FROM source"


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
    """The columns as CREATE TABLE lists them, and the rows. A source file cannot hold unions: see `UNIONS`."""
    generator = random.Random(seed)

    def column(arrow, low, high, make=int, edges=()):
        values = [None if n is None else make(n) for n in _numbers(generator, low, high)]
        # Each edge comes alone, and then in a run.
        odd = [*edges, *(edge for edge in edges for _ in range(4))]
        return pa.array(values + odd + generator.choices(values, k=2 * STRETCH - len(odd)), arrow)

    def floats(arrow, limit, divisor, kind):
        sizes = np.finfo(kind)
        edges = [*NOT_FINITE, -0.0, *map(float, (sizes.max, sizes.min, sizes.smallest_normal))]
        return column(arrow, -limit, limit, lambda n: n / divisor, edges)

    def text(limit):
        edges = ["", " a", "😀", "\\", '",']
        return column(pa.string(), 0, 10**limit - 1, lambda n: str(n).replace("7", "é").replace("8", "中"), edges)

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
        "FLOAT": floats(pa.float32(), 2**14, 4, np.float32),
        "DOUBLE": floats(pa.float64(), 10**9, 1000, np.float64),
        "DECIMAL(7,2)": decimals(7, 2),
        "DECIMAL(18,0)": decimals(18, 0),
        "DECIMAL(38,10)": decimals(38, 10),
        "STRING": text(12),
        "VARCHAR(5)": text(5),
        "CHAR(3)": text(3),
        "BINARY": column(pa.binary(), 0, 10**6, lambda n: b"#%d" % n, [b"", b"\0", b"\xff\x01", b"YWJj"]),
        "DATE": column(pa.date32(), -100_000, 2_932_896, lambda n: date(1970, 1, 1) + timedelta(n)),
        "TIMESTAMP": times(),
        "ARRAY<TIMESTAMP>": lists(times()),
        "STRUCT<p:STRING,q:ARRAY<DECIMAL(5,2)>>": pa.StructArray.from_arrays([text(2), lists(decimals(5, 2))], "pq"),
        "MAP<STRING,INT>": column(pa.map_(pa.string(), pa.int32()), 0, 999, lambda n: [(f"k{n}", n or None)][: n % 5]),
        "ARRAY<DOUBLE>": lists(floats(pa.float64(), 10**9, 1000, np.float64)),
        "MAP<STRING,STRING>": column(pa.map_(pa.string(), pa.string()), 0, 99, lambda n: [("k", str(n))], [[("", "")]]),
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
