"""Exchange files with real Hive, in every format and with every type.

    python -m tests.formats.exchange

keeps the files that Hive writes as fixtures, with the rows that it reads from them, and checks that it reads
the same rows from the files that we write.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from hive_kernel.storage.formats.storage import COLUMNAR, LAZY_BINARY
from tests.oracle.replay import DATA, TIMEZONE, product, reference

FIXTURES = DATA / "formats" / "written_by_hive"
ROWS = FIXTURES / "rows.json"
COLUMNS = (
    "t TINYINT, s SMALLINT, i INT, b BIGINT, f FLOAT, d DOUBLE, m DECIMAL(7,2), w DECIMAL(30,10), o BOOLEAN, "
    "x STRING, v VARCHAR(5), c CHAR(3), y BINARY, dt DATE, ts TIMESTAMP, a ARRAY<INT>, "
    "mp MAP<STRING,DECIMAL(5,2)>, st STRUCT<p:STRING,q:TIMESTAMP,r:ARRAY<DATE>>"
)
SOURCE = [
    f"CREATE TABLE source ({COLUMNS}) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' "
    "COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY '='",
    f"LOAD DATA LOCAL INPATH '{(DATA / 'formats' / 'every_type.csv').as_posix()}' INTO TABLE source",
    "CREATE TABLE unions (u UNIONTYPE<INT,STRING>) ROW FORMAT DELIMITED COLLECTION ITEMS TERMINATED BY '|'",
    f"LOAD DATA LOCAL INPATH '{(DATA / 'formats' / 'unions.txt').as_posix()}' INTO TABLE unions",
]
UNIONS = "u UNIONTYPE<INT,STRING>", "SELECT * FROM unions"
EARLY_TIMES = [
    "0001-01-01 00:00:00.5",
    "1901-02-03 04:05:06.123456789",
    "1960-05-06 07:08:09.001",
    "1969-12-31 23:59:58.999",
    "1969-12-31 23:59:59.5",
    "1970-01-01 00:00:00.25",
    "9999-12-31 23:59:59.999999999",
]
EARLY = (
    "ts TIMESTAMP, a ARRAY<STRUCT<q:TIMESTAMP>>",
    "SELECT ts, array(named_struct('q', ts)) FROM (SELECT cast(x AS TIMESTAMP) AS ts "
    f"FROM (SELECT explode(array({str(EARLY_TIMES)[1:-1]}, '')) AS x) texts) times",
)


class Case(NamedTuple):
    storage: str
    codec: str | None = None
    unit: str = "RECORD"
    properties: str = ""
    contents: tuple[str, str] = COLUMNS, "SELECT * FROM source"

    def create(self, table, folder=None):
        location = f"LOCATION '{folder.as_uri()}'" if folder else ""
        properties = self.properties and f"TBLPROPERTIES ({self.properties})"
        external = "EXTERNAL" if folder else ""
        return f"CREATE {external} TABLE {table} ({self.contents[0]}) {self.storage} {location} {properties}"

    def fill(self, table):
        prefix = "SET mapreduce.output.fileoutputformat.compress"
        return [
            f"SET hive.exec.compress.output={self.codec is not None}",
            f"{prefix}.codec=org.apache.hadoop.io.compress.{self.codec or 'Default'}Codec",
            f"{prefix}.type={self.unit}",
            f"INSERT INTO {table} {self.contents[1]}",
        ]


CASES = {
    "text": Case(""),
    **{f"text_{codec.lower()}": Case("", codec) for codec in ("Default", "Gzip", "BZip2", "Snappy")},
    "sequence": Case("STORED AS SEQUENCEFILE"),
    "sequence_records": Case("STORED AS SEQUENCEFILE", "Default"),
    "sequence_blocks": Case("STORED AS SEQUENCEFILE", "Snappy", "BLOCK"),
    "sequence_binary": Case(f"ROW FORMAT SERDE '{LAZY_BINARY}' STORED AS SEQUENCEFILE"),
    "rcfile": Case("STORED AS RCFILE"),
    "rcfile_deflate": Case("STORED AS RCFILE", "Default"),
    "rcfile_text": Case(f"ROW FORMAT SERDE '{COLUMNAR}' STORED AS RCFILE"),
    "orc": Case("STORED AS ORC"),
    "orc_snappy": Case("STORED AS ORC", properties="'orc.compress' = 'SNAPPY'"),
    "orc_plain": Case("STORED AS ORC", properties="'orc.compress' = 'NONE'"),
    "orc_early": Case("STORED AS ORC", contents=EARLY),
    "parquet": Case("STORED AS PARQUET"),
    "parquet_snappy": Case("STORED AS PARQUET", properties="'parquet.compression' = 'SNAPPY'"),
    "avro": Case("STORED AS AVRO"),
    "avro_deflate": Case("STORED AS AVRO", "Default"),
    **{f"{name}_union": Case(f"STORED AS {name}", contents=UNIONS) for name in ("textfile", "rcfile", "orc", "avro")},
}


def run(execute, statements):
    for statement in statements:
        answer = execute(statement)
        assert not answer.error, f"{statement}: {answer.error}"
    return answer.rows


def main():
    os.environ["TZ"] = TIMEZONE
    shutil.rmtree(FIXTURES, ignore_errors=True)
    recorded, failures = {}, 0
    with tempfile.TemporaryDirectory() as scratch, reference() as hive, product() as ours:
        run(hive, SOURCE), run(ours, SOURCE)
        for name, case in CASES.items():
            theirs, own, table = Path(scratch, name), Path(scratch, f"our_{name}"), f"as_{name}"
            recorded[name] = run(hive, [case.create(table, theirs), *case.fill(table), f"SELECT * FROM {table}"])
            shutil.copytree(theirs, FIXTURES / name, ignore=shutil.ignore_patterns(".*"))
            run(ours, [case.create(table, own), *case.fill(table)])
            run(hive, [case.create(f"our_{name}", own)])
            answer = hive(f"SELECT * FROM our_{name}")
            if answer.rows != recorded[name]:
                failures += 1
                print(f"Hive reads our {name} differently:", answer.error or "", *answer.rows, sep="\n")
    ROWS.write_text(json.dumps(recorded, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
