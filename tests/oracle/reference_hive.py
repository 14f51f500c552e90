"""Apache Hive 2.3.9, 3.1.3 or 4.0.1, with its jobs and metastore in one process.

python -m tests.oracle.reference_hive -e "SELECT 1/2; EXPLAIN SELECT 1"    print what Hive 2.3 answers
python -m tests.oracle.reference_hive --hive 4 -f a.hql --types --log      Hive 4, with column types and the job log
"""

from __future__ import annotations

import argparse
import json
import os
import re
import select
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.sax.saxutils import escape

from tests.oracle.releases import RELEASES

TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|--[^\n]*|\\;|.""", re.DOTALL)


@dataclass
class Answer:
    """What one statement gave. `rows` are the lines that Hive's command line prints."""

    rows: list[str] = field(default_factory=list)
    schema: list[list[str]] = field(default_factory=list)
    error: str | None = None
    log: str = ""


class ReferenceHive:
    """One Hive process with an empty metastore; everything it stores goes at `close`.

    What the `loggers` say is added to each answer's log.
    """

    def __init__(
        self,
        timezone: str | None = None,
        timeout: float = 120,
        hive: str = "2.3",
        site: dict[str, str] | None = None,
        loggers: tuple[str, ...] = (),
    ) -> None:
        release = RELEASES[hive]
        installed = release.install()
        self.timeout = timeout
        self.home = Path(tempfile.mkdtemp(prefix="reference-hive-"))
        self.warehouse = self.home / "warehouse"
        (self.home / "hive-site.xml").write_text(_site_xml(self.home, release.settings | (site or {})))
        self._job_log = self.home / "job.log"
        if loggers:
            (self.home / "log4j2-test.xml").write_text(_log4j_xml(self._job_log, loggers))
        command = [
            *installed.java,
            "-Xmx4g",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",  # Short runs gain nothing from the optimizing compiler, which takes a core.
            "-Dfile.encoding=UTF-8",
            f"-Djava.io.tmpdir={self.home}",
            *([f"-Duser.timezone={timezone}"] if timezone else []),
            "-cp",
            os.pathsep.join([str(self.home), *installed.class_path]),
            "StatementServer",
            *installed.schema_scripts,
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
        self._job_log.write_text("")
        answer = self._ask({"sql": statement})
        return replace(answer, log=answer.log + self._job_log.read_text())

    def reset(self) -> None:
        """Drop every database, table and setting: far quicker than a new process."""
        if error := self._ask({}).error:
            raise RuntimeError(f"Hive could not be reset: {error}")

    def serve(self, port: int, http_port: int) -> None:
        """Start HiveServer2 3.1 or 4 on loopback, over the same tables. It takes any user and password."""
        if error := self._ask({"port": str(port), "httpPort": str(http_port)}).error:
            raise RuntimeError(f"HiveServer2 did not start: {error}")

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


def _site_xml(home: Path, of_release: dict[str, str]) -> str:
    settings = {
        "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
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
        "hive.user.install.directory": f"{home}/install",
        "tez.staging-dir": f"{home}/staging",
        "hive.metastore.event.db.notification.api.auth": "false",
        **of_release,
    }
    properties = "".join(
        f"<property><name>{name}</name><value>{escape(value)}</value></property>" for name, value in settings.items()
    )
    return f"<configuration>{properties}</configuration>"


def _log4j_xml(file: Path, loggers: tuple[str, ...]) -> str:
    appender = f'<File name="job" fileName="{file}"><PatternLayout pattern="%m%n"/></File>'
    chosen = "".join(f'<Logger name="{name}" level="info"><AppenderRef ref="job"/></Logger>' for name in loggers)
    return f"<Configuration><Appenders>{appender}</Appenders><Loggers>{chosen}<Root/></Loggers></Configuration>"


def add_hive_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hive", choices=RELEASES, default="2.3", help="which Hive; 2.3 by default")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("-e", metavar="STATEMENTS")
    source.add_argument("-f", metavar="FILE", type=Path)
    add_hive_option(parser)
    parser.add_argument("--types", action="store_true", help="print each result's column names and types")
    parser.add_argument("--log", action="store_true", help="print Hive's job log")
    parser.add_argument("--timezone", help="such as Asia/Shanghai; the system's by default")
    options = parser.parse_args()
    with ReferenceHive(options.timezone, hive=options.hive) as hive:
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
