"""matchpath against a regular expression that never backtracks, at the ends of partitions too."""

import itertools
import json
import re

import pytest

from hive_kernel import HiveError
from hive_kernel.compute.functions import windows

WORDS = ["".join(letters) for length in range(1, 5) for letters in itertools.product("ab-", repeat=length)]
QUERY = (
    "SELECT * FROM matchpath(ON f PARTITION BY word ORDER BY n arg1('{}'), arg2('A'), arg3(s = 'a'),"
    " arg4('B'), arg5(s = 'b'), arg6('word, tpath.n')) m"
)


@pytest.fixture(autouse=True)
def table(rows):
    values = ", ".join(f"('{word}', {n}, '{s}')" for word in WORDS for n, s in enumerate(word)).replace("'-')", "NULL)")
    rows(f"CREATE TABLE f (word STRING, n INT, s STRING); INSERT INTO f VALUES {values}")


@pytest.mark.parametrize("pattern", ["A", "A+", "A*", "A.B", "A+.B", "A*.B+", "A.B*", "A+.A", "B*.A.A*.B"])
def test_every_path_is_found(rows, pattern):
    possessive = re.compile(re.sub(r"[*+]", r"\g<0>+", pattern.lower().replace(".", "")))
    matches = ((word, possessive.match(word, n)) for word in sorted(WORDS) for n in range(len(word)))
    expected = [(word, list(range(*match.span())) or [match.start()]) for word, match in matches if match]
    found = (line.split("\t") for line in rows(QUERY.format(pattern)))
    assert [(word, json.loads(path)) for word, path in found] == expected


def test_paths_past_the_limit_are_refused(rows, monkeypatch):
    monkeypatch.setattr(windows, "_MAX_COLLECTED_ROWS", 9)
    with pytest.raises(HiveError, match="the limit is 9"):
        rows(QUERY.format("A+"))
