"""What an operator gives is an ordinary DataFrame: it can be printed, filtered, grouped and merged."""

import pandas as pd
import pytest

from hive_kernel.executor.execution import Execution
from hive_kernel.executor.hive_array import HiveDtype
from tests.tunings import TUNINGS

ROWS = """CREATE TABLE t STORED AS ORC AS SELECT
    n, nullif(n % 3, 0) AS k, CAST(n / 4 AS DECIMAL(30,2)) AS d, CAST(chr(97 + n % 2) AS CHAR(2)) AS c, n > 2 AS b,
    CAST(concat(n % 2 * 7000 + 2000, '-01-31 10:00:00.5') AS TIMESTAMP) AS ts, date_add('2024-01-01', n % 2) AS day,
    unhex('FF00') AS bytes, array(n % 2, NULL) AS a, map('x', n % 2) AS m, named_struct('f', array(n % 2)) AS s
    FROM (SELECT explode(array(1, 2, 3, 4, 5, 6)) AS n) numbers"""
QUERIES = [
    "SELECT *, INTERVAL '1-2' YEAR TO MONTH, ts - ts, NULL, create_union(0, n, c) FROM t WHERE b ORDER BY d LIMIT 3",
    "SELECT x.s, y.m, y.ts FROM t x FULL JOIN t y ON x.k = y.n",
    "SELECT k, c, avg(d), collect_list(day), count(DISTINCT b) FROM t GROUP BY k, c WITH ROLLUP",
    "SELECT e, rank() OVER (ORDER BY k) FROM t LATERAL VIEW OUTER explode(if(b, a, NULL)) v AS e",
    "SELECT n FROM t WHERE k IN (SELECT n FROM t) OR b UNION ALL SELECT max(k) FROM t DISTRIBUTE BY n",
]


@pytest.fixture
def frames_of(session, monkeypatch):
    """Runs a query, and gives each frame that any operator made, with the operator."""
    session.sql(f"{ROWS}; SET mapreduce.job.reduces=2")
    seen, batches = [], Execution.batches

    def watched(execution, node):
        return execution.map(lambda frame: seen.append((node, frame)) or frame, batches(execution, node))

    monkeypatch.setattr(Execution, "batches", watched)
    return lambda query: session.sql(query) and seen


@pytest.mark.parametrize("tuning", TUNINGS)
@pytest.mark.parametrize("query", QUERIES)
def test_a_frame_has_its_operators_fields_and_nothing_hidden(frames_of, tune, query, tuning):
    tune(**TUNINGS[tuning])
    for node, frame in frames_of(query):
        assert type(frame) is pd.DataFrame and not frame.attrs
        assert frame.index.equals(pd.RangeIndex(len(frame)))
        assert frame.dtypes.to_dict() == {field.label: HiveDtype(field.type) for field in node.fields}


@pytest.mark.parametrize("query", QUERIES)
def test_any_operators_frame_works_as_a_dataframe(frames_of, query):
    for _, frame in frames_of(query):
        assert all(label in frame.to_string() for label in frame)
        assert frame.memory_usage().sum() > 0
        assert pd.concat([frame, frame]).drop_duplicates().equals(frame.drop_duplicates())
        for label in frame:
            present = frame.dropna(subset=label)
            sizes = present.groupby(label).size()
            assert sizes.sum() == len(present)
            if frame[label].dtype.hive_type.is_primitive:  # pandas cannot hash a list or a dict.
                assert len(present.merge(present, on=label)) == (sizes**2).sum()
            if len(present):
                least = present.sort_values(label)[label].iloc[0]
                assert len(frame[frame[label].array == least]) == sizes.iloc[0]


def test_a_learner_can_sum_an_operators_column_by_group(frames_of):
    _, frame = frames_of("SELECT k, d FROM t")[0]
    key, amount = frame.columns
    assert frame.groupby(key)[amount].sum().astype(float).to_dict() == {1: 1.25, 2: 1.75}
