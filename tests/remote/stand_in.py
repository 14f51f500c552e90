"""HiveServer2's protocol on loopback, with real Hive's recorded answers.

It is for what the tests' real servers cannot show: Hive 2.3's formats, logins, TLS, and a failure at a chosen call.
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

from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TMessageType
from thrift.transport.TTransport import TMemoryBuffer

from hive_kernel.remote import protocol as t
from tests.remote.record import recorded

OK = t.Status(statusCode=t.StatusCode.SUCCESS)
NUMBERS = {
    "boolean": ("boolVal", "true".__eq__),
    "tinyint": ("byteVal", int),
    "smallint": ("i16Val", int),
    "int": ("i32Val", int),
    "bigint": ("i64Val", int),
    "float": ("doubleVal", float),
    "double": ("doubleVal", float),
}
TYPE_IDS = [*NUMBERS, "string", "timestamp", "binary", "array", "map", "struct", "uniontype", ""]
TYPE_IDS += ["decimal", "void", "date", "varchar", "char"]
PROGRESS_HEADING = ["VERTICES", "MODE", "STATUS", "TOTAL", "COMPLETED", "RUNNING", "PENDING", "FAILED", "KILLED"]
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
        self.vertices = []  # Rows of Beeline's table of progress.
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
        reader, writer = TBinaryProtocol(TMemoryBuffer(request)), TBinaryProtocol(TMemoryBuffer())
        method = t.METHODS[reader.readMessageBegin()[0]]
        self.calls.append(method.name)
        (arguments := method.arguments()).read(reader)
        handler = getattr(self, re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", method.name), lambda _: {})
        response = method.response(**{"status": OK, **handler(arguments.request)})
        writer.writeMessageBegin(method.name, TMessageType.REPLY, 0)
        method.result(success=response).write(writer)
        return None if method.name == self.hang_up_at else writer.trans.getvalue()

    def _open_session(self, request):
        self.configuration = request.configuration
        session = t.SessionHandle(sessionId=t.Identifier(guid=b"session", secret=b"secret"))
        return {"sessionHandle": session, "serverProtocolVersion": request.client_protocol}

    def _get_info(self, request):
        is_name = request.infoType == t.Info.DBMS_NAME
        return {"infoValue": t.InfoValue(stringValue="Apache Hive" if is_name else "2.3.9")}

    def _execute_statement(self, request):
        self.statements.append(request.statement)
        answer = self.answers.get(request.statement, NO_ROWS)
        if answer["error"]:
            message = f"Error while compiling statement: {answer['error']}"
            return {"status": t.Status(statusCode=t.StatusCode.ERROR, errorMessage=message)}
        schema = [["Explain", "string"]] if request.statement.startswith("EXPLAIN") else answer["schema"]
        return self._begin(schema, answer["rows"], answer["log"])

    def _get_schemas(self, request):
        return self._begin([["TABLE_SCHEM", "string"]], ["default"], [])

    def _begin(self, schema, rows, log):
        identity = str(len(self._operations)).encode()
        self._operations[identity] = {"schema": schema, "rows": list(rows), "to log": iter(log)}
        return {
            "operationHandle": t.OperationHandle(operationId=t.Identifier(guid=identity), hasResultSet=bool(schema))
        }

    def _operation(self, request):
        return self._operations[request.operationHandle.operationId.guid]

    def _get_operation_status(self, request):
        self.polled.set()
        operation = self._operation(request)
        operation["log"] = list(islice(operation["to log"], 1))
        is_running = operation["log"] or (self.is_busy and not self.cancelled.is_set())
        ended = t.State.CANCELED if operation.get("cancelled") else t.State.FINISHED
        update = t.ProgressUpdate(headerNames=PROGRESS_HEADING, rows=self.vertices, progressedPercentage=0.4)
        return {"operationState": t.State.RUNNING if is_running else ended, "progressUpdateResponse": update}

    def _cancel_operation(self, request):
        self._operation(request)["cancelled"] = self.is_busy
        self.cancelled.set()
        return {}

    def _get_result_set_metadata(self, request):
        columns = [_description(*column) for column in self._operation(request)["schema"]]
        return {"schema": t.Schema(columns=columns)}

    def _fetch_results(self, request):
        operation = self._operation(request)
        kind, count = ("log", 1) if request.fetchType else ("rows", min(request.maxRows, 1000))
        lines, operation[kind] = operation[kind][:count], operation[kind][count:]
        types = ["string"] if request.fetchType else [type_ for _, type_ in operation["schema"]]
        rows = [line.split("\t", len(types) - 1) for line in lines]
        columns = [_column(type_, [row[at] for row in rows]) for at, type_ in enumerate(types)]
        return {"results": t.RowSet(columns=columns)}


def _description(name, type_):
    word = re.match(r"\w+", type_)[0]
    labels = {"decimal": ["precision", "scale"], "char": ["characterMaximumLength"]}.get(word.removeprefix("var"))
    sizes = zip(labels or [], re.findall(r"\d+", type_), strict=False)
    qualifiers = t.Qualifiers(qualifiers={label: t.Qualifier(i32Value=int(size)) for label, size in sizes})
    entry = t.TypeEntry(primitiveEntry=t.PrimitiveEntry(type=TYPE_IDS.index(word), typeQualifiers=qualifiers))
    return t.ColumnDescription(columnName=name, typeDesc=t.TypeDescription(types=[entry]))


def _column(type_, cells):
    field, convert = NUMBERS.get(type_, ("stringVal", str.encode))
    nulls = sum(1 << at for at, cell in enumerate(cells) if cell == "NULL")
    values = [convert("0" if cell == "NULL" else cell) for cell in cells]
    return t.Column(
        **{field: t.VALUES[field](values=values, nulls=nulls.to_bytes(-(-nulls.bit_length() // 8), "little"))}
    )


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
