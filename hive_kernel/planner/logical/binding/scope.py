"""The columns that a clause can name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from hive_kernel.compute.expressions.nodes import Field, Literal, Origin
from hive_kernel.core.errors import HiveError, Span
from hive_kernel.planner.logical.nodes import Plan, Project
from hive_kernel.sql.quoting import backticked_if_needed


class Visibility(Enum):
    PLAIN = auto()
    VIRTUAL = auto()  # no `*` includes it
    QUALIFIED = auto()  # a side's copy of a USING column, which needs its table's name


class Entry(NamedTuple):
    table: str | None
    name: str
    field: Field
    visibility: Visibility = Visibility.PLAIN
    is_partition_column: bool = False  # which the `*` of `hash(*)` leaves out
    is_listed: bool = False  # by a SELECT with no `*`, whose names must be distinct if it is a subquery
    is_ambiguous: bool = False
    is_qualified: bool = False  # selected with its table's name, or by a `*`

    @property
    def reference(self) -> str:
        """How a statement names it, with its table."""
        return ".".join(backticked_if_needed(part) for part in (self.table, self.name) if part)


class Scope:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = tuple(entries)
        self.tables = {entry.table for entry in self.entries if entry.table}
        self._by_name: dict[str, list[Entry]] = {}
        for entry in self.entries:
            self._by_name.setdefault(entry.name, []).append(entry)

    def find(self, table: str | None, name: str, span: Span | None = None, code: int | None = None) -> Entry | None:
        """The column, if there is one. `span` and `code` go into the error where there are several."""
        if not (named := self._by_name.get(name)):
            return None
        if len(named) == 1 and not (only := named[0]).is_ambiguous and only.visibility is Visibility.PLAIN:
            return only if table in (None, only.table) else None
        if duplicate := next((entry for entry in named if entry.is_ambiguous and table in (None, entry.table)), None):
            hint = f"{duplicate.table} has two columns of that name. Give one an alias."
            raise HiveError(f"Ambiguous column reference {name} in {duplicate.table}", code=10007, span=span, hint=hint)
        if table is not None:
            return next((entry for entry in named if entry.table == table), None)
        found = [entry for entry in named if entry.visibility is not Visibility.QUALIFIED]
        if len({entry.field for entry in found}) > 1:
            choices = " or ".join(entry.reference for entry in found if entry.table)
            hint = f"Say which: {choices}." if choices else "Give the columns different aliases."
            raise HiveError(f"Column {name} Found in more than One Tables/Subqueries", code=code, span=span, hint=hint)
        return found[0] if found else None

    def starred(self, table: str | None = None) -> list[Entry]:
        """What `*` or `table.*` stands for."""
        if table is None:
            return [entry for entry in self.entries if entry.visibility is Visibility.PLAIN]
        own = (entry for entry in self.entries if entry.table == table)
        return [entry for entry in own if entry.visibility is not Visibility.VIRTUAL]

    def beside(self, other: Scope, span: Span | None = None) -> Scope:
        """The scope of a join."""
        if shared := self.tables & other.tables:
            hint = "Give each table an alias of its own: FROM t a JOIN t b."
            raise HiveError(f"Ambiguous table alias '{min(shared)}'", code=10008, span=span, hint=hint)
        return Scope(self.entries + other.entries)

    def with_lateral_view(self, added: Iterable[Entry]) -> Scope:
        """A view may reuse an alias. Its columns then join that table's, in place of any of their names."""
        tables: dict[str | None, dict[str, Entry]] = {}
        for entry in (*self.entries, *added):
            tables.setdefault(entry.table, {})[entry.name] = entry
        return Scope(entry for columns in tables.values() for entry in columns.values())


class Relation(NamedTuple):
    """A plan and the names of its columns."""

    plan: Plan
    scope: Scope

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.scope.entries)

    @property
    def qualified_names(self) -> tuple[str, ...]:
        entries = self.scope.entries
        return tuple(f"{each.table}.{each.name}" if each.table and each.is_qualified else each.name for each in entries)

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(entry.field for entry in self.scope.entries)

    def aliased(self, alias: str, names: Sequence[str] | None = None) -> Relation:
        """A query's columns as a table's. As in Hive, a name's second use becomes `_colN`."""
        entries: dict[str, Entry] = {}
        for position, (name, field) in enumerate(zip(names or self.names, self.fields, strict=True)):
            if name in entries:
                entries[name] = entries[name]._replace(is_ambiguous=self.scope.entries[position].is_listed)
                name = f"_col{position}"
            entries[name] = Entry(alias, name, field)
        return Relation(self.plan, Scope(entries.values()))


def constants_of(plan: Plan) -> dict[Field, Literal]:
    """The columns of a subquery that Hive takes for literals. It loses track of them in a join, a LIMIT or a `*`."""
    return {
        field: Literal(value.column)
        for field, value in (plan.outputs.items() if isinstance(plan, Project) else ())
        if isinstance(value, Literal) and value.origin is not Origin.EXTRACTED and value.type.is_primitive
    }
