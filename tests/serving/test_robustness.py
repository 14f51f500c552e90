"""Many clients, rude clients, cancelling, and the limits."""

import random
import socket
import struct
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from TCLIService import TCLIService, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TApplicationException
from thrift.transport.TTransport import TMemoryBuffer

from hive_kernel import Session
from hive_kernel.serving.listener import MAX_REQUEST_BYTES
from hive_kernel.serving.options import Options
from tests.serving.client import CANCELED, Client, rows_of

NUMBERS = "(SELECT posexplode(split(space(299999), ' ')) AS (n, s))"
# It would take many minutes.
ENDLESS = f"SELECT count(*) AS n FROM {NUMBERS} a JOIN {NUMBERS} b WHERE hash(a.n, b.n) % 1000003 = a.n + b.n"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_resting(process):
    before = sum(process.cpu_times()[:2])
    time.sleep(0.3)
    return sum(process.cpu_times()[:2]) == before


def started(client, statement, **fields):
    handle = client.start(statement, **fields).operationHandle
    assert client.status(handle).operationState == 1
    return handle


def test_twenty_clients_at_once_lose_nothing(server, client):
    client.sql("CREATE TABLE visits (client INT, turn INT)")

    def visit(number):
        with server.connect(configuration={"set:hivevar:me": str(number)}) as own:
            for turn in range(5):
                assert own.sql(f"INSERT INTO visits VALUES (${{me}}, {turn})") == {"type": 0}
                assert own.sql("SELECT count(*) FROM visits WHERE client = ${me}")["rows"] == [[turn + 1]]

    with ThreadPoolExecutor(20) as pool:
        list(pool.map(visit, range(20)))
    assert sorted(client.sql("SELECT * FROM visits")["rows"]) == [[n, turn] for n in range(20) for turn in range(5)]


def test_cancelling_stops_the_work_and_keeps_the_session(server):
    with server.connect() as client, Client(server.port, server.password) as second:
        client.sql("SET hivevar:kept=7")
        earlier = client.start("SELECT 1").operationHandle
        running, waiting = started(client, f"CREATE TABLE never AS {ENDLESS}"), client.start(ENDLESS).operationHandle
        assert (running.hasResultSet, waiting.hasResultSet) == (False, True)
        assert rows_of(client.fetch(earlier)) == [[1]]
        for handle in (waiting, running):
            second.call("CancelOperation", operationHandle=handle)
            assert client.status(handle).operationState == CANCELED
        until(lambda: all(map(is_resting, server.workers())))
        assert client.sql("SELECT ${kept}")["rows"] == [[7]]
        assert client.sql("SHOW TABLES LIKE 'never'")["rows"] == []
        assert client.finish(client.start(ENDLESS, queryTimeout=1).operationHandle).operationState == 8


def test_a_write_is_cancelled_or_done_whenever_the_cancel_comes(server):
    chance, done = random.Random(1), []
    with server.connect() as client, Session(server.home / "warehouse") as owner:
        client.sql("CREATE TABLE raced (n INT)")
        for number in range(4):
            with owner.environment.warehouse.writing():  # The statement waits for this.
                handle = client.start(f"INSERT INTO raced VALUES ({number})").operationHandle
                if number == 0:
                    client.call("CancelOperation", operationHandle=handle)
            time.sleep(chance.uniform(0, 0.1))
            client.call("CancelOperation", operationHandle=handle)
            done += [[number]] * (client.finish(handle).operationState != CANCELED)
        assert [0] not in done
        assert sorted(client.sql("SELECT n FROM raced")["rows"]) == done


def test_work_ends_with_its_client_and_with_the_server(serve):
    server = serve()
    with server.connect() as client:
        client.sql("CREATE TEMPORARY TABLE t AS SELECT 1 AS a")
        started(client, ENDLESS)
    until(lambda: not server.workers())
    assert not list(server.home.rglob("000000_0"))
    with server.connect() as client:
        started(client, ENDLESS)
        workers = server.workers()
        server.process.kill()
        until(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in workers))


def test_a_session_that_dies_harms_no_other(serve):
    server = serve()
    with server.connect() as doomed:
        [worker] = server.workers()
        with server.connect() as other:
            handle = started(doomed, ENDLESS)
            worker.kill()
            assert "Connect again" in doomed.finish(handle).errorMessage
            assert other.sql("SELECT 1")["rows"] == [[1]]
            server.process.terminate()
            assert server.process.wait() == 0


def test_a_bad_frame_harms_no_one_else(server, client):
    chance, login = random.Random(25), f"\0ann\0{server.password}".encode()
    greeting = b"\1\0\0\0\5PLAIN\5" + struct.pack(">I", len(login)) + login
    buffer = TMemoryBuffer()
    TCLIService.Client(TBinaryProtocol(buffer)).send_GetTables(
        ttypes.TGetTablesReq(client.session, "", "a", "b", ["c"])
    )
    sound = buffer.getvalue()
    frames = [b"", sound[:30], sound[:21] + b"\x0c\0\x63" * 5000, sound[:21] + b"\x0f\0\x63\x0c\x7f\xff\xff\xff"]
    for _ in range(200):
        changed = bytearray(sound)
        for at in chance.sample(range(len(sound)), chance.randint(1, 3)):
            changed[at] = chance.randrange(256)
        frames.append(bytes(changed))
    streams = [b"GET / HTTP/1.1\r\n\r\n", sound, b"\1\xff\xff\xff\xff", greeting[:-9], greeting + b"\0\0\1\0cut short"]
    streams += [greeting + struct.pack(">I", MAX_REQUEST_BYTES + 1), *(chance.randbytes(50) for _ in range(20))]
    streams += [
        greeting + b"".join(struct.pack(">I", len(frame)) + frame for frame in frames[at::20]) for at in range(20)
    ]
    with server.connect() as bystander, socket.create_connection(("127.0.0.1", server.port)) as silent:
        silent.sendall(greeting + b"\0\0")
        for stream in streams:
            with socket.create_connection(("127.0.0.1", server.port)) as rude:
                rude.sendall(stream)
                try:
                    rude.shutdown(socket.SHUT_WR)
                    rude.makefile("rb").read()
                except OSError:  # The server has hung up first.
                    pass
        assert bystander.sql("SELECT 1")["rows"] == [[1]]
    assert "Traceback" not in server.messages


def test_a_wrong_call_gets_an_error_and_the_connection_lives(client):
    handle = client.start("SELECT 1").operationHandle
    with pytest.raises(TApplicationException, match="Invalid method name"):
        client.ask("GetDelegationToken", owner="a", renewer="b")
    assert "Unrecognized" in client.ask("GetInfo", infoType=999).status.errorMessage
    assert "one row or more" in client.fetch(handle, -1).status.errorMessage
    assert "FETCH_NEXT" in client.fetch(handle, orientation=1).status.errorMessage
    assert "older than" in client.call("OpenSession", client_protocol=2).status.errorMessage
    assert rows_of(client.fetch(handle)) == [[1]]
    handle.operationId.secret = client.session.sessionId.secret = bytes(16)
    assert "Invalid OperationHandle" in client.fetch(handle).status.errorMessage
    assert "Invalid SessionHandle" in client.start("SELECT 1").status.errorMessage


def test_a_sessions_operations_and_results_are_bounded(client):
    handles = [client.start("SELECT 1").operationHandle for _ in range(Options.max_operations)]
    assert "limit" in client.start("SELECT 1").status.errorMessage
    for handle in handles:
        client.call("CloseOperation", operationHandle=handle)
    half = f"SELECT repeat('x', {Options.max_result_bytes // 2})"
    assert client.finish(client.start(half).operationHandle).errorMessage is None
    assert "has room for" in client.sql(half)["failed"][2]


def test_sessions_and_connections_are_bounded(serve):
    server = serve("--max-sessions", "1")
    first, *others = (Client(server.port, server.password) for _ in range(4))
    with pytest.raises(Exception, match=r"too many connections|Broken pipe|reset|unexpected"):
        Client(server.port, server.password)
    first.open()
    assert "--max-sessions" in others[0].open().status.errorMessage
    first.ask("CloseSession")
    assert others[0].open().sessionHandle
    for client in (first, *others):
        client.transport.close()


def test_an_idle_session_is_ended_but_not_one_that_works(serve):
    server = serve("--idle-minutes", "0.05")
    with server.connect() as working:
        handle = started(working, ENDLESS)
        with server.connect() as idle:
            until(lambda: len(server.workers()) == 1)
            working.session = idle.session
        assert "Invalid SessionHandle" in working.start("SELECT 1").status.errorMessage
        assert working.status(handle).operationState == 1
