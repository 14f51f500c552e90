"""What a notebook's magics, charts and explorers offer is applied, and gives the rows."""

import base64
import re

import pandas as pd
import pytest

from hive_kernel import HiveError, Session, explore
from hive_kernel.core.notices import Notice
from hive_kernel.display.charts import chart_of
from tests.notebook.conftest import cell, shell  # noqa: F401 (fixtures)

MANY = "SELECT city, 1 FROM samples.users, samples.staff"


@pytest.fixture
def hint(cell):  # noqa: F811
    def hint_of(code):
        with pytest.raises(HiveError) as refusal:
            cell(code)
        return refusal.value.hint

    return hint_of


@pytest.fixture
def notebook(shell):  # noqa: F811
    """Python's variables, and a function that gives what a script prints in the notebook's session."""
    return shell.user_ns, lambda script: shell.run_line_magic("hive", "").sql(script).to_text()


def test_a_python_variable_in_place_of_a_placeholder(hint, notebook):
    variables, text_of = notebook
    variables["n"] = 7
    assert text_of("SELECT " + re.search(r"\$\{py:\w+\}", hint("%%hive\nSELECT :n"))[0]) == "7\n"


def test_a_python_variable_inside_a_string(hint, notebook):
    variables, text_of = notebook
    variables["name"] = "bo"
    call = re.search(r"concat\(.*\)", hint("%%hive\nSELECT 'hi ${py:name}'"))[0]
    assert text_of("SELECT " + call.replace("...", "hi ")) == "hi bo\n"


def test_a_misspelt_python_variable(hint, notebook):
    variables, text_of = notebook
    variables["salary"] = 7
    name = re.search(r"mean (\w+)", hint("%%hive\nSELECT ${py:salry}"))[1]
    assert text_of(f"SELECT ${{py:{name}}}") == "7\n"


def test_a_frame_of_mixed_values(hint, notebook, cell, ran):  # noqa: F811
    variables, text_of = notebook
    variables["frame"] = pd.DataFrame({"a": [1, "b"]})
    code = re.search(r"frame\[.*\)", hint("%%hive\nSELECT * FROM frame"))[0]
    cell(f"frame['a'] = {code}")
    assert text_of("SELECT * FROM frame") == "1\nb\n"
    ran(code)


def test_exploring_what_has_no_directories(hint, notebook, cell):  # noqa: F811
    _, text_of = notebook
    text_of("CREATE VIEW v AS SELECT 7 AS n")
    create = re.search("CREATE .* SELECT", hint("%explore partitions v"))[0].replace("...", "u")
    assert text_of(f"{create} * FROM v; SELECT * FROM u") == "7\n"
    assert cell("%explore partitions u")


@pytest.mark.parametrize(
    ("wrong", "pattern", "right"),
    [
        ("SELECT 'a'", "SELECT .*", "{}"),
        (MANY, "GROUP BY", "SELECT city, count(*) FROM samples.users {} city"),
        (MANY, "LIMIT", "SELECT city, 1 FROM samples.users {} 5"),
    ],
)
def test_a_result_that_makes_no_chart(tmp_path, wrong, pattern, right):
    with Session(tmp_path) as session:
        with pytest.raises(HiveError) as refusal:
            chart_of(session.sql(wrong), "bar")
        result = session.sql(right.format(re.search(pattern, refusal.value.hint)[0]))
    picture = base64.b64decode(re.search(r'base64,([^"]*)', chart_of(result, "bar"))[1]).decode()
    assert result.to_pandas()["city"].dropna().iloc[0] in picture


def test_a_scale_of_the_samples_that_is_too_large(tmp_path):
    query = "SELECT count(*) > 0 FROM samples.staff"
    with Session(tmp_path) as session:
        with pytest.raises(HiveError) as refusal:
            session.sql(f"SET hive_kernel.samples.scale=0; {query}")
        assert session.sql(re.search("RESET .*;", refusal.value.hint)[0] + query).to_text() == "true\n"


def test_a_window_function_in_place_of_a_column(session, rows, ran):
    rows("CREATE TABLE t (salary INT); INSERT INTO t VALUES (3), (4)")
    explorer = explore.windows(session, "t", partition="", row=2)
    with pytest.raises(HiveError) as refusal:
        explorer.draw(function="salary")
    for call, value in zip(re.findall(r"\w+\(\w*\)", refusal.value.hint), (7, 2), strict=True):
        assert f"gives {value}." in explorer.draw(function=call).text
        ran(call)


def test_a_table_that_has_deltas_to_explore(session, rows):
    rows("CREATE TABLE t (n INT)")
    with pytest.raises(HiveError) as refusal:
        explore.transactions(session, "t").draw()
    clauses = re.search(r"STORED .*\)", refusal.value.hint)[0]
    assert rows(f"CREATE TABLE u (n INT) {clauses}; INSERT INTO u VALUES (7); SELECT * FROM u") == ["7"]
    assert "1 folder" in explore.transactions(session, "u").draw().text


def test_the_setting_by_which_hive_skips_stripes(session, rows):
    rows("CREATE TABLE t STORED AS ORC AS SELECT explode(array(1, 7)) AS n")
    offer = re.search(
        r"To skip as this does.*?needs (SET \S+=true)\.", explore.columnar(session, "t", where="n > 5").draw().html
    )
    Notice(offer[0])  # The guard watches notices, and this remark is none.
    assert rows(f"{offer[1]}; SELECT * FROM t WHERE n > 5") == ["7"]
    assert "Hive needs" not in explore.columnar(session, "t", where="n > 5").draw().html
