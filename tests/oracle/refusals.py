"""Holding an error to the class and code that Hive gave, and the rules by which ours may depart from them."""

from __future__ import annotations

import re

_HEADLINE = re.compile(r"FAILED: (?P<kind>Execution Error|\w+),?(?: \[Error (?P<code>\d+)\])?")
_HIVES_OWN = re.compile(r"Execution Error|\w*(?:Parse|Semantic|UDFArgument\w*)Exception")
_IN_A_JOB = "Execution Error in a job"
# Hive's own class around a failure that it did not mean: of its query of no table, or of the metastore's SQL.
_ACCIDENT = re.compile(r"Table not found _dummy_table|Add request failed : INSERT")


def refusal_of(error: str) -> dict[str, str]:
    """What a recording keeps of Hive's error: its class and code, or why it has none to be held to."""
    headline = error.partition("\n")[0]
    if not (parts := _HEADLINE.match(headline)):
        return {"departure": "no class"}
    if not _HIVES_OWN.fullmatch(parts["kind"]):
        return {"departure": "Java exception"}
    if _ACCIDENT.search(headline):
        return {"departure": "accident"}
    if "MapRedTask" in headline or "TezTask" in headline:
        return {"refusal": _IN_A_JOB}
    return {"refusal": parts["kind"] + (f" {parts['code']}" if parts["code"] else "")}


def is_refusal(wanted: str, error: str) -> bool:
    """We may add a code where Hive gives none, and refuse an aggregate's arguments before a job would meet them."""
    if not (parts := _HEADLINE.match(error)):
        return False
    if wanted == _IN_A_JOB:
        return parts["kind"] in ("Execution Error", "UDFArgumentTypeException")
    return wanted in (parts["kind"], f"{parts['kind']} {parts['code']}")
