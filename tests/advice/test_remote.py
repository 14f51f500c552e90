"""What a notice about a server's rows offers is run, against a stand-in on loopback."""

import re

import pytest

from hive_kernel.remote import uploading
from tests.remote.stand_in import NO_ROWS, StandIn


@pytest.fixture
def server(session, request, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    server = StandIn()
    request.addfinalizer(server.stop)
    session.connect(server.url)
    return server


def test_rows_that_were_left_on_the_server(session, rows, server):
    server.answers["SELECT n"] = NO_ROWS | {"schema": [["n", "int"]], "rows": ["1", "2", "3"]}
    (notice,) = session.sql("SET hive_kernel.remote.max.rows=2; SELECT n").notices
    assert rows(f"{notice.fix} SELECT n") == ["1", "2", "3"]


def test_a_shell_command_for_files(session, rows, advice_on, server):
    server.answers["dfs -ls /"] = NO_ROWS | {"schema": [["DFS Output", "string"]], "rows": ["/tmp"]}
    assert rows(re.search("dfs .*;", advice_on("!hdfs dfs -ls /"))[0]) == ["/tmp"]


def test_a_table_too_large_to_upload(session, rows, advice_on, server, monkeypatch, tmp_path):
    monkeypatch.setattr(uploading, "MAX_ROWS", 1)
    hint = advice_on(f"!close\nCREATE TABLE t AS SELECT explode(array(1, 2)) n;\n!connect {server.url}\n!upload t")
    rows(f"!close\n{re.search('INSERT .* DIRECTORY', hint)[0]} 'out' SELECT * FROM t")
    assert (tmp_path / "out" / "000000_0").read_text() == "1\n2\n"
