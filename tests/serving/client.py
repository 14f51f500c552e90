"""A bare client on PyHive's generated Thrift types, which owe nothing to our own declarations."""

from TCLIService import TCLIService, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TSaslClientTransport

RUNNING = (0, 1, 7)
FINISHED, CANCELED, FAILED = 2, 3, 5


class Client:
    def __init__(self, port, password="any"):
        stream = TSocket("127.0.0.1", port)
        stream.setTimeout(120_000)
        self.transport = TSaslClientTransport(stream, "127.0.0.1", "hive", "PLAIN", username="ann", password=password)
        self.transport.open()
        self._calls = TCLIService.Client(TBinaryProtocol(self.transport))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.transport.close()

    def call(self, method, **fields):
        return getattr(self._calls, method)(getattr(ttypes, f"T{method}Req")(**fields))

    def open(self, configuration=None, version=9):
        opened = self.call("OpenSession", client_protocol=version, configuration=configuration)
        self.session = opened.sessionHandle
        return opened

    def ask(self, method, **fields):
        return self.call(method, sessionHandle=self.session, **fields)

    def start(self, statement, **fields):
        return self.ask("ExecuteStatement", statement=statement, runAsync=True, **fields)

    def status(self, handle):
        return self.call("GetOperationStatus", operationHandle=handle)

    def finish(self, handle):
        while (status := self.status(handle)).operationState in RUNNING:
            pass  # A server holds back its answer while the statement runs.
        return status

    def fetch(self, handle, rows=1000, orientation=0, kind=0):
        return self.call("FetchResults", operationHandle=handle, orientation=orientation, maxRows=rows, fetchType=kind)

    def answer(self, started):
        """All that an operation gives, as plain data."""
        if started.status.statusCode:
            return {"refused": [started.status.sqlState, started.status.errorCode, started.status.errorMessage]}
        handle = started.operationHandle
        status, answer = self.finish(handle), {"type": handle.operationType}
        if status.operationState != FINISHED:
            answer["failed"] = [status.sqlState, status.errorCode, status.errorMessage]
        elif handle.hasResultSet:
            columns = self.call("GetResultSetMetadata", operationHandle=handle).schema.columns
            answer["columns"] = list(map(_description, columns))
            answer["rows"] = [row for page in iter(lambda: rows_of(self.fetch(handle)), []) for row in page]
        self.call("CloseOperation", operationHandle=handle)
        return answer

    def sql(self, statement, **fields):
        return self.answer(self.start(statement, **fields))


def rows_of(fetched):
    assert fetched.status.statusCode == 0, fetched.status.errorMessage
    columns = [next(filter(None, vars(union).values())) for union in fetched.results.columns or ()]
    return [list(row) for row in zip(*map(_values, columns), strict=True)]


def _values(column):
    nulls = int.from_bytes(column.nulls, "little")
    values = [value.hex() if isinstance(value, bytes) else value for value in column.values]
    return [None if nulls >> at & 1 else value for at, value in enumerate(values)]


def _description(column):
    entry = column.typeDesc.types[0].primitiveEntry
    sizes = sorted(entry.typeQualifiers.qualifiers.items()) if entry.typeQualifiers else ()
    return " ".join(map(str, [column.position, column.columnName, entry.type, *(size.i32Value for _, size in sizes)]))
