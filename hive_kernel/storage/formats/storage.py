"""A table's storage descriptor: its input format, output format and SerDe, by Hive's class names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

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


class TimeRule(StrEnum):
    """What a table's stored dates and timestamps mean, where its files do not say."""

    LOCAL = "local"  # The chosen Hive decides, so 2.3 moves a time that the local clocks skip.
    MIXED = "mixed"  # Hive 2.3 made it, but it has since been given times without a zone. None is moved.
    ZONELESS = "zoneless"  # A newer Hive made it. None is moved, and a binary SerDe counts from UTC.


@dataclass(frozen=True)
class Storage:
    """Hive's three class names and the SerDe's properties. The default is a plain text file."""

    input_format: str = "org.apache.hadoop.mapred.TextInputFormat"
    output_format: str = "org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat"
    serde: str = LAZY_SIMPLE
    serde_properties: Mapping[str, str] = field(default_factory=dict)

    @property
    def has_stripes(self) -> bool:
        """Whether its files keep statistics on each run of rows, by which a scan can skip some."""
        return self.input_format in (ORC.input_format, PARQUET.input_format)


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


def has_row_ids(properties: Mapping[str, str]) -> bool:
    """Whether a table with these properties is transactional in full, and so takes UPDATE and DELETE."""
    return is_true(properties, "transactional") and properties.get("transactional_properties") != "insert_only"


# Those whose tables take REPLACE COLUMNS.
REPLACEABLE_SERDES = (LAZY_SIMPLE, COLUMNAR, ORC.serde, PARQUET.serde)
