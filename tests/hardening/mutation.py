"""Statements as a careless hand, or a hostile one, would change them."""

import re
from itertools import pairwise
from random import Random

from hive_kernel.compute.functions import built_ins
from hive_kernel.sql.quoting import RESERVED
from hive_kernel.sql.tokens import QUOTED

TOKEN = re.compile(rf"{QUOTED.pattern}|\d[\w.]*|\w+|<=>|[<>!=]=|<>|\|\||\S", re.DOTALL)
KEYWORDS = [*sorted(RESERVED), "LIMIT", "QUALIFY", "ANTI", "SEMI", "DESC", "NULLS", "VIEW", "DAY", "DIV"]
OPENERS = {"SELECT", "FROM", "JOIN", "TABLE", "WHERE", "ON", "BY", "AND", "OR", "WHEN", "THEN", "HAVING"}
SYMBOLS = [*"(),.;*+-/%^&|~<>=[]{}:?\\'\"`$#\n\0\u00a0\ud800，", "--", "/*", "/*+", "*/", "${", "${a}", "<=>"]
_NUMBERS = """0 -1 1 2 31 64 65 255 2147483647 2147483648 -2147483648 9223372036854775807 9223372036854775808
    99999999999999999999999999999999999999 0.5 -0.0 1e308 1e999 1e-400 127Y 1.5BD 1e40BD 00 1L"""
NUMBERS = _NUMBERS.split()
STRINGS = [
    *("''", "' '", "'%'", "'('", "'\\\\'", "'\\0'", "'..'", "'/'", "'-1'", "'NaN'", "'1e99999'", "'日本'"),
    *("'\\ud83d'", "'😀'", "'²'", "'0000-00-00'", "'9999-12-31 23:59:59.999999999'", f"'{'9' * 5000}'"),
    *("'$['", "'%s%d'", "'true'", "'a,b'", "'\\n'", "'99999999999999999999'"),
]
VALUES = [
    *("NULL", "TRUE", "array()", "array(NULL)", "array(1, NULL)", "array(array('a'))", "map()", "*"),
    *("map('a', NULL)", "struct(1, 'a')", "create_union(0, 1, 'a')", "unhex('FF00')", "count(*)", "rand(1)"),
    *("DATE '0001-01-01'", "TIMESTAMP '9999-12-31 23:59:59.9'", "INTERVAL '1' DAY", "INTERVAL '1' YEAR"),
    *("cast(NULL AS INT)", "cast(NULL AS STRING)", "cast('NaN' AS DOUBLE)", "cast('a' AS CHAR(3))"),
    *("cast(1.5 AS FLOAT)", "(SELECT 1)", "sum(1) OVER ()", "explode(array(1))", "INPUT__FILE__NAME"),
]


def without_token(statement: str, token: re.Match[str]) -> str:
    return f"{statement[: token.start()]} {statement[token.end() :]}"


def mutated(statement: str, random: Random) -> str:
    """The statement with one token changed, and now and then with more."""
    if not (tokens := list(TOKEN.finditer(statement))):
        return random.choice(SYMBOLS)
    token, other = random.choice(tokens), random.choice(tokens)
    before, after = statement[: token.start()], statement[token.end() :]
    # Most changes keep the grammar whole, so that the statement gets as far as running.
    operands = [each for last, each in pairwise(tokens) if _is_operand(each[0], last[0])]
    if operands and random.random() < 0.75:
        token = random.choice(operands)
        before, after = statement[: token.start()], statement[token.end() :]
        changed = before + _stand_in(token[0], after, [each[0] for each in operands], random) + after
    else:
        stranger = random.choice(random.choice([KEYWORDS, SYMBOLS, VALUES, [other[0]]]))
        changed = random.choice(
            [
                without_token(statement, token),
                f"{before} {stranger} {after}",
                f"{before} {stranger} {token[0]}{after}",
                before + statement[other.start() :],
                statement[: random.randrange(len(statement))],
            ]
        )
    return mutated(changed, random) if random.random() < 0.2 else changed


def _is_operand(token: str, last: str) -> bool:
    if token[0].isdigit() or token[0] in "'\"":
        return True
    is_name = (token[0].isalpha() or token[0] == "`") and token.upper() not in RESERVED
    return is_name and (last in "(,.+-*/<=>" or last.upper() in OPENERS)


def _stand_in(token: str, after: str, operands: list[str], random: Random) -> str:
    if after.startswith("(") and token.lower() in built_ins():
        return random.choice(sorted(built_ins()))
    names = [operand for operand in operands if operand[0].isalpha()]
    alike = NUMBERS if token[0].isdigit() else STRINGS if token[0] in "'\"" else names or operands
    return random.choice(random.choice([alike] * 5 + [VALUES, VALUES, NUMBERS, STRINGS]))
