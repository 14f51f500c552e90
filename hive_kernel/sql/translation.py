"""Translation of other databases' SQL to HiveQL, with sqlglot. Importing this module loads sqlglot.

The rest of a failing statement is HiveQL, which another dialect would misread: `"a"`, `x[1]`, `7/2`, `a || b`. So only
the failing call is parsed in other dialects, and a foreign clause is parsed by sqlglot's lenient Hive parser. The
`_corrected_*` functions cover the forms for which sqlglot writes no HiveQL, or HiveQL that gives other rows.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import pairwise

import sqlglot
from sqlglot import exp

from hive_kernel.core.datatypes import DATE, DOUBLE, FLOAT, STRING, TIMESTAMP, DataType, DecimalType
from hive_kernel.core.errors import HiveError, Span
from hive_kernel.sql import parse_expression
from hive_kernel.sql.quoting import quoted
from hive_kernel.sql.repairs import Repair
from hive_kernel.sql.tokens import Kind, Token, tokenize

TypeOf = Callable[[exp.Expr], DataType | None]

_SECONDS = {"SECOND": 1, "MINUTE": 60, "HOUR": 3600, "DAY": 86400, "WEEK": 604800}
_INTERVALS = {"WEEK": (7, "DAY"), "QUARTER": (3, "MONTH")}
# The fields of a date pattern that sqlglot translates. Any other letter or % is one that it left as it was.
_JAVA_PATTERN = re.compile(r"(?:(?:yyyy|yy|M{1,4}|dd?|HH?|hh?|mm?|ss?|a|EEEE?)(?![A-Za-z])|yyyyMM(?:dd)?|[-/:., ])+")
_UNTRANSLATED = re.compile("[A-Za-z]")
_PATTERN_FUNCTIONS = re.compile(r"(?:DATE_FORMAT|UNIX_TIMESTAMP|FROM_UNIXTIME|TO_DATE)\(")
# The forms whose translations have been checked on rows. Many others bind and are wrong: sqlglot leaves
# element_at's position counted from 1, starts MySQL's weekday on Sunday, and gives -1 for a NULL's cardinality.
_VERIFIED_FORMS = (
    *(exp.Cast, exp.Coalesce, exp.If, exp.Nvl2, exp.SafeDivide, exp.Rand),
    *(exp.Length, exp.StrPosition, exp.Substring, exp.RegexpLike),
    *(exp.CurrentDate, exp.CurrentTimestamp, exp.Extract, exp.LastDay, exp.DateTrunc, exp.TimestampTrunc),
    *(exp.StrToDate, exp.StrToTime, exp.TimeToStr),
)

# If two dialects parse a call differently, the first translation that binds is offered.
_DIALECTS = ("postgres", "mysql", "tsql", "sqlite", "snowflake", "oracle", "bigquery", "trino", "duckdb", "spark")
# Hive has these names too, with other arguments. Any other function of Hive's that fails is simply misused.
_SHARED_NAMES = ("cast", "date_add", "date_sub", "datediff", "isnull", "position", "substring", "to_date")
_FOREIGN_CLAUSE = re.compile(r"::|\b(?:ILIKE|FETCH\s+(?:FIRST|NEXT)|DISTINCT\s+ON|FILTER\s*\(|OFFSET)", re.IGNORECASE)
# Syntax that sqlglot's Hive parser or generator silently drops.
_MISREAD = re.compile(r"\b(?:PERCENT|TIES|TABLESAMPLE)\b|::\s*(?:VAR)?CHAR\s*\(", re.IGNORECASE)
_TOP = re.compile(r"(SELECT\s+(?:DISTINCT\s+)?)TOP\s*(?:(\d+)\s|\((\d+)\))\s*(.*)", re.IGNORECASE | re.DOTALL)
_MASK = re.compile(r"\bmasked_(\d+)_\b", re.IGNORECASE)
_REASON = "That is another database's SQL."
_LEAVES = (exp.Literal, exp.Null, exp.Boolean, exp.Star, exp.Column, exp.Var, exp.DataType)


def hiveql(node: exp.Expr) -> str:
    return node.sql("hive", unsupported_level=sqlglot.ErrorLevel.RAISE)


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


def _corrected_call(node: exp.Expr, name: str, type_of: TypeOf) -> str | None:
    """HiveQL with the value of a call of `name`, or None where none is known."""
    match node:
        case exp.GroupConcat():
            return _group_concat(node, "''" if name == "listagg" else "','", type_of)
        case exp.TsOrDsAdd() if name in ("date_add", "date_sub"):
            return None  # That is Hive's own function, with any third argument dropped.
        case exp.DateAdd() | exp.DateSub() | exp.TsOrDsAdd() | exp.TimestampAdd() | exp.TimestampSub():
            return _date_addition(node, type_of)
        case exp.TimestampDiff() | exp.DateDiff() | exp.TsOrDsDiff():
            return _date_difference(node, type_of, whole_units=name in ("timestampdiff", "timestamp_diff"))
        case exp.ArrayAgg() if not node.find(exp.Order):
            if isinstance(node.this, exp.Distinct):
                return f"collect_set({hiveql(node.this.expressions[0])})"
            return f"collect_list({hiveql(node.this)})"
        case exp.Convert() if isinstance(node.this, exp.DataType) and not node.args.get("style"):
            return hiveql(_with_decimal_places(exp.cast(node.expression, node.this)))
        case exp.Extract() if node.name.upper() not in ("YEAR", "QUARTER", "MONTH", "DAY", "HOUR", "MINUTE"):
            return None  # Databases number weeks and their days in several ways.
        case exp.Median():
            return f"percentile({hiveql(node.this)}, 0.5)"
        case exp.CountIf():
            return f"count(if({hiveql(node.this)}, 1, NULL))"
        case exp.DateTrunc() | exp.TimestampTrunc() if node.text("unit").upper() not in ("YEAR", "QUARTER", "MONTH"):
            return f"to_date({hiveql(node.this)})" if node.text("unit").upper() == "DAY" else None
        case exp.Cast() if node.to.this in exp.DataType.INTEGER_TYPES:
            type_ = type_of(node.this)
            if type_ in (FLOAT, DOUBLE) or isinstance(type_, DecimalType):  # Hive truncates where the others round.
                node.set("this", exp.func("round", node.this))
            if node.to.this in exp.DataType.UNSIGNED_INTEGER_TYPES:
                node = exp.Cast(this=node.this, to=exp.DataType.build("bigint"))
    if not isinstance(node, _VERIFIED_FORMS):
        return None
    sql = hiveql(_with_decimal_places(node))
    if pattern := node.args.get("format"):
        is_constant = isinstance(pattern, exp.Literal) and _PATTERN_FUNCTIONS.search(sql)
        if _UNTRANSLATED.search(re.sub(r"%-?[A-Za-z](?:strict)?|dd", "", pattern.name)) or ":%m" in pattern.name:
            return None  # Such as a Java pattern, which was taken for Postgres's.
        return sql if is_constant and _JAVA_PATTERN.fullmatch(re.findall(r"'([^']*)'", sql)[-1]) else None
    return sql


def _corrected_query(query: exp.Expr) -> str | None:
    for filtered in list(query.find_all(exp.Filter)):
        aggregate = filtered.this
        if not isinstance(aggregate, exp.Count | exp.Sum | exp.Avg | exp.Min | exp.Max):
            return None
        value = aggregate.this
        for each in value.expressions if isinstance(value, exp.Distinct) else [value]:
            kept = exp.Literal.number(1) if isinstance(each, exp.Star) else each.copy()
            each.replace(exp.If(this=filtered.expression.this.copy(), true=kept, false=exp.null()))
        filtered.replace(aggregate)
    for select in reversed(list(query.find_all(exp.Select))):
        if (distinct := select.args.get("distinct")) and distinct.args.get("on"):
            if (first_rows := _rewrite_distinct_on(select.copy())) is None:
                return None
            query = first_rows if select is query else query
            select.replace(first_rows)
    sql = hiveql(_with_decimal_places(query))
    return re.sub(r"\bLIMIT (\d+) OFFSET (\d+)", r"LIMIT \2, \1", sql)


def _with_decimal_places(node: exp.Expr) -> exp.Expr:
    """A bare NUMERIC keeps its fraction elsewhere, and Hive's bare DECIMAL has none."""
    for type_ in list(node.find_all(exp.DataType)):
        if type_.is_type("decimal") and not type_.expressions:
            type_.replace(exp.DataType.build("decimal(38, 10)"))
    return node


def _group_concat(node: exp.GroupConcat, default_separator: str, type_of: TypeOf) -> str | None:
    value, keys = node.this, []
    if isinstance(value, exp.Order):
        value, keys = value.this, value.expressions
    collect = "collect_list"
    if isinstance(value, exp.Distinct):
        (value,), collect = value.expressions, "collect_set"
    is_text, sql = type_of(value) == STRING, hiveql(value)
    items = f"{collect}({sql if is_text else f'CAST({sql} AS STRING)'})"
    if keys:  # sort_array knows one order, which is that of the strings themselves.
        if not is_text or [(key.this, bool(key.args.get("desc"))) for key in keys] != [(value, False)]:
            return None
        items = f"sort_array({items})"
    separator = hiveql(node.args["separator"]) if node.args.get("separator") else default_separator
    return f"if(count({sql}) = 0, NULL, concat_ws({separator}, {items}))"


def _date_addition(node: exp.Expr, type_of: TypeOf) -> str | None:
    """sqlglot's date_add drops a time of day, and its add_months moves a month's last day to another's."""
    start, amount = node.this, node.expression
    unit = (amount if isinstance(amount, exp.Interval) else node).text("unit").upper()
    amount = amount.this if isinstance(amount, exp.Interval) else amount
    factor, unit = _INTERVALS.get(unit, (1, unit))
    if unit not in (*_SECONDS, "MONTH", "YEAR"):
        return None
    count = amount.name if isinstance(amount, exp.Literal) else hiveql(amount)
    count = str(int(count) * factor) if count.isdigit() else f"({count}{f' * {factor}' * (factor > 1)})"
    subtracts, sql, type_ = isinstance(node, exp.DateSub | exp.TimestampSub), hiveql(start), type_of(start)
    has_time = type_ == TIMESTAMP or unit in ("HOUR", "MINUTE", "SECOND") or (start.is_string and ":" in start.name)
    if unit == "DAY" and not has_time:
        return f"{'date_sub' if subtracts else 'date_add'}({sql}, {count})"
    if type_ is None or type_.is_text:
        sql = f"CAST({sql} AS {'TIMESTAMP' if has_time else 'DATE'})"
    return f"{sql} {'-' if subtracts else '+'} INTERVAL {count} {unit}"


def _date_difference(node: exp.Expr, type_of: TypeOf, *, whole_units: bool) -> str | None:
    """TIMESTAMPDIFF counts the whole units that have passed, and DATEDIFF the boundaries that were crossed."""
    unit = node.text("unit").upper()
    ends = [_without_conversion(part) for part in (node.this, node.expression)]
    end, start = map(hiveql, ends)
    if whole_units:
        types = list(map(type_of, ends))
        if unit == "DAY" and types == [DATE, DATE]:
            return f"datediff({end}, {start})"
        end, start = (
            sql if type_ == TIMESTAMP else f"CAST({sql} AS TIMESTAMP)"
            for sql, type_ in zip((end, start), types, strict=True)
        )
        if unit in _SECONDS:  # By local time, so that a daylight saving change does not count.
            days = f"datediff({end}, {start}) * 86400L"
            parts = (f"({name}({end}) - {name}({start})) * {_SECONDS[name.upper()]}" for name in ("hour", "minute"))
            return f"({days} + {' + '.join(parts)} + second({end}) - second({start})) DIV {_SECONDS[unit]}"
        if months := {"MONTH": 1, "QUARTER": 3, "YEAR": 12}.get(unit):
            place = "CAST(date_format({}, 'ddHHmmss') AS INT)"
            whole = f"(year({end}) - year({start})) * 12L + month({end}) - month({start})"
            return f"(({whole}) * 100000000 + {place.format(end)} - {place.format(start)}) DIV {months * 10**8}"
        return None
    years = f"year({end}) - year({start})"
    return {
        "DAY": f"datediff({end}, {start})",
        "MONTH": f"({years}) * 12 + month({end}) - month({start})",
        "YEAR": years,
    }.get(unit)


def _without_conversion(node: exp.Expr) -> exp.Expr:
    return node.this if isinstance(node, exp.TimeStrToTime) else node


def _rewrite_distinct_on(select: exp.Select) -> exp.Select | None:
    """DISTINCT ON. sqlglot's own rewrite loses the outer ORDER BY, and has names that Hive refuses."""
    names = [item.alias_or_name for item in select.selects]
    if select.is_star or not all(names) or len(set(names)) < len(names) or select.args.get("group"):
        return None

    def resolved(key: exp.Expr) -> exp.Expr:
        if key.is_int:
            return select.selects[int(key.name) - 1].unalias().copy()
        is_selected = isinstance(key, exp.Column) and not key.table and key.name in names
        return select.selects[names.index(key.name)].unalias().copy() if is_selected else key

    groups = [resolved(key) for key in select.args["distinct"].args["on"].expressions]
    order, limit, offset = (select.args.get(clause) for clause in ("order", "limit", "offset"))
    items = order.expressions if order else []
    keys = [(resolved(item.this), "DESC" if item.args.get("desc") else "ASC") for item in items]
    for clause in ("distinct", "order", "limit", "offset"):
        select.set(clause, None)
    ranking = ", ".join(f"{hiveql(key)} {way} NULLS LAST" for key, way in keys) or hiveql(groups[0])
    window = f"row_number() OVER (PARTITION BY {', '.join(map(hiveql, groups))} ORDER BY {ranking}) AS row_in_group"
    extra = [f"{hiveql(key)} AS sort_key{position}" for position, (key, _) in enumerate(keys)]
    inner = select.select(*extra, window, dialect="hive").subquery("ranked")
    outer = exp.select(*map(exp.column, names)).from_(inner).where("row_in_group = 1")
    for position, (_, way) in enumerate(keys):
        outer = outer.order_by(f"sort_key{position} {way} NULLS LAST", dialect="hive")
    outer.set("limit", limit)
    outer.set("offset", offset)
    return outer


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
            return source if _stands_alone(sql[: match.start()], sql[match.end() :]) else _parenthesize(source)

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
        with _ignoring_sqlglot_errors():
            node = sqlglot.parse_one(masked, read=dialect)
            if _keeps_arguments(node, masked, operands):
                sql = _corrected_call(node, call[0].text.lower(), type_of)
        if sql and sql not in seen and _is_expression(sql):
            seen.add(sql)
            sql = unmasked(sql) if _stands_alone(before, after) else _parenthesize(unmasked(sql))
            yield Repair(before + sql + after, reason)


def _keeps_arguments(node: exp.Expr, source: str, words: set[str]) -> bool:
    """Whether sqlglot knows the function, and has lost no argument: it drops those that a dialect does not take."""
    if isinstance(node, exp.Anonymous):
        return False
    call = None
    with _ignoring_sqlglot_errors():
        call = sqlglot.parse_one("unknown" + source[source.index("(") :], read="hive")
    if call is None:  # It has keywords, and so a grammar of its own.
        return True
    columns = {column.name.lower() for column in call.find_all(exp.Column)} & words
    kept = {part.name.lower() for part in node.walk()}
    leaves = sum(isinstance(part, _LEAVES) for part in node.walk())
    return leaves >= len(call.expressions) and (columns <= kept or isinstance(node, exp.Cast | exp.Convert))


def _masked(text: str, call: Sequence[Token]) -> tuple[str, list[str]]:
    """The call with a placeholder name for each argument that is a compound HiveQL expression, and those arguments."""
    parts, masks = [f"{call[0].text}("], list[str]()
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
            parts += [source, token.text]
            argument, previous = [], token.key
        else:
            depth += (token.key == "(") - (token.key == ")")
            argument.append(token)
    return " ".join([*parts, text[argument[0].start : argument[-1].end] if argument else ""]), masks


def _has_parts(source: str) -> bool:
    return not re.fullmatch(r"(?is)\w*|-?[\d.]+|INTERVAL\b.*", source) and _is_expression(source)


def _is_expression(source: str) -> bool:
    try:
        parse_expression(source)
    except HiveError:
        return False
    return True


def _parenthesize(sql: str) -> str:
    """Add parentheses if needed, so that the expression can be the operand of any operator."""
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
    with _ignoring_sqlglot_errors():
        sql = _corrected_query(sqlglot.parse_one(masked, read="hive"))
    if sql:
        sql = re.sub(rf"(?i){_MASK.pattern}\(\)", lambda match: calls[int(match[1])], sql)
        rounds = " Hive's CAST to a whole number cuts a fraction off; round() it first to round."
        yield Repair(sql, _REASON + rounds * bool(re.search(r"(?i)::\s*(?:big|small)?int", unquoted)))


def _without_calls(text: str, tokens: Sequence[Token]) -> tuple[str, list[str]]:
    """The text with a placeholder for each call that is HiveQL, and those calls. sqlglot would rewrite some."""
    parts, calls, done = [], list[str](), 0
    for token in tokens:
        if token.start < done or token.kind is not Kind.WORD or token.key in ("ILIKE", "NOT"):
            continue
        call = next((call for call in _calls_around(tokens, token.span) if call[0] is token), None)
        if call is None or text[: token.start].rstrip().endswith("::"):
            continue
        source = text[token.start : call[-1].end]
        if _is_expression(source) and not re.match(r"(?i)\s*FILTER\b", text[call[-1].end :]):
            parts += [text[done : token.start], f"masked_{len(calls)}_()"]
            calls.append(source)
            done = call[-1].end
    return "".join([*parts, text[done:]]), calls


@contextmanager
def _ignoring_sqlglot_errors() -> Iterator[None]:
    """Whatever sqlglot raises or logs, the user's own error is the one to report."""
    with silencing_sqlglot(), suppress(Exception):
        yield


@contextmanager
def silencing_sqlglot() -> Iterator[None]:
    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled
