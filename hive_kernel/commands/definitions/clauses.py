"""From the clauses of CREATE and ALTER to what the metastore keeps, with Hive's checks on the way."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from hive_kernel.core.context import Context
from hive_kernel.core.errors import DdlError, HiveError, Span, did_you_mean
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import (
    COLLECTION_DELIM_PROPERTY,
    COLUMN_CONSTRAINTS,
    EXACT_SYNTAX,
    JSONFILE,
    MULTI_DELIMIT_IS_BUILT_IN,
    PUNCTUATION_IN_TABLE_NAMES,
    Difference,
)
from hive_kernel.sql.definitions import BucketClause, ColumnClause, SkewClause
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.sql.storage import StorageClause
from hive_kernel.storage.formats.dialect import COLLECTION_DELIMITER, NEWER_COLLECTION_DELIMITER
from hive_kernel.storage.formats.registry import storage_of_classes
from hive_kernel.storage.formats.storage import (
    BUILT_IN_JSON,
    BUILT_IN_MULTI_DELIMIT,
    LAZY_SIMPLE,
    MULTI_DELIMIT,
    RCFILE,
    STORED_AS,
    Storage,
)
from hive_kernel.storage.metastore.model import Bucketing, ColumnDefinition, Constraint, Skew, SortedColumn, Table

MAX_NAME_LENGTH = 128
MAX_BUCKETS = 100_000

_VIRTUAL_COLUMNS = frozenset(
    ["input__file__name", "block__offset__inside__file", "row__offset__inside__block", "row__id", "grouping__id"]
)
_NAMES = {"table": re.compile(r"[\w/]+", re.ASCII), "database": re.compile(r"\w+", re.ASCII)}
# Only a table's name is encoded in its directory's.
_PUNCTUATED_NAMES = {"table": re.compile(r"(?!.*[.\\])[ -~]+"), "database": re.compile(r"[\w-]+", re.ASCII)}


def ddl_failure(
    message: str, hint: str | None = None, span: Span | None = None, *, code: int | None = None
) -> DdlError:
    return DdlError(message, return_code=code, hint=hint, span=span)


def invalid_constraint(reason: str, hint: str | None = None) -> HiveError:
    return HiveError(f"Invalid Constraint syntax {reason}", code=10326, hint=hint)


@contextmanager
def as_ddl_failure() -> Iterator[None]:
    """Report errors as failures of the DDL task, for checks that Hive makes at run time and not at compile time."""
    try:
        yield
    except HiveError as error:
        if type(error) is not HiveError:
            raise
        raise ddl_failure(error.message, error.hint, error.span, code=error.code) from None


def notify_not_in_hive_2(feature: str, difference: Difference, context: Context) -> None:
    """Our 2.3 accepts these features of Hive 3, and says so."""
    if not context.settings.has(difference):
        context.notify(f"{feature} comes from Hive 3: Hive 2.3 refuses it.")


def require_valid_name(name: str, kind: str, context: Context, span: Span | None = None) -> None:
    """The name of a table or a database is also that of its directory."""
    is_punctuated = _PUNCTUATED_NAMES[kind].fullmatch(name)
    is_valid = _NAMES[kind].fullmatch(name) or (is_punctuated and context.settings.has(PUNCTUATION_IN_TABLE_NAMES))
    if not is_valid or len(name) > MAX_NAME_LENGTH:
        hint = f"Even in backticks, it has up to {MAX_NAME_LENGTH} ASCII letters, digits and underscores."
        if is_punctuated and not is_valid:
            hint = PUNCTUATION_IN_TABLE_NAMES.explanation
        raise ddl_failure(f"[{name[:200]}]: is not a valid {kind} name", hint, span)


def defined_columns(clauses: Sequence[ColumnClause], context: Context) -> tuple[ColumnDefinition, ...]:
    if any(clause.default is not None for clause in clauses):
        notify_not_in_hive_2("DEFAULT", COLUMN_CONSTRAINTS, context)
    return tuple(ColumnDefinition(each.name, each.type, each.comment, each.default) for each in clauses)


def constraints_of(table: Table) -> list[Constraint]:
    """With one for each column's DEFAULT. The column has the value, and a stored constraint only adds its name."""
    found = [each for each in table.constraints if each.kind != "DEFAULT" or not each.enabled]
    named = {each.columns: each for each in table.constraints if each.kind == "DEFAULT" and each.enabled}
    for column in table.columns:
        if column.default is not None:
            name, columns = f"dc_{table.name}_{column.name}", (column.name,)
            unnamed = Constraint(name=name, kind="DEFAULT", columns=columns, enabled=True, rely=True)
            found.append(replace(named.get(columns, unnamed), condition=column.default))
    return found


def check_columns(columns: Sequence[ColumnDefinition], partition_columns: Sequence[ColumnDefinition]) -> None:
    seen: set[str] = set()
    for position, column in enumerate((*columns, *partition_columns)):
        name, partitions = column.name, position >= len(columns)
        if name in seen and partitions:
            hint = f"A partition column is declared only in PARTITIONED BY: take {name} out of the other list."
            raise HiveError("Column repeated in partitioning columns", code=10035, hint=hint)
        if name in seen:
            raise HiveError(f"Duplicate column name: {name}", code=10036)
        if name in _VIRTUAL_COLUMNS:
            raise HiveError(f"Invalid column name {name}", code=10328, hint="Every table has it as a virtual column.")
        if partitions and not column.type.is_primitive:
            message = f"Partition column must be of primitive type. Found {name} of type: {column.type}"
            raise HiveError(message, code=10126)
        seen.add(name)


def require_columns(names: Iterable[str], columns: Sequence[ColumnDefinition], span: Span | None = None) -> None:
    known = [column.name for column in columns]
    for name in names:
        if name not in known:
            hint = (
                did_you_mean(name, known, backticked_if_needed)
                or "It must be one of the table's columns, and not a partition column."
            )
            raise HiveError(f"Invalid column reference '{name}'", code=10002, hint=hint, span=span)


def defined_buckets(clause: BucketClause | None, columns: Sequence[ColumnDefinition]) -> Bucketing | None:
    if clause is None:
        return None
    require_columns((*clause.columns, *(name for name, _ in clause.sorted_by)), columns, clause.span)
    check_bucket_count(clause.count)
    return Bucketing(clause.columns, clause.count, tuple(SortedColumn(*each) for each in clause.sorted_by))


def check_bucket_count(count: int) -> None:
    if count < 1:
        raise HiveError("Bucket number should be bigger than zero", code=10037)
    if count > MAX_BUCKETS:
        raise HiveError(f"A table has at most {MAX_BUCKETS:,} buckets", hint="Each bucket is a file.")


def defined_skew(clause: SkewClause | None, columns: Sequence[ColumnDefinition]) -> Skew | None:
    if clause is None:
        return None
    for name in set(clause.columns) - {column.name for column in columns}:
        raise HiveError(f"Invalid skewed column name: {name}", code=10203, span=clause.span)
    if len(set(clause.columns)) < len(clause.columns):
        raise HiveError("Duplicate skewed column name", code=10202, span=clause.span)
    for values in clause.values:
        if len(values) != len(clause.columns):
            message = "The number of skewed column names and the number of skewed column values are different"
            raise HiveError(f"{message}: {len(clause.columns)} : {len(values)}", code=10206, span=clause.span)
    return Skew(clause.columns, clause.values, clause.as_directories)


def resolve_storage(clause: StorageClause, settings: Settings, *, managed: bool = False) -> Storage:
    """What the clause says, and the session's defaults for what it leaves out."""
    if clause.input_format is not None and clause.output_format is not None:
        storage = storage_of_classes(clause.input_format, clause.output_format)
    else:
        storage = _storage_by_name(clause.stored_as or _default_format(settings, managed), settings)
    properties = _serde_properties(clause)
    if clause.delimited and COLLECTION_DELIMITER in properties and settings.has(COLLECTION_DELIM_PROPERTY):
        properties[NEWER_COLLECTION_DELIMITER] = properties.pop(COLLECTION_DELIMITER)
    _require_serde(clause.serde, settings)
    return replace(storage, serde=clause.serde or storage.serde, serde_properties=properties)


def _require_serde(serde: str | None, settings: Settings) -> None:
    """MultiDelimitSerDe moved to another package, and each Hive has it in just one."""
    if serde in (MULTI_DELIMIT, BUILT_IN_MULTI_DELIMIT) and settings.has(EXACT_SYNTAX):
        own = BUILT_IN_MULTI_DELIMIT if settings.has(MULTI_DELIMIT_IS_BUILT_IN) else MULTI_DELIMIT
        if serde != own:
            raise ddl_failure(f"Cannot validate serde: {serde}", f"In this Hive it is '{own}'.")


def _default_format(settings: Settings, managed: bool) -> str:
    for_managed = (settings.get("hive.default.fileformat.managed") or "none").upper()
    if managed and for_managed != "NONE":
        return for_managed
    return (settings.get("hive.default.fileformat") or "TextFile").upper()


def _storage_by_name(name: str, settings: Settings) -> Storage:
    if name == "JSONFILE" and settings.has(JSONFILE):
        return Storage(serde=BUILT_IN_JSON)
    if name == "JSONFILE" and settings.has(EXACT_SYNTAX):
        raise HiveError(f"Unrecognized file format in STORED AS clause: '{name}'", hint=JSONFILE.explanation)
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
