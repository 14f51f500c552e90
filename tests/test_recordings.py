"""Every script in `recordings/` gives the answers that real Hive gave, whichever way the thresholds send it."""

from pathlib import Path

import pytest

from tests.oracle.reference_hive import Answer
from tests.oracle.refusals import refusal_of
from tests.oracle.replay import difference, replay
from tests.tunings import ALL_SPILLED, TUNINGS

RECORDINGS = sorted((Path(__file__).parent / "recordings").glob("*.json"))
OF_QUERIES = ("aggregates_", "bucket_", "query_", "shuffle_sort")


@pytest.mark.parametrize("tuning", TUNINGS)
@pytest.mark.parametrize("script", RECORDINGS, ids=lambda script: script.stem)
def test_answers_match_hive(script, tuning, tune):
    tune(**TUNINGS[tuning])
    faults = replay(script)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "script", [each for each in RECORDINGS if each.stem.startswith(OF_QUERIES)], ids=lambda script: script.stem
)
def test_answers_match_hive_when_everything_spills(script, tune):
    tune(**ALL_SPILLED)
    faults = replay(script)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "ours", ["FAILED: SemanticException [Error 10002]: x", "FAILED: SemanticException x", "FAILED: ParseException x"]
)
def test_an_error_of_another_class_or_code_is_a_difference(ours):
    hives = "FAILED: SemanticException [Error 10004]: x"
    step = {"expect": "error", **refusal_of(hives)}
    assert difference(step, Answer(error=ours))
    assert not difference(step, Answer(error=hives))
