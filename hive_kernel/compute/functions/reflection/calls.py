"""`reflect`, `java_method` and `reflect2`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from hive_kernel.compute.casts import cast
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.mapping import per_option_of_many
from hive_kernel.compute.functions.java_values import to_strings
from hive_kernel.compute.functions.reflection.methods import CLASSES, INSTANCE_METHODS, Method, find
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import PLAIN_STRING, PRIMITIVE, CallSite, Signature, takes
from hive_kernel.compute.java.times.moments import Moments
from hive_kernel.compute.java.times.rules import calendar_of, timestamp_zone
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DOUBLE, FLOAT, INT, SMALLINT, STRING, TINYINT, DataType
from hive_kernel.core.errors import ExecutionError, HiveError, did_you_mean

_NUMBER_CONVERSIONS = {
    "byteValue": TINYINT,
    "shortValue": SMALLINT,
    "intValue": INT,
    "longValue": BIGINT,
    "floatValue": FLOAT,
    "doubleValue": DOUBLE,
}
_PYTHON_WAY = "No Java runs here. Write it in Python and declare it with CREATE TEMPORARY FUNCTION."

# A method of whole columns: its result's type, and the function that computes it from the context and the arguments.
Bound = tuple[DataType, Callable[..., Column]]


@scalar(
    "reflect java_method",
    takes(PLAIN_STRING, PLAIN_STRING, PRIMITIVE, least=2, variadic=True),
    deterministic=False,
    grows=True,
    example=("reflect('java.lang.Integer', 'toHexString', 255)", "ff"),
)
def reflect(class_name: Column, method_name: Column, *arguments: Column, context: Context) -> Column:
    """The result of a static Java method, as a string.

    The common methods of Math, String, Integer, Long, Double, Boolean, System's clocks, UUID, URLEncoder,
    URLDecoder and DigestUtils are known.
    """
    return per_option_of_many(partial(_static_call, context), STRING, arguments, class_name, method_name)


def _static_call(context: Context, arguments: Sequence[Column], length: int, owner: str, name: str) -> Column:
    types = [argument.type for argument in arguments]
    if owner == "java.lang.String":
        if name == "valueOf" and len(arguments) == 1:
            texts = to_strings(arguments[0])  # Java cannot unbox a NULL number
            return texts if types[0].is_numeric else Column(STRING, texts.array.fill_null("null"))
        _, call = _instance_method(name, [STRING, *types])  # Hive calls it on a new, empty string
        return to_strings(call(context, Column.constant(STRING, "", length), *arguments))
    if owner not in CLASSES:
        hint = did_you_mean(owner, CLASSES) or f"The known classes are {', '.join(CLASSES)}. {_PYTHON_WAY}"
        raise HiveError(f"ClassNotFoundException: reflect does not know {owner}", hint=hint)
    if (method := find(CLASSES[owner], name, types)) is None:
        raise _no_method(f"{owner}.{name}", types, [known for known in CLASSES[owner] if known.name == name])
    failures: list[str] = []
    results = method(arguments, length, failures.append)
    if failures:
        context.notify(f"reflect gives NULL where {owner}.{name} throws an exception, as it did here.")
    return to_strings(results)


def _method_of_value(call: CallSite) -> Signature:
    parameters, _ = takes(PRIMITIVE, PLAIN_STRING.constant(), PRIMITIVE, least=2, variadic=True)(call)
    name = call.arguments[1].constant
    assert name is not None
    if name.value == "hashCode":
        raise HiveError("Argument type mismatch: Use hash() UDF instead of this.", code=10016)
    return Signature(parameters, _instance_method(name.value, [parameters[0], *parameters[2:]])[0])


@scalar("reflect2", _method_of_value, grows=True, example=("reflect2('planet', 'substring', 1, 4)", "lan"))
def reflect2(value: Column, method_name: Column, *arguments: Column, context: Context) -> Column:
    """The result of a Java method of `value`, in its own type. The common methods are known."""
    _, call = _instance_method(method_name.value, [column.type for column in (value, *arguments)])
    return call(context, value, *arguments)


def _instance_method(name: str, types: Sequence[DataType]) -> Bound:
    this, *parameters = types
    if method := find(INSTANCE_METHODS, name, types):
        return method.returns, lambda _, *columns: method(columns, len(columns[0]), _fail)
    if not parameters:
        if name == "toString":
            return STRING, lambda _, value: to_strings(value)
        if this.is_numeric and (target := _NUMBER_CONVERSIONS.get(name)):
            return target, lambda context, value: cast(value, target, context)
        if name == "getTime" and this.is_temporal:
            return BIGINT, _milliseconds
    raise _no_method(f"{name} of {this}", parameters, [])


def _fail(reason: str) -> None:
    raise ExecutionError(f"The method {reason}")


def _milliseconds(context: Context, times: Column) -> Column:
    return Column.from_numpy(
        BIGINT,
        Moments.instants_of(times, timestamp_zone(context.settings), calendar_of(context.settings)).milliseconds,
        times.valid(),
    )


def _no_method(name: str, types: Sequence[DataType], overloads: Sequence[Method]) -> HiveError:
    wanted = f"{name}({', '.join(map(str, types))})"
    if not overloads:
        return HiveError(f"The Java method {wanted} is not known", code=10014, hint=_PYTHON_WAY)
    choices = " or ".join(f"({', '.join(map(str, method.parameters))})" for method in overloads)
    return HiveError(f"Failed to find method {wanted}", hint=f"It takes exactly {choices}: CAST the arguments.")
