"""The grammar of a query's clauses: FROM with its joins and samples, GROUP BY, ordering and windows."""

from __future__ import annotations

from itertools import compress, product

from hive_kernel.core.errors import HiveError, ParseError, UnsupportedError
from hive_kernel.core.versions import EXACT_SYNTAX, FRAME_OF_ZERO_ROWS, TABLE_VALUES
from hive_kernel.core.wording import counted
from hive_kernel.sql import tree
from hive_kernel.sql.cursor import MAX_DEPTH
from hive_kernel.sql.expressions import ExpressionParser
from hive_kernel.sql.quoting import RESERVED, SET_OPERATORS
from hive_kernel.sql.tokens import Kind, Token
from hive_kernel.sql.tree import (
    UNORDERED,
    Expression,
    Frame,
    GroupBy,
    JoinKind,
    Ordering,
    OrderItem,
    Source,
    WindowSpecification,
)

MAX_CUBE_KEYS = 12
NO_ANTI_JOIN = "No Hive has ANTI JOIN. Write WHERE NOT EXISTS (SELECT 1 FROM ... WHERE ...)."

_UNRESERVED_CLAUSES = {"SORT", "CLUSTER", "DISTRIBUTE", "LIMIT", "QUALIFY", "ANTI"}
_EXPRESSION_OPENINGS = {"NOT", "CASE", "CAST", "IF", "EXISTS", "FLOOR", "TRUE", "FALSE"}


def parse_group_by(parser: ExpressionParser) -> GroupBy | None:
    if not _accept_by(parser, "GROUP"):
        return None
    if parser.accept("(", ")"):
        return GroupBy(())
    if style := parser.accept_any("ROLLUP", "CUBE"):
        return _with_sets(parser.parenthesized(parser.expression), style)
    if only_sets := parser.at("GROUPING", "SETS"):
        parser.refuse_if_exact("an expression", "List the keys first: GROUP BY a, b GROUPING SETS (a, b).")
    if parser.has(EXACT_SYNTAX):  # `(a, b)` is then one key, a struct.
        keys = parser.separated(parser.expression)
    else:
        keys = () if only_sets else _expressions(parser)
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
        # CLUSTER BY puts NULL first in every Hive.
        distribute_by, sort_by = cluster_by, tuple(OrderItem(key, nulls_first=True) for key in cluster_by)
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
    partition_by, order_by = _parse_partitioning(parser)
    frame = parse_frame(parser, unit.lower()) if (unit := parser.accept_any("ROWS", "RANGE")) else None
    parser.expect(")")
    return WindowSpecification(base, partition_by, order_by, frame)


def parse_from(parser: ExpressionParser) -> Source:
    if parser.accept("UNIQUEJOIN"):
        return tree.UniqueJoin(parser.separated(lambda: _unique_join_side(parser)))
    depth = parser.depth
    source = parse_lateral_views(parser, _first_source(parser))
    while True:
        by_comma = parser.at(",")
        if (kind := _join_kind(parser)) is None:
            break
        parser.deepen()
        right = parse_lateral_views(parser, parse_table_or_subquery(parser))
        if by_comma and parser.token.key in ("ON", "USING"):
            raise parser.unexpected("WHERE", "Write JOIN in place of the comma, or put the condition in WHERE.")
        if parser.accept("USING"):
            source = tree.Join(source, right, kind, using=parser.parenthesized(parser.name))
        else:
            source = tree.Join(source, right, kind, parser.expression() if parser.accept("ON") else None)
    parser.depth = depth
    return source


def parse_lateral_views(parser: ExpressionParser, source: Source) -> Source:
    while parser.at("LATERAL") or parser.at(",", "LATERAL"):
        if parser.at(",") or parser.peek().key == "TABLE":
            parser.require(TABLE_VALUES)
        parser.accept(",")
        parser.advance()
        parser.deepen()
        if parser.at("TABLE"):
            source = tree.LateralView(source, *_table_values(parser), outer=False)
            continue
        parser.expect("VIEW")
        outer = parser.accept("OUTER")
        call = parser.expression()
        if not isinstance(call, tree.Call):
            raise ParseError("LATERAL VIEW needs a table function, such as explode(...)", span=call.span)
        if not parser.at_name:
            raise parser.unexpected("a name for the view", "Write LATERAL VIEW explode(...) v AS item.")
        alias = parser.alias()
        columns = _lateral_columns(parser) if parser.accept("AS") else ()
        source = tree.LateralView(source, call, alias, columns, outer)
    return source


def _lateral_columns(parser: ExpressionParser) -> tuple[str, ...]:
    names = [parser.alias()]
    while not parser.at(",", "LATERAL") and parser.accept(","):
        names.append(parser.alias())
    return tuple(names)


def parse_alias(parser: ExpressionParser) -> str | None:
    """`[[AS] name]`, where a bare name must not be the start of the next clause."""
    if parser.accept("AS"):
        return parser.alias()
    return parser.alias() if parser.at_name and not _at_clause(parser) else None


def parse_table_or_subquery(parser: ExpressionParser) -> Source:
    start = parser.token.start
    if parser.at("TABLE", "(", "VALUES"):
        parser.require(TABLE_VALUES)
        rows, alias, names = _table_values(parser)
        return tree.QuerySource(tree.Select((tree.SelectItem(rows, names),)), alias, parser.span_from(start))
    if not parser.at("("):
        return _partitioned_call(parser) if (parser.peek().key, parser.peek(2).key) == ("(", "ON") else _table(parser)
    if _holds_join(parser):
        raise parser.unexpected("a table or a subquery", "Join the tables one after another, with no parentheses.")
    if parser.peek().key == "(" and _after_parentheses(parser, 1).key not in SET_OPERATORS:
        raise parser.unexpected("a subquery", "A subquery in FROM takes only one pair of parentheses.")
    is_values = parser.peek().key == "VALUES"
    query, alias = parser.subquery(), _required_alias(parser)
    if is_values and parser.at("("):
        parser.refuse_if_exact("no list of columns", "To name the columns, write TABLE (VALUES ...) t (a, b).")
        query = tree.Renamed(query, parser.parenthesized(parser.name), parser.span_from(start))
    return tree.QuerySource(query, alias, parser.span_from(start))


def parse_values(parser: ExpressionParser) -> tree.Call:
    """`VALUES (1 [AS n], 'a'), ...`, as the call of `inline` that gives its rows."""
    start = parser.token.start
    parser.expect("VALUES")
    first = parser.parenthesized(lambda: (parser.expression(), parse_alias(parser)))
    names = tuple(alias or f"col{place}" for place, (_, alias) in enumerate(first, 1))
    rows = [tuple(cell for cell, _ in first)]
    while parser.accept(","):
        rows.append(row := parser.parenthesized(parser.expression))
        if len(row) != len(names):
            message = f"This row has {counted(len(row), 'value')} for {counted(len(names), 'column')}"
            raise HiveError(message, span=row[0].span)
    span = parser.span_from(start)
    return tree.Call(span, "inline", (tree.Rows(span, names, tuple(rows)),))


def parse_order_by(parser: ExpressionParser) -> tuple[OrderItem, ...]:
    parser.expect("ORDER", "BY")
    return _order_items(parser)


def _parse_partitioning(parser: ExpressionParser) -> tuple[tuple[Expression, ...], tuple[OrderItem, ...]]:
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


def parse_frame(parser: ExpressionParser, unit: str) -> Frame:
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
        if parser.token.key in ("PRECEDING", "FOLLOWING") and parser.token.key != unbounded_side:
            end = "Start" if unbounded_side == "PRECEDING" else "End"
            message = f"{end} of a WindowFrame cannot be UNBOUNDED {parser.token.key}"
            raise HiveError(message, span=parser.token.span, hint="A frame runs from earlier rows to later ones.")
        parser.expect(unbounded_side)
        return None
    span = parser.token.span
    if (amount := parser.integer()) == 0 and parser.settings and not parser.has(FRAME_OF_ZERO_ROWS):
        raise HiveError("Window Frame Boundary Amount must be a positive integer", span=span, hint="Write CURRENT ROW.")
    return -amount if parser.expect_any("PRECEDING", "FOLLOWING") == "PRECEDING" else amount


def _at_clause(parser: ExpressionParser) -> bool:
    """Whether a word that is not reserved opens a clause here."""
    key, following = parser.token.key, parser.peek()
    if key in ("SORT", "CLUSTER", "DISTRIBUTE"):
        return following.key == "BY"
    if key == "LIMIT":
        return following.kind is Kind.NUMBER or following.key == "-"
    if key == "QUALIFY":
        if following.kind is Kind.WORD and following.key in RESERVED | _UNRESERVED_CLAUSES:
            return following.key in _EXPRESSION_OPENINGS
        return following.kind is not Kind.END and following.key not in (",", ")")
    return key == "ANTI" and following.key == "JOIN" and not parser.has(EXACT_SYNTAX)


def _join_kind(parser: ExpressionParser) -> JoinKind | None:
    if parser.accept_any(",", "JOIN"):
        return JoinKind.INNER
    word = parser.accept_any("INNER", "CROSS", "LEFT", "RIGHT", "FULL", "ANTI")
    if word is None:
        return None
    if word == "LEFT":
        word = parser.accept_any("SEMI", "ANTI") or word
    if word == "ANTI":
        parser.refuse_if_exact("a kind of join that Hive has", NO_ANTI_JOIN)
    if word in ("LEFT", "RIGHT", "FULL"):
        parser.accept("OUTER")
    parser.expect("JOIN")
    return JoinKind.INNER if word == "CROSS" else JoinKind(word.lower())


def _first_source(parser: ExpressionParser) -> Source:
    """Hive accepts a join in parentheses only as the first source."""
    if not (parser.at("(") and _holds_join(parser)):
        return parse_table_or_subquery(parser)
    parser.deepen()
    parser.advance()
    joined = parse_from(parser)
    parser.expect(")")
    return joined


def _table_values(parser: ExpressionParser) -> tuple[tree.Call, str, tuple[str, ...]]:
    """`TABLE (VALUES ...) t (name, ...)`"""
    parser.expect("TABLE", "(")
    rows = parse_values(parser)
    parser.expect(")")
    return rows, _required_alias(parser), parser.parenthesized(parser.alias)


def _required_alias(parser: ExpressionParser) -> str:
    if (alias := parse_alias(parser)) is None:
        raise parser.unexpected("a name for the subquery", "A subquery in FROM needs an alias: (SELECT ...) t.")
    return alias


def _holds_join(parser: ExpressionParser) -> bool:
    """Whether the parenthesis here opens `(a JOIN b)` rather than a query: only a query has an alias."""
    if parser.peek().key != "(":
        return parser.peek().key not in ("SELECT", "FROM", "WITH", "MAP", "REDUCE", "VALUES")
    after = _after_parentheses(parser, 0)
    return after.key != "AS" and (after.kind not in (Kind.WORD, Kind.QUOTED_NAME) or after.key in parser.reserved)


def _after_parentheses(parser: ExpressionParser, ahead: int) -> Token:
    """The token after the pair of parentheses that opens `ahead` tokens from here."""
    open_count = 1
    while open_count and parser.peek(ahead).kind is not Kind.END:
        if open_count > MAX_DEPTH:
            raise parser.too_deep()
        ahead += 1
        open_count += {"(": 1, ")": -1}.get(parser.peek(ahead).key, 0)
    return parser.peek(ahead + 1)


def _table(parser: ExpressionParser) -> tree.TableSource:
    name = parser.table_name()
    if parser.at("(") and parser.peek().kind is Kind.STRING:
        hint = "Set them on the table, with ALTER TABLE ... SET TBLPROPERTIES."
        raise UnsupportedError("Properties after a table's name are not supported", hint=hint, span=name.span)
    sample = _sample(parser) if parser.accept("TABLESAMPLE") else None
    return tree.TableSource(name, parse_alias(parser), sample)


def _partitioned_call(parser: ExpressionParser) -> tree.PartitionedCall:
    def argument() -> tree.Expression:
        parser.name()  # Hive ignores the names of the arguments, and uses their order.
        parser.expect("(")
        value = parser.expression()
        parser.expect(")")
        return value

    span, name = parser.token.span, parser.name()
    parser.expect("(", "ON")
    parser.deepen()
    source, keys = parse_table_or_subquery(parser), _parse_partitioning(parser)
    arguments = () if parser.at(")") else parser.separated(argument)
    parser.expect(")")
    return tree.PartitionedCall(name, span, source, *keys, arguments, None if parser.at("AS") else parse_alias(parser))


def _sample(parser: ExpressionParser) -> tree.BucketSample | tree.SizeSample:
    parser.expect("(")
    sample: tree.BucketSample | tree.SizeSample
    if parser.accept("BUCKET"):
        bucket = parser.integer()
        parser.expect("OUT", "OF")
        out_of = parser.integer()
        sample = tree.BucketSample(bucket, out_of, parser.separated(parser.expression) if parser.accept("ON") else ())
        if len(sample.on) > 2:
            raise HiveError("Cannot SAMPLE on more than two columns", span=sample.on[2].span)
    elif parser.token.kind is Kind.SIZE:
        size = parser.advance().text.upper()
        sample = tree.SizeSample(int(size[:-1]) * 1024 ** "BKMG".index(size[-1]), "bytes")
    elif parser.peek().key == "ROWS":
        sample = tree.SizeSample(parser.integer(), parser.advance().key.lower())
    elif parser.token.kind is Kind.NUMBER and parser.token.text[-1].isdigit():
        sample = tree.SizeSample(float(parser.advance().text), parser.expect_any("PERCENT", "ROWS").lower())
    else:
        raise parser.unexpected("BUCKET x OUT OF y, n PERCENT, n ROWS or a size such as 10M")
    parser.expect(")")
    return sample


def _unique_join_side(parser: ExpressionParser) -> tree.UniqueJoinSide:
    preserve = parser.accept("PRESERVE")
    return tree.UniqueJoinSide(_table(parser), parser.parenthesized(parser.expression), preserve)
