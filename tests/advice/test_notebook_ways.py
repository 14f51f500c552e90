"""What is offered about DataFrames, warehouses and the samples is applied, and gives the rows."""

import re
import shutil

import pandas as pd
import pytest

from hive_kernel import HiveError, Session
from hive_kernel.cli import main
from tests.notebook.conftest import cell, shell  # noqa: F401 (fixtures)


@pytest.fixture
def hive(shell):  # noqa: F811
    return shell.run_line_magic("hive", "")


def test_a_table_and_a_data_frame_of_one_name(shell, hive):  # noqa: F811
    assert not hive.sql("CREATE TABLE sales AS SELECT 1 AS n; SELECT n FROM sales").notices
    shell.user_ns["sales"] = shell.user_ns["renamed"] = pd.DataFrame({"n": [2]})
    (notice,) = hive.sql("SELECT n FROM sales").notices
    result = hive.sql("SELECT n FROM " + re.search(r"Write (\S+)", str(notice))[1])
    assert (result.to_text(), result.notices) == ("1\n", [])
    assert hive.sql("SELECT n FROM renamed").to_text() == "2\n"


def message_of(hive, script):
    try:
        return " ".join(map(str, hive.sql(script).notices))
    except HiveError as error:
        return error.hint


@pytest.mark.parametrize(
    ("damage", "table"),
    [
        ("DROP TABLE staff", "staff"),
        ("TRUNCATE TABLE orders", "orders"),
        ("INSERT OVERWRITE TABLE staff SELECT * FROM staff LIMIT 1", "staff"),
        ("DROP TABLE staff; CREATE VIEW staff AS SELECT 1 AS n", "staff"),
    ],
)
def test_putting_the_samples_back_from_a_cell(cell, hive, damage, table):  # noqa: F811
    count = f"SELECT count(*) FROM samples.{table}"
    before = hive.sql(count).to_text()
    hive.sql(f"USE samples; CREATE TABLE mine AS SELECT 7; {damage}")
    assert message_of(hive, "SELECT count(*) FROM poems") == ""
    cell(re.search(r"run (%\w+) in a cell", message_of(hive, count))[1])
    assert (hive.sql(count).to_text(), message_of(hive, count)) == (before, "")
    assert hive.sql("SELECT * FROM mine").to_text() == "7\n"
    assert ("staff_view1" in hive.sql("SHOW TABLES").to_text()) == ("VIEW" in damage)


def test_putting_the_samples_back_from_a_terminal(hive):
    offered = re.search(r"hiveql (.*) in a terminal", message_of(hive, "DROP TABLE samples.staff; DESC samples.staff"))
    assert main(offered[1].split()) == 0
    assert hive.sql("SELECT count(*) > 0 FROM samples.staff").to_text() == "true\n"


def test_a_change_that_keeps_a_samples_size_is_noticed_and_a_copy_is_no_change(hive, tmp_path):
    query = "SELECT * FROM samples.staff"
    assert message_of(hive, query) == ""
    folder = shutil.copytree(hive.environment.warehouse.folder, tmp_path / "copy", copy_function=shutil.copy)
    with Session(folder) as copy:
        assert message_of(copy, query) == ""
        columns = ", ".join(f"upper({name})" if name == "name" else name for name, _ in copy.sql(query).schema)
        copy.sql(f"INSERT OVERWRITE TABLE samples.staff SELECT {columns} FROM samples.staff")
        assert "%reset_samples" in message_of(copy, query)
        copy.reset_samples()
        assert message_of(copy, query) == ""


def test_samples_that_were_analyzed_or_scaled_are_not_called_changed(hive):
    hive.sql("USE samples; ANALYZE TABLE staff COMPUTE STATISTICS; SET hive_kernel.samples.scale=2")
    assert [message_of(hive, f"SELECT count(*) FROM {table}") for table in ("staff", "orders")] == ["", ""]
