"""Reserved words, and the quoting of names and strings so that they parse back unchanged."""

from __future__ import annotations

import re

# The words that Hive 2.3 refuses as bare names.
_RESERVED = """
    ALL ALTER AND ARRAY AS AUTHORIZATION BETWEEN BIGINT BINARY BOOLEAN BOTH BY CASE CAST CHAR COLUMN
    COMMIT CONF CONSTRAINT CREATE CROSS CUBE CURRENT CURRENT_DATE CURRENT_TIMESTAMP CURSOR DATABASE DATE
    DECIMAL DELETE DESCRIBE DISTINCT DOUBLE DROP ELSE END EXCEPT EXCHANGE EXISTS EXTENDED EXTERNAL
    EXTRACT FALSE FETCH FLOAT FLOOR FOLLOWING FOR FOREIGN FROM FULL FUNCTION GRANT GROUP GROUPING HAVING
    IF IMPORT IN INNER INSERT INT INTEGER INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LESS LIKE LOCAL
    MACRO MAP MERGE MINUS MORE NONE NOT NULL OF ON ONLY OR ORDER OUT OUTER OVER PARTIALSCAN PARTITION
    PERCENT PRECEDING PRECISION PRESERVE PRIMARY PROCEDURE RANGE READS REDUCE REFERENCES REGEXP REVOKE
    RIGHT RLIKE ROLLBACK ROLLUP ROW ROWS SELECT SET SMALLINT START TABLE TABLESAMPLE THEN TIMESTAMP TO
    TRANSFORM TRIGGER TRUE TRUNCATE UNBOUNDED UNION UNIQUEJOIN UPDATE USER USING VALUES VARCHAR WHEN
    WHERE WINDOW WITH
"""

RESERVED = frozenset(_RESERVED.split())
SET_OPERATORS = {"UNION": "union", "INTERSECT": "intersect", "EXCEPT": "except", "MINUS": "except"}

_BARE_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", ";": "\\;", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def quoted(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'"


def backticked(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def backticked_if_needed(name: str) -> str:
    return name if _BARE_NAME.fullmatch(name) and name.upper() not in RESERVED else backticked(name)


def quoted_table_name(qualified: str) -> str:
    """`database.table`, quoted for a statement. Neither part of a table's name can contain a dot."""
    return ".".join(map(backticked_if_needed, qualified.split(".")))
