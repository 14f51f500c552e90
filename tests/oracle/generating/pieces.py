"""The tables and the pieces of text that generated queries are made of."""

# The doubles are exact in binary, so that no sum depends on its order.
VALUES = {
    "int": ["0", "1", "1", "2", "3", "-1", "2147483647"],
    "string": ["''", "'a'", "'a'", "'A'", "'1'", "'2'", "'a,b'", "'数据'"],
    "double": ["0.0", "1.0", "2.0", "0.5", "-2.25", "1024.0"],
    "decimal": ["0.0", "1.0", "2.5", "-0.05", "999.99"],
    "date": ["'2024-02-28'", "'2024-02-29'", "'2024-03-01'", "'1969-12-31'"],
}
COLUMNS = {"k": "int", "n": "int", "s": "string", "x": "double", "m": "decimal", "d": "date"}
TABLES = {
    "plain": (9, ""),
    "packed": (7, "STORED AS ORC"),
    "dealt": (6, "CLUSTERED BY (k) INTO 2 BUCKETS"),
    "parted": (8, "PARTITIONED BY (p int)"),
    "vacant": (0, ""),
}
# By the type that they give. `{int}` stands for a column of that type.
SCALARS = {
    "int": ["{int} + 1", "{int} % 2", "nvl({int}, 0)", "length({string})", "if({int} > 1, {int}, NULL)", "7"],
    "string": ["upper({string})", "concat({string}, '-', {int})", "coalesce({string}, '无')", "'k'"],
    "double": ["{double} * 2", "{int} / 4", "{double} + {int}"],
    "decimal": ["{decimal} + {int}", "round({decimal}, 1)"],
    "date": ["date_add({date}, 1)", "nvl({date}, DATE '2024-02-29')"],
}
CONDITIONS = [
    *["{int} > 0", "{int} = 1", "{int} <> {int}", "{int} IN (1, 2)", "{int} NOT IN (0, 3)", "{int} <=> {int}"],
    *["{int} IS NULL", "{string} IS NOT NULL", "{string} < 'a'", "{string} LIKE 'a%'", "{string} <> ''"],
    *["{double} BETWEEN 0 AND 1", "{decimal} >= {int}", "{date} > '2024-02-28'", "nvl({int}, 0) = 0", "1 = 1"],
]
RUNNING = {
    "int": ["count(*)", "count({string})", "sum({int})", "min({int})"],
    "string": ["max({string})", "min({string})"],
    "double": ["sum({double})", "max({double})", "round(avg({int}) * 64) / 64"],
    "decimal": ["sum({decimal})", "avg({decimal})", "min({decimal})"],
    "date": ["max({date})"],
}
DISTINCT = {"int": ["count(DISTINCT {int})", "count(DISTINCT {string}, {date})", "sum(DISTINCT {int})"]}
COLLECTING = {"string": ["concat_ws('|', sort_array(collect_set({string})))"]}
RANKING = {"int": ["rank()", "dense_rank()"], "double": ["round(percent_rank() * 64)", "round(cume_dist() * 64)"]}
NEIGHBOURS = {
    "int": ["row_number()", "ntile(3)", "lag({int})", "lead({int}, 2, 0)"],
    "string": ["lag({string}, 1, '首')", "first_value({string})", "first_value({string}, true)"],
    "date": ["last_value({date})", "lead({date})"],
}
FRAMES = [
    *["UNBOUNDED PRECEDING AND CURRENT ROW", "1 PRECEDING AND CURRENT ROW", "2 PRECEDING AND 1 FOLLOWING"],
    *["CURRENT ROW AND UNBOUNDED FOLLOWING", "UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"],
]
GENERATORS = [
    ("explode(split({string}, ','))", ["string"]),
    ("posexplode(array({int}, {int}))", ["int", "int"]),
    ("explode(map('p', {double}, 'q', {double}))", ["string", "double"]),
    ("inline(array(struct({int}, {string})))", ["int", "string"]),
]
JOINS = ["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]
DIRECTIONS = ["", "", " DESC", " ASC NULLS LAST", " DESC NULLS FIRST"]
