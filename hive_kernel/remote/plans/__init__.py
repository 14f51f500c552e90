"""Any Hive's EXPLAIN, read into the stages that our own planner makes.

`pasting` takes off what a client or a log put round the lines. `long_text` and `short_text` turn Hive's two texts
into the document that EXPLAIN FORMATTED prints as JSON. `stages` builds stages from a `document`, and `tez` and
`mapreduce` work out the edges that it leaves unsaid.
"""

from __future__ import annotations

from collections.abc import Sequence

from hive_kernel.commands.explain import Explanation
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.notices import Notice
from hive_kernel.planner.stages.operators import Attributes
from hive_kernel.remote.plans.document import UnreadablePlanError, parse_json
from hive_kernel.remote.plans.long_text import parse_long_text
from hive_kernel.remote.plans.pasting import Form, find_plan, is_pasted_plan, split_plans, unwrap
from hive_kernel.remote.plans.short_text import parse_short_text
from hive_kernel.remote.plans.stages import build_stages

__all__ = ["is_pasted_plan", "read_plan", "read_plans"]

_PARSERS = {Form.JSON: parse_json, Form.LONG: parse_long_text, Form.SHORT: parse_short_text}


def read_plans(text: str) -> list[Result]:
    """One result for each of the plans that were pasted together."""
    return [read_plan(each) for each in split_plans(text)]


def read_plan(text: str) -> Result:
    """An Explanation, where the text is a plan for MapReduce or Tez. Either way, its lines are the rows."""
    lines = unwrap(text)
    columns = [Column.of_texts(lines)]
    try:
        document = _document(lines)
        if document is None:
            return Result(["Explain"], columns)
        return Explanation(names=["Explain"], columns=columns, stages=build_stages(document))
    except UnreadablePlanError as reason:
        return Result(["Explain"], columns, notices=[Notice(f"This plan is shown as text, since {reason}.")])


def _document(lines: Sequence[str]) -> Attributes | None:
    text = "\n".join(lines)
    if not (plan := find_plan(text)):
        return None
    form, start = plan
    return _PARSERS[form](text[start:])
