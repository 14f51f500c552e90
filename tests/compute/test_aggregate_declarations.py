import pytest

from hive_kernel import Session
from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.scope import query_of
from tests.function_reference import PAGE, reference_page
from tests.oracle.replay import TIMEZONE

FUNCTIONS = {function.name: function for function in built_ins().values()}


@pytest.fixture(scope="module")
def shared_session(tmp_path_factory):
    with Session(tmp_path_factory.mktemp("examples"), samples=False) as session:
        session.sql(f"SET hive.local.time.zone={TIMEZONE}")
        yield session


@pytest.mark.parametrize("name", FUNCTIONS)
def test_example_prints_what_it_says(shared_session, name):
    function = FUNCTIONS[name]
    assert function.description
    assert shared_session.sql(query_of(function.example)).to_text() == function.example.prints + "\n"


def test_reference_page_is_current():
    is_current = PAGE.read_text(encoding="utf-8") == reference_page()
    assert is_current, "docs/functions.md is stale. Regenerate it: python -m tests.function_reference"
