"""The grammar of what follows ADD and DROP where a table or a view gains or loses partitions."""

from __future__ import annotations

from hive_kernel.syntax import alterations as alter
from hive_kernel.syntax.alterations import Alteration, Comparison, Target
from hive_kernel.syntax.definitions import (
    accept_phrase,
    parse_if_exists,
    parse_if_not_exists,
    parse_location,
    refuse_replication,
)
from hive_kernel.syntax.partitions import parse_partition_spec, parse_partition_value
from hive_kernel.syntax.queries import Parser


def parse_add_partitions(parser: Parser, target: Target) -> Alteration:
    if_not_exists = parse_if_not_exists(parser)
    partitions = [(parse_partition_spec(parser), parse_location(parser))]
    while parser.at("PARTITION"):
        partitions.append((parse_partition_spec(parser), parse_location(parser)))
    if parser.at(","):
        raise parser.unexpected("PARTITION", "ADD takes no commas between its partitions, though DROP does.")
    return alter.AddPartitions(target, tuple(partitions), if_not_exists)


def parse_drop_partitions(parser: Parser, target: Target) -> Alteration:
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
    parser.accept("PURGE")  # It skips HDFS's trash, and dfs/ has none.
    refuse_replication(parser)
    return alter.DropPartitions(target, filters, if_exists, ignore_protection)
