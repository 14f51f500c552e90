"""Typed queries whose answers do not depend on the order in which rows are read."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from tests.oracle.generating.pieces import (
    COLLECTING,
    COLUMNS,
    CONDITIONS,
    DIRECTIONS,
    DISTINCT,
    FRAMES,
    GENERATORS,
    JOINS,
    NEIGHBOURS,
    RANKING,
    RUNNING,
    SCALARS,
    TABLES,
    VALUES,
)

_DEPTH = 2  # of queries inside queries

Typed = tuple[str, str]  # SQL and its type


class Query(NamedTuple):
    sql: str
    kind: str
    types: Sequence[str]  # of its columns c0, c1 and so on
    parts: Sequence[Query]
    first_join: Source | None = None
    outer_join_conditions: Sequence[tuple[str, str, str]] = ()  # each with a column from either side
    text_beside_numbers: Sequence[str] = ()  # the strings that a join compares with a number by <=>

    @property
    def is_ordered(self) -> bool:
        return self.kind == "top"


class Source(NamedTuple):
    sql: str
    columns: list[Typed]
    parts: list[Query]


class Queries:
    """`setup` makes small tables full of NULLs and ties, and `make` a query on them."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._aliases = (f"t{number}" for number in count())
        self.setup = [statement for table in TABLES for statement in self._table(table)]

    def make(self, depth: int = _DEPTH) -> Query:
        kinds = [self._join] * 3 + [self._group, self._window] * 2
        kinds += [self._lateral_view, self._union, self._subquery, self._distinct, self._top, self._common_table]
        return self._random.choice(kinds)(depth - 1)

    def _table(self, name: str) -> list[str]:
        size, layout = TABLES[name]
        columns = ", ".join(f"{column} {type_}" for column, type_ in COLUMNS.items())
        statements = [f"CREATE TABLE {name} ({columns.replace('decimal', 'decimal(5,2)')}) {layout}"]
        choices = [[*VALUES[type_], "NULL", "NULL"] for type_ in COLUMNS.values()]
        rows = [f"({', '.join(map(self._random.choice, choices))})" for _ in range(size)]
        if "PARTITIONED" in layout:
            inserts = {f"PARTITION (p = {half + 1})": rows[half::2] for half in range(2)}
        else:
            inserts = {"": [*rows, rows[0]]} if rows else {}
        return statements + [
            f"INSERT INTO {name} {partition} VALUES {', '.join(values)}" for partition, values in inserts.items()
        ]

    def _source(self, depth: int) -> Source:
        alias = next(self._aliases)
        if depth > 0 and self._random.random() < 0.5:
            query = self.make(depth)
            return Source(f"({query.sql}) {alias}", _columns_of(query, alias), [query])
        [table] = self._random.choices(list(TABLES), [size + 1 for size, _ in TABLES.values()])
        columns = {**COLUMNS, "p": "int"} if table == "parted" else COLUMNS
        return Source(f"{table} {alias}", [(f"{alias}.{name}", type_) for name, type_ in columns.items()], [])

    def _fill(self, template: str, columns: Sequence[Typed]) -> str:
        """A column for each placeholder, or a constant where there is none of its type."""
        for type_, values in VALUES.items():
            fitting = [sql for sql, other in columns if other == type_] or [f"CAST({values[1]} AS {type_})"]
            while f"{{{type_}}}" in template:
                template = template.replace(f"{{{type_}}}", self._random.choice(fitting), 1)
        return template

    def _one_of(self, templates: dict[str, list[str]], columns: Sequence[Typed]) -> Typed:
        """One that these columns can fill, if there is any."""
        missing = [f"{{{type_}}}" for type_ in VALUES if type_ not in dict(columns).values()]
        every = [(template, type_) for type_ in templates for template in templates[type_]]
        fitting = [pair for pair in every if not any(blank in pair[0] for blank in missing)]
        template, type_ = self._random.choice(fitting or every)
        return self._fill(template, columns), type_

    def _some(self, columns: Sequence[Typed], least: int, most: int) -> list[Typed]:
        return self._random.sample(columns, min(len(columns), self._random.randint(least, most)))

    def _items(self, columns: Sequence[Typed]) -> list[Typed]:
        return [*self._some(columns, 2, 4), self._one_of(SCALARS, columns)]

    def _condition(self, columns: Sequence[Typed]) -> str:
        shape = self._random.choice(["{}", "{}", "{}", "({} OR {})", "{} AND {}", "NOT ({})"])
        return self._fill(shape.format(*self._random.sample(CONDITIONS, 2)), columns)

    def _where(self, columns: Sequence[Typed]) -> str:
        return f" WHERE {self._condition(columns)}" if self._random.random() < 0.4 else ""

    def _order(self, columns: Sequence[Typed]) -> str:
        return ", ".join(sql + self._random.choice(DIRECTIONS) for sql, _ in columns)

    def _equality(self, left: Sequence[Typed], right: Sequence[Typed], operator: str = "=") -> str:
        one = other = self._random.choice([type_ for _, type_ in right])
        if other == "int" and self._random.random() < 0.3:
            one = self._random.choice(["double", "decimal", "string"])
        return f"{self._fill(f'{{{one}}}', left)} {operator} {self._fill(f'{{{other}}}', right)}"

    def _join(self, depth: int) -> Query:
        sql, columns, parts = self._source(depth)
        joins, conditions, texts = [], [], []
        for _ in range(self._random.choice([1, 1, 2])):
            right, join = self._source(depth), self._random.choice([*JOINS, *JOINS, "LEFT SEMI JOIN"])
            on = self._equality(columns, right.columns, self._random.choice(["=", "=", "=", "=", "<=>"]))
            one, _, other = on.partition(" <=> ")
            if (other, "int") in right.columns and ((one, "string") in columns or one.endswith(" AS string)")):
                texts.append(one)
            if self._random.random() < 0.4:
                on += f" AND {self._condition(self._random.choice([columns, right.columns]))}"
            elif "SEMI" not in join and self._random.random() < 0.2:
                on += f" {self._random.choice(['AND', 'OR'])} {self._equality(columns, right.columns, '<')}"
            sql, parts = f"{sql} {join} {right.sql} ON {on}", parts + right.parts
            columns = columns if "SEMI" in join else columns + right.columns
            if join.startswith(("FULL", "LEFT", "RIGHT")) and "SEMI" not in join:
                conditions.append((on, columns[0][0], right.columns[0][0]))
            joins.append(Source(sql, columns, parts))
        query = _query("join", self._items(columns), sql + self._where(columns), parts)
        return query._replace(first_join=joins[0], outer_join_conditions=conditions, text_beside_numbers=texts)

    def _group(self, depth: int) -> Query:
        sql, columns, parts = self._source(depth)
        keys = self._some(columns, 0, 2)
        names = ", ".join(name for name, _ in keys)
        sets = ["", "", " WITH ROLLUP", " WITH CUBE", f" GROUPING SETS (({names}), ())"]
        modifier = self._random.choice(sets) if keys else ""
        # Hive refuses an aggregate of a column that grouping sets blank out.
        values = [column for column in columns if not modifier or column not in keys]
        kinds = [RUNNING, self._random.choice([RUNNING, DISTINCT, COLLECTING])]
        items = [*keys, *(self._one_of(kind, values) for kind in kinds)]
        sql += self._where(columns) + (f" GROUP BY {names}{modifier}" if keys else "")
        if keys and self._random.random() < 0.3:
            sql += f" HAVING {self._condition(items)}"
        return _query("group", items + [("grouping__id", "int")] * bool(modifier), sql, parts)

    def _window(self, depth: int) -> Query:
        sql, columns, parts = self._source(depth)
        keys = ", ".join(name for name, _ in self._some(columns, 0, 1))
        partition, frame = f"PARTITION BY {keys} " if keys else "", self._random.choice(FRAMES)
        shown = self._some(columns, 3, 4)
        # Rows that tie on all that is shown are alike, so their order cannot be told.
        whole, tying = (f"{partition}ORDER BY {self._order(order)}" for order in (shown, shown[:1]))
        choices = [(RUNNING, partition), (RUNNING, tying), (RANKING, tying), (NEIGHBOURS, whole)]
        choices.append((RUNNING, f"{whole} ROWS BETWEEN {frame}"))
        if shown[0][1] in ("int", "double"):
            choices.append((RUNNING, f"{tying} RANGE BETWEEN {frame}"))
        templates, window = self._random.choice(choices)
        over = {t: [call.replace(")", f") OVER ({window})", 1) for call in templates[t]] for t in templates}
        items = [self._one_of(over, shown) for _ in range(2)]
        return _query("window", shown + items, sql + self._where(columns), parts)

    def _lateral_view(self, depth: int) -> Query:
        sql, columns, parts = self._source(depth)
        (call, types), alias = self._random.choice(GENERATORS), next(self._aliases)
        names = [f"{alias}_{place}" for place in range(len(types))]
        outer = self._random.choice(["", " OUTER"])
        sql += f" LATERAL VIEW{outer} {self._fill(call, columns)} {alias} AS {', '.join(names)}"
        made = list(zip(names, types, strict=True))
        return _query("lateral view", self._items(columns) + made, sql + self._where(columns + made), parts)

    def _union(self, depth: int) -> Query:
        types = self._random.choices(list(VALUES), k=3)
        selects, parts = [], []
        for _ in range(self._random.choice([2, 2, 3])):
            sql, columns, inner = self._source(depth)
            items = [self._one_of({t: [f"{{{t}}}"] * 6 + SCALARS[t]}, columns) for t in types]
            selects.append(_query("", items, sql + self._where(columns), []).sql)
            parts += inner
        sql = selects[0] + "".join(self._random.choice([" UNION ", " UNION ALL "]) + s for s in selects[1:])
        return Query(sql, "union", types, parts)

    def _subquery(self, depth: int) -> Query:
        outer, inner = self._source(depth), self._source(0)
        negation, condition = self._random.choice(["", "NOT "]), self._condition(inner.columns)
        if self._random.random() < 0.5:
            link = self._equality(inner.columns, outer.columns)
            test = f"{negation}EXISTS (SELECT 1 FROM {inner.sql} WHERE {link} AND {condition})"
        else:
            value, type_ = self._random.choice(outer.columns)
            selected = self._fill(f"{{{type_}}}", inner.columns)
            test = f"{value} {negation}IN (SELECT {selected} FROM {inner.sql} WHERE {condition})"
            if negation:  # differences.md: `NULL NOT IN (subquery)`
                test += f" AND {value} IS NOT NULL"
        return _query("subquery", self._items(outer.columns), f"{outer.sql} WHERE {test}", outer.parts)

    def _distinct(self, depth: int) -> Query:
        sql, columns, parts = self._source(depth)
        query = _query("distinct", self._items(columns)[1:], sql + self._where(columns), parts)
        return query._replace(sql=query.sql.replace("SELECT", "SELECT DISTINCT", 1))

    def _top(self, depth: int) -> Query:
        sql, columns, parts = self._source(depth)
        items = self._items(columns)
        order = self._order([(f"c{place}", type_) for place, (_, type_) in enumerate(items)])
        sql += f"{self._where(columns)} ORDER BY {order} LIMIT {self._random.randint(1, 6)}"
        return _query("top", items, sql, parts)

    def _common_table(self, depth: int) -> Query:
        if depth < _DEPTH - 1:  # Hive takes WITH only at the start of a statement.
            return self._top(depth)
        inner = self.make(depth)
        left, right = _columns_of(inner, "a"), _columns_of(inner, "b")
        source = f"w a {self._random.choice(JOINS)} w b ON {self._equality(left, right)}"
        query = _query("with", self._items(left + right), source + self._where(left + right), [inner])
        return query._replace(sql=f"WITH w AS ({inner.sql}) {query.sql}")


def _columns_of(query: Query, alias: str) -> list[Typed]:
    return [(f"{alias}.c{place}", type_) for place, type_ in enumerate(query.types)]


def _query(kind: str, items: Sequence[Typed], rest: str, parts: Sequence[Query]) -> Query:
    selected = ", ".join(f"{sql} AS c{place}" for place, (sql, _) in enumerate(items))
    return Query(f"SELECT {selected} FROM {rest}", kind, [type_ for _, type_ in items], parts)
