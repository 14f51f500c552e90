"""Time each file format's writing and reading beside DuckDB's nearest equivalent, in CPU seconds.

    python benchmarks/formats.py [--rows 1000 5000000] [FORMAT ...]

DuckDB has only text, JSON and Parquet built in. SequenceFile is set beside its text, and the other binary
formats beside its Parquet.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from hive_kernel.columns.casts import cast
from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, DATE, DOUBLE, INT, STRING, DecimalType
from hive_kernel.formats import format_of, storage
from hive_kernel.formats.base import Layout
from hive_kernel.settings import Settings

FORMATS = {
    "text": (storage.Storage(serde_properties={"field.delim": ","}), "csv"),
    "opencsv": (storage.Storage(serde=storage.OPEN_CSV), "csv"),
    "json": (storage.STORED_AS["JSONFILE"], "json"),
    "parquet": (replace(storage.PARQUET, serde_properties={"parquet.compression": "SNAPPY"}), "parquet"),
    "orc": (replace(storage.ORC, serde_properties={"orc.compress": "SNAPPY"}), "parquet"),
    "avro": (storage.AVRO, "parquet"),
    "sequence": (storage.SEQUENCEFILE, "csv"),
    "rcfile": (storage.RCFILE, "parquet"),
}


def sample(rows, context):
    random = np.random.default_rng(0)
    keys = Column.from_numpy(BIGINT, random.integers(0, 10**12, rows))
    prices = Column.from_numpy(DOUBLE, random.integers(0, 10**6, rows) / 100)
    cities = Column.of(STRING, [f"city number {number}" for number in range(50)])
    return {
        "id": Column.from_numpy(INT, np.arange(rows, dtype=np.int32)),
        "code": cast(keys, STRING, context),
        "city": cities.take(random.integers(0, 50, rows)),
        "price": cast(prices, DecimalType(10, 2), context),
        "score": Column.from_numpy(DOUBLE, random.random(rows).round(4) + 1, random.random(rows) > 0.1),
        "day": Column(DATE, pa.array(random.integers(18000, 20000, rows, np.int32)).view(DATE.arrow)),
    }


def seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def measure(name, columns, folder, context):
    """Our time and DuckDB's to write, then to read every column."""
    stored, peer_format = FORMATS[name]
    layout = Layout(list(columns), [column.type for column in columns.values()], stored)
    if name == "opencsv":
        layout = replace(layout, types=[STRING] * len(columns))
    file_format, ours, theirs = format_of(stored), folder / "000000_0", folder / f"peer.{peer_format}"
    peer = duckdb.connect(config={"threads": 1})
    peer.from_arrow(pa.table({name: column.array for name, column in columns.items()})).create("t")

    def write():
        with ours.open("wb") as stream:
            file_format.write(stream, layout, list(columns.values()), context)

    def read():
        for piece in file_format.pieces(ours, layout):
            file_format.read(piece, layout, layout.names, context)

    repeats = 9 if len(columns["id"]) < 10**5 else 1
    return [
        seconds(work, repeats)
        for work in (
            write,
            lambda: peer.execute(f"COPY t TO '{theirs}'"),
            read,
            lambda: peer.sql(f"FROM '{theirs}'").to_arrow_table(),
        )
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(FORMATS))
    parser.add_argument("--rows", nargs="+", type=int, default=[1000, 5_000_000])
    arguments, context = parser.parse_args(), Context(Settings())
    print("| format | rows | write, ms | to DuckDB | read, ms | to DuckDB |")
    for rows in arguments.rows:
        columns = sample(rows, context)
        for name in arguments.formats:
            with tempfile.TemporaryDirectory() as folder:
                write, peer_write, read, peer_read = measure(name, columns, Path(folder), context)
            print(
                f"| {name} | {rows:,} | {1000 * write:,.1f} | {write / peer_write:.2f} "
                f"| {1000 * read:,.1f} | {read / peer_read:.2f} |"
            )


if __name__ == "__main__":
    main()
