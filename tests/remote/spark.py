"""A real Spark Thrift Server on loopback, from an environment of its own in the user's cache."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import venv
from contextlib import suppress
from pathlib import Path

import psutil

from tests.oracle.replay import TIMEZONE

VERSION = "4.3.0"
OLDEST_JAVA = 17
HOME = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "hiveql-notebook", f"spark-{VERSION}")
PROGRAMS = HOME / ("Scripts" if sys.platform == "win32" else "bin")


def obstacle():
    """Why the server cannot be started here, if it cannot. Installs it the first time."""
    if not shutil.which("java"):
        return "Spark's server needs Java, which is not on the PATH"
    banner = subprocess.run(["java", "-version"], capture_output=True, text=True).stderr
    if not (version := re.search(r'version "(\d+)', banner)) or int(version[1]) < OLDEST_JAVA:
        return f"Spark's server needs Java {OLDEST_JAVA} or newer"
    if not (stamp := HOME / "installed").exists():
        venv.create(HOME, with_pip=True)
        command = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", f"pyspark=={VERSION}"]
        if (pip := subprocess.run(command, capture_output=True, text=True)).returncode:
            return f"pyspark could not be installed: {pip.stderr[-300:]}"
        stamp.touch()
    return None


class Spark:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"jdbc:hive2://127.0.0.1:{self.port}/default"
        self._log = folder / "server.log"
        settings = {
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.session.timeZone": TIMEZONE,
        }
        command = [
            shutil.which("spark-submit", path=PROGRAMS),
            *("--master", "local[2]"),
            *("--driver-java-options", f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir={folder}"),
            *(word for name, value in settings.items() for word in ("--conf", f"{name}={value}")),
            *("--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal"),
            *("--hiveconf", "hive.server2.thrift.bind.host=127.0.0.1"),
            *("--hiveconf", f"hive.server2.thrift.port={self.port}"),
        ]
        # A user's own Spark, and the cluster that its settings name, stay out of this.
        inherited = {name: value for name, value in os.environ.items() if not re.match("SPARK|HADOOP|HIVE", name)}
        own = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": str(PROGRAMS / "python")}
        with self._log.open("wb") as log:
            self._process = psutil.Popen(command, cwd=folder, env=inherited | own, stdout=log, stderr=log)

    @property
    def is_running(self):
        return self._process.poll() is None

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def await_log(self, text, since=0):
        deadline = time.monotonic() + 300
        while text not in self.log[since:]:
            assert self.is_running and time.monotonic() < deadline, self.log[-3000:]
            time.sleep(0.1)

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            for process in [*self._process.children(recursive=True), self._process]:
                process.kill()
            self._process.wait()
