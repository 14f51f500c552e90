"""EXPLAIN CBO: a logical plan in the terms of Calcite, Hive's optimizer, where `$2` is an input's third column."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.expressions.building import all_of
from hive_kernel.compute.expressions.nodes import Call, Cast, Expr, Field, Literal, Member
from hive_kernel.core.datatypes import INSTANT, INT, STRING, DataType, DecimalType
from hive_kernel.planner.logical.nodes import (
    FILE_NAME,
    Aggregate,
    AggregateCall,
    Filter,
    Generate,
    Join,
    Limit,
    MultiInsert,
    Plan,
    Project,
    Scan,
    Sink,
    Sort,
    SortKey,
    Union,
    Values,
    Window,
    WindowCall,
    field_for,
    keys_of_set,
)
from hive_kernel.planner.logical.rules.predicate_pushdown import join_conditions
from hive_kernel.sql.tree import JoinKind
from hive_kernel.storage.formats.base import BLOCK_OFFSET

_OPERATORS = {
    **{name: name.upper() for name in ("and", "or", "not", "in", "like", "upper", "lower", "array", "map")},
    "isnull": "IS NULL",
    "isnotnull": "IS NOT NULL",
    "<=>": "IS NOT DISTINCT FROM",
    "%": "MOD",
    "negative": "-",
    "when": "CASE",
    "if": "CASE",
}
_TYPES: Mapping[DataType, str] = {INT: "INTEGER", STRING: "VARCHAR(2147483647)"}
_TESTING_JOINS = {JoinKind.SEMI: "HiveSemiJoin", JoinKind.ANTI: "HiveAntiJoin", JoinKind.MARK: "HiveSemiJoin"}
_VIRTUAL_COLUMNS = (BLOCK_OFFSET, FILE_NAME, "row__id")

# A relation's columns in order. A scan has None for those that the query does not use.
Row = Sequence[Field | None]


class _Relation(NamedTuple):
    lines: list[str]
    row: Row


def calcite_lines(plan: Plan) -> list[str]:
    return ["CBO PLAN:", *_relation(plan.source if isinstance(plan, MultiInsert) else plan).lines]


def _node(name: str, terms: Iterable[tuple[str, object]], inputs: Sequence[_Relation], row: Row) -> _Relation:
    line = f"{name}({', '.join(f'{label}=[{value}]' for label, value in terms)})"
    return _Relation([line, *(f"  {each}" for source in inputs for each in source.lines)], row)


def _relation(node: Plan) -> _Relation:
    match node:
        case Scan():
            return _scan(node)
        case Values():
            table = "_dummy_table" if not node.columns else "values__tmp__table"
            terms = ("table", f"[_dummy_database, {table}]"), ("table:alias", table)
            return _node("HiveTableScan", terms, [], node.fields)
        case Filter():
            source = _relation(node.input)
            return _node("HiveFilter", [("condition", _format(node.predicate, source.row))], [source], source.row)
        case Project():
            return _project(node.input, node.outputs)
        case Sink():
            return _result(node)
        case Join():
            return _join(node)
        case Aggregate():
            return _aggregate(node)
        case Window():
            return _project(node, {field: field for field in node.fields})
        case Generate():
            return _table_function(node)
        case Sort() | Limit():
            return _sort_limit(node)
    assert isinstance(node, Union)
    return _node("HiveUnion", [("all", "true")], list(map(_relation, node.branches)), node.fields)


def _scan(node: Scan) -> _Relation:
    table, by_name = node.table, {field.name: field for field in node.fields}
    names = [*(column.name for column in (*table.columns, *table.partition_columns)), *_VIRTUAL_COLUMNS]
    terms = ("table", f"[{table.database}, {table.name}]"), ("table:alias", node.alias)
    return _node("HiveTableScan", terms, [], list(map(by_name.get, names)))


def _result(sink: Sink) -> _Relation:
    """Calcite has no node for it. Its names go on the last projection, which is added if the columns need one."""
    top = sink.input
    outputs = top.outputs if isinstance(top, Project) else {field: field for field in top.fields}
    if not isinstance(top, Project) and (source := _relation(top)).row == sink.columns:
        return source
    named = {Field(name, field.type): outputs[field] for name, field in zip(sink.names, sink.columns, strict=True)}
    return _project(top.input if isinstance(top, Project) else top, named)


def _project(source: Plan, outputs: Mapping[Field, Expr]) -> _Relation:
    """A window is no node in Calcite, but an OVER in the projection above it."""
    window = source if isinstance(source, Window) else None
    below = _relation(window.input if window else source)
    overs = {field: _over(call, window, below.row) for field, call in window.calls.items()} if window else {}
    terms = [(field.name, _format(value, below.row, overs)) for field, value in outputs.items()]
    return _node("HiveProject", terms, [below], tuple(outputs))


def _narrowed(node: Plan) -> _Relation:
    """With only the columns that the query uses, as an input of a join."""
    source = _relation(node)
    return source if None not in source.row else _project(node, {field: field for field in node.fields})


def _join(node: Join) -> _Relation:
    left, right = sides = list(map(_narrowed, node.inputs))
    condition = "condition", _format(all_of(join_conditions(node)), row := (*left.row, *right.row))
    if node.only_tests:
        given = (*left.row, *filter(None, [node.mark]))
        return _node(_TESTING_JOINS[node.kind], [condition, ("joinType", node.kind)], sides, given)
    kind = JoinKind.LEFT if node.kind is JoinKind.SINGLE else node.kind
    return _node(
        "HiveJoin", [condition, ("joinType", kind), ("algorithm", "none"), ("cost", "not available")], sides, row
    )


def _aggregate(node: Aggregate) -> _Relation:
    """Its keys and arguments must be columns, so a projection computes any that are not."""
    inputs = {each: field_for(each, f"$f{at}") for at, each in enumerate(dict.fromkeys(node.expressions()))}
    is_plain = all(field is each for each, field in inputs.items())
    source = (
        _relation(node.input) if is_plain else _project(node.input, {field: each for each, field in inputs.items()})
    )
    places = {field: source.row.index(inputs[key]) for field, key in node.keys.items()}

    def group(keys: Iterable[Field]) -> str:
        return f"{{{', '.join(map(str, sorted(map(places.__getitem__, keys))))}}}"

    terms = [("group", group(node.keys))]
    if node.grouping_sets:
        terms.append(("groups", f"[{', '.join(group(keys_of_set(node.keys, each)) for each in node.grouping_sets)}]"))
    for at, call in enumerate(node.calls.values()):
        terms.append(
            (f"agg#{at}", _call(call._replace(arguments=tuple(map(inputs.__getitem__, call.arguments))), source.row))
        )
    row = (*sorted(places, key=places.__getitem__), *node.calls, *filter(None, [node.grouping_id]))
    return _node("HiveAggregate", terms, [source], row)


def _table_function(node: Generate) -> _Relation:
    source = _relation(node.input)
    invocation = f"{node.function.name}({_list(node.arguments, source.row)})"
    if node.lateral:
        invocation = f"LATERAL({', '.join([invocation, *(f'${at}' for at in range(len(source.row)))])})"
    row = (*source.row, *node.outputs) if node.lateral else node.outputs
    return _node("HiveTableFunctionScan", [("invocation", invocation)], [source], row)


def _sort_limit(node: Sort | Limit) -> _Relation:
    """The shuffle that a write or a GROUP BY has anyway is not the optimizer's concern."""
    if isinstance(node, Sort) and (node.implied or node.buckets):
        return _relation(node.input)
    sort = node if isinstance(node, Sort) else node.input
    if isinstance(sort, Sort) and not sort.is_total and sort is node:
        source = _relation(sort.input)
        keys = ", ".join(
            _format(key.expression, source.row).lstrip("$") + " DESC" * key.descending for key in sort.sort_by
        )
        hashed = _list(sort.distribute_by, source.row).replace("$", "")
        terms = ("distribution", f"hash[{hashed}]" if hashed else "any"), ("collation", f"[{keys}]")
        return _node("HiveSortExchange", terms, [source], source.row)
    order = sort.sort_by if isinstance(sort, Sort) and sort.is_total else ()
    source = _narrowed(sort.inputs[0] if order else sort)
    found: list[tuple[str, object]] = [
        (f"sort{at}", _format(key.expression, source.row)) for at, key in enumerate(order)
    ]
    found += [(f"dir{at}", "DESC" if key.descending else "ASC") for at, key in enumerate(order)]
    if isinstance(node, Limit):
        found += [("offset", node.offset)] * bool(node.offset) + [("fetch", node.count)]
    return _node("HiveSortLimit", found, [source], source.row)


def _call(call: AggregateCall | WindowCall, row: Row) -> str:
    return f"{call.function.name}({'DISTINCT ' * call.distinct}{_list(call.arguments, row)})"


def _over(call: WindowCall, window: Window, row: Row) -> str:
    unit, start, end = call.frame
    order = f" ORDER BY {', '.join(_sort_key(key, row) for key in window.order_by)}" if window.order_by else ""
    frame = f"{unit.upper()} BETWEEN {_boundary(start, 'PRECEDING')} AND {_boundary(end, 'FOLLOWING')}"
    return f"{_call(call, row)} OVER (PARTITION BY {_list(window.partition_by, row) or 0}{order} {frame})"


def _sort_key(key: SortKey, row: Row) -> str:
    nulls_first = not key.descending if key.nulls_first is None else key.nulls_first
    return f"{_format(key.expression, row)}{' DESC' * key.descending} NULLS {'FIRST' if nulls_first else 'LAST'}"


def _boundary(offset: int | None, unbounded_side: str) -> str:
    if not offset:
        return f"UNBOUNDED {unbounded_side}" if offset is None else "CURRENT ROW"
    return f"{abs(offset)} {'PRECEDING' if offset < 0 else 'FOLLOWING'}"


def _list(expressions: Iterable[Expr], row: Row) -> str:
    return ", ".join(_format(each, row) for each in expressions)


def _format(expression: Expr, row: Row, overs: Mapping[Field, str] | None = None) -> str:
    operands = [_format(operand, row, overs) for operand in expression.operands]
    match expression:
        case Field():
            return overs[expression] if overs and expression in overs else f"${row.index(expression)}"
        case Literal():
            return _literal(expression)
        case Member():
            return f"{operands[0]}.{expression.name}"
        case Call() if expression.function.name == "between":
            return f"BETWEEN(false, {', '.join(operands)})"
        case Call():
            return f"{_OPERATORS.get(expression.function.name, expression.function.name)}({', '.join(operands)})"
    assert isinstance(expression, Cast)
    return operands[0] if expression.type == INSTANT else f"CAST({operands[0]}):{_type(expression.type)}"


def _literal(literal: Literal) -> str:
    if (text := printed(literal.column).value) is None:
        return "null"
    if literal.type.is_text:
        return "_UTF-16LE'{}'".format(text.replace("'", "''").replace("\n", "\\n"))
    is_typed = isinstance(literal.type, DecimalType) or literal.type.is_temporal
    return f"{text}:{_type(literal.type)}" if is_typed else str(text)


def _type(type_: DataType) -> str:
    return _TYPES.get(type_) or str(type_).upper().replace(",", ", ")
