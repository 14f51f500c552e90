"""Text is cut into the fields that Python's own reader finds."""

import csv
import io
import random

import pytest

from hive_kernel import HiveError
from hive_kernel.session.importing.fields import read_fields, require_closed_quotes, without_leading_spaces

PIECES = ["a", "é", " ", ",", ",", '"', '""', "\n", "\n", "\r\n", "\ra", "\\", "\ufeff", "NA"]


@pytest.mark.parametrize("is_spaced", [False, True])
def test_fields_are_those_of_the_csv_module(is_spaced):
    draw = random.Random(0)

    def rows_in(text):
        return list(csv.reader(io.StringIO(text, newline=""), skipinitialspace=is_spaced))

    for _ in range(1500):
        text = "".join(draw.choices(PIECES, k=draw.randint(0, 14))) + draw.choice(["a", "\n", '"', ","])
        data = without_leading_spaces(text.encode(), ",") if is_spaced else text.encode()
        if rows_in(f"{text}\nend")[-1] != ["end"]:
            with pytest.raises(HiveError, match="quote is still open"):
                require_closed_quotes(data, ",")
            continue
        require_closed_quotes(data, ",")
        rows = rows_in(text)
        width = max(1, *map(len, rows))
        found = zip(*(column.to_pylist() for column in read_fields(data, ",", width)), strict=True)
        assert list(map(list, found)) == [row + [""] * (width - len(row)) for row in rows], repr(text)


def test_a_row_that_is_too_long_is_named():
    with pytest.raises(HiveError, match="Row 4 has more than 2 fields"):
        read_fields(b"a,b\n\n1\n1,2,3\n", ",", 2)
