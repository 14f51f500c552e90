"""The releases of Apache Hive that run here: where each one's jars come from, and how it is set up."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass, field
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "reference-hive"
JARS = CACHE / "pyspark" / "jars"  # of Hive 2.3
JDK_8 = Path(os.environ.get("JAVA8_HOME", CACHE / "jdk8"))
JAVA = Path(__file__).resolve().parent / "java" / "server"
OPENED = ("lang", "net", "nio", "util", "util.concurrent", "util.concurrent.atomic", "util.regex")

# Not in Maven Central, or a second logger or Hadoop on the class path.
EXCLUDED = (
    "org.pentaho:*",
    "org.pac4j:*",
    "jdk.tools:*",
    "org.apache.hbase:*",
    "org.apache.directory.server:*",
    "org.apache.directory.client.ldap:*",
    "org.apache.hadoop:hadoop-client-api",
    "org.slf4j:slf4j-log4j12",
    "org.slf4j:slf4j-reload4j",
    "org.mortbay.jetty:servlet-api",
    "javax.servlet:servlet-api",
)
HADOOP = (
    "common",
    "mapreduce-client-core",
    "mapreduce-client-common",
    "mapreduce-client-jobclient",
    "yarn-api",
    "yarn-server-common",
    "yarn-server-web-proxy",
)
IN_PROCESS = {
    "fs.file.impl": "QuickLocalFileSystem",
    "tez.local.mode": "true",
    "tez.local.mode.without.network": "true",
    "tez.ignore.lib.uris": "true",
    "tez.runtime.optimize.local.fetch": "true",
    "tez.runtime.io.sort.mb": "16",
    "tez.runtime.unordered.output.buffer.size-mb": "8",
    "tez.am.tez-ui.webservice.enable": "false",
    "tez.am.sleep.time.before.exit.millis": "0",
    "hive.tez.exec.inplace.progress": "false",
    "hive.tez.container.size": "1024",
}


@dataclass(frozen=True)
class Installed:
    java: list[str]
    class_path: list[str]
    schema_scripts: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class FromPySpark:
    """Hive 2.3.9 as the pyspark distribution carries it: no Calcite, Tez or HiveServer2. Needs a JDK 17."""

    settings: dict[str, str]

    def missing_programs(self) -> list[str]:
        return _missing("javac")

    def install(self) -> Installed:
        if not JARS.is_dir():
            pip = [sys.executable, "-m", "pip"] if shutil.which("pip") is None else ["pip"]
            subprocess.run([*pip, "install", "-q", "--no-deps", "--target", CACHE, "pyspark==3.5.6"], check=True)
        classes = _compile("javac", f"{JARS}/*", [*JAVA.glob("*.java"), *JAVA.glob("2.3/*.java")], CACHE / "2.3.9")
        opens = [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in OPENED]
        return Installed(["java", *opens], [str(classes), f"{JARS}/*"])


@dataclass(frozen=True)
class FromMaven:
    """A whole Hive, with Tez and HiveServer2. Needs Maven, and a JDK 8 in JAVA8_HOME or else micromamba."""

    hive: str
    hadoop: str
    tez: str
    modules: tuple[str, ...]
    metastore: str
    schema: str
    settings: dict[str, str]
    # Fetched without their own dependencies, some of which are not in Maven Central.
    single_jars: tuple[str, ...] = ()

    def missing_programs(self) -> list[str]:
        return _missing("mvn") if JDK_8.is_dir() else _missing("mvn", "micromamba")

    def install(self) -> Installed:
        home, jdk = CACHE / self.hive, _jdk_8()
        schema = home / "schema.sql"
        if not schema.exists():
            home.mkdir(parents=True, exist_ok=True)
            (home / "pom.xml").write_text(self._pom())
            _maven(home, "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars")
            artifact = f"org.apache.hive:{self.metastore}:{self.hive}:tar.gz:bin"
            _maven(home, "dependency:copy", f"-Dartifact={artifact}", "-DoutputDirectory=.")
            with tarfile.open(next(home.glob("*.tar.gz"))) as archive:
                name = next(n for n in archive.getnames() if n.endswith(f"hive-schema-{self.schema}.derby.sql"))
                schema.write_bytes(archive.extractfile(name).read())
        for artifact in self.single_jars:
            if not (home / "single" / f"{'-'.join(artifact.split(':')[1:])}.jar").exists():
                _maven(home, "dependency:copy", f"-Dartifact={artifact}", "-DoutputDirectory=single")
        jars = os.pathsep.join(sorted(map(str, home.glob("*/*.jar")), key=_hive_first))
        classes = _compile(jdk / "javac", jars, [*JAVA.glob("*.java"), *JAVA.glob("whole/*.java")], home)
        return Installed([str(jdk / "java")], [str(classes), jars], [str(schema)])

    def _pom(self) -> str:
        wanted = [
            *(f"org.apache.hive:hive-{module}:{self.hive}" for module in self.modules),
            f"org.apache.hive.hcatalog:hive-hcatalog-core:{self.hive}",
            *(f"org.apache.hadoop:hadoop-{module}:{self.hadoop}" for module in HADOOP),
            *(f"org.apache.tez:tez-{module}:{self.tez}" for module in ("dag", "mapreduce", "runtime-library")),
        ]
        exclusions = "".join(f"<exclusion>{_coordinates(name)}</exclusion>" for name in EXCLUDED)
        dependencies = "".join(
            f"<dependency>{_coordinates(name)}<exclusions>{exclusions}</exclusions></dependency>" for name in wanted
        )
        return (
            f"<project><modelVersion>4.0.0</modelVersion>{_coordinates('reference:hive:1')}"
            f"<packaging>pom</packaging><dependencies>{dependencies}</dependencies></project>"
        )


RELEASES: dict[str, FromPySpark | FromMaven] = {
    "2.3": FromPySpark(
        {
            "datanucleus.schema.autoCreateAll": "true",
            "hive.cbo.enable": "false",
            # As most clusters have it: Hive 2.3 alone turns these two checks on.
            "hive.strict.checks.cartesian.product": "false",
            "hive.strict.checks.type.safety": "false",
        }
    ),
    # As Apache's archive unpacks: MapReduce, unless a script sets hive.execution.engine.
    "3.1": FromMaven(
        hive="3.1.3",
        hadoop="3.1.0",
        tez="0.10.1",
        modules=("exec", "service", "beeline", "contrib"),
        metastore="hive-standalone-metastore",
        schema="3.1.0",
        settings=IN_PROCESS,
    ),
    # As Apache's container image starts: Tez.
    "4": FromMaven(
        hive="4.0.1",
        hadoop="3.3.6",
        tez="0.10.4",
        modules=("exec", "service", "standalone-metastore-server"),
        metastore="hive-standalone-metastore-server",
        schema="4.0.0",
        settings={**IN_PROCESS, "hive.execution.engine": "tez"},
        single_jars=("org.pac4j:pac4j-core:4.5.5",),  # for the HTTP transport
    ),
}


def _jdk_8() -> Path:
    if not JDK_8.is_dir():
        subprocess.run(["micromamba", "create", "-y", "-q", "-p", JDK_8, "-c", "conda-forge", "openjdk=8"], check=True)
    return JDK_8 / "bin"


def _missing(*programs: str) -> list[str]:
    return [program for program in programs if not shutil.which(program)]


def _maven(folder: Path, *arguments: str) -> None:
    subprocess.run(["mvn", "-q", "-B", *arguments], cwd=folder, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)


def _coordinates(name: str) -> str:
    tags = zip(("groupId", "artifactId", "version"), name.split(":"), strict=False)
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in tags)


def _hive_first(jar: str) -> tuple[bool, str]:
    """Hive's launcher puts hive-exec first, for the patched classes that it bundles."""
    return "hive-exec" not in jar, jar


def _compile(javac: str | Path, class_path: str, sources: list[Path], home: Path) -> Path:
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources))).hexdigest()[:12]
    classes = home / f"classes-{digest}"
    if not (classes / "StatementServer.class").exists():
        classes.mkdir(parents=True, exist_ok=True)
        subprocess.run([javac, "-proc:none", "-nowarn", "-cp", class_path, "-d", classes, *sources], check=True)
    return classes
