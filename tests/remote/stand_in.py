"""HiveServer2's protocol on loopback, with real Hive's recorded answers.

It is for what Spark's server cannot show: Hive's own formats, logins, TLS, and a failure at a chosen call.
"""

import re
import socket
import struct
import threading
from base64 import b64decode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from itertools import islice
from socketserver import StreamRequestHandler, ThreadingTCPServer

from impala._thrift_gen.TCLIService import TCLIService
from impala._thrift_gen.TCLIService import ttypes as t
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TTransport import TMemoryBuffer

from tests.remote.record import recorded

OK = t.TStatus(t.TStatusCode.SUCCESS_STATUS)
NUMBERS = {
    "boolean": ("boolVal", t.TBoolColumn, "true".__eq__),
    "tinyint": ("byteVal", t.TByteColumn, int),
    "smallint": ("i16Val", t.TI16Column, int),
    "int": ("i32Val", t.TI32Column, int),
    "bigint": ("i64Val", t.TI64Column, int),
    "float": ("doubleVal", t.TDoubleColumn, float),
    "double": ("doubleVal", t.TDoubleColumn, float),
}
NO_ROWS = {"rows": [], "schema": [], "error": None, "log": []}


class StandIn(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, *, password=None, tls=None, protocol="sasl"):
        super().__init__(("127.0.0.1", 0), _Http if protocol == "http" else _Sasl)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"jdbc:hive2://127.0.0.1:{self.server_address[1]}/default"
        self.password, self.answers = password, recorded()["answers"]
        self.logins, self.calls, self.statements, self.configuration = [], [], [], None
        self.hang_up_at = None  # the name of a call
        self.is_busy = False  # Statements run until they are cancelled.
        self.polled, self.cancelled = threading.Event(), threading.Event()
        self._operations = {}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def admits(self, user, password):
        self.logins.append((user, password))
        return self.password in (None, password)

    def respond(self, request):
        """None where the server hangs up."""
        self.calls.append(method := TBinaryProtocol(TMemoryBuffer(request)).readMessageBegin()[0])
        response = TMemoryBuffer()
        TCLIService.Processor(self).process(TBinaryProtocol(TMemoryBuffer(request)), TBinaryProtocol(response))
        return None if method == self.hang_up_at else response.getvalue()

    def __getattr__(self, method):
        """Thrift's processor calls OpenSession, where the method here is _open_session."""
        if not method[0].isupper():
            raise AttributeError(method)
        handler = getattr(self, re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", method), lambda _: {})
        return lambda request: getattr(t, f"T{method}Resp")(**{"status": OK, **handler(request)})

    def _open_session(self, request):
        self.configuration = request.configuration
        session = t.TSessionHandle(t.THandleIdentifier(b"session", b"secret"))
        return {"sessionHandle": session, "serverProtocolVersion": request.client_protocol}

    def _get_info(self, request):
        is_name = request.infoType == t.TGetInfoType.CLI_DBMS_NAME
        return {"infoValue": t.TGetInfoValue(stringValue="Apache Hive" if is_name else "2.3.9")}

    def _execute_statement(self, request):
        self.statements.append(request.statement)
        answer = self.answers.get(request.statement, NO_ROWS)
        if answer["error"]:
            message = f"Error while compiling statement: {answer['error']}"
            return {"status": t.TStatus(t.TStatusCode.ERROR_STATUS, errorMessage=message)}
        schema = [["Explain", "string"]] if request.statement.startswith("EXPLAIN") else answer["schema"]
        return self._begin(schema, answer["rows"], answer["log"])

    def _get_schemas(self, request):
        return self._begin([["TABLE_SCHEM", "string"]], ["default"], [])

    def _begin(self, schema, rows, log):
        identity = str(len(self._operations)).encode()
        self._operations[identity] = {"schema": schema, "rows": list(rows), "to log": iter(log)}
        return {"operationHandle": t.TOperationHandle(t.THandleIdentifier(identity, b""), 0, bool(schema))}

    def _operation(self, request):
        return self._operations[request.operationHandle.operationId.guid]

    def _get_operation_status(self, request):
        self.polled.set()
        operation = self._operation(request)
        operation["log"] = list(islice(operation["to log"], 1))
        is_running = operation["log"] or (self.is_busy and not self.cancelled.is_set())
        states = t.TOperationState
        return {"operationState": states.RUNNING_STATE if is_running else states.FINISHED_STATE}

    def _cancel_operation(self, request):
        self.cancelled.set()
        return {}

    def _get_result_set_metadata(self, request):
        columns = [_description(*column) for column in self._operation(request)["schema"]]
        return {"schema": t.TTableSchema(columns)}

    def _fetch_results(self, request):
        operation = self._operation(request)
        kind, count = ("log", 1) if request.fetchType else ("rows", min(request.maxRows, 1000))
        lines, operation[kind] = operation[kind][:count], operation[kind][count:]
        types = ["string"] if request.fetchType else [type_ for _, type_ in operation["schema"]]
        rows = [line.split("\t", len(types) - 1) for line in lines]
        columns = [_column(type_, [row[at] for row in rows]) for at, type_ in enumerate(types)]
        return {"hasMoreRows": False, "results": t.TRowSet(0, [], columns)}


def _description(name, type_):
    word = re.match(r"\w+", type_)[0]
    code = getattr(t.TTypeId, f"{ {'void': 'null', 'uniontype': 'union'}.get(word, word).upper() }_TYPE")
    labels = {"decimal": ["precision", "scale"], "char": ["characterMaximumLength"]}.get(word.removeprefix("var"))
    sizes = zip(labels or [], re.findall(r"\d+", type_), strict=False)
    qualifiers = t.TTypeQualifiers({label: t.TTypeQualifierValue(int(size)) for label, size in sizes})
    return t.TColumnDesc(name, t.TTypeDesc([t.TTypeEntry(t.TPrimitiveTypeEntry(code, qualifiers))]), 0)


def _column(type_, cells):
    field, kind, convert = NUMBERS.get(type_, ("stringVal", t.TStringColumn, str.encode))
    nulls = sum(1 << at for at, cell in enumerate(cells) if cell == "NULL")
    values = [convert("0" if cell == "NULL" else cell) for cell in cells]
    return t.TColumn(**{field: kind(values, nulls.to_bytes(-(-nulls.bit_length() // 8), "little"))})


class _Sasl(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(struct.error, OSError):  # The client has gone.
            self._frame(skip=1)
            _, user, password = self._frame(skip=1).decode().split("\0")
            if not self.server.admits(user, password):
                self._send(f"Error validating the login {user}/{password}".encode(), status=b"\3")
                return
            self._send(b"", status=b"\5")
            while response := self.server.respond(self._frame()):
                self._send(response)
            self.connection.shutdown(socket.SHUT_RDWR)

    def _frame(self, skip=0):
        return self.rfile.read(*struct.unpack(">I", self.rfile.read(skip + 4)[skip:]))

    def _send(self, body, status=b""):
        self.wfile.write(status + struct.pack(">I", len(body)) + body)


class _Http(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        login = b64decode(self.headers["Authorization"].split()[1]).decode().split(":", 1)
        if self.path != "/cliservice" or not self.server.admits(*login):
            self.send_error(401)
        elif response := self.server.respond(request):
            self.send_response(200)
            self.send_header("Content-Length", str(len(response)))
            self.end_headers()
            self.wfile.write(response)

    def log_message(self, *_):
        pass
