"""The `udf`, `udaf` and `udtf` decorators, which make a Hive function of a Python function or class."""

from __future__ import annotations

import collections.abc
import dataclasses
import datetime
import decimal
import inspect
import types
import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter
from typing import Any, Literal, TypeVar, overload

from hive_kernel.compute.casts import can_cast
from hive_kernel.compute.functions.coercion import converts_implicitly
from hive_kernel.compute.functions.python.calling import UserCode
from hive_kernel.compute.functions.registry import AggregateFunction, Function, Kernel, ScalarFunction, TableFunction
from hive_kernel.compute.functions.scope import FunctionScope
from hive_kernel.compute.functions.signatures import CallSite, Signature, Typing
from hive_kernel.core import datatypes
from hive_kernel.core.datatypes import DATE, STRING, ArrayType, DataType, DecimalType, MapType, StructType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.wording import counted
from hive_kernel.sql import parse_type_name

_SIMPLE_TYPES: dict[Any, DataType] = {
    str: datatypes.STRING,
    int: datatypes.BIGINT,
    float: datatypes.DOUBLE,
    bool: datatypes.BOOLEAN,
    bytes: datatypes.BINARY,
    decimal.Decimal: DecimalType(38, 18),
    datetime.date: datatypes.DATE,
    datetime.datetime: datatypes.TIMESTAMP,
}
_SEQUENCES = (list, collections.abc.Sequence, collections.abc.Iterable)
_MAPPINGS = (dict, collections.abc.Mapping)

# A Hive type's name, such as "array<string>", or a Python annotation, such as list[str].
_TypeSpec = Any

Kind = Literal["udf", "udaf", "udtf"]

Body = TypeVar("Body", bound=Callable[..., Any])

_ATTRIBUTE = "__hive_declaration__"


@dataclass(frozen=True)
class Declaration:
    """What a decorator says of a function. Annotations fill in whatever it leaves out."""

    kind: Kind
    takes: Sequence[_TypeSpec] | None = None
    returns: _TypeSpec = None
    deterministic: bool = True

    @staticmethod
    def inferred(body: Callable[..., Any]) -> Declaration:
        if hasattr(body, "iterate"):
            return Declaration("udaf")
        return Declaration("udtf" if inspect.isgeneratorfunction(body) else "udf")


def python_function(name: str, body: Callable[..., Any], declaration: Declaration) -> Function:
    is_class = isinstance(body, type)
    if is_class and not (declaration.kind == "udaf" and hasattr(body, "iterate") and hasattr(body, "terminate")):
        hint = "A UDF is a function, and a UDTF a function that yields."
        raise HiveError(f"The class {body.__name__} needs the methods iterate and terminate", hint=hint)
    taking, giving = (body.iterate, body.terminate) if is_class else (body, body)  # type: ignore[attr-defined]
    parameters = _positional_parameters(taking)[is_class:]
    annotated = _annotations_of(taking)
    annotations = [annotated.get(parameter.name, Any) for parameter in parameters]
    if declaration.kind == "udaf" and not is_class:
        annotations = list(map(_item_of, annotations))
    if declaration.takes is not None and len(declaration.takes) != len(parameters):
        raise HiveError(
            f"{name} has {counted(len(parameters), 'parameter')}, but takes= lists {len(declaration.takes)}"
        )
    takes = [_parameter_type(spec) for spec in declaration.takes or annotations]
    nullable = [item in (Any, object) or _without_none(item) is not item for item in annotations]
    code = UserCode(name, body, lambda position: nullable[min(position, len(nullable) - 1)])
    shared: dict[str, Any] = {
        "name": name,
        "typing": _typing(parameters, takes, _result_type(declaration, _annotations_of(giving).get("return"))),
        "family": "python",
        "usage": f"{name}({', '.join(parameter.name for parameter in parameters)})",
        "description": inspect.cleandoc(body.__doc__ or ""),
    }
    if declaration.kind == "udaf":
        return AggregateFunction(kernel=Kernel(code.each_group), **shared)
    if declaration.kind == "udtf":
        return TableFunction(kernel=Kernel(code.rows_of_each_row), **shared)
    kernel = Kernel(code.each_distinct_row if declaration.deterministic else code.each_row)
    return ScalarFunction(kernel=kernel, deterministic=declaration.deterministic, **shared)


@dataclass(frozen=True)
class Decorator:
    """Used bare or with arguments. It gives the function back, still callable from Python."""

    kind: Kind
    # A session's decorators also create the temporary function.
    scope: FunctionScope | None = None

    @overload
    def __call__(self, body: Body, /) -> Body: ...

    @overload
    def __call__(
        self,
        /,
        *,
        name: str | None = None,
        takes: Sequence[_TypeSpec] | None = None,
        returns: _TypeSpec = None,
        deterministic: bool = True,
    ) -> Callable[[Body], Body]: ...

    def __call__(
        self,
        body: Body | None = None,
        /,
        *,
        name: str | None = None,
        takes: Sequence[_TypeSpec] | None = None,
        returns: _TypeSpec = None,
        deterministic: bool = True,
    ) -> Body | Callable[[Body], Body]:
        declaration = Declaration(self.kind, takes, returns, deterministic)

        def decorate(body: Body) -> Body:
            if not callable(body):
                raise TypeError(f"{self.kind} takes its options by keyword: @{self.kind}(returns='int')")
            function = python_function((name or body.__name__).lower(), body, declaration)
            if self.scope is not None and "." in function.name:
                self.scope.stand_ins[function.name] = function
            elif self.scope is not None:
                self.scope.temporary[function.name] = function
            if hasattr(body, "__dict__") and not inspect.ismethod(body):
                setattr(body, _ATTRIBUTE, declaration)
            return body

        return decorate if body is None else decorate(body)


def declaration_of(body: Callable[..., Any]) -> Declaration:
    return getattr(body, _ATTRIBUTE, None) or Declaration.inferred(body)


udf = Decorator("udf")
udaf = Decorator("udaf")
udtf = Decorator("udtf")


def _positional_parameters(body: Callable[..., Any]) -> list[Parameter]:
    try:
        parameters = inspect.signature(body).parameters.values()
    except ValueError:
        raise HiveError(f"{body!r} does not say what it takes", hint="Wrap it in a def of your own.") from None
    return [item for item in parameters if item.kind not in (item.KEYWORD_ONLY, item.VAR_KEYWORD)]


def _result_type(declaration: Declaration, annotation: Any) -> DataType:
    spec = declaration.returns
    if spec is None:
        spec = _item_of(annotation) if declaration.kind == "udtf" else annotation
    returns = STRING if spec in (None, Any) else hive_type(spec)
    if declaration.kind == "udtf" and not isinstance(returns, StructType):
        return StructType(("col",), (returns,))
    return returns


def _typing(parameters: Sequence[Parameter], takes: Sequence[DataType | None], returns: DataType) -> Typing:
    named = [parameter for parameter in parameters if parameter.kind is not Parameter.VAR_POSITIONAL]
    least = sum(parameter.default is Parameter.empty for parameter in named)

    def resolve(call: CallSite) -> Signature:
        call.require_count(least, len(named) if len(named) == len(parameters) else None)
        wanted = [takes[min(position, len(takes) - 1)] or given for position, given in enumerate(call.types)]
        for position, (given, target) in enumerate(zip(call.types, wanted, strict=True)):
            if not _serves_as(given, target):
                raise call.wrong_type(position, str(target))
        return Signature(wanted, returns)

    return resolve


def _serves_as(given: DataType, target: DataType) -> bool:
    if target == STRING or not target.is_primitive or ((given.is_text or given == DATE) and target.is_temporal):
        return can_cast(given, target)
    return converts_implicitly(given, target)


def _annotations_of(body: Callable[..., Any]) -> dict[str, Any]:
    try:
        return typing.get_type_hints(body)
    except (NameError, SyntaxError, TypeError) as error:
        hint = "An annotation is a Python type. Hive's own type names go in the decorator: returns='int'."
        raise HiveError(f"The annotations of {body.__name__} cannot be read: {error}", hint=hint) from None


def _without_none(annotation: Any) -> Any:
    """`X` for `X | None`."""
    if typing.get_origin(annotation) not in (typing.Union, types.UnionType):
        return annotation
    members = [member for member in typing.get_args(annotation) if member is not type(None)]
    return members[0] if len(members) == 1 else annotation


def _item_of(annotation: Any) -> Any:
    """`X` for `list[X]` or `Iterator[X]`; Any where it does not say."""
    return next(iter(typing.get_args(_without_none(annotation))), Any)


def _parameter_type(spec: _TypeSpec) -> DataType | None:
    """None where any type will do."""
    return None if _without_none(spec) in (Any, object, list, dict) else hive_type(spec)


def hive_type(spec: _TypeSpec) -> DataType:
    if isinstance(spec, str):
        return parse_type_name(spec)
    annotation = _without_none(spec)
    origin, members = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation in _SIMPLE_TYPES:
        return _SIMPLE_TYPES[annotation]
    if origin in _SEQUENCES and members:
        return ArrayType(hive_type(members[0]))
    if origin in _MAPPINGS and members:
        return MapType(hive_type(members[0]), hive_type(members[1]))
    if origin is tuple and members and ... not in members:
        names = tuple(f"col{position}" for position in range(1, len(members) + 1))
        return StructType(names, tuple(map(hive_type, members)))
    if _has_fields(annotation):
        fields = _annotations_of(annotation)
        return StructType(tuple(map(str.lower, fields)), tuple(map(hive_type, fields.values())))
    raise HiveError(
        f"No Hive type stands for the annotation {inspect.formatannotation(annotation)}",
        hint="Use str, int, float, bool, Decimal, date, list[X], dict[K, V] or a NamedTuple.",
    )


def _has_fields(annotation: Any) -> bool:
    is_named_tuple = hasattr(annotation, "_fields") and bool(annotation.__annotations__)
    return is_named_tuple or dataclasses.is_dataclass(annotation) or typing.is_typeddict(annotation)
