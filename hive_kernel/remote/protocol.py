"""The part of HiveServer2's Thrift interface, TCLIService, that our client and server use.

Other fields are skipped when read.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Any, NamedTuple

from thrift.protocol.TBase import TBase
from thrift.Thrift import TApplicationException, TMessageType, TType

COLUMNAR_VERSION = 5  # HIVE_CLI_SERVICE_PROTOCOL_V6, of Hive 0.13
NEWEST_VERSION = 9  # V10, of Hive 2.2


class StatusCode(IntEnum):
    SUCCESS = 0
    ERROR = 3
    INVALID_HANDLE = 4


class State(IntEnum):
    INITIALIZED = 0
    RUNNING = 1
    FINISHED = 2
    CANCELED = 3
    ERROR = 5
    PENDING = 7
    TIMED_OUT = 8


class Info(IntEnum):
    SERVER_NAME = 13
    DBMS_NAME = 17
    DBMS_VERSION = 18
    KEYWORDS = 10006


class Orientation(IntEnum):
    NEXT = 0
    FIRST = 4


class FetchType(IntEnum):
    ROWS = 0
    LOG = 1


class Struct(TBase):  # type: ignore[misc]
    """A field that is not given is None, and is not sent."""

    __slots__: tuple[str, ...] = ()

    def __init__(self, **values: Any) -> None:
        for name, value in {**dict.fromkeys(self.__slots__), **values}.items():
            setattr(self, name, value)


class _Type(NamedTuple):
    code: int
    spec: Any = None


def _type(of: _Type | type[Struct]) -> _Type:
    return of if isinstance(of, _Type) else _Type(TType.STRUCT, [of, of.thrift_spec])


def _list(item: _Type | type[Struct]) -> _Type:
    return _Type(TType.LIST, (*_type(item), False))


def _map(value: _Type | type[Struct]) -> _Type:
    return _Type(TType.MAP, (*_STRING, *_type(value), False))


def _struct(name: str, /, **fields: tuple[int, _Type | type[Struct]]) -> type[Struct]:
    """Each field has its number and its type."""
    specs = {at: (at, _type(of).code, label, _type(of).spec, None) for label, (at, of) in fields.items()}
    thrift_spec = tuple(map(specs.get, range(max(specs) + 1)))
    return type(name, (Struct,), {"__slots__": tuple(fields), "thrift_spec": thrift_spec})


_BOOL, _BYTE, _DOUBLE = _Type(TType.BOOL), _Type(TType.BYTE), _Type(TType.DOUBLE)
_I16, _I32, _I64 = _Type(TType.I16), _Type(TType.I32), _Type(TType.I64)
_STRING, _BINARY = _Type(TType.STRING, "UTF8"), _Type(TType.STRING, "BINARY")

Status = _struct("Status", statusCode=(1, _I32), sqlState=(3, _STRING), errorCode=(4, _I32), errorMessage=(5, _STRING))
Identifier = _struct("Identifier", guid=(1, _BINARY), secret=(2, _BINARY))
SessionHandle = _struct("SessionHandle", sessionId=(1, Identifier))
OperationHandle = _struct(
    "OperationHandle", operationId=(1, Identifier), operationType=(2, _I32), hasResultSet=(3, _BOOL)
)
InfoValue = _struct("InfoValue", stringValue=(1, _STRING))
ProgressUpdate = _struct(
    "ProgressUpdate",
    headerNames=(1, _list(_STRING)),
    rows=(2, _list(_list(_STRING))),
    progressedPercentage=(3, _DOUBLE),
)

Qualifier = _struct("Qualifier", i32Value=(1, _I32))
Qualifiers = _struct("Qualifiers", qualifiers=(1, _map(Qualifier)))
PrimitiveEntry = _struct("PrimitiveEntry", type=(1, _I32), typeQualifiers=(2, Qualifiers))
TypeEntry = _struct("TypeEntry", primitiveEntry=(1, PrimitiveEntry))
TypeDescription = _struct("TypeDescription", types=(1, _list(TypeEntry)))
ColumnDescription = _struct(
    "ColumnDescription", columnName=(1, _STRING), typeDesc=(2, TypeDescription), position=(3, _I32)
)
Schema = _struct("Schema", columns=(1, _list(ColumnDescription)))

# Text comes as bytes, since a server does not check that it is UTF-8.
_VALUE_TYPES = {"boolVal": _BOOL, "byteVal": _BYTE, "i16Val": _I16, "i32Val": _I32, "i64Val": _I64}
_VALUE_TYPES |= {"doubleVal": _DOUBLE, "stringVal": _BINARY, "binaryVal": _BINARY}
VALUES = {name: _struct(name, values=(1, _list(of)), nulls=(2, _BINARY)) for name, of in _VALUE_TYPES.items()}
Column = _struct("Column", **{name: (at, values) for at, (name, values) in enumerate(VALUES.items(), 1)})  # a union
# `rows` is the form before Hive 0.13. It must be there, and is always empty.
RowSet = _struct("RowSet", startRowOffset=(1, _I64), rows=(2, _list(Column)), columns=(3, _list(Column)))


class Method:
    """A call takes one struct and gives one, which mostly starts with a status. Thrift wraps each in another."""

    def __init__(self, name: str, request: dict[str, Any], response: dict[str, Any]) -> None:
        self.name = name
        self.request = _struct(f"{name}Request", **request)
        status = {} if "queryId" in response else {"status": (1, Status)}
        self.response = _struct(f"{name}Response", **status, **response)
        self.arguments = _struct(f"{name}Arguments", request=(1, self.request))
        self.result = _struct(f"{name}Result", success=(0, self.response))

    def call(self, protocol: Any, request: Struct) -> Any:
        protocol.writeMessageBegin(self.name, TMessageType.CALL, 0)
        self.arguments(request=request).write(protocol)
        protocol.writeMessageEnd()
        protocol.trans.flush()
        answer = TApplicationException() if protocol.readMessageBegin()[1] == TMessageType.EXCEPTION else self.result()
        answer.read(protocol)
        protocol.readMessageEnd()
        if isinstance(answer, TApplicationException):
            raise answer
        return answer.success

    def reply(self, protocol: Any, sequence: int, response: Struct) -> None:
        protocol.writeMessageBegin(self.name, TMessageType.REPLY, sequence)
        self.result(success=response).write(protocol)
        protocol.writeMessageEnd()


_IN_SESSION = {"sessionHandle": (1, SessionHandle)}
_OF_OPERATION = {"operationHandle": (1, OperationHandle)}
_STARTED = {"operationHandle": (2, OperationHandle)}
_IN_SCHEMAS = {**_IN_SESSION, "schemaName": (3, _STRING)}
_IN_TABLES = {**_IN_SCHEMAS, "tableName": (4, _STRING)}

METHODS = {
    method.name: method
    for method in (
        Method(
            "OpenSession",
            {"client_protocol": (1, _I32), "username": (2, _STRING), "configuration": (4, _map(_STRING))},
            {
                "serverProtocolVersion": (2, _I32),
                "sessionHandle": (3, SessionHandle),
                "configuration": (4, _map(_STRING)),
            },
        ),
        Method("CloseSession", _IN_SESSION, {}),
        Method("GetInfo", {**_IN_SESSION, "infoType": (2, _I32)}, {"infoValue": (2, InfoValue)}),
        Method(
            "ExecuteStatement",
            {
                **_IN_SESSION,
                "statement": (2, _STRING),
                "confOverlay": (3, _map(_STRING)),
                "runAsync": (4, _BOOL),
                "queryTimeout": (5, _I64),
            },
            _STARTED,
        ),
        Method("SetClientInfo", _IN_SESSION, {}),
        Method("GetTypeInfo", _IN_SESSION, _STARTED),
        Method("GetCatalogs", _IN_SESSION, _STARTED),
        Method("GetSchemas", _IN_SCHEMAS, _STARTED),
        Method("GetTables", {**_IN_TABLES, "tableTypes": (5, _list(_STRING))}, _STARTED),
        Method("GetTableTypes", _IN_SESSION, _STARTED),
        Method("GetColumns", {**_IN_TABLES, "columnName": (5, _STRING)}, _STARTED),
        Method("GetFunctions", {**_IN_SESSION, "functionName": (4, _STRING)}, _STARTED),
        Method("GetPrimaryKeys", _IN_TABLES, _STARTED),
        Method(
            "GetCrossReference",
            {
                **_IN_SESSION,
                "parentSchemaName": (3, _STRING),
                "parentTableName": (4, _STRING),
                "foreignSchemaName": (6, _STRING),
                "foreignTableName": (7, _STRING),
            },
            _STARTED,
        ),
        Method(
            "GetOperationStatus",
            {**_OF_OPERATION, "getProgressUpdate": (2, _BOOL)},
            {
                "operationState": (2, _I32),
                "sqlState": (3, _STRING),
                "errorCode": (4, _I32),
                "errorMessage": (5, _STRING),
                "hasResultSet": (9, _BOOL),
                "progressUpdateResponse": (10, ProgressUpdate),
                "numModifiedRows": (11, _I64),
            },
        ),
        Method("GetQueryId", _OF_OPERATION, {"queryId": (1, _STRING)}),
        Method("CancelOperation", _OF_OPERATION, {}),
        Method("CloseOperation", _OF_OPERATION, {}),
        Method("GetResultSetMetadata", _OF_OPERATION, {"schema": (2, Schema)}),
        Method(
            "FetchResults",
            {**_OF_OPERATION, "orientation": (2, _I32), "maxRows": (3, _I64), "fetchType": (4, _I16)},
            {"hasMoreRows": (2, _BOOL), "results": (3, RowSet)},
        ),
    )
}
