"""`udf`, `udaf` and `udtf`: the decorators that say what a Python function is to Hive."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from hive_kernel.functions.python.annotations import TypeSpelling
from hive_kernel.functions.python.declaring import Declaration, Kind, python_function
from hive_kernel.functions.scope import FunctionScope

Body = TypeVar("Body", bound=Callable[..., Any])

_ATTRIBUTE = "__hive_declaration__"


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
        takes: Sequence[TypeSpelling] | None = None,
        returns: TypeSpelling = None,
        deterministic: bool = True,
    ) -> Callable[[Body], Body]: ...

    def __call__(
        self,
        body: Body | None = None,
        /,
        *,
        name: str | None = None,
        takes: Sequence[TypeSpelling] | None = None,
        returns: TypeSpelling = None,
        deterministic: bool = True,
    ) -> Body | Callable[[Body], Body]:
        declaration = Declaration(self.kind, takes, returns, deterministic)

        def decorate(body: Body) -> Body:
            if not callable(body):
                raise TypeError(f"{self.kind} takes its options by keyword: @{self.kind}(returns='int')")
            function = python_function((name or body.__name__).lower(), body, declaration)
            if self.scope is not None:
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
