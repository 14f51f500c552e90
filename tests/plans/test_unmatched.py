"""Recorded plans whose shape is known to differ from Hive's."""

from pathlib import Path

import pytest

from tests.oracle.replay import replay


@pytest.mark.xfail(strict=True, reason="the bound plan tells neither a chain of UNIONs nor a subquery's join")
@pytest.mark.parametrize("words", ["UNION", "IN (SELECT"])
def test_the_shape_is_hives(words):
    assert [fault for fault in replay(Path(__file__).with_name("unmatched.json")) if words in fault] == []
