"""What a notice about a server's rows offers is run, against a stand-in on loopback."""

from tests.remote.stand_in import NO_ROWS, StandIn


def test_rows_that_were_left_on_the_server(session, rows, request, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    server = StandIn()
    request.addfinalizer(server.stop)
    server.answers["SELECT n"] = NO_ROWS | {"schema": [["n", "int"]], "rows": ["1", "2", "3"]}
    session.connect(server.url)
    (notice,) = session.sql("SET hive_kernel.remote.max.rows=2; SELECT n").notices
    assert rows(f"{notice.fix} SELECT n") == ["1", "2", "3"]
