"""The grammar of ALTER TABLE and ALTER VIEW."""

from __future__ import annotations

from collections.abc import Callable

from hive_kernel.core.errors import HiveError
from hive_kernel.core.versions import EXACT_SYNTAX
from hive_kernel.sql import alterations as alter
from hive_kernel.sql.alterations import Alteration, Comparison, Target
from hive_kernel.sql.commands import statement
from hive_kernel.sql.commands.views import CreateView, parse_view_query
from hive_kernel.sql.definitions import (
    accept_phrase,
    parse_bucket_count,
    parse_buckets,
    parse_column,
    parse_comment,
    parse_constraint,
    parse_if_exists,
    parse_if_not_exists,
    parse_location,
    parse_partition_spec,
    parse_partition_value,
    parse_skew,
    parse_skewed_values,
    refuse_replication,
)
from hive_kernel.sql.queries import Parser
from hive_kernel.sql.storage import StorageClause, parse_drivers, parse_properties
from hive_kernel.sql.types import TYPE_WORDS

_CHANGE_HINT = "In Hive it is CHANGE old_name new_name type."
_OTHER_DIALECTS = {
    "MODIFY": _CHANGE_HINT,
    "ALTER": _CHANGE_HINT,
    "RECOVER": "In Hive it is MSCK REPAIR TABLE name.",
    "COMMENT": "In Hive it is SET TBLPROPERTIES ('comment' = '...').",
}


@statement("ALTER TABLE")
def parse_alter_table(parser: Parser) -> Alteration:
    parser.expect("ALTER", "TABLE")
    target = Target(parser.table_name())
    if parser.accept("PARTITION", "COLUMN"):
        parser.expect("(")
        column = parse_column(parser)
        parser.expect(")")
        return alter.ChangePartitionColumn(target, column)
    target = _with_partition(parser, target)
    rules = _RULES_FOR_TABLE_OR_PARTITION if target.partition else _RULES_FOR_TABLE_OR_PARTITION | _RULES_FOR_TABLE_ONLY
    for word, rule in rules.items():
        if parser.at(word):
            return rule(parser, target)
    raise parser.unexpected("a change, such as ADD, DROP, RENAME or SET", _OTHER_DIALECTS.get(parser.token.key))


@statement("ALTER VIEW")
def parse_alter_view(parser: Parser) -> Alteration | CreateView:
    parser.expect("ALTER", "VIEW")
    target = Target(parser.table_name(), view=True)
    parser.accept("AS")
    if parser.accept("SET"):
        parser.expect("TBLPROPERTIES")
        return alter.SetProperties(target, parse_properties(parser))
    match parser.token.key:
        case "UNSET":
            return _unset(parser, target)
        case "RENAME":
            return _rename(parser, target)
        case "ADD" | "DROP":
            return (_parse_add_partitions if parser.advance().key == "ADD" else _parse_drop_partitions)(parser, target)
    return CreateView(name=target.table, query=parse_view_query(parser), or_replace=True, must_exist=True)


def _parse_add_partitions(parser: Parser, target: Target) -> Alteration:
    if_not_exists = parse_if_not_exists(parser)
    partitions = [(parse_partition_spec(parser), parse_location(parser))]
    while parser.at("PARTITION"):
        partitions.append((parse_partition_spec(parser), parse_location(parser)))
    if parser.at(","):
        raise parser.unexpected("PARTITION", "ADD takes no commas between its partitions, though DROP does.")
    return alter.AddPartitions(target, tuple(partitions), if_not_exists)


def _parse_drop_partitions(parser: Parser, target: Target) -> Alteration:
    def comparison() -> Comparison:
        column, operator = parser.name(), parser.expect_any("=", "==", "<>", "!=", "<", "<=", ">", ">=")
        return Comparison(column, {"==": "=", "!=": "<>"}.get(operator, operator), parse_partition_value(parser))

    def comparisons() -> tuple[Comparison, ...]:
        parser.expect("PARTITION")
        return parser.parenthesized(comparison)

    if_exists, filters = parse_if_exists(parser), parser.separated(comparisons)
    if parser.at("PARTITION"):
        raise parser.unexpected("','", "DROP takes commas between its partitions, though ADD does not.")
    ignore_protection = accept_phrase(parser, "IGNORE", "PROTECTION")
    purge = parser.accept("PURGE")
    refuse_replication(parser)
    return alter.DropPartitions(target, filters, if_exists, ignore_protection, purge)


def _with_partition(parser: Parser, target: Target) -> Target:
    return target._replace(partition=parse_partition_spec(parser)) if parser.at("PARTITION") else target


def _rename(parser: Parser, target: Target) -> Alteration:
    parser.expect("RENAME")
    if parser.at("COLUMN"):
        raise parser.unexpected("TO", _CHANGE_HINT)
    parser.expect("TO")
    if target.partition:
        return alter.RenamePartition(target, parse_partition_spec(parser))
    return alter.RenameTable(target, parser.table_name())


def _add(parser: Parser, target: Target) -> Alteration:
    replace = parser.advance().key == "REPLACE"
    if not (replace or target.partition):
        if parser.at("CONSTRAINT"):
            return alter.AddConstraint(target, parse_constraint(parser))
        if parser.at("IF") or parser.at("PARTITION"):
            return _parse_add_partitions(parser, target)
    if not parser.at("COLUMNS", "("):
        hint = f"Write {'REPLACE' if replace else 'ADD'} COLUMNS (name type, ...), even for one column."
        raise parser.unexpected("COLUMNS (...)", hint)
    parser.advance()
    columns = parser.parenthesized(lambda: parse_column(parser, takes_constraints=False))
    return alter.AddColumns(target, columns, replace, _cascades(parser))


def _drop(parser: Parser, target: Target) -> Alteration:
    parser.expect("DROP")
    if parser.accept("CONSTRAINT"):
        return alter.DropConstraint(target, parser.name())
    if parser.token.key in ("COLUMN", "COLUMNS"):
        raise parser.unexpected("PARTITION", "Hive drops a column by REPLACE COLUMNS (those that stay).")
    return _parse_drop_partitions(parser, target)


def _change(parser: Parser, target: Target) -> Alteration:
    parser.expect("CHANGE")
    parser.accept("COLUMN")
    span, old_name = parser.token.span, parser.name()
    if parser.token.key in TYPE_WORDS and parser.peek().key not in TYPE_WORDS:
        raise parser.unexpected("the new name and a type", "Give the name twice to keep it: CHANGE a a STRING.")
    column = parse_column(parser)
    first = parser.accept("FIRST")
    after = parser.name() if not first and parser.accept("AFTER") else None
    return alter.ChangeColumn(target, old_name, span, column, first, after, _cascades(parser))


def _cascades(parser: Parser) -> bool:
    return parser.accept_any("CASCADE", "RESTRICT") == "CASCADE"


def _set(parser: Parser, target: Target) -> Alteration:
    parser.expect("SET")
    whole = () if target.partition else ("TBLPROPERTIES", "OWNER")
    match parser.expect_any(*whole, "LOCATION", "FILEFORMAT", "SERDE", "SERDEPROPERTIES", "SKEWED"):
        case "TBLPROPERTIES":
            return alter.SetProperties(target, parse_properties(parser))
        case "OWNER":
            parser.expect_any("USER", "ROLE", "GROUP")
            return alter.SetOwner(target, parser.name(keep_case=True))
        case "LOCATION":
            return alter.SetLocation(target, parser.string())
        case "FILEFORMAT":
            return alter.SetFileFormat(target, _file_format(parser))
        case "SERDE":
            serde = parser.string()
            has_properties = accept_phrase(parser, "WITH", "SERDEPROPERTIES")
            return alter.SetSerde(target, serde, parse_properties(parser) if has_properties else {})
        case "SERDEPROPERTIES":
            return alter.SetSerde(target, None, parse_properties(parser))
    parser.expect("LOCATION")
    return alter.SetSkewedLocations(target, dict(parser.parenthesized(lambda: _skewed_location(parser))))


def _skewed_location(parser: Parser) -> tuple[tuple[str, ...], str]:
    values = parse_skewed_values(parser, grouped=parser.at("("))
    parser.expect("=")
    return values, parser.string()


def _file_format(parser: Parser) -> StorageClause:
    if not parser.accept("INPUTFORMAT"):
        return StorageClause(stored_as=parser.name().upper())
    input_format = parser.string()
    parser.expect("OUTPUTFORMAT")
    output_format = parser.string()
    parser.expect("SERDE")
    serde = parser.string()
    parse_drivers(parser)
    return StorageClause(serde=serde, input_format=input_format, output_format=output_format)


def _unset(parser: Parser, target: Target) -> Alteration:
    parser.expect("UNSET")
    if not target.view and parser.accept("SERDEPROPERTIES"):
        return alter.SetSerde(target, removed=parser.parenthesized(parser.string))
    parser.expect("TBLPROPERTIES")
    if_exists = parse_if_exists(parser)
    if parser.peek(2).key == "=":  # Hive also accepts SET's `'key' = 'value'` list, and uses its keys.
        return alter.UnsetProperties(target, tuple(parse_properties(parser)), if_exists)
    return alter.UnsetProperties(target, parser.parenthesized(parser.string), if_exists)


def _not(parser: Parser, target: Target) -> Alteration:
    parser.expect("NOT")
    match parser.expect_any("CLUSTERED", "SORTED", *(() if target.partition else ("SKEWED", "STORED"))):
        case "CLUSTERED":
            return alter.SetBuckets(target, None)
        case "SORTED":
            return alter.NotSorted(target)
        case "SKEWED":
            return alter.SetSkew(target, None)
    parser.expect("AS", "DIRECTORIES")
    return alter.NotStoredAsDirectories(target)


def _protect(parser: Parser, target: Target) -> Alteration:
    if parser.has(EXACT_SYNTAX):
        raise parser.unexpected("another change", "NO_DROP and OFFLINE were removed after Hive 1.")
    enable = parser.advance().key == "ENABLE"
    protection = parser.expect_any("NO_DROP", "OFFLINE")
    if protection == "NO_DROP" and parser.accept("CASCADE"):
        protection = "NO_DROP_CASCADE"
    return alter.Protect(target, protection, enable)


def _update_statistics(parser: Parser, target: Target) -> Alteration:
    parser.expect("UPDATE", "STATISTICS")
    column = None
    if parser.accept("FOR"):
        parser.accept("COLUMN")
        column = parser.name()
    parser.expect("SET")
    values = parse_properties(parser)
    if column:
        parse_comment(parser)  # Hive does not store it.
    return alter.UpdateStatistics(target, column, values)


def _concatenate(parser: Parser, target: Target) -> Alteration:
    parser.expect("CONCATENATE")
    return alter.Concatenate(target)


def _compact(parser: Parser, target: Target) -> Alteration:
    parser.expect("COMPACT")
    kind = parser.string().lower()
    accept_phrase(parser, "AND", "WAIT")
    properties = parse_properties(parser) if accept_phrase(parser, "WITH", "OVERWRITE", "TBLPROPERTIES") else {}
    return alter.Compact(target, kind, properties)


def _touch(parser: Parser, target: Target) -> Alteration:
    parser.expect("TOUCH")
    partitions = []
    while parser.at("PARTITION"):
        partitions.append(parse_partition_spec(parser))
    return alter.Touch(target, tuple(partitions))


def _archive(parser: Parser, target: Target) -> Alteration:
    undo = parser.advance().key == "UNARCHIVE"
    target = _with_partition(parser, target)
    if parser.at("PARTITION"):
        raise HiveError("ARCHIVE can only be run on a single partition", code=10109, span=parser.token.span)
    return alter.Archive(target, undo)


def _exchange(parser: Parser, target: Target) -> Alteration:
    parser.expect("EXCHANGE")
    target = target._replace(partition=parse_partition_spec(parser))
    parser.expect("WITH", "TABLE")
    return alter.ExchangePartition(target, parser.table_name())


_RULES_FOR_TABLE_OR_PARTITION: dict[str, Callable[[Parser, Target], Alteration]] = {
    "ADD": _add,
    "REPLACE": _add,
    "CHANGE": _change,
    "RENAME": _rename,
    "SET": _set,
    "NOT": _not,
    "ENABLE": _protect,
    "DISABLE": _protect,
    "UPDATE": _update_statistics,
    "CONCATENATE": _concatenate,
    "COMPACT": _compact,
    "CLUSTERED": lambda parser, target: alter.SetBuckets(target, parse_buckets(parser)),
    "INTO": lambda parser, target: alter.SetBucketCount(target, parse_bucket_count(parser)),
}
_RULES_FOR_TABLE_ONLY: dict[str, Callable[[Parser, Target], Alteration]] = {
    "DROP": _drop,
    "UNSET": _unset,
    "TOUCH": _touch,
    "ARCHIVE": _archive,
    "UNARCHIVE": _archive,
    "EXCHANGE": _exchange,
    "SKEWED": lambda parser, target: alter.SetSkew(target, parse_skew(parser)),
}
