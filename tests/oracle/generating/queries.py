"""Typed queries whose answers do not depend on the order in which rows are read."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from random import Random
from typing import NamedTuple

# The doubles are exact in binary, so that no sum depends on its order.
_VALUES = {
    "int": ["0", "1", "1", "2", "3", "-1", "2147483647"],
    "string": ["''", "'a'", "'a'", "'A'", "'1'", "'2'", "'a,b'", "'数据'"],
    "double": ["0.0", "1.0", "2.0", "0.5", "-2.25", "1024.0"],
    "decimal": ["0.0", "1.0", "2.5", "-0.05", "999.99"],
    "date": ["'2024-02-28'", "'2024-02-29'", "'2024-03-01'", "'1969-12-31'"],
}
_COLUMNS = {"k": "int", "n": "int", "s": "string", "x": "double", "m": "decimal", "d": "date"}
_TABLES = {
    "plain": (9, ""),
    "packed": (7, "STORED AS ORC"),
    "dealt": (6, "CLUSTERED BY (k) INTO 2 BUCKETS"),
    "parted": (8, "PARTITIONED BY (p int)"),
    "vacant": (0, ""),
}
# By the type that they give. `{int}` stands for a column of that type.
_SCALARS = {
    "int": ["{int} + 1", "{int} % 2", "nvl({int}, 0)", "length({string})", "if({int} > 1, {int}, NULL)", "7"],
    "string": ["upper({string})", "concat({string}, '-', {int})", "coalesce({string}, '无')", "'k'"],
    "double": ["{double} * 2", "{int} / 4", "{double} + {int}"],
    "decimal": ["{decimal} + {int}", "round({decimal}, 1)"],
    "date": ["date_add({date}, 1)", "nvl({date}, DATE '2024-02-29')"],
}
_CONDITIONS = [
    *[
        "{int} > 0",
        "{int} = 1",
        "{int} <> {int}",
        "{int} IN (1, 2)",
        "{int} NOT IN (0, 3)",
        "{int} <=> {int}",
    ],
    *["{int} IS NULL", "{string} IS NOT NULL", "{string} < 'a'", "{string} LIKE 'a%'", "{string} <> ''"],
    *[
        "{double} BETWEEN 0 AND 1",
        "{decimal} >= {int}",
        "{date} > '2024-02-28'",
        "nvl({int}, 0) = 0",
        "1 = 1",
    ],
]
_RUNNING = {
    "int": ["count(*)", "count({string})", "sum({int})", "min({int})"],
    "string": ["max({string})", "min({string})"],
    "double": ["sum({double})", "max({double})", "round(avg({int}) * 64) / 64"],
    "decimal": ["sum({decimal})", "avg({decimal})", "min({decimal})"],
    "date": ["max({date})"],
}
_DISTINCT = {"int": ["count(DISTINCT {int})", "count(DISTINCT {string}, {date})", "sum(DISTINCT {int})"]}
_COLLECTING = {"string": ["concat_ws('|', sort_array(collect_set({string})))"]}
_RANKING = {
    "int": ["rank()", "dense_rank()"],
    "double": ["round(percent_rank() * 64)", "round(cume_dist() * 64)"],
}
_NEIGHBOURS = {
    "int": ["row_number()", "ntile(3)", "lag({int})", "lead({int}, 2, 0)"],
    "string": ["lag({string}, 1, '首')", "first_value({string})", "first_value({string}, true)"],
    "date": ["last_value({date})", "lead({date})"],
}
_FRAMES = [
    *["UNBOUNDED PRECEDING AND CURRENT ROW", "1 PRECEDING AND CURRENT ROW", "2 PRECEDING AND 1 FOLLOWING"],
    *["CURRENT ROW AND UNBOUNDED FOLLOWING", "UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"],
]
_GENERATORS = [
    ("explode(split({string}, ','))", ["string"]),
    ("posexplode(array({int}, {int}))", ["int", "int"]),
    ("explode(map('p', {double}, 'q', {double}))", ["string", "double"]),
    ("inline(array(struct({int}, {string})))", ["int", "string"]),
]
_JOINS = ["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
_DIRECTIONS = ["", "", " DESC", " ASC NULLS LAST", " DESC NULLS FIRST"]
_DEPTH = 2  # of queries inside queries

Typed = tuple[str, str]  # SQL and its type


class Query(NamedTuple):
    sql: str
    kind: str
    types: Sequence[str]  # of its columns c0, c1 and so on
    parts: Sequence[Query]


class _Source(NamedTuple):
    sql: str
    columns: list[Typed]
    parts: list[Query]


class Queries:
    """`setup` makes small tables full of NULLs and ties, and `make` a query on them."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._aliases = (f"t{number}" for number in count())
        self.setup = [statement for table in _TABLES for statement in self._table(table)]

    def make(self, depth: int = _DEPTH) -> Query:
        kinds = [self._join] * 3 + [self._group, self._window] * 2
        kinds += [
            self._lateral_view,
            self._union,
            self._subquery,
            self._distinct,
            self._top,
            self._common_table,
        ]
        return self._random.choice(kinds)(depth - 1)

    def _table(self, name: str) -> list[str]:
        size, layout = _TABLES[name]
        columns = ", ".join(f"{column} {type_}" for column, type_ in _COLUMNS.items())
        statements = [f"CREATE TABLE {name} ({columns.replace('decimal', 'decimal(5,2)')}) {layout}"]
        choices = [[*_VALUES[type_], "NULL", "NULL"] for type_ in _COLUMNS.values()]
        rows = [f"({', '.join(map(self._random.choice, choices))})" for _ in range(size)]
        if "PARTITIONED" in layout:
            inserts = {f"PARTITION (p = {half + 1})": rows[half::2] for half in range(2)}
        else:
            inserts = {"": [*rows, rows[0]]} if rows else {}
        return statements + [
            f"INSERT INTO {name} {partition} VALUES {', '.join(values)}"
            for partition, values in inserts.items()
        ]

    def _source(self, depth: int) -> _Source:
        alias = next(self._aliases)
        if depth > 0 and self._random.random() < 0.5:
            query = self.make(depth)
            return _Source(f"({query.sql}) {alias}", _columns_of(query, alias), [query])
        [table] = self._random.choices(list(_TABLES), [size + 1 for size, _ in _TABLES.values()])
        columns = {**_COLUMNS, "p": "int"} if table == "parted" else _COLUMNS
        return _Source(
            f"{table} {alias}", [(f"{alias}.{name}", type_) for name, type_ in columns.items()], []
        )

    def _fill(self, template: str, columns: Sequence[Typed]) -> str:
        """A column for each placeholder, or a constant where there is none of its type."""
        for type_, values in _VALUES.items():
            fitting = [sql for sql, other in columns if other == type_] or [f"CAST({values[1]} AS {type_})"]
            while f"{{{type_}}}" in template:
                template = template.replace(f"{{{type_}}}", self._random.choice(fitting), 1)
        return template

    def _one_of(self, templates: dict[str, list[str]], columns: Sequence[Typed]) -> Typed:
        """One that these columns can fill, if there is any."""
        missing = [f"{{{type_}}}" for type_ in _VALUES if type_ not in dict(columns).values()]
        every = [(template, type_) for type_ in templates for template in templates[type_]]
        fitting = [pair for pair in every if not any(blank in pair[0] for blank in missing)]
        template, type_ = self._random.choice(fitting or every)
        return self._fill(template, columns), type_

    def _some(self, columns: Sequence[Typed], least: int, most: int) -> list[Typed]:
        return self._random.sample(columns, min(len(columns), self._random.randint(least, most)))

    def _items(self, columns: Sequence[Typed]) -> list[Typed]:
        return [*self._some(columns, 2, 4), self._one_of(_SCALARS, columns)]

    def _condition(self, columns: Sequence[Typed]) -> str:
        shape = self._random.choice(["{}", "{}", "{}", "({} OR {})", "{} AND {}", "NOT ({})"])
        return self._fill(shape.format(*self._random.sample(_CONDITIONS, 2)), columns)

    def _where(self, columns: Sequence[Typed]) -> str:
        return f" WHERE {self._condition(columns)}" if self._random.random() < 0.4 else ""

    def _order(self, columns: Sequence[Typed]) -> str:
        return ", ".join(sql + self._random.choice(_DIRECTIONS) for sql, _ in columns)

    def _equality(self, left: Sequence[Typed], right: Sequence[Typed], operator: str = "=") -> str:
        one = other = self._random.choice([type_ for _, type_ in right])
        if other == "int" and self._random.random() < 0.3:
            one = self._random.choice(["double", "decimal", "string"])
        return f"{self._fill(f'{{{one}}}', left)} {operator} {self._fill(f'{{{other}}}', right)}"

    def _join(self, depth: int) -> Query:
        sql, columns, parts = self._source(depth)
        for _ in range(self._random.choice([1, 1, 2])):
            right, join = self._source(depth), self._random.choice([*_JOINS, *_JOINS, "LEFT SEMI JOIN"])
            on = self._equality(columns, right.columns, self._random.choice(["=", "=", "=", "=", "<=>"]))
            if self._random.random() < 0.4:
                on += f" AND {self._condition(self._random.choice([columns, right.columns]))}"
            elif "SEMI" not in join and self._random.random() < 0.2:
                on += f" {self._random.choice(['AND', 'OR'])} {self._equality(columns, right.columns, '<')}"
            sql, parts = f"{sql} {join} {right.sql} ON {on}", parts + right.parts
            columns = columns if "SEMI" in join else columns + right.columns
        return _query("join", self._items(columns), sql + self._where(columns), parts)

    def _group(self, depth: int) -> Query:
        sql, columns, parts = self._source(depth)
        keys = self._some(columns, 0, 2)
        names = ", ".join(name for name, _ in keys)
        sets = ["", "", " WITH ROLLUP", " WITH CUBE", f" GROUPING SETS (({names}), ())"]
        # differences.md: "A filter on a key of grouping sets", whether in HAVING or in a query around them.
        modifier = self._random.choice(sets) if keys and depth == _DEPTH - 1 else ""
        # Hive refuses an aggregate of a column that grouping sets blank out.
        values = [column for column in columns if not modifier or column not in keys]
        kinds = [_RUNNING, self._random.choice([_RUNNING, _DISTINCT, _COLLECTING])]
        items = [*keys, *(self._one_of(kind, values) for kind in kinds)]
        sql += self._where(columns) + (f" GROUP BY {names}{modifier}" if keys else "")
        if keys and self._random.random() < 0.3:
            sql += f" HAVING {self._condition(items[len(keys) :] if modifier else items)}"
        return _query("group", items + [("grouping__id", "int")] * bool(modifier), sql, parts)

    def _window(self, depth: int) -> Query:
        sql, columns, parts = self._source(depth)
        keys = ", ".join(name for name, _ in self._some(columns, 0, 1))
        partition, frame = f"PARTITION BY {keys} " if keys else "", self._random.choice(_FRAMES)
        shown = self._some(columns, 3, 4)
        # Rows that tie on all that is shown are alike, so their order cannot be told.
        whole, tying = (f"{partition}ORDER BY {self._order(order)}" for order in (shown, shown[:1]))
        choices = [(_RUNNING, partition), (_RUNNING, tying), (_RANKING, tying), (_NEIGHBOURS, whole)]
        choices.append((_RUNNING, f"{whole} ROWS BETWEEN {frame}"))
        if shown[0][1] in ("int", "double"):
            choices.append((_RUNNING, f"{tying} RANGE BETWEEN {frame}"))
        templates, window = self._random.choice(choices)
        over = {t: [call.replace(")", f") OVER ({window})", 1) for call in templates[t]] for t in templates}
        items = [self._one_of(over, shown) for _ in range(2)]
        return _query("window", shown + items, sql + self._where(columns), parts)

    def _lateral_view(self, depth: int) -> Query:
        sql, columns, parts = self._source(depth)
        (call, types), alias = self._random.choice(_GENERATORS), next(self._aliases)
        names = [f"{alias}_{place}" for place in range(len(types))]
        outer = self._random.choice(["", " OUTER"])
        sql += f" LATERAL VIEW{outer} {self._fill(call, columns)} {alias} AS {', '.join(names)}"
        made = list(zip(names, types, strict=True))
        return _query("lateral view", self._items(columns) + made, sql + self._where(columns + made), parts)

    def _union(self, depth: int) -> Query:
        types = self._random.choices(list(_VALUES), k=3)
        selects, parts = [], []
        for _ in range(self._random.choice([2, 2, 3])):
            sql, columns, inner = self._source(depth)
            items = [self._one_of({t: [f"{{{t}}}"] * 6 + _SCALARS[t]}, columns) for t in types]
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
        sql, columns, parts = self._source(0)  # differences.md: "ORDER BY a subquery's constant column"
        items = self._items(columns)
        order = self._order([(f"c{place}", type_) for place, (_, type_) in enumerate(items)])
        sql += f"{self._where(columns)} ORDER BY {order} LIMIT {self._random.randint(1, 6)}"
        return _query("top", items, sql, parts)

    def _common_table(self, depth: int) -> Query:
        if depth < _DEPTH - 1:  # Hive takes WITH only at the start of a statement.
            return self._top(depth)
        inner = self.make(depth)
        left, right = _columns_of(inner, "a"), _columns_of(inner, "b")
        source = f"w a {self._random.choice(_JOINS)} w b ON {self._equality(left, right)}"
        query = _query("with", self._items(left + right), source + self._where(left + right), [inner])
        return query._replace(sql=f"WITH w AS ({inner.sql}) {query.sql}")


def _columns_of(query: Query, alias: str) -> list[Typed]:
    return [(f"{alias}.c{place}", type_) for place, type_ in enumerate(query.types)]


def _query(kind: str, items: Sequence[Typed], rest: str, parts: Sequence[Query]) -> Query:
    selected = ", ".join(f"{sql} AS c{place}" for place, (sql, _) in enumerate(items))
    return Query(f"SELECT {selected} FROM {rest}", kind, [type_ for _, type_ in items], parts)
