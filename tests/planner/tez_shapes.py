"""The shape of a Tez plan in EXPLAIN's short form: its reducers, its edges and its telling operators."""

import re
from collections import Counter

_PARTS = re.compile(
    r"^Reducer(?= \d+ <-)|(?<=\()[A-Z_]+(?:_EDGE|CONTAINS)?(?=\)(?:,|$))"
    r"|(?:Merge Join|Map Join|Group By|PTF|UDTF|Event)(?= Operator \[)"
)
_EDGES = re.compile(r"(?:Map|Reducer|Union) \d+ <- ")


def shape_of(lines):
    telling = (line for line in lines if _EDGES.match(line) or " Operator [" in line)
    counts = Counter(part for line in telling for part in _PARTS.findall(line))
    return ", ".join(f"{count} {part}" for part, count in sorted(counts.items()))
