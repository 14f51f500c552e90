"""A table's storage descriptor: its input format, output format and SerDe, by Hive's class names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

LAZY_SIMPLE = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
LAZY_BINARY = "org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe"
COLUMNAR = "org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe"
BINARY_COLUMNAR = "org.apache.hadoop.hive.serde2.columnar.LazyBinaryColumnarSerDe"
OPEN_CSV = "org.apache.hadoop.hive.serde2.OpenCSVSerde"
REGEX = "org.apache.hadoop.hive.serde2.RegexSerDe"
CONTRIB_REGEX = "org.apache.hadoop.hive.contrib.serde2.RegexSerDe"
MULTI_DELIMIT = "org.apache.hadoop.hive.contrib.serde2.MultiDelimitSerDe"
JSON = "org.apache.hive.hcatalog.data.JsonSerDe"
BUILT_IN_MULTI_DELIMIT = "org.apache.hadoop.hive.serde2.MultiDelimitSerDe"
BUILT_IN_JSON = "org.apache.hadoop.hive.serde2.JsonSerDe"
OPENX_JSON = "org.openx.data.jsonserde.JsonSerDe"


@dataclass(frozen=True)
class Storage:
    """Hive's three class names and the SerDe's properties. The default is a plain text file."""

    input_format: str = "org.apache.hadoop.mapred.TextInputFormat"
    output_format: str = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat"
    serde: str = LAZY_SIMPLE
    serde_properties: Mapping[str, str] = field(default_factory=dict)


TEXTFILE = Storage()
SEQUENCEFILE = Storage(
    "org.apache.hadoop.mapred.SequenceFileInputFormat", "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat"
)
RCFILE = Storage(
    "org.apache.hadoop.hive.ql.io.RCFileInputFormat", "org.apache.hadoop.hive.ql.io.RCFileOutputFormat", BINARY_COLUMNAR
)
ORC = Storage(
    "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
    "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat",
    "org.apache.hadoop.hive.ql.io.orc.OrcSerde",
)
PARQUET = Storage(
    "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat",
    "org.apache.hadoop.hive.ql.io.parquet.MapredParquetOutputFormat",
    "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
)
AVRO = Storage(
    "org.apache.hadoop.hive.ql.io.avro.AvroContainerInputFormat",
    "org.apache.hadoop.hive.ql.io.avro.AvroContainerOutputFormat",
    "org.apache.hadoop.hive.serde2.avro.AvroSerDe",
)

STORED_AS = {
    "TEXTFILE": TEXTFILE,
    "SEQUENCEFILE": SEQUENCEFILE,
    "RCFILE": RCFILE,
    "ORC": ORC,
    "ORCFILE": ORC,
    "PARQUET": PARQUET,
    "PARQUETFILE": PARQUET,
    "AVRO": AVRO,
    "AVROFILE": AVRO,
    "JSONFILE": Storage(serde=JSON),
}


def is_true(properties: Mapping[str, str], name: str) -> bool:
    return properties.get(name, "").lower() == "true"


# Those whose tables take REPLACE COLUMNS.
REPLACEABLE_SERDES = (LAZY_SIMPLE, COLUMNAR, ORC.serde, PARQUET.serde)
