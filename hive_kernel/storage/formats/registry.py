"""The registry of formats and SerDes, by Hive's Java class names. A module is imported when first used."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable
from functools import cache
from pkgutil import resolve_name
from typing import Any

from hive_kernel.compute.java.times.rules import time_rules
from hive_kernel.core.errors import DdlError, HiveError, UnsupportedError
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import DECIMAL_FIELDS_ARE_TRIMMED, ORC_MAPS_KEEP_ORDER
from hive_kernel.storage.formats import storage as names
from hive_kernel.storage.formats.base import FileFormat, SerDe
from hive_kernel.storage.formats.storage import Storage

_READ_SETTINGS = ("hive.lazysimple.extended_boolean_literal", "hive.parquet.timestamp.skip.conversion")

_FORMATS = {
    names.TEXTFILE.input_format: "text:TextFile",
    names.SEQUENCEFILE.input_format: "hadoop:SequenceFile",
    names.RCFILE.input_format: "hadoop:RcFile",
    names.ORC.input_format: "orc:OrcFile",
    names.PARQUET.input_format: "parquet:ParquetFile",
    names.AVRO.input_format: "avro:AvroFile",
}
_SERDES = {
    names.LAZY_SIMPLE: "serdes.delimited:Delimited",
    names.LAZY_BINARY: "serdes.lazy_binary:LazyBinary",
    names.COLUMNAR: "serdes.delimited:TextColumns",
    names.BINARY_COLUMNAR: "serdes.delimited:BinaryColumns",
    names.OPEN_CSV: "serdes.open_csv:OpenCsv",
    names.REGEX: "serdes.regex:Regex",
    names.CONTRIB_REGEX: "serdes.regex:ContribRegex",
    names.MULTI_DELIMIT: "serdes.delimited:MultiDelimit",
    names.BUILT_IN_MULTI_DELIMIT: "serdes.delimited:MultiDelimit",
    names.JSON: "serdes.json:Json",
    names.BUILT_IN_JSON: "serdes.json:Json",
    names.OPENX_JSON: "serdes.json:OpenxJson",
    names.ORC.serde: "orc:OrcSerDe",
    names.PARQUET.serde: "parquet:ParquetSerDe",
    names.AVRO.serde: "avro:AvroSerDe",
}
_OUTPUT_FORMATS = {
    **{storage.output_format: storage.output_format for storage in names.STORED_AS.values()},
    "org.apache.hadoop.hive.ql.io.IgnoreKeyTextOutputFormat": names.TEXTFILE.output_format,
    "org.apache.hadoop.mapred.SequenceFileOutputFormat": names.SEQUENCEFILE.output_format,
}
# They read plain text too, and a file's suffix tells its codec.
_LZO_INPUT_FORMATS = ("com.hadoop.mapred.DeprecatedLzoTextInputFormat", "com.hadoop.mapreduce.LzoTextInputFormat")
_NOT_HIVES_OUTPUT = re.compile(r"(java|org\.apache\.hadoop\.mapred(uce)?)\..*|org\.apache\..*InputFormat")


def format_of(storage: Storage) -> FileFormat:
    """The reader and writer for this storage's files."""
    if storage.input_format not in _FORMATS:
        raise _unknown_class(storage.input_format, _FORMATS)
    file_format: FileFormat = _instance(_FORMATS[storage.input_format])
    return file_format


def serde_of(storage: Storage) -> SerDe:
    if storage.serde not in _SERDES:
        hint = _nearest(storage.serde, _SERDES) or "SerDes written in Java cannot be loaded here."
        raise DdlError(f"Cannot validate serde: {storage.serde}", hint=hint)
    serde: SerDe = _instance(_SERDES[storage.serde])
    return serde


def storage_of_classes(input_format: str, output_format: str) -> Storage:
    """INPUTFORMAT and OUTPUTFORMAT, with Hive's own output format in the place of Hadoop's."""
    if input_format in _LZO_INPUT_FORMATS:
        input_format = names.TEXTFILE.input_format
    if output_format not in _OUTPUT_FORMATS and _NOT_HIVES_OUTPUT.fullmatch(output_format):
        hint = f"For text it is '{names.TEXTFILE.output_format}'."
        raise HiveError("Output Format must implement HiveOutputFormat", code=10055, hint=hint)
    for name, known in (input_format, _FORMATS), (output_format, _OUTPUT_FORMATS):
        if name not in known:
            raise _unknown_class(name, known)
    return Storage(input_format, _OUTPUT_FORMATS[output_format])


def _unknown_class(name: str, known: Collection[str]) -> HiveError:
    if hint := _nearest(name, known):
        return HiveError(f"Cannot find class '{name}'", hint=hint)
    # Hive has only Apache's classes, until it is given a jar.
    return (UnsupportedError if name.startswith("org.apache.") else HiveError)(
        f"Cannot find class '{name}'",
        hint="Formats written in Java cannot be loaded here. "
        "STORED AS takes TEXTFILE, ORC, PARQUET, AVRO, SEQUENCEFILE and RCFILE.",
    )


def _nearest(name: str, known: Collection[str]) -> str | None:
    """Class names share long packages, so only their last parts are compared."""
    from difflib import get_close_matches

    by_last_part = {full.rpartition(".")[2].lower(): full for full in reversed(list(known))}
    matches = get_close_matches(name.rpartition(".")[2].lower(), by_last_part, n=1, cutoff=0.88)
    return f"Did you mean '{by_last_part[matches[0]]}'? Capitals matter." if matches else None


@cache
def _instance(name: str) -> Any:
    return resolve_name(f"hive_kernel.storage.formats.{name}")()


def reading_rules(settings: Settings) -> Hashable:
    """All that changes what a file reads as, besides its table. Columns are cached under this."""
    return (
        settings.zone,
        time_rules(settings),
        settings.has(DECIMAL_FIELDS_ARE_TRIMMED),
        settings.has(ORC_MAPS_KEEP_ORDER),
        *map(settings.get, _READ_SETTINGS),
    )
