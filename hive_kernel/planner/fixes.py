"""Candidate fixes for the advice on a plan: other settings, or a rewrite of the statement.

Each rewrite is proposed at every place where it is valid. Which of those helps, if any, is found by trying them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from itertools import permutations
from typing import TypeVar

from hive_kernel.core.errors import Span
from hive_kernel.sql import parse_statement, tree
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.sql.tokens import Token, tokenize

Part = TypeVar("Part")

# Seeded, so that a task that runs again on the same rows gives them the same salts.
_SALT = "floor(rand({seed}) * 1000)"
_COPIES = 8
_AFTER_WHERE = {"GROUP", "ORDER", "SORT", "DISTRIBUTE", "CLUSTER", "LIMIT", "UNION", "INTERSECT", "EXCEPT", "MINUS"}


@dataclass(frozen=True)
class Fix:
    text: str
    settings: Mapping[str, str] = field(default_factory=dict)
    # What to run in place of the statement, where settings are not enough.
    statement: str | None = None
    # Whether it spreads rows over the reducers, and so is of no use with only one.
    spreads: bool = False


class Source:
    """A statement's text, to be searched by its syntax tree and edited by its spans."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def statement(self) -> tree.Statement:
        return parse_statement(self.text)

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenize(self.text)

    def of(self, node: tree.Expression) -> str:
        return self.text[slice(*node.span)]

    def keyword_before(self, key: str, node: tree.Expression) -> Token:
        return [token for token in self.tokens if token.key == key and token.end <= node.span.start][-1]

    def all_of(self, conditions: Sequence[tree.Expression]) -> str:
        return " AND ".join(f"({self.of(each)})" if _is_call(each, "or") else self.of(each) for each in conditions)

    def edited(self, edits: Mapping[Span, str]) -> str:
        text = self.text
        for (start, end), replacement in sorted(edits.items(), reverse=True):
            text = text[:start] + replacement + text[end:]
        return text.strip()


# Gives the fixes of one kind for a statement.
Proposer = Callable[[Source], Iterator[Fix]]


def by_settings(text: str, settings: Mapping[str, str], *, spreads: bool = False) -> Proposer:
    return lambda source: iter([Fix(text, settings, spreads=spreads)])


def salt_null_keys(source: Source) -> Iterator[Fix]:
    """ON a.k = b.k   becomes   ON a.k = b.k AND if(isnull(a.k), <random>, 0) = if(isnull(b.k), <random>, 0)"""
    text = "NULL matches nothing, so those rows can go to any reducer: add a join key that is random for them."
    edits = {}
    for join in _find(source.statement, tree.Join):
        for equality in _equalities(join.on) if join.kind is not tree.JoinKind.INNER else ():
            left, right = (
                f"if(isnull({source.of(side)}), {_SALT.format(seed=seed)}, 0)"
                for seed, side in enumerate(equality.arguments, 1)
            )
            edits[equality.span] = f"{source.of(equality)} AND {left} = {right}"
    # Joins on one key share a shuffle, so it may take all of them.
    for chosen in [*({span: salted} for span, salted in edits.items()), edits] if edits else ():
        yield Fix(text, statement=source.edited(chosen), spreads=True)


def salt_join(source: Source) -> Iterator[Fix]:
    """a LEFT JOIN b ON a.k = b.k
    becomes   a LEFT JOIN (b, once for each salt) b ON a.k = b.k AND <a random salt> = b.join_salt

    Each row of `a` meets one copy of `b`. A table whose unmatched rows are kept cannot be copied.
    """
    for select in _find(source.statement, tree.Select):
        if any(isinstance(item.expression, tree.Star) for item in select.items):
            continue  # It would show the salt.
        for join in _joins(select.source):
            sides = {
                tree.JoinKind.INNER: [join.right, join.left],
                tree.JoinKind.LEFT: [join.right],
                tree.JoinKind.RIGHT: [join.left],
            }
            for copied in sides.get(join.kind, []):
                if isinstance(copied, tree.TableSource) and not copied.sample:
                    yield from _with_copies(copied, join, source)


def _with_copies(copied: tree.TableSource, join: tree.Join, source: Source) -> Iterator[Fix]:
    (_, name, span), alias = copied.table, copied.alias or copied.table.name
    assert span is not None
    text = f"Salt the join: give each row one of {_COPIES} salts at random, and copy {name} once for each."
    salts, quoted = ", ".join(map(str, range(_COPIES))), backticked_if_needed(alias)
    copies = f"(SELECT * FROM {source.text[slice(*span)]} LATERAL VIEW explode(array({salts})) salts AS join_salt)"
    for equality in _equalities(join.on):
        for key, other in permutations(equality.arguments):
            if _qualifier(other) == alias and _qualifier(key) not in (None, alias):
                # Only an equality that names both sides is a join key.
                salt = f"if(isnull({source.of(key)}), 0, floor(rand(1) * {_COPIES}))"
                salted = f"{source.of(equality)} AND {salt} = {quoted}.join_salt"
                edits = {span: copies if copied.alias else f"{copies} {quoted}", equality.span: salted}
                yield Fix(text, statement=source.edited(edits), spreads=True)


def cast_key_to_string(name: str) -> Proposer:
    """ON a.code = b.id   becomes   ON a.code = CAST(b.id AS STRING)"""

    def propose(source: Source) -> Iterator[Fix]:
        text = f"Cast {name} to STRING. The keys then match as text, so '007' no longer matches 7."
        conditions = [join.on for join in _find(source.statement, tree.Join)]
        conditions += [select.where for select in _find(source.statement, tree.Select)]
        for side in (side for each in conditions for equality in _equalities(each) for side in equality.arguments):
            if _column_name(side) == name:
                yield Fix(text, statement=source.edited({side.span: f"CAST({source.of(side)} AS STRING)"}))

    return propose


def stream_another_table(settings: Mapping[str, str]) -> Proposer:
    """SELECT ... FROM a JOIN b   becomes   SELECT /*+ STREAMTABLE(a) */ ... FROM a JOIN b"""

    def propose(source: Source) -> Iterator[Fix]:
        text = "Let a skew join take the hot keys. It never looks at the streamed table, so stream another."
        for select in _find(source.statement, tree.Select):
            if isinstance(select.source, tree.Join) and not (select.hints or select.transform):
                keyword = source.keyword_before("SELECT", select.items[0].expression)
                for alias in _joined_aliases(select.source):
                    hinted = f"SELECT /*+ STREAMTABLE({backticked_if_needed(alias)}) */"
                    yield Fix(text, settings, source.edited({keyword.span: hinted}))

    return propose


def salt_distribution(source: Source) -> Iterator[Fix]:
    """DISTRIBUTE BY k   becomes   DISTRIBUTE BY k, <random>"""
    text = "If the rows of a key need not stay together, add a random salt to the key."
    for ordering in _find(source.statement, tree.Ordering):
        for last in ordering.distribute_by[-1:]:
            salted = f"{source.of(last)}, {_SALT.format(seed=1)}"
            yield Fix(text, statement=source.edited({last.span: salted}), spreads=True)


def move_condition_to_on(aliases: set[str]) -> Proposer:
    """a LEFT JOIN b ON a.k = b.k WHERE b.x > 1   becomes   a LEFT JOIN b ON a.k = b.k AND b.x > 1

    The join is the one that reads the tables with these aliases.
    """

    def propose(source: Source) -> Iterator[Fix]:
        for select in _find(source.statement, tree.Select):
            joins = (join for join in _joins(select.source) if _table_aliases(join) == aliases)
            if select.where is None or (on := next((join.on for join in joins), None)) is None:
                continue
            conditions = _conjuncts(select.where)
            for moved in conditions:
                if rest := [each for each in conditions if each is not moved]:
                    edits = {select.where.span: source.all_of(rest)}
                else:
                    edits = {Span(source.keyword_before("WHERE", moved).start, moved.span.end): ""}
                statement = source.edited({**edits, on.span: source.all_of([on, moved])})
                yield Fix("To keep them, move the condition into ON.", statement=statement)

    return propose


def count_distinct_in_two_steps(source: Source) -> Iterator[Fix]:
    """SELECT k, count(DISTINCT a) FROM t GROUP BY k
    becomes   SELECT k, count(v1) FROM (SELECT k, a AS v1 FROM t GROUP BY k, a) t GROUP BY k

    Each further count adds a branch with UNION ALL.
    """
    text = "Group by the values in a subquery, which many reducers share, and then count its rows."
    for select in _find(source.statement, tree.Select):
        if edits := _two_steps(select, source):
            yield Fix(text, {"hive.map.aggr": "true"}, source.edited(edits), spreads=True)


def _two_steps(select: tree.Select, source: Source) -> dict[Span, str] | None:
    keys = select.group_by.keys if select.group_by else ()
    if select.having or select.qualify or select.transform or (select.group_by and select.group_by.sets):
        return None
    # A number may stand for a column's position, and a later aggregate would see the subquery's rows.
    if any(isinstance(key, tree.Literal) for key in keys) or any(_find(select.ordering, tree.Call)):
        return None
    names = {
        source.of(key): backticked_if_needed(_column_name(key) or f"k{number}") for number, key in enumerate(keys, 1)
    }
    values, edits = list[str](), {key.span: names[source.of(key)] for key in keys}
    for item, _ in select.items:
        if isinstance(item, tree.Call) and _is_count_distinct(item):
            values.append(source.of(item.arguments[0]))
            edits[item.span] = f"count(v{len(values)})"
        elif source.of(item) in names:
            edits[item.span] = names[source.of(item)]
        else:
            return None
    if not values or (rows := _from_and_where(select, source)) is None:
        return None
    branches = []
    for counted, value in enumerate(values):
        columns = [key if key == name else f"{key} AS {name}" for key, name in names.items()]
        columns += [f"{value if at == counted else 'NULL'} AS v{at + 1}" for at in range(len(values))]
        grouped_by = ", ".join([*names, value])
        branches.append(f"SELECT {', '.join(columns)} {source.text[slice(*rows)]} GROUP BY {grouped_by}")
    return {**edits, rows: f"FROM ({' UNION ALL '.join(branches)}) t"}


def _is_count_distinct(call: tree.Call) -> bool:
    is_simple = len(call.arguments) == 1 and not (call.over or isinstance(call.arguments[0], tree.Literal))
    return call.name == "count" and call.distinct and is_simple


def _from_and_where(select: tree.Select, source: Source) -> Span | None:
    """None where FROM comes before SELECT."""
    last, aliases = select.items[-1]
    tokens = [token for token in source.tokens if token.start >= last.span.end]
    tokens = tokens[(2 if tokens[0].key == "AS" else 1) if aliases else 0 :]
    if not tokens or tokens[0].key != "FROM":
        return None
    depth, end = 0, tokens[0].end
    for token in tokens:
        depth += (token.key == "(") - (token.key == ")")
        if depth < 0 or (depth == 0 and token.key in _AFTER_WHERE):
            break
        end = token.end
    return Span(tokens[0].start, end)


def _find(root: object, kind: type[Part]) -> Iterator[Part]:
    """The nodes of one kind in a syntax tree, subqueries included, each before those inside it."""
    pending = [root]
    while pending:
        if isinstance(node := pending.pop(), kind):
            yield node
        if isinstance(node, tuple):
            pending += reversed(node)
        elif isinstance(node, Mapping):
            pending += node.values()
        elif is_dataclass(node):
            pending += [getattr(node, each.name) for each in reversed(fields(node))]


def _is_call(node: tree.Expression, name: str) -> bool:
    return isinstance(node, tree.Call) and node.name == name


def _conjuncts(condition: tree.Expression) -> list[tree.Expression]:
    if not _is_call(condition, "and"):
        return [condition]
    return [conjunct for operand in condition.operands() for conjunct in _conjuncts(operand)]


def _equalities(condition: tree.Expression | None) -> list[tree.Call]:
    conjuncts = _conjuncts(condition) if condition else []
    return [each for each in conjuncts if isinstance(each, tree.Call) and each.name == "="]


def _column_name(node: tree.Expression) -> str | None:
    return node.name if isinstance(node, tree.Name | tree.Dot) else None


def _qualifier(node: tree.Expression) -> str | None:
    return node.base.name if isinstance(node, tree.Dot) and isinstance(node.base, tree.Name) else None


def _joins(source: tree.Source | None) -> list[tree.Join]:
    """Those of one FROM clause, without those of its subqueries."""
    return [source, *_joins(source.left), *_joins(source.right)] if isinstance(source, tree.Join) else []


def _joined_aliases(source: tree.Source) -> list[str]:
    match source:
        case tree.Join(left, right):
            return _joined_aliases(left) + _joined_aliases(right)
        case tree.TableSource(table, alias):
            return [alias or table.name]
        case tree.QuerySource(_, alias):
            return [alias]
    return []


def _table_aliases(join: tree.Join) -> set[str]:
    return {each.alias or each.table.name for each in _find(join, tree.TableSource)}
