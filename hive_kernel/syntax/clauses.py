"""The grammar of GROUP BY, of the ordering clauses and of windows."""

from __future__ import annotations

from itertools import compress, product

from hive_kernel.errors import HiveError
from hive_kernel.syntax.expressions import ExpressionParser
from hive_kernel.syntax.tokens import Kind
from hive_kernel.syntax.tree import UNORDERED, Expression, Frame, GroupBy, Ordering, OrderItem, WindowSpecification

MAX_CUBE_KEYS = 12


def parse_group_by(parser: ExpressionParser) -> GroupBy | None:
    if not _accept_by(parser, "GROUP"):
        return None
    if parser.accept("(", ")"):
        return GroupBy(())
    if style := parser.accept_any("ROLLUP", "CUBE"):
        return _with_sets(parser.parenthesized(parser.expression), style)
    keys = () if parser.at("GROUPING", "SETS") else _expressions(parser)
    if parser.accept("WITH"):
        return _with_sets(keys, parser.expect_any("ROLLUP", "CUBE"))
    if parser.accept("GROUPING", "SETS"):
        return GroupBy(keys, parser.parenthesized(lambda: _grouping_set(parser)))
    return GroupBy(keys)


def parse_ordering(parser: ExpressionParser) -> Ordering:
    if parser.at_end:
        return UNORDERED
    order_by = _order_items(parser) if _accept_by(parser, "ORDER") else ()
    cluster_by = _expressions(parser) if _accept_by(parser, "CLUSTER") else ()
    distribute_by = _expressions(parser) if _accept_by(parser, "DISTRIBUTE") else ()
    sort_by = _order_items(parser) if _accept_by(parser, "SORT") else ()
    for first, second, clash in [
        ("CLUSTER", "DISTRIBUTE", cluster_by and distribute_by),
        ("CLUSTER", "SORT", cluster_by and sort_by),
        ("CLUSTER", "ORDER", cluster_by and order_by),
        ("ORDER", "DISTRIBUTE", order_by and distribute_by),
        ("SORT", "ORDER", sort_by and order_by),
    ]:
        if clash:
            raise HiveError(f"Cannot have both {first} BY and {second} BY clauses")
    if cluster_by:
        distribute_by, sort_by = cluster_by, tuple(map(OrderItem, cluster_by))
    if not parser.accept("LIMIT"):
        return Ordering(order_by, distribute_by, sort_by)
    limit, offset = parser.integer(), 0
    if parser.accept(","):
        limit, offset = parser.integer(), limit
    elif parser.accept("OFFSET"):
        offset = parser.integer()
    return Ordering(order_by, distribute_by, sort_by, limit, offset)


def parse_window(parser: ExpressionParser) -> WindowSpecification:
    if not parser.accept("("):
        return WindowSpecification(parser.name())
    base = parser.name() if parser.at_name and parser.peek().key != "BY" else None
    partition_by, order_by = parse_partitioning(parser)
    frame = _frame(parser, unit.lower()) if (unit := parser.accept_any("ROWS", "RANGE")) else None
    parser.expect(")")
    return WindowSpecification(base, partition_by, order_by, frame)


def parse_partitioning(parser: ExpressionParser) -> tuple[tuple[Expression, ...], tuple[OrderItem, ...]]:
    """`[PARTITION BY ...] [ORDER BY ...]`, or the same with DISTRIBUTE, SORT or CLUSTER."""
    if _accept_by(parser, "CLUSTER"):
        keys = _expressions(parser)
        return keys, tuple(map(OrderItem, keys))
    opening, closing = ("DISTRIBUTE", "SORT") if parser.token.key in ("DISTRIBUTE", "SORT") else ("PARTITION", "ORDER")
    partition_by = _expressions(parser) if _accept_by(parser, opening) else ()
    return partition_by, _order_items(parser) if _accept_by(parser, closing) else ()


def _accept_by(parser: ExpressionParser, word: str) -> bool:
    if found := parser.accept(word):
        parser.expect("BY")
    return found


def _wraps_whole_list(parser: ExpressionParser) -> bool:
    """Whether `(a, b)` or `(a DESC)` comes next, as Hive allows after any BY."""
    if parser.token.key != "(":
        return False
    ahead, open_count = 0, 1
    while open_count and parser.peek(ahead).kind is not Kind.END:
        ahead += 1
        key = parser.peek(ahead).key
        if open_count == 1 and key in (",", "ASC", "DESC", "SELECT"):
            return key != "SELECT"
        open_count += {"(": 1, ")": -1}.get(key, 0)
    return False


def _expressions(parser: ExpressionParser) -> tuple[Expression, ...]:
    return (parser.parenthesized if _wraps_whole_list(parser) else parser.separated)(parser.expression)


def _order_items(parser: ExpressionParser) -> tuple[OrderItem, ...]:
    def item() -> OrderItem:
        expression = parser.expression()
        descending = parser.accept_any("ASC", "DESC") == "DESC"
        nulls_first = parser.expect_any("FIRST", "LAST") == "FIRST" if parser.accept("NULLS") else None
        return OrderItem(expression, descending, nulls_first)

    return (parser.parenthesized if _wraps_whole_list(parser) else parser.separated)(item)


def _grouping_set(parser: ExpressionParser) -> tuple[Expression, ...]:
    if parser.accept("(", ")"):
        return ()
    return parser.parenthesized(parser.expression) if _wraps_whole_list(parser) else (parser.expression(),)


def _with_sets(keys: tuple[Expression, ...], style: str) -> GroupBy:
    if style == "ROLLUP":
        return GroupBy(keys, tuple(keys[:count] for count in range(len(keys), -1, -1)))
    if len(keys) > MAX_CUBE_KEYS:
        raise HiveError(f"CUBE takes at most {MAX_CUBE_KEYS} keys", span=keys[MAX_CUBE_KEYS].span)
    return GroupBy(keys, tuple(tuple(compress(keys, kept)) for kept in product([1, 0], repeat=len(keys))))


def _frame(parser: ExpressionParser, unit: str) -> Frame:
    first = parser.token.start
    between = parser.accept("BETWEEN")
    start = _boundary(parser, "PRECEDING")
    if between:
        parser.expect("AND")
    frame = Frame(unit, start, _boundary(parser, "FOLLOWING") if between else 0)
    if frame.start is not None and frame.end is not None and frame.start > frame.end:
        message = "Window range invalid, start boundary is greater than end boundary"
        raise HiveError(message, span=parser.span_from(first))
    return frame


def _boundary(parser: ExpressionParser, unbounded_side: str) -> int | None:
    if parser.accept("CURRENT"):
        parser.expect("ROW")
        return 0
    if parser.accept("UNBOUNDED"):
        parser.expect(unbounded_side)
        return None
    span = parser.token.span
    if (amount := parser.integer()) == 0:
        raise HiveError("Window Frame Boundary Amount must be a positive integer", span=span, hint="Write CURRENT ROW.")
    return -amount if parser.expect_any("PRECEDING", "FOLLOWING") == "PRECEDING" else amount
