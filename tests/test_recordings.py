"""Every script in `recordings/` gives the answers that real Hive gave."""

from pathlib import Path

import pytest

from hive_kernel.columns import column, marks
from tests.oracle.replay import replay

RECORDINGS = sorted((Path(__file__).parent / "recordings").glob("*.json"))


@pytest.mark.parametrize("script", RECORDINGS, ids=lambda script: script.stem)
def test_answers_match_hive(script):
    faults = replay(script)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("script", RECORDINGS, ids=lambda script: script.stem)
def test_answers_match_hive_without_the_shortcuts_for_few_rows(script, monkeypatch):
    monkeypatch.setattr(column, "FEW_ROWS", 0)
    monkeypatch.setattr(marks, "_SHORT", 0)
    test_answers_match_hive(script)
