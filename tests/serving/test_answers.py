"""Our answers beside those that real HiveServer2 gave to the same calls."""

import pytest

from tests.serving.client import Client, rows_of
from tests.serving.record import answers, recorded


def comparable(name, answer):
    """Without what docs/serving.md lists as different."""
    if error := answer.get("failed") or answer.get("refused"):
        return "failed" if error[2].endswith("Execution") else error  # Its code tells which of Hive's tasks failed.
    if "rows" not in answer:
        return answer
    columns = [
        column.replace("KEQ_SEQ", "KEY_SEQ").replace("_u1.", "").replace("big0", "big").replace("a_1", "a")
        for column in answer["columns"]
    ]
    rows = answer["rows"]
    if name.startswith("GetSchemas"):
        rows = [row for row in rows if row[0] != "samples"]
    elif name.startswith("GetFunctions"):  # Hive gives one Java class as every function's own name.
        rows = [row[:-1] for row in rows]
    elif name.startswith("GetTableTypes"):
        rows = {kind for (kind,) in rows} - {"INDEX_TABLE"}
    elif name.startswith("GetTables"):  # Hive takes EXTERNAL_TABLE for any table that is not temporary.
        rows = sorted(row for row in rows if not ("EXTERNAL_TABLE" in name and row[2] in ("every", "named", "owners")))
    return {**answer, "columns": columns, "rows": rows}


@pytest.mark.parametrize("hive", ["3.1", "4"])
def test_statements_and_catalog_calls_are_answered_as_hiveserver2_answers_them(serve, hive):
    server = serve("--hive", hive)
    with Client(server.port, server.password) as client:
        ours = {name: comparable(name, answer) for name, answer in answers(client).items()}
    assert ours == {name: comparable(name, answer) for name, answer in recorded()[hive].items()}


def test_rows_come_in_pages_and_can_be_read_again(client):
    handle = client.start(
        "SELECT pos, if(pos % 3 = 0, NULL, pos / 2) FROM (SELECT posexplode(split(space(24999), ' '))) t"
    ).operationHandle
    pages = [rows_of(client.fetch(handle, size)) for size in (7, 10**9, 10**4, 10**4, 10)]
    assert list(map(len, pages)) == [7, 10_000, 10_000, 4993, 0]
    assert [row for page in pages for row in page] == [[n, n / 2 if n % 3 else None] for n in range(25_000)]
    assert rows_of(client.fetch(handle, 7, orientation=4)) == pages[0]


def test_a_page_of_wide_rows_fits_a_clients_frame(client):
    rows = client.sql("SELECT repeat(string(pos % 10), 1000000) FROM (SELECT posexplode(split(space(29), ' '))) t")[
        "rows"
    ]
    assert rows == [[str(n % 10) * 10**6] for n in range(30)]


def test_floats_keep_their_digits(client):
    rows = client.sql(
        "SELECT float(explode.col) FROM (SELECT explode(array('0.1', '-Infinity', 'NaN', '3e38', NULL))) explode"
    )["rows"]
    assert str(rows) == "[[0.1], [-inf], [nan], [3e+38], [None]]"


def test_notices_go_to_the_log_once(client):
    handle = client.start("SELECT CAST('seven' AS INT)").operationHandle
    client.finish(handle)
    assert [line for (line,) in rows_of(client.fetch(handle, kind=1)) if line.startswith("WARN") and "seven" in line]
    assert rows_of(client.fetch(handle, kind=1)) == []


def test_a_session_keeps_its_own_state(server, client):
    with server.connect(configuration={"use:database": "samples", "set:hiveconf:hive_kernel.version": "4"}) as other:
        assert other.sql("SELECT current_database()")["rows"] == [["samples"]]
        other.sql("CREATE TEMPORARY TABLE default.mine AS SELECT 1 AS a")
        assert client.sql("SELECT * FROM mine")["refused"][1] == 10001
        assert client.sql("SELECT current_database()")["rows"] == [["default"]]


def test_a_session_with_a_wrong_setting_or_database_is_refused(server):
    for configuration in ({"use:database": "nowhere"}, {"set:hiveconf:hive.exec.reducers.max": "nowhere"}):
        with Client(server.port, server.password) as client:
            assert "nowhere" in client.open(configuration).status.errorMessage


def test_an_overlay_lasts_for_one_statement(client):
    name, query = "hive.resultset.use.unique.column.names", "SELECT * FROM (SELECT 1 AS a) t"
    assert client.sql(query, confOverlay={name: "false"})["columns"] == ["1 a 3"]
    assert client.sql(query)["columns"] == ["1 t.a 3"]


def test_set_shows_that_columns_are_named_with_their_tables(client):
    name = "hive.resultset.use.unique.column.names"
    client.sql(f"SET {name}=false")
    client.sql("RESET")
    assert client.sql(f"SET {name}")["rows"] == [[f"{name}=true"]]
