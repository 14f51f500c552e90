"""The departures in queries that no other way of asking gets round."""

from __future__ import annotations

import re
from collections.abc import Callable

from tests.oracle.comparing import compared
from tests.oracle.generating.queries import Query
from tests.oracle.reference_hive import Answer

_SUM_TO_THE_END = re.compile(r"sum\(\S+\) OVER \([^()]*UNBOUNDED FOLLOWING\) AS c(\d+)")


def _has_or_in_semi_join(query: Query, ours: Answer, hives: Answer) -> bool:
    has_one = re.search(r"SEMI JOIN .* ON ((?! JOIN | WHERE ).)* OR ", query.sql) is not None
    return has_one and not ours.error and "[Error 10004]" in (hives.error or "")


def _sums_nulls_to_zero(query: Query, ours: Answer, hives: Answer) -> bool:
    sums = {int(place) for place in _SUM_TO_THE_END.findall(query.sql.partition(" FROM ")[0])}

    def without_zeros(row: str) -> str:
        cells = enumerate(row.split("\t"))
        return "\t".join("NULL" if place in sums and not cell.strip("0.") else cell for place, cell in cells)

    blurred = (Answer(list(map(without_zeros, answer.rows)), answer.schema, answer.error) for answer in (ours, hives))
    return bool(sums) and not compared(*blurred, ordered=False)


# By words from each one's row.
QUERY_DEPARTURES: dict[str, Callable[[Query, Answer, Answer], bool]] = {
    "An OR in a semi join's ON": _has_or_in_semi_join,
    "`sum` of a frame that ends at UNBOUNDED FOLLOWING": _sums_nulls_to_zero,
}


def departure_of_query(query: Query, ours: Answer, hives: Answer) -> str | None:
    return next((row for row, shows_in in QUERY_DEPARTURES.items() if shows_in(query, ours, hives)), None)
