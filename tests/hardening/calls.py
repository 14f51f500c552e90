"""Calls of every function on the edges of every type, in each place where a call can stand."""

from collections.abc import Iterator
from random import Random

from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.registry import ScalarFunction
from tests.hardening.mutation import NUMBERS, STRINGS, TOKEN, VALUES

COLUMNS = {
    "y": ["-127Y - 1Y", "127Y", "0Y"],
    "i": ["-2147483647 - 1", "2147483647", "2"],
    "l": ["-9223372036854775807 - 1", "9223372036854775807", "3L"],
    "f": ["float('NaN')", "float('3e38')", "float(0.5)"],
    "x": ["double('NaN')", "double('-Infinity')", "1e308"],
    "m": [f"cast({value} AS DECIMAL(38, 0))" for value in (f"'{'9' * 38}'", -1, 0)],
    "n": [f"cast({value} AS DECIMAL(5, 5))" for value in (0.99999, -0.00001, 0)],
    "s": ["''", "'日本 😀\\t'", "'2024-02-29 01:02:03'"],
    "c": [f"cast({value} AS CHAR(3))" for value in ("''", "'1'", "'a b'")],
    "v": [f"cast({value} AS VARCHAR(3))" for value in ("''", "'-1'", "'%('")],
    "b": ["true", "false", "true"],
    "z": ["unhex('')", "unhex('FF00')", "binary('a')"],
    "d": ["DATE '0001-01-01'", "DATE '9999-12-31'", "DATE '1582-10-15'"],
    "t": ["TIMESTAMP '0001-01-01 00:00:00'", "TIMESTAMP '9999-12-31 23:59:59.999999999'", "timestamp(0)"],
    "a": ["array(1, NULL)", "array(int(NULL))", "array(2, 2)"],
    "w": ["split('', ',')", "array('a', NULL)", "array('b', 'a')"],
    "p": ["map('a', 1)", "map('a', int(NULL))", "map('b', 2, 'c', 3)"],
    "r": [f"named_struct('k', {value}, 'q', array('a'))" for value in (1, "int(NULL)", 1)],
    "u": [f"create_union({tag}, 1, 'a')" for tag in (0, 1, 0)],
}
_ROWS = [[f"{values[row]} AS {name}" for name, values in COLUMNS.items()] for row in range(3)]
_NULLS = [f"if(false, {values[0]}, NULL) AS {name}" for name, values in COLUMNS.items()]
SETUP = [
    "CREATE TABLE edges AS " + " UNION ALL ".join(f"SELECT {', '.join(row)}" for row in [*_ROWS, _NULLS]),
    "CREATE TABLE nothing LIKE edges",
]
_FRAMES = ["", "ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING", "RANGE BETWEEN 1 PRECEDING AND 2147483647 FOLLOWING"]
_TYPES = ["TINYINT", "BIGINT", "FLOAT", "DECIMAL(38, 38)", "CHAR(1)", "BINARY", "DATE", "TIMESTAMP", "BOOLEAN"]
_FORMATS = ["TEXTFILE", "ORC", "PARQUET", "AVRO", "RCFILE", "SEQUENCEFILE"]
_SCALAR_PLACES = [
    *["SELECT {call} FROM {table}"] * 12,
    "SELECT cast({call} AS {type}) FROM {table}",
    "SELECT {call}, count(*) FROM {table} GROUP BY {call} WITH ROLLUP",
    "SELECT DISTINCT {call} AS o FROM {table} ORDER BY o DESC LIMIT 2",
    "SELECT {call} AS o FROM {table} CLUSTER BY o",
    "SELECT {call} FROM {table} UNION SELECT {column} FROM edges",
    "SELECT o FROM (SELECT {call} AS o FROM {table}) j FULL JOIN edges ON o = {column}",
    "SELECT 1 FROM edges WHERE {column} NOT IN (SELECT {call} FROM {table})",
    "EXPLAIN SELECT {call} FROM {table}",
    "DROP TABLE kept; CREATE TABLE kept STORED AS {format} AS SELECT {call} AS o FROM {table}; FROM kept SELECT *",
]
_OTHER_PLACES = [
    "SELECT {call} FROM {table}",
    "SELECT {call} FROM {table} GROUP BY {column}",
    "SELECT {call} OVER (PARTITION BY b ORDER BY {column} {frame}) FROM {table}",
    "SELECT * FROM {table} LATERAL VIEW OUTER {call} o",
]


def queries(random: Random, each: float) -> Iterator[str]:
    """About `each` for every function. Its documented example gives a call that is nearly right."""
    for _, function in sorted(built_ins().items()):
        places = _SCALAR_PLACES if isinstance(function, ScalarFunction) else _OTHER_PLACES
        for _ in range(int(each + random.random())):
            yield random.choice(places).format(
                call=_call(function, random),
                table=random.choice(["edges"] * 5 + ["nothing"]),
                column=random.choice(list(COLUMNS)),
                frame=random.choice(_FRAMES),
                type=random.choice(_TYPES),
                format=random.choice(_FORMATS),
            )


def _call(function, random: Random) -> str:
    def argument(alike):
        return random.choice(random.choice([list(COLUMNS), VALUES, alike, alike, alike]))

    def changed(token):
        if not (token[0][0] in "'\"" or token[0][0].isdigit()) or random.random() < 0.5:
            return token[0]
        return argument([*NUMBERS, *"yilfxmn" * 2] if token[0][0].isdigit() else [*STRINGS, *"scvdt" * 3])

    example = function.example[0] if function.example else ""
    if isinstance(function, ScalarFunction) and example and random.random() < 0.7:
        return TOKEN.sub(changed, example)
    arguments = [argument([*COLUMNS, *COLUMNS, *NUMBERS]) for _ in range(random.choice([1, 1, 1, 2, 2, 3]))]
    return f"`{function.name}`({'DISTINCT ' * (random.random() < 0.05)}{', '.join(arguments)})"
