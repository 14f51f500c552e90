#!/usr/bin/env python3
"""Apache Hive 2.3.9 on local MapReduce, started from the jars in the pyspark 3.5.6 distribution.

reference_hive.py -e "SELECT 1/2; EXPLAIN SELECT 1"    print what Hive answers
reference_hive.py -f script.hql --types --log          with column types and Hive's job log
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import select
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import escape

PYSPARK = "pyspark==3.5.6"
JAVA_SOURCES = sorted((Path(__file__).resolve().parent / "java").glob("*.java"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "reference-hive"
JARS = CACHE / "pyspark" / "jars"
OPENED = ("lang", "net", "nio", "util", "util.concurrent", "util.concurrent.atomic", "util.regex")
TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*|\\;|.""", re.DOTALL)


@dataclass
class Answer:
    """What one statement gave. `rows` are the lines that Hive's command line prints."""

    rows: list[str] = field(default_factory=list)
    schema: list[list[str]] = field(default_factory=list)
    error: str | None = None
    log: str = ""


class ReferenceHive:
    """One Hive process with an empty metastore; everything it stores goes at `close`."""

    def __init__(self, timezone: str | None = None, timeout: float = 120) -> None:
        self.timeout = timeout
        self.home = Path(tempfile.mkdtemp(prefix="reference-hive-"))
        self.warehouse = self.home / "warehouse"
        (self.home / "hive-site.xml").write_text(_site_xml(self.home))
        command = [
            "java",
            "-Xmx4g",
            "-XX:+UseSerialGC",
            "-Dfile.encoding=UTF-8",
            f"-Djava.io.tmpdir={self.home}",
            *([f"-Duser.timezone={timezone}"] if timezone else []),
            *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in OPENED),
            "-cp",
            os.pathsep.join([str(self.home), str(_install()), f"{JARS}/*"]),
            "StatementServer",
        ]
        with (self.home / "stderr.log").open("w") as log:
            self._java = subprocess.Popen(
                command,
                cwd=self.home,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                start_new_session=True,
            )

    def sql(self, statement: str) -> Answer:
        """Run one statement, given without its semicolon."""
        return self._ask({"sql": statement})

    def reset(self) -> None:
        """Drop every database, table and setting: far quicker than a new process."""
        if error := self._ask({}).error:
            raise RuntimeError(f"Hive could not be reset: {error}")

    def close(self) -> None:
        self._java.kill()
        self._java.wait()
        shutil.rmtree(self.home, ignore_errors=True)

    def __enter__(self) -> ReferenceHive:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: dict[str, str]) -> Answer:
        assert self._java.stdin and self._java.stdout
        print(json.dumps(request), file=self._java.stdin, flush=True)
        if not select.select([self._java.stdout], [], [], self.timeout)[0]:
            raise TimeoutError(f"Hive gave no answer in {self.timeout} s")
        if not (line := self._java.stdout.readline()):
            raise RuntimeError("Hive stopped:\n" + (self.home / "stderr.log").read_text()[-2000:])
        return Answer(**json.loads(line))


def split_statements(script: str) -> Iterator[str]:
    """The statements of a script, without comments or semicolons."""
    statement = ""
    for token in [*TOKEN.findall(script), ";"]:
        if token == ";":
            if statement.strip():
                yield statement.strip()
            statement = ""
        elif not token.startswith("--"):
            statement += token


def _install() -> Path:
    """Fetch the jars and compile the server where that is still to do; return the classes' folder."""
    if not JARS.is_dir():
        pip = [sys.executable, "-m", "pip"] if shutil.which("pip") is None else ["pip"]
        subprocess.run([*pip, "install", "-q", "--no-deps", "--target", CACHE, PYSPARK], check=True)
    version = hashlib.sha256(b"".join(source.read_bytes() for source in JAVA_SOURCES)).hexdigest()[:12]
    classes = CACHE / f"classes-{version}"
    if not (classes / "StatementServer.class").exists():
        javac = ["javac", "-proc:none", "-nowarn", "-cp", f"{JARS}/*", "-d", classes]
        subprocess.run([*javac, *JAVA_SOURCES], check=True)
    return classes


def _site_xml(home: Path) -> str:
    settings = {
        "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
        "datanucleus.schema.autoCreateAll": "true",
        "hive.metastore.schema.verification": "false",
        "hive.metastore.warehouse.dir": f"file://{home}/warehouse",
        "hive.exec.scratchdir": f"{home}/scratch",
        "hadoop.tmp.dir": f"{home}/hadoop",
        "mapreduce.jobtracker.staging.root.dir": f"{home}/staging",
        "mapreduce.framework.name": "local",
        "mapreduce.task.io.sort.mb": "16",
        "hive.exec.counters.pull.interval": "5",
        "hive.exec.submit.local.task.via.child": "false",
        "hive.resultset.use.unique.column.names": "false",
        # The distribution has no Calcite.
        "hive.cbo.enable": "false",
        # The notes' default, "nonstrict": Hive 2.3 alone turns these two checks on.
        "hive.strict.checks.cartesian.product": "false",
        "hive.strict.checks.type.safety": "false",
    }
    properties = "".join(
        f"<property><name>{name}</name><value>{escape(value)}</value></property>" for name, value in settings.items()
    )
    return f"<configuration>{properties}</configuration>"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("-e", metavar="STATEMENTS")
    source.add_argument("-f", metavar="FILE", type=Path)
    parser.add_argument("--types", action="store_true", help="print each result's column names and types")
    parser.add_argument("--log", action="store_true", help="print Hive's job log")
    parser.add_argument("--timezone", help="such as Asia/Shanghai; the system's by default")
    options = parser.parse_args()
    with ReferenceHive(options.timezone) as hive:
        for statement in split_statements(options.e or options.f.read_text()):
            answer = hive.sql(statement)
            print(f"hive> {statement};")
            if options.log:
                print(answer.log, end="")
            if options.types and answer.schema:
                print(*(f"{name}:{type_}" for name, type_ in answer.schema), sep="\t")
            for line in [answer.error] if answer.error else answer.rows:
                print(line)


if __name__ == "__main__":
    main()
