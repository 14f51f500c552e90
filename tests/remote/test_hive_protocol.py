"""The client against a stand-in that gives real Hive's recorded answers, and fails where it is told to."""

import _thread
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pandas as pd
import pytest

from hive_kernel import HiveError, Session, UnsupportedError
from hive_kernel.commands.explain import Explanation
from hive_kernel.display import progress
from hive_kernel.remote import ConnectionFailedError, ServerError, connection
from hive_kernel.remote.protocol import InfoValue
from hive_kernel.session.completion import complete
from tests.remote.record import EVERY_TYPE, JOIN
from tests.remote.stand_in import NO_ROWS

WRITE = "INSERT INTO names VALUES (2, 'm')"


def test_hives_spellings_give_the_local_frame(hive, session):
    remote = session.sql(EVERY_TYPE)
    local = session.sql(f"!close\n{EVERY_TYPE}")
    assert (remote.schema, remote.to_text(), remote.notices) == (local.schema, local.to_text(), [])
    assert remote.to_pandas().dtypes.equals(local.to_pandas().dtypes)
    pd.testing.assert_frame_equal(*(each.to_pandas().drop(columns="doubles") for each in (remote, local)))
    assert hive.configuration == {"set:hiveconf:hive.resultset.use.unique.column.names": "false"}


def test_a_nested_value_of_unknown_type_stays_text_and_says_so(hive, session):
    result = session.sql("SELECT array(1) AS a, NULL AS b")
    assert (result.schema, result.to_text()) == ([("a", "string"), ("b", "void")], "[1]\tNULL\n")
    assert "left as text" in result.notices[0].text


def test_a_value_that_cannot_be_read_is_never_made_null(hive, session):
    hive.answers["SELECT d"] = NO_ROWS | {"schema": [["d", "date"]], "rows": ["2020-01-02", "someday", "NULL"]}
    result = session.sql("SELECT d")
    assert result.columns[0].to_list() == ["2020-01-02", "someday", None]
    assert "cannot be read as date" in result.notices[0].text


def test_a_server_that_sends_more_than_it_is_asked_for_is_cut_with_a_notice(hive, session):
    """As Hive 3.1 does with the rows of a table function."""
    fetch = hive._fetch_results
    hive._fetch_results = lambda request: (setattr(request, "maxRows", 1000), fetch(request))[-1]
    hive.answers["SELECT n"] = NO_ROWS | {"schema": [["n", "int"]], "rows": ["1", "2", "3"]}
    result = session.sql("SET hive_kernel.remote.max.rows=2; SELECT n")
    assert (result.to_text(), result.is_cut) == ("1\n2\n", True)


def test_kyuubi_is_asked_for_nested_columns_as_json(serve, session):
    server = serve()
    server._get_info = lambda request: {"infoValue": InfoValue(stringValue="Kyuubi")}
    described = NO_ROWS | {"schema": [["name", "string"], ["type", "string"]], "rows": ["a\tarray<binary>"]}
    rows = NO_ROWS | {"schema": [["a", "string"]], "rows": ['["AP8="]']}
    server.answers = SimpleNamespace(get=lambda sql, _: rows if "to_json(c0" in sql else described)
    assert session.connect(server.url).sql("SELECT a").columns[0].to_list() == [[b"\0\xff"]]


def test_an_error_starts_as_the_local_one(hive, session):
    with pytest.raises(HiveError, match=r"^FAILED: SemanticException \[Error 10001\]: Line 1:14 Table not") as error:
        session.sql("SELECT * FROM nowhere")
    assert error.value.code == 10001
    assert session.sql("SELECT count(*) AS n FROM facts GROUP BY v").to_text() == "1\n"


def test_progress_follows_the_jobs_log(hive, session):
    reports = []
    list(session.run("SELECT count(*) AS n FROM facts GROUP BY v", lambda *report: reports.append(report)))
    assert (reports[0], reports[-2]) == ((0, 100), (100, 100))


def test_a_plan_comes_as_stages_in_either_form(hive, session):
    plan = session.sql(f"EXPLAIN FORMATTED {JOIN}")
    assert (plan.stages.jobs, plan.question) == (1, None)
    text = session.sql(f"EXPLAIN {JOIN}")
    assert isinstance(text, Explanation)
    assert text.to_text().startswith("STAGE DEPENDENCIES:\n")


@pytest.mark.parametrize(("limit", "rows", "is_cut"), [(2499, 2499, True), (2500, 2500, False), (0, 2500, False)])
def test_fetching_stops_at_the_limit_and_says_so(hive, session, limit, rows, is_cut):
    hive.answers["SELECT n"] = NO_ROWS | {"schema": [["n", "int"]], "rows": ["NULL", *map(str, range(1, 2500))]}
    result = session.sql(f"SET hive_kernel.notices=false; SET hive_kernel.remote.max.rows={limit}; SELECT n")
    assert result.columns[0].to_list() == [None, *range(1, rows)]
    assert bool(result.notices) == is_cut
    if is_cut:
        with pytest.warns(UserWarning, match="Only the first 2,499 rows"):
            result.to_pandas()


def test_the_client_keeps_variables_and_files_and_the_server_gets_the_rest(hive, session, tmp_path):
    (tmp_path / "more.hql").write_text("DROP TABLE ${name}")
    session.sql("SET hivevar:name=t; SET x=1; SOURCE more.hql; USE `Sales`; DROP VIEW ${hiveconf:x}")
    assert hive.statements == ["SET x=1", "DROP TABLE t", "USE `Sales`", "DROP VIEW ${hiveconf:x}"]
    assert session.environment.database_in_use == "sales"
    with pytest.raises(HiveError, match="local warehouse's files"):
        session.sql("!hdfs dfs -rm -r /user/hive/warehouse")
    assert session.sql("!close\nSET x").to_text() == "x is undefined\n"
    assert session.environment.database_in_use == "default"
    assert hive.calls[-1] == "CloseSession"


@pytest.mark.parametrize("protocol", ["sasl", "http"])
@pytest.mark.parametrize("call", ["ExecuteStatement", "GetOperationStatus"])
def test_a_write_is_never_sent_again_and_nothing_falls_to_the_warehouse(serve, session, protocol, call):
    server = serve(protocol=protocol)
    session.connect(server.url + (";transportMode=http" if protocol == "http" else ""))
    server.hang_up_at = call
    with pytest.raises(ConnectionFailedError, match=r"(?s)was lost.*may or may not have taken effect"):
        session.sql(WRITE)
    calls, server.hang_up_at = list(server.calls), None
    with pytest.raises(ConnectionFailedError, match="!connect again"):
        session.sql("CREATE TABLE t (a INT)")
    assert session.sql("!close\nSHOW TABLES").row_count == 0
    assert server.statements.count(WRITE) == 1
    assert server.calls == calls


def test_a_server_that_goes_silent_is_given_up(hive, session, monkeypatch):
    monkeypatch.setattr(connection, "TIMEOUT_SECONDS", 0.2)
    released = threading.Event()
    hive._get_operation_status = lambda request: released.wait() and {}
    with pytest.raises(ConnectionFailedError, match="gave no answer"):
        session.sql(WRITE)
    released.set()


def test_an_interrupt_cancels_and_the_connection_goes_on(hive, session):
    hive.is_busy = True
    threading.Thread(target=lambda: hive.polled.wait() and _thread.interrupt_main()).start()
    with pytest.raises(KeyboardInterrupt):
        session.sql(f"{WRITE}; DROP TABLE names")
    assert hive.cancelled.is_set()
    assert session.sql("SELECT count(*) AS n FROM facts GROUP BY v").to_text() == "1\n"
    assert "DROP TABLE names" not in hive.statements


def test_an_interrupt_while_the_server_compiles_returns_and_holds_up_no_completion(hive, session):
    compiled, begin = threading.Event(), hive._execute_statement
    hive._execute_statement = lambda request: (_thread.interrupt_main(), compiled.wait(60), begin(request))[-1]
    with pytest.raises(KeyboardInterrupt) as first:
        session.sql(WRITE)
    assert "still compiling" in first.value.__notes__[0]
    started = time.monotonic()
    assert complete("SELECT * FROM n", 15, session.environment).candidates == []
    assert time.monotonic() - started < 20
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt) as second:
        session.sql("DROP TABLE names")
    assert second.value.__notes__ == ["This statement was not sent to the server."]
    hive._execute_statement = begin
    hive.calls.clear()
    compiled.set()
    session.sql("USE default")
    assert (hive.calls[0], hive.statements) == ("CloseOperation", [WRITE, "USE default"])


def test_a_cancel_that_the_server_does_not_confirm_is_not_claimed(hive, session, monkeypatch):
    monkeypatch.setattr("hive_kernel.remote.operation._CANCELLING_SECONDS", 0.2)
    hive.is_busy, stopped = True, threading.Event()
    hive._cancel_operation = lambda request: stopped.wait(60) and {}
    session.router.on_vertices = lambda vertices: _thread.interrupt_main()
    with pytest.raises(KeyboardInterrupt) as interrupt:
        session.sql(WRITE)
    stopped.set()
    assert "has not confirmed" in interrupt.value.__notes__[0]


def test_an_interrupt_that_comes_too_late_says_so(hive, session):
    def interrupt(vertices):
        raise KeyboardInterrupt

    session.router.on_vertices = interrupt
    with pytest.raises(KeyboardInterrupt) as late:
        session.sql(WRITE)
    assert late.value.__notes__ == ["This statement had already finished on the server."]


def test_explain_analyze_still_runs_where_the_setting_to_cancel_it_is_forbidden(hive, session):
    begin = hive._execute_statement
    hive.answers["refused"] = NO_ROWS | {"error": "Cannot modify it at runtime"}
    hive._execute_statement = lambda request: begin(
        type(request)(statement="refused") if request.confOverlay else request
    )
    session.sql("EXPLAIN ANALYZE SELECT 1")
    assert hive.statements == ["refused", "EXPLAIN ANALYZE SELECT 1"]


def test_the_progress_line_has_a_row_for_each_vertex(hive, session, monkeypatch):
    shown, line = [], progress.Progress()
    monkeypatch.setattr(progress, "publish", lambda output, *_, **__: shown.append(output))
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    hive.vertices = [
        ["Map 1 ....", "container", "RUNNING", "10", "4", "2", "4", "1", "0"],
        ["<b>Reducer 2 ", "container", "INITIALIZING", "-1", "0", "0", "-1", "0", "0"],
    ]
    session.router.on_vertices = lambda vertices: (line.report_vertices(vertices), line.tick())
    session.sql("SELECT count(*) AS n FROM facts GROUP BY v")
    wanted = ["Map 1: 4 of 10 tasks done, 2 running, 1 failed attempt", "<b>Reducer 2: initializing"]
    assert (shown[0].text.split("\n")[1:], shown[-1].text.split("\n")[1:]) == (wanted, [])
    assert "&lt;b&gt;Reducer 2" in shown[0].html


def test_an_error_keeps_each_cause_once_and_no_stack():
    attempt = (
        "attempt_17_0001_2_00_000000_0:java.lang.RuntimeException: Failed\n\tat a.B.c(B.java:1)\n"
        "Caused by: java.lang.RuntimeException: Failed\n\tat a.B.c(B.java:2)\n\t... 16 more\n"
        "Caused by: org.apache.HiveException: [Error 20003]: The script.\n\tat a.B.c(B.java:3)\n]"
    )
    report = f"FAILED: Execution Error, Vertex failed, vertexName=Map 1, vertexId=vertex_17, info=[{attempt * 4}"
    assert str(ServerError.from_report(report)) == (
        "FAILED: Execution Error, Vertex failed, vertexName=Map 1: Failed\n"
        "Caused by: HiveException: [Error 20003]: The script."
    )


def test_a_local_session_needs_no_thrift(tmp_path):
    code = "import sys; sys.modules['thrift'] = None; import hive_kernel, hive_magics; "
    code += "print(hive_kernel.Session(samples=False).sql('SELECT 1').to_text())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "1"


def test_connect_can_start_its_own_session(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server = serve()
    with Session.connect(f"{server.url}?tez.queue.name=small#day=7") as session:
        session.sql("DROP TABLE t${day}")
    assert server.configuration["set:hiveconf:tez.queue.name"] == "small"
    assert (server.statements[-1], server.calls[-1]) == ("DROP TABLE t7", "CloseSession")
    assert not list(tmp_path.iterdir())


def test_a_failed_connect_keeps_the_earlier_connection(hive, serve, session):
    with pytest.raises(ConnectionFailedError):
        session.connect(serve(password="other").url)
    session.sql(WRITE)
    assert hive.statements == [WRITE]


def test_without_thrift_the_extra_is_named(serve, session, monkeypatch):
    monkeypatch.setattr("hive_kernel.remote.router.find_spec", lambda name: None)
    with pytest.raises(UnsupportedError, match="cluster extra"):
        session.connect(serve().url)


def test_an_upload_that_fails_leaves_no_table(hive, session):
    session.sql("!close\nCREATE TABLE t AS SELECT 1 AS a")
    session.connect(hive.url)
    insert = "INSERT INTO TABLE `t` SELECT inline(array(struct(cast('1' AS int))))"
    hive.answers[insert] = NO_ROWS | {"error": "FAILED: Execution Error, return code 2"}
    with pytest.raises(HiveError, match=r"^FAILED: Execution Error, return code 2"):
        session.sql("!upload t")
    assert hive.statements[-3:] == ["CREATE TABLE `t` (`a` int) STORED AS ORC", insert, "DROP TABLE `t`"]


@pytest.mark.parametrize(
    ("query", "said"),
    [("SELECT explode(split(space(100000), ' ')) AS a", "more than"), ("SELECT create_union(0, 1) AS a", "uniontype")],
)
def test_an_upload_that_cannot_work_sends_nothing(hive, session, query, said):
    session.sql(f"!close\nCREATE VIEW v AS {query}")
    session.connect(hive.url)
    with pytest.raises(UnsupportedError, match=said):
        session.sql("!upload v TO fresh.v")
    assert hive.statements == ["USE `default`"]
