"""The window explorer's frames are those that the values come from."""

import random

import pytest

from hive_kernel import HiveError, explore
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.trials import Snapshot
from hive_kernel.explore.models.windows import WindowQuestion, position_of
from hive_kernel.sql.tree import TableName

STARTS = ["UNBOUNDED PRECEDING", "2 PRECEDING", "1 PRECEDING", "CURRENT ROW"]
ENDS = ["CURRENT ROW", "1 FOLLOWING", "3 FOLLOWING", "UNBOUNDED FOLLOWING"]


@pytest.mark.parametrize("seed", range(3))
def test_the_rows_of_a_drawn_frame_add_up_to_its_value(session, seed):
    chance = random.Random(seed)
    rows = (f"({chance.randint(0, 1)}, {chance.choice(['NULL', 1, 2, 2, 3, 5, 6])}, {2**at})" for at in range(12))
    session.sql(f"CREATE TABLE t (p INT, o INT, v INT); INSERT INTO t VALUES {', '.join(rows)}")
    for _ in range(12):
        order, between = chance.choice(["o", "o DESC"]), f"{chance.choice(STARTS)} AND {chance.choice(ENDS)}"
        question, row = WindowQuestion("sum(v)", "p", order, between), chance.randint(1, 12)
        position = position_of(Snapshot(session.environment), Source(TableName(None, "t")), question, row)
        keys = [cells[:2] for cells in position.cells]
        assert list(position.peers[row - 1]) == [at for at, key in enumerate(keys) if key == keys[row - 1]]
        for framing in position.framings:
            assert sum(int(position.cells[at][2]) for at in framing.frame) == int(framing.values[row - 1])
            assert sorted(framing.values) == sorted(session.sql(f"SELECT {framing.call} FROM t").to_text().split())


def test_a_frame_that_hive_refuses_leaves_the_other(sampled):
    explorer = explore.windows(sampled, order="salary, name", between="1 PRECEDING AND CURRENT ROW", row=2)
    assert "ROWS covers 2 rows and gives 14000. Hive refuses RANGE here" in explorer.draw().text


def test_a_row_past_the_end_is_the_last_and_an_empty_table_says_so(sampled):
    assert explore.windows(sampled, "orders", partition="", row=999).draw().text.startswith("Row 400 of 400")
    sampled.sql("CREATE TEMPORARY TABLE nothing (n INT)")
    assert "has no rows" in explore.windows(sampled, "nothing").draw().text


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"function": "salary"}, "one call of a function"),
        ({"function": "rank() OVER ()"}, "one call of a function"),
        ({"function": "upper(name)"}, "OVER needs a window function"),
        ({"order": "rand()"}, "no rand"),
        ({"order": "salary) FROM staff --"}, "expected nothing more"),
        ({"between": "1 FOLLOWING AND CURRENT ROW"}, "start boundary is greater"),
    ],
)
def test_a_bad_box_names_the_cause(sampled, change, complaint):
    with pytest.raises(HiveError, match=complaint):
        explore.windows(sampled).draw(**change)


def test_a_value_stays_text(session):
    session.sql("CREATE TABLE t (s STRING); INSERT INTO t VALUES ('<b>x</b>')")
    assert "<b>x" not in explore.windows(session, "t", function="max(s)").draw().html
