"""Record real Hive's plans and answers in hive.json, for the plan reader and the stand-in server.

python -m tests.remote.record
"""

import json
import re
from pathlib import Path

from tests.oracle.replay import reference

RECORDING = Path(__file__).with_name("hive.json")
TABLES = [
    "CREATE TABLE facts (k INT, v STRING, tags ARRAY<STRING>)",
    "CREATE TABLE names (k INT, name STRING)",
    "CREATE TABLE days (k INT) PARTITIONED BY (day STRING)",
    "INSERT INTO facts SELECT 1, 'a long enough value', array('x')",
    "INSERT INTO names VALUES (1, 'n')",
]
JOIN = "SELECT v, name FROM facts f JOIN names n ON f.k = n.k"
# Each with the setting, if any, that is false for it.
PLANS = {
    "fetch": ("SELECT k FROM facts WHERE k > 1 LIMIT 3", None),
    "two jobs": ("SELECT v, count(*) AS n FROM facts GROUP BY v ORDER BY n", None),
    "map join": (JOIN, None),
    "shuffle join": (JOIN, "hive.auto.convert.join"),
    "conditional join": (JOIN, "hive.auto.convert.join.noconditionaltask"),
    "union": ("SELECT k FROM facts UNION ALL SELECT k FROM names", None),
    "lateral view": ("SELECT k, tag FROM facts LATERAL VIEW explode(tags) t AS tag", None),
    "window": ("SELECT k, rank() OVER (PARTITION BY v ORDER BY k) FROM facts", None),
    "insert": ("INSERT OVERWRITE TABLE days PARTITION (day = 'x') SELECT max(k) FROM facts GROUP BY v", None),
    "create": ("CREATE TABLE copied AS SELECT * FROM names", None),
    "drop": ("DROP TABLE names", None),
}
EVERY_TYPE = r"""SELECT true AS yes, 1Y AS tiny, 2S AS small, 3 AS whole, 4L AS big,
    CAST(1.1 AS FLOAT) AS single, 1e100 AS twice, 1.25 AS exact, 'é"' AS text,
    CAST('ab' AS VARCHAR(3)) AS bounded,
    CAST('a' AS CHAR(3)) AS padded, DATE '1500-01-02' AS day, CAST(NULL AS INT) AS missing,
    TIMESTAMP '9999-12-31 23:59:59.123456789' AS moment, array('a","b', NULL, '{1:\\\n') AS items,
    map(1, DATE '2020-01-02', NULL, NULL) AS keyed, map(-1e-9, CAST('NaN' AS DOUBLE)) AS doubles,
    named_struct('date', TIMESTAMP '2020-01-02 03:04:05', 'flags', map(true, array(1.5))) AS record,
    create_union(1, 0, 'second') AS either"""
STATEMENTS = [
    EVERY_TYPE,
    f"EXPLAIN FORMATTED CREATE TEMPORARY TABLE hive_kernel_types AS {EVERY_TYPE}",
    "SELECT array(1) AS a, NULL AS b",
    "EXPLAIN FORMATTED CREATE TEMPORARY TABLE hive_kernel_types AS SELECT array(1) AS a, NULL AS b",
    "SELECT * FROM nowhere",
    "SELECT count(*) AS n FROM facts GROUP BY v",
    f"EXPLAIN {JOIN}",
    f"EXPLAIN FORMATTED {JOIN}",
]


def explained(execute, query, switched_off):
    """Works on any engine, so that a test can ask ours just what Hive was asked."""
    if switched_off:
        execute(f"SET {switched_off}=false")
    answer = execute(f"EXPLAIN FORMATTED {query}")
    if switched_off:
        execute(f"SET {switched_off}=true")
    return answer


def record(execute):
    for statement in TABLES:
        execute(statement)
    plans = {name: explained(execute, *asked).rows[0] for name, asked in PLANS.items()}
    answers = {statement: vars(execute(statement)) for statement in STATEMENTS}
    for answer in answers.values():
        answer["log"] = re.findall(r"Stage-\d+ map = .*", answer["log"])
    text = json.dumps({"plans": plans, "answers": answers}, indent=1, ensure_ascii=False)
    RECORDING.write_text(re.sub(r"file:[^\"]*?/reference-hive-\w+", "file:", text) + "\n", encoding="utf-8")


def recorded():
    return json.loads(RECORDING.read_text(encoding="utf-8"))


if __name__ == "__main__":
    with reference() as hive:
        record(hive)
