"""Immutable, typed expressions. Two that compute the same thing the same way are equal."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from enum import Enum, auto

from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.functions.registry import ScalarFunction
from hive_kernel.core.datatypes import DataType

COMPARISONS = frozenset(["=", "<=>", "<>", "<", "<=", ">", ">="])
# The comparison that means the same with its operands swapped.
MIRRORED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_CHEAP_FUNCTIONS = COMPARISONS | {"between", "in", "isnull", "isnotnull", "not", "and", "or"}
_MAX_COMPACT_LITERAL_LENGTH = 1000
_field_ids = itertools.count()


class Expr:
    """An expression node. Properties that are often needed are computed once, when it is built."""

    __slots__ = (
        "_hash",
        "_identity",
        "is_cheap",
        "is_compact",
        "is_deterministic",
        "operands",
        "references",
        "size",
        "type",
    )

    def __init__(self, type_: DataType, tag: Hashable, operands: Sequence[Expr] = ()) -> None:
        self.type = type_
        self.operands = tuple(operands)
        self._identity = (tag, type_, self.operands)
        self._hash = hash((tag, self.operands))
        self.is_deterministic = self.is_cheap = True
        self.is_compact = True  # Its results are not much larger than its input columns.
        # The nodes that a walk visits. Shared operands can make it double at each level.
        self.size = 1
        references: set[Field] = set()
        for operand in operands:
            references |= operand.references
            self.is_deterministic &= operand.is_deterministic
            self.is_cheap &= operand.is_cheap
            self.is_compact &= operand.is_compact
            self.size += operand.size
        self.references: frozenset[Field] = frozenset(references)

    def with_operands(self, operands: Sequence[Expr]) -> Expr:
        return self

    def walk(self) -> Iterator[Expr]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def rewrite(self, replacement_for: Callable[[Expr], Expr | None]) -> Expr:
        """A copy with the outermost nodes that have a replacement replaced."""
        if (replacement := replacement_for(self)) is not None:
            return replacement
        operands = [operand.rewrite(replacement_for) for operand in self.operands]
        unchanged = all(new is old for new, old in zip(operands, self.operands, strict=True))
        return self if unchanged else self.with_operands(operands)

    def substitute(self, replacements: Mapping[Field, Expr]) -> Expr:
        return self.rewrite(lambda node: replacements.get(node) if isinstance(node, Field) else None)

    def is_call(self, *names: str) -> bool:
        return isinstance(self, Call) and self.function.name in names

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._hash == other._hash and self._identity == other._identity


class Field(Expr):
    """A column that a plan node gives. Its `label`, such as `pay#12`, names it in frames; names need not differ."""

    __slots__ = ("label", "name", "number")

    def __init__(self, name: str, type_: DataType) -> None:
        self.number, self.name, self.type, self.operands = next(_field_ids), name, type_, ()
        self.label = f"{name}#{self.number}"
        self.is_deterministic, self.is_cheap, self.is_compact, self.size = True, True, True, 1

    @property
    def references(self) -> frozenset[Field]:  # type: ignore[override]
        """Not stored, since that reference cycle would keep a field alive until garbage collection."""
        return frozenset([self])

    def substitute(self, replacements: Mapping[Field, Expr]) -> Expr:
        return replacements.get(self, self)

    # A field equals only itself, and Python's built-in methods check that much faster.
    __hash__, __eq__ = object.__hash__, object.__eq__

    def __repr__(self) -> str:
        return self.name


class Origin(Enum):
    """How a literal came about, which decides what Hive knows of it while it types a call."""

    WRITTEN = auto()
    FOLDED = auto()
    EXTRACTED = auto()  # folded from `a[i]` or `a.field`, which Hive never takes for a constant


class Literal(Expr):
    __slots__ = ("column", "folded_from", "origin")

    def __init__(self, column: Column, origin: Origin = Origin.WRITTEN, folded_from: Expr | None = None) -> None:
        self.column = Constant(column)
        self.origin = origin
        self.folded_from = folded_from
        super().__init__(column.type, text := repr(self.column.value))
        self.is_compact = len(text) <= _MAX_COMPACT_LITERAL_LENGTH

    @staticmethod
    def of(type_: DataType, value: object) -> Literal:
        return Literal(Column.of(type_, [value]))

    def __repr__(self) -> str:
        return repr(self.column.value)


class Call(Expr):
    """A scalar function, whose arguments already have the types that it takes."""

    __slots__ = ("function",)

    def __init__(self, function: ScalarFunction, arguments: Sequence[Expr], returns: DataType) -> None:
        super().__init__(returns, function, arguments)
        self.function = function
        self.is_deterministic &= function.deterministic
        self.is_cheap &= function.name in _CHEAP_FUNCTIONS
        self.is_compact &= not function.grows

    def with_operands(self, operands: Sequence[Expr]) -> Expr:
        return Call(self.function, operands, self.type)

    def __repr__(self) -> str:
        return f"{self.function.name}({', '.join(map(repr, self.operands))})"


class Cast(Expr):
    """A conversion. With `guards_digits`, it makes a DOUBLE only to compare exact values, and reports lost digits."""

    __slots__ = ("guards_digits",)

    def __init__(self, operand: Expr, target: DataType, *, guards_digits: bool = False) -> None:
        super().__init__(target, ("cast", guards_digits), [operand])
        self.guards_digits = guards_digits
        self.is_cheap &= operand.type.is_numeric and target.is_numeric

    def with_operands(self, operands: Sequence[Expr]) -> Expr:
        return Cast(operands[0], self.type, guards_digits=self.guards_digits)

    def __repr__(self) -> str:
        return f"cast({self.operands[0]!r} as {self.type})"


class Member(Expr):
    """One field of a struct, or that field of each struct in an array."""

    __slots__ = ("name", "position")

    def __init__(self, operand: Expr, name: str, position: int, type_: DataType) -> None:
        super().__init__(type_, ("member", position), [operand])
        self.name = name
        self.position = position

    def with_operands(self, operands: Sequence[Expr]) -> Expr:
        return Member(operands[0], self.name, self.position, self.type)

    def __repr__(self) -> str:
        return f"{self.operands[0]!r}.{self.name}"
