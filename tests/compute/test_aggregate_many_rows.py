"""The shortcuts that only many rows take, against plain Python."""

import operator
import random
import statistics
from decimal import Decimal, localcontext

import pytest

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.decimals import calculate
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.core.datatypes import BINARY, INT, STRING, DecimalType

ROWS = 6000


@pytest.fixture
def table(session, tmp_path):
    """Makes table `t`, and gives its rows: id, group, a double, a URL and a long decimal."""
    draw = random.Random(0)

    def seldom_null(value):
        return value if draw.random() > 0.2 else None

    records = [
        (
            at,
            at % 3,
            seldom_null(10.0**9 + draw.randrange(4000)),
            seldom_null(f"https://shop.example/{draw.randrange(3000)}"),
            seldom_null(Decimal(draw.randrange(-(10**27), 10**27))),
        )
        for at in range(ROWS)
    ]
    lines = (",".join(map(str, record)).replace("None", "\\N") for record in records)
    (tmp_path / "t").mkdir()
    (tmp_path / "t" / "data").write_text("\n".join(lines))
    session.sql(
        "CREATE EXTERNAL TABLE t (id INT, g INT, x DOUBLE, url STRING, wide DECIMAL(28,0)) "
        f"ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{(tmp_path / 't').as_uri()}'"
    )
    return records


@pytest.mark.parametrize(("before", "after"), [(0, 0), (2, 1), (70, 0), (3, 40)])
def test_variance_over_sliding_frames(session, table, before, after):
    window = f"PARTITION BY g ORDER BY id ROWS BETWEEN {before} PRECEDING AND {after} FOLLOWING"
    window = window.replace(" 0 PRECEDING", " CURRENT ROW").replace(" 0 FOLLOWING", " CURRENT ROW")
    query = f"SELECT id, variance(x) OVER ({window}), covar_pop(x, x) OVER ({window}) FROM t ORDER BY id"
    lines = session.sql(query).to_text().splitlines()
    for at in [*range(150), *range(ROWS - 150, ROWS)]:
        frame = table[max(at - 3 * before, at % 3) : at + 3 * after + 1 : 3]
        values = [record[2] for record in frame if record[2] is not None]
        found = [None if cell == "NULL" else float(cell) for cell in lines[at].split("\t")[1:]]
        assert found == [pytest.approx(statistics.pvariance(values), rel=1e-11) if values else None] * 2


def test_large_groups(session, table):
    query = "SELECT min(url), max(url), sum(wide), map_keys(collect_max(url, x, 4)) FROM t GROUP BY g"
    for group, row in enumerate(session.sql(query).to_pandas().itertuples(index=False)):
        *_, doubles, urls, wides = zip(*table[group::3], strict=True)
        ranked = sorted((-x, url) for x, url in zip(doubles, urls, strict=True) if x and url)
        assert row[:2] == (min(filter(None, urls)), max(filter(None, urls)))
        assert int(row[2]) == sum(map(int, filter(None, wides)))
        assert list(row[3]) == list(dict.fromkeys(url for _, url in ranked))[:4]


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul])
@pytest.mark.parametrize("digits", [(9, 9), (18, 3), (18, 14), (25, 7), (31, 31), (35, 2)])
def test_long_arithmetic(operation, digits):
    draw, target = random.Random(1), DecimalType(38, 3 if operation is operator.mul else 2)
    with localcontext(prec=80):
        left, right = (
            [Decimal(draw.randrange(-(10**count), 10**count)).scaleb(-scale) for _ in range(200)]
            for count, scale in zip(digits, (2, 1), strict=True)
        )
        left[0] = right[0] if digits[0] == digits[1] else Decimal(-1)
        expected = [value if abs(value) < 10 ** (38 - target.scale) else None for value in map(operation, left, right)]
    columns = Column.of(DecimalType(38, 2), [*left, None]), Column.of(DecimalType(38, 1), [*right, 1])
    assert calculate(operation, *columns, target).to_list() == [*expected, None]


@pytest.mark.parametrize("distinct", [10, 10**9])
def test_mapping(distinct):
    texts = [f"é{at % distinct}" if at != 5 else None for at in range(70_000)]
    columns = Column.of(STRING, texts), Column.constant(BINARY, b"ab", len(texts))
    lengths = map_values(lambda text, raw: len(text.encode() + raw), INT, *columns)
    assert lengths.to_list() == [text and len(text) + 3 for text in texts]
