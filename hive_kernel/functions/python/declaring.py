"""Making a Hive function of a Python function or class."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter
from typing import Any, Literal

from hive_kernel.columns.casts import can_cast
from hive_kernel.datatypes import DATE, STRING, DataType, StructType
from hive_kernel.errors import HiveError
from hive_kernel.functions.coercion import converts_implicitly
from hive_kernel.functions.kinds import AggregateFunction, Function, Kernel, ScalarFunction, TableFunction
from hive_kernel.functions.python.annotations import (
    TypeSpelling,
    annotations_of,
    hive_type,
    item_of,
    parameter_type,
    without_none,
)
from hive_kernel.functions.python.calling import UserCode
from hive_kernel.functions.signatures import CallSite, Signature, Typing
from hive_kernel.wording import counted

Kind = Literal["udf", "udaf", "udtf"]


@dataclass(frozen=True)
class Declaration:
    """What a decorator says of a function. Annotations fill in whatever it leaves out."""

    kind: Kind
    takes: Sequence[TypeSpelling] | None = None
    returns: TypeSpelling = None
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
    annotated = annotations_of(taking)
    annotations = [annotated.get(parameter.name, Any) for parameter in parameters]
    if declaration.kind == "udaf" and not is_class:
        annotations = list(map(item_of, annotations))
    if declaration.takes is not None and len(declaration.takes) != len(parameters):
        raise HiveError(
            f"{name} has {counted(len(parameters), 'parameter')}, but takes= lists {len(declaration.takes)}"
        )
    takes = [parameter_type(spelling) for spelling in declaration.takes or annotations]
    nullable = [item in (Any, object) or without_none(item) is not item for item in annotations]
    code = UserCode(name, body, lambda position: nullable[min(position, len(nullable) - 1)])
    shared: dict[str, Any] = {
        "name": name,
        "typing": _typing(parameters, takes, _result_type(declaration, annotations_of(giving).get("return"))),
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


def _positional_parameters(body: Callable[..., Any]) -> list[Parameter]:
    try:
        parameters = inspect.signature(body).parameters.values()
    except ValueError:
        raise HiveError(f"{body!r} does not say what it takes", hint="Wrap it in a def of your own.") from None
    return [item for item in parameters if item.kind not in (item.KEYWORD_ONLY, item.VAR_KEYWORD)]


def _result_type(declaration: Declaration, annotation: Any) -> DataType:
    spelling = declaration.returns
    if spelling is None:
        spelling = item_of(annotation) if declaration.kind == "udtf" else annotation
    returns = STRING if spelling in (None, Any) else hive_type(spelling)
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
