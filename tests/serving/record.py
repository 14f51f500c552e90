"""Record what real HiveServer2 3.1 and 4 answer to a database tool's calls, in hiveserver2.json.

python -m tests.serving.record
"""

import json
import re
from pathlib import Path

from tests.remote.real_server import running_server
from tests.serving.client import Client

RECORDING = Path(__file__).with_name("hiveserver2.json")
# The reference Hives run with this off.
DEFAULTS = {"set:hiveconf:hive.resultset.use.unique.column.names": "true", "set:hivevar:day": "7"}
STATEMENTS = [
    "CREATE DATABASE shop",
    """CREATE TABLE shop.every (yes BOOLEAN COMMENT 'a remark', tiny TINYINT, small SMALLINT, whole INT, big BIGINT,
    single FLOAT, twice DOUBLE, exact DECIMAL(7,2), words STRING, bounded VARCHAR(4), padded CHAR(3), raw BINARY,
    born DATE, moment TIMESTAMP, items ARRAY<STRING>, keyed MAP<INT,DOUBLE>, record STRUCT<a:INT,b:DATE>)
    COMMENT 'every type' PARTITIONED BY (part STRING) STORED AS ORC""",
    """INSERT INTO shop.every PARTITION (part = 'a') SELECT true, -1, 2, 3, 9007199254740993, 1.1, 1e100, 1.5, 'é"',
    'ab', 'a', unhex('00ff'), '2020-01-02', '2020-01-02 03:04:05', array('x', NULL), map(1, 2.5D),
    named_struct('a', 1, 'b', DATE '2020-01-02')""",
    "ALTER TABLE shop.every ADD PARTITION (part = 'b')",
    """CREATE TABLE shop.owners (id INT, name STRING NOT NULL DISABLE,
    CONSTRAINT pk PRIMARY KEY (id) DISABLE NOVALIDATE)""",
    """CREATE EXTERNAL TABLE shop.pets_1 (id INT, owner INT,
    CONSTRAINT fk FOREIGN KEY (owner) REFERENCES shop.owners (id) DISABLE NOVALIDATE)""",
    "CREATE VIEW shop.named AS SELECT name FROM shop.owners",
    "USE shop",
    "CREATE TEMPORARY TABLE passing (n INT)",
    "SELECT * FROM every",
    "SELECT e.*, whole, e.big, tiny AS t, small + 1 FROM every e WHERE false",
    "SELECT * FROM owners o JOIN pets_1 ON o.id = pets_1.owner",
    "SELECT * FROM named",
    "SELECT * FROM (SELECT 1 AS a, 2) s",
    "SELECT * FROM (SELECT array(1) AS a) s LATERAL VIEW explode(a) v AS n",
    "SELECT * FROM owners UNION ALL SELECT * FROM owners",
    "SELECT * FROM owners ORDER BY id LIMIT 1",
    "SELECT DISTINCT * FROM owners",
    "WITH w AS (SELECT 1 AS a) SELECT * FROM w",
    "SELECT 1 AS a, 2 AS a",
    "SELECT NULL, CAST(NULL AS INT), CAST(NULL AS BINARY), INTERVAL '1' DAY, INTERVAL '1-2' YEAR TO MONTH, ${day}",
    "SELECT create_union(0, 1, 'a'), CAST('2020-01-02 03:04:05 UTC' AS TIMESTAMP WITH LOCAL TIME ZONE) IS NULL",
    "-- a comment\nSELECT ';'",
    "SHOW DATABASES LIKE 'shop'",
    "SHOW TABLES",
    "SHOW PARTITIONS every",
    "SHOW COLUMNS IN pets_1",
    "DESCRIBE every",
    "DESCRIBE owners",
    "SET hive.exec.reducers.max=7",
    "SET hive.exec.reducers.max",
    "SET hivevar:day",
    "RESET",
    "SELECT * FROM nowhere",
    "SELECT nothing FROM owners",
    "SELEC 1",
    "SELECT 1; SELECT 2",
    "SELECT assert_true(count(*) > 5) FROM every",
    "CREATE DATABASE shop",
]
CALLS = [
    ("GetCatalogs", {}),
    ("GetSchemas", {}),
    ("GetSchemas", {"schemaName": "s_o%"}),
    ("GetSchemas", {"schemaName": ""}),
    ("GetSchemas", {"schemaName": "SH*"}),
    ("GetTableTypes", {}),
    ("GetTypeInfo", {}),
    ("GetTables", {"schemaName": "shop"}),
    ("GetTables", {"schemaName": "%", "tableName": "PETS\\_1"}),
    ("GetTables", {"schemaName": ".*", "tableName": "own.*"}),
    ("GetTables", {"schemaName": "shop", "tableName": "%", "tableTypes": ["VIEW"]}),
    ("GetTables", {"schemaName": "shop", "tableName": "%", "tableTypes": ["TABLE"]}),
    ("GetTables", {"schemaName": "shop", "tableName": "%", "tableTypes": ["EXTERNAL_TABLE"]}),
    ("GetTables", {"schemaName": "nowhere"}),
    ("GetColumns", {"schemaName": "shop", "tableName": "every"}),
    ("GetColumns", {"schemaName": "shop", "tableName": "%", "columnName": "%ame"}),
    ("GetColumns", {"schemaName": "shop", "tableName": "owners", "columnName": ".*"}),
    ("GetColumns", {"schemaName": "shop", "tableName": "passing"}),
    ("GetFunctions", {"functionName": "lpa%"}),
    ("GetFunctions", {"functionName": "explode"}),
    ("GetPrimaryKeys", {"schemaName": "shop", "tableName": "owners"}),
    ("GetPrimaryKeys", {"schemaName": "shop", "tableName": "every"}),
    ("GetCrossReference", {"parentSchemaName": "shop", "parentTableName": "owners"}),
    ("GetCrossReference", {"foreignSchemaName": "shop", "foreignTableName": "pets_1"}),
]
INFORMATION = [13, 17, 18]


def answers(client):
    """Works on any server, so that a test can ask ours just what Hive was asked."""
    client.open(DEFAULTS)
    found = {}
    for at, statement in enumerate(STATEMENTS):
        found[f"{at}: {' '.join(statement.split())[:90]}"] = client.sql(statement)
    for method, fields in CALLS:
        found[f"{method} {fields}"] = client.answer(client.ask(method, **fields))
    for kind in INFORMATION:
        value = client.ask("GetInfo", infoType=kind).infoValue
        found[f"GetInfo {kind}"] = {name: each for name, each in vars(value).items() if each is not None}
    for answer in found.values():
        for outcome in answer.keys() & {"refused", "failed"}:  # The rest of a message has ids and Java's stack.
            answer[outcome][2] = re.match(r"[^:]*(: FAILED: \w+)?", answer[outcome][2])[0]
    return found


def recorded():
    return json.loads(RECORDING.read_text(encoding="utf-8"))


if __name__ == "__main__":
    parts = []
    for hive in ("3.1", "4"):
        with running_server(hive) as server, Client(server.port) as client:
            lines = [json.dumps({name: answer}, ensure_ascii=False)[1:-1] for name, answer in answers(client).items()]
        parts.append(f'"{hive}": {{\n' + ",\n".join(lines) + "\n}")
    RECORDING.write_text("{" + ",\n".join(parts) + "}\n", encoding="utf-8")
