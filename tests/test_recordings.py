"""Every script in `recordings/` gives the answers that real Hive gave, whichever way the thresholds send it."""

from pathlib import Path

import pytest

from tests.oracle.replay import replay
from tests.tunings import TUNINGS

RECORDINGS = sorted((Path(__file__).parent / "recordings").glob("*.json"))


@pytest.mark.parametrize("tuning", TUNINGS)
@pytest.mark.parametrize("script", RECORDINGS, ids=lambda script: script.stem)
def test_answers_match_hive(script, tuning, tune):
    tune(**TUNINGS[tuning])
    faults = replay(script)
    assert not faults, "\n".join(faults)
