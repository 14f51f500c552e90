"""Replay a recorded script on an engine and compare each answer with Hive's."""

from __future__ import annotations

import atexit
import json
import math
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from hive_kernel import HiveError, Session, UnsupportedError
from tests.oracle.reference_hive import Answer, ReferenceHive
from tests.oracle.refusals import is_refusal

DATA = Path(__file__).resolve().parents[1] / "data"
TIMEZONE = "America/Los_Angeles"  # Apache Hive records its own tests in this zone.
FRACTION = re.compile(r"(\d+\.\d+(?:E-?\d+)?)")
PLAN_LINES = (
    "Map Reduce",
    "Join Operator",
    "Map Join Operator",
    "Sorted Merge Bucket Map Join Operator",
    "Group By Operator",
    "Reduce Output Operator",
    "PTF Operator",
    "UDTF Operator",
)

Step = dict[str, Any]
Execute = Callable[[str], Answer]
Engine = Callable[..., AbstractContextManager[Execute]]  # given which Hive to be, or else 2.3


@contextmanager
def product(hive: str = "2.3") -> Iterator[Execute]:
    def execute(sql: str) -> Answer:
        try:
            result = session.sql(sql)
        except UnsupportedError:
            raise  # "Not built" must not pass for the refusal that a script expects.
        except HiveError as error:
            return Answer(error=str(error))
        return Answer(result.to_text().split("\n")[:-1], [list(column) for column in result.schema])

    with tempfile.TemporaryDirectory() as home, Session(home, samples=False, hive=hive) as session:
        yield execute


@cache
def _reference_process(hive: str) -> ReferenceHive:
    process = ReferenceHive(TIMEZONE, hive=hive)
    atexit.register(process.close)
    return process


@contextmanager
def reference(hive: str = "2.3") -> Iterator[Execute]:
    process = _reference_process(hive)
    try:
        process.reset()
        yield process.sql
    except (TimeoutError, RuntimeError):
        process.close()
        _reference_process.cache_clear()
        raise


@contextmanager
def session_of(engine: Engine, hive: str = "2.3") -> Iterator[Execute]:
    """An empty warehouse, with the two variables that scripts use for paths filled in."""
    with tempfile.TemporaryDirectory() as scratch, engine(hive) as execute:
        data, scratch = DATA.as_posix(), Path(scratch).as_posix()
        yield lambda sql: execute(sql.replace("${hivevar:data}", data).replace("${hivevar:scratch}", scratch))


def plan_shape(rows: list[str]) -> dict[str, int]:
    """How many jobs and operators of each telling kind an EXPLAIN shows."""
    return dict(Counter(row.strip() for row in rows if row.strip() in PLAN_LINES))


def difference(step: Step, answer: Answer) -> str | None:
    """How an answer differs from the recorded one, if it does."""
    expect = step["expect"]
    if expect == "error":
        wanted = step.get("contains", "")
        if answer.error is None or wanted not in answer.error:
            return f"wanted an error with {wanted!r}, got {answer.error or 'none'}"
        if "refusal" in step and not is_refusal(step["refusal"], answer.error):
            return f"wanted {step['refusal']}, got {answer.error}"
        return None
    if answer.error is not None:
        return answer.error
    if expect == "ok":
        return None
    if expect == "plan":
        shape = plan_shape(answer.rows)
        return None if shape == step["shape"] else f"wanted {step['shape']}, got {shape}"
    if "schema" in step and answer.schema != step["schema"]:
        return f"wanted columns {step['schema']}, got {answer.schema}"
    if expect == "count":
        count = len(answer.rows)
        return None if count == step["count"] else f"wanted {step['count']} rows, got {count}"
    wanted, got = (_comparable(rows, step) for rows in (step["rows"], answer.rows))
    if len(wanted) != len(got):
        return f"wanted {len(wanted)} rows, got {len(got)}"
    return next((f"wanted {w!r}, got {g!r}" for w, g in zip(wanted, got, strict=True) if not _same(w, g)), None)


def _comparable(rows: list[str], step: Step) -> list[str]:
    """Rows without the padding of listings, sorted where their order is free."""
    rows = "".join(f"{row}\n" for row in rows).split("\n")[:-1]
    if re.match(r"(?i)desc|show", step["sql"]):
        cells = ([cell.strip() for cell in row.split("\t")] for row in rows)
        rows = [row for row in ("\t".join(row).rstrip() for row in cells) if row]
    if step["expect"] == "ordered":
        return rows
    return sorted(rows, key=lambda row: (FRACTION.sub(lambda n: f"{float(n[0]):.11g}", row), row))


def _same(wanted: str, got: str) -> bool:
    """Equal, but for the last digits of a double, which depend on the order of summing."""
    left, right = FRACTION.split(wanted), FRACTION.split(got)
    return left[::2] == right[::2] and all(map(_same_number, left[1::2], right[1::2]))


def _same_number(wanted: str, got: str) -> bool:
    digits = max(len(n.split("E")[0].replace(".", "").strip("0")) for n in (wanted, got))
    fills_a_double = 14 <= digits <= 17 and ("E" in wanted) == ("E" in got)
    return wanted == got or (fills_a_double and math.isclose(float(wanted), float(got), rel_tol=1e-12))


def replay(script: Path, engine: Engine = product) -> list[str]:
    """Each statement of a recording whose answer differs, with how."""
    recording = json.loads(script.read_text(encoding="utf-8"))
    with session_of(engine, recording.get("hive", "2.3")) as execute:
        faults = [(step["sql"], difference(step, execute(step["sql"]))) for step in recording["steps"]]
    return [f"{sql}\n    {fault}" for sql, fault in faults if fault]
