"""The SELECT list: what `*` stands for, and what each column is called."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.planner.logical.binding.expressions import Clause
from hive_kernel.planner.logical.binding.scope import Entry
from hive_kernel.sql import tree

_PLAIN_NAME = re.compile(r"\w+")


class Selected(NamedTuple):
    table: str | None
    name: str
    expression: Expr
    is_qualified: bool = False


def bind_select_list(select: tree.Select, clause: Clause, *, reads_a_table: bool) -> list[Selected]:
    selected: list[Selected] = []
    window_calls: dict[int, Field] = {}  # those without an alias, by their place in `selected`
    # Hive numbers unnamed columns by their place in its own tree, where a hint comes first.
    for place, (node, aliases) in enumerate(select.items, 1 if select.hints else 0):
        if (entries := _matching_columns(node, clause)) is not None:
            selected.extend(_columns(entries, node, clause))
            continue
        if len(aliases) > 1:
            raise HiveError("AS clause has an invalid number of aliases", span=node.span)
        expression = clause.bind(node)
        if aliases:
            is_kept = not (reads_a_table and _looks_generated(aliases[0], clause))
            inherited = None if is_kept else _source_column(node, clause, selected)
            selected.append(Selected(None, inherited or aliases[0], expression))
        elif isinstance(node, tree.Name | tree.Dot):
            entry = clause.entry_of(node)
            selected.append(Selected(entry.table if entry else None, node.name, expression, isinstance(node, tree.Dot)))
        else:
            is_window_call = isinstance(node, tree.Call) and node.over and not select.distinct
            if is_window_call and isinstance(expression, Field) and expression not in window_calls.values():
                window_calls[len(selected)] = expression
            inherited = _source_column(node, clause, selected) if reads_a_table else None
            selected.append(
                Selected(None, inherited or _generated_name(node, place, clause.binder.context.settings), expression)
            )
    for position, field in window_calls.items():
        if clause.windows is not None and clause.windows.computes_last(field):
            selected[position] = Selected(None, field.name, field)
    return selected


def _matching_columns(node: tree.Expression, clause: Clause) -> list[Entry] | None:
    """The columns that a `*` stands for, or a quoted regular expression where the settings allow one."""
    if isinstance(node, tree.Star):
        return clause.expand(node)
    if not isinstance(node, tree.Name | tree.Dot) or _PLAIN_NAME.fullmatch(node.name):
        return None
    if (clause.binder.context.settings.get("hive.support.quoted.identifiers") or "").lower() != "none":
        return None
    table = node.base.name if isinstance(node, tree.Dot) and isinstance(node.base, tree.Name) else None
    try:
        pattern = re.compile(node.name, re.IGNORECASE)
    except re.error as error:
        raise HiveError(f"Invalid column reference '{node.name}': {error}", code=10002, span=node.span) from None
    if not (entries := [entry for entry in clause.scope.starred(table) if pattern.fullmatch(entry.name)]):
        raise HiveError(f"Invalid column reference '{node.name}'", code=10002, span=node.span)
    clause.binder.record_names(node.span, *((entry.table, entry.name) for entry in entries))
    return entries


def _columns(entries: Sequence[Entry], node: tree.Expression, clause: Clause) -> Iterator[Selected]:
    for table, name, field, *_ in entries:
        yield Selected(table, name, clause.grouping.regroup(field, node) if clause.grouping else field, True)


def _looks_generated(name: str, clause: Clause) -> bool:
    """Hive goes by the prefix alone, and so drops an alias such as `_count` too. That is not copied."""
    label = clause.binder.context.settings.get("hive.autogen.columnalias.prefix.label") or ""
    return name.startswith(label) and name[len(label) :].isdigit()


def _source_column(node: tree.Expression, clause: Clause, earlier: Sequence[Selected]) -> str | None:
    """In place of a name such as `_c1`, a table's column or a cast of it keeps its own, if no earlier item has it."""
    entry = clause.entry_of(node.operand if isinstance(node, tree.Cast) else node)
    return entry.name if entry and all(item.name != entry.name for item in earlier) else None


def _generated_name(node: tree.Expression, place: int, settings: Settings) -> str:
    if isinstance(node, tree.Call) and settings.flag("hive.autogen.columnalias.prefix.includefuncname"):
        words = [part.name if isinstance(part, tree.Call | tree.Name | tree.Dot) else "" for part in node.walk()]
        if node.name.isidentifier():
            return f"{'_'.join(filter(str.isidentifier, words))[:20]}_{place}"
    label = settings.get("hive.autogen.columnalias.prefix.label")
    return f"{label}{place}"
