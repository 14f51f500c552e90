"""Run mutations of the recordings' statements on their tables, and print each kind of fault once.

    python -m tests.hardening.fuzzing --seed 1 --each 10 'query_*'

A statement must end in a result or a HiveError, soon; and one that fails must change nothing.
"""

import _thread
import argparse
import contextlib
import json
import re
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from random import Random
from typing import NamedTuple

from hive_kernel import HiveError, Session
from hive_kernel.sql.script import split_script
from tests.hardening import calls
from tests.hardening.mutation import mutated
from tests.oracle.replay import DATA

RECORDINGS = Path(__file__).parents[1] / "recordings"
NEWER = Path(__file__).parents[2] / "docs" / "hive-3-and-4.md"
SECONDS_ALLOWED = 30
# Whatever can run a program, or name a file outside the warehouse, is never run in a changed form.
REACHES_OUT = re.compile(
    r"""!|local|file\W*:|in_file|transform|using\W*['"]|source|\badd\W+(file|jar|archive)"""
    r"|\bdfs\b.*(put|get|append)|create\b.*\bfunction|schema\.url",
    re.IGNORECASE | re.DOTALL,
)


class Fault(NamedTuple):
    kind: str
    statement: str


def statements_of(recording: Path) -> list[str]:
    return [step["sql"] for step in json.loads(recording.read_text(encoding="utf-8"))["steps"]]


def faults(pattern: str, seed: int, each: float) -> Iterator[Fault]:
    for recording in sorted(RECORDINGS.glob(f"{pattern}.json")):
        yield from fuzz(statements_of(recording), Random(f"{seed} {recording.stem}"), each)
    if fnmatchcase("newer", pattern):  # The reference runs none of these, so no recording has them.
        blocks = re.findall(r"(?s)```sql\n(.*?)```", NEWER.read_text(encoding="utf-8"))
        yield from fuzz([source.text for source in split_script("".join(blocks))], Random(seed), each)
    if fnmatchcase("calls", pattern):
        yield from fuzz([*calls.SETUP, *calls.queries(Random(seed), each)], Random(seed), 0)


def fuzz(statements: list[str], random: Random, each: float) -> Iterator[Fault]:
    """Run a script in a scratch folder, with about `each` mutations before each of its statements."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        Session("warehouse", samples=False) as session,
    ):
        data = Path(shutil.copytree(DATA, Path(folder, "data")))
        for statement in statements:
            script = [mutated(statement, random) for _ in range(int(each + random.random()))] + [statement]
            script = [text for text in script if not REACHES_OUT.search(text)]
            if re.match(r"(?i)load data local inpath '\$\{hivevar:data\}", statement):
                script.append(statement.replace("${hivevar:data}", data.as_posix()))
            for text in script:
                if kind := fault_of(text.replace("${hivevar:scratch}", "/scratch"), session):
                    yield Fault(kind, text)


def fault_of(script: str, session: Session) -> str | None:
    writes = not re.match(r"(?i)\s*select\b[^;]*\Z", script)
    before = writes and _state(session)
    watchdog = threading.Timer(SECONDS_ALLOWED, _thread.interrupt_main)
    watchdog.start()
    try:
        for result in session.run(script):
            result.to_text()
            before = writes and ";" in script and _state(session)
    except HiveError as error:
        str(error)
        if writes and _state(session) != before:
            return f"changed the warehouse, and then: {error.headline}"
    except KeyboardInterrupt:
        if not watchdog.finished.wait(1):
            raise
        return "did not end"
    except Exception as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "hive_kernel" in frame[0]]
        place = frames[-1].filename.rpartition("hive_kernel")[2]
        return f"{type(error).__name__} at {place}:{frames[-1].lineno}: {str(error)[:120]!r}"
    finally:
        watchdog.cancel()
    return None


def _state(session: Session) -> object:
    """Everything in the catalog, and each data file's size and time."""
    warehouse = session.environment.warehouse
    with warehouse.reading():
        databases = warehouse.metastore.databases()
        tables = [table for database in databases for table in warehouse.metastore.tables(database.name)]
        partitions = [warehouse.metastore.partitions(table) for table in tables]
    statuses = {path: path.stat() for path in warehouse.dfs.rglob("*") if path.is_file()}
    files = {path: (status.st_size, status.st_mtime_ns) for path, status in statuses.items() if status.st_size}
    return databases, tables, partitions, files


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pattern", nargs="?", default="*", help="which recordings; also `calls` and `newer`")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=float, default=5, help="mutations of each statement")
    options = parser.parse_args()
    seen = set()
    for kind, statement in faults(options.pattern, options.seed, options.each):
        if (place := kind.partition(": ")[0]) not in seen:
            seen.add(place)
            print(f"{kind}\n    {statement!a}", flush=True)
    return bool(seen)


if __name__ == "__main__":
    sys.exit(main())
