"""Expressions over every scalar function in the registry, each built from earlier ones that have a type."""

from __future__ import annotations

import inspect
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.registry import ScalarFunction
from tests.oracle.generating.values import CAST_TARGETS, COLUMNS, LITERALS, MEANINGS, SIZES, table_rows
from tests.oracle.reference_hive import Answer
from tests.oracle.replay import Execute

TABLE = "awkward"
_FAMILY_TYPES = {
    "integer": "tinyint smallint int bigint",
    "number": "tinyint smallint int bigint float double decimal",
    "text": "string varchar char",
    "time": "date timestamp",
    "interval": "interval_day_time interval_year_month",
    "truth": "boolean",
    "bytes": "binary",
    "array": "array",
    "map": "map",
}
# The family that a parameter's name asks for. Other parameters share one family, chosen for the call.
_FAMILY_PARAMETERS = {
    "integer": "integer code seconds seed",
    "number": "number radians degrees base exponent dividend divisor",
    "text": "text name sought items old new fill separator delimiter parts message digits",
    "time": "date time timestamp start end",
    "truth": "condition",
    "bytes": "data secret",
    "array": "array collection",
    "map": "map",
}
_FAMILY_OF = {name: family for family, names in _FAMILY_PARAMETERS.items() for name in names.split()}
_SHARED_FAMILIES = ["number"] * 4 + ["text"] * 3 + ["integer", "time", "time", "truth"]
_COMPARISONS = ["=", "<>", "<=>", "<", "<=", ">", ">="]
# What is not written as a call: its spellings, and a parameter for each `{}`.
_OPERATORS = {
    **{name: [(f"({{}} {name} {{}})", "a b")] for name in _COMPARISONS},
    **{name: [(f"({{}} {name} {{}})", "number number")] for name in ["*", "/", "%", "div"]},
    **{name: [(f"({{}} {name} {{}})", "integer integer")] for name in "&|^"},
    **{name: [(f"({{}} {name} {{}})", "condition condition")] for name in ["and", "or"]},
    **{name: [(f"({{}} {name} {{}})", "text pattern")] for name in ["like", "rlike"]},
    **{name: [(f"({{}} {name} {{}})", roles) for roles in ["number number", "a b", "time interval"]] for name in "+-"},
    "~": [("(~{})", "integer")],
    "not": [("(NOT {})", "condition")],
    "isnull": [("({} IS NULL)", "a")],
    "isnotnull": [("({} IS NOT NULL)", "a")],
    "in": [("({} IN ({}, {}))", "a b c"), ("({} NOT IN ({}))", "a b")],
    "between": [("({} BETWEEN {} AND {})", "a b c"), ("({} NOT BETWEEN {} AND {})", "a b c")],
    "when": [("CASE WHEN {} THEN {} ELSE {} END", "condition a b"), ("CASE WHEN {} THEN {} END", "condition a")],
    "case": [("CASE {} WHEN {} THEN {} ELSE {} END", "a b text text")],
    "index": [("{}[{}]", "array position"), ("{}[{}]", "map text")],
    "named_struct": [("named_struct('n', {}, 's', {})", "a b")],
    "map": [("map({}, {})", "a b"), ("map({}, {}, {}, {})", "text a text b")],
    "internal_interval": [(f"(INTERVAL ({{}}) {unit})", "count") for unit in ["MONTH", "DAY", "SECOND"]],
    "nvl": [("nvl({}, {})", "a b")],
    "cast": [(f"CAST({{}} AS {target})", "a") for target in CAST_TARGETS],
}
# Their answers depend on the machine or the moment.
_UNREPEATABLE = ("current_date", "current_timestamp", "current_user", "version", "uuid", "in_file", "rand")
_INTERNAL = ("cast_format",)  # Only a parser writes this call, and Hive's gives it other arguments than ours.
_STRAY_CHANCE = 0.12  # of an argument of any type at all
_NESTING_CHANCE = 0.25
_LONGEST_OPERAND = 90


@dataclass(frozen=True, eq=False)
class Expression:
    sql: str
    name: str  # empty for a column or a literal
    operands: tuple[Expression, ...]
    answer: Answer  # the product's, on every row of the table

    @property
    def type(self) -> str:
        """Empty where the product refuses it."""
        return "" if self.answer.error else self.answer.schema[0][1]

    @property
    def type_name(self) -> str:
        return self.type.split("(")[0].split("<")[0]

    @property
    def is_constant(self) -> bool:
        return self.sql not in COLUMNS and all(operand.is_constant for operand in self.operands)


def select(expressions: Collection[str], table: str = TABLE) -> str:
    return f"SELECT {', '.join(f'{sql} AS e{place}' for place, sql in enumerate(expressions))} FROM {table}"


def _call_of(name: str, count: int) -> str:
    return f"{name}({', '.join(['{}'] * count)})"


class Expressions:
    """Makes expressions on `TABLE`, of the functions among `known` or else of all."""

    def __init__(self, seed: int, folder: Path, product: Execute, known: Collection[str] = ()) -> None:
        self._random, self._product = Random(seed), product
        self.rows = table_rows(self._random)
        lines = ("\x01".join(r"\N" if cell is None else cell for cell in row.values()) for row in self.rows)
        (folder / "rows.txt").write_bytes("".join(f"{line}\n" for line in lines).encode())
        columns = ", ".join(f"{name} {type_}" for name, (type_, _) in COLUMNS.items())
        self.setup = f"CREATE EXTERNAL TABLE {TABLE} ({columns}) LOCATION '{folder.as_uri()}'"
        product(self.setup)
        self._functions = {
            function.name: function
            for function in built_ins().values()
            if isinstance(function, ScalarFunction)
            and function.name not in _UNREPEATABLE + _INTERNAL
            and (not known or function.name in known or function.name in _OPERATORS)
        }
        self._names = sorted(self._functions) + 2 * list(_OPERATORS) + ["cast"] * 25
        self._made: dict[str, Expression] = {}
        self._leaves: dict[str, list[Expression]] = defaultdict(list)
        self._calls: dict[str, list[Expression]] = defaultdict(list)
        for sql in [*COLUMNS, *COLUMNS, *COLUMNS, *LITERALS]:
            self._offer(self.expression(sql), self._leaves)

    def make(self) -> Expression:
        """One that has not been made before."""
        while True:
            name = self._random.choice(self._names)
            spelling, parameters = self._shape(name)
            operands = self.operands(name, parameters)
            if (sql := spelling.format(*(operand.sql for operand in operands))) not in self._made:
                return self.expression(sql, name, operands)

    def operands(self, name: str, parameters: Sequence[str]) -> tuple[Expression, ...]:
        """A draw of arguments, most of which suit their parameters."""
        family = self._random.choice(_SHARED_FAMILIES)
        return tuple(self._argument(name, parameter, family) for parameter in parameters)

    def shapes(self) -> Iterator[tuple[str, str, list[str]]]:
        """Each function's name, spelling and parameters, for each number of arguments."""
        for name, spellings in _OPERATORS.items():
            yield from ((name, spelling, roles.split()) for spelling, roles in spellings)
        for name in sorted(self._functions.keys() - _OPERATORS.keys()):
            declared = inspect.getfullargspec(self._functions[name].kernel.body)
            parameters = declared.args + [declared.varargs] * (2 * bool(declared.varargs))
            for count in range(max(len(declared.args) - len(declared.defaults or ()), 1), len(parameters) + 1):
                yield name, _call_of(name, count), parameters[:count]

    def build_on(self, expression: Expression) -> None:
        """Let later expressions take this one as an operand."""
        if expression.answer.error is None and len(expression.sql) <= _LONGEST_OPERAND:
            self._offer(expression, self._calls)

    def expression(self, sql: str, name: str = "", operands: tuple[Expression, ...] = ()) -> Expression:
        if sql not in self._made:
            self._made[sql] = Expression(sql, name, operands, self._product(select([sql])))
        return self._made[sql]

    @staticmethod
    def _offer(expression: Expression, pool: dict[str, list[Expression]]) -> None:
        pool["any"].append(expression)
        for family, types in _FAMILY_TYPES.items():
            if expression.type_name in types.split():
                pool[family].append(expression)

    def _shape(self, name: str) -> tuple[str, list[str]]:
        if name in _OPERATORS:
            spelling, roles = self._random.choice(_OPERATORS[name])
            return spelling, roles.split()
        declared = inspect.getfullargspec(self._functions[name].kernel.body)
        optional = min(len(declared.defaults or ()), 3)
        required = len(declared.args) - len(declared.defaults or ())
        parameters = declared.args[: max(required + self._random.randint(0, optional), bool(declared.args))]
        if declared.varargs:
            parameters += [declared.varargs] * self._random.randint(1, 3)
        return _call_of(name, len(parameters)), parameters

    def _argument(self, name: str, parameter: str, shared: str) -> Expression:
        random, qualified = self._random, f"{name}.{parameter}"
        family = parameter if parameter in _FAMILY_TYPES else _FAMILY_OF.get(parameter, shared)
        if qualified not in SIZES and random.random() < _STRAY_CHANCE:
            family = "any"
        elif meant := MEANINGS.get(qualified) or MEANINGS.get(parameter):
            return self.expression(random.choice(meant))
        elif family in ("time", "number") and random.random() < 0.15:
            return self.expression("c_when" if family == "time" else "c_numeral")
        nests = self._calls[family] and random.random() < _NESTING_CHANCE
        return random.choice((self._calls if nests else self._leaves)[family])
