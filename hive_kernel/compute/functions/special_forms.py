"""Syntax that SHOW FUNCTIONS lists as functions, though each is allowed in only one place in a query."""

from __future__ import annotations

from hive_kernel.compute.functions.registry import Example, SpecialForm, register
from hive_kernel.compute.functions.signatures import CallSite, Signature, Typing
from hive_kernel.core.errors import HiveError

_DAYS = "(SELECT posexplode(array(7, 20, 30, 5)) AS (day, delay)) t"


def _needs_group_by(call: CallSite) -> Signature:
    raise HiveError("grouping() needs a GROUP BY", code=10025)


def _needs_from(call: CallSite) -> Signature:
    hint = f"Write FROM {call.name}(ON t PARTITION BY ... ORDER BY ...) alias."
    raise HiveError(f"{call.name} is a partitioned table function, and stands in FROM", hint=hint)


def _declare(names: str, typing: Typing, *, usage: str, description: str, example: tuple[str, str]) -> SpecialForm:
    name, *aliases = names.split()
    form = SpecialForm(
        name=name,
        aliases=tuple(aliases),
        typing=typing,
        family="special_forms",
        usage=usage,
        description=description,
        example=Example(*example),
    )
    register(form)
    return form


_declare(
    "grouping",
    _needs_group_by,
    usage="grouping(key...)",
    description="A bit for each of these keys of GROUP BY: 1 where the row's grouping set leaves it out.",
    example=("SELECT k, grouping(k) FROM (SELECT 'a' AS k) t GROUP BY k WITH ROLLUP", "NULL\t1\na\t0"),
)
NOOP = _declare(
    "noop noopstreaming noopwithmap noopwithmapstreaming",
    _needs_from,
    usage="noop(ON source PARTITION BY ... ORDER BY ...)",
    description="In FROM: every row of the source, a partition at a time and in order.",
    example=(f"SELECT delay FROM noop(ON {_DAYS} ORDER BY delay) n", "5\n7\n20\n30"),
)
MATCH_PATH = _declare(
    "matchpath",
    _needs_from,
    usage="matchpath(ON source PARTITION BY ... ORDER BY ... arg1(pattern), arg2(symbol), arg3(test), ..., argN(list))",
    description=(
        "In FROM: the rows at which a pattern such as `'LOW.HIGH+'` starts. Each symbol names a test that a row must"
        " pass; `+` takes all the rows in a run that pass it, and `*` does too but may take none. The last argument"
        " is a SELECT list in quotes, in which `tpath` is the array of the rows that matched."
    ),
    example=(
        f"SELECT * FROM matchpath(ON {_DAYS} ORDER BY day"
        " arg1('FINE.LATE+'), arg2('FINE'), arg3(delay < 15), arg4('LATE'), arg5(delay >= 15),"
        " arg6('day, tpath.delay AS delays')) m",
        "0\t[7,20,30]",
    ),
)
