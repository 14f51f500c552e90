"""From ROW FORMAT and STORED AS to the classes and properties that the metastore keeps."""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.errors import HiveError, did_you_mean
from hive_kernel.formats.registry import storage_of_classes
from hive_kernel.formats.storage import LAZY_SIMPLE, RCFILE, STORED_AS, Storage
from hive_kernel.settings import Settings
from hive_kernel.syntax.storage import StorageClause


def resolve_storage(clause: StorageClause, settings: Settings, *, managed: bool = False) -> Storage:
    """What the clause says, and the session's defaults for what it leaves out."""
    if clause.input_format is not None and clause.output_format is not None:
        storage = storage_of_classes(clause.input_format, clause.output_format)
    else:
        storage = _named(clause.stored_as or _default_format(settings, managed), settings)
    return replace(storage, serde=clause.serde or storage.serde, serde_properties=_serde_properties(clause))


def _default_format(settings: Settings, managed: bool) -> str:
    for_managed = (settings.get("hive.default.fileformat.managed") or "none").upper()
    if managed and for_managed != "NONE":
        return for_managed
    return (settings.get("hive.default.fileformat") or "TextFile").upper()


def _named(name: str, settings: Settings) -> Storage:
    if name not in STORED_AS:
        hint = did_you_mean(name, map(str.lower, STORED_AS))
        if name in ("CSV", "TSV", "TEXT", "TXT"):
            hint = "For delimited text write ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE."
        raise HiveError(
            f"Unrecognized file format in STORED AS clause: '{name}'",
            hint=hint or "The formats are TEXTFILE, ORC, PARQUET, AVRO, SEQUENCEFILE, RCFILE and JSONFILE.",
        )
    storage = STORED_AS[name]
    if storage is not RCFILE and storage.serde != LAZY_SIMPLE:
        return storage
    setting = "hive.default.rcfile.serde" if storage is RCFILE else "hive.default.serde"
    return replace(storage, serde=settings.get(setting) or storage.serde)


def _serde_properties(clause: StorageClause) -> dict[str, str]:
    given = clause.serde_properties
    if not clause.delimited:
        return {"serialization.format": "1", **given}
    if given.get("line.delim", "\n") not in ("\n", "10"):
        raise HiveError(
            "LINES TERMINATED BY only supports newline '\\n' right now.",
            hint="Leave the clause out: lines that end in \\r\\n or \\r are read as they are.",
        )
    return {"serialization.format": given.get("field.delim", "1"), **given}
