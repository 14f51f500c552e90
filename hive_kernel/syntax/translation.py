"""Other databases' SQL in HiveQL, by way of sqlglot. Importing this module loads sqlglot.

The rest of a failing statement is HiveQL, which another dialect would misread: `"a"`, `x[1]`, `7/2`, `a || b`.
So only the failing call is read in other dialects, and a foreign clause is read by sqlglot's lenient Hive parser.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise

import sqlglot
from sqlglot import exp

from hive_kernel.datatypes import DataType
from hive_kernel.errors import HiveError, Span
from hive_kernel.syntax import parse_expression
from hive_kernel.syntax.quoting import quoted
from hive_kernel.syntax.repairs import Repair
from hive_kernel.syntax.tokens import Kind, Token, tokenize
from hive_kernel.syntax.translation_rules import corrected_call, corrected_query, hiveql

# Where two read a call differently, the first that binds is offered.
_DIALECTS = ("postgres", "mysql", "tsql", "sqlite", "snowflake", "oracle", "bigquery", "trino", "duckdb", "spark")
# Hive has these names too, with other arguments. Any other function of Hive's that fails is simply misused.
_SHARED_NAMES = ("cast", "date_add", "date_sub", "datediff", "isnull", "substring", "to_date")
_FOREIGN_CLAUSE = re.compile(r"::|\b(?:ILIKE|FETCH\s+(?:FIRST|NEXT)|DISTINCT\s+ON|FILTER\s*\(|OFFSET)", re.IGNORECASE)
# What sqlglot's Hive parser or generator drops without a word.
_MISREAD = re.compile(r"\b(?:PERCENT|TIES|TABLESAMPLE)\b|::\s*(?:VAR)?CHAR\s*\(", re.IGNORECASE)
_TOP = re.compile(r"(SELECT\s+(?:DISTINCT\s+)?)TOP\s*(?:(\d+)\s|\((\d+)\))\s*(.*)", re.IGNORECASE | re.DOTALL)
_MASK = re.compile(r"\bmasked_(\d+)_\b", re.IGNORECASE)
_REASON = "That is another database's SQL."
_LEAVES = (exp.Literal, exp.Null, exp.Boolean, exp.Star, exp.Column, exp.Var, exp.DataType)


def is_foreign_function(name: str) -> bool:
    parsers = (sqlglot.Dialect.get_or_raise(dialect).parser_class for dialect in _DIALECTS)
    return any(name.upper() in parser.FUNCTIONS or name.upper() in parser.FUNCTION_PARSERS for parser in parsers)


def translations(
    text: str, at: Span, is_known: Callable[[str], bool], type_in: Callable[[str, Span], DataType | None]
) -> Iterator[Repair]:
    """Candidates for what fails at `at`. `type_in` gives the type of the expression at a span of a statement."""
    try:
        tokens = tokenize(text)
    except HiveError:
        return
    for call in _calls_around(tokens, at):
        if (name := call[0].text.lower()) in _SHARED_NAMES or not is_known(name):
            yield from _call_translations(text, call, type_in)
    yield from _clause_translations(text, tokens)


def _calls_around(tokens: Sequence[Token], at: Span) -> Iterator[Sequence[Token]]:
    """The tokens of each `name(...)` that holds `at`, from the inside out."""
    opened: list[int] = []
    for position, token in enumerate(tokens):
        if token.key == "(":
            opened.append(position)
        elif token.key == ")" and opened and (first := opened.pop() - 1) >= 0:
            last = position
            if [each.key for each in tokens[position + 1 : position + 3]] == ["WITHIN", "GROUP"]:
                last = next((n for n in range(position + 3, len(tokens)) if tokens[n].key == ")"), position)
            if tokens[first].kind is Kind.WORD and tokens[first].start <= at.start < tokens[last].end:
                yield tokens[first : last + 1]


def _call_translations(
    text: str, call: Sequence[Token], type_in: Callable[[str, Span], DataType | None]
) -> Iterator[Repair]:
    before, after = text[: call[0].start], text[call[-1].end :]
    masked, masks = _masked(text, call)
    operands = {token.text.lower() for token in tokenize(masked)[1:] if token.kind is Kind.WORD}

    def unmasked(sql: str) -> str:
        def argument(match: re.Match[str]) -> str:
            source = masks[int(match[1])]
            return source if _stands_alone(sql[: match.start()], sql[match.end() :]) else _enclosed(source)

        return _MASK.sub(argument, sql)

    def type_of(operand: exp.Expr) -> DataType | None:
        sql = unmasked(hiveql(operand))
        start = len(before) + len("array(")
        return type_in(f"{before}array({sql}){after}", Span(len(before), start + len(sql) + 1))

    reason = _REASON + " Hive's arrays of a group leave NULLs out." * (call[0].key == "ARRAY_AGG")
    seen: set[str] = set()
    # Trino's to_char has a 24-hour HH, where the commoner ones have a 12-hour one.
    for dialect in ("postgres",) if call[0].key == "TO_CHAR" else _DIALECTS:
        sql = None
        with _attempt():
            node = sqlglot.parse_one(masked, read=dialect)
            if _keeps_arguments(node, masked, operands):
                sql = corrected_call(node, call[0].text.lower(), type_of)
        if sql and sql not in seen and _is_expression(sql):
            seen.add(sql)
            sql = unmasked(sql) if _stands_alone(before, after) else _enclosed(unmasked(sql))
            yield Repair(before + sql + after, reason)


def _keeps_arguments(node: exp.Expr, source: str, words: set[str]) -> bool:
    """Whether sqlglot knows the function, and has lost no argument: it drops those that a dialect does not take."""
    if isinstance(node, exp.Anonymous):
        return False
    call = None
    with _attempt():
        call = sqlglot.parse_one("unknown" + source[source.index("(") :], read="hive")
    if call is None:  # It has keywords, and so a grammar of its own.
        return True
    columns = {column.name.lower() for column in call.find_all(exp.Column)} & words
    kept = {part.name.lower() for part in node.walk()}
    leaves = sum(isinstance(part, _LEAVES) for part in node.walk())
    return leaves >= len(call.expressions) and (columns <= kept or isinstance(node, exp.Cast | exp.Convert))


def _masked(text: str, call: Sequence[Token]) -> tuple[str, list[str]]:
    """The call with a plain name in place of each argument that is HiveQL with parts, and those arguments."""
    pieces, masks = [f"{call[0].text}("], list[str]()
    argument: list[Token] = []
    depth, previous = 0, "("
    for token in call[2:]:
        if depth == 0 and token.key in (",", ")", "AS", "DISTINCT", "SEPARATOR", "ORDER", "BY", "FROM", "FOR"):
            source = text[argument[0].start : argument[-1].end] if argument else ""
            if len(argument) == 1 and argument[0].kind is Kind.STRING and "\\" not in source:
                source = quoted(argument[0].text).replace("\\;", ";")
            elif previous != "AS" and _has_parts(source):
                masks.append(source)
                source = f"masked_{masks.index(source)}_"
            pieces += [source, token.text]
            argument, previous = [], token.key
        else:
            depth += (token.key == "(") - (token.key == ")")
            argument.append(token)
    return " ".join([*pieces, text[argument[0].start : argument[-1].end] if argument else ""]), masks


def _has_parts(source: str) -> bool:
    return not re.fullmatch(r"(?is)\w*|-?[\d.]+|INTERVAL\b.*", source) and _is_expression(source)


def _is_expression(source: str) -> bool:
    try:
        parse_expression(source)
    except HiveError:
        return False
    return True


def _enclosed(sql: str) -> str:
    """An expression that can stand beside any operator."""
    depth, outside = 0, 0
    for token in tokenize(sql)[:-1]:
        outside += depth == 0 and token.key != "("
        depth += (token.key == "(") - (token.key == ")")
    return sql if outside <= 1 and not sql.startswith("-") else f"({sql})"


def _stands_alone(before: str, after: str) -> bool:
    """Whether an expression between these is a whole argument or item, which needs no parentheses."""
    return bool(re.search(r"(?i)(?:[,(]|\bSELECT)\s*$", before) and re.match(r"(?i)\s*(?:[,)]|AS\b|FROM\b|$)", after))


def _clause_translations(text: str, tokens: Sequence[Token]) -> Iterator[Repair]:
    """sqlglot also "repairs" typos, by guessing, so it is asked only about clauses that other databases have."""
    keys = {token.key for token in tokens}
    if (top := _TOP.fullmatch(text)) and keys.isdisjoint(["UNION", "INTERSECT", "EXCEPT", "PERCENT", "TIES"]):
        yield Repair(f"{top[1]}{top[4]}{chr(10) if '--' in text else ' '}LIMIT {top[2] or top[3]}", _REASON)
    unquoted = "".join(text[token.start : token.end] + " " * (token.key != ":") for token in tokens if token.key)
    if not _FOREIGN_CLAUSE.search(unquoted) or _MISREAD.search(unquoted):
        return
    if any(first.key == second.key == "," for first, second in pairwise(tokens)):
        return
    masked, calls = _without_calls(text, tokens)
    sql = None
    with _attempt():
        sql = corrected_query(sqlglot.parse_one(masked, read="hive"))
    if sql:
        sql = re.sub(rf"(?i){_MASK.pattern}\(\)", lambda match: calls[int(match[1])], sql)
        rounds = " Hive's CAST to a whole number cuts a fraction off; round() it first to round."
        yield Repair(sql, _REASON + rounds * bool(re.search(r"(?i)::\s*(?:big|small)?int", unquoted)))


def _without_calls(text: str, tokens: Sequence[Token]) -> tuple[str, list[str]]:
    """The text with a stand-in for each call that is HiveQL, and those calls. sqlglot would rewrite some."""
    pieces, calls, done = [], list[str](), 0
    for token in tokens:
        if token.start < done or token.kind is not Kind.WORD or token.key in ("ILIKE", "NOT"):
            continue
        call = next((call for call in _calls_around(tokens, token.span) if call[0] is token), None)
        if call is None or text[: token.start].rstrip().endswith("::"):
            continue
        source = text[token.start : call[-1].end]
        if _is_expression(source) and not re.match(r"(?i)\s*FILTER\b", text[call[-1].end :]):
            pieces += [text[done : token.start], f"masked_{len(calls)}_()"]
            calls.append(source)
            done = call[-1].end
    return "".join([*pieces, text[done:]]), calls


@contextmanager
def _attempt() -> Iterator[None]:
    """Whatever sqlglot raises or logs, the user's own error is the one to report."""
    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        with suppress(Exception):
            yield
    finally:
        logger.disabled = was_disabled
