"""Checks on the rows that are left out of the comparison unless an exercise asks: order, and names."""

from __future__ import annotations

from hive_kernel.classroom.checks.phrases import Evidence, Finding, names_in, phrase
from hive_kernel.classroom.comparing import difference, keys_of


@phrase("rows in order of NAMES", "rows in order of salary, name", is_about_rows=True)
@phrase("rows in the solution's order", "rows in the solution's order", is_about_rows=True)
def in_order(evidence: Evidence, names: str = "") -> Finding:
    """The solution gives the direction. Rows that tie on these columns may come in any order."""
    given, wanted = evidence.outcome.rows, evidence.wanted
    if given is None or wanted is None or difference(given, wanted):
        return Finding(None)
    if unknown := set(names_in(names) if names else ()) - set(wanted.names):
        return Finding(False, f"the solution has no column {min(unknown)}")
    places = [at for at, name in enumerate(wanted.names) if not names or name in names_in(names)]
    pairs = zip(*(keys_of([result.columns[at] for at in places]) for result in (given, wanted)), strict=True)
    astray = next((number for number, (one, other) in enumerate(pairs, 1) if one != other), None)
    return Finding(astray is None, f"row {astray} is the first that is out of place")


@phrase("columns named NAMES", "columns named job, total", is_about_rows=True)
def named(evidence: Evidence, names: str) -> Finding:
    given = list(evidence.outcome.rows.names) if evidence.outcome.rows else []
    return Finding(given == names_in(names), f"they are {', '.join(given) or 'missing'}")
