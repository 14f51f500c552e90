"""Seeded joins, subqueries, groupings and set operations, in the SQL that HiveQL and DuckDB share."""

import random

TABLES = ("a", "b", "c")
COLUMNS = "k INT, v BIGINT, s STRING"
_VALUES = (
    ["NULL", 0, 1, 1, 2, 3, -1, 2_000_000_000],
    ["NULL", 0, 1, 2, 2, 5, 9_000_000_000_000],
    ["NULL", "''", "'x'", "'x'", "'y'", "'北'"],
)


def random_inserts(rng):
    """Several INSERTs for each table, so that it has several files; now and then a table stays empty."""
    for table in TABLES:
        for _ in range(rng.choice([0, 2, 3, 3, 3, 3])):
            rows = (", ".join(str(rng.choice(values)) for values in _VALUES) for _ in range(rng.randint(1, 5)))
            yield f"INSERT INTO {table} VALUES ({'), ('.join(rows)})"


class Queries:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.aliases = 0

    def query(self, depth=2):
        """A query whose columns are k, v and s."""
        forms = [self.joined, self.joined, self.grouped, self.combined] if depth else [self.joined]
        return self.rng.choice(forms)(depth)

    def source(self, depth):
        self.aliases += 1
        alias = f"t{self.aliases}"
        table = f"({self.query(depth - 1)})" if depth and self.rng.random() < 0.3 else self.rng.choice(TABLES)
        return f"{table} {alias}", alias

    def joined(self, depth):
        text, first = self.source(depth)
        aliases = [first]
        for _ in range(self.rng.choice([0, 1, 1, 2])):
            source, alias = self.source(depth)
            kind = self.rng.choice(["JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"])
            text += f" {kind} {source} ON {self.link(self.rng.choice(aliases), alias)}"
            aliases.append(alias)
        k, v, s = (self.rng.choice(aliases) for _ in range(3))
        value = self.scalar(v) if depth and self.rng.random() < 0.2 else f"{v}.v"
        where = f" WHERE {self.condition(aliases, depth)}" if self.rng.random() < 0.7 else ""
        return f"SELECT {k}.k AS k, {value} AS v, {s}.s AS s FROM {text}{where}"

    def grouped(self, depth):
        source, t = self.source(depth)
        total = self.rng.choice(["count(*)", f"count(DISTINCT {t}.v)", f"max({t}.v)", f"count({t}.v)"])
        sets = self.rng.choice([f"{t}.k, {t}.s", f"GROUPING SETS (({t}.k, {t}.s), ({t}.k), ({t}.s))"])
        having = self.rng.choice(["", f" HAVING {total} > 1", f" HAVING {t}.k > 0"])
        return f"SELECT {t}.k AS k, {total} AS v, {t}.s AS s FROM {source} GROUP BY {sets}{having}"

    def combined(self, depth):
        operation = f"{self.rng.choice(['UNION', 'INTERSECT', 'EXCEPT'])}{self.rng.choice(['', ' ALL'])}"
        return f"SELECT * FROM {self.source(depth)[0]} {operation} SELECT * FROM {self.source(depth)[0]}"

    def link(self, first, second):
        equalities = [f"{first}.{name} = {second}.{name}" for name in "kvs"] + [f"{first}.k = {second}.v"]
        others = [f"{first}.v < {second}.v", f"{first}.s <> {second}.s", self.test(first), self.test(second)]
        parts = self.rng.sample(equalities, self.rng.choice([0, 1, 1, 1, 2]))
        parts += self.rng.sample(others, self.rng.choice([0, 0, 1]) if parts else 1)
        return self.rng.choice([" AND ", " AND ", " AND ", " OR "]).join(parts)

    def test(self, t):
        return self.rng.choice(
            [f"{t}.k > 0", f"{t}.v IN (1, 2)", f"{t}.s IS NULL", f"{t}.s = 'x'", f"coalesce({t}.k, 1) = 1"]
        )

    def condition(self, aliases, depth):
        t = self.rng.choice(aliases)
        choice = self.rng.random()
        if choice < 0.25:
            operator = self.rng.choice(["AND", "OR"])
            return f"({self.condition(aliases, depth)} {operator} {self.condition(aliases, depth)})"
        if not depth or choice < 0.55:
            return self.test(t)
        if choice < 0.7:
            return f"{t}.v >= {self.scalar(t)}"
        rows, inner = self.correlated(t)
        negation = self.rng.choice(["", "NOT "])
        if choice < 0.76:
            source, innermost = self.source(0)
            both = f"({self.link(t, innermost)}) AND ({self.link(inner, innermost)})"
            nested = f"{self.rng.choice(['', 'NOT '])}EXISTS (SELECT 1 FROM {source} WHERE {both})"
            return f"{negation}EXISTS (SELECT 1 FROM {rows} AND {nested})"
        if choice < 0.85:
            return f"{negation}EXISTS (SELECT 1 FROM {rows})"
        return f"{t}.v {negation}IN (SELECT {self.rng.choice([f'{inner}.v', f'max({inner}.v)'])} FROM {rows})"

    def scalar(self, outer):
        rows, inner = self.correlated(outer)
        value = self.rng.choice(["count(*)", f"min({inner}.v)", f"count({inner}.s) + 1"])
        return f"(SELECT {value} FROM {rows})"

    def correlated(self, outer):
        source, inner = self.source(0)
        where = self.link(outer, inner) if self.rng.random() < 0.75 else self.test(inner)
        return f"{source} WHERE ({where})", inner
