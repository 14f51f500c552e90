"""Where sqlglot has no HiveQL for a form, or HiveQL that binds and gives other rows."""

from __future__ import annotations

import re
from collections.abc import Callable

import sqlglot
from sqlglot import exp

from hive_kernel.datatypes import DATE, DOUBLE, FLOAT, STRING, TIMESTAMP, DataType, DecimalType

TypeOf = Callable[[exp.Expr], DataType | None]

_SECONDS = {"SECOND": 1, "MINUTE": 60, "HOUR": 3600, "DAY": 86400, "WEEK": 604800}
_INTERVALS = {"WEEK": (7, "DAY"), "QUARTER": (3, "MONTH")}
# The fields of a date pattern that sqlglot translates. Any other letter or % is one that it left as it was.
_JAVA_PATTERN = re.compile(r"(?:(?:yyyy|yy|M{1,4}|dd?|HH?|hh?|mm?|ss?|a|EEEE?)(?![A-Za-z])|yyyyMM(?:dd)?|[-/:., ])+")
_UNTRANSLATED = re.compile("[A-Za-z]")
_PATTERN_FUNCTIONS = re.compile(r"(?:DATE_FORMAT|UNIX_TIMESTAMP|FROM_UNIXTIME|TO_DATE)\(")
# The forms whose translations have been checked on rows. Many others bind and are wrong: sqlglot leaves
# element_at's position counted from 1, starts MySQL's weekday on Sunday, and gives -1 for a NULL's cardinality.
_FAITHFUL = (
    *(exp.Cast, exp.Coalesce, exp.If, exp.Nvl2, exp.SafeDivide, exp.Rand),
    *(exp.Length, exp.StrPosition, exp.Substring, exp.RegexpLike),
    *(exp.CurrentDate, exp.CurrentTimestamp, exp.Extract, exp.LastDay, exp.DateTrunc, exp.TimestampTrunc),
    *(exp.StrToDate, exp.StrToTime, exp.TimeToStr),
)


def hiveql(node: exp.Expr) -> str:
    return node.sql("hive", unsupported_level=sqlglot.ErrorLevel.RAISE)


def corrected_call(node: exp.Expr, name: str, type_of: TypeOf) -> str | None:
    """HiveQL with the value of a call of `name`, or None where none is known."""
    match node:
        case exp.GroupConcat():
            return _joined_strings(node, "''" if name == "listagg" else "','", type_of)
        case exp.TsOrDsAdd() if name in ("date_add", "date_sub"):
            return None  # That is Hive's own function, with any third argument dropped.
        case exp.DateAdd() | exp.DateSub() | exp.TsOrDsAdd() | exp.TimestampAdd() | exp.TimestampSub():
            return _shifted(node, type_of)
        case exp.TimestampDiff() | exp.DateDiff() | exp.TsOrDsDiff():
            return _difference(node, type_of, whole_units=name in ("timestampdiff", "timestamp_diff"))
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
            if type_ in (FLOAT, DOUBLE) or isinstance(type_, DecimalType):  # Hive cuts where the others round.
                node.set("this", exp.func("round", node.this))
            if node.to.this in exp.DataType.UNSIGNED_INTEGER_TYPES:
                node = exp.Cast(this=node.this, to=exp.DataType.build("bigint"))
    if not isinstance(node, _FAITHFUL):
        return None
    sql = hiveql(_with_decimal_places(node))
    if pattern := node.args.get("format"):
        is_constant = isinstance(pattern, exp.Literal) and _PATTERN_FUNCTIONS.search(sql)
        if _UNTRANSLATED.search(re.sub(r"%-?[A-Za-z](?:strict)?|dd", "", pattern.name)) or ":%m" in pattern.name:
            return None  # Such as a Java pattern, which was taken for Postgres's.
        return sql if is_constant and _JAVA_PATTERN.fullmatch(re.findall(r"'([^']*)'", sql)[-1]) else None
    return sql


def corrected_query(query: exp.Expr) -> str | None:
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
            if (first_rows := _first_row_of_each(select.copy())) is None:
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


def _joined_strings(node: exp.GroupConcat, default_separator: str, type_of: TypeOf) -> str | None:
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


def _shifted(node: exp.Expr, type_of: TypeOf) -> str | None:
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


def _difference(node: exp.Expr, type_of: TypeOf, *, whole_units: bool) -> str | None:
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
        if unit in _SECONDS:  # By the wall clock, so that a change of the clocks does not count.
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


def _first_row_of_each(select: exp.Select) -> exp.Select | None:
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
